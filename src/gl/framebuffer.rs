//! Draws into textures, and reads them.

use glow::HasContext;

use super::object::Object;
use super::{Context, Error, Rect, Texture};

pub struct Framebuffer(Object<glow::Framebuffer>);

impl Framebuffer {
    pub fn new(gl: &Context) -> Result<Self, Error> {
        Object::new(gl, unsafe { gl.raw.create_framebuffer() }, glow::Context::delete_framebuffer).map(Self)
    }

    /// Attaching anew each time is also what makes another context's drawing visible here.
    fn attach(&self, binding: u32, texture: &Texture) {
        unsafe {
            self.0.raw().bind_framebuffer(binding, Some(self.0.name));
            self.0.raw().framebuffer_texture_2d(
                binding,
                glow::COLOR_ATTACHMENT0,
                glow::TEXTURE_2D,
                Some(texture.object.name),
                0,
            );
        }
    }

    /// Sends later draws to all of `texture`.
    pub fn draw_into(&self, texture: &Texture, depth: Option<&Texture>) {
        self.attach(glow::DRAW_FRAMEBUFFER, texture);
        let depth = depth.map(|depth| depth.object.name);
        unsafe {
            self.0.raw().framebuffer_texture_2d(
                glow::DRAW_FRAMEBUFFER,
                glow::DEPTH_ATTACHMENT,
                glow::TEXTURE_2D,
                depth,
                0,
            )
        };
        unsafe { self.0.raw().viewport(0, 0, texture.size().x as i32, texture.size().y as i32) };
    }

    /// RGBA bytes, bottom row first.
    pub fn read(&self, texture: &Texture, Rect { min, size }: Rect) -> Vec<u8> {
        let mut pixels = vec![0; size.x as usize * size.y as usize * 4];
        self.attach(glow::READ_FRAMEBUFFER, texture);
        let into = glow::PixelPackData::Slice(Some(&mut pixels));
        unsafe {
            self.0.raw().read_pixels(min.x, min.y, size.x as i32, size.y as i32, glow::RGBA, glow::UNSIGNED_BYTE, into)
        };
        pixels
    }
}
