//! Setting, moving and deleting keys in the window.

use crate::folder::*;
use crate::harness::Display;
use crate::panel::{PROJECT, drag_gain, gain};
use crate::running::{MIDDLE, Running};

/// The project as Ctrl+S leaves it, once the window has loaded that.
pub fn saved(running: &Running) -> toml::Table {
    let reloads = || running.stderr().matches("reloaded").count();
    let before = reloads();
    running.key("ctrl+s");
    running.until_that("the save come back", || reloads() > before);
    running.folder.read("a.toml").parse().unwrap()
}

fn toml(text: &str) -> toml::Value {
    text.parse().unwrap()
}

#[test]
fn a_value_is_keyed_and_its_keys_are_moved_deleted_and_saved() {
    let project = format!("duration = 4\n{}", PROJECT.replace("0.2", "{ value = 0.2, range = [0, 1] }"));
    let running =
        Running::open(Folder::with(&[("a.frag", &gain("0")), ("a.toml", &project)]), &["a.toml", "--fps", "2"]);
    running.click_on("Key uGain");
    running.point_in("Key 1 of uGain", MIDDLE);
    running.click_in("Timeline", (0.99, 0.5));
    drag_gain(&running);
    running.shows([255, 0, 0]);
    running.click_on("Key uGain");
    running.click_on("Timeline");
    running.shows([153, 0, 0]);
    assert_eq!(saved(&running)["uniforms"]["uGain"], toml("{ range = [0, 1], keyframes = [[0, 0.2], [4, 1]] }"));
    assert!(running.folder.read("a.toml").contains("# low"));

    // A value that is not keyed gives way to the keys when the clock is moved.
    drag_gain(&running);
    running.shows([255, 0, 0]);
    running.click_in("Timeline", (0.25, 0.5));
    running.shows([102, 0, 0]);

    let (key, middle) = (running.point_in("Key 2 of uGain", MIDDLE), running.point_in("Timeline", MIDDLE));
    running.drag_in("Key 2 of uGain", MIDDLE, (0.5 + (f64::from(middle.0) - f64::from(key.0)) / 14.0, 0.5));
    running.shows([153, 0, 0]);
    assert_eq!(saved(&running)["uniforms"]["uGain"]["keyframes"], toml("[[0, 0.2], [2, 1]]"));

    running.click_on("Key 1 of uGain");
    running.shows([51, 0, 0]);
    running.key("Delete");
    running.shows([255, 0, 0]);
    running.click_on("Key 1 of uGain");
    running.click_on("Key uGain");
    assert_eq!(saved(&running)["uniforms"]["uGain"], toml("{ range = [0, 1], value = 1.0 }"));
}

#[test]
fn the_view_is_keyed_with_one_click() {
    let project = "duration = 4\nuniforms.uFrom = 'eye'\n[camera.main]\neye = [0, 0, 1]\nlook_at = [0, 0, 0]\n[[pass]]\nfragment = 'a.frag'\n";
    let files = [("a.frag", &*shader("uniform vec3 uFrom;", "abs(uFrom)")), ("a.toml", project)];
    let running = Running::open(Folder::with(&files), &["a.toml", "--fps", "2"]);
    running.shows([0, 0, 255]);
    running.click_on("Key the view");
    running.point_in("Key 1 of main.eye", MIDDLE);
    running.click_on("Timeline");
    running.drag((100, 200), (300, 200));
    // 200 pixels turn it by 1.2 radians.
    let turned = bytes([1.2f64.sin(), 0.0, 1.2f64.cos()]);
    running.shows(turned);
    running.click_on("Key the view");
    running.click_on("Key 1 of main.eye");
    running.shows([0, 0, 255]);
    assert_eq!(saved(&running)["camera"]["main"]["eye"]["ease"], toml("'spline'"));
    assert_near(running.folder.color(&["a.toml", "--time", "2"]), turned);
}

#[test]
fn keying_a_panned_view_leaves_the_earlier_views_alone() {
    let project = "duration = 4\nuniforms.uSeen = 'view'\n[camera.main]\neye.keyframes = [[0, [0, 0, 1]]]\nlook_at = [0, 0, 0]\n[[pass]]\nfragment = 'a.frag'\n";
    let files = [("a.frag", &*shader("uniform mat4 uSeen;", "abs(uSeen[3].x) > 0.01, 1, 0")), ("a.toml", project)];
    let running = Running::open(Folder::with(&files), &["a.toml", "--paused", "--time", "2"]);
    running.shows([0, 255, 0]);
    running.display.xdotool("mousemove 100 200 mousedown 2 mousemove 200 200 mouseup 2");
    running.shows([255, 255, 0]);
    running.key("k");
    running.click_on("Key 1 of main.look_at");
    running.shows([0, 255, 0]);
    running.click_on("Key 2 of main.eye");
    running.shows([255, 255, 0]);
}

#[test]
fn keys_take_the_place_of_an_imported_value() {
    let isf = r#"/*{"INPUTS": [{"NAME": "gain", "TYPE": "float", "DEFAULT": 0.2}]}*/ void main() { gl_FragColor = vec4(gain, 0, 0, 1); }"#;
    let running = Running::open(Folder::with(&[("a.fs", isf), ("a.toml", "import = 'a.fs'\n")]), &["a.toml"]);
    running.click_on("Key gain");
    running.point_in("Key 1 of gain", MIDDLE);
    assert_eq!(saved(&running)["uniforms"]["gain"], toml("{ keyframes = [[0, 0.2]] }"));
    assert_eq!(running.folder.color(&["a.toml"]), [51, 0, 0]);
}

#[test]
fn with_no_panel_the_picture_fills_the_window_and_the_clock_loops() {
    let code = shader("uniform float uTime; in vec2 vUv;", "uTime >= 0.2, vUv.y < 0.01, 1");
    let project = "duration = 0.2\n[[pass]]\nfragment = 'a.frag'\n";
    let running = Running::open(
        Folder::with(&[("a.frag", &code), ("a.toml", project)]),
        &["a.toml", "--no-panel", "--time", "0.3"],
    );
    running.shows_at((20, 598), [0, 255, 255]);
    assert_eq!(running.settled(), [0, 0, 255]);
    assert!(running.display.xdotool(&format!("getwindowgeometry {}", running.window)).contains("400x600"));
}

#[test]
fn a_key_in_a_simulation_is_replaced_though_no_frame_was_played_at_its_time() {
    let project = "uniforms.uGain = { keyframes = [[0, 0], [0.25, 0.2]] }\n\
                   [target.t]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n";
    let code = shader("uniform sampler2D t; uniform float uGain;", "texelFetch(t, ivec2(0), 0).rgb + uGain");
    let running = Running::open(Folder::with(&[("a.frag", &code), ("a.toml", project)]), &["a.toml", "--fps", "1000"]);
    running.prints("loaded");
    running.until_that("the key be passed", || running.ctl("status")["time"].as_f64() > Some(0.3));
    running.click_on("Key 2 of uGain");
    running.ctl("set uGain=1");
    running.click_on("Key uGain");
    assert_eq!(saved(&running)["uniforms"]["uGain"]["keyframes"], toml("[[0, 0], [0.25, 1]]"));
}

#[test]
fn a_project_that_brings_a_size_and_a_timeline_gets_its_size() {
    let code = shader("uniform vec2 uResolution;", "uResolution / 1000.0, 0");
    let folder = Folder::with(&[("a.frag", &code), ("a.toml", "size = [400, 600]\n[[pass]]\nfragment = 'a.frag'\n")]);
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| _ = command.arg("a.toml"));
    running.shows([102, 153, 0]);
    running.folder.write("a.toml", "size = [600, 520]\nduration = 4\n[[pass]]\nfragment = 'a.frag'\n");
    running.point_in("Timeline", MIDDLE);
    running.shows([153, 133, 0]);
}

#[test]
fn a_value_that_is_not_keyed_does_not_freeze_an_export_and_the_ruler_stops_at_the_duration() {
    let project = "duration = 2\nuniforms.uGain.keyframes = [[0, 0], [5, 1]]\n[[pass]]\nfragment = 'a.frag'\n";
    let files = [("a.frag", &*shader("uniform float uGain;", "uGain, 0, 0")), ("a.toml", project)];
    let running = Running::open(Folder::with(&files), &["a.toml", "--paused", "--fps", "1"]);
    running.click_in("Timeline", (0.6, 0.5));
    running.shows([102, 0, 0]);
    running.ctl("set uGain=1");
    running.key("ctrl+e");
    running.click_on("Frames");
    running.key("Return");
    running.prints("Saved a-001");
    assert_eq!(Picture::read(&running.folder.path("a-001/0001.png")).pixel(0, 0), [51, 0, 0]);
    running.shows([255, 0, 0]);
}

#[test]
fn the_first_key_of_a_jump_can_be_taken() {
    let project = "duration = 2\nuniforms.uGain.keyframes = [[2, 0.2], [2, 1]]\n[[pass]]\nfragment = 'a.frag'\n";
    let files = [("a.frag", &*shader("uniform float uGain;", "uGain, 0, 0")), ("a.toml", project)];
    let running = Running::open(Folder::with(&files), &["a.toml", "--paused"]);
    running.click_on("Key 1 of uGain");
    running.key("Delete");
    assert_eq!(saved(&running)["uniforms"]["uGain"]["keyframes"], toml("[[2, 1]]"));
}
