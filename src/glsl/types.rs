//! The types that a uniform can have.

use std::fmt;

use crate::project::{Dimension, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub columns: usize,
    pub rows: usize,
}

impl Type {
    pub const fn vector(scalar: Scalar, rows: usize) -> Self {
        Self { scalar, columns: 1, rows }
    }

    pub const fn matrix(columns: usize, rows: usize) -> Self {
        Self { scalar: Scalar::Float, columns, rows }
    }

    pub fn components(self) -> usize {
        self.columns * self.rows
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, prefix) = (["bool", "int", "uint", "float"][self.scalar as usize], self.scalar.prefix());
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(name),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "mat{columns}"),
            (columns, rows) => write!(f, "mat{columns}x{rows}"),
        }
    }
}

impl Scalar {
    /// What a shader reads from this format, and writes to it.
    pub fn of(format: Format) -> Self {
        match (format.is_integer(), format.is_signed()) {
            (false, _) => Self::Float,
            (true, true) => Self::Int,
            (true, false) => Self::Uint,
        }
    }

    /// `None` for a name that a macro hides.
    pub fn of_type(name: &str) -> Option<Self> {
        match name.trim_end_matches(['2', '3', '4']) {
            "float" | "vec" => Some(Self::Float),
            "int" | "ivec" => Some(Self::Int),
            "uint" | "uvec" => Some(Self::Uint),
            _ => None,
        }
    }

    /// The number that these 32 bits stand for.
    pub fn of_bits(self, bits: u32) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits).into(),
            Self::Int => (bits as i32).into(),
            Self::Uint | Self::Bool => bits.into(),
        }
    }

    pub fn prefix(self) -> &'static str {
        ["b", "i", "u", ""][self as usize]
    }
}

/// The type of a sampler or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    pub usage: Usage,
    pub scalar: Scalar,
    pub dimension: Dimension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Sampler,
    /// A sampler that compares depth.
    Shadow,
    Image,
}

impl fmt::Display for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, ending) = [("sampler", ""), ("sampler", "Shadow"), ("image", "")][self.usage as usize];
        write!(f, "{}{noun}{}{ending}", self.scalar.prefix(), self.dimension.suffix())
    }
}
