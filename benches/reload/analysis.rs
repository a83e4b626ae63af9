//! Times all that shaderpad works out about a long shader, beside the driver's compile of the same code.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use glam::UVec2;
use shaderpad::dialect::Dialects;
use shaderpad::files::Reader;
use shaderpad::gl::Context;
use shaderpad::glsl::{Environment, Frontend, Numbers, StageKind, StageRequest, Version};
use shaderpad::project::ProjectPaths;
use shaderpad::render::FullScreenShader;

use crate::floor::{Bare, median, timed};
use crate::harness::{random, samples, vec3};
use crate::real;

const LINES: usize = 4000;

/// From reading the file to the driver's text: preprocessing, the dialect, parsing, the port, types and limits.
fn analyse(paths: &ProjectPaths) -> Duration {
    let start = Instant::now();
    let (mut dialects, mut reader) = (Dialects::default(), Reader::default());
    let project = &dialects.open(paths, &[], &mut reader).unwrap().project;
    let pass = &project.passes[0];
    let environment = Environment { defines: &pass.defines, ..Environment::EMPTY };
    let request = StageRequest { project, pass, kind: StageKind::Fragment, version: Version::DEFAULT, environment };
    let mut stage = dialects.prepare(request, &mut reader).unwrap();
    stage.omit_unused_functions();
    stage.check_limits().unwrap();
    black_box((stage.checked(), stage.globals(), Numbers::of(&stage)));
    start.elapsed()
}

/// So that no cache of the driver's knows the shader.
fn fresh_color() -> String {
    vec3([0; 3].map(|_| random(256) as u8))
}

/// With a `folder` of Shadertoy's shaders, those are timed too.
pub fn run(gl: &Context, rounds: usize, folder: Option<&Path>) {
    let (bare, scratch) = (Bare::new(gl, UVec2::ONE), tempfile::tempdir().unwrap());
    let print_row = |name: String, ours: String, plain: &dyn Fn() -> String| {
        let driver = median((0..rounds).map(|_| plain()).map(|text| timed(|| bare.draw(&bare.compile(&text), 1.0))));
        let path = scratch.path().join("a.frag");
        std::fs::write(&path, ours).unwrap();
        let ours = median((0..rounds).map(|_| analyse(&ProjectPaths::of(&path))));
        println!("{name:<52}{ours:>12.1}{driver:>12.1}{:>8.3}", ours / driver);
    };
    println!("\n{:<52}{:>12}{:>12}{:>8}", "", "analysis ms", "driver ms", "ratio");
    let library = samples::code(LINES);
    let calls: String = (0..LINES / 5).map(|index| format!("a = f{index}(p, a); ")).collect();
    let whole = library.replace("float a = 0.0; ", &format!("float a = 0.0; {calls}"));
    for (usage, code) in [("all called", whole), ("one function in ten called", library)] {
        let fresh = |text: &str| samples::fill("a.frag", text, &fresh_color(), &code);
        for (dialect, files) in &samples::DIALECTS[..2] {
            print_row(format!("{LINES} lines of {dialect}, {usage}"), fresh(files[0].1), &|| fresh(samples::PLAIN));
        }
    }
    for (name, code) in folder.map(real::shaders).unwrap_or_default() {
        if FullScreenShader::with_shader(gl, &real::plain(&code, &fresh_color())).is_err() {
            println!("{name:<52}left out: it does not compile as plain GLSL");
            continue;
        }
        let name = format!("{name}, {} lines", code.lines().count());
        print_row(name, real::with_band(&code, &fresh_color()), &|| real::plain(&code, &fresh_color()));
    }
}
