//! What recording and checkpoints add to playback, and what a step back costs beside a rerun.
//! It takes a frame count, a size, and the names of presets or project files.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;
use shaderpad::gl::{Context, Headless};
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground, Recorder};
use shaderpad::render::{Frame, Pipeline, Renderer, Request};

struct Player {
    renderer: Renderer,
    recorder: Option<Recorder>,
    pipeline: Arc<Pipeline>,
    size: UVec2,
    spare: Option<Box<Frame>>,
    _playground: Playground,
}

impl Player {
    fn new(gl: &Context, file: &Path, size: UVec2, recorder: Option<Recorder>) -> Self {
        let mut playground = Playground::new(gl, Options::of(file)).unwrap();
        let pipeline = playground.build().unwrap().0.usable().unwrap();
        let renderer = Renderer::new(gl, Duration::from_millis(8)).unwrap();
        Self { renderer, recorder, pipeline, size, spare: None, _playground: playground }
    }

    /// Returns the milliseconds that it took.
    fn draw(&mut self, frame: u32, is_paused: bool) -> f64 {
        let started = Instant::now();
        let inputs = Inputs::offline(self.size, f64::from(frame) / 60.0, 60.0, None);
        let mut request = Request { repeatable: is_paused, ..Request::untuned(self.pipeline.clone(), inputs) };
        if let Some(recorder) = &mut self.recorder {
            request = recorder.record(request);
        }
        self.spare = Some(self.renderer.draw(request, self.spare.take()).unwrap());
        started.elapsed().as_secs_f64() * 1000.0
    }
}

fn main() {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let frames: u32 = words.next().map_or(6050, |word| word.parse().expect("a frame count"));
    let size = words.next().unwrap_or("1280x720".into());
    let (width, height) = size.split_once('x').expect("a size");
    let size = UVec2::new(width.parse().unwrap(), height.parse().unwrap());
    let mut names: Vec<_> = words.collect();
    if names.is_empty() {
        names = ["life", "reaction", "particles"].map(String::from).into();
    }
    let Headless { gl, .. } = &Headless::new().unwrap();
    println!("| project | a frame | with recording | ten frames back | the worst of 100 steps back | a rerun | MiB |");
    println!("|{}", "---|".repeat(7));
    for name in names {
        let preset = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("projects/{name}.toml"));
        let file = if preset.exists() { &preset } else { Path::new(&name) };
        let mut players = [None, Some(Recorder::default())].map(|recorder| Player::new(gl, file, size, recorder));
        players.iter_mut().for_each(|player| _ = player.draw(0, false));
        let mut totals = [0.0; 2];
        // They take turns, since the machine's speed drifts.
        for frame in 1..=frames {
            for index in [frame as usize % 2, 1 - frame as usize % 2] {
                totals[index] += players[index].draw(frame, false);
            }
        }
        let [plain, recorded] = &mut players;
        let (back, rerun) = (recorded.draw(frames - 10, true), plain.draw(frames - 10, true));
        let worst = (11..111.min(frames)).map(|steps| recorded.draw(frames - steps, true)).fold(0.0, f64::max);
        println!(
            "| {name} | {:.2} | {:+.1}% | {back:.0} (1/{:.0}) | {worst:.0} (1/{:.0}) | {rerun:.0} | {} |",
            totals[0] / f64::from(frames),
            100.0 * (totals[1] / totals[0] - 1.0),
            rerun / back,
            rerun / worst,
            recorded.renderer.checkpoint_bytes() >> 20
        );
    }
}
