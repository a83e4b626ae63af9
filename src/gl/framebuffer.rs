//! Draws into textures, copies between them, and reads them.

use glam::UVec2;
use glow::HasContext;

use super::object::Object;
use super::{Context, Error, Rect, Texture};
use crate::project::{Dimension, Format};

/// What every driver offers.
pub const MAX_OUTPUTS: usize = 8;

pub struct Framebuffer(Object<glow::Framebuffer>);

impl Framebuffer {
    pub fn new(gl: &Context) -> Result<Self, Error> {
        Object::new(gl, unsafe { gl.raw.create_framebuffer() }, glow::Context::delete_framebuffer).map(Self)
    }

    /// With no `layer`, all of them are attached. It must be bound.
    fn attach(&self, binding: u32, point: u32, texture: Option<&Texture>, layer: Option<u32>) {
        let raw = self.0.raw();
        let name = texture.map(|texture| texture.object.name);
        unsafe {
            match (texture.map(|texture| texture.spec.dimension), layer) {
                (Some(Dimension::Cube), Some(face)) => {
                    raw.framebuffer_texture_2d(binding, point, glow::TEXTURE_CUBE_MAP_POSITIVE_X + face, name, 0)
                }
                (Some(Dimension::Volume | Dimension::Array), Some(layer)) => {
                    raw.framebuffer_texture_layer(binding, point, name, 0, layer as i32)
                }
                _ => raw.framebuffer_texture(binding, point, name, 0),
            }
        }
    }

    /// Makes `texture` the only attachment. Attaching anew each time is also what makes another context's drawing
    /// visible here.
    fn hold_only(&self, binding: u32, texture: Option<&Texture>, layer: u32) {
        let is_depth = |texture: &&Texture| texture.spec.format.is_depth();
        let color = texture.filter(|texture| !is_depth(texture));
        let used = if color.is_some() { glow::COLOR_ATTACHMENT0 } else { glow::NONE };
        unsafe {
            self.0.raw().bind_framebuffer(binding, Some(self.0.name));
            if binding == glow::READ_FRAMEBUFFER {
                self.0.raw().read_buffer(used)
            } else {
                self.0.raw().draw_buffer(used)
            }
        }
        self.attach(binding, glow::COLOR_ATTACHMENT0, color, Some(layer));
        self.attach(binding, glow::DEPTH_STENCIL_ATTACHMENT, texture.filter(is_depth), Some(layer));
    }

    /// Sends later draws to all of `texture`.
    pub fn draw_into(&self, texture: &Texture, depth: Option<&Texture>) {
        self.hold_only(glow::DRAW_FRAMEBUFFER, Some(texture), 0);
        self.attach(glow::DRAW_FRAMEBUFFER, glow::DEPTH_STENCIL_ATTACHMENT, depth, None);
        self.bind(texture.size());
    }

    /// A framebuffer with these textures attached. There are at most [`MAX_OUTPUTS`] colours.
    pub fn of<'a>(
        gl: &Context,
        textures: impl Iterator<Item = &'a Texture>,
        layer: Option<u32>,
    ) -> Result<Self, Error> {
        let framebuffer = Self::new(gl)?;
        let mut colors = Vec::new();
        framebuffer.hold_only(glow::DRAW_FRAMEBUFFER, None, 0);
        for texture in textures {
            let next = glow::COLOR_ATTACHMENT0 + colors.len() as u32;
            let point = if texture.spec.format.is_depth() { glow::DEPTH_STENCIL_ATTACHMENT } else { next };
            if point == next {
                colors.push(next);
            }
            if texture.spec.format == Format::SRGB8 {
                // It affects no other format, and a context that draws into targets never draws into a window.
                unsafe { gl.raw.enable(glow::FRAMEBUFFER_SRGB) };
            }
            framebuffer.attach(glow::DRAW_FRAMEBUFFER, point, Some(texture), layer);
        }
        unsafe {
            if colors.is_empty() {
                // OpenGL 3.3 counts a read buffer with nothing attached as a fault.
                framebuffer.0.raw().bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer.0.name));
                gl.raw.read_buffer(glow::NONE);
            }
            gl.raw.draw_buffers(&colors);
            match gl.raw.check_framebuffer_status(glow::DRAW_FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok(framebuffer),
                status => Err(Error::Refused(format!("drawing into targets of these formats (status {status:#06x})"))),
            }
        }
    }

    pub fn bind(&self, size: UVec2) {
        unsafe {
            self.0.raw().bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.0.name));
            self.0.raw().viewport(0, 0, size.x as i32, size.y as i32);
        }
    }

    /// Four channels a pixel, bottom row first. Integers come as words, and all else as bytes, shorts or floats.
    pub fn read<T: bytemuck::Pod>(&self, texture: &Texture, part: Rect) -> Vec<T> {
        let mut pixels = vec![T::zeroed(); part.size.x as usize * part.size.y as usize * 4];
        self.read_into(texture, part, &mut pixels, part.size.x);
        pixels
    }

    /// The same, into rows of `width` pixels.
    pub fn read_into<T: bytemuck::Pod>(
        &self,
        texture: &Texture,
        Rect { min, size }: Rect,
        pixels: &mut [T],
        width: u32,
    ) {
        let (channels, channel) = match (size_of::<T>(), texture.spec.format.is_integer()) {
            (1, false) => (glow::RGBA, glow::UNSIGNED_BYTE),
            (2, false) => (glow::RGBA, glow::UNSIGNED_SHORT),
            (4, false) => (glow::RGBA, glow::FLOAT),
            (4, true) if texture.spec.format.is_signed() => (glow::RGBA_INTEGER, glow::INT),
            (4, true) => (glow::RGBA_INTEGER, glow::UNSIGNED_INT),
            _ => unreachable!("the type must suit the texture"),
        };
        assert!(
            width >= size.x && pixels.len() / 4 >= size.y.saturating_sub(1) as usize * width as usize + size.x as usize
        );
        self.hold_only(glow::READ_FRAMEBUFFER, Some(texture), 0);
        let raw = self.0.raw();
        let into = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(pixels)));
        // SAFETY: the assertion above shows that `pixels` holds every row, and `channel` has the size of `T`. A pixel
        // has four channels, so the default alignment of 4 adds no padding.
        unsafe {
            raw.pixel_store_i32(glow::PACK_ROW_LENGTH, width as i32);
            raw.read_pixels(min.x, min.y, size.x as i32, size.y as i32, channels, channel, into);
        }
    }
}

/// Copies and clears whole textures. It leaves no framebuffer bound that could be drawn into.
pub struct Copier {
    gl: Context,
    from: Framebuffer,
    to: Framebuffer,
}

impl Copier {
    pub fn new(gl: &Context) -> Result<Self, Error> {
        Ok(Self { gl: gl.clone(), from: Framebuffer::new(gl)?, to: Framebuffer::new(gl)? })
    }

    /// The part that they share at the bottom left. They have one format. Several samples become their mean.
    pub fn copy(&self, from: &Texture, to: &Texture) {
        let [x, y, layers] = from.spec.size.min(to.spec.size).as_ivec3().to_array();
        let planes = if to.spec.format.is_depth() {
            glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT
        } else {
            glow::COLOR_BUFFER_BIT
        };
        self.gl.set_scissor(None);
        self.gl.unmask();
        for layer in 0..layers as u32 {
            self.from.hold_only(glow::READ_FRAMEBUFFER, Some(from), layer);
            self.to.hold_only(glow::DRAW_FRAMEBUFFER, Some(to), layer);
            unsafe { self.gl.raw.blit_framebuffer(0, 0, x, y, 0, 0, x, y, planes, glow::NEAREST) };
        }
        self.release();
    }

    /// To zeros, or to the farthest depth.
    pub fn clear(&self, texture: &Texture) {
        self.gl.set_scissor(None);
        for layer in 0..texture.spec.size.z {
            self.to.hold_only(glow::DRAW_FRAMEBUFFER, Some(texture), layer);
            self.gl.clear_output(0, texture.spec.format, [0.0; 4]);
        }
        self.release();
    }

    /// An attachment would keep a texture alive.
    fn release(&self) {
        self.from.hold_only(glow::READ_FRAMEBUFFER, None, 0);
        self.to.hold_only(glow::DRAW_FRAMEBUFFER, None, 0);
        self.gl.unbind_framebuffers();
    }
}
