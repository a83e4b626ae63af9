//! A value that follows the clock.

use schemars::JsonSchema;
use serde::de::{Deserializer, Error};
use serde::{Deserialize, Serialize};

use super::uniforms::Numbers;

/// Rows of a time and then a value, in order of time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Keyframes(Vec<Vec<f64>>);

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ease {
    Step,
    #[default]
    Linear,
    Smooth,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub keyframes: Keyframes,
    pub ease: Ease,
    pub looped: bool,
}

impl<'de> Deserialize<'de> for Keyframes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows: Vec<_> = Vec::<Numbers>::deserialize(deserializer)?.into_iter().map(|row| row.0).collect();
        let fits = |row: &Vec<f64>| row.len() > 1 && row.len() == rows[0].len() && row.iter().all(|n| n.is_finite());
        if rows.is_empty() || !rows.iter().all(fits) {
            return Err(D::Error::custom("keyframes are a time and a value each, as in [[0, 0.5], [2, 1]]"));
        }
        if !rows.is_sorted_by(|a, b| a[0] <= b[0]) {
            return Err(D::Error::custom("keyframes must be in order of time"));
        }
        Ok(Self(rows))
    }
}

impl Keyframes {
    pub fn rows(&self) -> &[Vec<f64>] {
        &self.0
    }

    pub fn components(&self) -> usize {
        self.0[0].len() - 1
    }
}

impl Track {
    /// The first and the last value hold beyond the ends. A loop runs from 0 to the last keyframe.
    pub fn at(&self, time: f64) -> [f64; 16] {
        let rows = &self.keyframes.0;
        let end = rows[rows.len() - 1][0];
        let time = if self.looped && end > 0.0 { time.rem_euclid(end) } else { time };
        let next = rows.partition_point(|row| row[0] <= time);
        let (from, to) = (&rows[next.saturating_sub(1)], &rows[next.min(rows.len() - 1)]);
        let share = if to[0] > from[0] { (time - from[0]) / (to[0] - from[0]) } else { 0.0 };
        let share = match self.ease {
            Ease::Step => 0.0,
            Ease::Linear => share,
            Ease::Smooth => share * share * (3.0 - 2.0 * share),
        };
        std::array::from_fn(|index| from.get(index + 1).map_or(0.0, |from| from + (to[index + 1] - from) * share))
    }
}
