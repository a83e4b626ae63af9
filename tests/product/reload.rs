//! Saves reach the screen, however they are made.

use std::fs;
use std::os::unix::fs::symlink;

use crate::folder::*;
use crate::harness::{Save, sleep_ms, vec3};
use crate::running::{Running, SPOT};

fn open_red(arguments: &[&str]) -> Running {
    let running = Running::open(Folder::with(&[("a.frag", &flat(RED))]), &[&["a.frag"], arguments].concat());
    running.shows(RED);
    running
}

#[test]
fn every_way_of_saving_shows_and_no_error_flashes() {
    for arguments in [&[][..], &["--poll"]] {
        let running = open_red(arguments);
        for way in Save::ALL {
            for color in [GREEN, BLUE, RED] {
                way.write(&running.folder.path("a.frag"), flat(color));
                running.shows(color);
            }
        }
        assert!(!running.stderr().contains("error"), "{}", running.stderr());
    }
}

#[test]
fn the_last_of_a_burst_shows_and_stays() {
    let running = open_red(&[]);
    for pause in [50, 0] {
        for step in 0..20 {
            running.folder.write("a.frag", flat([step, 100, pause]));
            sleep_ms(pause.into());
        }
        running.shows([19, 100, pause]);
        assert_eq!(running.settled(), [19, 100, pause]);
    }
    assert!(!running.stderr().contains("error"), "{}", running.stderr());
}

#[test]
fn a_save_with_the_same_size_and_time_stamp_shows() {
    for arguments in [&[][..], &["--poll"]] {
        let running = open_red(arguments);
        let (path, other) = (running.folder.path("a.frag"), running.folder.path("other"));
        let stamp = path.metadata().unwrap().modified().unwrap();
        for color in [GREEN, BLUE] {
            fs::write(&other, flat(color)).unwrap();
            fs::File::options().write(true).open(&other).unwrap().set_modified(stamp).unwrap();
            fs::rename(&other, &path).unwrap();
            running.shows(color);
        }
    }
}

#[test]
fn a_save_that_raises_no_event_shows() {
    // A write through a hard link in another folder is not reported to this one.
    for arguments in [&[][..], &["--poll"]] {
        let running = open_red(arguments);
        fs::create_dir(running.folder.path("elsewhere")).unwrap();
        fs::hard_link(running.folder.path("a.frag"), running.folder.path("elsewhere/a")).unwrap();
        running.folder.write("elsewhere/a", flat(GREEN));
        running.shows(GREEN);
    }
}

#[test]
fn a_save_that_changes_nothing_does_nothing() {
    let running = open_red(&[]);
    running.folder.write("a.frag", flat(RED));
    running.comes_to_rest();
    running.folder.write("a.frag", flat(GREEN));
    running.prints("reloaded");
    assert_eq!(running.stderr().lines().count(), 2, "{}", running.stderr());
}

#[test]
fn watching_follows_links_and_outlives_folders() {
    let folder = Folder::with(&[("real/deep/a.frag", &flat(RED)), ("other/b.frag", &flat(BLUE))]);
    symlink("real/deep/a.frag", folder.path("link.frag")).unwrap();
    let running = Running::open(folder, &["link.frag"]);
    let folder = &running.folder;
    let save = |name, color| {
        folder.write(name, flat(color));
        running.shows(color);
    };
    save("real/deep/a.frag", GREEN);
    fs::remove_dir_all(folder.path("real")).unwrap();
    save("real/deep/a.frag", BLUE);
    assert!(!running.stderr().contains("error"), "{}", running.stderr());
    save("real/deep/a.frag", RED);

    fs::remove_dir_all(folder.path("real")).unwrap();
    running.prints("there is no such file");
    save("real/deep/a.frag", GREEN);

    fs::remove_file(folder.path("link.frag")).unwrap();
    symlink("other/b.frag", folder.path("link.frag")).unwrap();
    running.shows(BLUE);
    save("other/b.frag", RED);
}

#[test]
fn includes_are_picked_up_when_added_or_created() {
    let running = open_red(&[]);
    running.folder.write("a.frag", shader("#include \"lib/c.glsl\"", "COLOR"));
    running.prints("a.frag:2:10: error: cannot read `lib/c.glsl`");
    for color in [GREEN, BLUE] {
        running.folder.write("lib/c.glsl", format!("#define COLOR {}", vec3(color)));
        running.shows(color);
    }
}

#[test]
fn a_broken_save_leaves_the_picture_and_the_clock_running() {
    let clock = |blue: &str| shader("uniform float uTime;", &format!("fract(uTime), step(1000.5, uTime), {blue}"));
    let running = Running::open(Folder::with(&[("a.frag", &clock("0.0"))]), &["a.frag", "--time", "1000"]);
    let pixel = || running.display.pixel(SPOT);
    running.until_that("half a second pass", || pixel()[1] == 255);
    running.folder.write("a.frag", clock("oops"));
    running.until("the error", || running.error_in_log());
    let before = pixel();
    running.until_that("the old picture move", || pixel()[0] != before[0]);

    running.key("space");
    let paused = running.settled();
    running.folder.write("a.frag", clock("1.0"));
    running.shows([paused[0], 255, 255]);
    running.until_that("the log close", || running.error_in_log().is_none());
}

#[test]
fn a_broken_project_or_shader_opens_and_waits_for_its_fix() {
    let running = Running::open(Folder::with(&[("a.toml", "[[pass]\n"), ("a.frag", "broken")]), &["a.toml"]);
    running.prints("a.toml:1:");
    running.until("the error", || running.error_in_log());
    let project = |green| format!("[[pass]]\nfragment = 'a.frag'\nuniforms.g = {green}");
    running.folder.write("a.toml", project(1.0));
    running.prints("a.frag:1:");
    running.folder.write("a.frag", shader("uniform float g;", "0, g, 0"));
    running.shows([0, 255, 0]);
    running.folder.write("a.toml", project(0.2));
    running.shows([0, 51, 0]);
}
