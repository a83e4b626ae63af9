//! Asks for a file to open, in the system's own dialog.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Viewer;
use crate::app::Message;
use crate::app::action::{Action, Leaving};
use crate::files;

/// rfd gives the same answer for Cancel as for a desktop with no dialog, but nobody cancels this fast.
const NEVER_SHOWN: Duration = Duration::from_millis(400);

impl Viewer {
    /// The dialog has its own thread, so the picture keeps moving.
    pub(super) fn ask_for_file(&mut self) {
        if self.file_dialog_since.is_some() {
            return;
        }
        self.file_dialog_since = Some(Instant::now());
        let mut dialog =
            rfd::FileDialog::new().set_title("Open a shader or a project").set_parent(&self.context.window);
        if let Ok(file) = std::path::absolute(self.session.project_paths.opened())
            && files::folder_of(&file).is_dir()
        {
            dialog = dialog.set_directory(files::folder_of(&file));
            // zenity starts at the recent files unless it is given a name.
            if cfg!(target_os = "linux") {
                dialog = dialog.set_file_name(file.to_string_lossy());
            }
        }
        let proxy = self.proxy.clone();
        std::thread::spawn(move || drop(proxy.send_event(Message::FileChosen(dialog.pick_file()))));
    }

    pub fn file_chosen(&mut self, file: Option<PathBuf>) {
        let was_shown = self.file_dialog_since.take().is_some_and(|since| since.elapsed() > NEVER_SHOWN);
        match file {
            Some(file) => self.perform(Action::Leave(Leaving::Open(file))),
            None if was_shown || cfg!(any(windows, target_vendor = "apple")) => {}
            None => self.announce("This desktop has no file dialog. Install xdg-desktop-portal or zenity".into()),
        }
    }
}
