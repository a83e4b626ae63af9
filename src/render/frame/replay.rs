//! Makes a request into that of a recorded frame.

use super::request::Request;
use crate::input::InputRecording;
use crate::project::Value;
use crate::render::scene::Control;

impl Request {
    /// What the recording lacks stays as it is.
    pub fn replay(&mut self, recording: &InputRecording, frame: i64) {
        self.inputs = recording.inputs_at(frame, &self.inputs);
        let value = |(control, own): (&Control, &Value)| {
            let recorded = recording.value_at(&control.slot.to_string(), frame);
            match recorded.filter(|recorded| recorded.len() == own.len()) {
                Some(recorded) => recorded.clone(),
                None => own.clone(),
            }
        };
        self.values = self.pipeline.controls.iter().zip(self.values.iter()).map(value).collect();
        if let Some(names) = recording.skipped_at(frame) {
            let passes = &self.pipeline.passes;
            self.skipped = (0..passes.len()).filter(|&pass| names.contains(&passes[pass].name)).collect();
        }
    }
}
