//! Times all that shaderpad works out about a long shader, beside the driver's compile of the same code.

use std::time::{Duration, Instant};

use glam::UVec2;
use shaderpad::dialect::Dialects;
use shaderpad::files::Reader;
use shaderpad::gl::Context;
use shaderpad::glsl::{Environment, Frontend, Numbers, StageKind, StageRequest, Version};
use shaderpad::project::ProjectPaths;

use crate::floor::{Bare, median, timed};
use crate::harness::{random, samples, vec3};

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
    assert!(stage.checked().problems.is_empty() && !stage.globals().is_empty());
    assert!(!Numbers::of(&stage).values.is_empty());
    start.elapsed()
}

pub fn run(gl: &Context, rounds: usize) {
    let (bare, folder) = (Bare::new(gl, UVec2::ONE), tempfile::tempdir().unwrap());
    let library = samples::code(LINES);
    let calls: String = (0..LINES / 5).map(|index| format!("a = f{index}(p, a); ")).collect();
    let whole = library.replace("float a = 0.0; ", &format!("float a = 0.0; {calls}"));
    println!("\n{:<46}{:>12}{:>12}{:>8}", format!("{LINES} lines"), "analysis ms", "driver ms", "ratio");
    for (usage, code) in [("calls every function", whole), ("calls one function in ten", library)] {
        let fresh = |name: &str, text: &str| samples::fill(name, text, &vec3([0; 3].map(|_| random(256) as u8)), &code);
        let texts = (0..rounds).map(|_| fresh("a.frag", samples::PLAIN));
        let driver = median(texts.map(|text| timed(|| bare.draw(&bare.compile(&text), 1.0))));
        for (dialect, files) in &samples::DIALECTS[..2] {
            let (name, text) = files[0];
            let path = folder.path().join(name);
            std::fs::write(&path, fresh(name, text)).unwrap();
            let ours = median((0..rounds).map(|_| analyse(&ProjectPaths::of(&path))));
            println!("  {:<44}{ours:>12.1}{driver:>12.1}{:>8.3}", format!("{dialect}, {usage}"), ours / driver);
        }
    }
}
