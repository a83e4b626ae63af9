//! A GPU, as `tests/imitate` makes one of Mesa: waits that cost time, debug messages, and resets.

use crate::folder::*;
use crate::harness::{Display, vec3};
use crate::running::{Running, SPOT};
use crate::strict_drivers::imitating;

fn open_on_gpu(folder: Folder, latency_ms: u32) -> Running {
    let (log, load) = (folder.path("log/waits"), folder.path("log/load"));
    folder.write("log/waits", "");
    Running::open_on(Display::new((1100, 700)), folder, |command| {
        command.args(["a.toml", "--size", "400x600"]).envs(imitating("gpu"));
        command.env("IMITATED_LOG", log).env("IMITATED_LOAD", load).env("IMITATED_LATENCY_MS", latency_ms.to_string());
    })
}

impl Running {
    /// For each time that the worker has waited for the driver, how many draws it had made since the time before.
    fn draws_between_waits(&self) -> Vec<u32> {
        let log = self.folder.read("log/waits");
        log.lines().filter_map(|line| line.strip_prefix("worker ")?.parse().ok()).collect()
    }

    #[track_caller]
    fn waits_once_a_frame(&self, draws: u32) {
        let earlier = self.draws_between_waits().len();
        self.until_that("ten frames in a row with one wait each", || {
            self.draws_between_waits()[earlier..].windows(10).any(|waits| waits == [draws; 10])
        });
    }
}

/// A chain of tiny passes that each run `repeat` times, and one that shows the last.
fn chain(passes: u32, repeat: u32) -> Folder {
    let mut project = String::new();
    for pass in 0..passes {
        let input = if pass == 0 { passes - 1 } else { pass - 1 };
        project += &format!(
            "[target.t{pass}]\nsize = [4, 4]\n[[pass]]\nname = 'p{pass}'\nfragment = 'step.frag'\ntarget = 't{pass}'
             repeat = {repeat}\nuniforms = {{ before = 't{input}' }}\n"
        );
    }
    project += &format!("[[pass]]\nfragment = 'step.frag'\nuniforms = {{ before = 't{}' }}\n", passes - 1);
    let step = shader("uniform sampler2D before;", "texelFetch(before, ivec2(0), 0).rgb + 0.01");
    Folder::with(&[("a.toml", &project), ("step.frag", &step)])
}

#[test]
fn a_fast_frame_waits_once_however_many_draws_it_has() {
    for (passes, repeat, latency_ms) in [(1, 60, 10), (30, 1, 10), (3, 20, 50)] {
        open_on_gpu(chain(passes, repeat), latency_ms).waits_once_a_frame(passes * repeat + 1);
    }
}

#[test]
fn a_slow_spell_is_sliced_and_then_frames_wait_once_again() {
    let running = open_on_gpu(chain(2, 20), 10);
    running.waits_once_a_frame(41);
    running.folder.write("log/load", "");
    let earlier = running.draws_between_waits().len();
    running.until_that("a frame in short slices", || {
        let waits = running.draws_between_waits();
        waits[earlier..].windows(41).any(|waits| waits.iter().all(|&draws| draws <= 10))
    });
    std::fs::remove_file(running.folder.path("log/load")).unwrap();
    running.waits_once_a_frame(41);
}

#[test]
fn the_frame_after_a_late_one_does_not_wait_for_each_pass() {
    let running = open_on_gpu(chain(30, 1), 1);
    running.waits_once_a_frame(31);
    let earlier = running.draws_between_waits().len();
    running.folder.write("log/load", "");
    let draws: u32 = running.until("six slices", || {
        let waits = running.draws_between_waits();
        let slices = waits[earlier..].iter().skip_while(|&&draws| draws == 31).filter(|&&draws| draws > 0);
        Some(slices.collect::<Vec<_>>().get(..6)?.iter().copied().sum())
    });
    assert!(draws > 12, "{:?}", running.draws_between_waits());
}

#[test]
fn the_pointer_over_a_moving_picture_adds_no_wait_to_most_frames() {
    let running = open_on_gpu(chain(1, 1), 1);
    running.move_to(SPOT);
    running.until_that("a read of the pixel, and then frames with none", || {
        let log = running.folder.read("log/waits");
        let threads: Vec<_> = log.lines().filter_map(|line| line.split(' ').next()).collect();
        threads.windows(5).any(|threads| threads == ["shaderpad", "worker", "worker", "worker", "worker"])
    });
}

#[test]
fn a_drivers_chatter_is_no_warning() {
    let folder = Folder::with(&[("a.frag", &flat(RED))]);
    let outcome = folder.run_with(&["render", "a.frag", "--size", "4x4", "-o", "out.png"], &imitating("gpu"));
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    assert_near(Picture::read(&folder.path("out.png")).pixel(0, 0), RED);
    let doctor = folder.run_with(&["doctor"], &imitating("gpu")).stdout;
    assert!(doctor.contains("NVIDIA") && !doctor.contains("the CPU does the drawing"), "{doctor}");
}

const TWO_PASSES: &str = "[target.t]\n[[pass]]\nname = 'march'\nfragment = 'march.frag'\ntarget = 't'
[[pass]]\nname = 'show'\nfragment = 'show.frag'";

fn two_passes(march: &str) -> Folder {
    let show = shader(
        "uniform sampler2D t; uniform float gain; // range = [0, 1]",
        "texelFetch(t, ivec2(0), 0).rgb + vec3(0, 0, gain)",
    );
    Folder::with(&[("a.toml", TWO_PASSES), ("march.frag", march), ("show.frag", &show)])
}

fn hanging() -> String {
    shader("float hang_the_gpu;", &vec3(BLUE))
}

#[test]
fn a_command_that_resets_the_gpu_fails_and_names_the_pass() {
    let folder = two_passes(&hanging());
    for command in ["render a.toml -o out.png", "probe a.toml --pixel 0,0", "trace a.toml --pixel 0,0 --pass march"] {
        let arguments: Vec<_> = command.split(' ').chain(["--size", "8x8"]).collect();
        let outcome = folder.run_with(&arguments, &imitating("gpu"));
        let expected = "a.toml:2:1: error: the driver reset the GPU while it drew the pass `march`";
        assert!(outcome.status == 1 && outcome.stderr.starts_with(expected), "{command}: {}", outcome.stderr);
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn after_a_reset_the_window_comes_back_with_its_tuned_values_and_waits_for_a_save() {
    let mut running = open_on_gpu(two_passes(&flat(RED)), 1);
    running.shows(RED);
    running.drag_to_end("gain slider");
    let tuned = [RED[0], RED[1], 255];
    running.shows(tuned);

    // A save that changes nothing counts too, since another program may have been at fault.
    for resets in 1..=2 {
        running.folder.write("march.frag", hanging());
        let told = || running.stderr().matches("reset the GPU while it drew the pass `march`").count();
        running.until_that("the pass's name", || told() == resets);
        // The log is text, so egui's textures are back too.
        running.until("the error in the log", || running.error_in_log());
        let draws: u32 = running.draws_between_waits().iter().sum();
        running.comes_to_rest();
        assert_eq!((running.draws_between_waits().iter().sum::<u32>(), told()), (draws, resets));
    }
    running.folder.write("march.frag", flat(RED));
    running.shows(tuned);
    running.until_that("an empty log", || running.error_in_log().is_none());
    running.process.signal("TERM");
    running.exit_status();
    assert!(running.stderr().contains("\ngain = ") && !running.stderr().contains("panicked"), "{}", running.stderr());
}

#[test]
fn after_a_reset_neither_a_typo_nor_an_export_runs_the_shader_again() {
    let running = open_on_gpu(two_passes(&flat(RED)), 1);
    running.shows(RED);
    running.folder.write("march.frag", hanging());
    let told = || running.stderr().matches("reset the GPU while it drew the pass `march`").count();
    running.until_that("the pass's name", || told() == 1);
    running.folder.write("march.frag", hanging() + "typo");
    running.prints("march.frag:");
    running.drag_to_end("gain slider");
    running.until_that("the pass's name again", || told() > 1);
    running.move_to(SPOT);
    running.key("ctrl+e");
    running.prints("Save the shader before you export");
    assert_eq!(running.stderr().matches("Tuned values are kept").count(), 1, "{}", running.stderr());
    running.folder.write("march.frag", flat(RED));
    running.shows([RED[0], RED[1], 255]);
}
