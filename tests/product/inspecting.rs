//! Pipelines in the window: state, thumbnails, the inspector, and the gallery.

use crate::folder::*;
use crate::harness::Display;
use crate::running::*;

#[test]
fn the_count_of_frames_and_the_state_stay_in_step_through_resizes_saves_and_pauses() {
    let count = shader4("uniform sampler2D t;", "texelFetch(t, ivec2(gl_FragCoord.xy), 0) + 1.0");
    let show = |color| {
        let in_step = "texelFetch(t, ivec2(0), 0).r == float(uFrame + 1) && uFrame > 5";
        shader(
            "uniform sampler2D t; uniform int uFrame;",
            &format!("{in_step} ? {} : vec3(uFrame == 0)", crate::harness::vec3(color)),
        )
    };
    let project =
        "target.t.format = 'r32f'\n[[pass]]\nfragment = 'count.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'";
    let running = Running::open(
        Folder::with(&[("a.toml", project), ("count.frag", &count), ("show.frag", &show(RED))]),
        &["a.toml", "--time", "1"],
    );
    running.shows(RED);
    for size in ["800 500", "700 640", "900 400", "720 600"] {
        running.display.xdotool(&format!("windowsize {} {size}", running.window));
    }
    running.folder.write("show.frag", show(GREEN));
    running.shows(GREEN);
    running.key("space Right Right");
    running.folder.write("show.frag", show(BLUE));
    running.shows(BLUE);
    running.comes_to_rest();
    running.key("r");
    running.shows([255; 3]);
}

#[test]
fn a_target_has_a_live_thumbnail_and_can_take_the_main_view() {
    let project = "target.t.size = [4, 4]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'b.frag'";
    let running = Running::open(
        Folder::with(&[("a.toml", project), ("a.frag", &flat(RED)), ("b.frag", &flat(BLUE))]),
        &["a.toml"],
    );
    let middle = (195, 297);
    running.shows(BLUE);
    running.click_on("Resources");
    // It is at the left of its row.
    let thumbnail = running.point_in("t", (0.175, 0.5));
    running.shows_at(thumbnail, RED);
    running.folder.write("a.frag", flat(GREEN));
    running.shows_at(thumbnail, GREEN);
    running.click_on("t");
    running.shows_at(middle, GREEN);
    running.click_on("R");
    running.shows_at(middle, [GREEN[0]; 3]);
    running.comes_to_rest();
    running.key("Escape");
    running.shows_at(middle, BLUE);
}

#[test]
fn the_gallery_opens_a_copy_and_never_overwrites_one() {
    let folder = Folder::with(&[("ripples/project.toml", "precious")]);
    let running = Running::start(Display::new((1100, 700)), folder, |command| _ = command.args(["--size", "400x600"]));
    running.until_that("the cards", || running.display.pixel((100, 200)) != running.display.pixel((5, 200)));
    running.click_on("ripples");
    running.prints("loaded ripples-2");
    running.folder.write("ripples-2/ripples.frag", flat(RED));
    running.shows(RED);
    assert_eq!(running.folder.read("ripples/project.toml"), "precious");
}
