//! Records the frames that the window asks for, and replays them when the clock comes back to them.
//!
//! - In a simulation, a frame that was played before gets the inputs that it had then. An input that the user changes
//!   there replaces its own later part of the recording, and no other's.
//! - Any other project always gets the live inputs. They are recorded only while it plays.

use std::collections::HashMap;

use super::Parameters;
use crate::input::{InputRecording, Inputs, SharedRecording, Takeover};
use crate::project::{Slot, Value};
use crate::render::Request;

/// A control as the last frame saw it.
struct Seen {
    name: String,
    base: Value,
    /// In the last request, even one that was not recorded.
    requested: Value,
    value: Value,
    /// Whether the value hid its keyframes.
    is_held: bool,
}

#[derive(Default)]
pub struct Recorder {
    recording: SharedRecording,
    /// Whether it has a press or a change of a value.
    has_actions: bool,
    /// The last loop of the clock that had any.
    earlier_loop: Option<InputRecording>,
    controls: HashMap<Slot, Seen>,
    skipped: Vec<String>,
    /// The last frame, and whether the state that it started from is kept.
    last: Option<(i64, bool)>,
    was_paused: bool,
    /// Whether the recording's frame numbers have run ahead of the clock's.
    is_renumbered: bool,
}

impl Recorder {
    pub fn recording(&self) -> &SharedRecording {
        &self.recording
    }

    /// Reads what there is to save or export: this loop of the clock, unless only an earlier one was played in.
    pub fn with_performance<T>(&self, read: impl FnOnce(&InputRecording) -> T) -> T {
        match &self.earlier_loop {
            Some(earlier) if !self.has_actions => read(earlier),
            _ => read(&self.recording.lock()),
        }
    }

    /// Whether later frames than this one are recorded.
    pub fn is_behind(&self, frame: i64) -> bool {
        self.recording.lock().last_frame() > Some(frame)
    }

    pub fn restart(&mut self) {
        self.start_loop();
        self.earlier_loop = None;
    }

    /// Call when the clock has looped.
    pub fn start_loop(&mut self) {
        let finished = self.recording.lock().clear();
        if std::mem::take(&mut self.has_actions) {
            self.earlier_loop = Some(finished);
        }
        self.last = None;
    }

    /// Call after a simulation's clock has moved. A live clock does not run at an even rate, so only the recording
    /// knows which time goes with which frame.
    pub fn align(&self, parameters: &mut Parameters, is_seek: bool) {
        let (recording, clock) = (self.recording.lock(), parameters.clock());
        let frame = if is_seek { recording.frame_at(clock.time()).unwrap_or(clock.frame()) } else { clock.frame() };
        let is_recorded = frame >= 0 && recording.last_frame() >= Some(frame);
        let time = if is_recorded { recording.time_at(frame).unwrap_or(clock.time()) } else { clock.time() };
        parameters.align_clock(frame, time);
    }

    /// Takes a request with the live inputs and values, and returns the one to draw.
    pub fn record(&mut self, mut request: Request) -> Request {
        let (frame, keeps_state) = (request.inputs.frame, request.pipeline.keeps_state);
        let is_paused = request.repeatable;
        let shared = self.recording.clone();
        let mut recording = shared.lock();
        self.follow_edits(&request, &mut recording);
        if frame < 0 || is_paused && !keeps_state {
            return request;
        }
        let mut inputs = request.inputs;
        if !keeps_state {
            // A seek numbers frames by the frame rate, and a fast display or a slow clock has played more than that.
            recording.cut_at(i64::MAX, inputs.time);
            inputs.frame = recording.last_frame().map_or(frame, |last| frame.max(last + 1));
            self.is_renumbered |= inputs.frame != frame;
        } else if std::mem::take(&mut self.is_renumbered) {
            recording.cut_at(frame, inputs.time);
        }
        // Such a frame has moved the state on for good, so its recording must stay as the state saw it.
        let is_spent = keeps_state && self.last == Some((frame, false));
        if !is_spent {
            self.write(&request, &inputs, &mut recording);
        }
        if keeps_state {
            if !is_spent || recording.last_frame() > Some(frame) {
                let size = request.inputs.size;
                request.replay(&recording, frame);
                request.inputs = request.inputs.at_size(size);
            }
            request.recording = Some(self.recording.clone());
        }
        request
    }

    /// Like an edit to the code, a value that was edited in a file holds for earlier frames too. Saving a tuned value
    /// or keyframes also changes the file, but must leave the recording alone.
    fn follow_edits(&mut self, request: &Request, recording: &mut InputRecording) {
        for (control, value) in request.pipeline.controls.iter().zip(request.values.iter()) {
            let Some(seen) = self.controls.get_mut(&control.slot) else { continue };
            if seen.base != control.base && seen.requested != *value && *value == control.base {
                seen.value.clone_from(value);
                if control.track.is_none() {
                    recording.forget_value(&seen.name);
                }
            }
            seen.base.clone_from(&control.base);
            seen.requested.clone_from(value);
        }
    }

    fn write(&mut self, request: &Request, inputs: &Inputs, recording: &mut InputRecording) {
        let (pipeline, frame) = (&request.pipeline, inputs.frame);
        let (mut held, mut held_takes_over) = (Vec::new(), false);
        for (index, (control, value)) in pipeline.controls.iter().zip(request.values.iter()).enumerate() {
            if !self.controls.contains_key(&control.slot) {
                let seen = Seen {
                    name: control.slot.stored_name(),
                    base: control.base.clone(),
                    requested: value.clone(),
                    value: value.clone(),
                    is_held: false,
                };
                self.controls.insert(control.slot.clone(), seen);
            }
            let Some(seen) = self.controls.get_mut(&control.slot) else { continue };
            let is_held = request.held_tracks.contains_key(&index);
            // Going back lets go of a held value, which must not wipe it from the recording.
            let is_released =
                control.momentary && value.iter().all(|&number| number == 0.0) || seen.is_held && !is_held;
            let is_changed = (seen.value != *value || seen.is_held != is_held) && !is_released;
            if is_held {
                held.push(seen.name.clone());
                held_takes_over |= is_changed;
            }
            seen.is_held = is_held;
            self.has_actions |= is_changed;
            recording.record_value(frame, &seen.name, value, is_changed);
            seen.value.clone_from(value);
        }
        recording.record_held(frame, held, held_takes_over);
        let skipped: Vec<_> = request.skipped.iter().map(|&pass| pipeline.passes[pass].name.clone()).collect();
        // A click on a paused picture picks a pixel, and must not cost the strokes that come later.
        let moves_on = self.last.is_none_or(|(last, _)| last < frame);
        let mut mouse = inputs.mouse;
        // If that click changed no uniform, no frame was drawn for it, and it comes with this one.
        if std::mem::replace(&mut self.was_paused, request.repeatable) {
            mouse.frame_begun();
        }
        let takeover = Takeover {
            pointer: moves_on && mouse.is_pressed(),
            keyboard: moves_on && inputs.keyboard.has_new_press(),
            skipped: skipped != self.skipped,
        };
        self.has_actions |= takeover.pointer || takeover.keyboard;
        self.skipped.clone_from(&skipped);
        recording.record(inputs, skipped, takeover);
        if self.last.is_none_or(|(last, _)| last != frame) {
            self.last = Some((frame, request.repeatable || frame == 0));
        }
    }
}
