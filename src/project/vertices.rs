//! A mesh whose layout and data the user gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Spanned;
use super::uniforms::Numbers;

#[derive(Clone, Debug, PartialEq)]
pub struct Vertices {
    pub buffers: Vec<BufferSpec>,
    pub indices: Option<Data>,
    pub index_type: Component,
    pub topology: Topology,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BufferSpec {
    pub layout: Spanned<Vec<Spanned<AttributeSpec>>>,
    pub data: Data,
    pub rate: Rate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Rows(Spanned<Vec<Spanned<Numbers>>>),
    /// Little-endian, with no gaps.
    File(Spanned<String>),
    /// One of the project's buffers, which shaders may write.
    Buffer(Spanned<String>),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { name = \"aPosition\", type = \"f32\", count = 3 }")]
pub struct AttributeSpec {
    pub name: String,
    #[serde(default, rename = "type", skip_serializing_if = "super::is_default")]
    pub component: Component,
    pub count: Option<usize>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub normalized: bool,
    pub location: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Component {
    #[default]
    F32,
    F16,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rate {
    #[default]
    Vertex,
    Instance,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
    Lines,
    LineStrip,
    LineLoop,
    Points,
    LinesAdjacency,
    LineStripAdjacency,
    TrianglesAdjacency,
    TriangleStripAdjacency,
    /// Only for a pass that tessellates.
    Patches,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a buffer")]
pub struct BufferTable {
    pub layout: Spanned<Vec<Spanned<AttributeSpec>>>,
    pub data: Option<Spanned<Vec<Spanned<Numbers>>>>,
    pub file: Option<Spanned<String>>,
    pub from: Option<Spanned<String>>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub per: Rate,
}

impl Data {
    /// `None` unless exactly one is given.
    pub(super) fn of(
        rows: &Option<Spanned<Vec<Spanned<Numbers>>>>,
        file: &Option<Spanned<String>>,
        from: &Option<Spanned<String>>,
    ) -> Option<Self> {
        let mut given = [rows.clone().map(Self::Rows), file.clone().map(Self::File), from.clone().map(Self::Buffer)]
            .into_iter()
            .flatten();
        match (given.next(), given.next()) {
            (only, None) => only,
            _ => None,
        }
    }

    /// Its place in the project.
    pub fn place(&self) -> Spanned<()> {
        match self {
            Self::Rows(rows) => Spanned::new(rows.location(), ()),
            Self::File(name) | Self::Buffer(name) => Spanned::new(name.location(), ()),
        }
    }
}
