//! Gives a surface the normals and tangents that its file lacks.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use optimesh::tangentspace::{self, VertexStream};

use super::MaterialMap;
use super::surface::Surface;
use crate::project::Topology;

/// Faces that meet at a sharper angle than this, 40 degrees, keep their edge.
const CREASE_COSINE: f32 = 0.766;
/// Where more faces than this meet, as at the tip of a cone, each keeps its own normal.
const MAX_SMOOTHED: usize = 64;
/// A vertex that is split more often than this is split for each further corner.
const MAX_SHARED_TANGENTS: usize = 8;

impl Surface {
    /// It must have passed [`Surface::check`].
    pub fn complete(&mut self) {
        if self.topology == Topology::Triangles {
            self.indices.truncate(self.indices.len() / 3 * 3);
            if self.normals.iter().all(|normal| *normal == Vec3::ZERO) {
                if self.faceted && self.deformer.bends() {
                    let corners = std::mem::take(&mut self.indices);
                    self.gather(&corners);
                    self.indices = (0..corners.len() as u32).collect();
                    self.deformer.flat = true;
                    self.normals = self.areas().iter().flat_map(|area| [area.normalize_or(Vec3::Y); 3]).collect();
                    self.tangents = Vec::new();
                } else {
                    self.make_normals();
                }
            }
        }
        if self.tangents.is_empty() {
            self.make_tangents();
        }
    }

    /// Each face's normal, as long as twice its area.
    fn areas(&self) -> Vec<Vec3> {
        let faces = self.indices.as_chunks::<3>().0.iter();
        faces
            .map(|face| face.map(|index| self.positions[index as usize]))
            .map(|[a, b, c]| (b - a).cross(c - a))
            .collect()
    }

    /// Smooths across gentle edges. A vertex on a sharp one is split.
    fn make_normals(&mut self) {
        let areas = self.areas();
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
        self.gather(&made.iter().map(|&(source, _)| source).collect::<Vec<_>>());
        self.normals = made.iter().map(|&(_, normal)| normal).collect();
        self.tangents = Vec::new();
    }

    /// MikkTSpace's, for the normal map's uvs. A vertex whose corners disagree, as where a texture is mirrored, is split.
    fn make_tangents(&mut self) {
        let any_tangent = |normal: &Vec3| normal.normalize_or(Vec3::Y).any_orthonormal_vector().extend(1.0);
        self.tangents = self.normals.iter().map(any_tangent).collect();
        let uvs = self.uvs_named(MaterialMap::Normal.uv());
        if self.topology != Topology::Triangles || uvs.iter().all(|uv| *uv == uvs[0]) {
            return;
        }
        let normals: Vec<_> = self.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        let mut corners = vec![[0.0; 4]; self.indices.len()];
        tangentspace::generate_tangents(
            corners.as_flattened_mut(),
            Some(&self.indices),
            stream(&self.positions),
            stream(&normals),
            stream(uvs),
            self.positions.len(),
            tangentspace::TANGENT_COMPATIBLE | tangentspace::TANGENT_ZERO_FALLBACK,
        );

        let mut sources: Vec<u32> = (0..self.positions.len() as u32).collect();
        let mut tangents = std::mem::take(&mut self.tangents);
        let mut is_set = vec![false; sources.len()];
        let mut copies = HashMap::<u32, Vec<u32>>::new();
        for (index, tangent) in self.indices.iter_mut().zip(corners.into_iter().map(Vec4::from)) {
            let vertex = *index as usize;
            if !tangent.truncate().length_squared().is_normal() {
                continue;
            }
            if !std::mem::replace(&mut is_set[vertex], true) {
                tangents[vertex] = tangent;
            }
            if tangents[vertex] == tangent {
                continue;
            }
            let copies = copies.entry(*index).or_default();
            let known = copies.iter().take(MAX_SHARED_TANGENTS).find(|&&copy| tangents[copy as usize] == tangent);
            if let Some(&copy) = known {
                *index = copy;
            } else {
                sources.push(*index);
                *index = tangents.len() as u32;
                tangents.push(tangent);
                copies.push(*index);
            }
        }
        if !copies.is_empty() {
            self.gather(&sources);
        }
        self.tangents = tangents;
    }
}

fn stream<T: bytemuck::NoUninit>(vectors: &[T]) -> VertexStream<'_> {
    VertexStream { data: bytemuck::cast_slice(vectors), stride: size_of::<T>() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Vec2, vec2, vec3};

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
        surface.complete();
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
        assert!(sharp.tangents[sharp.indices[0] as usize].abs_diff_eq(Vec4::new(-1.0, 0.0, 0.0, -1.0), 1e-6));
    }
}
