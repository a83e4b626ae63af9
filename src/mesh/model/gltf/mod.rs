//! glTF 2 and GLB: the default scene, with its materials, skins, morph targets and one animation.

mod accessor;
mod animation;
mod document;
mod draco;
mod instancing;
mod materials;
mod meshopt;
mod primitive;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use glam::{Affine3A, Mat4};
use serde_json::Value;

use self::document::{Document, float, floats, integer, items, name_of};
use self::materials::Materials;
use self::primitive::Placement;
use super::Beside;
use crate::mesh::pose::{Node, Skeleton, Skin, Transform, unit_rotation};
use crate::mesh::surface::{MAX_VERTICES, Surface, too_many_vertices};

/// A mesh, and the node that shows it.
type Instance<'a> = (&'a Value, Option<usize>);

pub(super) fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let document = &Document::parse(bytes, beside)?;
    let animations = items(&document.root["animations"]);
    beside.animations = animations.iter().map(|own| own["name"].as_str().unwrap_or_default().to_owned()).collect();
    let animation = beside.chosen_animation().map(|index| &animations[index]);
    let mut skeleton = Skeleton { nodes: nodes(document), ..Skeleton::default() };
    let instances = instances(document, &mut skeleton.nodes)?;
    check_size(&instances, document)?;

    let mut materials = Materials::default();
    let mut skins = HashMap::<usize, Range<u32>>::new();
    let mut weights_of = HashMap::new();
    let mut surfaces = Vec::new();
    for (mesh, index) in instances {
        let node = index.map_or(&Value::Null, |index| &document.root["nodes"][index]);
        let mut joints = None;
        if integer(&node["skin"]).is_some() {
            let (key, skin) = document.get("skins", &node["skin"])?;
            joints = Some(match skins.get(&key) {
                Some(known) => known.clone(),
                None => add_skin(skin, document, &mut skeleton)?,
            });
            skins.extend(joints.clone().map(|joints| (key, joints)));
        }
        let defaults = if node["weights"].is_array() { &node["weights"] } else { &mesh["weights"] };
        let targets = items(&mesh["primitives"]).iter().map(|own| items(&own["targets"]).len()).max().unwrap_or(0);
        document.spend(4 * targets)?;
        let weights = skeleton.weights.len()..skeleton.weights.len() + targets;
        skeleton.weights.extend((0..targets).map(|target| float(&defaults[target], 0.0)));
        weights_of.extend(index.map(|index| (index, weights.clone())));
        let mut placement = Placement {
            rigid: Skin::None,
            joints,
            weights: weights.map(|at| (animation.is_some() || skeleton.weights[at] != 0.0).then_some(at)).collect(),
        };
        for transform in instancing::transforms(node, document)? {
            if let Some(index) = index {
                placement.rigid = Skin::Rigid(skeleton.add_joint(index, transform));
            }
            for primitive in primitives(mesh, document) {
                let file_material = materials.file_material(&primitive["material"], document, beside)?;
                let mut surface = primitive::read(primitive, &file_material, &placement, document)?;
                surface.nodes.extend(index.map(|index| (0..surface.indices.len() as u32, index)));
                surfaces.push(surface);
            }
        }
    }
    skeleton.animation = animation.map(|chosen| animation::read(chosen, &weights_of, document)).transpose()?;
    beside.skeleton = skeleton;
    Ok(surfaces)
}

fn nodes(document: &Document) -> Vec<Node> {
    let node = |(index, node): (usize, &Value)| {
        let matrix = Mat4::from_cols_array(&floats(&node["matrix"], Mat4::IDENTITY.to_cols_array()));
        Node {
            name: name_of(node, index),
            parent: None,
            transform: Transform {
                translation: floats(&node["translation"], [0.0; 3]).into(),
                rotation: unit_rotation(floats(&node["rotation"], [0.0, 0.0, 0.0, 1.0])),
                scale: floats(&node["scale"], [1.0; 3]).into(),
            },
            // Some exporters write a matrix that does nothing for nodes that they animate.
            matrix: (matrix != Mat4::IDENTITY).then(|| Affine3A::from_mat4(matrix)),
        }
    };
    let all = items(&document.root["nodes"]);
    let mut nodes: Vec<_> = all.iter().enumerate().map(node).collect();
    for (parent, node) in all.iter().enumerate() {
        for child in items(&node["children"]).iter().filter_map(integer).filter(|&child| child < all.len()) {
            nodes[child].parent = Some(parent);
        }
    }
    nodes
}

/// The meshes of the default scene, or all meshes if there is no scene. Where scenes disagree about a node's parent,
/// this one decides.
fn instances<'a>(document: &'a Document, nodes: &mut [Node]) -> Result<Vec<Instance<'a>>, String> {
    let Some(scene) = document.root["scenes"].get(integer(&document.root["scene"]).unwrap_or(0)) else {
        return Ok(items(&document.root["meshes"]).iter().map(|mesh| (mesh, None)).collect());
    };
    let mut pending: Vec<_> = items(&scene["nodes"]).iter().map(|node| (node, None)).collect();
    let mut visited = HashSet::new();
    let mut instances = Vec::new();
    while let Some((reference, parent)) = pending.pop() {
        let (index, node) = document.get("nodes", reference)?;
        if !visited.insert(index) {
            return Err(format!("node {index} is its own ancestor, or has two parents"));
        }
        nodes[index].parent = parent;
        if !node["mesh"].is_null() {
            instances.push((document.get("meshes", &node["mesh"])?.1, Some(index)));
        }
        pending.extend(items(&node["children"]).iter().map(|child| (child, Some(index))));
    }
    instances.reverse();
    Ok(instances)
}

/// Without those that are empty.
fn primitives<'a>(mesh: &'a Value, document: &'a Document) -> impl Iterator<Item = &'a Value> {
    let is_empty = move |reference: &Value| {
        document.get("accessors", reference).is_ok_and(|(_, accessor)| integer(&accessor["count"]) == Some(0))
    };
    items(&mesh["primitives"]).iter().filter(move |primitive| {
        let positions = &primitive["attributes"]["POSITION"];
        !positions.is_null() && !is_empty(positions) && !is_empty(&primitive["indices"])
    })
}

/// Refuses a model that is too large before any of it is decoded.
fn check_size(instances: &[Instance], document: &Document) -> Result<(), String> {
    /// A part takes about as much memory as this many vertices.
    const PART_VERTICES: usize = 16;
    let size = |primitive: &Value| {
        let corners = accessor::count(document, &primitive["indices"]);
        accessor::count(document, &primitive["attributes"]["POSITION"]).max(corners / 6).max(PART_VERTICES)
    };
    let mut vertices = 0usize;
    for (mesh, index) in instances {
        let once = items(&mesh["primitives"]).iter().map(size).fold(0, usize::saturating_add).max(PART_VERTICES);
        let times = index.map_or(1, |index| instancing::count(&document.root["nodes"][index], document));
        vertices = vertices.saturating_add(once.saturating_mul(times));
        if vertices > MAX_VERTICES {
            return Err(too_many_vertices());
        }
    }
    Ok(())
}

/// Returns where its joints are among the skeleton's.
fn add_skin(skin: &Value, document: &Document, skeleton: &mut Skeleton) -> Result<Range<u32>, String> {
    let joints = items(&skin["joints"]);
    let reference = &skin["inverseBindMatrices"];
    let matrices: Vec<[f32; 16]> = if reference.is_null() {
        vec![Mat4::IDENTITY.to_cols_array(); joints.len()]
    } else {
        accessor::read_vectors(document, reference, 16)?.vectors::<16, _>()
    };
    if matrices.len() < joints.len() {
        return Err(format!("a skin has {} joints, and {} inverse bind matrices", joints.len(), matrices.len()));
    }
    let first = skeleton.joints.len() as u32;
    for (joint, matrix) in joints.iter().zip(&matrices) {
        skeleton.add_joint(document.get("nodes", joint)?.0, Affine3A::from_mat4(Mat4::from_cols_array(matrix)));
    }
    Ok(first..skeleton.joints.len() as u32)
}
