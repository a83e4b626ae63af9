//! FBX, as text or binary. Unless its nodes apply, its meshes are drawn as stored, which is how SHADERed draws them.

mod geometry;
mod materials;
mod posing;

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::Beside;
use crate::mesh::surface::{MAX_VERTICES, Surface, too_many_vertices};

/// For each of the library's two pools of memory.
const MAX_BYTES: usize = 4 << 30;

fn vector(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

fn affine(matrix: &ufbx::Matrix) -> Affine3A {
    let &ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = matrix;
    Affine3A::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23].map(|number| number as f32))
}

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_BYTES, ..Default::default() }
}

fn refusal(error: ufbx::Error) -> String {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => format!("reading it takes more than the limit of {} MiB", MAX_BYTES >> 20),
        _ => format!("the FBX data is damaged ({})", error.description.to_lowercase()),
    }
}

pub(super) fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let is_posed = beside.posing.node_transforms;
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: beside.posing.animation.is_none(),
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        // Then each node's matrix is its parent's times its own.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(refusal)?;
    beside.animations = scene.anim_stacks.iter().map(|stack| stack.element.name.to_string()).collect();
    let mut skeleton = posing::skeleton(&scene, beside.chosen_animation())?;

    let mut instances = Vec::new();
    for mesh in &scene.meshes {
        let nodes = mesh.element.instances.iter().map(|node| Some(node.as_ref()));
        let count = if is_posed { mesh.element.instances.len().max(1) } else { 1 };
        instances.extend(nodes.chain([None]).take(count).map(|node: Option<&ufbx::Node>| (mesh, node)));
    }
    if instances.iter().map(|(mesh, _)| mesh.num_indices).sum::<usize>() > MAX_VERTICES {
        return Err(too_many_vertices());
    }
    if !is_posed && instances.len() > 1 {
        beside.warnings.push("FBX nodes do not move their meshes; add `node_transforms = true` for that".into());
    }

    let mut surfaces = Vec::new();
    for (mesh, node) in instances {
        let mut by_material = HashMap::<u32, Vec<ufbx::Face>>::new();
        for (index, face) in mesh.faces.iter().enumerate() {
            by_material.entry(mesh.face_material.get(index).copied().unwrap_or(0)).or_default().push(*face);
        }
        let mut by_material: Vec<_> = by_material.into_iter().collect();
        by_material.sort_by_key(|(material, _)| *material);
        for (material, faces) in by_material {
            let material = node.map_or(&mesh.materials, |node| &node.materials).get(material as usize);
            let mut file_material = materials::file_material(material.map(|material| material.as_ref()), mesh, beside);
            if !is_posed {
                file_material.tint = None;
            }
            let (mut surface, vertices) = geometry::surface(mesh, &faces, &file_material, is_posed);
            if !is_posed {
                surface.colors = Vec::new();
            }
            if let Some(node) = node {
                surface.nodes.push((0..surface.indices.len() as u32, node.element.typed_id as usize));
                if is_posed {
                    surface.deformer = posing::deformer(mesh, node, &vertices, &mut skeleton)?;
                }
            }
            surfaces.push(surface);
        }
    }
    beside.skeleton = skeleton;
    Ok(surfaces)
}
