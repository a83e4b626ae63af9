//! A model's materials, in glTF's metallic-roughness terms, and the names by which shaders read them.

use std::ffi::CStr;

use glam::{Vec3, Vec4};

use super::LazyImage;
use crate::asset::{Format, Texels};

/// The base colour's texture is not here but in the part, as for other kinds of mesh.
#[derive(Clone)]
pub struct Material {
    pub name: String,
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
    pub emissive_strength: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// 0 unless it is cut out by its alpha.
    pub alpha_cutoff: f32,
    /// In the order of [`MaterialMap::ALL`].
    pub maps: [Option<LazyImage>; 4],
}

/// glTF's defaults.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            emissive_strength: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_cutoff: 0.0,
            maps: Default::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialMap {
    Normal,
    MetallicRoughness,
    Occlusion,
    Emissive,
}

impl MaterialMap {
    pub const ALL: [Self; 4] = [Self::Normal, Self::MetallicRoughness, Self::Occlusion, Self::Emissive];

    pub fn sampler(self) -> &'static str {
        ["uNormalTexture", "uMetallicRoughnessTexture", "uOcclusionTexture", "uEmissiveTexture"][self as usize]
    }

    /// The attribute that holds its uvs.
    pub fn uv(self) -> &'static str {
        ["aNormalUv", "aMetallicRoughnessUv", "aOcclusionUv", "aEmissiveUv"][self as usize]
    }

    /// What a missing normal map reads. 8 bits cannot hold a half.
    pub fn flat_normal() -> Texels {
        Texels { format: Format::F32, bytes: bytemuck::bytes_of(&[0.5, 0.5, 1.0, 1.0f32]).into(), ..Texels::white() }
    }

    pub fn of_sampler(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|map| map.sampler() == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialFactor {
    BaseColor,
    Metallic,
    Roughness,
    Emissive,
    EmissiveStrength,
    NormalScale,
    OcclusionStrength,
    AlphaCutoff,
}

const UNIFORMS: [(MaterialFactor, &CStr); 8] = [
    (MaterialFactor::BaseColor, c"uBaseColor"),
    (MaterialFactor::Metallic, c"uMetallic"),
    (MaterialFactor::Roughness, c"uRoughness"),
    (MaterialFactor::Emissive, c"uEmissive"),
    (MaterialFactor::EmissiveStrength, c"uEmissiveStrength"),
    (MaterialFactor::NormalScale, c"uNormalScale"),
    (MaterialFactor::OcclusionStrength, c"uOcclusionStrength"),
    (MaterialFactor::AlphaCutoff, c"uAlphaCutoff"),
];

impl MaterialFactor {
    pub fn uniform(self) -> &'static CStr {
        UNIFORMS[self as usize].1
    }

    pub fn of_uniform(name: &str) -> Option<Self> {
        UNIFORMS.iter().find(|(_, uniform)| uniform.to_bytes() == name.as_bytes()).map(|(factor, _)| *factor)
    }

    pub fn is_color(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive)
    }
}

impl Material {
    /// A number fills all four components.
    pub fn factor(&self, factor: MaterialFactor) -> Vec4 {
        match factor {
            MaterialFactor::BaseColor => self.base_color,
            MaterialFactor::Metallic => Vec4::splat(self.metallic),
            MaterialFactor::Roughness => Vec4::splat(self.roughness),
            MaterialFactor::Emissive => self.emissive.extend(1.0),
            MaterialFactor::EmissiveStrength => Vec4::splat(self.emissive_strength),
            MaterialFactor::NormalScale => Vec4::splat(self.normal_scale),
            MaterialFactor::OcclusionStrength => Vec4::splat(self.occlusion_strength),
            MaterialFactor::AlphaCutoff => Vec4::splat(self.alpha_cutoff),
        }
    }
}
