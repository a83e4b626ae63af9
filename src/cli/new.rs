//! `shaderpad new`.

use std::path::Path;

use super::arguments::New;
use super::supervise::Supervisor;
use super::{Status, output};
use crate::diagnostic::{Diagnostic, print_line};
use crate::project::ProjectPaths;
use crate::project::preset::PRESETS;

pub fn run(New { dir, from }: &New) -> Result<Status, Diagnostic> {
    let files = PRESETS.iter().filter(|preset| preset.name == from).flat_map(|preset| preset.files());
    // Ctrl-C or a limit on file sizes must not leave half a project.
    let _supervisor = Supervisor::start(None);
    crate::files::create_all(dir, files)?.iter().for_each(|path| output(path.display()));
    print_how_to_open(dir);
    Ok(Status::Success)
}

pub fn print_how_to_open(folder: &Path) {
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
