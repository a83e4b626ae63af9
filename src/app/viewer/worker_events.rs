//! Takes in what the workers have built and drawn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::{PICTURE_WAIT, Viewer};
use crate::app::recent;
use crate::diagnostic::Diagnostic;
use crate::playground::{Build, Event};

impl Viewer {
    pub fn worker_event(&mut self, event: Event) -> Result<(), Diagnostic> {
        match event {
            Event::Built { project_paths, .. } if project_paths != self.session.project_paths => {}
            Event::Built { build, saved_at, .. } => self.built(build, saved_at),
            Event::ExactBuilt(preview, build) => {
                if self.session.pipeline.as_ref().is_some_and(|pipeline| Arc::as_ptr(pipeline) == preview.as_ptr()) {
                    self.session.exact_built(build);
                    self.chrome.log_open |= self.session.has_errors() && !self.session.unsaved.is_shown;
                    self.repaint_after(PICTURE_WAIT);
                }
            }
            Event::CatchingUp(reached) => {
                self.session.catching_up = Some(reached);
                self.session.parameters.hold_clock();
                self.repaint_after(Duration::ZERO);
            }
            Event::Drawn(number, frame) => match self.frames.arrived(number, frame) {
                Ok(false) => {}
                Ok(true) => self.frame_arrived(),
                Err(error) if self.session.unsaved.is_shown => {
                    self.session.report(error);
                    self.repaint_after(Duration::ZERO);
                }
                Err(error) => self.fail(error),
            },
            Event::Dropped(number) => _ = self.frames.end_request(number),
            Event::Overtaken => self.frames.live.replace_worker(&self.context)?,
            Event::Reset => self.recover()?,
            Event::Failed(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn built(&mut self, build: Build, saved_at: Instant) {
        let (earlier_size, is_first) = (self.session.project_size(), self.session.is_loading());
        if is_first {
            recent::add(self.session.project_paths.opened());
        }
        self.repaint_after(if build.pipeline.is_some() && !is_first { PICTURE_WAIT } else { Duration::ZERO });
        if let Some((old, new)) = self.session.pipeline.as_ref().zip(build.pipeline.as_ref()) {
            self.session.debugging.follow_edits(old, new);
        }
        self.session.built(build, saved_at);
        self.devices.adopt(&mut self.session);
        self.chrome.log_open = self.session.has_errors() || self.chrome.log_pinned;
        self.session.keep_for_rescue();
        if let Some(size) = self.session.project_size()
            && Some(size) != earlier_size
            && self.settings.size.is_none()
        {
            self.resize_picture(size);
        }
        // At once, or a paint that is already due would come before the request for the picture.
        self.schedule();
        self.tell_peers_of_files();
        self.find_watched_sources();
    }

    fn resize_picture(&mut self, size: UVec2) {
        if self.view.fixed.is_some() {
            self.view.fixed = Some(size);
        } else {
            self.fit_window(size);
        }
    }

    fn frame_arrived(&mut self) {
        let Some(frame) = &self.frames.shown else { return };
        let session = &mut self.session;
        session.catching_up = None;
        session.debugging.take_in(frame);
        if let Some(picked) = session.readbacks.take_pick(frame) {
            self.chrome.show_pick(picked);
        }
        self.devices.hear(frame.readback.sound.clone(), session);
        for note in &frame.notes {
            if !session.diagnostics().contains(note) {
                self.chrome.log_open |= note.is_error() && !session.unsaved.is_shown;
                session.report(note.clone());
            }
        }
        if session.pipeline.as_ref().is_some_and(|current| Arc::ptr_eq(&frame.request.pipeline, current)) {
            session.reloaded();
        }
        self.take_screenshot();
        self.send_to_output();
    }
}
