//! The picture in the window: its size, its pointer, and when it is drawn.

use std::process::Stdio;
use std::time::Duration;

use crate::folder::*;
use crate::harness::{Display, Process, near, sleep_ms, wait_for};
use crate::running::{KIOSK, PANEL_WIDTH, PICTURE, Running, SPOT, in_panel};

const MOVING: &str = "#version 330\nuniform float uTime; out vec4 c; void main() { c = vec4(fract(uTime), 1, 0, 1); }";

/// Shows its resolution, in fours of pixels.
fn size_shader() -> String {
    shader("uniform vec2 uResolution;", "uResolution / 1020.0, 1")
}

#[test]
fn the_grid_is_exact_on_the_screen() {
    let running =
        Running::open_on(Display::new((1600, 900)), Folder::with(&[]), |command| _ = command.arg(preset("grid")));
    let mut points = (0..720).flat_map(|y| (0..1280).map(move |x| (x, y)));
    running.shows_at((640, 100), grid((1280, 720), 640, 619));
    sleep_ms(200);
    assert_eq!(points.find(|&(x, y)| !near(running.display.pixel((x, y)), grid((1280, 720), x, 719 - y))), None);
}

#[test]
fn a_half_is_a_half_with_or_without_the_panel_and_in_a_screenshot() {
    let running = Running::open(
        Folder::with(&[("a.frag", "#version 330\nout vec4 c; void main() { c = vec4(0.5, 0.5, 0.5, 0); }")]),
        &["a.frag"],
    );
    let half = |color: [u8; 3]| color.iter().all(|byte| [127, 128].contains(byte));
    running.until_that("grey", || half(running.display.pixel(SPOT)));
    running.key("p");
    running.prints("Saved a-001.png");
    running.key("h");
    running.until_that("grey where the panel was", || half(running.display.pixel(in_panel(100, 300))));
    running.key("F12");
    running.prints("Saved a-002.png");
    for (name, width) in [("a-001.png", PICTURE.0), ("a-002.png", PICTURE.0 + PANEL_WIDTH)] {
        let picture = Picture::read(&running.folder.path(name));
        assert_eq!((picture.size, half(picture.pixel(9, 9))), ((width, PICTURE.1), true));
    }
}

#[test]
fn resolution_and_mouse_agree_at_any_display_scale() {
    let code = shader(
        "uniform vec2 uResolution, uMouse;",
        "floor(gl_FragCoord.xy) == uMouse, uResolution == vec2(301, 403), 1",
    );
    for scale in ["1", "1.5", "2"] {
        let running = Running::open_on(Display::new((1100, 700)), Folder::with(&[("a.frag", &code)]), |command| {
            command.args(["a.frag", "--size", "301x403"]).env("WINIT_X11_SCALE_FACTOR", scale);
        });
        for point in [(37, 251), (300, 0)] {
            running.move_to(point);
            running.shows_at(point, [255; 3]);
        }
    }
}

#[test]
fn a_drag_belongs_to_where_it_began() {
    let code = shader(
        "uniform vec4 iMouse; uniform vec2 uMouse;",
        "iMouse.x / 255.0, uMouse.x / 255.0, 0.6 + 0.4 * sign(iMouse.z)",
    );
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag"]);
    running.shows([0, 0, 153]);
    running.drag(in_panel(150, 400), (100, 300));
    assert_eq!(running.settled(), [0, 0, 153]);
    running.move_to((50, 300));
    running.shows([0, 50, 153]);
    running.display.xdotool("mousedown 1 sleep 0.1 mousemove 90 300");
    running.shows([90, 90, 255]);
    running.display.xdotool("mouseup 1 sleep 0.1 mousemove 120 300");
    running.shows([90, 120, 51]);
}

#[test]
fn the_panel_shows_the_colour_under_the_pointer() {
    let running = Running::open(
        Folder::with(&[("a.frag", &shader("", "gl_FragCoord.xy / 255.0 - 0.5 / 255.0, 1"))]),
        &["a.frag"],
    );
    running.move_to((200, PICTURE.1 - 1 - 30));
    running.until("the swatch", || running.display.find([200, 30, 255], 3).find(|&(x, _)| x > PICTURE.0));
}

#[test]
fn the_picture_follows_the_window_unless_it_is_fixed() {
    let resize = |running: &Running, width: u32, height: u32| {
        running.display.xdotool(&format!("windowsize {} {width} {height}", running.window))
    };
    let following = Running::open(Folder::with(&[("a.frag", &size_shader())]), &["a.frag"]);
    following.shows([100, 150, 255]);
    resize(&following, 1, 1);
    following.comes_to_rest();
    resize(&following, 600 + PANEL_WIDTH, 200);
    following.shows([150, 50, 255]);

    let fixed = Running::open(Folder::with(&[("a.frag", &size_shader())]), &["a.frag", "--fixed"]);
    resize(&fixed, 600 + PANEL_WIDTH, 600);
    fixed.shows_at((499, 300), [100, 150, 255]);
    fixed.until_that("its margins", || [99, 500].iter().all(|&x| fixed.display.pixel((x, 300))[2] < 50));
}

#[test]
fn the_projects_size_is_used_and_followed() {
    let project = |size| format!("size = {size}\n[[pass]]\nfragment = 'a.frag'");
    let folder = Folder::with(&[("a.frag", &size_shader()), ("a.toml", &project("[200, 400]"))]);
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| _ = command.arg("a.toml"));
    running.shows([50, 100, 255]);
    running.folder.write("a.toml", project("[400, 200]"));
    running.shows([100, 50, 255]);
}

#[test]
fn a_lower_scale_keeps_the_pictures_own_coordinates() {
    let code = shader("uniform vec2 uResolution;", "gl_FragCoord.x / 255.0, uResolution.x / 1020.0, 1");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag", "--scale", "0.125"]);
    for x in [96, 103] {
        running.shows_at((x, 200), [100, 100, 255]);
    }
    running.key("p");
    running.prints("Saved a-001.png");
    assert_near(Picture::read(&running.folder.path("a-001.png")).pixel(96, 0), [96, 100, 255]);
}

#[test]
fn nothing_is_drawn_while_still_paused_or_hidden() {
    let running = Running::open(Folder::with(&[("a.frag", &flat(RED))]), &["a.frag"]);
    running.comes_to_rest();
    running.folder.write("a.frag", MOVING);
    let moves = || {
        let before =
            running.until("the animation", || Some(running.display.pixel(SPOT)).filter(|color| color[1] == 255));
        running.until_that("it move", || running.display.pixel(SPOT) != before);
    };
    moves();
    running.key("space");
    running.comes_to_rest();
    running.key("space");
    moves();
    running.display.xdotool(&format!("windowunmap --sync {}", running.window));
    running.comes_to_rest();
    running.folder.write("a.frag", MOVING.replace("1, 0, 1", "1, 1, 1"));
    running.display.xdotool(&format!("windowmap --sync {}", running.window));
    moves();
    assert_eq!(running.display.pixel(SPOT)[2], 255);
}

#[test]
fn a_frame_that_takes_minutes_stops_neither_the_panel_nor_a_fix_nor_an_interrupt() {
    let slow = shader(
        "float f(float x) { for (int i = 0; i < 60000; i++) x = sin(cos(tan(sin(x)) + 1.0) * exp(x)); return x; }",
        "vec3(f(gl_FragCoord.x))",
    );
    let mut running = Running::open(Folder::with(&[("a.frag", &flat(RED))]), &["a.frag"]);
    let start_slow_frame = |running: &Running| {
        let before = running.process.cpu_time();
        running.folder.write("a.frag", &slow);
        running.until_that("the work begin", || (running.process.cpu_time() - before).as_millis() > 500);
    };
    start_slow_frame(&running);
    // The list of keys dims the picture, which is still the last whole one.
    running.key("F1");
    running.until_that("the list of keys", || matches!(running.display.pixel(SPOT), [50..180, ..20, ..20]));
    running.key("Escape");
    running.folder.write("a.frag", flat(GREEN));
    running.shows(GREEN);
    start_slow_frame(&running);
    running.process.signal("INT");
    assert_eq!(running.exit_status(), 130);
}

#[test]
fn a_dropped_file_opens_and_is_watched() {
    let running = Running::open(Folder::with(&[("a.frag", &flat(RED)), ("b c.frag", &flat(GREEN))]), &["a.frag"]);
    running.display.drop_file(running.window, &running.folder.path("b c.frag"));
    running.shows(GREEN);
    running.folder.write("b c.frag", flat(BLUE));
    running.shows(BLUE);
}

#[test]
fn a_window_manager_gives_fullscreen_on_top_and_minimising() {
    let display = Display::new((1020, 700));
    let folder = Folder::with(&[("a.frag", &size_shader())]);
    let mut openbox = display.command("openbox");
    let _manager = Process::spawn(
        openbox
            .args(["--startup", &format!("touch {}", folder.path("ready").display())])
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    );
    // Openbox finishes starting only when it gets an event.
    let poked = || {
        display
            .command("xdotool")
            .args(["set_num_desktops", "2"])
            .output()
            .ok()
            .and(folder.path("ready").metadata().ok())
    };
    wait_for(Duration::from_secs(30), Duration::from_millis(20), poked).expect("openbox did not start");
    let running = Running::open_on(display, folder, |command| _ = command.args(["a.frag", "--size", "400x500"]));
    running.key("t");
    running.until_that("on top", || running.display.has_state(running.window, "ABOVE"));
    running.key("f");
    running.shows([175, 175, 255]);
    running.key("Escape");
    running.until_that("a window again", || !running.display.has_state(running.window, "FULLSCREEN"));
    running.folder.write("a.frag", MOVING);
    running.prints("reloaded");
    running.display.xdotool(&format!("windowminimize --sync {}", running.window));
    running.comes_to_rest();
}

#[test]
fn a_hidden_wayland_window_rests_and_still_reloads_and_quits() {
    // Once idle, the compositor blanks the screen and asks for no more frames, as it does for a minimised window.
    let mut running = Running::open_on_wayland(Folder::with(&[("a.frag", MOVING)]), &["a.frag"], "--idle-time=3");
    running.prints("loaded");
    running.comes_to_rest();
    running.folder.write("a.frag", flat(RED));
    running.prints("reloaded");
    running.process.signal("INT");
    assert_eq!(running.exit_status(), 130);
}

#[test]
fn a_wayland_window_shows_saves_and_takes_keys() {
    let running = Running::open_on_wayland(Folder::with(&[("a.frag", &flat(RED))]), &["a.frag", "--paused"], KIOSK);
    running.shows(RED);
    running.folder.write("a.frag", shader("uniform int uFrame;", "uFrame, 0, 1"));
    running.shows([0, 0, 255]);
    running.key("Right");
    running.shows([255, 0, 255]);
}
