//! How a pass's fragments meet what is there: blending, depth and stencil.

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Cull {
    None,
    Back,
    Front,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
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

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum NamedBlend {
    None,
    Alpha,
    Premultiplied,
    Add,
    Multiply,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BlendTable {
    src: Option<Factor>,
    dst: Option<Factor>,
    #[serde(default)]
    op: Operation,
    src_alpha: Option<Factor>,
    dst_alpha: Option<Factor>,
    op_alpha: Option<Operation>,
}

struct BlendVisitor;

impl<'de> Visitor<'de> for BlendVisitor {
    type Value = Blend;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a name such as \"alpha\", or a table such as { src = \"one\", dst = \"one\" }")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Blend, E> {
        Ok(match NamedBlend::deserialize(StrDeserializer::<E>::new(name))? {
            NamedBlend::None => Blend::NONE,
            NamedBlend::Alpha => Blend::ALPHA,
            NamedBlend::Premultiplied => Blend::PREMULTIPLIED,
            NamedBlend::Add => Blend::sum(Factor::One, Factor::One),
            NamedBlend::Multiply => Blend::sum(Factor::DstColor, Factor::Zero),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Blend, A::Error> {
        let table = BlendTable::deserialize(MapAccessDeserializer::new(table))?;
        let (src, dst, op) = (table.src.unwrap_or(Factor::One), table.dst.unwrap_or(Factor::One), table.op);
        let alpha = Equation {
            src: table.src_alpha.unwrap_or(src),
            dst: table.dst_alpha.unwrap_or(dst),
            op: table.op_alpha.unwrap_or(op),
        };
        Ok(Blend { color: Equation { src, dst, op }, alpha })
    }
}

impl<'de> Deserialize<'de> for Blend {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BlendVisitor)
    }
}

/// In the order of GL's constants.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { func = \"equal\", reference = 1 }")]
pub struct Stencil {
    pub func: Comparison,
    pub reference: u8,
    pub read_mask: u8,
    pub write_mask: u8,
    pub pass: StencilAction,
    pub fail: StencilAction,
    pub depth_fail: StencilAction,
}

impl Default for Stencil {
    fn default() -> Self {
        let (func, keep) = Default::default();
        Self { func, reference: 1, read_mask: u8::MAX, write_mask: u8::MAX, pass: keep, fail: keep, depth_fail: keep }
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
