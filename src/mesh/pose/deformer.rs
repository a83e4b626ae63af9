//! Morphs and skins the vertices of one part.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::Pose;
use crate::mesh::surface::{Vertex, VertexBytes};
use crate::mesh::values::gather;

/// Fewer vertices than this are not worth a thread.
const BATCH: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Deformer {
    pub skin: Skin,
    pub targets: Vec<MorphTarget>,
    /// Whether each three vertices are a triangle, whose normal is found after they have moved.
    pub flat: bool,
}

/// Joints are indices into the skeleton's.
#[derive(Clone, Debug, Default)]
pub enum Skin {
    #[default]
    None,
    /// One joint moves all vertices.
    Rigid(u32),
    Weighted {
        per_vertex: usize,
        influences: Vec<Influence>,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// Each list has an offset for each vertex, or is empty.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// An index into the skeleton's weights.
    pub weight: usize,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

impl Skin {
    /// Scales each vertex's weights to a sum of 1. A vertex that has none follows its first joint.
    pub fn weighted(per_vertex: usize, mut influences: Vec<Influence>) -> Self {
        for own in influences.chunks_exact_mut(per_vertex) {
            let sum: f32 = own.iter().map(|influence| influence.weight).sum();
            if sum.is_normal() {
                own.iter_mut().for_each(|influence| influence.weight /= sum);
            } else {
                own.iter_mut().for_each(|influence| influence.weight = 0.0);
                own[0].weight = 1.0;
            }
        }
        Self::Weighted { per_vertex, influences }
    }

    #[inline]
    pub fn matrix(&self, pose: &Pose, vertex: usize) -> Affine3A {
        match self {
            Self::None => pose.root,
            Self::Rigid(joint) => pose.joints[*joint as usize],
            Self::Weighted { per_vertex, influences } => {
                let mut sum = Affine3A::ZERO;
                for influence in &influences[vertex * per_vertex..][..*per_vertex] {
                    let joint = &pose.joints[influence.joint as usize];
                    sum.matrix3 += joint.matrix3 * influence.weight;
                    sum.translation += joint.translation * influence.weight;
                }
                sum
            }
        }
    }
}

impl Deformer {
    /// Whether its triangles may change shape.
    pub fn bends(&self) -> bool {
        !self.targets.is_empty() || matches!(self.skin, Skin::Weighted { .. })
    }

    pub fn mirrors(&self, pose: &Pose) -> bool {
        self.skin.matrix(pose, 0).matrix3.determinant() < 0.0
    }

    /// See [`gather`].
    pub fn gather(&mut self, sources: &[u32]) {
        if let Skin::Weighted { per_vertex, influences } = &mut self.skin {
            gather(influences, *per_vertex, sources);
        }
        for MorphTarget { positions, normals, tangents, .. } in &mut self.targets {
            [positions, normals, tangents].into_iter().for_each(|offsets| gather(offsets, 1, sources));
        }
    }

    /// Poses `rows`, which are its vertices from `first` on.
    pub(super) fn apply(&self, pose: &Pose, first: usize, rows: &mut [VertexBytes]) {
        if matches!(self.skin, Skin::None) && self.targets.is_empty() && pose.root == Affine3A::IDENTITY {
            return;
        }
        let weighted = self.targets.iter().map(|target| (pose.weights[target.weight], target));
        let targets: Vec<_> = weighted.filter(|(weight, _)| *weight != 0.0).collect();
        rows.par_chunks_mut(BATCH).enumerate().for_each(|(batch, rows)| {
            for (index, row) in (first + batch * BATCH..).zip(rows) {
                let mut vertex: Vertex = bytemuck::cast(*row);
                for &(weight, target) in &targets {
                    let offset = |offsets: &[Vec3]| offsets.get(index).map_or(Vec3::ZERO, |offset| weight * offset);
                    vertex.position += offset(&target.positions);
                    vertex.normal += offset(&target.normals);
                    vertex.tangent += offset(&target.tangents).extend(0.0);
                }
                transform(&mut vertex, &self.skin.matrix(pose, index));
                *row = bytemuck::cast(vertex);
            }
        });
        if self.flat {
            let side = if self.mirrors(pose) { -1.0 } else { 1.0 };
            let whole = (first.next_multiple_of(3) - first).min(rows.len());
            for triangle in rows[whole..].as_chunks_mut::<3>().0 {
                let corners: [Vertex; 3] = bytemuck::cast(*triangle);
                let [a, b, c] = corners.map(|corner| corner.position);
                let normal = side * (b - a).cross(c - a).normalize_or(Vec3::Y);
                *triangle = bytemuck::cast(corners.map(|corner| Vertex { normal, ..corner }));
            }
        }
    }
}

#[inline]
fn transform(vertex: &mut Vertex, matrix: &Affine3A) {
    // Cofactors keep normals upright under an uneven scale, and need no inverse.
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let side = if x.dot(cofactors.x_axis) < 0.0 { -1.0 } else { 1.0 };
    vertex.position = matrix.transform_point3a(vertex.position.into()).into();
    vertex.normal = (side * (cofactors * Vec3A::from(vertex.normal)).normalize_or_zero()).into();
    let tangent = (matrix.matrix3 * Vec3A::from_vec4(vertex.tangent)).normalize_or_zero();
    vertex.tangent = tangent.extend(side * vertex.tangent.w);
}
