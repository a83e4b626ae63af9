//! Makes a request into that of a recorded frame.

use std::sync::Arc;

use super::request::Request;
use crate::input::InputRecording;
use crate::project::{Track, Value};
use crate::render::scene::{Control, Tracks};

impl Request {
    /// Those that are followed and those that are not.
    pub fn all_tracks(&self) -> Tracks {
        if self.held_tracks.is_empty() {
            return self.tracks.clone();
        }
        Arc::new(
            self.tracks.iter().chain(self.held_tracks.iter()).map(|(&index, track)| (index, track.clone())).collect(),
        )
    }

    /// Has the controls of these names take their values, and all others follow their keyframes.
    fn hold(&mut self, names: &[String]) {
        if names.is_empty() && self.held_tracks.is_empty() {
            return;
        }
        let is_held = |(index, _): &(usize, Track)| names.contains(&self.pipeline.controls[*index].slot.stored_name());
        let (held, followed) = Arc::unwrap_or_clone(self.all_tracks()).into_iter().partition(is_held);
        self.held_tracks = Arc::new(held);
        self.tracks = Arc::new(followed);
    }

    /// What the recording lacks stays as it is.
    pub fn replay(&mut self, recording: &InputRecording, frame: i64) {
        self.inputs = recording.inputs_at(frame, &self.inputs);
        let value = |(control, own): (&Control, &Value)| {
            let recorded = recording.value_at(&control.slot.stored_name(), frame);
            match recorded.filter(|recorded| recorded.len() == own.len()) {
                Some(recorded) => recorded.clone(),
                None => own.clone(),
            }
        };
        self.values = self.pipeline.controls.iter().zip(self.values.iter()).map(value).collect();
        if let Some(names) = recording.held_at(frame) {
            self.hold(names);
        }
        if let Some(names) = recording.skipped_at(frame) {
            let passes = &self.pipeline.passes;
            self.skipped = (0..passes.len()).filter(|&pass| names.contains(&passes[pass].name)).collect();
        }
    }
}
