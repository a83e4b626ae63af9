//! A model's skeleton, animation, skins and morph targets, with which the player poses it.

use glam::{Affine3A, Mat4};
use serde_json::{Value as Json, json};

use super::writer::Writer;
use crate::mesh::pose::{Channel, Interpolation, Property, Rig, RigPart, Skin};

fn matrix(affine: Affine3A) -> Json {
    json!(Mat4::from(affine).to_cols_array())
}

impl Writer<'_> {
    pub fn rig(&mut self, Rig { skeleton, parts, unposed }: &Rig) -> Json {
        self.modules.insert("pose");
        let nodes = skeleton.nodes.iter().map(|node| {
            json!({
                "parent": node.parent,
                "translation": node.transform.translation,
                "rotation": node.transform.rotation,
                "scale": node.transform.scale,
                "matrix": node.matrix.map(matrix),
            })
        });
        let joints = skeleton
            .joints
            .iter()
            .map(|joint| json!({ "node": joint.node, "inverseBind": matrix(joint.inverse_bind) }));
        let channels = skeleton.animation.iter().flat_map(|animation| &animation.channels);
        let channels: Json = channels.map(|channel| self.channel(channel)).collect();
        let parts: Json = parts.iter().map(|part| self.rig_part(part)).collect();
        json!({
            "root": matrix(skeleton.root),
            "nodes": nodes.collect::<Json>(),
            "joints": joints.collect::<Json>(),
            "weights": skeleton.weights,
            "duration": skeleton.animation.as_ref().map_or(0.0, |animation| animation.duration),
            "channels": channels,
            "parts": parts,
            "unposed": self.bytes(unposed),
        })
    }

    fn channel(&mut self, channel: &Channel) -> Json {
        let (property, index, count) = match &channel.property {
            Property::Translation(node) => ("translation", *node, 3),
            Property::Rotation(node) => ("rotation", *node, 4),
            Property::Scale(node) => ("scale", *node, 3),
            Property::Weights(weights) => ("weights", weights.start, weights.len()),
        };
        let interpolation = match channel.interpolation {
            Interpolation::Step => "step",
            Interpolation::Linear => "linear",
            Interpolation::CubicSpline => "spline",
        };
        json!({
            "property": property,
            "index": index,
            "count": count,
            "interpolation": interpolation,
            "times": self.bytes(bytemuck::cast_slice(&channel.times)),
            "values": self.bytes(bytemuck::cast_slice(&channel.values)),
        })
    }

    fn rig_part(&mut self, RigPart { vertices, deformer, centre }: &RigPart) -> Json {
        let targets = deformer.targets.iter().map(|target| {
            let offsets = [&target.positions, &target.normals, &target.tangents];
            json!({ "weight": target.weight, "offsets": offsets.map(|list| self.bytes(bytemuck::cast_slice(list))) })
        });
        let targets: Json = targets.collect();
        let mut part = json!({ "vertices": [vertices.start, vertices.end], "centre": centre, "isFlat": deformer.flat, "targets": targets });
        match &deformer.skin {
            Skin::None => {}
            Skin::Rigid(joint) => part["joint"] = json!(joint),
            Skin::Weighted { per_vertex, influences } => {
                let pairs: Vec<_> = influences.iter().map(|own| [own.joint as f32, own.weight]).collect();
                part["skin"] =
                    json!({ "perVertex": per_vertex, "influences": self.bytes(bytemuck::cast_slice(&pairs)) });
            }
        }
        part
    }
}
