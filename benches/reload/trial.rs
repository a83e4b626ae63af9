//! One viewer, running on its own display.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::harness::{Color, Display, Point, Process, Save, near, sleep_ms, vec3, wait_for};

const SCREEN: Point = (1600, 900);
/// In the flat band of a 1280x720 picture at the screen's top left.
const SPOT: Point = (200, 200);
/// In the background of shaderpad's restart button.
const BUTTON: Point = (1296, 72);
const MISSED_AFTER: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_micros(500);

fn random(below: u64) -> u64 {
    RandomState::new().hash_one(0) % below
}

/// Endless versions of a shader. Each has a new colour and a new shape, so no cache can help.
pub struct Versions {
    template: String,
    count: usize,
}

impl Versions {
    pub fn of(path: &Path) -> Self {
        Self { template: std::fs::read_to_string(path).expect("cannot read the shader"), count: 0 }
    }

    pub fn fresh(&mut self) -> (String, Color) {
        self.count += 1;
        let color = [60 + 100 * (self.count % 2) as u64 + random(80), 60 + random(190), 60 + random(190)]
            .map(|byte| byte as u8);
        let depth = self.count % 8;
        (
            self.template.replace("@COLOR@", &format!("{}{}{}", "abs(".repeat(depth), vec3(color), ")".repeat(depth))),
            color,
        )
    }
}

pub struct Trial<'a> {
    pub first_picture: Duration,
    process: Process,
    display: Display,
    versions: &'a mut Versions,
    file: PathBuf,
    folder: tempfile::TempDir,
}

impl<'a> Trial<'a> {
    pub fn start(viewer: &[String], versions: &'a mut Versions) -> Self {
        let (display, folder) = (Display::new(SCREEN), tempfile::tempdir().unwrap());
        let (file, (text, color)) = (folder.path().join("shader.frag"), versions.fresh());
        std::fs::write(&file, text).unwrap();
        display.warp((0, SCREEN.1 - 1));
        let mut command = display.command(&viewer[0]);
        command.args(viewer[1..].iter().map(|word| word.replace("{}", file.to_str().unwrap())));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(folder.path().join("log")).unwrap());
        let process = Process::spawn(&mut command);
        let shown = wait_for(Duration::from_secs(30), LOOK_EVERY, || near(display.pixel(SPOT), color).then_some(()));
        Self {
            first_picture: shown.expect("the viewer showed no picture at the screen's top left").1,
            process,
            display,
            versions,
            file,
            folder,
        }
    }

    /// Cores in use while nothing is saved.
    pub fn cpu_share(&self) -> f64 {
        sleep_ms(1000);
        let (before, start) = (self.process.cpu_time(), Instant::now());
        sleep_ms(2000);
        (self.process.cpu_time() - before).div_duration_f64(start.elapsed())
    }

    /// From the end of a save to its picture. `None` if that never comes.
    pub fn reload(&mut self, save: Save) -> Option<Duration> {
        sleep_ms(200 + random(500));
        let (text, color) = self.versions.fresh();
        save.write(&self.file, &text);
        wait_for(MISSED_AFTER, LOOK_EVERY, || near(self.display.pixel(SPOT), color).then_some(())).map(|(_, time)| time)
    }

    /// From the pointer reaching or leaving a button to the button's change of colour, with saves going on.
    pub fn panel_answers(&mut self, count: usize) -> Vec<Duration> {
        sleep_ms(500);
        let answer = |index: usize| {
            if index.is_multiple_of(10) {
                Save::InPlace.write(&self.file, &self.versions.fresh().0);
            }
            sleep_ms(20 + random(80));
            let before = self.display.pixel(BUTTON);
            self.display.warp(if index.is_multiple_of(2) { BUTTON } else { (1500, 20) });
            wait_for(MISSED_AFTER, LOOK_EVERY, || (self.display.pixel(BUTTON) != before).then_some(()))
                .expect("the panel did not answer")
                .1
        };
        (0..count).map(answer).collect()
    }

    /// Resident memory after each tenth of the reloads.
    pub fn soak(&mut self, reloads: usize) -> Vec<f64> {
        let mut resident = Vec::new();
        for index in 1..=reloads {
            let (text, color) = self.versions.fresh();
            let done = if index % 2 == 1 {
                let name = format!("missing_{index}");
                Save::InPlace.write(&self.file, &format!("{text}\nfloat broken() {{ return {name}; }}\n"));
                let log = || std::fs::read_to_string(self.folder.path().join("log")).unwrap();
                wait_for(MISSED_AFTER, Duration::from_millis(10), || log().contains(&name).then_some(()))
            } else {
                Save::InPlace.write(&self.file, &text);
                wait_for(MISSED_AFTER, LOOK_EVERY, || near(self.display.pixel(SPOT), color).then_some(()))
            };
            done.expect("a save was missed");
            if index.is_multiple_of(reloads.div_ceil(10)) {
                resident.push(self.process.resident_mib());
            }
        }
        resident
    }
}
