//! `shaderpad new` and `shaderpad convert`, which each write a project.

use std::path::Path;

use super::arguments::{Convert, New};
use super::supervise::Supervisor;
use super::{Status, output};
use crate::diagnostic::{Diagnostic, print_line};
use crate::gl::Headless;
use crate::playground::Playground;

use crate::project::ProjectPaths;
use crate::project::preset::PRESETS;

pub fn run(New { dir, from }: &New) -> Result<Status, Diagnostic> {
    write(dir, PRESETS.iter().filter(|preset| preset.name == from).flat_map(|preset| preset.files()))
}

pub fn convert(arguments: &Convert) -> Result<Status, Diagnostic> {
    let headless = Headless::new()?;
    let mut playground = Playground::new(&headless.gl, arguments.loading.options(&arguments.files))?;
    let (build, _) = playground.build()?;
    build.diagnostics.iter().for_each(Diagnostic::print);
    let Some(pipeline) = &build.pipeline else { return Ok(Status::of(&build)) };
    let converted = playground.converted(&headless.gl, pipeline, &arguments.trust)?;
    converted.notes.iter().for_each(Diagnostic::print);
    write(&arguments.output, converted.files)
}

fn write(folder: &Path, files: impl IntoIterator<Item = (impl AsRef<Path>, Vec<u8>)>) -> Result<Status, Diagnostic> {
    // Ctrl-C or a limit on file sizes must not leave half a project.
    let _supervisor = Supervisor::start(None);
    crate::files::create_all(folder, files)?.iter().for_each(|path| output(path.display()));
    let project = folder.join(ProjectPaths::IN_FOLDER).display().to_string();
    print_line(format_args!("Open it with: shaderpad {}", quote(&project)));
    Ok(Status::Success)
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
