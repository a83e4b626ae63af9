//! FBX nodes, skins, blend shapes and animations.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::{affine, allocator, refusal, vector};
use crate::budget::Budget;
use crate::mesh::pose::{
    Animation, Channel, Deformer, Influence, Interpolation, MorphTarget, Node, Property, Skeleton, Skin, Transform,
    unit_rotation,
};

/// A vertex follows at most this many joints, the strongest.
const MAX_INFLUENCES: usize = 16;
/// Curves are sampled this many times a second, so that frames at 24, 30 and 60 a second fall on keys.
const SAMPLE_RATE: f64 = 120.0;

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    unit_rotation([x, y, z, w].map(|number| number as f32))
}

/// Nodes, joints and weights have the numbers that the file's nodes, skin clusters and blend channels have.
pub fn skeleton(scene: &ufbx::Scene, animation: Option<usize>) -> Result<Skeleton, String> {
    let mut skeleton = Skeleton::default();
    for node in &scene.nodes {
        let local = &node.local_transform;
        skeleton.nodes.push(Node {
            name: node.element.name.to_string(),
            parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
            transform: Transform {
                translation: vector(local.translation),
                rotation: rotation(local.rotation),
                scale: vector(local.scale),
            },
            matrix: None,
        });
    }
    for cluster in &scene.skin_clusters {
        let bone = cluster.bone_node.as_ref().map_or(0, |bone| bone.element.typed_id as usize);
        skeleton.add_joint(bone, affine(&cluster.geometry_to_bone));
    }
    skeleton.weights = scene.blend_channels.iter().map(|channel| channel.weight as f32).collect();
    skeleton.animation = animation.map(|index| bake(scene, &scene.anim_stacks[index])).transpose()?;
    Ok(skeleton)
}

fn bake(scene: &ufbx::Scene, stack: &ufbx::AnimStack) -> Result<Animation, String> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        trim_start_time: true,
        resample_rate: SAMPLE_RATE,
        max_keyframe_segments: 1024,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(refusal)?;
    let mut channels = Vec::new();
    let mut add = |property, times, values| {
        channels.push(Channel { property, interpolation: Interpolation::Linear, times, values });
    };
    let times = |keys: &[ufbx::BakedVec3]| keys.iter().map(|key| key.time as f32).collect::<Vec<_>>();
    let vectors =
        |keys: &[ufbx::BakedVec3]| keys.iter().flat_map(|key| vector(key.value).to_array()).collect::<Vec<_>>();
    for node in &baked.nodes {
        let index = node.typed_id as usize;
        add(Property::Translation(index), times(&node.translation_keys), vectors(&node.translation_keys));
        add(Property::Scale(index), times(&node.scale_keys), vectors(&node.scale_keys));
        let keys = node.rotation_keys.iter();
        let rotations = keys.clone().flat_map(|key| rotation(key.value).to_array()).collect();
        add(Property::Rotation(index), keys.map(|key| key.time as f32).collect(), rotations);
    }
    for baked in &baked.elements {
        let element = &scene.elements[baked.element_id as usize];
        let is_channel = element.type_ == ufbx::ElementType::BlendChannel;
        if let Some(percent) = baked.props.iter().find(|prop| is_channel && &*prop.name == "DeformPercent") {
            let index = element.typed_id as usize;
            let weights = percent.keys.iter().map(|key| key.value.x as f32 / 100.0).collect();
            add(Property::Weights(index..index + 1), times(&percent.keys), weights);
        }
    }
    channels.retain(|channel| !channel.times.is_empty());
    channels.iter().try_for_each(Channel::check).map_err(|cause| format!("the animation is damaged: {cause}"))?;
    let duration = if baked.playback_duration > 0.0 { baked.playback_duration } else { baked.key_time_max };
    Ok(Animation { channels, duration })
}

/// `vertices` has the mesh's own vertex for each of a surface's.
pub fn deformer(
    mesh: &ufbx::Mesh,
    node: &ufbx::Node,
    vertices: &[u32],
    skeleton: &mut Skeleton,
) -> Result<Deformer, String> {
    let own_joint = skeleton.add_joint(node.element.typed_id as usize, affine(&node.geometry_to_node));
    let skin = mesh.skin_deformers.first().map_or(Skin::Rigid(own_joint), |skin| weights(skin, vertices, own_joint));
    let mut targets = Vec::new();
    let mut budget = Budget::default();
    for channel in mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter()) {
        let Some(shape) = &channel.target_shape else { continue };
        if skeleton.animation.is_none() && channel.weight == 0.0 {
            continue;
        }
        budget.spend((2 * size_of::<Vec3>() * vertices.len()) as u64)?;
        let places: HashMap<_, _> = shape.offset_vertices.iter().copied().zip(0usize..).collect();
        let offsets = |stored: &[ufbx::Vec3]| {
            let offset =
                |vertex| places.get(vertex).and_then(|&at| stored.get(at)).map_or(Vec3::ZERO, |own| vector(*own));
            if stored.is_empty() { Vec::new() } else { vertices.iter().map(offset).collect() }
        };
        targets.push(MorphTarget {
            weight: channel.element.typed_id as usize,
            positions: offsets(&shape.position_offsets),
            normals: offsets(&shape.normal_offsets),
            tangents: Vec::new(),
        });
    }
    Ok(Deformer { skin, targets, flat: false })
}

/// A vertex that no bone moves follows `own_joint`.
fn weights(skin: &ufbx::SkinDeformer, vertices: &[u32], own_joint: u32) -> Skin {
    let per_vertex = skin.max_weights_per_vertex.clamp(1, MAX_INFLUENCES);
    let mut influences = vec![Influence { joint: own_joint, weight: 0.0 }; per_vertex * vertices.len()];
    for (influences, &vertex) in influences.chunks_mut(per_vertex).zip(vertices) {
        let Some(own) = skin.vertices.get(vertex as usize) else { continue };
        let stored = skin.weights.iter().skip(own.weight_begin as usize).take(own.num_weights as usize);
        for (influence, stored) in influences.iter_mut().zip(stored) {
            let joint = skin.clusters[stored.cluster_index as usize].element.typed_id;
            *influence = Influence { joint, weight: stored.weight as f32 };
        }
    }
    Skin::weighted(per_vertex, influences)
}
