//! The panel's controls, and what becomes of tuned values.

use std::os::unix::fs::PermissionsExt;

use crate::folder::*;
use crate::harness::Display;
use crate::running::{MIDDLE, PICTURE, Running, SPOT};

pub const PROJECT: &str = "# mine\n[uniforms]\nuGain = 0.2  # low\n\n[[pass]]\nfragment = 'a.frag'\n";

pub fn gain(blue: &str) -> String {
    shader("uniform float uGain; // range = [0, 1]", &format!("uGain, 0, {blue}"))
}

/// Opens with a gain of 0.2, and drags its slider to the end.
pub fn tuned(file: &str) -> Running {
    tune(Running::open(Folder::with(&[("a.frag", &gain("0")), ("a.toml", PROJECT)]), &[file]))
}

pub fn drag_gain(running: &Running) {
    running.drag_to_end("uGain slider");
}

pub fn tune(running: Running) -> Running {
    drag_gain(&running);
    running.shows([255, 0, 0]);
    running
}

#[test]
fn a_tuned_value_survives_reloads_until_the_file_changes_it() {
    let running = tuned("a.toml");
    running.folder.write("a.frag", flat(GREEN));
    running.shows(GREEN);
    running.folder.write("a.frag", gain("1"));
    running.shows([255, 0, 255]);
    running.folder.write("a.toml", PROJECT.replace("0.2", "0.4"));
    running.shows([102, 0, 255]);
}

#[test]
fn reset_returns_to_the_files_value() {
    let running = tuned("a.toml");
    running.click_on("Reset uGain");
    running.shows([51, 0, 0]);
}

#[test]
fn saving_keeps_comments_and_an_edit_made_meanwhile() {
    let running = tuned("a.toml");
    let edited = format!("{PROJECT}# added later\n");
    running.folder.write("a.toml", &edited);
    running.key("ctrl+s");
    running.prints("Saved in a.toml");
    assert_eq!(running.folder.read("a.toml"), edited.replace("0.2", "1.0"));
    assert_eq!(running.settled(), [255, 0, 0]);
}

#[test]
fn a_kill_in_the_middle_of_a_save_leaves_the_project_whole() {
    let mut running = tuned("a.toml");
    // So long a file takes a while to write.
    let old = format!("{PROJECT}{}", format!("# {}\n", "x".repeat(997)).repeat(8000));
    running.folder.write("a.toml", &old);
    running.prints("reloaded");
    let (folder, project) = (running.folder.path(""), running.folder.path("a.toml"));
    let state = || (folder.read_dir().unwrap().count(), project.metadata().unwrap().modified().unwrap());
    let before = state();
    std::thread::scope(|scope| {
        scope.spawn(|| running.display.xdotool("key ctrl+s"));
        crate::harness::wait_for(std::time::Duration::from_secs(60), Default::default(), || {
            (state() != before).then_some(())
        })
        .unwrap();
        running.process.0.kill().unwrap();
    });
    running.process.0.wait().unwrap();
    assert!([old.replace("0.2", "1.0"), old].contains(&running.folder.read("a.toml")));
}

#[test]
fn a_bare_shader_gets_a_project_that_it_then_uses() {
    let mut running = tuned("a.frag");
    running.key("ctrl+s");
    running.prints("Saved in a.frag.toml");
    running.key("ctrl+q");
    assert_eq!(running.exit_status(), 0);
    assert_eq!(running.folder.color(&["a.frag"]), [255, 0, 0]);
    assert_eq!(running.folder.read("a.toml"), PROJECT);
}

#[test]
fn closing_asks_about_unsaved_values() {
    let mut running = tuned("a.toml");
    let dimmed = |running: &Running| running.until_that("the question", || running.display.pixel(SPOT)[0] < 200);
    running.display.ask_to_close(running.window);
    dimmed(&running);
    running.key("Escape");
    running.shows([255, 0, 0]);

    // A save that fails must not be followed by quitting.
    running.folder.write("a.toml", "[broken");
    running.key("ctrl+q");
    dimmed(&running);
    running.key("Return");
    running.prints("not saved yet");
    running.shows([255, 0, 0]);

    running.folder.write("a.toml", PROJECT);
    running.key("ctrl+q");
    dimmed(&running);
    running.key("Return");
    assert_eq!(running.exit_status(), 0);
    assert_eq!(running.folder.read("a.toml"), PROJECT.replace("0.2", "1.0"));
}

#[test]
fn an_interrupt_prints_the_unsaved_values() {
    let mut running = tuned("a.toml");
    running.process.signal("INT");
    assert_eq!(running.exit_status(), 130);
    assert!(running.stderr().ends_with("not saved in a.toml:\nuGain = 1.0\n"), "{}", running.stderr());
}

#[test]
fn a_lost_display_prints_the_unsaved_values() {
    let running = tuned("a.toml");
    running.display.xdotool(&format!("windowkill {}", running.window));
    running.prints("uGain = 1.0");
}

#[test]
fn each_kind_of_control_edits_its_uniform() {
    let running = Running::open(Folder::with(&[("a.frag", &flat(RED))]), &["a.frag"]);
    let show = |declaration: &str, color: &str, at_first| {
        running.folder.write("a.frag", shader(declaration, color));
        running.shows(at_first);
    };

    show("uniform bool on;", "on, 0, 1", [0, 0, 255]);
    running.click_on("on");
    running.shows([255, 0, 255]);

    show("uniform vec2 p; // range = [0, 1]", "p, 0", [0, 0, 0]);
    running.drag_in("p pad", MIDDLE, (1.1, -0.5));
    running.shows([255, 255, 0]);

    show("uniform int n = 51;", "float(n) / 255.0, 0, 0", [51, 0, 0]);
    running.type_into("n", "102");
    running.shows([102, 0, 0]);

    // The second field of the first row is column 1, row 0, which is component 2.
    show("uniform mat2 m;", "m[1][0], m[0][1], 1", [0, 0, 255]);
    running.click_on("Unfold m");
    let [first, second] = ["m[0]", "m[2]"].map(|field| running.point_in(field, MIDDLE));
    assert!(second.0 > first.0 && second.1 == first.1);
    running.type_into("m[2]", "0.6");
    running.shows([153, 0, 255]);

    show("uniform vec3 uTint = vec3(0, 0.4, 0);", "uTint", [0, 102, 0]);
    let swatch = running.point_in("uTint swatch", MIDDLE);
    running.shows_at(swatch, [0, 102, 0]);
    running.click_on("uTint swatch");
    running.click_in("Saturation and value", (0.7, 0.45));
    let picked = running.settled();
    assert!(picked[1] > 110 && picked[1] > picked[0], "{picked:?}");
    running.shows_at(swatch, picked);

    running.key("ctrl+s");
    running.prints("Saved in");
    let saved = running.folder.read("a.frag.toml");
    assert!(
        ["on = true", "p = [1.0, 1.0]", "n = 102", "m = [[0.0, 0.0], [0.6, 0.0]]"]
            .iter()
            .all(|line| saved.contains(line)),
        "{saved}"
    );
}

#[test]
fn the_clock_steps_scrubs_restarts_and_plays() {
    let code = shader("uniform float uTime; uniform int uFrame;", "uTime / 30.0, float(uFrame) / 25.5, 1");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag", "--paused", "--fps", "1"]);
    running.shows([0, 0, 255]);
    running.key("Right Right Right Left");
    running.shows([17, 20, 255]);
    running.drag_to_end("Time slider");
    running.shows([255, 255, 255]);
    running.key("r");
    running.shows([0, 0, 255]);
    // At the usual speed this would take longer than the test waits.
    running.folder.write("a.frag", shader("uniform float uTime;", "step(100.0, uTime), 1, 0"));
    running.key("Up Up Up Up Up Up space");
    running.shows([255, 255, 0]);
}

#[test]
fn a_click_on_a_message_opens_the_editor_there() {
    let folder = Folder::with(&[
        ("my $(shader).frag", &shader("float x = oops;", "vec3(x)")),
        ("code", "#!/bin/sh\nprintf '%s\\n' \"$@\" > arguments\n"),
    ]);
    let editor = folder.path("code");
    std::fs::set_permissions(&editor, std::fs::Permissions::from_mode(0o755)).unwrap();
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        command
            .args(["my $(shader).frag", "--size", &format!("{}x{}", PICTURE.0, PICTURE.1)])
            .env_remove("SHADERPAD_EDITOR")
            .env("VISUAL", editor);
    });
    running.click_on("Message 1");
    let expected = format!("--goto\n{}:2:11\n", running.folder.path("my $(shader).frag").display());
    running.until_that("the editor start", || running.folder.read("arguments") == expected);
}
