//! How a value of any type becomes words in a shader, and a value again outside it.

use serde_json::Value;

use crate::glsl::analysis::{Component, DataType};
use crate::glsl::{Scalar, Type};

const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum ValueShape {
    Value(Type),
    /// A vector or a matrix of them is an array.
    Double,
    Struct(Vec<(String, ValueShape)>),
    Array(Box<ValueShape>, usize),
}

impl ValueShape {
    pub const EMPTY: Self = Self::Struct(Vec::new());

    /// `None` for what has more than `most` words, or holds a sampler or an array of unknown length.
    pub(super) fn of(data_type: &DataType, most: usize) -> Option<Self> {
        Self::within(data_type, &mut { most }, 0)
    }

    fn within(data_type: &DataType, room: &mut usize, depth: usize) -> Option<Self> {
        match data_type {
            _ if depth > MAX_DEPTH => None,
            DataType::Array(..) => Self::of_elements(data_type, room, depth),
            DataType::Numeric(kind) if kind.component == Component::Double => {
                if !kind.is_scalar() {
                    return Self::of_elements(data_type, room, depth);
                }
                *room = room.checked_sub(Self::Double.words())?;
                Some(Self::Double)
            }
            DataType::Struct(definition) => {
                let fields = definition.fields.iter();
                let fields =
                    fields.map(|field| Some((field.name.clone(), Self::within(&field.data_type, room, depth + 1)?)));
                fields.collect::<Option<_>>().map(Self::Struct)
            }
            _ => {
                let value = data_type.value()?;
                *room = room.checked_sub(value.components())?;
                Some(Self::Value(value))
            }
        }
    }

    fn of_elements(whole: &DataType, room: &mut usize, depth: usize) -> Option<Self> {
        let (element, length) = whole.element()?;
        let (element, length) = (Self::within(&element, &mut { *room }, depth + 1)?, length?);
        *room = room.checked_sub(element.words().max(1).checked_mul(length)?)?;
        Some(Self::Array(element.into(), length))
    }

    pub(super) fn has_double(&self) -> bool {
        match self {
            Self::Value(_) => false,
            Self::Double => true,
            Self::Struct(members) => members.iter().any(|(_, member)| member.has_double()),
            Self::Array(element, _) => element.has_double(),
        }
    }

    pub fn words(&self) -> usize {
        match self {
            Self::Double => 2,
            Self::Value(kind) => kind.components(),
            Self::Struct(members) => members.iter().map(|(_, member)| member.words()).sum(),
            Self::Array(element, length) => element.words() * length,
        }
    }

    /// A `uint` expression for each word of the value at `path`.
    pub(super) fn reads(&self, path: &str) -> Vec<String> {
        match self {
            Self::Value(kind) => {
                let bits = if kind.scalar == Scalar::Float { "floatBitsToUint" } else { "uint" };
                let read = |at: usize| match (kind.columns, kind.rows) {
                    (1, 1) => format!("{bits}({path})"),
                    (1, _) => format!("{bits}({path}[{at}])"),
                    (_, rows) => format!("{bits}({path}[{}][{}])", at / rows, at % rows),
                };
                (0..kind.components()).map(read).collect()
            }
            Self::Double => ["x", "y"].map(|half| format!("unpackDouble2x32({path}).{half}")).into(),
            Self::Struct(members) => {
                members.iter().flat_map(|(name, member)| member.reads(&format!("{path}.{name}"))).collect()
            }
            Self::Array(element, length) => {
                (0..*length).flat_map(|at| element.reads(&format!("{path}[{at}]"))).collect()
            }
        }
    }

    /// A vector is a list, a matrix a list of columns, and a struct an object.
    pub fn read(&self, words: &mut impl Iterator<Item = u32>) -> Value {
        match self {
            Self::Value(kind) if kind.components() == 1 => match (kind.scalar, words.next().unwrap_or(0)) {
                (Scalar::Bool, bits) => (bits != 0).into(),
                (Scalar::Float, bits) => number(f32::from_bits(bits)),
                (scalar, bits) => (scalar.of_bits(bits) as i64).into(),
            },
            Self::Value(kind) => {
                let (count, rows) = if kind.is_matrix() { (kind.columns, kind.rows) } else { (kind.rows, 1) };
                (0..count).map(|_| Self::Value(Type::vector(kind.scalar, rows)).read(words)).collect()
            }
            Self::Double => {
                let [low, high] = [words.next(), words.next()].map(|word| u64::from(word.unwrap_or(0)));
                number(f64::from_bits((high << 32) | low))
            }
            Self::Struct(members) => {
                members.iter().map(|(name, member)| (super::as_written(name), member.read(words))).collect()
            }
            Self::Array(element, length) => (0..*length).map(|_| element.read(words)).collect(),
        }
    }
}

/// With the fewest digits that give the same float. JSON has no word for some.
fn number(value: impl std::fmt::Debug) -> Value {
    let text = format!("{value:?}").to_lowercase();
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map_or(text.into(), Value::from)
}
