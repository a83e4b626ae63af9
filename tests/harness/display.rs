//! A private Xvfb, read through the file that it keeps its screen in.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt;
use x11rb::rust_connection::RustConnection;

use super::Process;

pub type Color = [u8; 3];
/// From the screen's top left.
pub type Point = (u32, u32);

pub fn near(a: Color, b: Color) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 1)
}

pub struct Display {
    pub size: Point,
    pub(super) connection: RustConnection,
    name: String,
    screen: memmap2::Mmap,
    first_pixel: usize,
    stride: usize,
    _server: Process,
    folder: tempfile::TempDir,
}

impl Display {
    pub fn new(size: Point) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-nocursor",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{}x{}x24", size.0, size.1),
            "-fbdir",
        ]);
        let mut server = Process::spawn(command.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null()));
        let name = format!(
            ":{}",
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap()
        );
        let file = std::fs::File::open(folder.path().join("Xvfb_screen0")).unwrap();
        // SAFETY: the server changes the pixels as we read, which can only give a stale colour.
        let screen = unsafe { memmap2::Mmap::map(&file) }.unwrap();
        // An XWD header is big-endian words: its own length first, a row's at 12, and the count of 12-byte colours at 19.
        let word = |index: usize| u32::from_be_bytes(screen[index * 4..][..4].try_into().unwrap()) as usize;
        let (first_pixel, stride) = (word(0) + 12 * word(19), word(12));
        let connection = x11rb::connect(Some(&name)).unwrap().0;
        Self { size, connection, name, screen, first_pixel, stride, _server: server, folder }
    }

    /// A command that runs on this display.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        // No test plays through the speakers of whoever runs it.
        command.env("PULSE_SERVER", "/dev/null");
        // Nor does it meet their windows and editors.
        command.env("XDG_RUNTIME_DIR", self.runtime_folder());
        // Nor does it add to their recent files.
        command.env("XDG_STATE_HOME", self.folder.path().join("state"));
        command
    }

    /// Where the programs on this display have their sockets.
    pub fn runtime_folder(&self) -> &std::path::Path {
        self.folder.path()
    }

    pub fn pixel(&self, (x, y): Point) -> Color {
        let bytes = std::hint::black_box(&self.screen[self.first_pixel + y as usize * self.stride + x as usize * 4..]);
        [bytes[2], bytes[1], bytes[0]]
    }

    /// Every `step`th point that has this colour, row by row.
    pub fn find(&self, color: Color, step: usize) -> impl Iterator<Item = Point> {
        let points =
            (0..self.size.1).step_by(step).flat_map(move |y| (0..self.size.0).step_by(step).map(move |x| (x, y)));
        points.filter(move |&point| near(self.pixel(point), color))
    }

    /// Runs xdotool with these blank-separated words, and returns what it prints.
    pub fn xdotool(&self, words: &str) -> String {
        let output = self
            .command("xdotool")
            .args(words.split_whitespace())
            .output()
            .expect("xdotool is needed; tests/run installs it");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub(super) fn root(&self) -> u32 {
        self.connection.setup().roots[0].root
    }

    /// Moves the pointer without the cost of starting a program.
    pub fn warp(&self, (x, y): Point) {
        self.connection.warp_pointer(0u32, self.root(), 0, 0, 0, 0, x as i16, y as i16).unwrap();
        self.connection.flush().unwrap();
    }
}
