//! Turns faces of an FBX mesh into a surface.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::vector;
use crate::mesh::model::file_material::FileMaterial;
use crate::mesh::model::{attribute_name, triangulate};
use crate::mesh::surface::Surface;
use crate::mesh::values::{Values, gather};

/// A layer's value at each of `corners`. Empty if the layer is missing or does not fit.
fn layer<S: Copy, T>(values: &[S], indices: &[u32], corners: &[usize], convert: impl Fn(S) -> T) -> Vec<T> {
    let value = |&corner: &usize| Some(convert(*values.get(*indices.get(corner)? as usize)?));
    corners.iter().map(value).collect::<Option<_>>().unwrap_or_default()
}

/// The surface, and for each of its vertices the mesh's own. With `weld`, corners that are alike share a vertex.
pub fn surface(
    mesh: &ufbx::Mesh,
    faces: &[ufbx::Face],
    file_material: &FileMaterial,
    weld: bool,
) -> (Surface, Vec<u32>) {
    let corners_of = |face: &ufbx::Face| face.index_begin as usize..(face.index_begin + face.num_indices) as usize;
    let corners: &Vec<_> = &faces.iter().flat_map(corners_of).collect();
    let vectors = |own: &ufbx::VertexVec3| layer(&own.values, &own.indices, corners, vector);
    let uvs = |own: &ufbx::VertexVec2| {
        layer(&own.values, &own.indices, corners, |uv: ufbx::Vec2| Vec2::new(uv.x as f32, uv.y as f32))
    };
    let colors = |own: &ufbx::VertexVec4| {
        let convert = |ufbx::Vec4 { x, y, z, w }| Vec4::from([x, y, z, w].map(|channel| channel as f32));
        layer(&own.values, &own.indices, corners, convert)
    };
    let mut surface = Surface {
        positions: vectors(&mesh.vertex_position),
        normals: vectors(&mesh.vertex_normal),
        colors: colors(&mesh.vertex_color),
        ..Surface::default()
    };
    let frames = surface.normals.iter().zip(vectors(&mesh.vertex_tangent)).zip(vectors(&mesh.vertex_bitangent));
    let signed = |((normal, tangent), bitangent): ((&Vec3, Vec3), Vec3)| {
        tangent.normalize_or_zero().extend(normal.cross(tangent).dot(bitangent).signum())
    };
    surface.tangents = frames.map(signed).collect();
    surface.store_colors();
    // FBX surfaces are not blended.
    surface.colors.iter_mut().for_each(|color| color.w = 1.0);
    file_material.apply(&mut surface, |set| mesh.uv_sets.get(set).map(|set| uvs(&set.vertex_uv)).unwrap_or_default());
    let uv_sets = mesh.uv_sets.iter().map(|set| (&set.name, Values::of_floats(&uvs(&set.vertex_uv))));
    let color_sets = mesh.color_sets.iter().map(|set| (&set.name, Values::of_floats(&colors(&set.vertex_color))));
    let named = uv_sets.chain(color_sets).filter(|(name, values)| !name.is_empty() && values.rows() > 0);
    surface.stored.extend(named.map(|(name, values)| (attribute_name(name), values)));

    let mut start = 0;
    for face in faces {
        let polygon: Vec<_> = (start..start + face.num_indices).collect();
        triangulate(&polygon, &surface.positions, &mut surface.indices);
        start += face.num_indices;
    }
    let mut vertices: Vec<_> = corners.iter().map(|&corner| mesh.vertex_indices[corner]).collect();
    if weld && !surface.positions.is_empty() {
        let sources = share_vertices(&mut surface, &vertices);
        gather(&mut vertices, 1, &sources);
    }
    (surface, vertices)
}

/// Merges corners of one vertex that agree in all their values. Returns the corner that each new vertex comes from.
fn share_vertices(surface: &mut Surface, vertices: &[u32]) -> Vec<u32> {
    let mut lists: Vec<&[u32]> = vec![
        vertices,
        bytemuck::cast_slice(&surface.normals),
        bytemuck::cast_slice(&surface.tangents),
        bytemuck::cast_slice(&surface.uvs),
    ];
    lists.extend(surface.more_uvs.iter().map(|(_, uvs)| bytemuck::cast_slice::<Vec2, u32>(uvs)));
    lists.extend(surface.stored.iter().map(|(_, values)| &values.words[..]));
    let mut known = HashMap::with_hasher(foldhash::fast::RandomState::default());
    let mut sources = Vec::new();
    let mut shared = Vec::with_capacity(vertices.len());
    for corner in 0..vertices.len() {
        let mut key = Vec::<u32>::new();
        for list in &lists {
            let count = list.len() / vertices.len();
            key.extend(&list[corner * count..][..count]);
        }
        shared.push(*known.entry(key).or_insert_with(|| {
            sources.push(corner as u32);
            sources.len() as u32 - 1
        }));
    }
    surface.indices.iter_mut().for_each(|index| *index = shared[*index as usize]);
    surface.gather(&sources);
    sources
}
