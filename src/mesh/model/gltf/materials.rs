//! glTF's materials, textures and samplers.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use serde_json::Value;

use super::document::{Document, fetch, float, floats, integer, name_of};
use crate::asset::{Texels, to_srgb};
use crate::mesh::model::Beside;
use crate::mesh::model::file_material::{FileMaterial, MappedTexture, UvMapping};
use crate::mesh::{LazyImage, Material};
use crate::project::{Filter, MagFilter, MinFilter, Sampling, Wrap};

/// glTF counts v from the top.
const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// An image's index, its sampling, and the least alpha that counts as solid if it is a base colour that is not blended.
type ImageKey = (usize, Sampling, Option<u8>);

#[derive(Default)]
pub struct Materials {
    /// By the material's index.
    file_materials: HashMap<Option<usize>, FileMaterial>,
    images: HashMap<ImageKey, Result<LazyImage, String>>,
}

impl FileMaterial {
    /// A linear colour as `aColor` holds it: encoded, since default shaders write colours to the screen as they are,
    /// and solid or gone unless it is blended.
    pub(super) fn for_display(&self, linear: Vec4) -> Vec4 {
        let alpha = if self.translucent { linear.w } else { f32::from(linear.w >= self.material.alpha_cutoff) };
        linear.truncate().map(to_srgb).extend(alpha)
    }
}

impl Materials {
    /// `reference` is null for the default material.
    pub fn file_material(
        &mut self,
        reference: &Value,
        document: &Document,
        beside: &mut Beside,
    ) -> Result<FileMaterial, String> {
        let found = if reference.is_null() { None } else { Some(document.get("materials", reference)?) };
        let key = found.map(|(index, _)| index);
        if let Some(known) = self.file_materials.get(&key) {
            return Ok(known.clone());
        }
        let material = found.map_or(&Value::Null, |(_, material)| material);
        let pbr = &material["pbrMetallicRoughness"];
        let mut factors = Material {
            name: key.map(|index| name_of(material, index)).unwrap_or_default(),
            base_color: floats(&pbr["baseColorFactor"], [1.0; 4]).into(),
            metallic: float(&pbr["metallicFactor"], 1.0),
            roughness: float(&pbr["roughnessFactor"], 1.0),
            emissive: floats(&material["emissiveFactor"], [0.0; 3]).into(),
            emissive_strength: float(
                &material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"],
                1.0,
            ),
            normal_scale: float(&material["normalTexture"]["scale"], 1.0),
            occlusion_strength: float(&material["occlusionTexture"]["strength"], 1.0),
            alpha_cutoff: if material["alphaMode"] == "MASK" { float(&material["alphaCutoff"], 0.5) } else { 0.0 },
            maps: Default::default(),
        };
        let mut base = &pbr["baseColorTexture"];
        let glossy = &material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
        if pbr.is_null() && glossy.is_object() {
            base = &glossy["diffuseTexture"];
            factors.base_color = floats(&glossy["diffuseFactor"], [1.0; 4]).into();
            factors.metallic = 0.0;
            factors.roughness = 1.0 - float(&glossy["glossinessFactor"], 1.0);
        }

        let translucent = material["alphaMode"] == "BLEND";
        let solid_from = (!translucent).then(|| (255.0 * factors.alpha_cutoff / factors.base_color.w).ceil() as u8);
        let base = self.texture(base, solid_from, document, beside)?.map_or(Ok(None), MappedTexture::decode)?;
        let maps = [
            &material["normalTexture"],
            &pbr["metallicRoughnessTexture"],
            &material["occlusionTexture"],
            &material["emissiveTexture"],
        ];
        let maps = maps.map(|info| {
            let read = self.texture(info, None, document, beside);
            beside.optional_texture(read).flatten()
        });
        let mut file_material = FileMaterial::new(factors, base, maps);
        file_material.translucent = translucent;
        file_material.plain_transform = FLIP_V;
        file_material.tint = Some(file_material.for_display(file_material.material.base_color));
        self.file_materials.insert(key, file_material.clone());
        Ok(file_material)
    }

    fn texture(
        &mut self,
        info: &Value,
        solid_from: Option<u8>,
        document: &Document,
        beside: &mut Beside,
    ) -> Result<Option<MappedTexture>, String> {
        if integer(&info["index"]).is_none() {
            return Ok(None);
        }
        let (index, texture) = document.get("textures", &info["index"])?;
        let others = ["KHR_texture_basisu", "EXT_texture_webp", "MSFT_texture_dds"];
        let mut sources = [texture].into_iter().chain(others.map(|name| &texture["extensions"][name]));
        let Some(source) = sources.find(|source| !source["source"].is_null()) else {
            return Ok(beside.optional_texture(Err(format!("texture {index} has no image in a known format"))));
        };
        let (index, image) = document.get("images", &source["source"])?;
        let sampler = document.get("samplers", &texture["sampler"]).map_or(&Value::Null, |(_, sampler)| sampler);
        let sampling = sampling_of(sampler);
        let read = || -> Result<LazyImage, String> {
            let bytes = match image["uri"].as_str() {
                Some(uri) => fetch(uri, beside)?,
                None => document.view(&image["bufferView"])?.0.to_vec(),
            };
            let decode = beside.images.decoder(bytes, "", sampling)?;
            Ok(LazyImage::new(move || {
                let mut texels = decode().map_err(|cause| format!("image {index}: {cause}"))?;
                if let Some(solid_from) = solid_from {
                    cut_alpha(&mut texels, solid_from);
                }
                Ok(Some(Arc::new(texels)))
            }))
        };
        let image = self.images.entry((index, sampling, solid_from)).or_insert_with(read).clone()?;

        let moved = &info["extensions"]["KHR_texture_transform"];
        let transform = Affine2::from_scale_angle_translation(
            floats(&moved["scale"], [1.0; 2]).into(),
            -float(&moved["rotation"], 0.0),
            floats(&moved["offset"], [0.0; 2]).into(),
        );
        let set = integer(&moved["texCoord"]).or(integer(&info["texCoord"])).unwrap_or(0);
        Ok(Some(MappedTexture { image, mapping: UvMapping { set, transform: FLIP_V * transform } }))
    }
}

/// Makes each texel solid or clear.
fn cut_alpha(texels: &mut Texels, solid_from: u8) {
    texels.file = None;
    let white = texels.format.white();
    let length = white.len();
    let alpha = length / 4 * 3;
    let levels = std::iter::once(&mut texels.bytes).chain(&mut texels.mipmaps);
    for pixel in levels.flat_map(|level| level.chunks_exact_mut(length)) {
        let stored = &mut pixel[alpha..];
        let level = match *stored {
            [level] | [_, level] => level,
            _ => (255.0 * bytemuck::pod_read_unaligned::<f32>(stored)) as u8,
        };
        if level >= solid_from { stored.copy_from_slice(&white[alpha..]) } else { stored.fill(0) }
    }
}

/// A file that names only a `nearest` magnification filter means sharp pixels throughout.
fn sampling_of(sampler: &Value) -> Sampling {
    let is_sharp = integer(&sampler["magFilter"]) == Some(9728);
    let min = match integer(&sampler["minFilter"]) {
        Some(9728) => MinFilter::Nearest,
        Some(9729) => MinFilter::Linear,
        Some(9984) => MinFilter::NearestMipmapNearest,
        Some(9985) => MinFilter::LinearMipmapNearest,
        Some(9986) => MinFilter::NearestMipmapLinear,
        Some(9987) => MinFilter::LinearMipmapLinear,
        _ if is_sharp => MinFilter::Nearest,
        _ => MinFilter::LinearMipmapLinear,
    };
    let wrap = ["wrapS", "wrapT"].map(|axis| match integer(&sampler[axis]) {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampling { filter: Filter::Separate(min, if is_sharp { MagFilter::Nearest } else { MagFilter::Linear }), wrap }
}
