//! Runs the user's ffmpeg, with a list of arguments and never a shell.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub const ADVICE: &str = if cfg!(target_os = "linux") {
    "install it, as with `apt install ffmpeg`"
} else if cfg!(windows) {
    "install it, as with `winget install ffmpeg`"
} else {
    "install it, as with `brew install ffmpeg`"
};

/// `program` is `ffmpeg` or `ffprobe`.
pub fn command(program: &str) -> Result<Command, String> {
    let path = which::which(program).map_err(|_| format!("this needs `{program}`, which was not found; {ADVICE}"))?;
    let mut command = Command::new(path);
    command.args(["-v", "error"]).stdin(Stdio::null());
    Ok(command)
}

/// A process that is ended when this is dropped.
pub struct Running {
    child: Child,
    /// A file, since a pipe that nobody reads would stop the process.
    errors: File,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<(Self, ChildStdout), String> {
        let mut start = || {
            let errors = tempfile::tempfile()?;
            let mut child = command.stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
            let output = child.stdout.take().ok_or(std::io::ErrorKind::BrokenPipe)?;
            std::io::Result::Ok((Self { child, errors }, output))
        };
        start().map_err(|error| format!("cannot start ffmpeg: {error}"))
    }

    /// What it reads, if the command was given a pipe for that.
    pub fn input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    /// Waits for its end. A failure comes with the first and the last thing that it said.
    pub fn finish(&mut self) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| format!("ffmpeg failed: {error}"))?;
        if status.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        let _ = self.errors.rewind().and_then(|()| self.errors.read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
        let ends: Vec<_> = [lines.next(), lines.next_back()].into_iter().flatten().collect();
        Err(format!("ffmpeg failed: {}", if ends.is_empty() { status.to_string() } else { ends.join("; ") }))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
