//! Runs a fragment shader of our own over the viewport. The window shows its picture this way, because the first
//! framebuffer blit costs a software driver 40 ms at every start.

use std::sync::Arc;

use super::defaults::FULL_SCREEN_VERTEX;
use crate::gl::{self, Buffer, Connection, Elements, Rect, Shader, Texture, VertexArray};
use crate::glsl::{StageKind, Version};
use crate::mesh::{Mesh, Moment};
use crate::project::{Filter, Sampling, Topology};

/// Runs a fragment shader over the viewport, with no project around it.
pub struct FullScreenShader {
    gl: gl::Context,
    pub shader: Arc<Shader>,
    triangle: VertexArray,
    _vertices: Buffer,
}

impl FullScreenShader {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Self::with_shader(gl, include_str!("show.frag"))
    }

    pub fn with_shader(gl: &gl::Context, fragment: &str) -> Result<Self, gl::Error> {
        let vertex = (StageKind::Vertex, format!("{}\n{}", Version::DEFAULT, FULL_SCREEN_VERTEX.1));
        let shader = Shader::compile(gl, &[vertex, (StageKind::Fragment, fragment.into())])?.shader;
        let shader = shader.ok_or_else(|| gl::Error::Refused("compiling a shader of our own".into()))?;
        let mesh = Mesh::full_screen_triangle();
        let buffer = Buffer::new(gl, &mesh.bytes(0, Moment::default()))?;
        let layout = &mesh.buffers[0].layout;
        let position = |input| Connection { buffer: &buffer, layout, attribute: &layout.attributes[0], input };
        let triangle = VertexArray::new(gl, &shader.inputs.iter().map(position).collect::<Vec<_>>(), None)?;
        Ok(Self { gl: gl.clone(), shader, triangle, _vertices: buffer })
    }

    /// Uses the shader for later draws, with these values for the uniforms that it has.
    pub fn bind(&self, values: &[(&str, &[f64])]) {
        self.shader.bind();
        for (index, uniform) in self.shader.uniforms.iter().enumerate() {
            values
                .iter()
                .filter(|(name, _)| *name == uniform.name)
                .for_each(|(_, value)| self.shader.set(index, value));
        }
    }

    /// The shader must be bound.
    pub fn draw(&self) {
        self.triangle.bind(&[]);
        self.triangle.draw(Topology::Triangles, Elements::Vertices(0..3), 1);
    }

    /// Enlarged pixels stay square.
    pub fn show(&self, picture: &Texture, place: Rect) {
        self.gl.draw_into_window(place);
        self.gl.set_blending(None);
        self.shader.bind();
        let filter = if place.size.cmplt(picture.size()).any() { Filter::Linear } else { Filter::Nearest };
        picture.bind(0, Sampling { filter, ..Sampling::default() });
        self.draw();
    }
}
