//! `[uniforms]`: the values, sources and expressions that a project gives to uniforms.

use std::collections::BTreeMap;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Animated, Hints, Origin, Spanned};
use crate::diagnostic::{Diagnostic, Span};

/// Components in GLSL's order, matrices by column. An `f64` holds any bool, int, uint or float exactly.
pub type Value = Vec<f64>;

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// The name of a source or a resource, or else an expression. A list of expressions is one text, in brackets.
    Name(String),
    Control(Hints),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub setting: Setting,
    /// `None` for one from the command line.
    pub span: Option<Span>,
}

impl Entry {
    pub fn error(&self, message: String) -> Diagnostic {
        match &self.span {
            Some(span) => span.error(message),
            None => Diagnostic::error(format!("--set: {message}")),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Uniforms(pub BTreeMap<String, Entry>);

pub type UniformsTable = BTreeMap<Spanned<String>, UniformValue>;

/// A [`Setting`] in the form in which it is written. The form decides how a user's entry is laid over an imported one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum UniformValue {
    Name(String),
    Numbers(Numbers),
    Hints(Hints),
}

impl UniformValue {
    /// The source or the resource that it names.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Hints(hints) => hints.source.as_deref(),
            Self::Numbers(_) => None,
        }
    }

    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Name(_) => None,
            Self::Numbers(numbers) => Some(&numbers.0),
            Self::Hints(hints) => hints.value.as_deref(),
        }
    }
}

impl From<UniformValue> for Setting {
    fn from(value: UniformValue) -> Self {
        match value {
            UniformValue::Name(name) | UniformValue::Hints(Hints { source: Some(name), .. }) => Self::Name(name),
            UniformValue::Numbers(numbers) => numbers.0.into(),
            UniformValue::Hints(hints) => Self::Control(hints),
        }
    }
}

impl Uniforms {
    pub(super) fn of_table(table: &UniformsTable, origin: &Origin) -> Self {
        let entry = |(name, setting): (&Spanned<String>, &UniformValue)| {
            (name.get_ref().clone(), Entry { setting: setting.clone().into(), span: Some(origin.span(name)) })
        };
        Self(table.iter().map(entry).collect())
    }

    /// Keys of a mesh or a camera, which are tuned and saved as uniforms are.
    pub(super) fn of_keys<const N: usize>(keys: [(&str, &Option<Spanned<Animated>>); N]) -> Self {
        let entry = |(name, value): (&str, &Option<Spanned<Animated>>)| {
            Some((name.to_owned(), Entry { setting: value.as_ref()?.get_ref().clone().into(), span: None }))
        };
        Self(keys.into_iter().filter_map(entry).collect())
    }

    /// The entries that apply to `name`: its own, then its array's, which comes with the element's index.
    pub fn about(&self, name: &str) -> impl Iterator<Item = (&Entry, Option<usize>)> {
        let array = split_element(name).and_then(|(array, index)| Some((self.0.get(array)?, Some(index))));
        self.0.get(name).map(|entry| (entry, None)).into_iter().chain(array)
    }

    /// The value, keyframes or source given for `name`, without hints such as a range. `components` is its size.
    pub fn written(&self, name: &str, components: usize) -> Option<Setting> {
        self.about(name).find_map(|(entry, index)| match (&entry.setting, index) {
            (Setting::Name(_), _) => Some(entry.setting.clone()),
            (Setting::Control(hints), _) if hints.keyframes.is_some() => {
                hints.track().map(|track| Animated::Keyed(track).into())
            }
            (Setting::Control(hints), None) => hints.value.clone().map(Setting::from),
            (Setting::Control(hints), Some(index)) => {
                Some(hints.value.as_ref()?.chunks(components).nth(index)?.to_vec().into())
            }
        })
    }
}

/// `("weights", 2)` for `weights[2]`.
pub fn split_element(name: &str) -> Option<(&str, usize)> {
    let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

impl From<Value> for Setting {
    fn from(value: Value) -> Self {
        Self::Control(Hints { value: Some(value), ..Hints::default() })
    }
}

/// Numbers and bools, alone or in lists of any depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers(pub Value);

/// Converts without the noise digits of a cast, so that 0.1 stays 0.1.
pub fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = |&number: &f64| {
            let is_integer = number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX);
            if is_integer { toml::Value::Integer(number as i64) } else { toml::Value::Float(number) }
        };
        match &self.0[..] {
            [number] => written(number).serialize(serializer),
            numbers => serializer.collect_seq(numbers.iter().map(written)),
        }
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Setting::from(deserializer.deserialize_any(UniformVisitor { takes_expressions: false })?) {
            Setting::Control(Hints {
                value: Some(value),
                source: None,
                range: None,
                color: None,
                momentary: None,
                options: None,
                group: None,
                log: None,
                direction: None,
                intensity: None,
                keyframes: None,
                ease: None,
                looped: None,
            }) => Ok(Self(value)),
            _ => Err(D::Error::custom("expected a number, a bool or a list of them")),
        }
    }
}

impl<'de> Deserialize<'de> for UniformValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UniformVisitor { takes_expressions: true })
    }
}

/// An untagged enum would lose the places of errors.
struct UniformVisitor {
    takes_expressions: bool,
}

impl<'de> Visitor<'de> for UniformVisitor {
    type Value = UniformValue;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if self.takes_expressions {
            "a value, a source's name, an expression, or a table such as { value = 0.5, range = [0, 1] }"
        } else {
            "a number, a bool or a list of them"
        })
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<UniformValue, E> {
        self.visit_f64(flag.into())
    }

    fn visit_i64<E: Error>(self, whole: i64) -> Result<UniformValue, E> {
        self.visit_f64(whole as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<UniformValue, E> {
        if number.is_nan() {
            Err(E::custom("`nan` is not a value"))
        } else {
            Ok(UniformValue::Numbers(Numbers(vec![number])))
        }
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<UniformValue, E> {
        Ok(UniformValue::Name(name.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<UniformValue, A::Error> {
        let mut value = Value::new();
        if !self.takes_expressions {
            while let Some(Numbers(item)) = list.next_element()? {
                value.extend(item);
            }
            return Ok(UniformValue::Numbers(Numbers(value)));
        }
        // The items up to the last expression so far. `value` has the numbers after it.
        let mut texts = Vec::new();
        while let Some(item) = list.next_element()? {
            match item {
                UniformValue::Name(text) => {
                    texts.extend(value.drain(..).map(|number| number.to_string()).chain([text]))
                }
                UniformValue::Numbers(numbers) => value.extend(numbers.0),
                UniformValue::Hints(_) => return Err(A::Error::custom("expected a number, a bool or an expression")),
            }
        }
        if texts.is_empty() {
            return Ok(UniformValue::Numbers(Numbers(value)));
        }
        texts.extend(value.iter().map(f64::to_string));
        Ok(UniformValue::Name(format!("[{}]", texts.join(", "))))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<UniformValue, A::Error> {
        Hints::deserialize(MapAccessDeserializer::new(table)).map(UniformValue::Hints)
    }
}
