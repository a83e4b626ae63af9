//! A value that follows the clock.

use schemars::JsonSchema;
use serde::de::{Deserializer, Error};
use serde::{Deserialize, Serialize};

use super::uniforms::{Numbers, Value};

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
    /// A curve that passes through its keys without stopping.
    Spline,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Track {
    /// Each is a time and a value.
    pub keyframes: Keyframes,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub ease: Ease,
    /// Whether it repeats, from time 0 to the last keyframe.
    #[serde(default, rename = "loop", skip_serializing_if = "super::is_default")]
    pub looped: bool,
}

/// A track between two keys, as a polynomial in the share of the way from `start` to `end`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Piece {
    pub start: f64,
    pub end: f64,
    /// The coefficients, lowest power first.
    pub cubic: [Value; 4],
}

impl<'de> Deserialize<'de> for Keyframes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows: Vec<_> = Vec::<Numbers>::deserialize(deserializer)?.into_iter().map(|row| row.0).collect();
        if rows.is_empty() || rows.iter().any(|row| row.len() < 2 || row.iter().any(|number| !number.is_finite())) {
            return Err(D::Error::custom("keyframes are a time and a value each, as in [[0, 0.5], [2, 1]]"));
        }
        for (before, key) in rows.iter().zip(&rows[1..]) {
            let (earlier, time) = (before[0], key[0]);
            if time < earlier {
                let cause = format!("keyframes must be in order of time, but {time} comes after {earlier}");
                return Err(D::Error::custom(cause));
            }
            if key.len() != before.len() {
                let cause = format!(
                    "keyframes must have values of one length, but it is {} at time {earlier} and {} at time {time}",
                    before.len() - 1,
                    key.len() - 1
                );
                return Err(D::Error::custom(cause));
            }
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

impl Ease {
    pub const ALL: [Self; 4] = [Self::Step, Self::Linear, Self::Smooth, Self::Spline];

    pub fn name(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Linear => "linear",
            Self::Smooth => "smooth",
            Self::Spline => "spline",
        }
    }
}

impl Track {
    pub fn with_one_key(time: f64, value: &[f64], ease: Ease) -> Self {
        Self { keyframes: Keyframes(vec![[&[time], value].concat()]), ease, looped: false }
    }

    /// The time of the last key.
    pub fn end(&self) -> f64 {
        self.keyframes.0[self.keyframes.0.len() - 1][0]
    }

    /// After how long it repeats, if it does.
    pub fn period(&self) -> Option<f64> {
        Some(self.end()).filter(|&end| self.looped && end > 0.0)
    }

    /// The first and the last value hold beyond the ends. A loop runs from 0 to the last keyframe.
    pub fn at(&self, time: f64) -> [f64; 16] {
        let time = self.period().map_or(time, |period| time.rem_euclid(period));
        let next = self.keyframes.0.partition_point(|row| row[0] <= time) + self.lead_in();
        let (start, from) = self.key(next.saturating_sub(1));
        let mut value = [0.0; 16];
        for (component, (number, held)) in value.iter_mut().zip(from).enumerate() {
            *number = if next == 0 || next == self.count() {
                *held
            } else {
                let share = (time - start) / (self.key(next).0 - start);
                self.cubic(next - 1, component).iter().rfold(0.0, |sum, coefficient| sum * share + coefficient)
            };
        }
        value
    }

    /// The same, with only its own components.
    pub fn value_at(&self, time: f64) -> Value {
        self.at(time).into_iter().take(self.keyframes.components()).collect()
    }

    /// In order of time. Two keys at one time make a cut, and have no piece between them.
    pub fn pieces(&self) -> Vec<Piece> {
        let piece = |index: usize| {
            let power = |power| (0..self.keyframes.components()).map(|at| self.cubic(index, at)[power]).collect();
            Piece { start: self.key(index).0, end: self.key(index + 1).0, cubic: std::array::from_fn(power) }
        };
        (0..self.count() - 1).filter(|&index| self.length(index) > 0.0).map(piece).collect()
    }

    /// 1 if it is a looped spline that starts late. Its last key then also stands at time 0, which closes the gap.
    fn lead_in(&self) -> usize {
        usize::from(self.ease == Ease::Spline && self.period().is_some() && self.keyframes.0[0][0] > 0.0)
    }

    fn count(&self) -> usize {
        self.keyframes.0.len() + self.lead_in()
    }

    fn key(&self, index: usize) -> (f64, &[f64]) {
        let rows = &self.keyframes.0;
        match index.checked_sub(self.lead_in()) {
            Some(row) => (rows[row][0], &rows[row][1..]),
            None => (0.0, &rows[rows.len() - 1][1..]),
        }
    }

    /// The time from a key to the next.
    fn length(&self, index: usize) -> f64 {
        self.key(index + 1).0 - self.key(index).0
    }

    fn change(&self, index: usize, component: usize) -> f64 {
        self.key(index + 1).1[component] - self.key(index).1[component]
    }

    fn cubic(&self, index: usize, component: usize) -> [f64; 4] {
        let (from, change) = (self.key(index).1[component], self.change(index, component));
        let [leaving, arriving] = match self.ease {
            Ease::Step => return [from, 0.0, 0.0, 0.0],
            Ease::Linear => return [from, change, 0.0, 0.0],
            Ease::Smooth => [0.0; 2],
            Ease::Spline => [index, index + 1].map(|key| self.velocity(key, component) * self.length(index)),
        };
        [from, leaving, 3.0 * change - 2.0 * leaving - arriving, leaving + arriving - 2.0 * change]
    }

    /// As in a Catmull-Rom spline, it is the mean velocity of the pieces on both sides of the key. The two ends are
    /// neighbours if the track loops, or ends where it began.
    fn velocity(&self, key: usize, component: usize) -> f64 {
        let last = self.count() - 1;
        let is_closed = self.period().is_some() || self.key(0).1 == self.key(last).1;
        let before = if key > 0 { Some(key - 1) } else { is_closed.then_some(last - 1) };
        let after = if key < last { Some(key) } else { is_closed.then_some(0) };
        let sides = [before, after].into_iter().flatten().filter(|&side| self.length(side) > 0.0);
        sides.clone().map(|side| self.change(side, component)).sum::<f64>()
            / sides.map(|side| self.length(side)).sum::<f64>()
    }

    /// A key that is at most `slack` seconds away gets the value, and keeps its time.
    pub fn set_key(&mut self, time: f64, value: &[f64], slack: f64) {
        let rows = &mut self.keyframes.0;
        match rows.iter_mut().rfind(|row| (row[0] - time).abs() <= slack) {
            Some(row) => *row = [&row[..1], value].concat(),
            None => rows.insert(rows.partition_point(|row| row[0] < time), [&[time], value].concat()),
        }
    }

    /// It stops at its neighbours, so the keys stay in order.
    pub fn move_key(&mut self, index: usize, time: f64) {
        let rows = &mut self.keyframes.0;
        let earliest = index.checked_sub(1).map_or(f64::MIN, |before| rows[before][0]);
        let latest = rows.get(index + 1).map_or(f64::MAX, |after| after[0]);
        rows[index][0] = time.clamp(earliest, latest);
    }

    /// `None` if that was the only one.
    pub fn without_key(mut self, index: usize) -> Option<Self> {
        self.keyframes.0.remove(index);
        (!self.keyframes.0.is_empty()).then_some(self)
    }

    /// `convert` must give values of one length.
    pub fn try_map<E>(&self, mut convert: impl FnMut(&[f64]) -> Result<Value, E>) -> Result<Self, E> {
        let rows = self.keyframes.0.iter().map(|row| Ok([vec![row[0]], convert(&row[1..])?].concat()));
        Ok(Self { keyframes: Keyframes(rows.collect::<Result<_, E>>()?), ..*self })
    }

    /// As a person would write it. A long list has a line for each key.
    pub fn to_toml(&self) -> toml_edit::Value {
        const MOST_IN_A_LINE: usize = 2;
        let number = |&number: &f64| {
            let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
            if is_whole { toml_edit::Value::from(number as i64) } else { number.into() }
        };
        let key = |row: &Vec<f64>| {
            let value = if row.len() == 2 { number(&row[1]) } else { row[1..].iter().map(number).collect() };
            [number(&row[0]), value].into_iter().collect::<toml_edit::Value>()
        };
        let mut keys: toml_edit::Array = self.keyframes.0.iter().map(key).collect();
        if keys.len() > MOST_IN_A_LINE {
            keys.iter_mut().for_each(|key| key.decor_mut().set_prefix("\n  "));
            keys.set_trailing_comma(true);
            keys.set_trailing("\n");
        }
        let mut table = toml_edit::InlineTable::new();
        table.insert("keyframes", keys.into());
        if self.ease != Ease::default() {
            table.insert("ease", self.ease.name().into());
        }
        if self.looped {
            table.insert("loop", true.into());
        }
        table.into()
    }
}
