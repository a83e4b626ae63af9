//! `shaderpad convert`.

use super::arguments::Convert;
use super::new::print_how_to_open;
use super::supervise::Supervisor;
use super::{Status, output};
use crate::diagnostic::Diagnostic;
use crate::gl::Headless;
use crate::playground::Playground;
use crate::share::{ShareFormat, TunedValues, share};

pub fn run(arguments: &Convert) -> Result<Status, Diagnostic> {
    let headless = Headless::new()?;
    let mut playground = Playground::new(&headless.gl, arguments.loading.options(&arguments.files))?;
    let (build, _) = playground.build()?;
    build.diagnostics.iter().for_each(Diagnostic::print);
    let Some(pipeline) = &build.pipeline else { return Ok(Status::of(&build)) };
    let values: Vec<_> = pipeline.controls.iter().map(|control| control.base.clone()).collect();
    let (edits, out) = (playground.given_edits(pipeline), &arguments.output);
    let is_folder = ShareFormat::of(out) == ShareFormat::Folder;
    // Ctrl-C or a limit on file sizes must not leave half a project.
    let _supervisor = Supervisor::start(None);
    let tuned = TunedValues { values: &values, tracks: &pipeline.tracks, edits: &edits };
    let shared = share(&headless.gl, &playground, pipeline, tuned, &arguments.trust, out)?;
    shared.notes.iter().for_each(Diagnostic::print);
    shared.written.iter().for_each(|path| output(path.display()));
    if is_folder {
        print_how_to_open(out);
    }
    Ok(Status::Success)
}
