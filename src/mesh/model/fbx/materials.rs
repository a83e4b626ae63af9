//! FBX materials, which the library translates from each program's own kind.

use glam::{Affine2, Vec3, Vec3Swizzles};

use super::affine;
use crate::mesh::Material;
use crate::mesh::model::Beside;
use crate::mesh::model::file_material::{FileMaterial, MappedTexture, UvMapping};
use crate::project::{Filter, Sampling, Wrap};

fn number(map: &ufbx::MaterialMap) -> f32 {
    if map.has_value { map.value_vec4.x as f32 } else { 1.0 }
}

fn color(map: &ufbx::MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then(|| Vec3::new(x as f32, y as f32, z as f32))
}

fn texture(map: &ufbx::MaterialMap, mesh: &ufbx::Mesh, beside: &mut Beside) -> Option<MappedTexture> {
    let outer = map.texture.as_deref()?;
    // A layered or a procedural texture leads to files.
    let texture: &ufbx::Texture = outer.file_textures.first().map_or(outer, |file| file.as_ref());
    let names = [&texture.relative_filename, &texture.filename, &texture.absolute_filename];
    let name = match names.into_iter().find(|name| !name.is_empty()) {
        Some(name) => name.to_string(),
        None if texture.content.is_empty() => return None,
        None => format!("texture {}", texture.element.typed_id),
    };
    let wrap = [texture.wrap_u, texture.wrap_v]
        .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
    let image = beside.named_image(&name, &texture.content, Sampling { filter: Filter::Mipmap, wrap })?;
    let set = mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set).unwrap_or(0);
    let moved = affine(&texture.texture_to_uv);
    let transform = Affine2::from_cols(moved.matrix3.x_axis.xy(), moved.matrix3.y_axis.xy(), moved.translation.xy());
    Some(MappedTexture { image, mapping: UvMapping { set, transform } })
}

/// Textures name their uv sets, so the result holds for one mesh.
pub fn file_material(material: Option<&ufbx::Material>, mesh: &ufbx::Mesh, beside: &mut Beside) -> FileMaterial {
    let Some(material) = material else { return FileMaterial::new(Material::default(), None, Default::default()) };
    let pbr = &material.pbr;
    let [base, normal, bump, roughness, metallic, occlusion, emissive] = [
        &pbr.base_color,
        &pbr.normal_map,
        &material.fbx.bump,
        &pbr.roughness,
        &pbr.metalness,
        &pbr.ambient_occlusion,
        &pbr.emission_color,
    ]
    .map(|map| texture(map, mesh, beside));
    let base = beside.base_texture(base);
    let factors = Material {
        name: material.element.name.to_string(),
        base_color: color(&pbr.base_color).unwrap_or(Vec3::ONE).extend(number(&pbr.opacity)),
        metallic: number(&pbr.metalness),
        roughness: number(&pbr.roughness),
        emissive: color(&pbr.emission_color).unwrap_or(if emissive.is_some() { Vec3::ONE } else { Vec3::ZERO }),
        emissive_strength: number(&pbr.emission_factor),
        ..Material::default()
    };
    let tint = base.is_none().then(|| factors.base_color.with_w(1.0));
    let normal = normal.or_else(|| bump?.unless_grey());
    let maps = [normal, beside.metallic_roughness(roughness, metallic), occlusion, emissive];
    let mut file_material = FileMaterial::new(factors, base, maps);
    file_material.tint = tint;
    file_material
}
