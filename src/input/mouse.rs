//! The pointer, in pixels from the bottom left.

use glam::{UVec2, Vec2, Vec4};
use serde::{Deserialize, Serialize};

/// Saved recordings hold its fields by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mouse {
    pub hover: Vec2,
    /// How far it has moved since the last frame began.
    delta: Vec2,
    dragged_to: Vec2,
    pressed_at: Vec2,
    held: bool,
    pub right_held: bool,
    /// Whether the pointer has been over the picture yet.
    entered: bool,
    /// No frame has seen this press yet. It outlasts the release, so a quick click is never lost.
    fresh_press: bool,
}

impl Mouse {
    pub fn held_at(place: Vec2) -> Self {
        Self { hover: place, dragged_to: place, pressed_at: place, held: true, entered: true, ..Self::default() }
    }

    /// The same places in a picture of another size. They need not be whole pixels there.
    pub fn scaled(self, from: UVec2, to: UVec2) -> Self {
        let [hover, delta, dragged_to, pressed_at] = [self.hover, self.delta, self.dragged_to, self.pressed_at]
            .map(|place| (place.as_dvec2() * to.as_dvec2() / from.as_dvec2()).as_vec2());
        Self { hover, delta, dragged_to, pressed_at, ..self }
    }

    pub fn is_held(&self) -> bool {
        self.held
    }

    /// Whether a button is down, or was clicked since the last frame.
    pub fn is_pressed(&self) -> bool {
        self.held || self.right_held || self.fresh_press
    }

    pub fn has_entered(&self) -> bool {
        self.entered
    }

    pub fn delta(&self) -> Vec2 {
        self.delta
    }

    pub fn move_to(&mut self, place: Vec2) {
        if self.entered {
            self.delta += place - self.hover;
        }
        self.entered = true;
        self.hover = place;
        if self.held {
            self.dragged_to = place;
        }
    }

    pub fn press(&mut self, place: Vec2) {
        self.move_to(place);
        *self = Self { fresh_press: true, delta: self.delta, right_held: self.right_held, ..Self::held_at(place) };
    }

    pub fn release(&mut self) {
        self.held = false;
    }

    pub fn frame_begun(&mut self) {
        self.fresh_press = false;
        self.delta = Vec2::ZERO;
    }

    /// Shadertoy's `iMouse`.
    pub fn drag(&self) -> Vec4 {
        let signed = |positive: bool, length: f32| if positive { length } else { 0.0 - length };
        let (down, at) = (self.held || self.fresh_press, self.pressed_at);
        Vec4::from((self.dragged_to, signed(down, at.x), signed(self.fresh_press, at.y)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{vec2, vec4};

    #[test]
    fn a_drag_follows_shadertoys_rules() {
        let mut mouse = Mouse::default();
        mouse.move_to(vec2(9.0, 9.0));
        assert_eq!(mouse.drag(), Vec4::ZERO);
        mouse.press(vec2(1.0, 2.0));
        assert_eq!(mouse.drag(), vec4(1.0, 2.0, 1.0, 2.0));
        mouse.frame_begun();
        mouse.move_to(vec2(3.0, 4.0));
        assert_eq!(mouse.drag(), vec4(3.0, 4.0, 1.0, -2.0));
        mouse.release();
        mouse.move_to(vec2(5.0, 6.0));
        assert_eq!(mouse.drag(), vec4(3.0, 4.0, -1.0, -2.0));
    }
}
