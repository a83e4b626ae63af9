//! A page's textures, and how each draw samples them.

use std::sync::Arc;

use half::f16;
use serde_json::{Value as Json, json};

use super::images::for_browser;
use super::targets::binding;
use super::writer::{Writer, constant};
use crate::asset::{self, Texels};
use crate::diagnostic::Diagnostic;
use crate::files::Reader;
use crate::glsl::Usage;
use crate::project::{self, Content, Dimension, Filter, Sampling, Spanned, Storage, Wrap};
use crate::render::{Draw, GpuTexture, Provider, TextureBinding};

fn wrap_name(wrap: Wrap) -> &'static str {
    match wrap {
        Wrap::Clamp => "CLAMP_TO_EDGE",
        Wrap::Repeat => "REPEAT",
        Wrap::Mirror => "MIRRORED_REPEAT",
    }
}

fn is_nearest(sampling: Sampling) -> bool {
    sampling.filter.min_and_mag() == Filter::Nearest.min_and_mag()
}

fn levels(texels: &Texels) -> impl Iterator<Item = &Vec<u8>> {
    std::iter::once(&texels.bytes).chain(&texels.mipmaps)
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes))
}

/// Half floats take half the room, and every phone filters them. They serve if they lose nothing. A cube map holds
/// light, for which their three digits are enough.
fn fits_half_floats(texels: &Texels) -> bool {
    let fits = |number: f32| {
        let half = f16::from_f32(number);
        half.to_f32() == number || texels.dimension == Dimension::Cube && half.is_finite()
    };
    texels.format == asset::Format::F32 && levels(texels).all(|level| floats(level).all(fits))
}

impl<'a> Writer<'a> {
    /// What a sampler reads while this part of the mesh is drawn.
    pub fn texture_binding(&mut self, draw: &Draw, bound: &TextureBinding, part: usize) -> Result<Json, Diagnostic> {
        self.modules.insert("samplers");
        let own = match bound.map {
            Some(map) => draw.gpu.map(part, map),
            None if bound.by_part => draw.gpu.textures[part].as_ref(),
            None => None,
        };
        let (provider, index, sampling) = match (own, &bound.from) {
            (Some(texture), _) | (None, Provider::Texture(texture)) => {
                let (index, sampling) = (self.texture(texture)?, bound.sampler.over(texture.image.sampling));
                self.sample_texture(index, texture, sampling);
                ("texture", index, sampling)
            }
            (None, Provider::Graph(index)) => self.sample_target(*index, bound),
        };
        let (min, mag) = sampling.filter.min_and_mag();
        let [across, up] = sampling.wrap.map(wrap_name);
        let compare = if bound.usage == Usage::Shadow { "COMPARE_REF_TO_TEXTURE" } else { "NONE" };
        Ok(json!({
            "unit": bound.unit,
            "provider": provider,
            "index": index,
            "sampler": [constant(min), constant(mag), across, up, up, compare],
            "usesMipmaps": sampling.filter.uses_mipmaps(),
        }))
    }

    fn sample_texture(&mut self, index: usize, texture: &GpuTexture, sampling: Sampling) {
        let written = &mut self.textures.list[index];
        if written["format"] == "RGBA32F" && !is_nearest(sampling) {
            self.extensions.insert("OES_texture_float_linear");
        }
        if sampling.filter.uses_mipmaps() && texture.image.mipmaps.is_empty() {
            let spec = texture.texture.spec;
            let longest = if spec.dimension == Dimension::Volume { spec.size } else { spec.size.with_z(1) };
            written["levels"] = json!(1 + spec.last_level.min(longest.max_element().ilog2()));
            if matches!(texture.image.format, asset::Format::U16 | asset::Format::F32) {
                self.extensions.insert("EXT_color_buffer_float");
            }
        }
    }

    /// Returns the provider that the player asks, with the index and the sampling.
    fn sample_target(&mut self, index: usize, bound: &TextureBinding) -> (&'static str, usize, Sampling) {
        let resource = &self.pipeline.graph_resources[index];
        let Some(target) = resource.target() else { return ("target", index, Sampling::default()) };
        let mut sampling = bound.sampler.over(target.sampling);
        if sampling.filter.uses_mipmaps() {
            self.mipmapped.insert(index);
        }
        if (target.format.storage == Storage::F32 || resource.is_sound) && !is_nearest(sampling) {
            self.extensions.insert("OES_texture_float_linear");
        }
        // WebGL filters depth only while it compares.
        if target.format.is_depth() && bound.usage != Usage::Shadow && !is_nearest(sampling) {
            if target.dimension == Dimension::Flat {
                self.modules.insert("depth");
                self.extensions.extend(["EXT_color_buffer_float", "OES_texture_float_linear"]);
                return ("depth", index, sampling);
            }
            sampling.filter = Filter::Nearest;
            self.note(target.place.note("on a web page, depth in a cube map or an array is read with no filter"));
        }
        ("target", index, sampling)
    }

    /// Its table in the project. A model's own maps and the white default have none.
    pub fn description(&self, texture: &GpuTexture) -> Option<&'a project::Texture> {
        let is_same = |own: &GpuTexture| Arc::ptr_eq(&own.image, &texture.image);
        let named = self.pipeline.resources.iter().find(|resource| resource.from.texture().is_some_and(is_same))?;
        self.built.project.textures.get(&named.name)
    }

    /// Finds the files that the build has found.
    pub fn reader(&self) -> Reader {
        let mut reader = Reader::default();
        if let Some(translation) = self.built.translation {
            translation.provide(&mut reader);
        }
        reader
    }

    pub fn read_file(&self, name: &Spanned<String>) -> Option<Vec<u8>> {
        self.reader().blobs.read(&self.built.project.origin.path(name).ok()?).ok()
    }

    /// Its index in the page.
    pub fn texture(&mut self, texture: &GpuTexture) -> Result<usize, Diagnostic> {
        let (key, texels) = (Arc::as_ptr(&texture.image).addr(), &*texture.image);
        if let Some(known) = self.textures.index(&key) {
            return Ok(known);
        }
        self.modules.insert("textures");
        let is_half = !texture.changes_ever() && fits_half_floats(texels);
        let (format, component) = match texels.format {
            asset::Format::U8 => ("RGBA8", "UNSIGNED_BYTE"),
            asset::Format::Srgb8 => ("SRGB8_ALPHA8", "UNSIGNED_BYTE"),
            // The player turns these into floats.
            asset::Format::U16 => ("RGBA32F", "UNSIGNED_SHORT"),
            asset::Format::F32 if is_half => ("RGBA16F", "HALF_FLOAT"),
            asset::Format::F32 => ("RGBA32F", "FLOAT"),
        };
        let mut written = json!({
            "binding": binding(texels.dimension),
            "format": format,
            "component": component,
            "size": texels.size.extend(texels.layers),
            "levels": 1 + texels.mipmaps.len(),
        });
        let described = self.description(texture);
        let is_stream = match described {
            Some(described) if texture.changes_ever() => self.stream(texture, described, &mut written)?,
            _ => false,
        };
        if !is_stream {
            let stored = self.stored_image(texels, described);
            written["image"] = stored.unwrap_or_else(|| self.decoded_image(texels, is_half));
        }
        Ok(self.textures.add(key, written))
    }

    pub fn decoded_image(&mut self, texels: &Texels, is_half: bool) -> Json {
        let written = levels(texels).map(|level| {
            if is_half {
                self.bytes(&floats(level).flat_map(|number| f16::from_f32(number).to_le_bytes()).collect::<Vec<_>>())
            } else {
                self.bytes(level)
            }
        });
        json!({ "levels": written.collect::<Json>() })
    }

    /// The files that it was made of, if a browser makes the same texels of them.
    fn stored_image(&mut self, texels: &Texels, described: Option<&project::Texture>) -> Option<Json> {
        if texels.format.pixel_bytes() != 4 || !texels.mipmaps.is_empty() {
            return None;
        }
        let Some(described) = described else {
            let file = for_browser(texels.file.as_ref()?, false)?;
            return Some(json!({ "files": [self.file(&file)], "isFlipped": true }));
        };
        let names = match described.content.get_ref() {
            Content::File { name, .. } if texels.dimension == Dimension::Flat => std::slice::from_ref(name),
            Content::Files(names) => &names[..],
            _ => return None,
        };
        let files = names.iter().map(|name| for_browser(&self.read_file(name)?, true)).collect::<Option<Vec<_>>>()?;
        let files: Vec<_> = files.iter().map(|file| self.file(file)).collect();
        // A cube map's faces are the one thing that GL stores top row first.
        Some(json!({ "files": files, "isFlipped": described.flip == (texels.dimension == Dimension::Cube) }))
    }
}
