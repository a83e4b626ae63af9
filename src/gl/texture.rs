//! Textures.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::{UVec2, UVec3};
use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::object::Object;
use super::{Context, Error};
use crate::asset::Texels;
use crate::project::{Dimension, Format, MagFilter, MinFilter, Sampling, Storage, Wrap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureSpec {
    /// Width, height, and faces or layers.
    pub size: UVec3,
    pub dimension: Dimension,
    pub format: Format,
    pub samples: u32,
    /// The smallest mipmap. They are made when they are first sampled.
    pub last_level: u32,
}

impl TextureSpec {
    pub fn flat(size: UVec2, format: Format) -> Self {
        Self { size: size.extend(1), dimension: Dimension::Flat, format, samples: 1, last_level: 0 }
    }

    pub fn of(texels: &Texels) -> Self {
        let size = texels.size.extend(texels.layers);
        let last_level =
            if texels.mipmaps.is_empty() { texels.last_level.max(texels.layers.ilog2()) } else { texels.last_level };
        Self { size, dimension: texels.dimension, format: texels.format.stored(), samples: 1, last_level }
    }

    /// The layer to show in a thumbnail. For a cube map, it is the face ahead.
    pub fn middle_layer(&self) -> u32 {
        if self.dimension == Dimension::Cube { 5 } else { self.size.z / 2 }
    }

    pub fn bytes(&self) -> u64 {
        self.size.as_u64vec3().element_product() * self.format.pixel_bytes() as u64 * u64::from(self.samples)
    }

    pub(super) fn binding(&self) -> u32 {
        match self.dimension {
            Dimension::Flat if self.samples > 1 => glow::TEXTURE_2D_MULTISAMPLE,
            Dimension::Flat => glow::TEXTURE_2D,
            Dimension::Line => glow::TEXTURE_1D,
            Dimension::Cube => glow::TEXTURE_CUBE_MAP,
            Dimension::Volume => glow::TEXTURE_3D,
            Dimension::Array => glow::TEXTURE_2D_ARRAY,
        }
    }
}

/// GL's names for how it is stored, for its channels, and for their type.
fn constants(format: Format) -> [u32; 3] {
    use glow::*;
    let (stored, channel) = match format.storage {
        Storage::Unorm8 => ([R8, RG8, RGBA8], UNSIGNED_BYTE),
        Storage::Unorm16 => ([R16, RG16, RGBA16], UNSIGNED_SHORT),
        Storage::F16 => ([R16F, RG16F, RGBA16F], HALF_FLOAT),
        Storage::F32 => ([R32F, RG32F, RGBA32F], FLOAT),
        Storage::U8 => ([R8UI, RG8UI, RGBA8UI], UNSIGNED_BYTE),
        Storage::U16 => ([R16UI, RG16UI, RGBA16UI], UNSIGNED_SHORT),
        Storage::U32 => ([R32UI, RG32UI, RGBA32UI], UNSIGNED_INT),
        Storage::I8 => ([R8I, RG8I, RGBA8I], BYTE),
        Storage::I16 => ([R16I, RG16I, RGBA16I], SHORT),
        Storage::I32 => ([R32I, RG32I, RGBA32I], INT),
        Storage::Srgb8 => return [SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE],
        Storage::R11G11B10 => return [R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV],
        Storage::Depth24 => return [DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8],
        Storage::Depth32 => return [DEPTH32F_STENCIL8, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV],
    };
    let channels = if format.is_integer() { [RED_INTEGER, RG_INTEGER, RGBA_INTEGER] } else { [RED, RG, RGBA] };
    [stored[format.channels / 2], channels[format.channels / 2], channel]
}

pub struct Texture {
    pub(super) object: Object<glow::Texture>,
    pub spec: TextureSpec,
    stale_mipmaps: AtomicBool,
}

impl Texture {
    /// An 8 bit RGBA texture to draw a picture into.
    pub fn picture(gl: &Context, size: UVec2) -> Result<Self, Error> {
        Self::new(gl, TextureSpec::flat(size, Format::RGBA8))
    }

    pub fn upload(gl: &Context, texels: &Texels) -> Result<Self, Error> {
        let texture = Self::new(gl, TextureSpec::of(texels))?;
        texture.write(&texels.bytes);
        for (bytes, level) in texels.mipmaps.iter().zip(1..) {
            texture.allocate(level);
            texture.write_level(level, bytes);
            texture.stale_mipmaps.store(false, Ordering::Relaxed);
        }
        gl.check().map(|()| texture)
    }

    /// What it holds is undefined.
    pub fn new(gl: &Context, spec: TextureSpec) -> Result<Self, Error> {
        gl.check_texture(&spec)?;
        let object = Object::new(gl, unsafe { gl.raw.create_texture() }, glow::Context::delete_texture)?;
        let texture = Self { object, spec, stale_mipmaps: true.into() };
        texture.allocate(0);
        let (raw, binding) = (&gl.raw, spec.binding());
        unsafe {
            if spec.samples == 1 {
                // As an image it has no sampler object, and must be complete by its own filters.
                raw.tex_parameter_i32(binding, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
                raw.tex_parameter_i32(binding, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
                raw.tex_parameter_i32(binding, glow::TEXTURE_MAX_LEVEL, spec.last_level as i32);
            }
            raw.bind_texture(binding, None);
        }
        gl.check()?;
        Ok(texture)
    }

    /// Makes room for a mip level. It leaves the texture bound.
    fn allocate(&self, level: u32) {
        let (raw, spec) = (self.object.raw(), &self.spec);
        let binding = spec.binding();
        let [stored, channels, channel] = constants(spec.format);
        let [x, y, z] = spec.dimension.level_size(spec.size, level).as_ivec3().to_array();
        let (stored, level) = (stored as i32, level as i32);
        let none = || PixelUnpackData::Slice(None);
        unsafe {
            raw.bind_texture(binding, Some(self.object.name));
            match spec.dimension {
                _ if spec.samples > 1 => raw.tex_image_2d_multisample(binding, spec.samples as i32, stored, x, y, true),
                Dimension::Flat | Dimension::Cube => faces(spec)
                    .for_each(|face| raw.tex_image_2d(face, level, stored, x, y, 0, channels, channel, none())),
                Dimension::Line => raw.tex_image_1d(binding, level, stored, x, 0, channels, channel, none()),
                _ => raw.tex_image_3d(binding, level, stored, x, y, z, 0, channels, channel, none()),
            }
        }
    }

    /// Replaces all of it.
    pub fn write(&self, bytes: &[u8]) {
        self.write_level(0, bytes);
        self.touch();
    }

    /// All of it, as [`Self::write`] takes it. It must have one sample a pixel.
    pub fn read(&self) -> Vec<u8> {
        let (raw, spec) = (self.object.raw(), &self.spec);
        assert_eq!(spec.samples, 1);
        let [_, channels, channel] = constants(spec.format);
        let mut bytes = vec![0; spec.bytes() as usize];
        // SAFETY: `bytes` has room for every pixel in this format, and rows are packed with no padding.
        unsafe {
            raw.bind_texture(spec.binding(), Some(self.object.name));
            raw.pixel_store_i32(glow::PACK_ROW_LENGTH, 0);
            raw.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            if spec.dimension == Dimension::Cube {
                let face_bytes = bytes.len() / 6;
                for (face, bytes) in faces(spec).zip(bytes.chunks_mut(face_bytes)) {
                    raw.get_tex_image(face, 0, channels, channel, PixelPackData::Slice(Some(bytes)));
                }
            } else {
                raw.get_tex_image(spec.binding(), 0, channels, channel, PixelPackData::Slice(Some(&mut bytes)));
            }
        }
        bytes
    }

    fn write_level(&self, level: u32, bytes: &[u8]) {
        let (raw, spec) = (self.object.raw(), &self.spec);
        let [stored, channels, channel] = constants(spec.format);
        let size = spec.dimension.level_size(spec.size, level);
        assert_eq!(bytes.len() as u64, TextureSpec { size, ..*spec }.bytes());
        let [x, y, z] = size.as_ivec3().to_array();
        let data = |bytes| PixelUnpackData::Slice(Some(bytes));
        // SAFETY: the assertion above shows that `bytes` holds every pixel, and rows are read with no padding.
        unsafe {
            raw.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            raw.bind_texture(spec.binding(), Some(self.object.name));
            if matches!(spec.dimension, Dimension::Flat | Dimension::Cube) {
                for (face, bytes) in faces(spec).zip(bytes.chunks(bytes.len() / z as usize)) {
                    raw.tex_sub_image_2d(face, level as i32, 0, 0, x, y, channels, channel, data(bytes));
                }
            } else if spec.dimension == Dimension::Line {
                raw.tex_image_1d(spec.binding(), level as i32, stored as i32, x, 0, channels, channel, data(bytes));
            } else {
                raw.tex_sub_image_3d(spec.binding(), level as i32, 0, 0, 0, x, y, z, channels, channel, data(bytes));
            }
        }
    }

    /// Call when it has been drawn into.
    pub fn touch(&self) {
        self.stale_mipmaps.store(true, Ordering::Relaxed);
    }

    pub fn size(&self) -> UVec2 {
        self.spec.size.truncate()
    }

    /// A number that no other living texture has.
    pub fn id(&self) -> u32 {
        self.object.name.0.get()
    }

    pub fn bind(&self, unit: u32, sampling: Sampling) {
        self.bind_comparing(unit, sampling, false);
    }

    /// A shadow sampler needs `compares`.
    pub fn bind_comparing(&self, unit: u32, sampling: Sampling, compares: bool) {
        let raw = self.object.raw();
        unsafe {
            raw.active_texture(glow::TEXTURE0 + unit);
            raw.bind_texture(self.spec.binding(), Some(self.object.name));
            if sampling.filter.uses_mipmaps() && self.stale_mipmaps.swap(false, Ordering::Relaxed) {
                raw.generate_mipmap(self.spec.binding());
            }
            raw.bind_sampler(unit, self.object.gl.sampler(sampling, compares));
        }
    }

    pub fn bind_image(&self, unit: u32) {
        let [stored, ..] = constants(self.spec.format);
        let layered = !matches!(self.spec.dimension, Dimension::Flat | Dimension::Line);
        unsafe {
            self.object.raw().bind_image_texture(unit, Some(self.object.name), 0, layered, 0, glow::READ_WRITE, stored)
        };
    }
}

fn faces(spec: &TextureSpec) -> std::ops::Range<u32> {
    let first = if spec.dimension == Dimension::Cube { glow::TEXTURE_CUBE_MAP_POSITIVE_X } else { glow::TEXTURE_2D };
    first..first + spec.size.z
}

/// A sampler object, so that one draw can read a texture in two ways.
pub(super) fn make_sampler(
    raw: &glow::Context,
    Sampling { filter, wrap }: Sampling,
    compares: bool,
) -> Option<glow::Sampler> {
    let (min, mag) = filter.min_and_mag();
    let shrunk = match min {
        MinFilter::Nearest => glow::NEAREST,
        MinFilter::Linear => glow::LINEAR,
        MinFilter::NearestMipmapNearest => glow::NEAREST_MIPMAP_NEAREST,
        MinFilter::NearestMipmapLinear => glow::NEAREST_MIPMAP_LINEAR,
        MinFilter::LinearMipmapNearest => glow::LINEAR_MIPMAP_NEAREST,
        MinFilter::LinearMipmapLinear => glow::LINEAR_MIPMAP_LINEAR,
    };
    let enlarged = if mag == MagFilter::Nearest { glow::NEAREST } else { glow::LINEAR };
    let [u, v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => glow::CLAMP_TO_EDGE,
        Wrap::Repeat => glow::REPEAT,
        Wrap::Mirror => glow::MIRRORED_REPEAT,
    });
    let sampler = unsafe { raw.create_sampler() }.ok()?;
    for (name, value) in [
        (glow::TEXTURE_MIN_FILTER, shrunk),
        (glow::TEXTURE_MAG_FILTER, enlarged),
        (glow::TEXTURE_WRAP_S, u),
        (glow::TEXTURE_WRAP_T, v),
        (glow::TEXTURE_WRAP_R, v),
        (glow::TEXTURE_COMPARE_MODE, if compares { glow::COMPARE_REF_TO_TEXTURE } else { glow::NONE }),
    ] {
        unsafe { raw.sampler_parameter_i32(sampler, name, value as i32) };
    }
    Some(sampler)
}
