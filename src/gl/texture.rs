//! Textures.

use glam::UVec2;
use glow::HasContext;

use super::object::Object;
use super::{Context, Error};
use crate::asset::{Format, Picture};
use crate::project::{Filter, Sampling, Wrap};

pub struct Texture {
    pub(super) object: Object<glow::Texture>,
    size: UVec2,
}

impl Texture {
    /// An 8 bit RGBA texture to draw a picture into.
    pub fn picture(gl: &Context, size: UVec2) -> Result<Self, Error> {
        Self::new(gl, size, [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE], None, 0)
    }

    pub fn depth(gl: &Context, size: UVec2) -> Result<Self, Error> {
        Self::new(gl, size, [glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT], None, 0)
    }

    pub fn upload(gl: &Context, picture: &Picture) -> Result<Self, Error> {
        let (stored, channel) = match picture.format {
            Format::U8 => (glow::RGBA8, glow::UNSIGNED_BYTE),
            Format::Srgb8 => (glow::SRGB8_ALPHA8, glow::UNSIGNED_BYTE),
            Format::U16 => (glow::RGBA16, glow::UNSIGNED_SHORT),
            Format::F32 => (glow::RGBA32F, glow::FLOAT),
        };
        assert_eq!(picture.bytes.len(), picture.size.as_usizevec2().element_product() * picture.format.pixel_bytes());
        let last_level = if picture.sampling.filter == Filter::Mipmap { picture.last_level } else { 0 };
        Self::new(gl, picture.size, [stored, glow::RGBA, channel], Some(&picture.bytes), last_level)
    }

    fn new(
        gl: &Context,
        size: UVec2,
        [stored, channels, channel]: [u32; 3],
        bytes: Option<&[u8]>,
        last_level: u32,
    ) -> Result<Self, Error> {
        let limit = gl.max_side();
        if size.max_element() > limit {
            return Err(Error::TooLarge { size, limit });
        }
        let object = Object::new(gl, unsafe { gl.raw.create_texture() }, glow::Context::delete_texture)?;
        unsafe {
            gl.raw.bind_texture(glow::TEXTURE_2D, Some(object.name));
            gl.raw.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAX_LEVEL, last_level as i32);
            gl.raw.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                stored as i32,
                size.x as i32,
                size.y as i32,
                0,
                channels,
                channel,
                glow::PixelUnpackData::Slice(bytes),
            );
            if last_level > 0 {
                gl.raw.generate_mipmap(glow::TEXTURE_2D);
            }
            gl.raw.bind_texture(glow::TEXTURE_2D, None);
        }
        gl.check()?;
        Ok(Self { object, size })
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn bind(&self, unit: u32, sampling: Sampling) {
        let raw = self.object.raw();
        unsafe {
            raw.active_texture(glow::TEXTURE0 + unit);
            raw.bind_texture(glow::TEXTURE_2D, Some(self.object.name));
            raw.bind_sampler(unit, self.object.gl.sampler(sampling));
        }
    }
}

/// A sampler object, so that one draw can read a texture in two ways.
pub(super) fn make_sampler(raw: &glow::Context, Sampling { filter, wrap }: Sampling) -> Option<glow::Sampler> {
    let (shrunk, enlarged) = match filter {
        Filter::Nearest => (glow::NEAREST, glow::NEAREST),
        Filter::Linear => (glow::LINEAR, glow::LINEAR),
        Filter::Mipmap => (glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR),
    };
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
    ] {
        unsafe { raw.sampler_parameter_i32(sampler, name, value as i32) };
    }
    Some(sampler)
}
