//! What the driver alone needs, through plain GL calls.

use std::time::{Duration, Instant};

use glam::UVec2;
use shaderpad::gl::{Context, Framebuffer, Rect, Texture};
use shaderpad::project::Blend;
use shaderpad::render::FullScreenShader;

pub struct Bare {
    gl: Context,
    picture: Texture,
    framebuffer: Framebuffer,
    pub blend: Option<Blend>,
}

impl Bare {
    pub fn new(gl: &Context, size: UVec2) -> Self {
        Self {
            gl: gl.clone(),
            picture: Texture::picture(gl, size).unwrap(),
            framebuffer: Framebuffer::new(gl).unwrap(),
            blend: None,
        }
    }

    pub fn compile(&self, fragment: &str) -> FullScreenShader {
        FullScreenShader::with_shader(&self.gl, fragment).expect("the shader does not compile")
    }

    pub fn draw(&self, shader: &FullScreenShader, time: f64) {
        self.framebuffer.draw_into(&self.picture, None);
        self.gl.set_scissor(None);
        match self.blend {
            None => self.gl.set_copying(),
            blend => self.gl.set_blending(blend),
        }
        shader.bind(&[("u_resolution", &self.picture.size().as_dvec2().to_array()), ("u_time", &[time])]);
        shader.draw();
        self.gl.finish().unwrap();
    }

    pub fn read(&self) -> Vec<u8> {
        self.framebuffer.read(&self.picture, Rect { size: self.picture.size(), ..Rect::default() })
    }
}

/// As between saves, the cores go idle first.
pub fn timed(work: impl FnOnce()) -> Duration {
    crate::harness::sleep_ms(100);
    let start = Instant::now();
    work();
    start.elapsed()
}

/// In milliseconds.
pub fn median(times: impl IntoIterator<Item = Duration>) -> f64 {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort();
    times.get(times.len() / 2).map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
}
