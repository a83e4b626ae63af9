//! A click finds what the user's shaders really drew.

use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, uvec2, vec2};
use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Frame, Picked, Pipeline, Renderer, Request};

use crate::folder::*;
use crate::running::Running;

/// A project that is drawn at 100x100.
struct Open {
    renderer: Renderer,
    pipeline: Arc<Pipeline>,
    scale: f32,
    _headless: Headless,
}

impl Open {
    fn new(files: &[(&str, &str)]) -> Self {
        let (folder, headless) = (Folder::with(files), Headless::new().unwrap());
        let (build, _) = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap().build().unwrap();
        let renderer = Renderer::new(&headless.gl, Duration::from_secs(1)).unwrap();
        Self { renderer, pipeline: build.usable().unwrap(), scale: 1.0, _headless: headless }
    }

    fn draw(&mut self, frame: i64, pick: Option<Vec2>, outline: Option<Picked>) -> Box<Frame> {
        let inputs = Inputs::offline(uvec2(100, 100), frame as f64, 1.0, None);
        let mut request = Request { scale: self.scale, ..Request::untuned(self.pipeline.clone(), inputs) };
        request.readback.pick = pick;
        request.readback.outline = outline;
        let frame = self.renderer.draw(request, None).unwrap();
        assert!(frame.notes.is_empty(), "{}", frame.notes[0]);
        frame
    }

    fn pick(&mut self, x: f32, y: f32) -> Option<Picked> {
        self.draw(0, Some(vec2(x, y)), None).readback.picked
    }

    /// The mesh, the primitive and the instance.
    fn found(&mut self, x: f32, y: f32) -> String {
        self.pick(x, y)
            .map_or("nothing".into(), |picked| format!("{} {} {}", picked.mesh, picked.number, picked.instance))
    }

    /// In pixels.
    fn outline(&mut self, frame: i64, picked: Option<Picked>) -> Vec<[i32; 2]> {
        self.draw(frame, None, picked)
            .readback
            .outline
            .iter()
            .map(|share| (*share * 100.0).round().as_ivec2().into())
            .collect()
    }
}

const PASS: &str = "[[pass]]\ndraw = ['m']\nvertex = 'a.vert'\nfragment = 'a.frag'\n";
/// Puts a quad of 20 pixels at x = 10, and each further instance 30 pixels to the right. They rise with time.
const MOVING: &str = "uniform float uTime; in vec3 aPosition;\n\
                      void main() { gl_Position = vec4(0.2 * aPosition.xy + vec2(0.6 * float(gl_InstanceID - 1), 0.2 * uTime), 0, 1); }";

#[test]
fn a_mesh_is_picked_and_outlined_where_its_vertex_stage_puts_it() {
    let project = format!("mesh.m = {{ kind = 'quad', instances = 3 }}\n{PASS}");
    let es = "#version 300 es\nprecision mediump float; layout(location = 0) out vec4 c; void main() { c = vec4(1); }";
    for fragment in [&flat(RED), es, "#version 140\nout vec4 c; void main() { c = vec4(1); }"] {
        let mut open = Open::new(&[("a.toml", &project), ("a.vert", MOVING), ("a.frag", fragment)]);
        let found = [(27.0, 43.0), (73.0, 57.0), (35.0, 50.0)].map(|(x, y)| open.found(x, y));
        assert_eq!(found, ["m 0 0", "m 1 2", "nothing"]);
        let picked = open.pick(87.0, 43.0);
        assert_eq!(open.outline(2, picked), [[70, 60], [90, 60], [90, 80]]);
    }
}

#[test]
fn a_click_goes_through_discarded_pixels_at_any_render_scale() {
    let project = "camera.main = { kind = '2d', zoom = 50 }\nmesh.near = { kind = 'quad', position = [0, 0, 5] }\nmesh.far.kind = 'quad'\n\
                   [[pass]]\ndraw = ['near']\nfragment = 'a.frag'\n[[pass]]\ndraw = ['far']";
    let fragment = "out vec4 c; void main() { if (gl_FragCoord.x > 60.0) discard; c = vec4(1); }";
    let mut open = Open::new(&[("a.toml", project), ("a.frag", fragment)]);
    for scale in [1.0, 0.5] {
        open.scale = scale;
        assert_eq!([open.found(55.0, 10.0), open.found(65.0, 90.0)], ["near 0 0", "far 1 0"]);
    }
}

#[test]
fn geometry_and_tessellation_stages_are_followed() {
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n\
                    void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position + vec4(0, 0.6, 0, 0); EmitVertex(); } }";
    let evaluation = "layout(triangles) in;\nvoid main() { gl_Position = vec4(0.6, 0, 0, 0);\n\
                      for (int i = 0; i < 3; i++) gl_Position += gl_TessCoord[i] * gl_in[i].gl_Position; }";
    for (stages, x, y) in [
        ("geometry = 'a.geom'", 13.0, 87.0),
        ("tess_eval = 'a.tese'", 43.0, 57.0),
        ("geometry = 'a.geom'\ntess_eval = 'a.tese'", 43.0, 87.0),
    ] {
        let project = format!("mesh.m.kind = 'quad'\n{PASS}{stages}");
        let files = [
            ("a.toml", &*project),
            ("a.vert", MOVING),
            ("a.frag", &flat(RED)),
            ("a.geom", geometry),
            ("a.tese", evaluation),
        ];
        let mut open = Open::new(&files);
        let found = [open.found(x, y), open.found(x + 14.0, y - 14.0), open.found(13.0, 57.0)];
        assert_eq!(found, ["m 1 0", "m 0 0", "nothing"], "{stages}");
    }
}

#[test]
fn points_and_lines_from_a_buffer_are_picked_from_nearby_in_a_target() {
    for (topology, x, y, number, corners) in
        [("points", 77.0, 26.0, 1, vec![[75, 25]]), ("line_loop", 40.0, 42.0, 2, vec![[75, 75], [25, 25]])]
    {
        let project = format!(
            "buffer.b.data = [-0.5, -0.5, 0.5, -0.5, 0.5, 0.5]\n[target.t]\n\
             [mesh.m]\nkind = 'vertices'\ntopology = '{topology}'\nlayout = [{{ name = 'aPosition', count = 2 }}]\nfrom = 'b'\n\
             [[pass]]\ndraw = ['m']\ntarget = 't'"
        );
        let mut open = Open::new(&[("a.toml", &project)]);
        // The target is now up to date, and would not be drawn again.
        open.draw(0, None, None);
        let picked = open.pick(x, y);
        assert_eq!(picked.as_ref().map(|picked| picked.number), Some(number));
        assert_eq!(open.outline(0, picked), corners);
    }
}

#[test]
fn picking_leaves_the_state_as_it_would_have_been() {
    let block = "#version 430\nbuffer count { uint n; };";
    let vertex = format!("{block}\n{}", MOVING.replace("gl_Position", "atomicAdd(n, 1u); gl_Position"));
    let fragment = format!("{block} out vec4 c; void main() {{ atomicAdd(n, 1u); c = vec4(1); }}");
    let project = format!("buffer.count.bytes = 4\nmesh.m.kind = 'quad'\n{PASS}");
    let count_after = |picks: bool| {
        let mut open = Open::new(&[("a.toml", &project), ("a.vert", &vertex), ("a.frag", &fragment)]);
        let picked = open.draw(1, picks.then_some(vec2(20.0, 60.0)), None).readback.picked;
        assert_eq!(open.outline(2, picked).len(), if picks { 3 } else { 0 });
        open.pipeline.buffer(open.pipeline.resource_named("count").unwrap()).unwrap().buffer.read(0..4)
    };
    assert_eq!(count_after(true), count_after(false));
}

/// The numbers that are saved for `u`, after `act` has used its control.
fn saved_after(declaration: &str, act: impl Fn(&Running)) -> Vec<f64> {
    let running = Running::open(Folder::with(&[("a.frag", &shader(declaration, "u.xy, 0"))]), &["a.frag"]);
    running.settled();
    act(&running);
    running.key("ctrl+s");
    running.prints("Saved in");
    let saved: toml::Table = running.folder.read("a.frag.toml").parse().unwrap();
    let number = |value: &toml::Value| value.as_float().or(value.as_integer().map(|whole| whole as f64)).unwrap();
    saved["uniforms"]["u"].as_array().unwrap().iter().map(number).collect()
}

#[test]
fn a_control_changes_only_what_is_touched() {
    let color = "uniform vec4 u; // value = [4, 1.2345, -0.5, 2], color = true";
    let click_in_picker = |part: &str, share| {
        saved_after(color, |running| {
            running.click_on("u swatch");
            running.click_in(part, share);
        })
    };
    assert_eq!(click_in_picker("Hue", (0.42, 0.5))[..2], [-0.5, 4.0]);
    let faded = click_in_picker("Alpha", (0.5, 0.5));
    assert!(faded[..3] == [4.0, 1.2345, -0.5] && (0.4..0.6).contains(&faded[3]), "{faded:?}");
    let [r, g, b, a] = click_in_picker("Saturation and value", (0.5, 0.1))[..] else { panic!() };
    assert!(r > 3.0 && ((g - b) / (r - b) - 1.7345 / 4.5).abs() < 0.002 && a == 2.0, "{r} {g} {b} {a}");

    // The dot is at the pad's top left, as y is past the range.
    let dragged = saved_after("uniform vec2 u; // value = [0, 50], range = [0, 1]", |running| {
        running.drag_in("u pad", (0.03, 0.09), (1.1, 0.09));
    });
    assert_eq!(dragged, [1.0, 50.0]);
}

#[test]
fn a_model_is_picked_and_outlined_in_its_pose() {
    let beside = Folder::with(&[]);
    beside.write("a.glb", crate::poses::stretching().bytes());
    let project = format!(
        "camera.main = {{ kind = '2d', zoom = 20 }}\n[[pass]]\ndraw = ['m']\n\
         [mesh.m]\nkind = 'model'\nfit = false\nanimation = 0\nfile = '{}'",
        beside.path("a.glb").display()
    );
    let mut open = Open::new(&[("a.toml", &project)]);
    assert_eq!(open.found(70.0, 45.0), "nothing");
    let picked = open.draw(1, Some(vec2(70.0, 45.0)), None).readback.picked;
    assert_eq!(open.outline(1, picked), [[40, 40], [75, 40], [75, 60]]);
}
