//! `shaderpad new`.

use super::arguments::New;
use super::{Status, cannot_write, output};
use crate::diagnostic::{Diagnostic, print_line};
use crate::files;
use crate::project::Home;
use crate::project::preset::PRESETS;

pub fn run(New { dir, from }: &New) -> Result<Status, Diagnostic> {
    let preset = PRESETS.iter().filter(|preset| preset.name == from);
    let files: Vec<_> = preset.flat_map(|preset| preset.files()).map(|(name, bytes)| (dir.join(name), bytes)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(
            Diagnostic::error("this exists already, so nothing was written; choose another folder").in_file(path)
        );
    }

    for (path, bytes) in &files {
        std::fs::create_dir_all(files::folder_of(path))
            .and_then(|()| files::create_new(path, bytes))
            .map_err(|error| cannot_write(path, error))?;
        output(path.display());
    }
    let project = dir.join(Home::IN_FOLDER).display().to_string();
    print_line(format_args!("Open it with: shaderpad {}", shlex::try_quote(&project).unwrap_or_default()));
    Ok(Status::Success)
}
