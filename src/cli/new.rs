//! `shaderpad new`.

use super::arguments::New;
use super::{Status, output};
use crate::diagnostic::{Diagnostic, print_line};

use crate::project::Home;
use crate::project::preset::PRESETS;

pub fn run(New { dir, from }: &New) -> Result<Status, Diagnostic> {
    for preset in PRESETS.iter().filter(|preset| preset.name == from) {
        preset.copy_into(dir)?.iter().for_each(|path| output(path.display()));
    }
    let project = dir.join(Home::IN_FOLDER).display().to_string();
    print_line(format_args!("Open it with: shaderpad {}", shlex::try_quote(&project).unwrap_or_default()));
    Ok(Status::Success)
}
