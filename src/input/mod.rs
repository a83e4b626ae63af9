//! A frame's inputs: everything that a picture depends on besides the project.

mod camera;
mod clock;
pub mod devices;
mod keyboard;
mod mouse;
mod recording;
mod remote;
mod stream;
mod webcam;

use glam::{UVec2, Vec2};
use jiff::civil::{DateTime, date};

pub use camera::{Camera, FLAT_DEPTH, Motion};
pub use clock::{Clock, looped};
pub use keyboard::Keyboard;
pub use mouse::Mouse;
pub use recording::{InputRecording, SharedRecording, StoredRecording, Takeover};
pub use remote::{Remote, listen_for_osc};
pub use stream::{Consent, Playback, Sensor, Stream};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inputs {
    /// The picture's size in its own pixels, whatever the render scale.
    pub size: UVec2,
    pub time: f64,
    pub delta: f64,
    pub frame: i64,
    /// What gives a frame its time when no clock runs.
    pub fps: f64,
    pub date: DateTime,
    pub mouse: Mouse,
    pub keyboard: Keyboard,
    pub consent: Consent,
    /// Whether they are the window's, which loads a file again when it changes.
    pub is_live: bool,
}

fn elapsed(seconds: f64) -> jiff::SignedDuration {
    jiff::SignedDuration::try_from_secs_f64(seconds).unwrap_or_default()
}

impl Inputs {
    /// The inputs of a frame drawn without a window. They owe nothing to the wall clock, so that the
    /// same command gives the same picture.
    pub fn offline(size: UVec2, time: f64, fps: f64, mouse: Option<Vec2>) -> Self {
        Self {
            size,
            time,
            delta: 1.0 / fps,
            frame: (time * fps).round() as i64,
            date: date(2000, 1, 1).at(0, 0, 0, 0).saturating_add(elapsed(time)),
            mouse: mouse.map(Mouse::held_at).unwrap_or_default(),
            fps,
            is_live: false,
            keyboard: Keyboard::default(),
            consent: Consent::default(),
        }
    }

    /// A later moment within the same frame.
    pub fn after(&self, seconds: f64) -> Self {
        Self { time: self.time + seconds, date: self.date.saturating_add(elapsed(seconds)), ..*self }
    }

    /// The inputs of another frame of the same run, such as one on the way to this one.
    pub fn at_frame(&self, frame: i64) -> Self {
        // A live clock is not tied to the count of frames.
        let time = if self.time == self.frame as f64 / self.fps || self.frame <= 0 {
            frame as f64 / self.fps
        } else {
            self.time * frame as f64 / self.frame as f64
        };
        let (mut mouse, mut keyboard) = (self.mouse, self.keyboard);
        mouse.frame_begun();
        keyboard.frame_begun();
        let date = self.date.saturating_sub(elapsed(self.time)).saturating_add(elapsed(time));
        Self { time, frame, date, mouse, keyboard, ..*self }
    }

    /// As a pass sees them that draws into a target of this size.
    pub fn at_size(&self, size: UVec2) -> Self {
        if size == self.size { *self } else { Self { size, mouse: self.mouse.scaled(self.size, size), ..*self } }
    }
}
