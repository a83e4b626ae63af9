//! Runs the user's ffmpeg, with a list of arguments and never a shell. Every argument suits versions 4.4 to 9.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::programs::{self, Packages};

/// Containers that hold their own video and sound. A playlist could name other files, or addresses.
const CONTAINERS: &str = "mov,matroska,avi,ogg,mpeg,mpegts,mpegvideo,asf,flv,mxf,yuv4mpegpipe,nut,ivf,gif,apng,\
                          wav,w64,aiff,caf,au,flac,mp3,aac,ac3,eac3,dts,wv,amr";

/// Filters that print each frame's stamp, for [`Running::next_stamp`]. The stamps must be in microseconds.
pub const PRINT_STAMPS: &str =
    "metadata=add:key=shaderpad:value=1,metadata=print:key=shaderpad:direct=1:file=pipe\\\\:2";

const PACKAGES: Packages = Packages { apt: "ffmpeg", winget: "Gyan.FFmpeg", brew: "ffmpeg" };

/// `program` is `ffmpeg` or `ffprobe`.
pub fn command(program: &str) -> Result<Command, String> {
    let path = which::which(program)
        .map_err(|_| format!("this needs `{program}`, which was not found; {}", PACKAGES.advice()))?;
    let mut command = programs::command(path);
    command.args(["-v", "error"]).stdin(Stdio::null());
    Ok(command)
}

/// With a colon in it, a bare path could be taken for another protocol.
pub fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

pub fn add_input<'a>(command: &'a mut Command, path: &Path) -> &'a mut Command {
    command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"]).arg(file_url(path))
}

/// Has each frame that `filters` give written once to standard output.
pub fn add_raw_output(command: &mut Command, filters: &str, pixel_format: &str) {
    // ffmpeg repeats or drops frames to keep a steady rate. The option against that is `-vsync` in old versions and
    // `-fps_mode` in new ones. So we give the frames a steady rate ourselves, low enough that no frame lasts longer
    // than one period.
    let filters = format!("{filters},settb=1,setpts=N*100000");
    command.args(["-vf", &filters, "-r", "1/100000", "-f", "rawvideo", "-pix_fmt", pixel_format, "-"]);
}

/// A process that is ended when this is dropped.
pub struct Running {
    child: Child,
    stamps: Receiver<f64>,
    /// It gives the first and the last of the errors.
    listener: Option<JoinHandle<Vec<String>>>,
}

/// Another thread's message may stand before `frame:7 pts:280000 pts_time:0.28`.
fn stamp_in(line: &str) -> Option<f64> {
    let (_, microseconds) = line.split_once(" pts_time:")?.0.rsplit_once("pts:")?;
    Some(microseconds.trim().parse::<f64>().unwrap_or(f64::NEG_INFINITY) / 1e6)
}

fn listen(errors: ChildStderr, stamps: &Sender<f64>) -> Vec<String> {
    let mut ends = Vec::new();
    for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match (stamp_in(&line), line.trim()) {
            (Some(stamp), _) => drop(stamps.send(stamp)),
            (None, "" | "shaderpad=1") => {}
            (None, said) => {
                ends.truncate(1);
                ends.push(said.to_owned());
            }
        }
    }
    ends
}

impl Running {
    pub fn start(command: &mut Command) -> Result<(Self, ChildStdout), String> {
        let mut start = || {
            let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
            let (output, errors) =
                child.stdout.take().zip(child.stderr.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
            let (sender, stamps) = mpsc::channel();
            let listener = Some(std::thread::spawn(move || listen(errors, &sender)));
            std::io::Result::Ok((Self { child, stamps, listener }, output))
        };
        start().map_err(|error| format!("cannot start ffmpeg: {error}"))
    }

    #[cfg(windows)]
    pub fn process(&self) -> &Child {
        &self.child
    }

    /// What it reads, if the command was given a pipe for that.
    pub fn input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    /// The time in seconds of the frame that was just read. It was printed before the frame was written.
    pub fn next_stamp(&self) -> Option<f64> {
        self.stamps.recv_timeout(Duration::from_secs(10)).ok()
    }

    /// Waits for its end. A failure comes with the first and the last thing that it said.
    pub fn finish(&mut self) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| format!("ffmpeg failed: {error}"))?;
        if status.success() {
            return Ok(());
        }
        let said = self.listener.take().and_then(|listener| listener.join().ok()).unwrap_or_default();
        Err(format!("ffmpeg failed: {}", if said.is_empty() { status.to_string() } else { said.join("; ") }))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
