//! Bitangents, for shaders that take them as an attribute.

use glam::{Vec3, Vec4};

use super::layout::BITANGENT;
use super::{Attribute, Buffer, Mesh, NORMAL, TANGENT};
use crate::project::Component;

/// One for each vertex of a mesh that has normals and tangents.
pub fn of(mesh: &Mesh) -> Buffer {
    let vectors = |name: &'static str| {
        mesh.attributes().filter(move |(_, attribute)| attribute.name == name).flat_map(|(buffer, attribute)| {
            let Buffer { bytes, layout, .. } = &mesh.buffers[buffer];
            bytes.as_deref().unwrap_or_default().chunks(layout.stride).map(|row| {
                let mut components = attribute.read(row);
                Vec4::from(std::array::from_fn(|_| components.next().unwrap_or(0.0) as f32))
            })
        })
    };
    let bitangent = |(normal, tangent): (Vec4, Vec4)| normal.truncate().cross(tangent.truncate()) * tangent.w;
    let rows: Vec<Vec3> = vectors(NORMAL).zip(vectors(TANGENT)).map(bitangent).collect();
    Buffer::of([Attribute::new(BITANGENT, Component::F32, 3)], &rows)
}
