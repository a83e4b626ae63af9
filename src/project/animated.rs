//! A value that is either fixed or keyframed: a key of a mesh or a camera, or an entry of a snapshot.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::de::{Deserializer, Error};
use serde::{Deserialize, Serialize, Serializer};

use super::{Hints, Key, Numbers, Origin, Setting, Track, UniformValue, Value, widen};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub enum Animated {
    Fixed(Value),
    Keyed(Track),
}

impl Animated {
    pub fn at(&self, time: f64) -> Value {
        match self {
            Self::Fixed(value) => value.clone(),
            Self::Keyed(track) => track.value_at(time),
        }
    }

    pub fn track(&self) -> Option<&Track> {
        if let Self::Keyed(track) = self { Some(track) } else { None }
    }

    pub fn components(&self) -> usize {
        match self {
            Self::Fixed(value) => value.len(),
            Self::Keyed(track) => track.keyframes.components(),
        }
    }
}

impl<T: Into<Numbers>> From<T> for Animated {
    fn from(numbers: T) -> Self {
        Self::Fixed(numbers.into().0)
    }
}

impl From<Animated> for Setting {
    fn from(animated: Animated) -> Self {
        match animated {
            Animated::Fixed(value) => value.into(),
            Animated::Keyed(Track { keyframes, ease, looped }) => Self::Control(Hints {
                keyframes: Some(keyframes),
                ease: Some(ease),
                looped: Some(looped),
                ..Hints::default()
            }),
        }
    }
}

impl Hints {
    pub fn track(&self) -> Option<Track> {
        let (ease, looped) = (self.ease.unwrap_or_default(), self.looped.unwrap_or(false));
        Some(Track { keyframes: self.keyframes.clone()?, ease, looped })
    }
}

impl<'de> Deserialize<'de> for Animated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let has_only_keys =
            |hints: &Hints| Hints { keyframes: None, ease: None, looped: None, ..hints.clone() } == Hints::default();
        let animated = match UniformValue::deserialize(deserializer)? {
            UniformValue::Numbers(numbers) => Some(Self::Fixed(numbers.0)),
            UniformValue::Hints(hints) if has_only_keys(&hints) => hints.track().map(Self::Keyed),
            UniformValue::Hints(hints) if Hints { value: None, ..hints.clone() } == Hints::default() => {
                hints.value.map(Self::Fixed)
            }
            UniformValue::Hints(_) | UniformValue::Name(_) => None,
        };
        animated.ok_or_else(|| {
            D::Error::custom("expected a number, a list of them, or a table such as { keyframes = [[0, 1], [2, 3]] }")
        })
    }
}

impl Serialize for Animated {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fixed(value) => Numbers(value.clone()).serialize(serializer),
            Self::Keyed(track) => track.serialize(serializer),
        }
    }
}

/// What a key of a mesh or a camera is read as.
pub(super) trait Components {
    fn components(self) -> Value;
}

impl Components for f32 {
    fn components(self) -> Value {
        vec![widen(self)]
    }
}

impl Components for u32 {
    fn components(self) -> Value {
        vec![self.into()]
    }
}

impl Components for Vec3 {
    fn components(self) -> Value {
        self.to_array().map(widen).into()
    }
}

/// Reads the keys of one table, and collects the tracks of those that have keyframes.
pub(super) struct TrackReader<'a> {
    origin: &'a Origin,
    pub tracks: BTreeMap<&'static str, Track>,
}

impl<'a> TrackReader<'a> {
    pub fn new(origin: &'a Origin) -> Self {
        Self { origin, tracks: BTreeMap::new() }
    }

    /// Returns the value, or else that of the first keyframe. `convert` checks it, and every other keyframe.
    pub fn read<T: Components>(
        &mut self,
        (name, key): (&'static str, &Key<Animated>),
        expected: &str,
        convert: impl Fn(&[f32]) -> Option<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(key) = key else { return Ok(None) };
        let origin = self.origin;
        let place = if key.get_ref().track().is_some() { ", in each keyframe" } else { "" };
        let checked = |numbers: &[f64]| {
            let numbers: Vec<_> = numbers.iter().map(|&number| number as f32).collect();
            let converted = if numbers.iter().all(|number| number.is_finite()) { convert(&numbers) } else { None };
            converted.ok_or_else(|| origin.error(key, format!("expected {expected}{place}")))
        };
        match key.get_ref() {
            Animated::Fixed(value) => checked(value).map(Some),
            Animated::Keyed(track) => {
                self.tracks.insert(name, track.try_map(|value| checked(value).map(T::components))?);
                checked(&track.keyframes.rows()[0][1..]).map(Some)
            }
        }
    }
}
