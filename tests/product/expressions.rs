//! Expressions for uniforms, and choosing a uniform's source in the panel.

use std::time::Duration;

use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Renderer, Request};

use crate::folder::*;
use crate::running::Running;
use crate::uniforms::assert_holds;

const PASS: &str = "[[pass]]\nfragment = 'a.frag'\n";

#[test]
fn expressions_use_sources_resources_and_other_uniforms() {
    assert_holds(
        "uniform float uPhase, uChain, uOdd, uWidth, uW[3], uKeyed; uniform vec3 uWave; uniform vec2 uHalf, uP[2]; \
         uniform int uCount; uniform bool uLate; uniform mat3 uSun; uniform mat4 uView2; uniform float uSpeed = 4.0;\n\
         uniform float uGain; // value = 3\n\
         layout(std140) uniform Frame { vec4 g_Time; } frame;",
        "uPhase = 'time * 2 + 1'\nuWave = ['sin(time - 2.5)', 7, 'resolution.x / 2']\nuHalf = 'resolution / 2'\n\
         uChain = 'uPhase * uSpeed + uGain + uOnlyHere + uWave.y'\nuOnlyHere = 100\nuOdd = 'uCount + 0.25'\n\
         uCount = 'time * 1'\nuLate = 'time / 10'\nuWidth = 'buffer-a.size.x-1'\nuW = [1, 'time', 'time * 2']\nuP = ['mouse_uv', 1, 2]\n\
         'frame.g_Time' = ['time / 20', 'time', 'frame', 'frame.g_Time2']\n'frame.g_Time2' = 9\n\
         uSun = 'inverse(sun.view) * uView2'\nuView2 = 'sun.view'\nuKeyed = 'uTrack * 2'\nuTrack.keyframes = [[0, 0], [5, 1]]\n\
         [target.buffer-a]\nsize = [6, 4]\n[camera.sun]\neye = [1, 2, 3]",
        &["--time", "2.5", "--fps", "4", "--mouse", "16,24"],
        &[
            "uPhase == 6.0 && uWave == vec3(0, 7, 32) && uHalf == vec2(32, 16)",
            "uChain == 134.0",
            "uCount == 2 && uOdd == 2.25 && uLate",
            "uWidth == 5.0 && uKeyed == 1.0",
            "uW[0] == 1.0 && uW[1] == 2.5 && uW[2] == 5.0",
            "uP[0] == vec2(0.25, 0.75) && uP[1] == vec2(1, 2)",
            "frame.g_Time == vec4(0.125, 2.5, 10, 9)",
            "distance(uSun * vec3(1, 2, 3), vec3(1, 2, 3)) < 1e-4",
        ],
    );
}

#[test]
fn the_command_line_takes_expressions_and_drives_them() {
    assert_holds(
        "uniform float a, b; uniform vec2 c;",
        "a = 'uOnlyHere * 2'\nuOnlyHere = 1",
        &["--time", "3", "--set", "uOnlyHere=4", "--set", "b=time >= 3 ? 5 : 6", "--set", "c=max(time, 7),-a"],
        &["a == 8.0", "b == 5.0", "c == vec2(7, -8)"],
    );
}

#[test]
fn a_uniform_that_is_used_twice_is_computed_once() {
    let chain: String = (0..40).map(|nth| format!("u{} = '(u{nth} + u{nth}) / 2 + 1'\n", nth + 1)).collect();
    assert_holds("uniform float u40;", &format!("u0 = 2\n{chain}"), &[], &["u40 == 42.0"]);
}

#[test]
fn a_fault_in_an_expression_is_one_error_at_its_line() {
    let folder = Folder::with(&[(
        "a.frag",
        &shader("uniform float a, b; uniform vec3 v; uniform float w[2];", "v * a * b * w[1]"),
    )]);
    for (entries, line, message) in [
        ("b = 'a + 1'\na = 'b * 2'", 5, "cycle: `a` uses `b`, which uses `a`"),
        ("a = 'a'", 4, "cycle: `a` uses `a`"),
        ("x = 'y'\ny = 'x'", 4, "cycle: `x` uses `y`, which uses `x`"),
        ("a = 'b + 1'\nb = 'tiem * 2'", 5, "no source or uniform named `tiem`"),
        ("unused = '2 * resolutoin.x'", 4, "did you mean `resolution`?"),
        ("a = 'time *'", 4, "expected a number or a name at the end"),
        ("a = 'sine(time)'", 4, "no function named `sine`"),
        ("a = 'resolution.z'", 4, "a vec2 has no `.z`"),
        ("v = ['time', 1]", 4, "`v` has type vec3, but this gives 2 numbers"),
        ("w = [1, 2, 'time']", 4, "`w` has 2 elements, not 3"),
        ("v = 'eye + resolution'", 4, "`+` cannot take a vec3 and a vec2"),
    ] {
        folder.write("a.toml", format!("{PASS}[uniforms]\n{entries}"));
        let outcome = folder.run(&["check", "a.toml"]);
        let errors: Vec<_> = outcome.stderr.lines().filter(|line| line.contains("error:")).collect();
        let is_right = |error: &str| error.starts_with(&format!("a.toml:{line}:1:")) && error.contains(message);
        assert!(matches!(errors[..], [error] if is_right(error)), "{entries}: {}", outcome.stderr);
    }
}

#[test]
fn an_expression_follows_the_clock_and_allocates_nothing() {
    let project = format!("{PASS}[uniforms]\nv = 'normalize(inverse(view)[0].xyz + sin(time))'");
    let folder = Folder::with(&[("a.frag", &shader("uniform vec3 v;", "v")), ("a.toml", &project)]);
    let headless = Headless::new().unwrap();
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap();
    let pipeline = playground.build().unwrap().0.usable().unwrap();
    let inputs = |frame: u32| Inputs::offline(glam::uvec2(8, 8), frame.into(), 1.0, None);
    assert!(pipeline.moves() && !pipeline.same_inputs(&inputs(0), &inputs(1)));
    let (mut renderer, mut last) = (Renderer::new(&headless.gl, Duration::from_secs(60)).unwrap(), None);
    let mut draw =
        |frame| last = Some(renderer.draw(Request::untuned(pipeline.clone(), inputs(frame)), last.take()).unwrap());
    (0..2).for_each(&mut draw);
    assert_eq!(allocation_counter::measure(|| (2..4).for_each(&mut draw)).count_total, 0);
}

#[test]
fn a_tuned_value_drives_an_expression_and_a_chosen_source_is_saved() {
    let project = format!(
        "[uniforms]\nuRed = 'uDrive / 2'\nuDrive = {{ value = 0.4, range = [0, 2] }}\nuBlue = {{ value = 0, range = [0, 1] }}\n{PASS}"
    );
    let fragment = shader("uniform float uRed, uBlue, uTime;", "uRed, uTime, uBlue");
    let folder = Folder::with(&[("a.frag", &fragment), ("a.toml", &project)]);
    let running = Running::open(folder, &["a.toml", "--paused", "--time", "0.6"]);
    running.shows([51, 153, 0]);
    running.drag_to_end("uDrive slider");
    running.shows([255, 153, 0]);
    running.click_on("Source of uBlue");
    running.click_on("Use time");
    running.shows([255, 153, 153]);
    running.click_on("Source of uTime");
    running.type_into("Expression field", "uDrive/10");
    running.shows([255, 51, 153]);
    running.click_on("Source of uRed");
    running.click_on("Tune by hand");
    running.type_into("uRed", "0.8");
    running.shows([204, 51, 153]);
    running.key("ctrl+s");
    running.prints("Saved in a.toml");
    let saved = project
        .replace("'uDrive / 2'", "0.8")
        .replace("0.4", "2.0")
        .replace("[0, 1] }\n", "[0, 1], source = \"time\" }\nuTime = \"uDrive/10\"\n");
    assert_eq!(running.folder.read("a.toml"), saved);
    assert_eq!(running.folder.color(&["a.toml", "--time", "0.6"]), [204, 51, 153]);
    running.folder.write("a.toml", saved.replace("uDrive/10", "1 - 1"));
    running.shows([204, 0, 153]);
}
