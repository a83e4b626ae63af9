//! What the driver alone needs for a reload: compile, link, and one whole frame, with nothing shown.

use std::time::{Duration, Instant};

use glam::uvec2;
use shaderpad::gl::{Framebuffer, Headless, Texture};
use shaderpad::render::Screen;

use crate::trial::Versions;

pub fn measure(versions: &mut Versions, count: usize) -> Vec<Duration> {
    let Headless { gl, .. } = &Headless::new().unwrap();
    let (picture, framebuffer) = (Texture::picture(gl, uvec2(1280, 720)).unwrap(), Framebuffer::new(gl).unwrap());

    framebuffer.draw_into(&picture, None);
    let reload = |_| {
        // As between saves, the cores go idle first.
        crate::harness::sleep_ms(200);
        let (text, _) = versions.fresh();
        let start = Instant::now();
        let triangle = Screen::with_shader(gl, &text).expect("the shader does not compile");
        let shader = &triangle.shader;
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
