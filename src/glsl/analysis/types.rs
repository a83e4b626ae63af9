//! The types of GLSL.

use std::fmt;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use crate::glsl::{Scalar, Type};

/// The type of a variable or an expression. A clone is cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    /// Of what has an error, and of what the analysis cannot tell. It fits everywhere.
    Unknown,
    Void,
    Numeric(Numeric),
    /// A sampler, an image or an atomic counter, by its name.
    Opaque(&'static str),
    /// A struct or an interface block.
    Struct(Arc<Struct>),
    /// With its length, if that can be worked out.
    Array(Arc<DataType>, Option<usize>),
}

/// In the order of implicit conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Component {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

/// A scalar, a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    pub component: Component,
    pub columns: u8,
    pub rows: u8,
}

#[derive(Debug)]
pub struct Struct {
    /// Empty if it has none.
    pub name: String,
    /// Its name, or else its first token. It tells the struct from others of the same name.
    pub token: usize,
    pub fields: Vec<Field>,
    /// How many structs are nested here, itself included.
    pub(super) depth: usize,
    /// False if a syntax error may have cost it a field.
    pub(super) is_whole: bool,
    indices: HashMap<String, usize>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub data_type: DataType,
    pub token: usize,
}

const SAMPLER_SHAPES: &str = "1D 2D 3D Cube 2DRect 1DArray 2DArray CubeArray Buffer 2DMS 2DMSArray";
const SHADOW_SHAPES: &str = "1D 2D Cube 2DRect 1DArray 2DArray CubeArray";

static OPAQUE_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut names = vec!["atomic_uint".to_owned()];
    for noun in ["sampler", "isampler", "usampler", "image", "iimage", "uimage"] {
        names.extend(SAMPLER_SHAPES.split(' ').map(|shape| format!("{noun}{shape}")));
    }
    names.extend(SHADOW_SHAPES.split(' ').map(|shape| format!("sampler{shape}Shadow")));
    names
});

static BUILT_IN_TYPES: LazyLock<HashMap<String, DataType>> = LazyLock::new(|| {
    use Component::*;
    let mut types = HashMap::default();
    types.insert("void".to_owned(), DataType::Void);
    types.extend(OPAQUE_NAMES.iter().map(|name| (name.clone(), DataType::Opaque(name))));
    for component in [Bool, Int, Uint, Float, Double] {
        let vectors = (1..=4).map(|rows| Numeric::vector(component, rows));
        types.extend(vectors.map(|vector| (vector.to_string(), vector.into())));
    }
    for component in [Float, Double] {
        for (columns, rows) in (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows))) {
            let matrix = Numeric { component, columns, rows };
            types.insert(matrix.to_string(), matrix.into());
            types.insert(format!("{}mat{columns}x{rows}", component.prefix()), matrix.into());
        }
    }
    types
});

impl DataType {
    pub const BOOL: Self = Self::Numeric(Numeric::vector(Component::Bool, 1));
    pub const VEC4: Self = Self::Numeric(Numeric::vector(Component::Float, 4));
    pub const INT: Self = Self::Numeric(Numeric::vector(Component::Int, 1));

    /// The built-in type of this name.
    pub fn named(name: &str) -> Option<Self> {
        BUILT_IN_TYPES.get(name).cloned()
    }

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN_TYPES.keys().map(String::as_str)
    }

    pub fn array(element: Self, length: Option<usize>) -> Self {
        if element.is_unknown() { element } else { Self::Array(element.into(), length) }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    pub fn numeric(&self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self { Some(*numeric) } else { None }
    }

    /// The same as a uniform's type, if it is a scalar, a vector or a matrix of single precision.
    pub fn value(&self) -> Option<Type> {
        let Numeric { component, columns, rows } = self.numeric()?;
        let scalar = match component {
            Component::Bool => Scalar::Bool,
            Component::Int => Scalar::Int,
            Component::Uint => Scalar::Uint,
            Component::Float => Scalar::Float,
            Component::Double => return None,
        };
        Some(Type { scalar, columns: columns.into(), rows: rows.into() })
    }

    /// What an index into it gives, and how many of those it has.
    pub fn element(&self) -> Option<(Self, Option<usize>)> {
        match self {
            Self::Array(element, length) => Some(((**element).clone(), *length)),
            Self::Numeric(whole) if whole.is_matrix() => {
                Some((Numeric::vector(whole.component, whole.rows).into(), Some(whole.columns.into())))
            }
            Self::Numeric(whole) if !whole.is_scalar() => {
                Some((Numeric::vector(whole.component, 1).into(), Some(whole.rows.into())))
            }
            _ => None,
        }
    }

    /// Itself, or the innermost element of an array.
    pub fn base(&self) -> &Self {
        if let Self::Array(element, _) = self { element.base() } else { self }
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self.base(), Self::Opaque(_))
    }

    /// Whether it may be or hold a sampler or an array with no length. Only the driver knows all the rules for those.
    pub(super) fn is_restricted(&self) -> bool {
        let may_hold_opaque = |inner: &Self| matches!(inner.base(), Self::Opaque(_) | Self::Struct(_));
        match self {
            Self::Opaque(_) | Self::Array(_, None) => true,
            Self::Array(element, _) => element.is_restricted(),
            Self::Struct(definition) => definition.fields.iter().any(|field| may_hold_opaque(&field.data_type)),
            _ => false,
        }
    }

    /// Whether the two are the same, as far as both are known.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numeric(a), Self::Numeric(b)) => a == b,
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Array(a, a_length), Self::Array(b, b_length)) => {
                a.agrees_with(b) && (a_length == b_length || a_length.is_none() || b_length.is_none())
            }
            _ => self == other,
        }
    }
}

/// The scalar, vector or matrix of single precision that has this name.
pub fn value_type(name: &str) -> Option<Type> {
    BUILT_IN_TYPES.get(name)?.value()
}

impl From<Numeric> for DataType {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

/// As GLSL spells it.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Void => f.write_str("void"),
            Self::Numeric(numeric) => numeric.fmt(f),
            Self::Opaque(name) => f.write_str(name),
            Self::Struct(definition) => f.write_str(&definition.name),
            Self::Array(..) => {
                self.base().fmt(f)?;
                let mut rest = self;
                while let Self::Array(element, length) = rest {
                    write!(f, "[{}]", length.map(|length| length.to_string()).unwrap_or_default())?;
                    rest = element;
                }
                Ok(())
            }
        }
    }
}

impl Component {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    fn prefix(self) -> &'static str {
        ["b", "i", "u", "", "d"][self as usize]
    }
}

impl Numeric {
    pub const fn vector(component: Component, rows: u8) -> Self {
        Self { component, columns: 1, rows }
    }

    pub fn of(self, component: Component) -> Self {
        Self { component, ..self }
    }

    pub fn components(self) -> usize {
        usize::from(self.columns * self.rows)
    }

    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn has_shape_of(self, other: Self) -> bool {
        self.columns == other.columns && self.rows == other.rows
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.component.prefix();
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(["bool", "int", "uint", "float", "double"][self.component as usize]),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "{prefix}mat{columns}"),
            (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}

impl Struct {
    pub(super) fn new(name: &str, token: usize) -> Self {
        Self { name: name.into(), token, fields: Vec::new(), depth: 1, is_whole: true, indices: HashMap::default() }
    }

    pub(super) fn add(&mut self, mut field: Field) {
        /// Types are dropped by recursion, so deeper ones are left unknown.
        const MAX_DEPTH: usize = 64;
        match field.data_type.base() {
            DataType::Struct(inner) if inner.depth >= MAX_DEPTH => field.data_type = DataType::Unknown,
            DataType::Struct(inner) => self.depth = self.depth.max(inner.depth + 1),
            _ => {}
        }
        self.indices.insert(field.name.clone(), self.fields.len());
        self.fields.push(field);
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.indices.get(name).map(|&index| &self.fields[index])
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.token == other.token
    }
}
