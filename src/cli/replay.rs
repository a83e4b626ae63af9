//! `render --replay`.

use std::path::Path;

use super::offline::Offline;
use crate::diagnostic::{Diagnostic, Severity};
use crate::input::StoredRecording;

/// Has every frame take its inputs from a recording, but for the values that `--set` gives.
pub fn attach(stored: StoredRecording, path: &Path, is_forced: bool, offline: &mut Offline) -> Result<(), Diagnostic> {
    let StoredRecording { mut recording, project, project_when_saved, checksum } = stored;
    if ![Some(project), project_when_saved].contains(&Some(offline.playground.text_checksum())) && !is_forced {
        let cause =
            "this recording is from another version of the project; to use it all the same, add `--force-replay`";
        return Err(Diagnostic::error(cause).in_file(path));
    }
    let controls = &offline.renderer.pipeline().controls;
    let names: Vec<_> = controls.iter().map(|control| control.slot.stored_name()).collect();
    for (control, name) in controls.iter().zip(&names) {
        if offline.playground.options.overrides.iter().any(|set| control.is_set_by(set)) {
            recording.forget_value(name);
        }
    }
    for name in recording.tuned_names().filter(|tuned| !names.iter().any(|name| name == tuned)) {
        let text = format!("the recording tunes `{}`, which is not a control here", name.escape_debug());
        Diagnostic::new(Severity::Warning, text).in_file(path).print();
    }
    offline.renderer.replay(recording, Some(checksum));
    Ok(())
}
