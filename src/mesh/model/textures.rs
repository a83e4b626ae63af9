//! Gathers a model's images, and turns the maps of OBJ and FBX into glTF's.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{UVec2, Vec2};

use super::Beside;
use super::file_material::{DecodedTexture, MappedTexture, UvMapping};
use crate::asset::{self, Texels};
use crate::mesh::LazyImage;
use crate::project::Sampling;

const MAX_IMAGE_BYTES: u64 = 2 << 30;

/// The bytes that all of a model's images take so far. Clones share the count.
#[derive(Clone, Default)]
struct ImageBytes(Arc<AtomicU64>);

impl ImageBytes {
    fn spend(&self, bytes: u64) -> Result<(), String> {
        if self.0.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_IMAGE_BYTES {
            return Err(format!("the model's images take more than the limit of {} MiB", MAX_IMAGE_BYTES >> 20));
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Images {
    max_side: u32,
    encoded: ImageBytes,
    decoded: ImageBytes,
    /// By name. `None` for one that could not be read.
    named: HashMap<(String, Sampling), Option<LazyImage>>,
    /// By the addresses of a roughness map and a metallic map.
    packed: HashMap<[Option<usize>; 2], LazyImage>,
}

impl Images {
    pub fn new(max_side: u32) -> Self {
        Self { max_side, ..Self::default() }
    }

    /// Returns a function that decodes these bytes.
    pub fn decoder(
        &self,
        bytes: Vec<u8>,
        name: &str,
        sampling: Sampling,
    ) -> Result<impl FnOnce() -> Result<Texels, String> + Send + use<>, String> {
        self.encoded.spend(bytes.len() as u64)?;
        let (name, max_side, decoded) = (name.to_owned(), self.max_side, self.decoded.clone());
        Ok(move || {
            decoded.spend(0)?;
            let texels = asset::read_texels(&bytes, Path::new(&name), max_side, sampling)?;
            decoded.spend(texels.byte_count())?;
            Ok(texels)
        })
    }
}

impl Beside<'_> {
    /// An image that is `embedded`, or else the file of this name. If it cannot be read, that is only a warning.
    pub(super) fn named_image(&mut self, name: &str, embedded: &[u8], sampling: Sampling) -> Option<LazyImage> {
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
        let decoder = bytes.and_then(|bytes| self.images.decoder(bytes, name, sampling));
        let name = name.to_owned();
        let image = self.optional_texture(decoder).map(|decode| {
            LazyImage::new(move || Ok(Some(Arc::new(decode().map_err(|cause| format!("`{name}`: {cause}"))?))))
        });
        self.images.named.insert(key, image.clone());
        image
    }

    /// If it cannot be decoded, that is only a warning.
    pub(super) fn base_texture(&mut self, texture: Option<MappedTexture>) -> Option<DecodedTexture> {
        self.optional_texture(texture?.decode())?
    }

    /// Turns a failure into a warning.
    pub(super) fn optional_texture<T>(&mut self, read: Result<T, String>) -> Option<T> {
        let warning = match read {
            Ok(texture) => return Some(texture),
            Err(cause) => without_texture(&cause),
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
        let sources = [roughness, metallic].map(|map| map.map(|map| map.image));
        let key = sources.each_ref().map(|image| image.as_ref().map(LazyImage::address));
        // One image for both has them in those channels already.
        if key[0] == key[1] {
            return Some(first);
        }
        let decoded = self.images.decoded.clone();
        let packed = self.images.packed.entry(key).or_insert_with(|| {
            LazyImage::new(move || {
                let [roughness, metallic] = sources.map(|image| image.map_or(Ok(None), |image| image.get()));
                pack([roughness?, metallic?], &decoded)
            })
        });
        Some(MappedTexture { image: packed.clone(), ..first })
    }
}

/// The warning for a texture that cannot be read.
pub fn without_texture(cause: &str) -> String {
    format!("drawn without a texture: {cause}")
}

/// Puts two grey images into green and blue.
fn pack(sources: [Option<Arc<Texels>>; 2], decoded: &ImageBytes) -> Result<Option<Arc<Texels>>, String> {
    let Some(first) = sources.iter().flatten().next() else { return Ok(None) };
    let size = sources.iter().flatten().fold(UVec2::ONE, |size, texels| size.max(texels.size));
    decoded.spend(4 * size.as_u64vec2().element_product())?;
    let image = image::RgbImage::from_fn(size.x, size.y, |x, y| {
        let uv = (UVec2::new(x, size.y - 1 - y).as_vec2() + 0.5) / size.as_vec2();
        let shade = |texels: &Arc<Texels>| (255.0 * texels.sample(uv).x).round() as u8;
        let [green, blue] = sources.each_ref().map(|texels| texels.as_ref().map_or(u8::MAX, shade));
        image::Rgb([u8::MAX, green, blue])
    });
    Ok(Some(Arc::new(Texels::new(image.into(), first.sampling, false))))
}

impl MappedTexture {
    /// Exporters put both normal maps and height maps where a bump map belongs. Only the second kind is grey.
    pub fn unless_grey(self) -> Option<Self> {
        let Self { image, mapping } = self;
        let image = LazyImage::new(move || Ok(image.get()?.filter(|texels| has_color(texels))));
        // A height map must not move the model's uvs, which cannot wait for a shader.
        if mapping != UvMapping::default() && matches!(image.get(), Ok(None)) {
            return None;
        }
        Some(Self { image, mapping })
    }
}

fn has_color(texels: &Texels) -> bool {
    let mut samples = (0..64u8).map(|nth| (Vec2::new((nth % 8).into(), (nth / 8).into()) + 0.5) / 8.0);
    samples.any(|uv| {
        let color = texels.sample(uv).truncate();
        color.max_element() - color.min_element() > 0.1
    })
}
