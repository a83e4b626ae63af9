//! `shaderpad render`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::arguments::{Moment, Render};
use super::{Status, cannot_write, output};
use crate::diagnostic::Diagnostic;
use crate::gl::Headless;
use crate::input::Inputs;
use crate::playground::Playground;
use crate::project::DEFAULT_SIZE;
use crate::render::{Frame, Renderer, Request};
use crate::{export, files};

/// Well under the two seconds after which a system may reset the GPU.
const SLICE_TIME: Duration = Duration::from_millis(250);

pub fn run(arguments: &Render) -> Result<Status, Diagnostic> {
    if arguments.frames.is_some() && numbered(&arguments.output, 0).is_none() {
        Diagnostic::error("with --frames, OUT needs a pattern for the number, as in frame-%04d.png").print();
        return Ok(Status::WrongCall);
    }
    let headless = Headless::new()?;
    let mut playground = Playground::new(&headless.gl, arguments.loading.options(&arguments.file))?;
    let (build, _) = playground.build()?;
    build.diagnostics.iter().for_each(Diagnostic::print);
    let Some(pipeline) = build.pipeline.clone() else { return Ok(Status::of(&build)) };

    let Moment { size, time, fps, mouse } = arguments.moment;
    let size = size.or(build.size).unwrap_or(DEFAULT_SIZE);
    let mut renderer = Renderer::new(&headless.gl, SLICE_TIME)?;
    renderer.times_passes = arguments.stats;
    let sequence = arguments
        .frames
        .clone()
        .into_iter()
        .flatten()
        .filter_map(|number| Some((f64::from(number) / fps, numbered(&arguments.output, number)?)));
    let (mut last, mut times) = (None::<Frame>, Vec::new());
    for (time, path) in sequence.chain(arguments.frames.is_none().then(|| (time, arguments.output.clone()))) {
        if path
            .canonicalize()
            .is_ok_and(|output| playground.paths().any(|input| input.canonicalize().is_ok_and(|input| input == output)))
        {
            return Err(Diagnostic::error("the project reads this file, so it is not replaced; choose another name")
                .in_file(&path));
        }
        let frame = renderer.draw(
            Request::untuned(pipeline.clone(), Inputs::offline(size, time, fps, mouse)),
            last.map(|frame| frame.picture),
        )?;
        export::png(size, &renderer.read(&frame.picture))
            .and_then(|png| files::replace(&path, &png))
            .map_err(|error| cannot_write(&path, error))?;
        times.push((frame.draw_time, frame.pass_times.clone()));
        last = Some(frame);
    }
    if let Some(last) = last.filter(|_| arguments.stats) {
        output(stats(&last, &times));
    }
    Ok(Status::Success)
}

/// `pattern` with its `%d` or `%04d` filled in.
fn numbered(pattern: &Path, number: u32) -> Option<PathBuf> {
    let (before, rest) = pattern.file_name()?.to_str()?.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let width = if digits.is_empty() { 0 } else { usize::from(digits.parse::<u8>().ok()?) };
    Some(pattern.with_file_name(format!("{before}{number:0width$}{after}")))
}

/// `times` has each frame's time, and its passes'.
fn stats(last: &Frame, times: &[(Duration, Vec<Duration>)]) -> serde_json::Value {
    let median = |pass: Option<usize>| {
        let mut all: Vec<_> = times.iter().map(|(frame, passes)| pass.map_or(*frame, |index| passes[index])).collect();
        all.sort();
        all[all.len() / 2].as_micros() as f64 / 1000.0
    };
    let pipeline = &last.request.pipeline;
    let passes = pipeline.passes.iter().zip(&last.counts).enumerate();
    let passes = passes.map(|(index, (pass, counts))| json!({ "name": pass.name, "draw_calls": counts.draw_calls, "triangles": counts.triangles, "gpu_ms": median(Some(index)) }));
    let meshes = pipeline
        .scene
        .meshes
        .iter()
        .map(|placed| json!({ "name": placed.name, "triangles": placed.mesh().triangles() }));
    json!({ "frames": times.len(), "frame_ms": median(None), "passes": passes.collect::<Vec<_>>(), "meshes": meshes.collect::<Vec<_>>() })
}
