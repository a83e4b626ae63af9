//! What models and shapes have in common: surfaces, which join into a mesh.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::layout::{self, VERTEX_COLOR};
use super::pose::Deformer;
use super::values::{Values, gather};
use super::{
    Attribute, Bounds, Buffer, COLOR, Indices, Layout, Material, Mesh, MeshClass, NORMAL, POSITION, Part, TANGENT, UV,
};
use crate::asset::Texels;
use crate::budget::Budget;
use crate::project::{Component, Rate, Topology};

pub const MAX_VERTICES: usize = 30_000_000;
/// Besides the five that all have.
pub const MAX_ATTRIBUTES: usize = 256;

/// Each list of values is as long as `positions`, or empty.
#[derive(Clone, Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Other uvs, by their attributes' names. Those that are not here are the same as `uvs`.
    pub more_uvs: Vec<(&'static str, Vec<Vec2>)>,
    pub colors: Vec<Vec4>,
    pub tangents: Vec<Vec4>,
    /// Attributes as the file has them, by name.
    pub stored: Vec<(String, Values)>,
    pub deformer: Deformer,
    pub indices: Vec<u32>,
    /// Ranges of `indices`, each with the node that it belongs to.
    pub nodes: Vec<(Range<u32>, usize)>,
    pub topology: Topology,
    pub tint: Option<Vec4>,
    pub texels: Option<Arc<Texels>>,
    pub material: Option<Arc<Material>>,
    pub translucent: bool,
    /// Whether normals that are made keep every face flat.
    pub faceted: bool,
}

/// A row of the first buffer of a model or a shape.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
    pub tangent: Vec4,
}

pub type VertexBytes = [u8; size_of::<Vertex>()];

impl Vertex {
    pub fn all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.chunks_exact(size_of::<Self>()).map(bytemuck::pod_read_unaligned)
    }
}

pub fn too_many_vertices() -> String {
    format!("it has more than the limit of {MAX_VERTICES} vertices")
}

pub fn too_many_attributes() -> String {
    format!("it has more than the limit of {MAX_ATTRIBUTES} attributes")
}

impl Surface {
    pub fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        let offsets =
            self.deformer.targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        let mut lengths = [self.normals.len(), self.uvs.len(), self.colors.len(), self.tangents.len()]
            .into_iter()
            .chain(self.more_uvs.iter().map(|(_, uvs)| uvs.len()))
            .chain(self.stored.iter().map(|(_, values)| values.rows()))
            .chain(offsets.map(Vec::len));
        if lengths.any(|length| length != 0 && length != count) {
            return Err("its lists of vertex values differ in length".into());
        }
        match self.indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!("the index {index} is out of range: there are {count} vertices")),
            None => Ok(()),
        }
    }

    /// Keeps `colors` as they are now, before any tint.
    pub fn store_colors(&mut self) {
        if self.colors.iter().any(|color| *color != Vec4::ONE) {
            self.stored.push((VERTEX_COLOR.into(), Values::of_floats(&self.colors)));
        }
    }

    pub(super) fn uvs_named(&self, name: &str) -> &[Vec2] {
        self.more_uvs.iter().find(|(own, _)| *own == name).map_or(&self.uvs, |(_, uvs)| uvs)
    }

    /// Makes the `nth` vertex a copy of vertex `sources[nth]`. The indices stay as they are.
    pub fn gather(&mut self, sources: &[u32]) {
        gather(&mut self.positions, 1, sources);
        gather(&mut self.normals, 1, sources);
        gather(&mut self.uvs, 1, sources);
        gather(&mut self.colors, 1, sources);
        gather(&mut self.tangents, 1, sources);
        self.more_uvs.iter_mut().for_each(|(_, uvs)| gather(uvs, 1, sources));
        self.stored.iter_mut().for_each(|(_, values)| gather(&mut values.words, values.count, sources));
        self.deformer.gather(sources);
    }
}

/// A buffer for each attribute that only some models have. Surfaces may lack one, or differ in its type.
fn more_buffers(surfaces: &[Surface], rows: usize) -> Result<Vec<Buffer>, String> {
    let mut joined = Vec::<(&str, Values)>::new();
    let uvs = surfaces.iter().flat_map(|surface| &surface.more_uvs).map(|(name, _)| (*name, Component::F32, 2));
    let stored = surfaces.iter().flat_map(|surface| &surface.stored);
    for (name, component, count) in uvs.chain(stored.map(|(name, own)| (name.as_str(), own.component, own.count))) {
        if let Some((_, all)) = joined.iter_mut().find(|(known, _)| *known == name) {
            all.count = all.count.max(count);
            if all.component != component {
                all.component = Component::F32;
            }
        } else if joined.len() == MAX_ATTRIBUTES {
            return Err(too_many_attributes());
        } else {
            joined.push((name, Values::new(component, false, count)));
        }
    }
    Budget::default().spend(joined.iter().map(|(_, all)| (4 * all.count * rows) as u64).sum())?;

    let buffer = |(name, mut all): (&str, Values)| {
        let absent = layout::absent_value(name);
        for surface in surfaces {
            let uvs = if layout::follows_uv(name) { surface.uvs_named(name) } else { &[] };
            match surface.stored.iter().find(|(own, _)| own == name) {
                Some((_, own)) if uvs.is_empty() => all.append(own, absent),
                None if uvs.is_empty() => all.append_absent(surface.positions.len(), absent),
                _ => all.append(&Values::of_floats(uvs), absent),
            }
        }
        Buffer::of([Attribute { location: None, ..Attribute::new(name, all.component, all.count) }], &all.words)
    };
    Ok(joined.into_iter().map(buffer).collect())
}

/// The surfaces must have passed [`Surface::check`]. Each becomes a part, with its vertices in order.
pub fn join(surfaces: Vec<Surface>, color: Vec4, closed: bool) -> Result<Mesh, String> {
    let sizes = [(POSITION, 3), (NORMAL, 3), (UV, 2), (COLOR, 4), (TANGENT, 4)];
    let layout = Layout::new(Rate::Vertex, sizes.map(|(name, count)| Attribute::new(name, Component::F32, count)));
    let bounds = Bounds::around(surfaces.iter().flat_map(|surface| surface.positions.iter().copied()));
    let kind = MeshClass::Solid { closed, translucent: surfaces.iter().any(|surface| surface.translucent) };
    let rows: usize = surfaces.iter().map(|surface| surface.positions.len()).sum();
    if rows > MAX_VERTICES {
        return Err(too_many_vertices());
    }
    let mut buffers = more_buffers(&surfaces, rows)?;

    let (mut bytes, mut indices, mut parts) = (Vec::with_capacity(rows * layout.stride), Vec::new(), Vec::new());
    let mut first_primitive = 0;
    for surface in surfaces {
        let first = (bytes.len() / layout.stride) as u32;
        let start = indices.len() as u32;
        let tint = color * surface.tint.unwrap_or(Vec4::ONE);
        for (index, &position) in surface.positions.iter().enumerate() {
            bytes.extend_from_slice(bytemuck::bytes_of(&Vertex {
                position,
                normal: *surface.normals.get(index).unwrap_or(&Vec3::ZERO),
                uv: *surface.uvs.get(index).unwrap_or(&Vec2::ZERO),
                color: tint * *surface.colors.get(index).unwrap_or(&Vec4::ONE),
                tangent: *surface.tangents.get(index).unwrap_or(&Vec4::W),
            }));
        }
        indices.extend(surface.indices.iter().map(|index| first + index));
        let end = indices.len() as u32;
        let in_mesh = |(range, node): (Range<u32>, usize)| (start + range.start..end.min(start + range.end), node);
        parts.push(Part {
            range: start..end,
            topology: surface.topology,
            first_primitive,
            texels: surface.texels,
            material: surface.material,
            nodes: surface.nodes.into_iter().map(in_mesh).collect(),
            blended_at: surface.translucent.then(|| Bounds::around(surface.positions)).flatten().map(Bounds::center),
            ..Part::default()
        });
        first_primitive += super::topology::count(surface.topology, end - start);
    }
    buffers.insert(0, Buffer::new(layout, bytes));
    Ok(Mesh { bounds, ..Mesh::new(kind, buffers, Indices::List(indices), parts) })
}
