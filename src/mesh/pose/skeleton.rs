//! A model's tree of nodes, and the matrices that it gives to joints.

use glam::{Affine3A, Quat, Vec3};

use super::Animation;

#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// In the rest pose.
    pub transform: Transform,
    /// If given, it stands for `transform`, and no animation moves it.
    pub matrix: Option<Affine3A>,
}

/// What moves vertices: a joint of a skin, or the node of a mesh that has none.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub node: usize,
    /// From the vertices' space to the node's.
    pub inverse_bind: Affine3A,
}

#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    /// The parent of all nodes, which centres and scales the model.
    pub root: Affine3A,
    pub nodes: Vec<Node>,
    pub joints: Vec<Joint>,
    /// The default weights of all morph targets.
    pub weights: Vec<f32>,
    pub animation: Option<Animation>,
}

/// A skeleton at one moment.
pub struct Pose {
    pub root: Affine3A,
    pub joints: Vec<Affine3A>,
    pub weights: Vec<f32>,
}

impl Skeleton {
    /// Returns its index.
    pub fn add_joint(&mut self, node: usize, inverse_bind: Affine3A) -> u32 {
        self.joints.push(Joint { node, inverse_bind });
        self.joints.len() as u32 - 1
    }

    /// With no `time`, the rest pose.
    pub fn pose(&self, time: Option<f64>) -> Pose {
        let mut transforms: Vec<_> = self.nodes.iter().map(|node| node.transform).collect();
        let mut weights = self.weights.clone();
        if let Some((animation, time)) = self.animation.as_ref().zip(time) {
            animation.apply(time, &mut transforms, &mut weights);
        }
        let world = inherit(&self.nodes, self.root, |parent, node| {
            let Transform { translation, rotation, scale } = transforms[node];
            let composed = || Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            parent * self.nodes[node].matrix.unwrap_or_else(composed)
        });
        let joints = self.joints.iter().map(|joint| world[joint.node] * joint.inverse_bind).collect();
        Pose { root: self.root, joints, weights }
    }
}

/// A value for each node, which `step` makes from its parent's. Nodes may come in any order.
pub fn inherit<T: Copy>(nodes: &[Node], root: T, step: impl Fn(T, usize) -> T) -> Vec<T> {
    let mut values = vec![root; nodes.len()];
    let mut is_reached = vec![false; nodes.len()];
    let mut chain = Vec::new();
    for start in 0..nodes.len() {
        let mut next = Some(start);
        while let Some(node) = next.filter(|&node| !is_reached[node]) {
            is_reached[node] = true;
            chain.push(node);
            next = nodes[node].parent;
        }
        let mut value = next.map_or(root, |ancestor| values[ancestor]);
        while let Some(node) = chain.pop() {
            value = step(value, node);
            values[node] = value;
        }
    }
    values
}
