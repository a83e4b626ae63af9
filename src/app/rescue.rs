//! Tells the user of tuned values that are about to be lost, however the program ends.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::project::{Edit, ProjectPaths, Table};
use crate::server::socket;
use crate::{files, gl};

/// A copy of the unsaved values and their project, for ends that cannot wait for the window's thread.
static UNSAVED: Mutex<(PathBuf, Vec<Edit>)> = Mutex::new((PathBuf::new(), Vec::new()));

pub fn stand_by() {
    // If this fails, the signal still ends the program.
    let _ = ctrlc::set_handler(|| exit(130));
    gl::on_foreign_exit(on_foreign_exit);
    #[cfg(windows)]
    gl::on_console_close(|| {
        if let Some((project, text)) = take_unsaved() {
            write_beside(&project, &text);
        }
        gl::clean_up();
    });
    gl::survive_file_size_limit();
}

pub fn keep(project_paths: &ProjectPaths, unsaved: Vec<Edit>) {
    *UNSAVED.lock().unwrap_or_else(PoisonError::into_inner) = (project_paths.project.clone(), unsaved);
}

/// Prints the unsaved values, and forgets them.
pub fn tell() {
    let Some((project, text)) = take_unsaved() else { return };
    // The terminal is gone if closing it is what ends the program.
    if std::io::stderr().write_all(text.as_bytes()).is_err() {
        write_beside(&project, &text);
    }
}

extern "C" fn on_foreign_exit() {
    socket::withdraw();
    tell_unasked();
}

/// For an end at which the user was not asked about the values.
pub fn tell_unasked() {
    if !is_stderr_discarded() {
        return tell();
    }
    if let Some((project, text)) = take_unsaved() {
        write_beside(&project, &text);
    }
}

/// As when a desktop's launcher has started the program.
fn is_stderr_discarded() -> bool {
    #[cfg(unix)]
    {
        use std::io::IsTerminal;
        use std::os::fd::AsFd;
        use std::os::unix::fs::FileTypeExt;
        let metadata = std::io::stderr().as_fd().try_clone_to_owned().and_then(|fd| std::fs::File::from(fd).metadata());
        !std::io::stderr().is_terminal() && metadata.is_ok_and(|metadata| metadata.file_type().is_char_device())
    }
    #[cfg(not(unix))]
    false
}

/// What earlier runs have left there stays.
fn write_beside(project: &Path, text: &str) {
    let endings = std::iter::once("unsaved".to_owned()).chain((2..).map(|number| format!("{number}.unsaved")));
    for ending in endings {
        match files::create_new(&project.with_added_extension(ending), text.as_bytes()) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            _ => return,
        }
    }
}

/// The project, and its unsaved values as text.
fn take_unsaved() -> Option<(PathBuf, String)> {
    let (project, unsaved) = std::mem::take(&mut *UNSAVED.lock().unwrap_or_else(PoisonError::into_inner));
    if unsaved.is_empty() {
        return None;
    }
    let mut text = format!("# These tuned values were not saved in {}:\n", project.display());
    for edit in unsaved {
        let start = if edit.is_removal() { "# remove " } else { "" };
        let Edit { slot, value, .. } = edit;
        let place = match slot.table {
            Table::Uniforms => String::new(),
            Table::Snapshots => "  # in [snapshot]".into(),
            Table::Constants(file) => format!("  # in {file:?}"),
            Table::Midi => "  # in [midi]".into(),
            Table::PassUniforms(name) => format!("  # in the uniforms of the pass {name:?}"),
            Table::MeshUniforms(name) => format!("  # in the uniforms of the mesh {name:?}"),
            Table::Defines(name) => format!("  # in the defines of the pass {name:?}"),
            Table::Mesh(name) => format!("  # in the mesh {name:?}"),
            Table::Camera(name) => format!("  # in the camera {name:?}"),
        };
        let _ = writeln!(text, "{start}{} = {value}{place}", toml_edit::Key::new(slot.name));
    }
    Some((project, text))
}

pub fn exit(status: u8) -> ! {
    if status == 0 {
        tell()
    } else {
        tell_unasked()
    }
    socket::withdraw();
    gl::clean_up();
    gl::exit_now(status)
}
