//! Preview shaders, and first frames at a low scale.

use std::time::Duration;

use glam::uvec2;
use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Build, Options, Playground};
use shaderpad::render::{PreviewPolicy, Renderer, Request};

use crate::folder::*;
use crate::running::{Running, SPOT};

fn numbered([a, b, c]: [f32; 3]) -> String {
    shader(
        &format!("#define A {a:?}\nconst float B = {b:?}, HALF = B / 2.0;\nconst int N = 2;\nfloat t[N];"),
        &format!("A, HALF, pow(-1.0, 2.0) * {c:?}"),
    )
}

#[test]
fn a_save_of_numbers_is_drawn_by_one_preview_until_the_exact_shader_is_ready() {
    let (folder, headless) = (Folder::with(&[("a.frag", &numbered([0.0; 3]))]), Headless::new().unwrap());
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.frag"))).unwrap();
    let mut renderer = Renderer::new(&headless.gl, Duration::from_secs(1)).unwrap();
    let mut look = |build: Build| {
        let pipeline = build.usable().unwrap();
        let frame = renderer
            .draw(Request::untuned(pipeline.clone(), Inputs::offline(uvec2(1, 1), 0.0, 60.0, None)), None)
            .unwrap();
        (renderer.read(&frame.picture)[..3].to_vec(), pipeline.is_exact(), pipeline.controls.len())
    };
    let save = |playground: &mut Playground, text: String| {
        folder.write("a.frag", text);
        playground.build_in(PreviewPolicy::Numbers, &[]).unwrap().0
    };
    playground.build().unwrap();
    assert_eq!(look(save(&mut playground, numbered([0.2, 0.8, 0.6]))), (vec![51, 102, 153], false, 0));
    assert_eq!(look(save(&mut playground, numbered([1.0, 0.4, 0.4]))), (vec![255, 51, 102], false, 0));
    // It is the last good save that is refined, not what the file has by now.
    assert!(save(&mut playground, "broken".into()).pipeline.is_none());
    assert_eq!(look(playground.build_exact().unwrap().unwrap()), (vec![255, 51, 102], true, 0));
    assert!(playground.build_exact().unwrap().is_none());
    assert_eq!(look(save(&mut playground, flat(RED))), (RED.to_vec(), true, 0));
}

/// Saves each version in turn. Each must be drawn as the exact shader draws it. Returns whether each was a preview.
fn previewed(versions: &[String]) -> Vec<bool> {
    let (folder, headless) = (Folder::with(&[("a.frag", &versions[0])]), Headless::new().unwrap());
    let open = || Playground::new(&headless.gl, Options::of(&folder.path("a.frag"))).unwrap();
    let mut renderer = Renderer::new(&headless.gl, Duration::from_secs(1)).unwrap();
    let mut look = |build: &Build| {
        let request = Request::untuned(build.usable().unwrap(), Inputs::offline(uvec2(1, 1), 0.0, 60.0, None));
        let frame = renderer.draw(request, None).unwrap();
        renderer.read(&frame.picture)
    };
    let mut playground = open();
    let mut last = look(&playground.build().unwrap().0);
    let save = |text: &String| {
        folder.write("a.frag", text);
        let (build, _) = playground.build_in(PreviewPolicy::Numbers, &[]).unwrap();
        let exact = look(&open().build().unwrap().0);
        assert_eq!(look(&build), exact, "{text}");
        assert_ne!(std::mem::replace(&mut last, exact.clone()), exact, "{text}");
        !build.usable().unwrap().is_exact()
    };
    versions[1..].iter().map(save).collect()
}

#[test]
fn signs_integers_and_macros_are_previewed_unless_they_must_be_constant() {
    for (declarations, red, values, is_previewed) in [
        ("#define A @", "0.6 + A", &["0.2", "-0.2", "+0.4"][..], true),
        ("", "0.6 @ 0.1 * 2.0", &["+", "-"], true),
        ("float f() { return @; }", "0.6 - f()", &["0.2", "-0.2"], true),
        ("#define N @", "float(100 - N) / 255.0", &["7", "-9", "0"], true),
        ("const int N = @, M = N / 2;", "float(M) / 255.0", &["7", "9"], true),
        ("", "float(@ >> 1u) / 255.0", &["7u", "201u"], true),
        ("", "vec2(@, 0).x", &["1", "0.2", "0"], true),
        (
            "float f() { float s = 0.0; for (int i = 0; i < @; i++) s += 1.0; return s; }",
            "f() / 255.0",
            &["4", "90", "2"],
            true,
        ),
        ("", "float(9 @ 7 / 2) / 255.0", &["+", "-"], false),
        ("", "float(@ - 16777200) / 255.0", &["16777217", "16777219"], false),
        ("const int N = @; float t[N];", "float(t.length()) / 255.0", &["2", "3"], false),
        ("const int I = @;", "vec2(0.2, 0.4)[I]", &["0", "1"], false),
        ("float f() { switch (2) { case @: return 1.0; } return 0.2; }", "f()", &["1", "2"], false),
        ("uniform float uZero;", "abs(pow(uZero - 0.4, @))", &["2.0", "3.0"], false),
    ] {
        let version = |value: &&str| shader(declarations, &format!("{red}, 0.0, 0.0")).replace('@', value);
        let found = previewed(&values.iter().map(version).collect::<Vec<_>>());
        assert!(found.iter().all(|&found| found == is_previewed), "{declarations} {red}: {found:?}");
    }
    // An exponent that has become an integer needs the compiler, for the sake of a negative base.
    let power = |value| shader("uniform float uZero;", &format!("pow(uZero + 0.4, {value}), 0.0, 0.0"));
    assert_eq!(previewed(&["0.5", "1.5", "2.0"].map(power)), [true, false]);
}

#[test]
fn numbers_are_previewed_in_a_large_library_too() {
    let code = |color: &str| {
        let (name, text) = crate::harness::samples::DIALECTS[1].1[0];
        crate::harness::samples::fill(name, text, color, &crate::harness::samples::code(1500))
    };
    let (folder, headless) = (Folder::with(&[("a.frag", &code("vec3(0.0)"))]), Headless::new().unwrap());
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.frag"))).unwrap();
    let mut renderer = Renderer::new(&headless.gl, Duration::from_secs(1)).unwrap();
    playground.build().unwrap();
    for (color, red) in [("vec3(0.2)", 51), ("vec3(1)", 255), ("vec3(-1)", 0)] {
        folder.write("a.frag", code(color));
        let pipeline = playground.build_in(PreviewPolicy::Numbers, &[]).unwrap().0.usable().unwrap();
        let request = Request::untuned(pipeline.clone(), Inputs::offline(uvec2(4, 1), 0.0, 60.0, None));
        let frame = renderer.draw(request, None).unwrap();
        assert_eq!((renderer.read(&frame.picture)[0], pipeline.is_exact()), (red, false));
    }
}

#[test]
fn a_number_that_makes_the_code_invalid_is_reported() {
    for (declarations, red, wrong) in [("float t[@];", "t[0]", "2000000"), ("", "vec2(0.2)[@]", "2")] {
        let version = |value| shader(declarations, &format!("{red}, 0.0, 0.0")).replace('@', value);
        let (folder, headless) = (Folder::with(&[("a.frag", &version("1"))]), Headless::new().unwrap());
        let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.frag"))).unwrap();
        playground.build().unwrap().0.usable().unwrap();
        folder.write("a.frag", version(wrong));
        assert!(playground.build_in(PreviewPolicy::Always, &[]).unwrap().0.pipeline.is_none(), "{wrong}");
    }
}

#[test]
fn nothing_that_lasts_is_drawn_by_a_preview() {
    let step = |gain| shader("uniform sampler2D t;", &format!("texelFetch(t, ivec2(0), 0).rgb + {gain}"));
    let project = "[target.t]\n[[pass]]\nfragment = 'step.frag'\ntarget = 't'";
    let (folder, headless) =
        (Folder::with(&[("a.toml", project), ("step.frag", &step(0.1))]), Headless::new().unwrap());
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap();
    playground.build().unwrap();
    folder.write("step.frag", step(0.2));
    assert!(playground.build_in(PreviewPolicy::Always, &[]).unwrap().0.usable().unwrap().is_exact());
}

#[test]
fn the_window_ends_on_the_exact_shader() {
    // The compiler drops a product with a literal zero, and a preview shader has to work it out: infinity times zero is NaN.
    let code = |green: f32| shader("uniform float uZero;", &format!("1.0 + 0.0 * (1.0 / uZero), {green:?}, 0.0"));
    let running = Running::open(Folder::with(&[("a.frag", &code(0.0))]), &["a.frag"]);
    running.shows([255, 0, 0]);
    for green in [0.2, 0.4, 0.6] {
        running.folder.write("a.frag", code(green));
        running.shows(bytes([1.0, green.into(), 0.0]));
    }
    running.comes_to_rest();
}

#[test]
fn a_slow_shader_shows_a_coarse_frame_and_then_the_sharp_one() {
    let slow =
        "float slow() { float x = gl_FragCoord.x; for (int i = 0; i < 1500; i++) x = sin(x); return step(2.0, x); }";
    // Red tells how many of the picture's pixels one drawn pixel covers.
    let code = |green: &str| shader(slow, &format!("step(1.5, dFdx(gl_FragCoord.x)), {green}, slow()"));
    let running = Running::open(Folder::with(&[("a.frag", &code("0.0"))]), &["a.frag"]);
    running.prints("loaded");
    for (text, green) in [("0.2", 51), ("abs(0.4)", 102)] {
        running.folder.write("a.frag", code(text));
        running.shows([255, green, 0]);
        running.shows([0, green, 0]);
        running.comes_to_rest();
        assert_eq!(running.display.pixel(SPOT), [0, green, 0]);
    }
}
