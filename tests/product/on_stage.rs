//! Showing the picture to others: the output window, and errors that stay out of the way.

use serde_json::json;

use crate::folder::*;
use crate::harness::{Point, near};
use crate::running::{ERROR_RED, PICTURE, Running};

const SCREEN: Point = (1100, 700);
const BROKEN: &str = "#version 330 core\nout vec4 c;\nvoid main() { c = oops; }";
/// The picture's red comes from the first pass, and its green from the second.
const TWO_PASSES: &str =
    "target.first = {}\npass = [{ fragment = 'a.frag', target = 'first' }, { fragment = 'b.frag' }]";

fn second_pass(green: u8) -> String {
    shader("uniform sampler2D first;", &format!("texelFetch(first, ivec2(0), 0).r, {green}.0 / 255.0, 0"))
}

fn output_window(running: &Running) -> Option<u32> {
    running.display.xdotool("search --onlyvisible --name shaderpad.output").parse().ok()
}

fn pixels_unlike(running: &Running, (width, height): Point, color: [u8; 3]) -> usize {
    let points = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    points.filter(|&point| !near(running.display.pixel(point), color)).count()
}

#[test]
fn the_output_fills_its_monitor_and_nothing_is_drawn_over_it() {
    let code = shader("uniform vec2 uResolution;", "vec3(uResolution == vec2(1100, 700))");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag"]);
    running.click_on("Output");
    running.click_on("Monitor 1");
    running.until_that("a white screen", || pixels_unlike(&running, SCREEN, [255; 3]) == 0);
    running.folder.write("a.frag", BROKEN);
    running.prints("oops");
    running.key("ctrl+e");
    running.point_in("Cancel", (0.0, 0.0));
    assert_eq!(pixels_unlike(&running, SCREEN, [255; 3]), 0);

    running.folder.write("a.frag", flat(GREEN));
    running.until_that("a green screen", || pixels_unlike(&running, SCREEN, GREEN) == 0);
    running.display.xdotool(&format!("windowfocus --sync {}", output_window(&running).unwrap()));
    running.key("Escape");
    running.until_that("the output close", || output_window(&running).is_none());
}

#[test]
fn the_output_plays_on_while_the_first_window_is_hidden_or_shows_the_presets() {
    let code = shader("uniform float uTime;", "fract(uTime), 1, 0");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag", "--monitor", "1", "--fixed"]);
    let moves = || {
        let color = || running.display.pixel((550, 350));
        for _ in 0..10 {
            let before = running.until("the picture", || Some(color()).filter(|color| color[1] == 255));
            running.until_that("it move", || color() != before);
        }
    };
    moves();
    // 400 by 600 is shown as 467 by 700.
    assert_eq!([315, 317, 781, 784].map(|x| running.display.pixel((x, 699))[1]), [0, 255, 255, 0]);
    running.key("g");
    running.point_in("ripples", (0.0, 0.0));
    moves();
    running.display.xdotool(&format!("windowunmap --sync {}", running.window));
    moves();
}

#[test]
fn the_first_window_keeps_the_controls_and_a_copy_of_the_picture() {
    let code = shader("uniform float uGain; // range = [0, 1]", "uGain, 0, 1");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag", "--monitor", "7"]);
    running.prints("there is no monitor 7");
    running.key("o");
    let output = running.until("the output", || output_window(&running));
    running.display.xdotool(&format!("windowmove {output} 740 0"));
    running.shows_at((900, 300), [0, 0, 255]);
    running.ctl("set uGain=1");
    running.shows_at((900, 300), [255, 0, 255]);
    running.shows([255, 0, 255]);
    running.comes_to_rest();
}

#[test]
fn keys_in_the_output_act_though_a_field_of_the_panel_is_open() {
    let running = crate::panel::tuned("a.toml");
    running.key("o");
    let output = running.until("the output", || output_window(&running));
    running.display.xdotool(&format!("windowmove {output} 740 0"));
    running.click_on("Snapshot name");
    running.display.xdotool(&format!("windowfocus --sync {output} mousemove 900 300"));
    running.key("ctrl+z");
    running.shows_at((900, 300), [51, 0, 0]);
    running.key("o");
    running.until_that("the output close", || output_window(&running).is_none());
}

#[test]
fn with_the_panel_hidden_an_error_gets_a_small_mark_that_opens_the_log() {
    let running = Running::open(Folder::with(&[("a.frag", &flat(GREEN))]), &["a.frag", "--no-panel"]);
    running.shows(GREEN);
    for _ in 0..2 {
        running.folder.write("a.frag", BROKEN);
        running.shows_at(running.point_in("Errors", (0.5, 0.5)), ERROR_RED);
        assert!(pixels_unlike(&running, PICTURE, GREEN) <= 16 * 16);
        running.click_on("Errors");
        running.point_in("Hide", (0.0, 0.0));
        running.folder.write("a.frag", flat(GREEN));
        running.until_that("a clean picture", || pixels_unlike(&running, PICTURE, GREEN) == 0);
    }
}

#[test]
fn a_broken_pass_does_not_hold_back_saves_of_another() {
    let files = [("a.toml", TWO_PASSES), ("a.frag", &flat(RED)), ("b.frag", &second_pass(0))];
    let running = Running::open(Folder::with(&files), &["a.toml"]);
    running.shows([RED[0], 0, 0]);
    running.folder.write("a.frag", BROKEN);
    running.prints("oops");
    for green in [100, 200] {
        running.folder.write("b.frag", second_pass(green));
        running.shows([RED[0], green, 0]);
        running.point_in("1 error in a.frag", (0.0, 0.0));
    }
    assert_eq!(running.ctl("status")["ok"], json!(false));
    assert_eq!(running.folder.run(&["check", "a.toml"]).status, 1);
    assert_eq!(running.folder.run(&["render", "a.toml", "-o", "a.png"]).status, 1);

    // Now the second pass is the broken one.
    running.folder.write("b.frag", BROKEN);
    running.point_in("1 error in b.frag", (0.0, 0.0));
    running.folder.write("a.frag", flat(BLUE));
    running.shows([BLUE[0], 200, 0]);
    running.folder.write("b.frag", second_pass(50));
    running.shows([BLUE[0], 50, 0]);
    assert_eq!(running.ctl("status")["ok"], json!(true));
}

#[test]
fn a_library_that_breaks_one_pass_does_not_hold_back_another() {
    let first = shader("#include \"tint.glsl\"", "TINT");
    let tint = "const vec3 TINT = vec3(1, 0, 0);";
    let files = [("a.toml", TWO_PASSES), ("a.frag", &first), ("tint.glsl", tint), ("b.frag", &second_pass(0))];
    let running = Running::open(Folder::with(&files), &["a.toml"]);
    running.shows([255, 0, 0]);
    running.folder.write("tint.glsl", "const vec3 OTHER = vec3(0);");
    running.point_in("1 error in a.frag", (0.0, 0.0));
    running.folder.write("b.frag", second_pass(100));
    running.shows([255, 100, 0]);
}
