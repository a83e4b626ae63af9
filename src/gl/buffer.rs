//! Buffers of vertices or indices.

use glow::HasContext;

use super::object::Object;
use super::{Context, Error};

pub struct Buffer(pub(super) Object<glow::Buffer>);

impl Buffer {
    pub fn new(gl: &Context, bytes: &[u8]) -> Result<Self, Error> {
        let buffer = Self(Object::new(gl, unsafe { gl.raw.create_buffer() }, glow::Context::delete_buffer)?);
        buffer.fill(bytes, glow::STATIC_DRAW);
        gl.check().map(|()| buffer)
    }

    /// Gives it new storage, so that draws that are under way need not be waited for.
    pub fn replace(&self, bytes: &[u8]) {
        self.fill(bytes, glow::STREAM_DRAW);
    }

    fn fill(&self, bytes: &[u8], usage: u32) {
        // This binding is no part of a vertex array's state.
        unsafe {
            self.0.raw().bind_buffer(glow::COPY_WRITE_BUFFER, Some(self.0.name));
            self.0.raw().buffer_data_u8_slice(glow::COPY_WRITE_BUFFER, bytes, usage);
        }
    }
}
