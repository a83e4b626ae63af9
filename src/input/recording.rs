//! What was played in the window, by frame: the clock, the pointer, the keys, the tuned values and the passes that
//! were switched off.
//!
//! Each of those has its own list of changes, so one can be played anew from some frame on while the others stay.

mod changes;
mod file;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::UVec2;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{Inputs, Keyboard, Mouse, elapsed};
use crate::project::{Slot, Value};
use changes::{Changes, Visit};

pub use file::StoredRecording;

/// About nine hours. The clock of later frames is taken to run evenly.
const MOST_TICKS: usize = 2_000_000;

/// The clock in one frame.
#[derive(Clone, Copy)]
struct Tick {
    frame: i64,
    time: f64,
    delta: f64,
    date: DateTime,
}

/// The mouse, with the size of the picture that it was counted in.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pointer {
    size: UVec2,
    mouse: Mouse,
}

impl Pointer {
    fn settled(mut self) -> Self {
        self.mouse.frame_begun();
        self
    }
}

fn settled(mut keyboard: Keyboard) -> Keyboard {
    keyboard.frame_begun();
    keyboard
}

#[derive(Clone, Default)]
pub struct InputRecording {
    /// The rate of frames that were never shown, as on the way to a later time.
    fps: f64,
    /// In order of frame and of time. A jump of the clock leaves a gap.
    ticks: Vec<Tick>,
    size: Changes<UVec2>,
    pointer: Changes<Pointer>,
    keyboard: Changes<Keyboard>,
    skipped: Changes<Vec<String>>,
    /// The controls whose values hide their keyframes.
    held: Changes<Vec<String>>,
    /// By [`Slot::stored_name`].
    values: BTreeMap<String, Changes<Value>>,
    /// The frame that was recorded or replayed last.
    visited: i64,
    /// The first frame of each change to the past. State that was simulated beyond it no longer holds.
    rewrites: Vec<i64>,
}

/// One recording for the thread that writes it and the renderers that read it.
#[derive(Clone, Default)]
pub struct SharedRecording(Arc<Mutex<InputRecording>>);

impl SharedRecording {
    pub fn new(recording: InputRecording) -> Self {
        Self(Arc::new(Mutex::new(recording)))
    }

    pub fn lock(&self) -> MutexGuard<'_, InputRecording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Which live inputs replace the recorded ones from this frame on.
#[derive(Clone, Copy, Default)]
pub struct Takeover {
    pub pointer: bool,
    pub keyboard: bool,
    pub skipped: bool,
}

impl InputRecording {
    pub fn last_frame(&self) -> Option<i64> {
        self.ticks.last().map(|tick| tick.frame)
    }

    /// From the first frame's time to the last one's.
    pub fn seconds(&self) -> Range<f64> {
        self.ticks.first().zip(self.ticks.last()).map_or(0.0..0.0, |(first, last)| first.time..last.time)
    }

    /// When a video of it at this rate ends. That is never past the `duration`, where the clock would start over.
    pub fn end_of_video(&self, fps: f64, duration: Option<f64>) -> f64 {
        (self.seconds().end + 1.0 / fps).min(duration.unwrap_or(f64::MAX))
    }

    /// The picture's size in the last frame.
    pub fn size(&self) -> Option<UVec2> {
        self.size.at(i64::MAX).copied()
    }

    pub fn rewrites(&self) -> &[i64] {
        &self.rewrites
    }

    /// The frame and the time that come before this index of `ticks`.
    fn before(&self, index: usize) -> (i64, f64) {
        self.ticks[..index].last().map_or((0, 0.0), |tick| (tick.frame, tick.time))
    }

    /// The frame that is nearest to a time, which may lie past the end.
    pub fn frame_at(&self, time: f64) -> Option<i64> {
        let index = self.ticks.partition_point(|tick| tick.time <= time);
        let (frame, start) = self.before(index);
        let frames_a_second = match self.ticks.get(index) {
            Some(next) if next.time > start => (next.frame - frame) as f64 / (next.time - start),
            _ => self.fps,
        };
        (!self.ticks.is_empty()).then(|| frame.saturating_add(((time - start) * frames_a_second).round() as i64))
    }

    /// Frames in a gap are spread evenly over it.
    fn tick_at(&self, frame: i64) -> Option<Tick> {
        let index = self.ticks.partition_point(|tick| tick.frame < frame);
        let near = *self.ticks.get(index).or(self.ticks.last())?;
        if near.frame == frame {
            return Some(near);
        }
        let (first, start) = self.before(index);
        let is_even = start == first as f64 / self.fps && near.time == near.frame as f64 / self.fps;
        let time = if is_even {
            frame as f64 / self.fps
        } else if near.frame > first {
            start + (near.time - start) * (frame - first) as f64 / (near.frame - first) as f64
        } else {
            start + (frame - first) as f64 / self.fps
        };
        Some(Tick { frame, time, delta: 1.0 / self.fps, date: near.date.saturating_add(elapsed(time - near.time)) })
    }

    pub fn time_at(&self, frame: i64) -> Option<f64> {
        self.tick_at(frame).map(|tick| tick.time)
    }

    /// `like` gives all that is not recorded.
    pub fn inputs_at(&self, frame: i64, like: &Inputs) -> Inputs {
        let mut inputs = like.at_frame(frame);
        if let Some(Tick { time, delta, date, .. }) = self.tick_at(frame) {
            inputs = Inputs { time, delta, date, ..inputs };
        }
        inputs.size = self.size.at(frame).copied().unwrap_or(like.size);
        if let Some(&pointer) = self.pointer.at(frame) {
            let Pointer { size, mouse } = if self.pointer.covers(frame) { pointer } else { pointer.settled() };
            inputs.mouse = if size == inputs.size { mouse } else { mouse.scaled(size, inputs.size) };
        }
        if let Some(&keyboard) = self.keyboard.at(frame) {
            inputs.keyboard = if self.keyboard.covers(frame) { keyboard } else { settled(keyboard) };
        }
        inputs
    }

    pub fn value_at(&self, name: &str, frame: i64) -> Option<&Value> {
        self.values.get(name)?.at(frame)
    }

    /// The names of the passes that were switched off.
    pub fn skipped_at(&self, frame: i64) -> Option<&Vec<String>> {
        self.skipped.at(frame)
    }

    /// The names of the controls that did not follow their keyframes.
    pub fn held_at(&self, frame: i64) -> Option<&Vec<String>> {
        self.held.at(frame)
    }

    /// The names of the values that change.
    pub fn tuned_names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter(|(_, changes)| changes.all().len() > 1).map(|(name, _)| name.as_str())
    }

    /// Whether the shaders' constants must be uniforms for it to replay.
    pub fn has_constants(&self) -> bool {
        self.values.keys().any(|name| Slot::is_name_of_constant(name))
    }

    /// Leaves a value to the project in every frame.
    pub fn forget_value(&mut self, name: &str) {
        self.values.remove(name);
    }

    /// Has every frame drawn at this size, with the pointer scaled to it.
    pub fn resize(&mut self, size: UVec2) {
        self.size = Changes::default();
        self.size.write(0, size);
    }

    /// Starts again from nothing, and returns what it held.
    pub fn clear(&mut self) -> Self {
        let mut earlier = std::mem::take(self);
        self.rewrites = std::mem::take(&mut earlier.rewrites);
        self.rewrites.push(-1);
        earlier
    }

    /// Drops the frames that do not come before this one, by number and by time.
    pub fn cut_at(&mut self, frame: i64, time: f64) {
        let kept = self.ticks.partition_point(|tick| tick.frame < frame && tick.time < time);
        if kept == self.ticks.len() {
            return;
        }
        self.ticks.truncate(kept);
        let last = self.last_frame().unwrap_or(-1);
        self.size.cut_after(last);
        self.pointer.cut_after(last);
        self.keyboard.cut_after(last);
        self.skipped.cut_after(last);
        self.held.cut_after(last);
        self.values.values_mut().for_each(|changes| changes.cut_after(last));
    }

    fn note_rewrite(&mut self, first: Option<i64>) {
        let last = self.last_frame().unwrap_or(-1);
        self.rewrites.extend(first.filter(|&first| first < last));
    }

    /// Call for each value, and then call [`Self::record`].
    pub fn record_value(&mut self, frame: i64, name: &str, value: &Value, takes_over: bool) {
        let visit = Visit { frame, previous: self.visited, takes_over };
        let rewritten = match self.values.get_mut(name) {
            Some(changes) => changes.record(visit, value, value),
            None => self.values.entry(name.into()).or_default().record(visit, value, value),
        };
        self.note_rewrite(rewritten);
    }

    /// Call before [`Self::record`]. On the way to a frame that the clock has jumped to, nothing is held.
    pub fn record_held(&mut self, frame: i64, names: Vec<String>, takes_over: bool) {
        let rewritten = self.held.record(Visit { frame, previous: self.visited, takes_over }, &names, &Vec::new());
        self.note_rewrite(rewritten);
    }

    /// Notes a frame's live inputs, where the frame is new or they take over.
    pub fn record(&mut self, inputs: &Inputs, skipped: Vec<String>, takeover: Takeover) {
        let &Inputs { frame, time, delta, date, size, mouse, keyboard, .. } = inputs;
        let previous = std::mem::replace(&mut self.visited, frame);
        let visit = |takes_over| Visit { frame, previous, takes_over };
        let pointer = Pointer { size, mouse };
        let is_resized = self.size.at(frame) != Some(&size);
        let rewritten = [
            self.size.record(visit(is_resized), &size, &size),
            self.pointer.record(visit(takeover.pointer), &pointer, &pointer.settled()),
            self.keyboard.record(visit(takeover.keyboard), &keyboard, &settled(keyboard)),
            self.skipped.record(visit(takeover.skipped), &skipped, &skipped),
        ];
        self.note_rewrite(rewritten.into_iter().flatten().min());
        if self.last_frame() < Some(frame) {
            let kept = self.ticks.partition_point(|tick| tick.time <= time);
            self.ticks.truncate(kept.min(MOST_TICKS - 1));
            self.ticks.push(Tick { frame, time, delta, date });
            self.fps = inputs.fps;
        }
    }
}
