//! Times the debugger beside a reload, on the shaders that are named. `docs/speed.md` has the method.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::uvec2;
use shaderpad::debug::{self, Trace};
use shaderpad::gl::Headless;
use shaderpad::glsl::instrument::{Event, Goal, Probe};
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::project::DEFAULT_SIZE;
use shaderpad::render::{DebugQuery, DebugSubject, Renderer, Request};

fn main() {
    let mut files: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(Into::into).collect();
    if files.is_empty() {
        files.push("docs/marcher.frag".into());
    }
    if std::env::var_os("MESA_SHADER_CACHE_DISABLE").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        return assert!(again.args(files).env("MESA_SHADER_CACHE_DISABLE", "true").status().unwrap().success());
    }
    println!("| shader | reload | pin | probe | next pixel | trace | next pixel |\n|---|---|---|---|---|---|---|");
    let headless = Headless::new().unwrap();
    for file in files {
        let (mut renderer, started) = (Renderer::new(&headless.gl, Duration::from_millis(8)).unwrap(), Instant::now());
        let (build, _) = Playground::new(&headless.gl, Options::of(&file)).unwrap().build().unwrap();
        let pipeline = build.pipeline.unwrap_or_else(|| panic!("{}", build.diagnostics[0]));
        let request = Request::untuned(pipeline.clone(), Inputs::offline(DEFAULT_SIZE, 0.0, 60.0, None));
        renderer.draw(request.clone(), None).unwrap();
        let reload = started.elapsed();
        let mut ask = |x, recorded: &[Goal]| {
            let (mut request, started, subject) =
                (request.clone(), Instant::now(), Some(DebugSubject::Pixel(uvec2(x, 300))));
            request.readback.debug_query = Some(DebugQuery {
                pass: debug::usual_pass(&pipeline),
                subject,
                recorded: recorded.into(),
                ..DebugQuery::default()
            });
            let answer = renderer.draw(request, None).unwrap().readback.debug_result.unwrap();
            let trace = recorded.first().map(|goal| Trace::new(answer.recording(goal).expect("a recording").clone()));
            (format!("{:.1}", started.elapsed().div_duration_f64(reload)), trace)
        };
        let ((pin, _), (traced, trace), (retraced, _)) =
            (ask(600, &[]), ask(600, &[Goal::Trace]), ask(700, &[Goal::Trace]));
        let trace = trace.unwrap();
        let assignments: Vec<_> = trace.all(Event::Assign).collect();
        let site = trace.site(assignments[assignments.len() / 2]);
        let probe = [Goal::Probe(Probe {
            path: site.spot.source.path.clone(),
            line: site.spot.line,
            expression: site.name.clone(),
        })];
        let (probed, reprobed) = (ask(600, &probe).0, ask(700, &probe).0);
        println!(
            "| {} | {} ms | {pin} | {probed} | {reprobed} | {traced} | {retraced} |",
            file.file_name().unwrap().display(),
            reload.as_millis()
        );
    }
}
