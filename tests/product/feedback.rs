//! State from frame to frame, and the passes that need not be drawn.

use std::sync::Arc;
use std::time::Duration;

use glam::{UVec2, uvec2};
use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Frame, Pipeline, Renderer, Request};

use crate::folder::*;

const COUNTER: &str = "[target.t]\nformat = 'rgba32f'\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n";

/// Adds this to what the pixel held.
fn adding(amount: &str) -> String {
    let declarations =
        "uniform sampler2D t; uniform int uFrame, uIteration; uniform float uTime; uniform vec2 uResolution;";
    shader4(declarations, &format!("texelFetch(t, ivec2(gl_FragCoord.xy), 0) + vec4({amount})"))
}

/// A project that stays open, as in the window.
struct Open {
    playground: Playground,
    renderer: Renderer,
    pipeline: Arc<Pipeline>,
    folder: Folder,
    size: UVec2,
    paused: bool,
    _headless: Headless,
}

impl Open {
    fn new(files: &[(&str, &str)]) -> Self {
        let (folder, headless) = (Folder::with(files), Headless::new().unwrap());
        let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap();
        let (build, _) = playground.build().unwrap();
        let pipeline = build.pipeline.unwrap_or_else(|| panic!("{}", build.diagnostics[0]));
        // No frame counts as quick, so each is drawn in the smallest slices.
        let renderer = Renderer::new(&headless.gl, Duration::ZERO).unwrap();
        Self { playground, renderer, pipeline, folder, size: UVec2::ONE, paused: false, _headless: headless }
    }

    fn save(&mut self, name: &str, text: &str) {
        self.folder.write(name, text);
        self.pipeline = self.playground.build().unwrap().0.pipeline.unwrap_or(self.pipeline.clone());
    }

    fn request(&self, frame: u32) -> Request {
        let inputs = Inputs::offline(self.size, frame.into(), 1.0, None);
        Request { repeatable: self.paused, ..Request::untuned(self.pipeline.clone(), inputs) }
    }

    fn draw(&mut self, frame: u32) -> Box<Frame> {
        self.renderer.draw(self.request(frame), None).unwrap()
    }

    /// The red channel of `t`.
    fn reds(&mut self, frame: u32) -> Vec<f32> {
        let frame = self.draw(frame);
        let bits = self.renderer.read_layer(&frame, self.pipeline.resource_named("t").unwrap(), 0).unwrap();
        bits.into_iter().step_by(4).map(f32::from_bits).collect()
    }

    fn calls(&mut self, frame: u32) -> Vec<usize> {
        self.draw(frame).counts.iter().map(|counts| counts.draw_calls).collect()
    }
}

#[test]
fn the_life_preset_follows_conways_rules() {
    let (folder, (width, height)) = (Folder::with(&[]), (96, 54));
    let project = std::fs::read_to_string(preset("life")).unwrap().replace("..", env!("CARGO_MANIFEST_DIR"));
    let alive = |time: &str| -> Vec<bool> {
        let arguments = ["--time", time, "--fps", "1", "--size", "8x8", "--set", "uFramesAStep=1"];
        folder.values(&project, "cells", &arguments).iter().map(|cell| cell[0] == 1.0).collect()
    };
    let mut cells = alive("0");
    for _ in 0..40 {
        let at = |x: usize, y: usize| cells[y % height * width + x % width];
        let block = |x, y| (0..9).filter(|step| at(x + width - 1 + step % 3, y + height - 1 + step / 3)).count();
        let next = |index| {
            block(index % width, index / width) == 3 || block(index % width, index / width) == 4 && cells[index]
        };
        cells = (0..width * height).map(next).collect();
    }
    assert!(cells.iter().filter(|&&cell| cell).count() > 200 && cells == alive("40"));
}

#[test]
fn frame_0_runs_once_at_the_real_size_and_a_late_start_is_simulated_from_it() {
    let folder = Folder::with(&[("a.frag", &adding("1, uFrame == 0 ? uResolution.x : 0.0, uTime, uFrame"))]);
    assert_eq!(folder.values(COUNTER, "t", &["--size", "3x1"]), [[1.0, 3.0, 0.0, 0.0]; 3]);
    // The time is rounded to frame 20.
    assert_eq!(
        folder.values(COUNTER, "t", &["--size", "3x1", "--time", "5.1", "--fps", "4"]),
        [[21.0, 3.0, 52.5, 210.0]; 3]
    );
    for (range, pattern) in [("0..9", "whole-%d.exr"), ("6..9", "part-%d.exr")] {
        assert_eq!(
            folder
                .run(&["render", "a.toml", "--size", "3x1", "--target", "t", "--frames", range, "-o", pattern])
                .status,
            0
        );
    }
    assert_eq!(std::fs::read(folder.path("whole-8.exr")).unwrap(), std::fs::read(folder.path("part-8.exr")).unwrap());
}

#[test]
fn only_what_is_read_or_blended_before_it_is_written_is_state() {
    let stamp = "uniform int uFrame; out vec4 color; void main() { if (int(gl_FragCoord.x) != uFrame) discard; color = vec4(1); }";
    let folder = Folder::with(&[("a.frag", stamp), ("read.frag", &adding("0"))]);
    let (reader, target) =
        ("[[pass]]\nfragment = 'read.frag'\ntarget = 'copy'\n", "[target.copy]\nformat = 'rgba32f'\n");
    let reds = |project: String, name| {
        let arguments = ["--size", "4x1", "--time", "2", "--fps", "1"];
        folder.values(&format!("{target}{project}"), name, &arguments).iter().map(|pixel| pixel[0]).collect::<Vec<_>>()
    };
    assert_eq!(reds(format!("{COUNTER}{reader}"), "copy"), [0.0, 0.0, 1.0, 0.0]);
    assert_eq!(reds(format!("{reader}{COUNTER}"), "copy"), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(reds(format!("{COUNTER}blend = 'add'"), "t"), [1.0, 1.0, 1.0, 0.0]);
    assert_eq!(reds(format!("{COUNTER}blend = 'add'\nclear = [0, 0, 0]"), "t"), [0.0, 0.0, 1.0, 0.0]);
    folder.write("a.frag", adding("1").replace("main() {", "main() { if (int(gl_FragCoord.x) < uFrame) discard;"));
    assert_eq!(reds(COUNTER.into(), "t"), [1.0, 2.0, 3.0, 3.0]);

    let mut open = Open::new(&[("a.toml", COUNTER), ("a.frag", stamp)]);
    open.size = uvec2(2, 1);
    assert_eq!([0, 1, 1_000_000_000].map(|frame| open.reds(frame)), [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]);
}

#[test]
fn a_pass_repeats_and_one_that_runs_once_runs_again_when_it_is_saved() {
    let project = format!("[[pass]]\nfragment = 'seed.frag'\ntarget = 't'\nonce = true\n{COUNTER}repeat = 4");
    let mut open = Open::new(&[
        ("a.toml", &project),
        ("seed.frag", &shader4("uniform float uTime;", "vec4(100.0 + uTime)")),
        ("a.frag", &adding("uIteration")),
    ]);
    assert_eq!([0, 1].map(|frame| open.reds(frame)[0]), [106.0, 112.0]);
    open.save("a.frag", &adding("1"));
    assert_eq!(open.reds(2), [116.0]);
    open.save("seed.frag", &shader4("uniform float uTime;", "vec4(200.0 + uTime)"));
    assert_eq!([3, 4, 0].map(|frame| open.reds(frame)[0]), [204.0, 208.0, 204.0]);
}

#[test]
fn state_outlives_saves_slips_and_resizes_and_a_restart_clears_it() {
    let mut open = Open::new(&[("a.toml", COUNTER), ("a.frag", &adding("1"))]);
    open.size = uvec2(2, 1);
    assert_eq!([4, 4].map(|frame| open.reds(frame)), [[5.0; 2]; 2]);
    open.save("a.frag", "broken");
    open.save("a.frag", &adding("10"));
    assert_eq!(open.reds(5), [15.0; 2]);
    open.size = uvec2(3, 2);
    assert_eq!(open.reds(6), [25.0, 25.0, 10.0, 10.0, 10.0, 10.0]);
    open.size = uvec2(1, 2);
    assert_eq!([7, 0].map(|frame| open.reds(frame)), [[35.0, 20.0], [10.0, 10.0]]);
}

#[test]
fn a_paused_frame_is_drawn_again_from_the_state_before_it() {
    let mut open = Open::new(&[("a.toml", &format!("{COUNTER}repeat = 2")), ("a.frag", &adding("1"))]);
    open.paused = true;
    assert_eq!(open.reds(3), [8.0]);
    open.save("a.frag", &adding("100"));
    assert_eq!([3, 3, 4].map(|frame| open.reds(frame)[0]), [206.0, 206.0, 406.0]);
}

#[test]
fn a_frame_that_is_left_at_any_slice_costs_the_state_nothing() {
    let project = format!("{COUNTER}[[pass]]\nfragment = 'b.frag'\ntarget = 't'\nblend = 'add'\nrepeat = 2");
    let mut open = Open::new(&[("a.toml", &project), ("a.frag", &adding("1")), ("b.frag", &shader4("", "vec4(10)"))]);
    open.size = uvec2(1, 9);
    open.draw(0);
    for slices in 1..60 {
        let mut frame = open.renderer.begin(open.request(2 * slices - 1), None).unwrap();
        let mut made = 0;
        while made < slices && !open.renderer.advance(&mut frame).unwrap() {
            made += 1;
        }
        assert_eq!(open.reds(2 * slices), [21.0 * (2 * slices + 1) as f32; 9], "after {slices} slices");
    }
}

fn chain(count: usize) -> Vec<(String, String)> {
    let pass = |index: usize| {
        format!(
            "[target.t{index}]\nformat = 'r32f'\n[[pass]]\nfragment = '{index}.frag'\ntarget = 't{index}'\nuniforms.t = 't{}'\n",
            index.saturating_sub(1)
        )
    };
    let project = (0..count).map(pass).collect::<String>().replace(&format!("t{}", count - 1), "t");
    let link = |index: usize| {
        (format!("{index}.frag"), if index == 0 { shader4("", "vec4(0.5)") } else { adding(&index.to_string()) })
    };
    (0..count).map(link).chain([("a.toml".into(), project)]).collect()
}

#[test]
fn a_save_compiles_one_pass_of_twenty_and_draws_from_there_on() {
    let files = chain(20);
    let mut open = Open::new(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    assert_eq!((open.calls(0), open.calls(1), open.reds(2)), (vec![1; 20], vec![0; 20], vec![190.5]));
    open.save("15.frag", &adding("uTime"));
    assert_eq!(open.playground.work_done().0, 21);
    let from_15: Vec<_> = (0..20).map(|index| usize::from(index >= 15)).collect();
    assert_eq!((open.calls(3), open.calls(4), open.reds(5)), (from_15.clone(), from_15, vec![180.5]));
}

#[test]
fn a_target_that_is_drawn_over_later_is_made_again_for_an_earlier_reader() {
    let project = "[target.t]\nformat = 'r32f'\n[target.a]\nformat = 'r32f'\n[[pass]]\nfragment = 'one.frag'\ntarget = 'a'\n\
                   [[pass]]\nfragment = 'read.frag'\ntarget = 't'\nuniforms.t = 'a'\n[[pass]]\nfragment = 'one.frag'\ntarget = 'a'\nblend = 'add'";
    let mut open =
        Open::new(&[("a.toml", project), ("one.frag", &shader4("", "vec4(1)")), ("read.frag", &adding("uTime"))]);
    assert_eq!([0, 10, 20].map(|frame| open.reds(frame)[0]), [1.0, 11.0, 21.0]);
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let headless = Headless::new().unwrap();
    for name in ["bloom", "life", "reaction", "deferred", "shadows", "particles", "audio", "pbr"] {
        let pipeline = Playground::new(&headless.gl, Options::of(preset(name).as_ref()))
            .unwrap()
            .build()
            .unwrap()
            .0
            .pipeline
            .unwrap();
        let (mut renderer, mut last) = (Renderer::new(&headless.gl, Duration::from_secs(60)).unwrap(), None);
        let mut draw = |frame: u32| {
            let request = Request::untuned(pipeline.clone(), Inputs::offline(uvec2(32, 32), frame.into(), 1.0, None));
            last = Some(renderer.draw(request, last.take()).unwrap());
        };
        (0..2).for_each(&mut draw);
        assert_eq!(allocation_counter::measure(|| (2..4).for_each(&mut draw)).count_total, 0, "{name}");
    }
}

#[test]
fn a_seed_is_not_sown_again_for_a_depth_buffer_or_a_resize() {
    let project = format!(
        "[target.side]\n[[pass]]\nfragment = 'seed.frag'\ntarget = ['t', 'side']\nonce = true\nclear = [0, 0, 0]\n{COUNTER}depth = true"
    );
    let mut open = Open::new(&[
        ("a.toml", &project),
        ("seed.frag", "out vec4 a, b; void main() { a = b = vec4(100); }"),
        ("a.frag", &adding("1")),
    ]);
    assert_eq!(open.reds(2), [103.0]);
    open.size = uvec2(2, 1);
    assert_eq!(open.reds(3), [104.0, 1.0]);
}

#[test]
fn a_pass_that_runs_once_keeps_frame_0_and_follows_edits_before_it() {
    let project = |eye| {
        format!(
            "camera.c.eye = [{eye}, 0, 1]\ntarget.a.format = 'r32f'\n[[pass]]\nfragment = 'first.frag'\ntarget = 'a'\n{COUNTER}once = true\nuniforms = {{ t = 'a', uEye = 'c.eye' }}"
        )
    };
    let first = |start| shader4("uniform float uTime;", &format!("vec4({start} + uTime)"));
    let mut open = Open::new(&[
        ("a.toml", &project(10)),
        ("first.frag", &first(1)),
        ("a.frag", &adding("uEye.x").replace("out ", "uniform vec3 uEye; out ")),
    ]);
    assert_eq!([5, 6].map(|frame| open.reds(frame)[0]), [11.0, 11.0]);
    open.save("a.toml", &project(20));
    assert_eq!([7, 0].map(|frame| open.reds(frame)[0]), [28.0, 21.0]);
    open.save("first.frag", &first(2));
    assert_eq!(open.reds(0), [22.0]);
}

#[test]
fn a_still_pass_is_drawn_again_when_the_depth_that_it_tests_moves() {
    let at_depth = |depth| {
        format!("uniform float uTime; out vec4 color; void main() {{ color = vec4(1); gl_FragDepth = {depth}; }}")
    };
    let pass = |name, target| format!("[[pass]]\nfragment = '{name}.frag'\ntarget = ['{target}', 'z']\ndepth = true\n");
    let project = format!(
        "[target.a]\n[target.b]\n[target.z]\nformat = 'depth'\n{}{}{COUNTER}uniforms.t = 'b'",
        pass("moving", "a"),
        pass("still", "b")
    );
    let mut open = Open::new(&[
        ("a.toml", &project),
        ("moving.frag", &at_depth("0.9 - uTime / 10.0")),
        ("still.frag", &at_depth("0.5")),
        ("a.frag", &adding("0")),
    ]);
    assert_eq!([0, 8].map(|frame| open.reds(frame)[0]), [1.0, 0.0]);
}

#[test]
fn a_save_that_adds_a_pass_in_the_middle_of_a_frame_costs_the_state_nothing() {
    let project = format!("{COUNTER}repeat = 3\n[[pass]]\nfragment = 'b.frag'\nrepeat = 2\n");
    let mut open = Open::new(&[("a.toml", &project), ("a.frag", &adding("1")), ("b.frag", &flat(RED))]);
    let longer = project.replacen("[[pass]]", "[[pass]]\nname = 'first'\nfragment = 'b.frag'\n[[pass]]", 1);
    open.draw(0);
    // Each draw takes many slices, even of one pixel.
    for (round, slices) in (1..).zip((10..120).step_by(10)) {
        for (frame, next) in [(2 * round - 1, &longer), (2 * round, &project)] {
            let mut abandoned = open.renderer.begin(open.request(frame), None).unwrap();
            let _ = (0..slices).any(|_| open.renderer.advance(&mut abandoned).unwrap());
            open.save("a.toml", next);
            assert_eq!(open.reds(frame), [3.0 * (frame + 1) as f32], "after {slices} slices");
        }
    }
}

#[test]
fn a_save_that_renames_passes_in_the_middle_of_a_frame_costs_the_state_nothing() {
    let named = |name: &str| {
        let second = format!("[[pass]]\nname = '{name}2'\nfragment = 'a.frag'\ntarget = 't'\nrepeat = 2\n");
        format!("{COUNTER}name = '{name}1'\nrepeat = 3\n{second}[[pass]]\nfragment = 'b.frag'\nrepeat = 2\n")
    };
    let mut open = Open::new(&[("a.toml", &named("first")), ("a.frag", &adding("1")), ("b.frag", &flat(RED))]);
    open.draw(0);
    for frame in 1.. {
        let mut abandoned = open.renderer.begin(open.request(frame), None).unwrap();
        let is_whole = (0..7 * frame).any(|_| open.renderer.advance(&mut abandoned).unwrap());
        open.save("a.toml", &named(&format!("pass{frame}_")));
        assert_eq!(open.reds(frame), [5.0 * (frame + 1) as f32], "in frame {frame}");
        if is_whole {
            break;
        }
    }
}
