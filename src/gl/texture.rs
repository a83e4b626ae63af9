//! Textures.

use glam::UVec2;
use glow::HasContext;

use super::object::Object;
use super::{Context, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Filter {
    Nearest = glow::NEAREST,
    Linear = glow::LINEAR,
}

pub struct Texture {
    pub(super) object: Object<glow::Texture>,
    size: UVec2,
}

impl Texture {
    /// An 8 bit RGBA texture to draw a picture into.
    pub fn picture(gl: &Context, size: UVec2) -> Result<Self, Error> {
        let limit = gl.max_side();
        if size.max_element() > limit {
            return Err(Error::TooLarge { size, limit });
        }
        let object =
            Object::new(gl, unsafe { gl.raw.create_texture() }, |gl, name| unsafe { gl.raw.delete_texture(name) })?;
        let (width, height, empty) = (size.x as i32, size.y as i32, glow::PixelUnpackData::Slice(None));
        unsafe {
            gl.raw.bind_texture(glow::TEXTURE_2D, Some(object.name));
            gl.raw.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAX_LEVEL, 0);
            gl.raw.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                glow::RGBA8 as i32,
                width,
                height,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                empty,
            );
            gl.raw.bind_texture(glow::TEXTURE_2D, None);
        }
        gl.check()?;
        Ok(Self { object, size })
    }

    pub fn bind(&self, unit: u32, filter: Filter) {
        let (raw, clamp) = (self.object.raw(), glow::CLAMP_TO_EDGE);
        let parameters = [
            (glow::TEXTURE_MIN_FILTER, filter as u32),
            (glow::TEXTURE_MAG_FILTER, filter as u32),
            (glow::TEXTURE_WRAP_S, clamp),
            (glow::TEXTURE_WRAP_T, clamp),
        ];
        unsafe {
            raw.active_texture(glow::TEXTURE0 + unit);
            raw.bind_texture(glow::TEXTURE_2D, Some(self.object.name));
            parameters
                .into_iter()
                .for_each(|(name, value)| raw.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32));
        }
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }
}
