//! Shows a finished picture in the window. A shader does it, because the first framebuffer blit costs a
//! software driver 40 ms at every start.

use std::sync::Arc;

use super::pipeline::FULL_SCREEN_VERTEX;
use crate::gl::{self, Filter, Rect, Shader, Texture, VertexArray};
use crate::glsl::{StageKind, Version};

pub struct Screen {
    gl: gl::Context,
    shader: Arc<Shader>,
    triangle: VertexArray,
}

impl Screen {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        let vertex = (StageKind::Vertex, format!("{}\n{FULL_SCREEN_VERTEX}", Version::DEFAULT));
        let shader =
            Shader::compile(gl, &[vertex, (StageKind::Fragment, include_str!("../../shaders/show.frag").into())])?
                .shader;
        let shader = shader.ok_or_else(|| gl::Error::Refused("compiling the window's own shader".into()))?;
        Ok(Self { gl: gl.clone(), shader, triangle: VertexArray::full_screen_triangle(gl)? })
    }

    /// Enlarged pixels stay square.
    pub fn show(&self, picture: &Texture, place: Rect) {
        self.gl.draw_into_window(place);
        self.gl.set_blending(None);
        self.shader.bind();
        picture.bind(0, if place.size.cmplt(picture.size()).any() { Filter::Linear } else { Filter::Nearest });
        self.triangle.draw();
    }
}
