//! Times the debugger beside a reload, on the shaders that are named. `docs/speed.md` has the method.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use shaderpad::debug::{self, Breakpoint, DebugSession, Start, State, StepKind, Trace};
use shaderpad::export::OfflineRenderer;
use shaderpad::gl::Headless;
use shaderpad::glsl::instrument::{Event, Goal, Probe};
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{DebugQuery, DebugSubject};

const SUBJECT: DebugSubject = DebugSubject::Pixel(glam::uvec2(600, 300));
/// How far it steps in, looking for the deepest call.
const STEPS: usize = 40;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if std::env::var_os("MESA_SHADER_CACHE_DISABLE").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        return assert!(again.args(arguments).env("MESA_SHADER_CACHE_DISABLE", "true").status().unwrap().success());
    }
    let mut files: Vec<PathBuf> = arguments.iter().filter(|word| !word.starts_with("--")).map(Into::into).collect();
    if files.is_empty() {
        files.push("docs/marcher.frag".into());
    }
    let traces = arguments.iter().any(|word| word == "--trace");
    let columns = ["shader", "reload", "first stop", "at a breakpoint", "step in", "slowest", "probe", "trace"];
    let columns = &columns[..if traces { 8 } else { 6 }];
    println!("| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
    let headless = Headless::new().unwrap();
    // The driver's first compile also starts its compiler.
    let _ = reload(&headless, &files[0]);
    for file in files {
        let cells = row(&headless, &file, traces).unwrap_or_else(|cause| vec![cause]);
        println!("| {} | {} |", file.file_name().unwrap().display(), cells.join(" | "));
    }
}

fn build(headless: &Headless, file: &Path) -> Result<OfflineRenderer, String> {
    let mut playground = Playground::new(&headless.gl, Options::of(file)).unwrap();
    let (build, _) = playground.build().unwrap();
    OfflineRenderer::new(&headless.gl, &playground, &build, OfflineRenderer::SLICE_TIME).map_err(|error| error.message)
}

/// A plain build and draw.
fn reload(headless: &Headless, file: &Path) -> Result<Duration, String> {
    let started = Instant::now();
    let mut offline = build(headless, file)?;
    offline.draw(offline.request_at(0.0), |_, _| ()).map_err(|error| error.message)?;
    Ok(started.elapsed())
}

/// Says whether it had to draw.
fn settle(session: &mut DebugSession, offline: &mut OfflineRenderer) -> Result<bool, String> {
    let draws = session.query().is_some();
    session.settle(|query| offline.capture(0.0, query)).map_err(|error| error.message)?;
    let refusal = session.take_output().into_iter().find(|output| output.spot.is_none());
    match session.state() {
        State::Failed(cause) => Err(cause.clone()),
        _ => refusal.map_or(Ok(draws), |refusal| Err(refusal.text)),
    }
}

/// From reading the files to the first stop.
fn launch(
    headless: &Headless,
    file: &Path,
    session: &mut DebugSession,
    start: Start,
) -> Result<OfflineRenderer, String> {
    let mut offline = build(headless, file)?;
    session.start(offline.pipeline(), debug::usual_pass(offline.pipeline()), SUBJECT, start);
    settle(session, &mut offline)?;
    Ok(offline)
}

/// All but the reload are in reloads.
fn row(headless: &Headless, file: &Path, traces: bool) -> Result<Vec<String>, String> {
    let reload = reload(headless, file)?;
    let since = |started: Instant| started.elapsed().div_duration_f64(reload);

    let (mut session, started) = (DebugSession::default(), Instant::now());
    let mut offline = launch(headless, file, &mut session, Start::Entry)?;
    let first_stop = since(started);

    let (mut steps_in, mut deepest) = (Vec::new(), session.stack());
    for _ in 0..STEPS {
        let started = Instant::now();
        session.go(StepKind::In, true);
        if settle(&mut session, &mut offline)? {
            steps_in.push(since(started));
        }
        deepest = std::cmp::max_by_key(deepest, session.stack(), Vec::len);
    }
    steps_in.sort_by(f64::total_cmp);
    let spot = &deepest.first().ok_or("nothing runs")?.spot;

    let (mut session, started) = (DebugSession::default(), Instant::now());
    session.set_breakpoints(&spot.source.path, vec![Breakpoint { line: spot.line, ..Breakpoint::default() }]);
    launch(headless, file, &mut session, Start::Run)?;
    let at_breakpoint = since(started);
    if session.stack().is_empty() {
        return Err(format!("the breakpoint on line {} was not hit", spot.line));
    }

    let [median, slowest] = [steps_in.get(steps_in.len() / 2), steps_in.last()].map(|step| *step.unwrap_or(&0.0));
    let mut ratios = vec![first_stop, at_breakpoint, median, slowest];
    if traces {
        let pass = debug::usual_pass(offline.pipeline());
        let mut record = |goal: Goal| {
            let query = DebugQuery { pass, subject: Some(SUBJECT), recorded: vec![goal.clone()], ..Default::default() };
            let started = Instant::now();
            let result = offline.capture(0.0, query).unwrap();
            (since(started), Trace::new(result.recording(&goal).expect("a recording").clone()))
        };
        let (traced, trace) = record(Goal::Trace);
        let assignments: Vec<_> = trace.all(Event::Assign).collect();
        let site = trace.site(assignments[assignments.len() / 2]);
        let probe = Probe { path: site.spot.source.path.clone(), line: site.spot.line, expression: site.name.clone() };
        ratios.extend([record(Goal::Probe(probe)).0, traced]);
    }
    let ratios = ratios.into_iter().map(|ratio| format!("{ratio:.1}"));
    Ok(std::iter::once(format!("{} ms", reload.as_millis())).chain(ratios).collect())
}
