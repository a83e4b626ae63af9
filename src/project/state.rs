//! How a pass's fragments meet what is there: blending, depth and stencil.

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cull {
    None,
    Back,
    Front,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    Zero,
    One,
    SrcColor,
    OneMinusSrcColor,
    DstColor,
    OneMinusDstColor,
    SrcAlpha,
    OneMinusSrcAlpha,
    DstAlpha,
    OneMinusDstAlpha,
    SrcAlphaSaturate,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    #[default]
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Equation {
    pub src: Factor,
    pub dst: Factor,
    pub op: Operation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    pub color: Equation,
    pub alpha: Equation,
}

impl Blend {
    pub const NONE: Self = Self::sum(Factor::One, Factor::Zero);
    pub const PREMULTIPLIED: Self = Self::sum(Factor::One, Factor::OneMinusSrcAlpha);
    /// Replaces what is there with the colour times its alpha.
    pub const PREMULTIPLYING: Self = Self { color: Self::sum(Factor::SrcAlpha, Factor::Zero).color, ..Self::NONE };
    pub const ALPHA: Self =
        Self { color: Self::sum(Factor::SrcAlpha, Factor::OneMinusSrcAlpha).color, ..Self::PREMULTIPLIED };

    const fn sum(src: Factor, dst: Factor) -> Self {
        let equation = Equation { src, dst, op: Operation::Add };
        Self { color: equation, alpha: equation }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NamedBlend {
    None,
    Alpha,
    Premultiplied,
    Add,
    Multiply,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct BlendTable {
    pub src: Option<Factor>,
    pub dst: Option<Factor>,
    pub op: Option<Operation>,
    pub src_alpha: Option<Factor>,
    pub dst_alpha: Option<Factor>,
    pub op_alpha: Option<Operation>,
}

/// A pass's `blend`, as it is written.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum BlendValue {
    Named(NamedBlend),
    Table(BlendTable),
}

impl BlendValue {
    pub(super) fn resolve(&self) -> Blend {
        match self {
            Self::Named(NamedBlend::None) => Blend::NONE,
            Self::Named(NamedBlend::Alpha) => Blend::ALPHA,
            Self::Named(NamedBlend::Premultiplied) => Blend::PREMULTIPLIED,
            Self::Named(NamedBlend::Add) => Blend::sum(Factor::One, Factor::One),
            Self::Named(NamedBlend::Multiply) => Blend::sum(Factor::DstColor, Factor::Zero),
            Self::Table(table) => {
                let color = Equation {
                    src: table.src.unwrap_or(Factor::One),
                    dst: table.dst.unwrap_or(Factor::One),
                    op: table.op.unwrap_or_default(),
                };
                let alpha = Equation {
                    src: table.src_alpha.unwrap_or(color.src),
                    dst: table.dst_alpha.unwrap_or(color.dst),
                    op: table.op_alpha.unwrap_or(color.op),
                };
                Blend { color, alpha }
            }
        }
    }
}

struct BlendVisitor;

impl<'de> Visitor<'de> for BlendVisitor {
    type Value = BlendValue;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a name such as \"alpha\", or a table such as { src = \"one\", dst = \"one\" }")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<BlendValue, E> {
        NamedBlend::deserialize(StrDeserializer::<E>::new(name)).map(BlendValue::Named)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<BlendValue, A::Error> {
        BlendTable::deserialize(MapAccessDeserializer::new(table)).map(BlendValue::Table)
    }
}

impl<'de> Deserialize<'de> for BlendValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BlendVisitor)
    }
}

/// In the order of GL's constants.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    #[default]
    Always,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StencilAction {
    #[default]
    Keep,
    Zero,
    Replace,
    Increment,
    Decrement,
    IncrementWrap,
    DecrementWrap,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    pub func: Comparison,
    pub reference: u8,
    pub read_mask: u8,
    pub write_mask: u8,
    pub pass: StencilAction,
    pub fail: StencilAction,
    pub depth_fail: StencilAction,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { func = \"equal\", reference = 1 }")]
pub struct StencilTable {
    pub func: Option<Comparison>,
    pub reference: Option<u8>,
    pub read_mask: Option<u8>,
    pub write_mask: Option<u8>,
    pub pass: Option<StencilAction>,
    pub fail: Option<StencilAction>,
    pub depth_fail: Option<StencilAction>,
}

impl StencilTable {
    pub(super) fn resolve(self) -> Stencil {
        Stencil {
            func: self.func.unwrap_or_default(),
            reference: self.reference.unwrap_or(1),
            read_mask: self.read_mask.unwrap_or(u8::MAX),
            write_mask: self.write_mask.unwrap_or(u8::MAX),
            pass: self.pass.unwrap_or_default(),
            fail: self.fail.unwrap_or_default(),
            depth_fail: self.depth_fail.unwrap_or_default(),
        }
    }
}

impl Default for Stencil {
    fn default() -> Self {
        StencilTable::default().resolve()
    }
}

/// All of it, for one draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub blend: Blend,
    pub depth: bool,
    pub depth_func: Comparison,
    pub depth_write: bool,
    pub depth_clamp: bool,
    pub color_write: bool,
    /// For front faces, and for back faces.
    pub stencil: Option<[Stencil; 2]>,
    pub cull: Cull,
    pub wireframe: bool,
}

impl State {
    pub const PLAIN: Self = Self {
        blend: Blend::NONE,
        depth: false,
        // A later pass can then draw over the same surface.
        depth_func: Comparison::LessEqual,
        depth_write: true,
        depth_clamp: false,
        color_write: true,
        stencil: None,
        cull: Cull::None,
        wireframe: false,
    };

    pub fn needs_depth_buffer(&self) -> bool {
        self.depth || self.stencil.is_some()
    }
}
