//! What models and shapes have in common: surfaces that get the normals and tangents they lack, and join into a mesh.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{Attribute, Bounds, Buffer, COLOR, Indices, Layout, Mesh, MeshClass, NORMAL, POSITION, Part, TANGENT, UV};
use crate::asset::Texels;
use crate::project::{Component, Rate, Topology};

pub const MAX_VERTICES: usize = 30_000_000;
/// Faces that meet at a sharper angle than this, 40 degrees, keep their edge.
const CREASE_COSINE: f32 = 0.766;
/// Where more faces than this meet, as at the tip of a cone, each keeps its own normal.
const MAX_SMOOTHED: usize = 64;

/// Each list of values is as long as `positions`, or empty.
#[derive(Clone, Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub tangents: Vec<Vec4>,
    pub indices: Vec<u32>,
    pub topology: Topology,
    pub tint: Option<Vec4>,
    pub texels: Option<Arc<Texels>>,
    pub translucent: bool,
    /// Whether normals that are made keep every face flat.
    pub faceted: bool,
}

pub fn too_many_vertices() -> String {
    format!("it has more than the limit of {MAX_VERTICES} vertices")
}

impl Surface {
    pub fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        if [self.normals.len(), self.uvs.len(), self.colors.len(), self.tangents.len()]
            .iter()
            .any(|&length| length != 0 && length != count)
        {
            return Err("its lists of vertex values differ in length".into());
        }
        match self.indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!("the index {index} is out of range: there are {count} vertices")),
            None => Ok(()),
        }
    }

    fn faces(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// Smooths across gentle edges. A vertex on a sharp one is split.
    fn make_normals(&mut self) {
        let areas: Vec<_> = self
            .faces()
            .iter()
            .map(|face| face.map(|index| self.positions[index as usize]))
            .map(|[a, b, c]| (b - a).cross(c - a))
            .collect();
        let flat: Vec<_> = areas.iter().map(|area| area.normalize_or(Vec3::Y)).collect();
        // Corners at one place are neighbours, even if a seam in the uvs gives them different vertices.
        let mut places = HashMap::with_hasher(foldhash::fast::RandomState::default());
        let place_of: Vec<u32> = (0..)
            .zip(&self.positions)
            .map(|(index, position)| *places.entry((*position + 0.0).to_array().map(f32::to_bits)).or_insert(index))
            .collect();
        let mut corners: Vec<_> = (0..3 * flat.len() as u32)
            .map(|corner| (place_of[self.indices[corner as usize] as usize], corner))
            .collect();
        corners.sort_unstable();

        let mut made = Vec::<(u32, Vec3)>::new();
        for meeting in corners.chunk_by(|a, b| a.0 == b.0) {
            let (first, smooth) = (made.len(), !self.faceted && meeting.len() <= MAX_SMOOTHED);
            for &(_, corner) in meeting {
                let own = flat[corner as usize / 3];
                let near = meeting
                    .iter()
                    .map(|&(_, other)| other as usize / 3)
                    .filter(|&face| flat[face].dot(own) > CREASE_COSINE);
                let normal = if smooth { near.map(|face| areas[face]).sum::<Vec3>().normalize_or(own) } else { own };
                let vertex = (self.indices[corner as usize], normal);
                let known =
                    made[first..].iter().take(MAX_SMOOTHED).position(|other| *other == vertex).map(|at| first + at);
                self.indices[corner as usize] = known.unwrap_or_else(|| {
                    made.push(vertex);
                    made.len() - 1
                }) as u32;
            }
        }
        fn gather<T: Copy>(values: &mut Vec<T>, made: &[(u32, Vec3)]) {
            *values = made.iter().filter_map(|&(from, _)| values.get(from as usize).copied()).collect();
        }
        gather(&mut self.positions, &made);
        gather(&mut self.uvs, &made);
        gather(&mut self.colors, &made);
        self.normals = made.iter().map(|&(_, normal)| normal).collect();
        self.tangents = Vec::new();
    }

    /// Along rising u, with w = 1 if rising v lies along cross(normal, tangent), else -1.
    fn make_tangents(&mut self) {
        let mut axes = vec![[Vec3::ZERO; 2]; self.positions.len()];
        if !self.uvs.is_empty() {
            for face in self.faces() {
                let ([a, b, c], [ta, tb, tc]) =
                    (face.map(|index| self.positions[index as usize]), face.map(|index| self.uvs[index as usize]));
                let (first, second, t1, t2) = (b - a, c - a, tb - ta, tc - ta);
                let sign = t1.perp_dot(t2).signum();
                for &index in face {
                    axes[index as usize][0] += sign * (first * t2.y - second * t1.y);
                    axes[index as usize][1] += sign * (second * t1.x - first * t2.x);
                }
            }
        }
        let tangent = |(normal, [u, v]): (&Vec3, [Vec3; 2])| {
            let normal = normal.normalize_or(Vec3::Y);
            let tangent =
                u.reject_from_normalized(normal).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
            tangent.extend(if normal.cross(tangent).dot(v) < 0.0 { -1.0 } else { 1.0 })
        };
        self.tangents = self.normals.iter().zip(axes).map(tangent).collect();
    }
}

/// The surfaces must have passed [`Surface::check`].
pub fn join(surfaces: Vec<Surface>, color: Vec4, closed: bool) -> Result<Mesh, String> {
    let sizes = [(POSITION, 3), (NORMAL, 3), (UV, 2), (COLOR, 4), (TANGENT, 4)];
    let layout = Layout::new(Rate::Vertex, sizes.map(|(name, count)| Attribute::new(name, Component::F32, count)));
    let bounds = Bounds::around(surfaces.iter().flat_map(|surface| surface.positions.iter().copied()));
    let kind = MeshClass::Solid { closed, translucent: surfaces.iter().any(|surface| surface.translucent) };

    let (mut bytes, mut indices, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_primitive = 0;
    for mut surface in surfaces {
        if surface.topology == Topology::Triangles {
            surface.indices.truncate(surface.indices.len() / 3 * 3);
            if surface.normals.iter().all(|normal| *normal == Vec3::ZERO) {
                surface.make_normals();
            }
        }
        if surface.tangents.is_empty() {
            surface.make_tangents();
        }
        let (first, start, tint) =
            (bytes.len() / layout.stride, indices.len() as u32, color * surface.tint.unwrap_or(Vec4::ONE));
        if first + surface.positions.len() > MAX_VERTICES {
            return Err(too_many_vertices());
        }
        bytes.reserve(surface.positions.len() * layout.stride);
        for (index, position) in surface.positions.iter().enumerate() {
            bytes.extend_from_slice(bytemuck::bytes_of(position));
            bytes.extend_from_slice(bytemuck::bytes_of(surface.normals.get(index).unwrap_or(&Vec3::ZERO)));
            bytes.extend_from_slice(bytemuck::bytes_of(surface.uvs.get(index).unwrap_or(&Vec2::ZERO)));
            bytes.extend_from_slice(bytemuck::bytes_of(&(tint * *surface.colors.get(index).unwrap_or(&Vec4::ONE))));
            bytes.extend_from_slice(bytemuck::bytes_of(surface.tangents.get(index).unwrap_or(&Vec4::W)));
        }
        let blended_at = surface.translucent.then(|| Bounds::around(surface.positions)).flatten().map(Bounds::center);
        indices.extend(surface.indices.iter().map(|index| first as u32 + index));
        parts.push(Part {
            range: start..indices.len() as u32,
            topology: surface.topology,
            first_primitive,
            texels: surface.texels,
            blended_at,
            ..Part::default()
        });
        first_primitive += super::topology::count(surface.topology, indices.len() as u32 - start);
    }
    Ok(Mesh { bounds, ..Mesh::new(kind, vec![Buffer::new(layout, bytes)], Indices::List(indices), parts) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{vec2, vec3};

    /// Two faces that share the edge along Y, the second folded back by this angle.
    fn fold(degrees: f32) -> Surface {
        let wing = Vec2::from_angle(degrees.to_radians());
        let positions = vec![Vec3::ZERO, Vec3::Y, Vec3::NEG_X, vec3(wing.x, 0.0, -wing.y)];
        let mut surface = Surface {
            positions,
            uvs: vec![Vec2::ZERO, Vec2::Y, vec2(1.0, 0.0), vec2(-1.0, 0.0)],
            indices: vec![0, 1, 2, 0, 3, 1],
            ..Surface::default()
        };
        surface.make_normals();
        surface.make_tangents();
        surface
    }

    #[test]
    fn a_gentle_edge_is_smoothed_and_a_sharp_one_is_split() {
        let (gentle, sharp) = (fold(20.0), fold(90.0));
        assert_eq!((gentle.positions.len(), sharp.positions.len()), (4, 6));
        let half = Vec2::from_angle(10f32.to_radians());
        assert!(gentle.normals[gentle.indices[0] as usize].abs_diff_eq(vec3(half.y, 0.0, half.x), 1e-6));
        assert!(
            sharp.normals[sharp.indices[0] as usize] == Vec3::Z
                && sharp.normals[sharp.indices[3] as usize].abs_diff_eq(Vec3::X, 1e-6)
        );
    }

    #[test]
    fn a_tangent_follows_u_and_knows_a_mirrored_texture() {
        let sharp = fold(90.0);
        assert_eq!(sharp.tangents[sharp.indices[0] as usize], Vec4::new(-1.0, 0.0, 0.0, -1.0));
    }
}
