//! A material as a file gives it, with the uv set and the transform of each texture.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};

use crate::asset::Texels;
use crate::mesh::layout::UV1;
use crate::mesh::surface::Surface;
use crate::mesh::{LazyImage, Material, MaterialMap};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct UvMapping {
    pub set: usize,
    /// From the file's uvs to those of the texture, which count from the bottom left.
    pub transform: Affine2,
}

#[derive(Clone)]
pub struct MappedTexture<Image = LazyImage> {
    pub image: Image,
    pub mapping: UvMapping,
}

/// A base colour's texture, which the default shader reads.
pub type DecodedTexture = MappedTexture<Arc<Texels>>;

impl MappedTexture {
    pub fn decode(self) -> Result<Option<DecodedTexture>, String> {
        Ok(self.image.get()?.map(|image| MappedTexture { image, mapping: self.mapping }))
    }
}

/// All that a material gives to its surfaces.
#[derive(Clone)]
pub struct FileMaterial {
    pub material: Arc<Material>,
    /// The base colour as `aColor` holds it.
    pub tint: Option<Vec4>,
    pub translucent: bool,
    /// For uvs that no texture reads.
    pub plain_transform: Affine2,
    base: Option<DecodedTexture>,
    mappings: [Option<UvMapping>; 4],
}

impl FileMaterial {
    /// `maps` are in the order of [`MaterialMap::ALL`].
    pub fn new(factors: Material, base: Option<DecodedTexture>, maps: [Option<MappedTexture>; 4]) -> Self {
        Self {
            mappings: maps.each_ref().map(|map| map.as_ref().map(|map| map.mapping)),
            material: Arc::new(Material { maps: maps.map(|map| map.map(|map| map.image)), ..factors }),
            tint: None,
            translucent: false,
            plain_transform: Affine2::IDENTITY,
            base,
        }
    }

    /// That of the first texture which reads this uv set. A file with quantised uvs relies on its transform.
    fn mapping_of(&self, set: usize) -> UvMapping {
        let mut all = self.base.iter().map(|base| base.mapping).chain(self.mappings.into_iter().flatten());
        all.find(|mapping| mapping.set == set).unwrap_or(UvMapping { set, transform: self.plain_transform })
    }

    /// The mapping that `aUv` has.
    pub fn main_mapping(&self) -> UvMapping {
        self.base.as_ref().map_or_else(|| self.mapping_of(0), |base| base.mapping)
    }

    /// Gives the surface its material and all its uvs. `uv_set` gives a set as stored, or nothing if there is none.
    pub fn apply(&self, surface: &mut Surface, uv_set: impl Fn(usize) -> Vec<Vec2>) {
        let mapped = |mapping: UvMapping| {
            let mut uvs = uv_set(mapping.set);
            uvs.iter_mut().for_each(|uv| *uv = mapping.transform.transform_point2(*uv));
            uvs
        };
        let main = self.main_mapping();
        surface.uvs = mapped(main);
        let of_maps = MaterialMap::ALL.iter().zip(self.mappings).filter_map(|(map, own)| Some((map.uv(), own?)));
        let others = [(UV1, self.mapping_of(1))].into_iter().chain(of_maps).filter(|(_, mapping)| *mapping != main);
        surface.more_uvs =
            others.map(|(name, mapping)| (name, mapped(mapping))).filter(|(_, uvs)| !uvs.is_empty()).collect();
        surface.texels = self.base.as_ref().map(|base| base.image.clone());
        surface.material = Some(self.material.clone());
        surface.tint = self.tint;
        surface.translucent = self.translucent;
    }
}
