//! One viewer, running on its own display.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant, SystemTime};

use crate::harness::{Color, Display, Point, Process, Save, near, random, sleep_ms, vec3, wait_for};

const SCREEN: Point = (1600, 900);
/// In the flat band of a 1280x720 picture at the screen's top left.
const SPOT: Point = (200, 200);
/// In the background of shaderpad's restart button.
const BUTTON: Point = (1296, 72);
const LOOK_EVERY: Duration = Duration::from_micros(500);

/// Names and contents. The first is opened, and the last is the one that is saved.
pub type Files = Vec<(String, Vec<u8>)>;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Edit {
    Code,
    Number,
    /// Integers and their signs.
    Integer,
}

impl Edit {
    /// The colour as GLSL, in the version of this number.
    pub fn color(self, version: usize, color: Color) -> String {
        if self == Self::Integer {
            let ([r, g, b], sign) = (color, if version.is_multiple_of(2) { "" } else { "-" });
            return format!("(vec3(abs(ivec3({sign}{r}, {g}, {b}))) / 255.0)");
        }
        let depth = if self == Self::Code { version % 8 } else { 0 };
        format!("{}{}{}", "abs(".repeat(depth), vec3(color), ")".repeat(depth))
    }
}

/// Endless versions of some files. Each has a new colour, so no cache can help.
pub struct Versions {
    make: Box<dyn Fn(usize, Color) -> Files>,
    count: usize,
}

impl Versions {
    pub fn new(make: impl Fn(usize, Color) -> Files + 'static) -> Self {
        Self { make: Box::new(make), count: 0 }
    }

    pub fn fresh(&mut self) -> (Files, Color) {
        self.count += 1;
        let color = [60 + 100 * (self.count % 2) as u64 + random(80), 60 + random(190), 60 + random(190)]
            .map(|byte| byte as u8);
        ((self.make)(self.count, color), color)
    }

    pub fn fresh_save(&mut self) -> (Vec<u8>, Color) {
        let (mut files, color) = self.fresh();
        (files.pop().unwrap().1, color)
    }
}

pub struct Trial<'a> {
    pub first_picture: Duration,
    /// Whether each save gets a later second as its time. glslViewer misses a save within the second of the last.
    pub marks_saves: bool,
    process: Process,
    display: Display,
    pub versions: &'a mut Versions,
    file: PathBuf,
    _folder: tempfile::TempDir,
}

impl<'a> Trial<'a> {
    pub const MISSED_AFTER: Duration = Duration::from_secs(5);

    pub fn start(viewer: &[String], versions: &'a mut Versions) -> Self {
        Self::try_start(viewer, versions, Duration::from_secs(30))
            .expect("the viewer showed no picture at the top left")
    }

    pub fn try_start(viewer: &[String], versions: &'a mut Versions, patience: Duration) -> Option<Self> {
        let (display, folder) = (Display::new(SCREEN), tempfile::tempdir().unwrap());
        let (files, color) = versions.fresh();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        let [opened, file] = [0, files.len() - 1].map(|index| folder.path().join(&files[index].0));
        display.warp((0, SCREEN.1 - 1));
        let mut command = display.command(&viewer[0]);
        command.args(viewer[1..].iter().map(|word| word.replace("{}", opened.to_str().unwrap())));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process::spawn(&mut command);
        let (_, first_picture) = wait_for(patience, LOOK_EVERY, || near(display.pixel(SPOT), color).then_some(()))?;
        Some(Self { first_picture, marks_saves: false, process, display, versions, file, _folder: folder })
    }

    /// Cores in use while nothing is saved.
    pub fn cpu_share(&self) -> f64 {
        sleep_ms(1000);
        let (before, start) = (self.process.cpu_time(), Instant::now());
        sleep_ms(2000);
        (self.process.cpu_time() - before).div_duration_f64(start.elapsed())
    }

    /// Waits for what it does behind the picture.
    pub fn settle(&self) {
        let mut before = None;
        let is_idle = || Some(self.process.cpu_time()).filter(|&now| before.replace(now) == Some(now));
        wait_for(Self::MISSED_AFTER, Duration::from_millis(100), is_idle);
    }

    /// From the end of a save to its picture. `None` if that never comes.
    pub fn reload(&mut self, save: Save) -> Option<Duration> {
        sleep_ms(200 + random(500));
        let (text, color) = self.versions.fresh_save();
        save.write(&self.file, text);
        if self.marks_saves {
            let later = SystemTime::now() + Duration::from_secs(self.versions.count as u64);
            std::fs::File::options().append(true).open(&self.file).unwrap().set_modified(later).unwrap();
        }
        wait_for(Self::MISSED_AFTER, LOOK_EVERY, || near(self.display.pixel(SPOT), color).then_some(()))
            .map(|(_, time)| time)
    }

    /// From the pointer reaching or leaving a button to the button's change of colour, with saves going on.
    pub fn panel_answers(&mut self, count: usize) -> Vec<Duration> {
        sleep_ms(500);
        let answer = |index: usize| {
            if index.is_multiple_of(10) {
                Save::InPlace.write(&self.file, self.versions.fresh_save().0);
            }
            sleep_ms(20 + random(80));
            let before = self.display.pixel(BUTTON);
            self.display.warp(if index.is_multiple_of(2) { BUTTON } else { (1500, 20) });
            wait_for(Self::MISSED_AFTER, LOOK_EVERY, || (self.display.pixel(BUTTON) != before).then_some(()))
                .expect("the panel did not answer")
                .1
        };
        (0..count).map(answer).collect()
    }
}
