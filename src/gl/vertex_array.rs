//! Vertex data.

use glow::HasContext;

use super::object::Object;
use super::{Context, Error};

/// The names that are bound to locations 0 to 4, unless a shader places them itself.
pub(super) const ATTRIBUTES: [&str; 5] = ["aPosition", "aNormal", "aUv", "aColor", "aTangent"];

pub struct VertexArray {
    array: Object<glow::VertexArray>,
    _buffer: Object<glow::Buffer>,
}

impl VertexArray {
    /// The attributes of [`Self::full_screen_triangle`], with their locations.
    pub const TRIANGLE_ATTRIBUTES: [(&str, u32); 2] = [("aPosition", 0), ("aUv", 2)];

    pub fn full_screen_triangle(gl: &Context) -> Result<Self, Error> {
        let vertices = [[-1.0, -1.0, 0.0, 0.0], [3.0, -1.0, 2.0, 0.0], [-1.0, 3.0, 0.0, 2.0f32]];
        let array = Object::new(gl, unsafe { gl.raw.create_vertex_array() }, |gl, name| unsafe {
            gl.raw.delete_vertex_array(name)
        })?;
        let buffer =
            Object::new(gl, unsafe { gl.raw.create_buffer() }, |gl, name| unsafe { gl.raw.delete_buffer(name) })?;
        unsafe {
            gl.raw.bind_vertex_array(Some(array.name));
            gl.raw.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.name));
            gl.raw.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&vertices), glow::STATIC_DRAW);
            for ((_, location), offset) in Self::TRIANGLE_ATTRIBUTES.into_iter().zip([0, 8]) {
                gl.raw.enable_vertex_attrib_array(location);
                gl.raw.vertex_attrib_pointer_f32(location, 2, glow::FLOAT, false, 16, offset);
            }
        }
        Ok(Self { array, _buffer: buffer })
    }

    pub fn draw(&self) {
        unsafe {
            self.array.raw().bind_vertex_array(Some(self.array.name));
            self.array.raw().draw_arrays(glow::TRIANGLES, 0, 3);
        }
    }
}
