//! A frame's inputs: everything that a picture depends on besides the project.

mod camera;
mod clock;
mod mouse;

use glam::{UVec2, Vec2};
use jiff::civil::{DateTime, date};

pub use camera::{Camera, FLAT_DEPTH, Motion};
pub use clock::Clock;
pub use mouse::Mouse;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inputs {
    /// The picture's size in its own pixels, whatever the render scale.
    pub size: UVec2,
    pub time: f64,
    pub delta: f64,
    pub frame: i64,
    pub date: DateTime,
    pub mouse: Mouse,
}

impl Inputs {
    /// The inputs of a frame drawn without a window. They owe nothing to the wall clock, so that the
    /// same command gives the same picture.
    pub fn offline(size: UVec2, time: f64, fps: f64, mouse: Option<Vec2>) -> Self {
        let elapsed = jiff::SignedDuration::try_from_secs_f64(time).unwrap_or_default();
        Self {
            size,
            time,
            delta: 1.0 / fps,
            frame: (time * fps).round() as i64,
            date: date(2000, 1, 1).at(0, 0, 0, 0).saturating_add(elapsed),
            mouse: mouse.map(Mouse::held_at).unwrap_or_default(),
        }
    }
}
