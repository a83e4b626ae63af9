//! Nodes that show their mesh several times, by `EXT_mesh_gpu_instancing`.

use glam::{Affine3A, Vec3};
use serde_json::Value;

use super::accessor;
use super::document::Document;
use crate::mesh::pose::unit_rotation;

/// The accessors of translations, rotations and scales. Each may be null.
fn references(node: &Value) -> [&Value; 3] {
    let attributes = &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    ["TRANSLATION", "ROTATION", "SCALE"].map(|name| &attributes[name])
}

/// How many times the node shows its mesh.
pub fn count(node: &Value, document: &Document) -> usize {
    references(node).into_iter().map(|reference| accessor::count(document, reference)).fold(1, usize::max)
}

/// For each of those times, the transform from the mesh's space to the node's.
pub fn transforms(node: &Value, document: &Document) -> Result<Vec<Affine3A>, String> {
    let count = count(node, document);
    let [translations, rotations, scales] = references(node);
    let translations = vectors(document, translations, count, [0.0; 3])?;
    let rotations = vectors(document, rotations, count, [0.0, 0.0, 0.0, 1.0])?;
    let scales = vectors(document, scales, count, [1.0; 3])?;
    let transform = |nth: usize| {
        let rotation = unit_rotation(rotations[nth]);
        Affine3A::from_scale_rotation_translation(Vec3::from(scales[nth]), rotation, Vec3::from(translations[nth]))
    };
    Ok((0..count).map(transform).collect())
}

fn vectors<const N: usize>(
    document: &Document,
    reference: &Value,
    count: usize,
    default: [f32; N],
) -> Result<Vec<[f32; N]>, String> {
    if reference.is_null() {
        return Ok(vec![default; count]);
    }
    let values = accessor::read_vectors(document, reference, N)?;
    if values.rows() != count {
        return Err("a node's lists of instances differ in length".into());
    }
    Ok(values.vectors::<N, _>())
}
