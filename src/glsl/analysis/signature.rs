//! What a function takes and returns, and how well arguments fit it.

use super::language::{Conversion, Language};
use super::types::DataType;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub returns: DataType,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub direction: Direction,
    pub data_type: DataType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

impl Parameter {
    pub(super) fn conversion(&self, argument: &DataType, language: &Language) -> Conversion {
        match self.direction {
            Direction::In => language.conversion(argument, &self.data_type),
            Direction::Out => language.conversion(&self.data_type, argument),
            Direction::InOut if argument.agrees_with(&self.data_type) => Conversion::Exact,
            Direction::InOut => Conversion::Impossible,
        }
    }
}

impl Signature {
    pub fn types(&self) -> impl Iterator<Item = &DataType> {
        self.parameters.iter().map(|parameter| &parameter.data_type)
    }

    /// Whether a call cannot tell the two apart.
    pub(super) fn takes_the_same_as(&self, other: &Self) -> bool {
        self.types().eq(other.types())
    }

    /// Whether all its parameters' types, and their lengths, are known.
    pub(super) fn is_known(&self) -> bool {
        self.types().all(|data_type| !matches!(data_type, DataType::Unknown | DataType::Array(_, None)))
    }

    /// As in `mix(vec3, vec3, float)`.
    pub fn show(&self, name: &str) -> String {
        let shown = |parameter: &Parameter| {
            format!("{}{}", ["", "out ", "inout "][parameter.direction as usize], parameter.data_type)
        };
        format!("{name}({})", self.parameters.iter().map(shown).collect::<Vec<_>>().join(", "))
    }
}
