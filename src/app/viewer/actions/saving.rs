//! Saves tuned values, once no other program is writing the project file.

use std::time::{Duration, Instant};

use super::Viewer;
use crate::app::action::Leaving;
use crate::app::session::{Session, WaitingSave};
use crate::diagnostic::Diagnostic;
use crate::playground::Command;

const RETRY_PERIOD: Duration = Duration::from_millis(100);
/// A shorter wait is not worth a message.
const NOTICED_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(15);

impl Viewer {
    /// `leaving` follows, if the save works.
    pub(in crate::app::viewer) fn save(&mut self, leaving: Option<Leaving>) {
        self.try_save(WaitingSave::new(leaving));
    }

    /// Unlike Ctrl+S, it also writes the tuned constants, as the dialog has said.
    pub(in crate::app::viewer) fn save_all_and_leave(&mut self, leaving: Leaving) {
        if let Err(error) = self.session.write_constants() {
            // The window stays, but the other values need not wait.
            if !self.session.parameters.tuning().unsaved().is_empty() {
                self.save(None);
            }
            return self.fail(error);
        }
        self.session.parameters.forget_constants();
        self.session.keep_for_rescue();
        self.save(Some(leaving));
    }

    /// Returns when to be called again.
    pub fn retry_save(&mut self) -> Option<Instant> {
        if let Some(save) = self.session.saving.waiting.take_if(|save| save.retry_at <= Instant::now()) {
            self.try_save(save);
        }
        self.session.saving.waiting.as_ref().map(|save| save.retry_at)
    }

    fn try_save(&mut self, save: WaitingSave) {
        self.session.saving.waiting = None;
        self.repaint_after(Duration::ZERO);
        self.session.apply(Command::PinFraming);
        let (count, file) =
            (self.session.parameters.tuning().unsaved().len(), self.session.project_paths.project.clone());
        if count == 0 {
            let mut controls = self.session.pipeline.iter().flat_map(|pipeline| &pipeline.controls);
            let message = match controls.find(|control| self.session.parameters.tuning().held(control).is_some()) {
                Some(control) => format!("`{}` has keyframes. Key its value, and then save", control.slot),
                None if self.session.tuned_constants().next().is_some() => {
                    "Click Write beside a constant to put it into its shader".into()
                }
                None => "No tuned values to save".into(),
            };
            self.chrome.flash(message);
            self.calls.saved(&file, Ok(0));
            if let Some(leaving) = save.leaving {
                self.leave(leaving);
            }
            return;
        }
        // A value that was edited in the shader must win over the tuned one, and only a good build shows it.
        let is_unbuilt = self.session.has_unbuilt_code();
        if save.leaving.is_none() && (is_unbuilt || self.session.must_save_text_first()) {
            let when = if is_unbuilt { "the shader compiles" } else { "the editor's text is saved" };
            self.session.saving.waits_for_build = true;
            self.calls.saved(&file, Err(format!("the values will be saved once {when}")));
            return self.announce(format!("The values will be saved once {when}"));
        }
        let Session { parameters, project_paths, saving, .. } = &mut self.session;
        let outcome = parameters.save(project_paths, &saving.basis);
        self.session.keep_for_rescue();
        let error = match outcome {
            Ok(Some(passed_over)) => {
                let verb = if passed_over.len() < count { "Saved" } else { "Nothing was saved" };
                let mut message = format!("{verb} in {}", file.display());
                for edit in &passed_over {
                    message += &format!("; not `{}` = {}, as the file has changed there", edit.slot, edit.value);
                }
                self.calls.saved(&file, if passed_over.is_empty() { Ok(count) } else { Err(message.clone()) });
                self.announce(message);
                if let Some(leaving) = save.leaving {
                    self.leave(leaving);
                }
                return;
            }
            Ok(None) if save.since.elapsed() < LONGEST_WAIT => {
                if save.since.elapsed() > NOTICED_WAIT {
                    self.chrome.flash(format!("Waiting for another program to finish writing {}", file.display()));
                }
                self.session.saving.waiting = Some(WaitingSave { retry_at: Instant::now() + RETRY_PERIOD, ..save });
                return;
            }
            Ok(None) => Diagnostic::error(
                "cannot save values: the file is missing or empty, or another program is still writing it",
            )
            .in_file(&file),
            Err(error) => error,
        };
        self.calls.saved(&file, Err(error.headline()));
        self.announce("The values are not saved yet".into());
        self.fail(error);
    }
}
