//! What the driver alone needs for a reload: compile, link, and one whole frame, with nothing shown.

use std::time::{Duration, Instant};

use glam::uvec2;
use shaderpad::gl::{Framebuffer, Headless, Shader, Texture, VertexArray};
use shaderpad::glsl::StageKind;

use crate::trial::Versions;

const VERTEX: &str = "#version 330 core\nin vec2 aPosition; void main() { gl_Position = vec4(aPosition, 0, 1); }";

pub fn measure(versions: &mut Versions, count: usize) -> Vec<Duration> {
    let Headless { gl, .. } = &Headless::new().unwrap();
    let (picture, framebuffer) = (Texture::picture(gl, uvec2(1280, 720)).unwrap(), Framebuffer::new(gl).unwrap());
    let triangle = VertexArray::full_screen_triangle(gl).unwrap();
    framebuffer.draw_into(&picture);
    let reload = |_| {
        // As between saves, the cores go idle first.
        crate::harness::sleep_ms(200);
        let stages = [(StageKind::Vertex, VERTEX.to_owned()), (StageKind::Fragment, versions.fresh().0)];
        let start = Instant::now();
        let shader = Shader::compile(gl, &stages).unwrap().shader.expect("the shader does not compile");
        shader.bind();
        for (index, uniform) in shader.uniforms.iter().enumerate() {
            shader.set(index, if uniform.kind.rows == 2 { &[1280.0, 720.0] } else { &[1.0] });
        }
        triangle.draw();
        gl.finish().unwrap();
        start.elapsed()
    };
    (0..count).map(reload).collect()
}
