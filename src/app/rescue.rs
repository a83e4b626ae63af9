//! Tells the user of tuned values that are about to be lost, however the program ends.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::project::{Edit, Home};
use crate::{files, gl};

/// Holds a copy of the unsaved values, so that Ctrl-C need not wait for a window that is stuck in the driver.
#[derive(Clone, Default)]
pub struct Rescue(Arc<Mutex<(PathBuf, Vec<Edit>)>>);

impl Rescue {
    pub fn on_interrupt() -> Self {
        let rescue = Self::default();
        let handler = rescue.clone();
        // If this fails, the signal still ends the program.
        let _ = ctrlc::set_handler(move || handler.exit(130));
        rescue
    }

    pub fn keep(&self, home: &Home, unsaved: Vec<Edit>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (home.project.clone(), unsaved);
    }

    /// Prints the unsaved values, and forgets them.
    pub fn tell(&self) {
        let (project, unsaved) = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if unsaved.is_empty() {
            return;
        }
        let mut text = format!("# These tuned values were not saved in {}:\n", project.display());
        for Edit { slot, value, .. } in unsaved {
            let pass = slot.pass.map(|pass| format!("  # in the uniforms of the pass {pass:?}")).unwrap_or_default();
            let _ = writeln!(text, "{} = {value}{pass}", toml_edit::Key::new(slot.name));
        }
        // The terminal is gone if closing it is what ends the program.
        if std::io::stderr().write_all(text.as_bytes()).is_err() {
            let _ = files::replace(&project.with_added_extension("unsaved"), text.as_bytes());
        }
    }

    pub fn exit(&self, status: u8) -> ! {
        self.tell();
        gl::exit_now(status)
    }
}
