//! `[texture.NAME]`.

use serde::Deserialize;

use super::Spanned;

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields, expecting = "a table with a `file` key")]
pub struct Texture {
    pub file: Spanned<String>,
    #[serde(default)]
    pub filter: Filter,
    #[serde(default)]
    pub wrap: Wrap,
    /// Whether sampling turns its colours from sRGB to linear.
    #[serde(default)]
    pub srgb: bool,
    #[serde(default)]
    pub flip: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
    Mipmap,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    #[default]
    Clamp,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub filter: Filter,
    /// Along u, and along v.
    pub wrap: [Wrap; 2],
}
