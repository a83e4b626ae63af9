//! A save overtakes a compile that does not end. `tests/imitate` makes the driver stall.

use crate::folder::*;
use crate::harness::{Display, sleep_ms};
use crate::running::Running;
use crate::strict_drivers::imitating;

fn open(folder: Folder, file: &str) -> Running {
    folder.write("log/stalls", "");
    let stalls = folder.path("log/stalls");
    Running::start(Display::new((1100, 700)), folder, |command| {
        command.args([file, "--size", "400x600"]).envs(imitating("gpu"));
        command.env("IMITATED_STALL", stalls).env("IMITATED_LATENCY_MS", "0");
    })
}

fn stalling(number: usize) -> String {
    shader(&format!("float stall_the_compiler_{number};"), "1.0, 1.0, 1.0")
}

impl Running {
    fn stalls(&self) -> usize {
        self.folder.read("log/stalls").lines().count()
    }

    fn save_and_stall(&self, name: &str, number: usize) {
        self.folder.write(name, stalling(number));
        self.until_that("a stalled compile", || self.stalls() == number);
    }

    fn workers(&self) -> usize {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process.0.id())).unwrap().flatten();
        threads.filter(|thread| std::fs::read(thread.path().join("comm")).is_ok_and(|name| name == b"worker\n")).count()
    }
}

#[test]
fn only_other_code_overtakes_and_only_a_few_compiles_are_left_running() {
    let running = open(Folder::with(&[("a.frag", &stalling(1))]), "a.frag");
    running.until_that("a stalled first build", || running.stalls() == 1);
    sleep_ms(200);
    running.folder.write("a.frag", flat(RED));
    running.shows(RED);

    running.save_and_stall("a.frag", 2);
    running.folder.write("a.frag", stalling(2));
    sleep_ms(2500);
    assert_eq!(running.stalls(), 2);
    running.save_and_stall("a.frag", 3);
    running.save_and_stall("a.frag", 4);
    running.folder.write("a.frag", flat(GREEN));
    sleep_ms(2500);
    running.shows(RED);

    std::fs::remove_file(running.folder.path("log/stalls")).unwrap();
    running.shows(GREEN);
    // The window may still have a frame of an earlier worker.
    for color in [BLUE, RED, GREEN] {
        running.folder.write("a.frag", flat(color));
        running.shows(color);
    }
    running.until_that("one worker", || running.workers() == 1);
    running.comes_to_rest();
}

#[test]
fn a_simulation_keeps_its_state_and_goes_on_through_a_broken_save() {
    // The picture has each colour that any version has added, so drawing all frames again would lose the first.
    let adding =
        |color: &str| shader("uniform sampler2D t;", &format!("max(texelFetch(t, ivec2(0), 0).rgb, vec3({color}))"));
    let show = shader(
        "uniform sampler2D t; uniform float gain; // range = [0, 1]",
        "texelFetch(t, ivec2(0), 0).rgb + vec3(0, 0, gain)",
    );
    let project =
        "[target.t]\nsize = [4, 4]\n[[pass]]\nfragment = 'step.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'";
    let folder = Folder::with(&[("a.toml", project), ("step.frag", &adding("1, 0, 0")), ("show.frag", &show)]);
    let running = open(folder, "a.toml");
    running.shows([255, 0, 0]);
    running.folder.write("step.frag", adding("0, 0.2, 0"));
    running.shows([255, 51, 0]);

    running.save_and_stall("step.frag", 1);
    running.folder.write("step.frag", adding("0, typo, 0"));
    running.prints("typo");
    running.drag_to_end("gain slider");
    running.shows([255, 51, 255]);

    running.save_and_stall("step.frag", 2);
    running.folder.write("step.frag", adding("0, 0.4, 0"));
    running.shows([255, 102, 255]);
}
