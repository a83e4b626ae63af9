//! Decodes a model's images, and turns the maps of OBJ and FBX into glTF's.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::Beside;
use super::look::MappedTexture;
use crate::asset::{self, Texels};
use crate::project::Sampling;

/// For all of a model's images together, when decoded.
const MAX_IMAGE_BYTES: u64 = 2 << 30;

pub struct Images {
    max_side: u32,
    decoded_bytes: u64,
    /// By name. `None` for one that could not be read.
    named: HashMap<(String, Sampling), Option<Arc<Texels>>>,
    /// By the addresses of a roughness map and a metallic map.
    packed: HashMap<[Option<usize>; 2], Arc<Texels>>,
}

impl Images {
    pub fn new(max_side: u32) -> Self {
        Self { max_side, decoded_bytes: 0, named: HashMap::new(), packed: HashMap::new() }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.decoded_bytes += bytes as u64;
        if self.decoded_bytes > MAX_IMAGE_BYTES {
            return Err(format!("the model's images take more than the limit of {} MiB", MAX_IMAGE_BYTES >> 20));
        }
        Ok(())
    }

    pub fn decode(&mut self, bytes: &[u8], name: &str, sampling: Sampling) -> Result<Texels, String> {
        self.spend(0)?;
        let texels = asset::read_texels(bytes, Path::new(name), self.max_side, sampling)?;
        self.spend(texels.byte_count() as usize)?;
        Ok(texels)
    }
}

impl Beside<'_> {
    /// An image that is `embedded`, or else the file of this name. If it cannot be read, that is only a warning.
    pub(super) fn named_texels(&mut self, name: &str, embedded: &[u8], sampling: Sampling) -> Option<Arc<Texels>> {
        let key = (name.to_owned(), sampling);
        if let Some(known) = self.images.named.get(&key) {
            return known.clone();
        }
        let bytes = if embedded.is_empty() {
            // Exporters write paths from the artist's own machine.
            let last = name.rsplit(['/', '\\']).next().unwrap_or(name);
            self.read(name).or_else(|cause| self.read(last).map_err(|_| cause))
        } else {
            Ok(embedded.to_vec())
        };
        let decoded = bytes
            .and_then(|bytes| self.images.decode(&bytes, name, sampling).map_err(|cause| format!("`{name}`: {cause}")));
        let texels = self.optional_texture(decoded.map(Arc::new));
        self.images.named.insert(key, texels.clone());
        texels
    }

    /// Turns a failure into a warning.
    pub(super) fn optional_texture<T>(&mut self, read: Result<T, String>) -> Option<T> {
        let warning = match read {
            Ok(texture) => return Some(texture),
            Err(cause) => format!("drawn without a texture: {cause}"),
        };
        if self.warnings.last() != Some(&warning) {
            self.warnings.push(warning);
        }
        None
    }

    /// One map with the roughness in green and the metalness in blue, from two grey ones.
    pub(super) fn metallic_roughness(
        &mut self,
        roughness: Option<MappedTexture>,
        metallic: Option<MappedTexture>,
    ) -> Option<MappedTexture> {
        let first = roughness.clone().or(metallic.clone())?;
        let sources = [roughness, metallic].map(|map| map.map(|map| map.texels));
        let key = sources.each_ref().map(|texels| texels.as_ref().map(|texels| Arc::as_ptr(texels).addr()));
        // One image for both has them in those channels already.
        if key[0] == key[1] {
            return Some(first);
        }
        if !self.images.packed.contains_key(&key) {
            let size = sources.iter().flatten().fold(UVec2::ONE, |size, texels| size.max(texels.size));
            let granted = self.images.spend(4 * size.x as usize * size.y as usize);
            self.optional_texture(granted)?;
            let image = image::RgbImage::from_fn(size.x, size.y, |x, y| {
                let uv = (UVec2::new(x, size.y - 1 - y).as_vec2() + 0.5) / size.as_vec2();
                let shade = |texels: &Arc<Texels>| (255.0 * texels.sample(uv).x).round() as u8;
                let [green, blue] = sources.each_ref().map(|texels| texels.as_ref().map_or(u8::MAX, shade));
                image::Rgb([u8::MAX, green, blue])
            });
            self.images.packed.insert(key, Arc::new(Texels::new(image.into(), first.texels.sampling, false)));
        }
        Some(MappedTexture { texels: self.images.packed[&key].clone(), ..first })
    }
}

impl MappedTexture {
    /// Exporters put both normal maps and height maps where a bump map belongs. Only the second kind is grey.
    pub fn holds_normals(&self) -> bool {
        let mut samples = (0..64u8).map(|nth| (Vec2::new((nth % 8).into(), (nth / 8).into()) + 0.5) / 8.0);
        samples.any(|uv| {
            let color = self.texels.sample(uv).truncate();
            color.max_element() - color.min_element() > 0.1
        })
    }
}
