//! What a window shows at one moment, for another thread to draw again with a build of its own.

use std::collections::HashSet;
use std::sync::mpsc::Receiver;

use super::OfflineRenderer;
use crate::files::TextSnapshot;
use crate::gl;
use crate::input::{Inputs, SharedRecording};
use crate::playground::{Options, Tuning};
use crate::render::Checkpoint;

pub struct WindowSnapshot {
    pub options: Options,
    /// Of the last good build, which is the one on the screen.
    pub texts: TextSnapshot,
    pub tuning: Tuning,
    pub skipped: HashSet<String>,
    pub inputs: Inputs,
    pub recording: SharedRecording,
    /// With none, feedback is run again from frame 0.
    pub checkpoint: Option<Receiver<Result<Option<Checkpoint>, gl::Error>>>,
}

impl WindowSnapshot {
    /// Gives the window's values, inputs and state to a renderer whose context shares the window's objects.
    pub fn apply_to(self, offline: &mut OfflineRenderer) -> Result<(), gl::Error> {
        let (pipeline, request) = (offline.pipeline().clone(), &mut offline.request);
        request.values = self.tuning.values(&pipeline.controls).into();
        request.tracks = self.tuning.tracks(&pipeline.controls);
        request.held_tracks = self.tuning.held_tracks(&pipeline.controls);
        request.skipped = pipeline.passes_named(&self.skipped);
        request.inputs = self.inputs;
        if let Some(replied) = self.checkpoint
            && let Some(checkpoint) = replied.recv().map_err(|_| gl::Error::WorkerPanicked)??
        {
            // While the clock runs, the state is a frame or two ahead of the moment at which it was asked for.
            let recording = self.recording.lock();
            if recording.last_frame() > Some(checkpoint.inputs.frame) {
                request.replay(&recording, checkpoint.inputs.frame);
            }
            request.inputs = checkpoint.inputs.at_size(self.inputs.size);
            offline.renderer.start_from(checkpoint);
        }
        Ok(())
    }
}
