//! Blurs a cube map for image-based lighting. The result is plain texels, as if a file had held it.

use glam::UVec2;

use crate::asset::{Format, Texels};
use crate::gl::{self, Framebuffer, Rect, Texture, TextureSpec};
use crate::glsl::Version;
use crate::project::{Filter, Prefilter, Sampling, State};
use crate::render::program::{FACE_FUNCTION, FullScreenShader};

/// Level n of a specular map is for a roughness of n / 5.
const SPECULAR_LEVELS: u32 = 6;
/// The smallest has room for every level.
const SPECULAR_SIDES: [u32; 2] = [32, 256];
const DIFFUSE_SIDE: u32 = 16;

pub fn prefilter(gl: &gl::Context, environment: Texels, kind: Prefilter) -> Result<Texels, gl::Error> {
    let environment =
        Texels { mipmaps: Vec::new(), last_level: environment.size.x.ilog2(), ..environment }.into_linear();
    let source = Texture::upload(gl, &environment)?;
    let (side, levels, function) = match kind {
        Prefilter::Specular => {
            let [least, most] = SPECULAR_SIDES;
            (environment.size.x.next_power_of_two().clamp(least, most), SPECULAR_LEVELS, "specular")
        }
        Prefilter::Diffuse => (DIFFUSE_SIDE, 1, "diffuse"),
    };
    let code =
        format!("{}\n#define FILTER {function}\n{FACE_FUNCTION}{}", Version::DEFAULT, include_str!("prefilter.frag"));
    let shader = FullScreenShader::with_shader(gl, &code)?;
    let framebuffer = Framebuffer::new(gl)?;
    gl.set_scissor(None);
    gl.set_blending(None);
    gl.set_state(&State::PLAIN, false);

    let mut mipmaps = Vec::new();
    for level in 0..levels {
        let size = UVec2::splat(side >> level);
        let target = Texture::new(gl, TextureSpec::flat(size, Format::F32.stored()))?;
        let roughness = f64::from(level) / f64::from(SPECULAR_LEVELS - 1);
        // A wider lobe needs more samples, and its level has fewer pixels.
        let samples = if level == 0 { 1 } else { 32 << level };
        let mut bytes = Vec::new();
        for face in 0..6 {
            framebuffer.draw_into(&target, None);
            shader.bind(&[
                ("uFace", &[f64::from(face)]),
                ("uSide", &[f64::from(size.x)]),
                ("uRoughness", &[roughness]),
                ("uSamples", &[f64::from(samples)]),
            ]);
            source.bind(0, Sampling { filter: Filter::Mipmap, ..Sampling::default() });
            shader.draw();
            let pixels: Vec<f32> = framebuffer.read(&target, Rect { size, ..Rect::default() });
            bytes.extend_from_slice(bytemuck::cast_slice(&pixels));
        }
        mipmaps.push(bytes);
    }
    gl.unbind_framebuffers();
    let bytes = mipmaps.remove(0);
    Ok(Texels { size: UVec2::splat(side), format: Format::F32, bytes, mipmaps, last_level: levels - 1, ..environment })
}
