//! Poses a model: node transforms, skins and morph targets.
//!
//! - A pose is a function of the time alone.
//! - Vertices are posed here and not in a shader, so any vertex stage, picking and the vertex table all get the same.

mod animation;
mod deformer;
mod skeleton;

use std::ops::Range;

use glam::Vec3;

use super::surface::{Vertex, VertexBytes};

pub use animation::{Animation, Channel, Interpolation, Property, unit_rotation};
pub use deformer::{Deformer, Influence, MorphTarget, Skin};
pub use skeleton::{Joint, Node, Pose, Skeleton, Transform, inherit};

/// All that posing needs.
pub struct Rig {
    pub skeleton: Skeleton,
    /// One for each part of the mesh.
    pub parts: Vec<RigPart>,
    /// The mesh's first buffer, before it is posed.
    pub unposed: Vec<u8>,
}

pub struct RigPart {
    pub vertices: Range<usize>,
    pub deformer: Deformer,
    /// Of its vertices before they are posed.
    pub centre: Vec3,
}

impl Rig {
    /// Poses `bytes`, which are the unposed vertices from `first` on.
    pub fn apply(&self, pose: &Pose, first: usize, bytes: &mut [u8]) {
        let rows: &mut [VertexBytes] = bytes.as_chunks_mut().0;
        for RigPart { vertices, deformer, .. } in &self.parts {
            let start = vertices.start.max(first);
            let end = vertices.end.min(first + rows.len());
            if start < end {
                deformer.apply(pose, start - vertices.start, &mut rows[start - first..end - first]);
            }
        }
    }

    /// Makes `bytes` the whole first buffer at `time`.
    pub fn fill(&self, time: f64, bytes: &mut Vec<u8>) {
        bytes.clone_from(&self.unposed);
        self.apply(&self.skeleton.pose(Some(time)), 0, bytes);
    }

    /// Some rows of the first buffer. With no `time`, they are in the rest pose.
    pub fn bytes(&self, rows: Range<usize>, time: Option<f64>) -> Vec<u8> {
        const STRIDE: usize = size_of::<Vertex>();
        // A flat normal needs the other two corners of its triangle.
        let first = rows.start.saturating_sub(2);
        let mut bytes = self.unposed[first * STRIDE..self.unposed.len().min((rows.end + 2) * STRIDE)].to_vec();
        self.apply(&self.skeleton.pose(time), first, &mut bytes);
        bytes.truncate((rows.end - first) * STRIDE);
        bytes.drain(..(rows.start - first) * STRIDE);
        bytes
    }

    /// About where the middle of each part is.
    pub fn centres(&self, time: f64) -> Vec<Vec3> {
        let pose = self.skeleton.pose(Some(time));
        self.parts.iter().map(|part| part.deformer.skin.matrix(&pose, 0).transform_point3(part.centre)).collect()
    }
}
