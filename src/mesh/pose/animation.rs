//! Keyframed translations, rotations, scales and morph weights, interpolated as glTF defines.

use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::Transform;

#[derive(Clone, Debug)]
pub struct Animation {
    pub channels: Vec<Channel>,
    /// The seconds after which it loops.
    pub duration: f64,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub property: Property,
    pub interpolation: Interpolation,
    /// In seconds. There is at least one, and none is less than the one before.
    pub times: Vec<f32>,
    /// The property's components at each time. A spline has its in-tangent before them, and its out-tangent after.
    pub values: Vec<f32>,
}

/// Of a node, by its index, or some of the skeleton's morph weights.
#[derive(Clone, Debug)]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weights(Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Property {
    fn components(&self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Weights(weights) => weights.len(),
        }
    }
}

impl Animation {
    /// Overwrites what it animates with the values at `time` on the clock.
    pub(super) fn apply(&self, time: f64, transforms: &mut [Transform], weights: &mut [f32]) {
        // Keys are rounded to 32 bits. A frame that is meant to fall on one must not fall just short of it.
        let time = time + time.abs() * f64::from(f32::EPSILON);
        let time = if self.duration > 0.0 { time.rem_euclid(self.duration) } else { 0.0 };
        for channel in &self.channels {
            let span = channel.span_at(time);
            let vector = || Vec3::from(std::array::from_fn(|axis| channel.component(span, axis)));
            match &channel.property {
                Property::Translation(node) => transforms[*node].translation = vector(),
                Property::Scale(node) => transforms[*node].scale = vector(),
                Property::Rotation(node) => transforms[*node].rotation = channel.rotation(span),
                Property::Weights(range) => {
                    for (nth, weight) in weights[range.clone()].iter_mut().enumerate() {
                        *weight = channel.component(span, nth);
                    }
                }
            }
        }
    }
}

/// Two keys, and how far a time lies from the first to the second.
#[derive(Clone, Copy)]
struct KeySpan {
    before: usize,
    after: usize,
    share: f32,
}

impl Channel {
    /// Says why it cannot be played.
    pub fn check(&self) -> Result<(), &'static str> {
        let per_key = self.property.components() * if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if self.times.is_empty() || self.values.len() != self.times.len() * per_key {
            return Err("its times and its values differ in number");
        }
        if !self.times.iter().all(|time| time.is_finite()) || !self.times.is_sorted() {
            return Err("its times do not rise");
        }
        Ok(())
    }

    fn span_at(&self, time: f64) -> KeySpan {
        let passed = self.times.partition_point(|&key| f64::from(key) <= time);
        let before = passed.saturating_sub(1);
        if passed == 0 || passed == self.times.len() || self.interpolation == Interpolation::Step {
            return KeySpan { before, after: before, share: 0.0 };
        }
        let [start, end] = [before, passed].map(|key| f64::from(self.times[key]));
        KeySpan { before, after: passed, share: ((time - start) / (end - start)) as f32 }
    }

    fn component(&self, KeySpan { before, after, share }: KeySpan, axis: usize) -> f32 {
        let stored = |row: usize| self.values[row * self.property.components() + axis];
        if self.interpolation != Interpolation::CubicSpline {
            return stored(before) + share * (stored(after) - stored(before));
        }
        let seconds = self.times[after] - self.times[before];
        let rest = 1.0 - share;
        let start = stored(3 * before + 1) * (1.0 + 2.0 * share) + seconds * share * stored(3 * before + 2);
        let end = stored(3 * after + 1) * (1.0 + 2.0 * rest) - seconds * rest * stored(3 * after);
        rest * rest * start + share * share * end
    }

    fn rotation(&self, span: KeySpan) -> Quat {
        let at = |span| unit_rotation(std::array::from_fn(|axis| self.component(span, axis)));
        if self.interpolation != Interpolation::Linear {
            return at(span);
        }
        let [start, end] = [span.before, span.after].map(|key| at(KeySpan { before: key, after: key, share: 0.0 }));
        start.slerp(end, span.share)
    }
}

/// Files hold rounded quaternions, which would scale a little.
pub fn unit_rotation(components: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(components).normalize_or(Vec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_spline_through_points_of_a_cubic_is_that_cubic(
            [a, b, c] in prop::array::uniform3(-2.0..2.0f32),
            middle in 0.1..1.9f32,
            time in 0.0..1.99f32,
            loops in 0..4u8,
        ) {
            let value = |t: f32| ((a * t + b) * t + c) * t;
            let slope = |t: f32| (3.0 * a * t + 2.0 * b) * t + c;
            let times = vec![0.0, middle, 2.0];
            let values = times.iter().flat_map(|&t| [slope(t), value(t), slope(t)]).collect();
            let channel =
                Channel { property: Property::Weights(0..1), interpolation: Interpolation::CubicSpline, times, values };
            let mut weights = [0.0];
            let clock = f64::from(time) + 2.0 * f64::from(loops);
            Animation { channels: vec![channel], duration: 2.0 }.apply(clock, &mut [], &mut weights);
            prop_assert!((weights[0] - value(time)).abs() < 1e-3);
        }
    }
}
