//! The uniforms that the panel lists.

use crate::glsl::{Scalar, Type};

use crate::project::{Builtin, Setting, Slot, Value};

/// A uniform, or a key of a mesh or a camera, that the user can tune.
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
    /// Whether `base` was worked out rather than given, so that a change of it is no edit of this value.
    pub derived: bool,
    /// The passes that it feeds, if it is a uniform.
    pub passes: Vec<String>,
}

/// A uniform that a built-in source feeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub name: String,
    pub kind: Type,
    pub source: Builtin,
    /// False if only a default shader has it.
    pub listed: bool,
    pub(super) camera: Option<usize>,
    /// The first that reads it.
    pub(super) draw: usize,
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
