//! Begins and ends the window's exports.

use super::Viewer;
use crate::app::Message;
use crate::app::exporting::{ExportSettings, Exporter};
use crate::diagnostic::Diagnostic;
use crate::playground::{Command, Options};
use crate::{files, project};

impl Viewer {
    /// The dialog keeps its settings, and gets a name that is free.
    pub(super) fn ask_for_export(&mut self) {
        if self.chrome.exporting.is_some() {
            return self.chrome.flash("One export is still under way".into());
        }
        if self.session.pipeline.is_some() && !self.refuses_export() {
            let usual = || ExportSettings::new(self.session.shown_size, self.session.parameters.clock().fps());
            let settings = self.chrome.export_settings.get_or_insert_with(usual);
            if !settings.has_own_time {
                settings.fit_time(&self.session);
            }
            settings.rename(&self.session);
            self.chrome.export_open = true;
        }
    }

    /// An export would run the shader that has reset the GPU.
    fn refuses_export(&mut self) -> bool {
        let is_refused = self.frames.live.refusal().is_some();
        if is_refused {
            self.announce("The GPU was reset. Save the shader before you export".into());
        }
        is_refused
    }

    pub(super) fn export(&mut self) -> Result<(), Diagnostic> {
        if !std::mem::take(&mut self.chrome.export_open) || self.refuses_export() {
            return Ok(());
        }
        let Some(settings) = &self.chrome.export_settings else { return Ok(()) };
        let proxy = self.proxy.clone();
        let start = || {
            Exporter::start(self.context.worker()?, move |outcome| drop(proxy.send_event(Message::Exported(outcome))))
        };
        let exporter = self.exporter.take().map_or_else(start, Ok)?;
        let options = self.settings.options.clone().unwrap_or_else(|| Options::of(self.session.project_paths.opened()));
        let exporter = self.exporter.insert(exporter);
        let session = &self.session;
        let progress = match settings.shared_as {
            Some(format) => {
                settings.shared_output(format).map(|output| exporter.begin_sharing(output, options, session))
            }
            None => settings
                .job(session.parameters.clock().time())
                .map(|job| exporter.begin(settings, job, options, session, &self.frames.live)),
        };
        self.chrome.exporting = Some(progress.map_err(Diagnostic::error)?);
        Ok(())
    }

    /// Beside what is open, under a name that is free.
    pub(super) fn save_recording(&mut self) {
        self.session.apply(Command::PinFraming);
        let (session, when_saved) = (&self.session, self.checksum_when_saved());
        let controls = session.pipeline.as_ref().map_or(&[][..], |pipeline| &pipeline.controls);
        // Keyframes, sources and macros are not recorded, so it would replay wrongly until they are saved.
        let needed = if session.parameters.tuning().has_more_than_values(controls) { when_saved } else { None };
        let project = needed.unwrap_or_else(|| session.texts.reader().text_checksum());
        let text = session.recorder.with_performance(|recording| recording.to_text(project, when_saved));
        let path = files::free_name(self.session.project_paths.opened(), ".recording");
        self.chrome.export_open = false;
        self.announce(match files::create_new(&path, text.as_bytes()) {
            Ok(()) if needed.is_some() => format!("Saved {}. Save the project too, to replay it", path.display()),
            Ok(()) => format!("Saved {}", path.display()),
            Err(error) => format!("Cannot save the recording: {}", files::cannot_write(&path, error).headline()),
        });
    }

    /// Of the project's text files as Ctrl+S would leave them. `None` if there is nothing to save.
    fn checksum_when_saved(&self) -> Option<u32> {
        let (session, edits) = (&self.session, self.session.parameters.tuning().unsaved());
        if edits.is_empty() {
            return None;
        }
        let path = &session.project_paths.project;
        let source = session.texts.reader().read(path).ok();
        let text = project::text_when_saved(&session.project_paths, &session.saving.basis, source, &edits)?;
        Some(session.texts.clone().with_text(path, text).reader().text_checksum())
    }

    pub fn exported(&mut self, outcome: Result<(), Diagnostic>) {
        self.chrome.warned_of_export = false;
        let Some(progress) = self.chrome.exporting.take() else { return };
        match outcome {
            Ok(()) => self.announce(format!("Saved {}", progress.output.display())),
            Err(_) if progress.is_cancelled() => self.announce("The export is cancelled".into()),
            Err(error) => self.announce(format!("The export has failed: {}", error.headline())),
        }
    }
}
