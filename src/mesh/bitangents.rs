//! Bitangents, for shaders that take them as an attribute.

use super::layout::BITANGENT;
use super::surface::Vertex;
use super::{Attribute, Buffer, Layout, Mesh};
use crate::project::{Component, Rate};

/// For a model or a shape. They change if its vertices do.
pub fn buffer(mesh: &Mesh) -> Buffer {
    let Buffer { rows, bytes, .. } = &mesh.buffers[0];
    let layout = Layout::new(Rate::Vertex, [Attribute::new(BITANGENT, Component::F32, 3)]);
    Buffer { layout, rows: *rows, from: None, bytes: bytes.as_deref().map(of) }
}

/// One for each of these rows of a model's first buffer.
pub fn of(vertices: &[u8]) -> Vec<u8> {
    let bitangent = |Vertex { normal, tangent, .. }| normal.cross(tangent.truncate()) * tangent.w;
    bytemuck::cast_slice(&Vertex::all(vertices).map(bitangent).collect::<Vec<_>>()).to_vec()
}
