//! `shaderpad new` and `shaderpad convert`.

use std::path::Path;

use super::arguments::{Convert, New};
use super::supervise::Supervisor;
use super::{Status, output};
use crate::diagnostic::{Diagnostic, print_line};
use crate::gl::Headless;
use crate::playground::Playground;
use crate::project::ProjectPaths;
use crate::project::preset::PRESETS;
use crate::share::{ShareFormat, TunedValues, share};

pub fn run(New { dir, from }: &New) -> Result<Status, Diagnostic> {
    let files = PRESETS.iter().filter(|preset| preset.name == from).flat_map(|preset| preset.files());
    // Ctrl-C or a limit on file sizes must not leave half a project.
    let _supervisor = Supervisor::start(None);
    crate::files::create_all(dir, files)?.iter().for_each(|path| output(path.display()));
    advise(dir);
    Ok(Status::Success)
}

pub fn convert(arguments: &Convert) -> Result<Status, Diagnostic> {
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
        advise(out);
    }
    Ok(Status::Success)
}

fn advise(folder: &Path) {
    let project = folder.join(ProjectPaths::IN_FOLDER).display().to_string();
    print_line(format_args!("Open it with: shaderpad {}", quote(&project)));
}

/// As the system's shell needs it. On Windows, a backslash is an ordinary letter and no path has a quotation mark.
fn quote(path: &str) -> String {
    if !cfg!(windows) {
        shlex::try_quote(path).unwrap_or_default().into()
    } else if path.chars().all(|letter| letter.is_alphanumeric() || r"\/:._-".contains(letter)) {
        path.into()
    } else {
        format!("\"{path}\"")
    }
}
