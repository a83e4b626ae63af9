//! Times sprites, terrain, poses and pipelines of passes. `docs/speed.md` has the method.

#[path = "../../examples/paint_presets/glb.rs"]
mod glb;
#[path = "../../examples/paint_presets/island.rs"]
mod island;
mod passes;
mod poses;
mod sprites;
mod terrain;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use shaderpad::gl::{Context, Headless};
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::project::DEFAULT_SIZE;
use shaderpad::render::{Frame, Pipeline, Renderer, Request};

/// A project, drawn as the window draws it.
struct Scene {
    pipeline: Arc<Pipeline>,
    renderer: Renderer,
    last: Option<Box<Frame>>,
    frame: u32,
    size: glam::UVec2,
}

impl Scene {
    fn new(gl: &Context, folder: &Path, project: &str) -> Self {
        let path = folder.join("project.toml");
        std::fs::write(&path, project).unwrap();
        let (build, _) = Playground::new(gl, Options::of(&path)).unwrap().build().unwrap();
        let pipeline = build.pipeline.unwrap_or_else(|| panic!("{}", build.diagnostics[0]));
        Self {
            pipeline,
            renderer: Renderer::new(gl, Duration::from_millis(8)).unwrap(),
            last: None,
            frame: 0,
            size: DEFAULT_SIZE,
        }
    }

    fn draw(&mut self) {
        self.frame += 1;
        let request = Request::untuned(
            self.pipeline.clone(),
            Inputs::offline(self.size, f64::from(self.frame) / 60.0, 60.0, None),
        );
        self.last = Some(self.renderer.draw(request, self.last.take()).unwrap());
    }
}

/// The median milliseconds of each job. They take turns, so that a noisy spell falls on all alike.
fn race<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    jobs.iter_mut().for_each(|job| job());
    let (mut times, start) = ([const { Vec::new() }; N], Instant::now());
    while times[0].len() < 3 || start.elapsed() < Duration::from_secs(4) {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            job();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    })
}

fn main() {
    let (headless, folder) = (Headless::new().unwrap(), tempfile::tempdir().unwrap());
    let wanted = |name: &str| std::env::args().skip(1).filter(|word| !word.starts_with('-')).all(|word| word == name);
    if wanted("sprites") {
        sprites::run(&headless.gl, folder.path());
    }
    if wanted("passes") {
        passes::run(&headless.gl, folder.path());
    }
    if wanted("poses") {
        poses::run(&headless.gl, folder.path());
    }
    if wanted("terrain") {
        terrain::run(&headless.gl, folder.path());
    }
}
