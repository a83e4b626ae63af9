//! Fetches what textures, targets and buffers hold, for showing. Nothing is read unless it is asked for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::UVec2;

use crate::asset::Sound;
use crate::gl::{self, Cell, Column, Framebuffer, Rect, Texture, TextureSpec};
use crate::glsl::{Opaque, Scalar, Usage, Version};
use crate::project::{Dimension, Filter, Format, Sampling, State, Storage};
use crate::render::bindings::Provider;
use crate::render::execute::ResourcePool;
use crate::render::frame::{Frame, THUMBNAIL_SIDE};
use crate::render::pipeline::Pipeline;
use crate::render::program::{FACE_FUNCTION, FullScreenShader};

pub const BITS: Format = Format::rgba(Storage::U32);

pub struct ResourceReader {
    gl: gl::Context,
    framebuffer: Framebuffer,
    fetchers: HashMap<Opaque, FullScreenShader>,
    /// The sound that was read last, with the version of its target.
    sound: Option<(Option<u64>, Arc<Sound>)>,
}

impl Column {
    /// How many rows a buffer of this length holds.
    pub fn row_count(&self, bytes: usize) -> usize {
        let room = bytes.checked_sub(self.first.end()).map_or(0, |rest| rest.checked_div(self.stride).unwrap_or(0) + 1);
        room.min(self.rows.unwrap_or(usize::MAX))
    }
}

impl ResourceReader {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self { gl: gl.clone(), framebuffer: Framebuffer::new(gl)?, fetchers: HashMap::new(), sound: None })
    }

    pub fn read_back(&mut self, frame: &mut Frame, pool: &ResourcePool) -> Result<(), gl::Error> {
        let pipeline = &frame.request.pipeline;
        let wanted = &frame.request.readback;
        let readback = &mut frame.readback;
        readback.thumbnails.clear();
        for source in wanted.thumbnails.iter().filter_map(|&resource| texture(pipeline, pool, resource)) {
            let size =
                (source.size() * THUMBNAIL_SIDE / source.size().max_element().max(THUMBNAIL_SIDE)).max(UVec2::ONE);

            readback.thumbnails.push((size, self.read(source, source.spec.middle_layer(), size)?));
        }
        let spare = readback.whole.take();
        if let Some((source, layer)) =
            wanted.whole.and_then(|(resource, layer)| Some((texture(pipeline, pool, resource)?, layer)))
        {
            readback.whole = Some(self.fetch(source, layer, source.size(), spare)?);
            self.gl.finish()?;
        }
        readback.sound = None;
        let heard = pipeline.graph_resources.iter().position(|resource| resource.is_sound && wanted.sound);
        if let Some((source, version)) =
            heard.and_then(|resource| Some((pool.read(resource)?, pool.allocations[resource].versions.current)))
        {
            if self.sound.as_ref().is_none_or(|(known, _)| *known != version) {
                let bits = self.read(source, 0, source.size())?;
                let samples =
                    bits.chunks(4).map(|pixel| [pixel[0], pixel[1]].map(|bits| 2.0 * f32::from_bits(bits) - 1.0));
                self.sound = Some((version, Arc::new(Sound::of(crate::asset::SAMPLE_RATE, samples))));
            }
            readback.sound = self.sound.as_ref().map(|(_, sound)| sound.clone());
        }
        readback.columns.clear();
        let Some((resource, rows)) = &wanted.rows else { return Ok(()) };
        let Some(buffer) = pipeline.buffer(*resource) else { return Ok(()) };
        for column in &pipeline.resources[*resource].columns {
            let length = column.first.end() - column.first.offset;
            let first = Cell { offset: 0, ..column.first };
            // A member that is no array is shown whatever rows are in view.
            let count = column.row_count(buffer.length);
            let rows = if column.stride == 0 { 0..1 } else { rows.start..rows.end.min(count) };
            let start = |row| column.first.offset + row * column.stride;
            // One read for all of them, since each read waits for the GPU.
            let bytes = rows.clone().last().map(|last| buffer.buffer.read(start(rows.start)..start(last) + length));
            let bytes = bytes.unwrap_or_default();
            readback.columns.push((0..rows.len()).map(|nth| first.read(&bytes[nth * column.stride..])).collect());
        }
        Ok(())
    }

    pub fn read_layer(
        &mut self,
        pipeline: &Pipeline,
        pool: &ResourcePool,
        resource: usize,
        layer: u32,
    ) -> Result<Vec<u32>, gl::Error> {
        texture(pipeline, pool, resource).map_or(Ok(Vec::new()), |source| self.read(source, layer, source.size()))
    }

    fn read(&mut self, source: &Texture, layer: u32, size: UVec2) -> Result<Vec<u32>, gl::Error> {
        let copy = self.fetch(source, layer, size, None)?;
        Ok(self.framebuffer.read(&copy, Rect { size, ..Rect::default() }))
    }

    fn fetch(
        &mut self,
        source: &Texture,
        layer: u32,
        size: UVec2,
        spare: Option<Texture>,
    ) -> Result<Texture, gl::Error> {
        let kind =
            Opaque { usage: Usage::Sampler, scalar: Scalar::of(source.spec.format), dimension: source.spec.dimension };
        let fetcher = match self.fetchers.entry(kind) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(FullScreenShader::with_shader(&self.gl, &fetching(kind))?),
        };
        let spec = TextureSpec::flat(size, BITS);
        let copy = spare.filter(|spare| spare.spec == spec).map_or_else(|| Texture::new(&self.gl, spec), Ok)?;
        self.framebuffer.draw_into(&copy, None);
        self.gl.set_scissor(None);
        self.gl.set_blending(None);
        self.gl.set_state(&State::PLAIN, false);
        fetcher.bind(&[("uLayer", &[layer.min(source.spec.size.z - 1).into()])]);
        source.bind(0, Sampling { filter: Filter::Nearest, ..Sampling::default() });
        fetcher.draw();
        Ok(copy)
    }
}

fn texture<'a>(pipeline: &'a Pipeline, pool: &'a ResourcePool, resource: usize) -> Option<&'a Texture> {
    match &pipeline.resources.get(resource)?.from {
        Provider::Texture(loaded) => Some(&loaded.texture),
        Provider::Graph(resource) => pool.read(*resource),
    }
}

fn fetching(kind: Opaque) -> String {
    let place = match kind.dimension {
        Dimension::Flat => "vUv",
        Dimension::Line => "vUv.x",
        // Upright, as a face's file is.
        Dimension::Cube => "faceDirection(uLayer, vec2(vUv.x, 1.0 - vUv.y))",
        Dimension::Volume => "vec3(vUv, (float(uLayer) + 0.5) / float(textureSize(uSource, 0).z))",
        Dimension::Array => "vec3(vUv, uLayer)",
    };
    let bits = if kind.scalar == Scalar::Float { "floatBitsToUint" } else { "uvec4" };
    let version = Version::DEFAULT;
    let main = include_str!("fetch.frag");
    format!("{version}\n#define SAMPLER {kind}\n#define PLACE {place}\n#define BITS {bits}\n{FACE_FUNCTION}{main}")
}
