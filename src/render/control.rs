//! The uniforms that the panel lists.

use super::sources;
use crate::glsl::{Scalar, Type};
use crate::input::Inputs;
use crate::project::{Builtin, Setting, Slot, Value};

/// A uniform that the user can tune.
#[derive(Clone, Debug)]
pub struct Control {
    pub slot: Slot,
    pub kind: Type,
    /// Its value until it is tuned.
    pub base: Value,
    pub range: Option<[f64; 2]>,
    pub color: bool,
    /// What the project file says in its slot.
    pub written: Option<Setting>,
}

/// A uniform that a built-in source feeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub name: String,
    pub kind: Type,
    pub source: Builtin,
}

impl Shown {
    pub fn value(&self, inputs: &Inputs) -> Value {
        sources::value(self.source, self.kind, inputs)[..self.kind.components()].to_vec()
    }
}

impl Control {
    /// The nearest value that a component of this type can hold. A float comes out as the shortest
    /// decimal that stands for it, so that it is the same once saved and read again.
    pub fn nearest(kind: Type, number: f64) -> f64 {
        match kind.scalar {
            Scalar::Bool => f64::from(number != 0.0),
            Scalar::Int => (number.round() as i32).into(),
            Scalar::Uint => (number.round() as u32).into(),
            Scalar::Float => (number as f32).to_string().parse().unwrap_or(number),
        }
    }
}
