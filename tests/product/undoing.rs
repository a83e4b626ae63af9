//! Undo, redo and snapshots in the window.

use crate::folder::*;
use crate::panel::{PROJECT, gain, tuned};
use crate::running::{MIDDLE, Running};
use crate::timeline::saved;

#[test]
fn each_drag_and_each_key_is_one_step_also_after_a_save() {
    let running = tuned("a.toml");
    running.drag_in("uGain slider", MIDDLE, (-0.02, 0.5));
    running.shows([0, 0, 0]);
    saved(&running);
    running.click_on("Key uGain");
    running.point_in("Key 1 of uGain", MIDDLE);
    running.key("ctrl+z");
    for (keys, red) in [("ctrl+z", 255), ("ctrl+z", 51), ("ctrl+shift+z", 255)] {
        running.key(keys);
        running.shows([red, 0, 0]);
    }
    assert_eq!(saved(&running)["uniforms"]["uGain"].as_float(), Some(1.0));
}

#[test]
fn a_drag_of_the_camera_is_one_step() {
    let project = "uniforms.uFrom = 'eye'\ncamera.main = { eye = [0, 0, 1], look_at = [0, 0, 0] }\n[[pass]]\nfragment = 'a.frag'\n";
    let files = [("a.frag", &*shader("uniform vec3 uFrom;", "abs(uFrom)")), ("a.toml", project)];
    let running = Running::open(Folder::with(&files), &["a.toml"]);
    running.shows([0, 0, 255]);
    let turned = |radians: f64| bytes([radians.sin(), 0.0, radians.cos()]);
    for radians in [0.6, 1.2] {
        running.display.xdotool("mousemove 100 200 mousedown 1 mousemove 150 200 mousemove 200 200 mouseup 1");
        running.shows(turned(radians));
    }
    for radians in [0.6, 0.0] {
        running.key("ctrl+z");
        running.shows(turned(radians));
    }
}

#[test]
fn a_burst_from_osc_is_one_step() {
    let running =
        Running::open(Folder::with(&[("a.frag", &gain("0")), ("a.toml", PROJECT)]), &["a.toml", "--osc", "0"]);
    running.shows([51, 0, 0]);
    let address = running.stderr().lines().next().unwrap().trim_start_matches("listening for OSC on ").to_owned();
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for value in [0.4f32, 0.6, 0.8] {
        socket.send_to(&[&b"/uGain\0\0,f\0\0"[..], &value.to_be_bytes()].concat(), &address).unwrap();
    }
    running.shows([204, 0, 0]);
    running.move_to((100, 100));
    running.key("ctrl+z");
    running.shows([51, 0, 0]);
}

#[test]
fn a_recalled_value_can_be_keyed_and_costs_no_key() {
    let project = format!("{}[snapshot.bright]\nuGain = 1\n", PROJECT.replace("0.2", "{ keyframes = [[0, 0.2]] }"));
    let files = [("a.frag", &*gain("0")), ("a.toml", &project)];
    let running = Running::open(Folder::with(&files), &["a.toml", "--paused", "--time", "2"]);
    running.click_on("Recall bright");
    running.shows([255, 0, 0]);
    running.click_on("Key uGain");
    running.point_in("Key 2 of uGain", MIDDLE);
    saved(&running);
    assert_eq!(running.folder.color(&["a.toml", "--time", "1"]), [153, 0, 0]);
}

#[test]
fn a_snapshot_is_taken_recalled_saved_and_deleted() {
    let running = tuned("a.toml");
    running.type_into("Snapshot name", "bright");
    running.click_on("Reset uGain");
    running.shows([51, 0, 0]);
    running.click_on("Recall bright");
    running.shows([255, 0, 0]);
    running.key("ctrl+z");
    running.shows([51, 0, 0]);
    saved(&running);
    assert_eq!(running.folder.read("a.toml"), format!("{PROJECT}\n[snapshot.bright]\nuGain = 1.0\n"));
    assert_eq!(running.folder.color(&["a.toml", "--snapshot", "bright"]), [255, 0, 0]);
    running.click_on("Delete bright");
    saved(&running);
    assert_eq!(running.folder.read("a.toml"), PROJECT);
}

#[test]
fn a_snapshot_may_have_any_name_and_a_new_one_replaces_none() {
    let (running, name) = (tuned("a.toml"), "a.b=[#]");
    running.type_into("Snapshot name", name);
    running.click_on("Reset uGain");
    running.type_into("Snapshot name", name);
    saved(&running);
    assert_eq!(running.folder.color(&["a.toml", "--snapshot", name]), [255, 0, 0]);
    assert_eq!(running.folder.color(&["a.toml", "--snapshot", &format!("{name}-2")]), [51, 0, 0]);
}
