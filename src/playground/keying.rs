//! The commands that set and remove keyframes.

use std::convert::Infallible;

use super::Parameters;
use super::command::check_value;
use crate::glsl::Scalar;
use crate::project::{Animated, Ease, Track};
use crate::render::{Control, Pipeline, SceneCamera};

/// A time that reads well in a file. It is rounded down, so that a key has begun at the frame where it was set.
pub fn key_time(time: f64) -> f64 {
    (time * 1e4 + 1e-6).floor() / 1e4
}

fn usual_ease(control: &Control) -> Ease {
    match control.kind.scalar {
        Scalar::Float if control.slot.table.holds_uniforms() => Ease::Linear,
        Scalar::Float => Ease::Spline,
        Scalar::Bool | Scalar::Int | Scalar::Uint => Ease::Step,
    }
}

impl Parameters {
    /// The index of the control's key in the frame that the clock is at.
    pub fn key_now(&self, control: &Control) -> Option<usize> {
        let is_now = |key: &Vec<f64>| (key[0] - key_time(self.clock.intended_time())).abs() <= self.key_slack();
        self.tuning.track(control)?.keyframes.rows().iter().rposition(is_now)
    }

    fn key_slack(&self) -> f64 {
        0.49 / self.clock.fps()
    }

    /// Its keyframes, or the value that is held in their place.
    pub(super) fn shown(&self, control: &Control) -> Animated {
        self.tuning.held(control).cloned().map_or_else(|| self.tuning.animated(control), Animated::Fixed)
    }

    pub(super) fn assign(&mut self, control: &Control, animated: Animated) -> Result<(), String> {
        let animated = match animated {
            Animated::Fixed(value) => {
                check_value(control, &value)?;
                Animated::Fixed(value.into_iter().map(|number| Control::nearest(control.kind, number)).collect())
            }
            Animated::Keyed(track) => {
                track.keyframes.rows().iter().try_for_each(|key| check_value(control, &key[1..]))?;
                Animated::Keyed(track)
            }
        };
        if !control.momentary {
            self.tuning.assign(control, animated);
        }
        Ok(())
    }

    pub(super) fn reset(&mut self, control: &Control) {
        let is_held = self.tuning.held(control).is_some();
        self.tuning.assign(control, if is_held { self.tuning.animated(control) } else { control.untuned() });
    }

    pub(super) fn add_key(&mut self, control: &Control, pipeline: &Pipeline) {
        let time = key_time(self.clock.intended_time());
        let value = self.tuning.value_at(control, self.clock.intended_time());
        let value: Vec<_> = value.into_iter().map(|number| Control::nearest(control.kind, number)).collect();
        let mut track = self
            .tuning
            .track(control)
            .cloned()
            .unwrap_or_else(|| Track::with_one_key(time, &value, usual_ease(control)));
        track.set_key(time, &value, self.key_slack());
        // The clock stands still while nothing depends on it, and the first key must not set it off.
        if !self.moves(pipeline) {
            self.clock.playing = false;
        }
        // A keyframe must be finite, so an infinite value gets none.
        let _ = self.assign(control, Animated::Keyed(track));
    }

    /// A part of the view that gets its first key also gets one at each key of the other parts, with the value
    /// that the files give. So the views that are keyed already stay as they were.
    pub(super) fn key_view(&mut self, rig: &SceneCamera, pipeline: &Pipeline) {
        let parts: Vec<_> = rig.controls.iter().flatten().map(|&control| &pipeline.controls[control]).collect();
        let keyed = parts.iter().find_map(|part| self.tuning.track(part)).cloned();
        for part in parts {
            if let Some(keyed) = &keyed
                && self.tuning.track(part).is_none()
            {
                let value = self.value(part);
                let Ok(still) = keyed.try_map(|_| Ok::<_, Infallible>(part.base.clone()));
                self.tuning.assign(part, Animated::Keyed(still));
                self.tuning.set(part, &value);
            }
            self.add_key(part, pipeline);
        }
    }

    /// A fixed value is held over a control's keys, as if it were tuned, so that it can be keyed and loses none.
    pub(super) fn recall(&mut self, control: &Control, animated: &Animated) -> Result<(), String> {
        match animated {
            Animated::Fixed(value) if self.tuning.track(control).is_some() => {
                check_value(control, value)?;
                self.tuning.set(control, value);
                Ok(())
            }
            _ => self.assign(control, animated.clone()),
        }
    }

    pub(super) fn remove_key(&mut self, control: &Control, index: usize) -> Result<(), String> {
        let found = self.tuning.track(control).filter(|track| index < track.keyframes.rows().len());
        let track = found.ok_or_else(|| format!("`{}` has no such key", control.slot))?.clone();
        let value = Animated::Fixed(self.value(control));
        self.assign(control, track.without_key(index).map_or(value, Animated::Keyed))
    }
}
