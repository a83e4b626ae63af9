//! Buffers of vertices, indices, or a block's members.

use glow::HasContext;

use super::object::Object;
use super::{Block, Context, Error};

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

    /// A buffer that shaders write, holding `bytes` and then zeros.
    pub fn storage(gl: &Context, bytes: &[u8], length: usize) -> Result<Self, Error> {
        let buffer = Self::new(gl, &[])?;
        unsafe { gl.raw.buffer_data_size(glow::COPY_WRITE_BUFFER, length as i32, glow::DYNAMIC_COPY) };
        gl.check()?;
        buffer.reset(bytes, length);
        Ok(buffer)
    }

    /// Makes it hold `bytes`, and then zeros up to its `length`.
    pub fn reset(&self, bytes: &[u8], length: usize) {
        static ZEROS: [u8; 1 << 16] = [0; 1 << 16];
        let zeros =
            (bytes.len()..length).step_by(ZEROS.len()).map(|start| (start, &ZEROS[..ZEROS.len().min(length - start)]));
        unsafe {
            self.0.raw().bind_buffer(glow::COPY_WRITE_BUFFER, Some(self.0.name));
            for (start, run) in std::iter::once((0, bytes)).chain(zeros).filter(|(_, run)| !run.is_empty()) {
                self.0.raw().buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, start as i32, run);
            }
        }
    }

    pub fn copy_to(&self, other: &Self, length: usize) {
        unsafe {
            self.0.raw().bind_buffer(glow::COPY_READ_BUFFER, Some(self.0.name));
            self.0.raw().bind_buffer(glow::COPY_WRITE_BUFFER, Some(other.0.name));
            self.0.raw().copy_buffer_sub_data(glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER, 0, 0, length as i32);
        }
    }

    pub fn read(&self, range: std::ops::Range<usize>) -> Vec<u8> {
        let mut bytes = vec![0; range.len()];
        // SAFETY: the driver writes no more than the length of `bytes`, and refuses a range outside the buffer.
        unsafe {
            self.0.raw().bind_buffer(glow::COPY_READ_BUFFER, Some(self.0.name));
            self.0.raw().get_buffer_sub_data(glow::COPY_READ_BUFFER, range.start as i32, &mut bytes);
        }
        bytes
    }

    pub fn bind_to(&self, block: &Block) {
        let kind = if block.storage { glow::SHADER_STORAGE_BUFFER } else { glow::UNIFORM_BUFFER };
        unsafe { self.0.raw().bind_buffer_base(kind, block.binding, Some(self.0.name)) };
    }

    /// Runs the bound compute shader in as many groups as this buffer's first three words say.
    pub fn dispatch(&self) {
        // SAFETY: a buffer is bound, so the 0 is an offset into it and no pointer.
        unsafe {
            self.0.raw().bind_buffer(glow::DISPATCH_INDIRECT_BUFFER, Some(self.0.name));
            self.0.raw().dispatch_compute_indirect(0);
        }
    }

    fn fill(&self, bytes: &[u8], usage: u32) {
        // This binding is no part of a vertex array's state.
        unsafe {
            self.0.raw().bind_buffer(glow::COPY_WRITE_BUFFER, Some(self.0.name));
            self.0.raw().buffer_data_u8_slice(glow::COPY_WRITE_BUFFER, bytes, usage);
        }
    }
}
