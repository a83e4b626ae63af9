//! Turns a glTF primitive into a surface.

use std::ops::Range;

use glam::Vec3;
use serde_json::Value;

use super::document::{Document, integer, items};
use super::{accessor, draco};
use crate::mesh::model::attribute_name;
use crate::mesh::model::file_material::FileMaterial;
use crate::mesh::pose::{Influence, MorphTarget, Skin};
use crate::mesh::surface::{MAX_ATTRIBUTES, Surface, too_many_attributes};
use crate::mesh::values::Values;
use crate::project::{Component, Topology};

/// What a primitive takes from its node.
pub struct Placement {
    /// For a primitive that has no joints of its own.
    pub rigid: Skin,
    /// The joints of the node's skin, among the skeleton's.
    pub joints: Option<Range<u32>>,
    /// For each morph target, the index of its weight. `None` if that is always zero.
    pub weights: Vec<Option<usize>>,
}

/// Each by its name, with its accessor. One that cannot be read matters only if the picture depends on it.
struct Attributes<'a>(Vec<(&'a str, &'a Value, Result<Values, String>)>);

impl Attributes<'_> {
    /// It must have one of these numbers of components.
    fn get(&self, name: &str, counts: &[usize]) -> Result<Option<&Values>, String> {
        let Some((_, reference, read)) = self.0.iter().find(|(own, ..)| *own == name) else { return Ok(None) };
        let values = read.as_ref()?;
        if counts.contains(&values.count) { Ok(Some(values)) } else { Err(accessor::wrong_type(reference)) }
    }

    fn uv_set(&self, set: usize) -> Result<Option<&Values>, String> {
        self.get(&format!("TEXCOORD_{set}"), &[2])
    }

    fn skin(&self, joints: &Range<u32>, vertices: usize) -> Result<Option<Skin>, String> {
        let mut sets = Vec::new();
        while let Some(indices) = self.get(&format!("JOINTS_{}", sets.len()), &[4])?
            && let Some(weights) = self.get(&format!("WEIGHTS_{}", sets.len()), &[4])?
        {
            if indices.rows() != vertices || weights.rows() != vertices {
                return Err("its lists of vertex values differ in length".into());
            }
            sets.push((indices, weights));
        }
        if sets.is_empty() || joints.is_empty() {
            return Ok(None);
        }
        let mut influences = Vec::with_capacity(4 * sets.len() * vertices);
        for vertex in 0..vertices {
            for (indices, weights) in &sets {
                for at in 4 * vertex..4 * vertex + 4 {
                    let joint = indices.number(at) as usize;
                    let weight = weights.number(at) as f32;
                    if joint >= joints.len() && weight != 0.0 {
                        return Err(format!("a vertex follows joint {joint}, and its skin has {}", joints.len()));
                    }
                    influences.push(Influence { joint: joints.start + joint.min(joints.len() - 1) as u32, weight });
                }
            }
        }
        Ok(Some(Skin::weighted(4 * sets.len(), influences)))
    }
}

pub fn read(
    primitive: &Value,
    file_material: &FileMaterial,
    placement: &Placement,
    document: &Document,
) -> Result<Surface, String> {
    let references = primitive["attributes"].as_object().into_iter().flatten();
    let references: Vec<_> = references.filter(|(_, reference)| !reference.is_null()).collect();
    if references.len() > MAX_ATTRIBUTES {
        return Err(too_many_attributes());
    }
    let compressed = draco::Decoded::of(primitive, document)?;
    let declared = accessor::count(document, &primitive["attributes"]["POSITION"]);
    let read_attribute = |name: &str, reference: &Value| -> Result<Values, String> {
        let (_, own) = document.get("accessors", reference)?;
        if name == "POSITION"
            && integer(&own["componentType"]) != Some(5126)
            && !document.declares("KHR_mesh_quantization")
        {
            return Err(accessor::wrong_type(reference));
        }
        match compressed.as_ref().and_then(|compressed| compressed.attribute(name, own["normalized"] == true)) {
            Some(decoded) => decoded.and_then(|values| document.spend(4 * values.words.len()).map(|()| values)),
            None if accessor::count(document, reference) != declared => {
                Err("its lists of vertex values differ in length".into())
            }
            None => accessor::read(document, reference),
        }
    };
    let attributes = Attributes(
        references
            .iter()
            .map(|&(name, reference)| (name.as_str(), reference, read_attribute(name, reference)))
            .collect(),
    );

    let mut surface = Surface {
        positions: attributes.get("POSITION", &[3])?.map(Values::vectors::<3, _>).unwrap_or_default(),
        normals: attributes.get("NORMAL", &[3])?.map(Values::vectors::<3, _>).unwrap_or_default(),
        colors: attributes.get("COLOR_0", &[3, 4])?.map(colors).unwrap_or_default(),
        // Tangents with no sign are made again.
        tangents: attributes.get("TANGENT", &[4]).ok().flatten().map(Values::vectors::<4, _>).unwrap_or_default(),
        faceted: true,
        ..Surface::default()
    };
    surface.store_colors();
    surface.colors.iter_mut().for_each(|color| *color = file_material.for_display(*color));
    attributes.uv_set(file_material.main_mapping().set)?;
    file_material.apply(&mut surface, |set| {
        attributes.uv_set(set).ok().flatten().map(Values::vectors::<2, _>).unwrap_or_default()
    });

    let vertices = surface.positions.len();
    let mode = integer(&primitive["mode"]).unwrap_or(4);
    let (topology, indices) = match &compressed {
        Some(compressed) if mode >= 4 => (Topology::Triangles, compressed.indices()),
        None if !primitive["indices"].is_null() => {
            let indices = accessor::read_vectors(document, &primitive["indices"], 1)?;
            if indices.component != Component::U32 {
                return Err(accessor::wrong_type(&primitive["indices"]));
            }
            as_list(mode, indices.words)?
        }
        _ => as_list(mode, (0..vertices as u32).collect())?,
    };
    surface.topology = topology;
    surface.indices = indices;

    let skin = placement.joints.as_ref().map(|joints| attributes.skin(joints, vertices)).transpose()?;
    surface.deformer.skin = skin.flatten().unwrap_or_else(|| placement.rigid.clone());
    for (target, weight) in items(&primitive["targets"]).iter().zip(&placement.weights) {
        let Some(weight) = *weight else { continue };
        let offsets = |name: &str| -> Result<Vec<Vec3>, String> {
            let read = integer(&target[name]).map(|_| accessor::read_vectors(document, &target[name], 3));
            Ok(read.transpose()?.as_ref().map(Values::vectors::<3, _>).unwrap_or_default())
        };
        surface.deformer.targets.push(MorphTarget {
            weight,
            positions: offsets("POSITION")?,
            normals: offsets("NORMAL")?,
            tangents: offsets("TANGENT")?,
        });
    }
    let stored = attributes.0.into_iter().filter_map(|(name, _, read)| Some((attribute_name(name), read.ok()?)));
    surface.stored.extend(stored.filter(|(_, values)| values.rows() == vertices));
    Ok(surface)
}

/// Some exporters forget to mark integers as normalised. They are 8 bits, unless one is larger.
fn colors(values: &Values) -> Vec<glam::Vec4> {
    if values.component == Component::F32 {
        return values.vectors::<4, _>();
    }
    let full = if values.words.iter().any(|&word| word > 255) { 65535.0 } else { 255.0 };
    let shares: Vec<f32> = values.floats().into_iter().map(|number| number / full).collect();
    Values { count: values.count, ..Values::of_floats(&shares) }.vectors::<4, _>()
}

/// Strips and fans become lists, so that normals can be made for them.
fn as_list(mode: usize, elements: Vec<u32>) -> Result<(Topology, Vec<u32>), String> {
    let triangles = |corners: fn(usize) -> [usize; 3]| {
        (0..elements.len().saturating_sub(2)).flat_map(corners).map(|at| elements[at]).collect()
    };
    Ok(match mode {
        0 => (Topology::Points, elements),
        1 => (Topology::Lines, elements),
        2 => (Topology::LineLoop, elements),
        3 => (Topology::LineStrip, elements),
        4 => (Topology::Triangles, elements),
        5 => (Topology::Triangles, triangles(|nth| [nth, nth + 1 + nth % 2, nth + 2 - nth % 2])),
        6 => (Topology::Triangles, triangles(|nth| [0, nth + 1, nth + 2])),
        _ => return Err(format!("a primitive has the unknown mode {mode}")),
    })
}
