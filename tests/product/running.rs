//! The program's window, open on a private display.

mod widgets;

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::folder::{Folder, PROGRAM, UNDER_WINE, printed};
use crate::harness::{Color, Display, Point, Process, near, sleep_ms, wait_for};
use widgets::WidgetFile;

pub use widgets::MIDDLE;

/// Only a bound on hanging. How fast things happen is the benchmark's business.
const PATIENCE: Duration = Duration::from_secs(30);
pub const PICTURE: Point = (400, 600);
pub const PANEL_WIDTH: u32 = 320;
/// On the picture, clear of the log and of passing messages.
pub const SPOT: Point = (20, 120);
pub const ERROR_RED: Color = [255, 110, 110];

/// Has Weston give a window all of its screen, and no frame.
pub const KIOSK: &str = "--shell=kiosk-shell.so";

pub struct Running {
    pub process: Process,
    pub window: u32,
    _compositor: Option<Process>,
    pub display: Display,
    pub folder: Folder,
    widgets: WidgetFile,
}

impl Running {
    /// With a picture of [`PICTURE`] pixels at the screen's top left.
    pub fn open(folder: Folder, arguments: &[&str]) -> Self {
        if std::env::var_os("SHADERPAD_WAYLAND").is_some() {
            return Self::open_on_wayland(folder, arguments, KIOSK);
        }
        let size = format!("{}x{}", PICTURE.0, PICTURE.1);
        Self::open_on(Display::new((1100, 700)), folder, |command| _ = command.args(arguments).args(["--size", &size]))
    }

    /// Under Weston with these options. `window` is Weston's own, which has the size of ours.
    pub fn open_on_wayland(folder: Folder, arguments: &[&str], options: &str) -> Self {
        let display = Display::new((1100, 700));
        let command = |program: &str| {
            let mut command = display.command(program);
            command.current_dir(folder.path("")).env("XDG_RUNTIME_DIR", folder.path(""));
            command
        };
        let width = PICTURE.0 + if arguments.contains(&"--no-panel") { 0 } else { PANEL_WIDTH };
        let options = format!(
            "{options} --backend=x11-backend.so --use-pixman --no-config --socket=socket --width={width} --height={}",
            PICTURE.1
        );
        display.warp((display.size.0 - 1, display.size.1 - 1));
        let _compositor = Some(Process::spawn(command("weston").args(options.split(' ')).stderr(Stdio::null())));
        let window = || {
            folder
                .path("socket")
                .exists()
                .then(|| display.xdotool("search --onlyvisible --class weston").parse().ok())?
        };
        let (window, _) = wait_for(PATIENCE, Duration::from_millis(20), window).expect("weston did not start");
        display.xdotool(&format!("windowfocus --sync {window}"));
        let widgets = WidgetFile::new();
        let process = Process::spawn(
            command(PROGRAM)
                .env(WidgetFile::VARIABLE, widgets.path())
                .args(arguments)
                .args(["--size", &format!("{}x{}", PICTURE.0, PICTURE.1)])
                .env_remove("DISPLAY")
                .env("WAYLAND_DISPLAY", "socket")
                .stderr(std::fs::File::create(folder.path("stderr")).unwrap()),
        );
        Self { process, window, _compositor, display, folder, widgets }.built()
    }

    fn built(self) -> Self {
        self.until("the first build", || (!self.stderr().is_empty()).then_some(()));
        self.move_to_corner();
        self
    }

    pub fn open_on(display: Display, folder: Folder, prepare: impl FnOnce(&mut Command)) -> Self {
        Self::start(display, folder, prepare).built()
    }

    /// Waits only for the window.
    pub fn start(display: Display, folder: Folder, prepare: impl FnOnce(&mut Command)) -> Self {
        let mut command = display.command(PROGRAM);
        command.current_dir(folder.path("")).stderr(std::fs::File::create(folder.path("stderr")).unwrap());
        display.warp((display.size.0 - 1, display.size.1 - 1));
        let widgets = WidgetFile::new();
        command.env(WidgetFile::VARIABLE, widgets.path());
        prepare(&mut command);
        let mut running =
            Self { process: Process::spawn(&mut command), window: 0, _compositor: None, display, folder, widgets };
        running.window = running
            .until("a window", || running.display.xdotool("search --onlyvisible --name shaderpad$").parse().ok());
        running.move_to_corner();
        running.display.xdotool(&format!("windowfocus --sync {}", running.window));
        running
    }

    /// Wine leaves room for a frame, even with no window manager to draw one. It undoes or overlooks a move
    /// that comes too early, and X11 tells it of none that changes nothing.
    fn move_to_corner(&self) {
        if UNDER_WINE && !self.display.has_window_manager() {
            let commands =
                format!("windowmove {0} 1 1 windowmove {0} 0 0 sleep 0.3 getwindowgeometry {0}", self.window);
            self.until_that("the window in the corner", || self.display.xdotool(&commands).contains("Position: 0,0 "));
        }
    }

    pub fn stderr(&self) -> String {
        printed(self.folder.read("stderr").into_bytes())
    }

    #[track_caller]
    pub fn until<T>(&self, what: &str, probe: impl FnMut() -> Option<T>) -> T {
        match wait_for(PATIENCE, Duration::from_millis(5), probe) {
            Some((found, _)) => found,
            None => panic!(
                "never saw {what}; the picture is {:?}, and the terminal has:\n{}",
                self.display.pixel(SPOT),
                self.stderr()
            ),
        }
    }

    #[track_caller]
    pub fn until_that(&self, what: &str, mut holds: impl FnMut() -> bool) {
        self.until(what, || holds().then_some(()));
    }

    #[track_caller]
    pub fn shows_at(&self, point: Point, color: Color) {
        self.until_that(&format!("{color:?} at {point:?}"), || near(self.display.pixel(point), color));
    }

    #[track_caller]
    pub fn shows(&self, color: Color) {
        self.shows_at(SPOT, color);
    }

    #[track_caller]
    pub fn prints(&self, text: &str) {
        self.until_that(text, || self.stderr().contains(text));
    }

    /// The colour of the picture, once it has stopped changing.
    pub fn settled(&self) -> Color {
        self.until("a steady picture", || {
            let before = self.display.pixel(SPOT);
            sleep_ms(400);
            (self.display.pixel(SPOT) == before).then_some(before)
        })
    }

    /// A point of the log's first error, if that is on the screen.
    pub fn error_in_log(&self) -> Option<Point> {
        self.display.find(ERROR_RED, 1).find(|&(x, _)| x < PICTURE.0)
    }

    pub fn key(&self, keys: &str) {
        self.display.xdotool(&format!("key --delay 60 {keys}"));
    }

    pub fn move_to(&self, (x, y): Point) {
        self.display.xdotool(&format!("mousemove {x} {y} sleep 0.1"));
    }

    pub fn click(&self, point: Point) {
        self.move_to(point);
        self.display.xdotool("click 1 sleep 0.2");
    }

    /// By an even number of notches. Positive is away from the user.
    pub fn turn_wheel(&self, notches: i32) {
        // On X11, a click that xdotool makes up counts as two notches.
        let clicks = if UNDER_WINE { notches.abs() } else { notches.abs() / 2 };
        self.display.xdotool(&format!("click --repeat {clicks} --delay 10 {}", if notches > 0 { 4 } else { 5 }));
    }

    pub fn drag(&self, from: Point, to: Point) {
        self.move_to(from);
        self.display.xdotool("mousedown 1 sleep 0.2");
        self.move_to(to);
        self.display.xdotool("sleep 0.2 mouseup 1 sleep 0.1");
    }

    pub fn exit_status(&mut self) -> i32 {
        let exited = wait_for(PATIENCE, Duration::from_millis(5), || self.process.0.try_wait().unwrap());
        exited.expect("the program did not end").0.code().expect("ended by a signal")
    }

    /// Passes once the program has used no CPU for a whole second.
    #[track_caller]
    pub fn comes_to_rest(&self) {
        // After a request to redraw, Wine 8 reports a waiting paint message for good, so the main thread never sleeps.
        let cpu_time = || if UNDER_WINE { self.process.background_cpu_time() } else { self.process.cpu_time() };
        self.until_that("an idle program", || {
            let before = cpu_time();
            sleep_ms(1000);
            cpu_time() == before
        });
    }
}

/// A place in the panel, from its top left. A widget is found by its label instead.
pub fn in_panel(x: u32, y: u32) -> Point {
    (PICTURE.0 + x, y)
}
