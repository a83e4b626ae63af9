//! Going back in a simulation: the recording of its inputs, and the checkpoints that the window keeps.

use std::sync::Arc;
use std::time::Duration;

use glam::{UVec2, Vec2, uvec2, vec2};
use shaderpad::gl::Headless;
use shaderpad::input::{Inputs, Keyboard, Mouse};
use shaderpad::playground::{Options, Playground, Recorder};
use shaderpad::render::{Frame, Pipeline, Renderer, Request};

use crate::folder::*;
use crate::running::Running;

pub const SUMS: &str = "[uniforms]\nuGain = 1\nuMoved = 'mouse_delta'\nuKeys = 'wasd'\n\
                        [target.t]\nformat = 'rgba32f'\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n";

/// Each pixel sums the gain, the pointer's movement along x, the frames with W held, and the time.
pub fn summing() -> String {
    let declarations = "uniform sampler2D t; uniform float uGain, uTime; uniform vec2 uMoved; uniform vec4 uKeys;";
    shader4(declarations, "texelFetch(t, ivec2(gl_FragCoord.xy), 0) + vec4(uGain, uMoved.x, uKeys.x, uTime)")
}

/// Plays a project as the window does.
pub struct Player {
    pub playground: Playground,
    pub recorder: Recorder,
    renderer: Renderer,
    pipeline: Arc<Pipeline>,
    spare: Option<Box<Frame>>,
    pub folder: Folder,
    pub size: UVec2,
    pub mouse: Mouse,
    pub keyboard: Keyboard,
    pub gain: f64,
    /// Whether tuned values hide the keyframes.
    pub holds_values: bool,
    /// How many frames the last request had to run on its way.
    reruns: usize,
    _headless: Headless,
}

impl Player {
    pub fn new(project: &str, code: &str) -> Self {
        let (folder, headless) = (Folder::with(&[("a.toml", project), ("a.frag", code)]), Headless::new().unwrap());
        let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap();
        let pipeline = playground.build().unwrap().0.usable().unwrap();
        let mut mouse = Mouse::default();
        mouse.move_to(Vec2::ZERO);
        Self {
            playground,
            recorder: Recorder::default(),
            renderer: Renderer::new(&headless.gl, Duration::from_secs(60)).unwrap(),
            pipeline,
            spare: None,
            folder,
            size: uvec2(4, 1),
            mouse,
            keyboard: Keyboard::default(),
            gain: 1.0,
            holds_values: false,
            reruns: 0,
            _headless: headless,
        }
    }

    /// The clock runs at 4 frames a second, though the frame rate is 8.
    fn request(&mut self, frame: i64, is_paused: bool) -> Request {
        let clock = Inputs::offline(self.size, frame as f64 / 4.0, 8.0, None);
        let inputs = Inputs { frame, mouse: self.mouse, keyboard: self.keyboard, ..clock };
        self.mouse.frame_begun();
        self.keyboard.frame_begun();
        let values = self.pipeline.controls.iter().map(|control| match control.slot.name.as_str() {
            "uGain" => vec![self.gain],
            _ => control.base.clone(),
        });
        let mut untuned = Request::untuned(self.pipeline.clone(), inputs);
        if self.holds_values {
            untuned.held_tracks = std::mem::take(&mut untuned.tracks);
        }
        self.recorder.record(Request { values: values.collect(), repeatable: is_paused, ..untuned })
    }

    /// The pixels of `t`.
    pub fn draw(&mut self, frame: i64, is_paused: bool) -> Vec<[f32; 4]> {
        let request = self.request(frame, is_paused);
        let mut drawn = self.renderer.begin(request, self.spare.take()).unwrap();
        let mut on_the_way: Vec<_> = self.renderer.catching_up(&drawn).into_iter().collect();
        while !self.renderer.advance(&mut drawn).unwrap() {
            on_the_way.extend(self.renderer.catching_up(&drawn));
        }
        on_the_way.dedup();
        self.reruns = on_the_way.len();
        let target = self.pipeline.resource_named("t").unwrap();
        let bits = self.renderer.read_layer(self.spare.insert(drawn), target, 0).unwrap();
        bits.as_chunks().0.iter().map(|pixel| pixel.map(f32::from_bits)).collect()
    }

    /// Plays from frame 0, changing every input on the way. Returns the sums that each frame must have.
    pub fn perform(&mut self, frames: i64) -> Vec<[f32; 4]> {
        let (mut sums, mut all) = ([0.0; 4], Vec::new());
        for frame in 0..frames {
            let x = (frame * 7 % 5) as f32;
            self.gain = (frame / 9 % 4) as f64;
            self.mouse.move_to(vec2(x, 0.0));
            let is_held = frame % 11 < 3;
            if is_held {
                self.keyboard.press(b'W')
            } else {
                self.keyboard.release(b'W')
            }
            sums = [sums[0] + self.gain as f32, x, sums[2] + f32::from(is_held), sums[3] + frame as f32 / 4.0];
            assert_eq!(self.draw(frame, false)[0], sums, "frame {frame}");
            all.push(sums);
        }
        all
    }
}

#[test]
fn every_frame_comes_back_as_it_was_played_within_any_budget() {
    const STATE_BYTES: u64 = 4 * 16;
    for checkpoints in [0, 1, 3, 1000] {
        let mut player = Player::new(SUMS, &summing());
        player.renderer.set_checkpoint_budget(checkpoints * STATE_BYTES);
        let played = player.perform(200);
        for frame in [198, 197, 199, 0, 1, 150, 96, 95, 97, 199, 47, 48, 33] {
            player.mouse.move_to(vec2(frame as f32, 0.0));
            assert_eq!(player.draw(frame, true)[0], played[frame as usize], "frame {frame} with {checkpoints}");
            assert!(player.renderer.checkpoint_bytes() <= checkpoints * STATE_BYTES);
        }
        assert!((34..200).all(|frame| player.draw(frame, false)[0] == played[frame as usize]));
    }
}

#[test]
fn a_step_back_runs_under_a_twentieth_of_the_frames() {
    let mut player = Player::new(SUMS, &summing());
    player.renderer.set_checkpoint_budget(32 * 4 * 16);
    let played = player.perform(1500);
    for frame in (1400..1490).rev() {
        assert_eq!(player.draw(frame, true)[0], played[frame as usize]);
        assert!(player.reruns < 70, "{} frames on the way to {frame}", player.reruns);
    }
}

#[test]
fn an_input_that_is_changed_in_the_past_replaces_only_its_own_future() {
    let mut player = Player::new(SUMS, &summing());
    let played = player.perform(150);
    player.draw(40, true);
    player.gain = 100.0;
    let expected = |frame: usize| {
        let [_, moved, held, time] = played[frame];
        [played[39][0] + 100.0 * (frame - 39) as f32, moved, held, time]
    };
    for frame in [40, 149, 70, 41] {
        assert_eq!(player.draw(frame as i64, true)[0], expected(frame));
    }
    assert_eq!(player.draw(39, true)[0], played[39]);

    // A click on the paused picture changes nothing, and one that the clock moves on with takes over.
    player.mouse.press(vec2(50.0, 0.0));
    assert_eq!(player.draw(39, true)[0], played[39]);
    player.mouse.release();
    assert_eq!(player.draw(149, true)[0], expected(149));
    player.draw(99, true);
    player.mouse.press(vec2(57.0, 0.0));
    player.draw(100, false);
    let [gain, _, held, time] = expected(149);
    assert_eq!(player.draw(149, true)[0], [gain, played[99][1] + 7.0, held, time]);
}

#[test]
fn a_shortcut_within_one_frame_leaves_the_recorded_keys_alone() {
    let mut player = Player::new(SUMS, &summing());
    let played = player.perform(30);
    player.keyboard.release_all();
    player.draw(5, true);
    player.keyboard.press(17);
    player.draw(6, false);
    player.keyboard.press(b'E');
    player.keyboard.release_all();
    player.draw(7, false);
    assert_eq!(player.draw(29, true)[0], played[29]);
}

#[test]
fn a_restart_forgets_and_an_edit_reruns_with_the_same_inputs() {
    let mut player = Player::new(SUMS, &summing());
    let played = player.perform(100);
    player.folder.write("a.frag", summing().replace("vec4(uGain", "vec4(2.0 * uGain"));
    player.pipeline = player.playground.build().unwrap().0.usable().unwrap();
    assert_eq!(player.draw(100, false)[0][0], played[99][0] + 2.0 * player.gain as f32);
    for frame in [90, 99] {
        let [gain, moved, held, time] = played[frame];
        assert_eq!(player.draw(frame as i64, true)[0], [2.0 * gain, moved, held, time]);
    }
    player.recorder.restart();
    player.gain = 5.0;
    player.keyboard.release_all();
    assert_eq!(player.draw(99, true)[0], [1000.0, 0.0, 0.0, played[99][3]]);
}

#[test]
fn a_click_while_paused_that_no_frame_has_seen_leaves_the_recorded_pointer_alone() {
    let mut player = Player::new(SUMS, &summing());
    let played = player.perform(30);
    player.draw(5, true);
    player.mouse.press(vec2(50.0, 0.0));
    player.mouse.release();
    player.draw(6, false);
    assert_eq!(player.draw(29, true)[0], played[29]);
}

/// The gain that is replayed at each of these times.
fn recorded_gains<const N: usize>(player: &Player, times: [f64; N]) -> [f64; N] {
    let recording = player.recorder.recording().lock();
    times.map(|time| recording.value_at("uGain", recording.frame_at(time).unwrap()).unwrap()[0])
}

fn without_state() -> Player {
    Player::new(SUMS, &summing().replace("texelFetch(t, ivec2(gl_FragCoord.xy), 0) + ", ""))
}

#[test]
fn saving_a_value_while_paused_keeps_its_recording_and_editing_it_does_not() {
    let mut player = without_state();
    let load = |player: &mut Player, gain: f64| {
        player.folder.write("a.toml", SUMS.replace("uGain = 1", &format!("uGain = {gain}")));
        player.pipeline = player.playground.build().unwrap().0.usable().unwrap();
        player.gain = gain;
        player.draw(7, true);
        player.draw(8, false);
    };
    for frame in 0..8 {
        player.gain = frame as f64;
        player.draw(frame, false);
    }
    player.gain = 20.0;
    player.draw(7, true);
    load(&mut player, 20.0);
    assert_eq!(recorded_gains(&player, [0.5, 1.5, 2.0]), [2.0, 6.0, 20.0]);
    load(&mut player, 30.0);
    assert_eq!(recorded_gains(&player, [0.5, 1.5, 2.0]), [30.0; 3]);
}

#[test]
fn a_seek_after_playing_faster_than_the_frame_rate_keeps_all_that_came_before_it() {
    let mut player = without_state();
    let mut play = |frame: i64, time: f64, gain: f64| {
        let inputs = Inputs { frame, ..Inputs::offline(player.size, time, 1.0, None) };
        let values = [vec![gain]].into();
        player.recorder.record(Request { values, ..Request::untuned(player.pipeline.clone(), inputs) });
    };
    (0..40).for_each(|frame| play(frame, frame as f64 / 4.0, frame as f64));
    play(9, 9.0, 100.0);
    play(10, 9.25, 101.0);
    assert_eq!(recorded_gains(&player, [1.0, 5.0, 8.75, 9.0, 9.25]), [4.0, 20.0, 35.0, 100.0, 101.0]);
}

#[test]
fn frames_before_a_resize_are_rerun_at_their_own_size() {
    let mut player = Player::new(SUMS, &summing());
    player.renderer.set_checkpoint_budget(0);
    (0..5).for_each(|frame| _ = player.draw(frame, false));
    player.size = uvec2(5, 1);
    (5..9).for_each(|frame| _ = player.draw(frame, false));
    assert_eq!(player.draw(7, true).iter().map(|pixel| pixel[0]).collect::<Vec<_>>(), [8.0, 8.0, 8.0, 8.0, 3.0]);
}

#[test]
fn keeping_checkpoints_allocates_nothing() {
    let mut player = Player::new(SUMS, &summing());
    player.renderer.set_checkpoint_budget(3 * 4 * 16);
    player.perform(3);
    for frame in 3..200 {
        let request = player.request(frame, false);
        let draw = || player.spare = Some(player.renderer.draw(request, player.spare.take()).unwrap());
        assert_eq!(allocation_counter::measure(draw).count_total, 0, "frame {frame}");
    }
    assert_eq!(player.renderer.checkpoint_bytes(), 3 * 4 * 16);
}

const CANVAS: &str = "[target.t]\n[[pass]]\nfragment = 'paint.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'\n";

#[test]
fn the_window_keeps_what_was_painted_and_exports_and_saves_it() {
    let declarations = "uniform sampler2D t; uniform vec4 iMouse; uniform vec2 uResolution;";
    let (kept, brush) = (
        "texture(t, gl_FragCoord.xy / uResolution).rgb",
        "iMouse.z > 0.0 && distance(iMouse.xy, gl_FragCoord.xy) < uResolution.x / 10.0",
    );
    let folder = Folder::with(&[
        ("a.toml", CANVAS),
        ("paint.frag", &shader(declarations, &format!("{brush} ? vec3(1, 0, 0) : {kept}"))),
        ("show.frag", &shader(declarations, kept)),
    ]);
    let running = Running::open(folder, &["a.toml"]);
    let (spot, red, black) = ((100, 150), [255, 0, 0], [0; 3]);
    running.until_that("a few frames", || running.ctl("status")["frame"].as_i64() > Some(2));
    running.drag(spot, (300, 150));
    running.shows_at((300, 150), red);
    running.ctl("pause");
    let end = running.ctl("status");
    running.key("Left");
    running.until_that("a step back", || running.ctl("status")["frame"].as_i64() < end["frame"].as_i64());
    running.ctl("pause");
    running.shows_at(spot, red);
    running.ctl("time 0");
    running.shows_at(spot, black);
    assert_eq!(running.ctl(&format!("time {}", end["time"]))["frame"], end["frame"]);
    running.shows_at(spot, red);

    running.key("ctrl+e");
    running.click_on("Save recording");
    running.prints("Saved a-001.recording");
    let time = end["time"].to_string();
    let picture = running.folder.render(&["a.toml", "--replay", "a-001.recording", "--size", "40x60", "--time", &time]);
    assert_eq!([picture.pixel(10, 45), picture.pixel(30, 45), picture.pixel(20, 10)], [red, red, black]);

    running.key("ctrl+e");
    for label in ["Run again from frame 0", "As played"] {
        running.click_on(label);
    }
    running.key("Return");
    running.prints("Saved a-001.png");
    let picture = Picture::read(&running.folder.path("a-001.png"));
    assert_eq!([picture.pixel(100, 450), picture.pixel(200, 100)], [red, black]);

    running.ctl("restart");
    running.ctl("time 0.5");
    running.ctl(&format!("time {time}"));
    running.shows_at(spot, black);
}
