//! Finding one's way in the window: the project's name and files, opening another, and room for the controls.

use std::os::unix::fs::PermissionsExt;

use crate::folder::*;
use crate::harness::{Display, Point};
use crate::running::{MIDDLE, Running};

const PROJECT: &str = "[[pass]]\nfragment = 'a.frag'";

fn add_script(folder: &Folder, name: &str, commands: &str) {
    folder.write(name, format!("#!/bin/sh\n{commands}\n"));
    std::fs::set_permissions(folder.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn has_size(running: &Running, (width, height): Point) {
    let geometry = || running.display.xdotool(&format!("getwindowgeometry {}", running.window));
    running
        .until_that(&format!("a window of {width}x{height}"), || geometry().ends_with(&format!(" {width}x{height}")));
}

/// It is white only while the picture is 320 by 180.
fn small(arguments: &[&str]) -> Running {
    let code = shader("uniform vec2 uResolution;", "vec3(uResolution == vec2(320, 180))");
    let folder = Folder::with(&[("a.frag", &code), ("a.toml", &format!("size = [320, 180]\n{PROJECT}"))]);
    Running::open_on(Display::new((1100, 700)), folder, |command| _ = command.arg("a.toml").args(arguments))
}

#[test]
fn a_project_is_named_by_its_folder() {
    let files = [("night sky/project.toml", PROJECT), ("night sky/a.frag", &flat(RED))];
    let running = Running::open_on(Display::new((1100, 700)), Folder::with(&files), |command| {
        let inside = command.get_current_dir().unwrap().join("night sky");
        command.current_dir(inside).args(["project.toml", "--size", "400x600"]);
    });
    running.prints("loaded night sky in");
    assert_eq!(running.display.xdotool(&format!("getwindowname {}", running.window)), "night sky - shaderpad");
}

#[test]
fn edit_opens_a_file_at_its_first_error() {
    let first = shader("#include \"lib/tint.glsl\"", "TINT");
    let files = [("a.toml", PROJECT), ("a.frag", &first), ("lib/tint.glsl", "\nconst vec3 TINT = oops;")];
    let folder = Folder::with(&files);
    add_script(&folder, "code", "echo \"$2\" > opened");
    let editor = folder.path("code");
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        command.args(["a.toml", "--size", "400x600"]).env("SHADERPAD_EDITOR", editor);
    });
    running.point_in("1 error in lib/tint.glsl", MIDDLE);
    for (name, place) in [("lib/tint.glsl", "2:19"), ("a.frag", "1:1"), ("a.toml", "1:1")] {
        running.click_on(&format!("Edit {name}"));
        let expected = format!("{}:{place}\n", running.folder.path(name).display());
        running.until_that(&expected, || running.folder.read("opened") == expected);
    }
}

#[test]
fn open_asks_the_desktop_for_a_file_and_says_if_it_has_no_dialog() {
    let folder = Folder::with(&[("a.frag", &flat(RED)), ("b é.frag", &flat(GREEN))]);
    add_script(&folder, "zenity", &format!("echo '{}'", folder.path("b é.frag").display()));
    let (programs, no_bus) = (folder.path(""), format!("unix:path={}", folder.path("no-bus").display()));
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        command.args(["a.frag", "--size", "400x600"]).env("PATH", programs).env("DBUS_SESSION_BUS_ADDRESS", no_bus);
    });
    running.click_on("Open");
    running.click_on("A file…");
    running.shows(GREEN);
    std::fs::remove_file(running.folder.path("zenity")).unwrap();
    running.until_that("the advice", || {
        running.key("ctrl+o");
        running.stderr().contains("Install xdg-desktop-portal or zenity")
    });
}

#[test]
fn recent_files_are_offered_in_the_menu_and_in_the_next_gallery() {
    let files = [("one/project.toml", PROJECT), ("one/a.frag", &flat(RED)), ("two.frag", &flat(GREEN))];
    let state = Folder::with(&[("shaderpad/recent.json", "[\"damaged")]);
    let start = |folder, arguments: &[&str]| {
        Running::start(Display::new((1100, 700)), folder, |command| {
            command.args(arguments).args(["--size", "400x600"]).env("XDG_STATE_HOME", state.path(""));
        })
    };
    let is_listed = |name| state.read("shaderpad/recent.json").contains(name);
    let first = start(Folder::with(&files), &["one"]);
    first.until_that("it listed", || is_listed("project.toml"));
    first.ctl("open two.frag");
    first.until_that("it listed", || is_listed("two.frag"));
    first.click_on("Open");
    first.click_on("one");
    first.shows(RED);

    let second = start(Folder::with(&[]), &[]);
    second.click_on("two.frag");
    second.shows(GREEN);
}

#[test]
fn a_small_picture_keeps_its_size_in_a_window_with_room_to_export() {
    let running = small(&[]);
    has_size(&running, (640, 360));
    running.shows_at((319, 179), [255; 3]);
    running.click_on("Export");
    running.point_in("Cancel", MIDDLE);
    running.key("Escape h");
    has_size(&running, (320, 180));
    running.shows([255; 3]);
}

#[test]
fn with_no_panel_the_window_grows_only_while_a_dialog_is_open() {
    let running = small(&["--no-panel"]);
    has_size(&running, (320, 180));
    running.shows([255; 3]);
    running.key("ctrl+e");
    has_size(&running, (500, 480));
    running.click_on("Export");
    running.prints("Saved");
    has_size(&running, (320, 180));
    let name = running.stderr().rsplit_once("Saved ").unwrap().1.trim().to_owned();
    let picture = Picture::read(&running.folder.path(&name));
    assert_eq!((picture.size, picture.pixel(0, 0)), ((320, 180), [255; 3]));
}

#[test]
fn a_dialog_scrolls_in_a_window_that_is_kept_too_small() {
    let running = small(&["--no-panel"]);
    running.shows([255; 3]);
    running.key("ctrl+e");
    has_size(&running, (500, 480));
    // As a tiling window manager would.
    running.display.xdotool(&format!("windowsize --sync {} 500 200", running.window));
    running.move_to((60, 100));
    running.until_that("the button come into view", || {
        running.turn_wheel(-10);
        running.point_in("Export", (0.5, 1.0)).1 < 200
    });
    running.click_on("Export");
    running.prints("Saved");
}
