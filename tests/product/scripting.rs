//! `shaderpad ctl`, and the socket that it reaches a window through.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::folder::*;
use crate::harness::{Process, near};
use crate::panel::{PROJECT, gain};
use crate::running::{PICTURE, Running, SPOT};

impl Running {
    /// The exit status and the one object that `ctl` prints for these blank-separated words.
    #[track_caller]
    pub fn try_ctl(&self, words: &str) -> (i32, Value) {
        let mut command = self.display.command(PROGRAM);
        let output = command.current_dir(self.folder.path("")).arg("ctl").args(words.split(' ')).output().unwrap();
        let result = serde_json::from_str(&printed(output.stdout)).expect(words);
        (output.status.code().unwrap(), result)
    }

    #[track_caller]
    pub fn ctl(&self, words: &str) -> Value {
        let (status, result) = self.try_ctl(words);
        assert_eq!(status, 0, "{words}: {result}");
        result
    }

    /// With no waiting, since a call returns only once its effect is on the screen.
    #[track_caller]
    fn shows_now(&self, color: [u8; 3]) {
        if UNDER_WINE || std::env::var_os("SHADERPAD_WAYLAND").is_some() {
            return self.shows(color);
        }
        assert!(near(self.display.pixel(SPOT), color), "{:?} is not {color:?}", self.display.pixel(SPOT));
    }

    fn sockets(&self) -> Vec<PathBuf> {
        let entries = self.display.runtime_folder().join("shaderpad").read_dir().unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    /// Opens one more window on the same display.
    fn open_another(&self, file: &str) -> Process {
        let mut command = self.display.command(PROGRAM);
        command.current_dir(self.folder.path("")).args([file, "--size", "8x8", "--no-panel"]);
        let process = Process::spawn(command.stderr(std::process::Stdio::null()));
        self.until_that("another window", || self.try_ctl(&format!("--file {file} status")).0 == 0);
        process
    }
}

#[test]
fn values_are_read_set_and_saved() {
    let folder = Folder::with(&[("a.frag", &gain("0")), ("a.toml", PROJECT)]);
    let mut running = Running::open(folder, &["a.toml"]);
    assert_eq!(running.ctl("get uGain"), json!({ "name": "uGain", "value": [0.2] }));
    for (value, red) in [(0.4, 102), (1.0, 255), (0.6, 153)] {
        assert_eq!(running.ctl(&format!("set uGain={value}"))["value"], json!([value]));
        running.shows_now([red, 0, 0]);
    }
    for (words, cause) in [
        ("set uGian=1", "did you mean `uGain`?"),
        ("get uGian", "did you mean `uGain`?"),
        ("set uGain=1,2", "takes 1 number, not 2"),
        ("set uGain=inf", "cannot hold inf"),
        ("set uGain=time", "only to numbers"),
    ] {
        let (status, result) = running.try_ctl(words);
        assert!(status == 2 && result["error"].as_str().unwrap().contains(cause), "{words}: {result}");
    }
    assert_eq!(running.ctl("save"), json!({ "file": "a.toml", "saved": 1 }));
    assert_eq!(running.folder.read("a.toml"), PROJECT.replace("0.2", "0.6"));

    running.ctl("set uGain=0.7");
    running.ctl("quit");
    assert_eq!(running.exit_status(), 0);
    assert!(running.stderr().contains("uGain = 0.7"));
    assert_eq!(running.sockets().len(), 0);
    assert_eq!(running.try_ctl("status").0, 1);
}

#[test]
fn the_clock_is_commanded_and_a_screenshot_has_the_full_size() {
    let declared = "uniform float uTime; uniform float weights[2]; uniform int uCount;";
    let code = shader(declared, "uTime / 10.0, weights[0] + weights[1], uCount");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag", "--scale", "0.25"]);
    assert_eq!(running.ctl("pause")["playing"], false);
    let status =
        json!({ "file": "a.frag", "ok": true, "time": 2.0, "frame": 120, "playing": false, "diagnostics": [] });
    assert_eq!(running.ctl("time 2"), status);
    running.shows_now([51, 0, 0]);
    assert_eq!(running.ctl("status"), status);
    assert_eq!(running.ctl("get uTime")["value"], json!([2.0]));
    running.ctl("set weights=0.25,0.5");
    running.ctl("set weights[1]=0.15");
    assert_eq!(running.ctl("get weights")["value"], json!([0.25, 0.15]));
    assert_eq!([running.try_ctl("set uCount=0.5").0, running.try_ctl("set uTime=1").0], [2, 2]);

    running.ctl("screenshot shot.png");
    let shot = image::open(running.folder.path("shot.png")).unwrap().into_rgb8();
    assert_eq!(shot.dimensions(), PICTURE);
    assert!(shot.pixels().all(|pixel| near(pixel.0, [51, 102, 0])));
    assert_eq!(running.try_ctl("screenshot missing/shot.png").0, 1);

    assert_eq!(running.ctl("restart")["frame"], 0);
    running.shows_now([0, 102, 0]);
    assert_eq!(running.ctl("play")["playing"], true);
    running.until_that("time pass", || running.ctl("status")["time"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_screenshot_replaces_an_earlier_one_but_no_texture() {
    let folder = Folder::with(&[("a.frag", &shader("uniform sampler2D photo;", "texture(photo, vec2(0.5)).rgb"))]);
    folder.paint("photo.png", (2, 2), |_, _| opaque(GREEN));
    folder.paint("shot.png", (2, 2), |_, _| opaque(RED));
    folder.write("a.toml", "[texture.photo]\nfile = \"photo.png\"\n\n[[pass]]\nfragment = \"a.frag\"\n");
    let running = Running::open(folder, &["a.toml"]);
    let size = |name: &str| image::image_dimensions(running.folder.path(name)).unwrap();
    let (status, result) = running.try_ctl("screenshot ./photo.png");
    assert!(status == 1 && result["error"].as_str().unwrap().contains("the project reads"), "{result}");
    running.ctl("screenshot shot.png");
    assert_eq!([size("photo.png"), size("shot.png")], [(2, 2), PICTURE]);
}

#[test]
fn another_file_is_opened_and_its_errors_are_told() {
    let folder = Folder::with(&[("a.frag", &flat(RED)), ("b.frag", &flat(GREEN)), ("c.frag", &shader("", "nothing"))]);
    let running = Running::open(folder, &["a.frag"]);
    assert_eq!(running.ctl("open b.frag")["file"], "b.frag");
    running.shows_now(GREEN);
    assert_eq!(running.try_ctl("open missing.frag").0, 1);
    assert_eq!(running.ctl("--file b.frag status")["ok"], true);
    let broken = running.ctl("open c.frag");
    assert_eq!((&broken["ok"], &broken["diagnostics"][0]["line"]), (&json!(false), &json!(4)));
    assert_eq!([running.try_ctl("screenshot a.png").0, running.try_ctl("get uGain").0], [1, 1]);
}

#[test]
fn of_several_windows_only_a_named_one_is_commanded_and_a_crashed_one_is_forgotten() {
    let including = format!("{}#include \"lib.glsl\"\n", gain("0"));
    let folder = Folder::with(&[("a.frag", &gain("0")), ("b.frag", &including), ("lib.glsl", "const int N = 1;")]);
    let running = Running::open(folder, &["a.frag"]);
    let mut other = running.open_another("b.frag");
    let (status, refusal) = running.try_ctl("set uGain=1");
    assert_eq!((status, refusal["windows"].as_array().unwrap().len()), (1, 2));
    running.ctl("--file lib.glsl set uGain=0.5");
    assert_eq!(running.ctl("--file ./a.frag get uGain")["value"], json!([0.0]));
    assert_eq!(running.ctl("get uGain --file b.frag")["value"], json!([0.5]));
    assert_eq!(running.try_ctl("--file c.frag status").0, 1);

    other.0.kill().unwrap();
    other.0.wait().unwrap();
    running.until_that("one window", || running.try_ctl("status").1["file"] == "a.frag");
    assert_eq!(running.sockets().len(), 1);
}

#[test]
fn the_socket_is_private_and_peers_that_misbehave_hold_up_nothing() {
    let running = Running::open(Folder::with(&[("a.frag", &gain("0"))]), &["a.frag"]);
    let socket = running.sockets().remove(0);
    let folder = socket.parent().unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    // The last of these never reads its answers, which are more than a socket holds.
    let unread = "{\"Call\":[0,\"Status\"]}\n".repeat(5000);
    let _peers = ["", "{\"Call\":", "nonsense\n", &unread].map(|text| {
        let mut peer = UnixStream::connect(&socket).unwrap();
        peer.write_all(text.as_bytes()).unwrap();
        peer
    });
    running.ctl("set uGain=1");
    running.shows_now([255, 0, 0]);

    std::fs::set_permissions(folder, PermissionsExt::from_mode(0o755)).unwrap();
    let (status, refusal) = running.try_ctl("status");
    assert!(status == 1 && refusal["error"].as_str().unwrap().contains("only you can open"), "{refusal}");
}
