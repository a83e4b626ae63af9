//! Compiles and draws a shader in another context and throws it away. The driver's cache then has the machine code,
//! so the context that needs the shader gets it at once.

use std::sync::Arc;

use glam::{UVec2, UVec3};

use super::built::Pipeline;
use super::draw::Draw;
use crate::gl::{self, Elements, Framebuffer, Rect, Shader, Texture, TextureSpec, VertexArray};
use crate::glsl::Usage;
use crate::project::Topology;
use crate::render::bindings::Feed;
use crate::render::program::{ProgramVariant, Texts, exact_texts, mapped_texts};

impl Pipeline {
    /// Whether no draw uses a preview shader.
    pub fn is_exact(&self) -> bool {
        self.draws.iter().all(|draw| !draw.program.is_preview())
    }

    /// The draws for which this variant is worth precompiling, one for each program.
    pub fn draws_to_precompile(&self, variant: ProgramVariant) -> Vec<usize> {
        let mut seen = std::collections::HashSet::new();
        let is_worth = |draw: &Draw| match variant {
            ProgramVariant::Exact => draw.program.is_preview(),
            ProgramVariant::Mapped => self.passes[draw.pass].is_on_screen(),
            ProgramVariant::Tunable => draw.allows_preview && draw.program.lacks_tunable(),
        };
        (0..self.draws.len())
            .filter(|&index| is_worth(&self.draws[index]) && seen.insert(Arc::as_ptr(&self.draws[index].program)))
            .collect()
    }

    /// Precompiles a variant of a draw's program. `gl` must not be the pipeline's own context, so none of the
    /// pipeline's GL objects is used. `picture` is the size that the pipeline is drawn at.
    pub fn precompile(
        &self,
        gl: &gl::Context,
        index: usize,
        variant: ProgramVariant,
        picture: UVec2,
    ) -> Result<(), gl::Error> {
        let draw = &self.draws[index];
        let stages = &self.draws[index].stages;
        let texts: Option<Texts> = match variant {
            _ if !draw.program.claim_precompile(variant) => None,
            ProgramVariant::Exact => Some(exact_texts(stages)),
            ProgramVariant::Mapped => Some(mapped_texts(stages, false)),
            ProgramVariant::Tunable => {
                let literals = draw.program.literals();
                literals.lift(gl, &draw.program.stages, literals, None).map(|(texts, _)| texts)
            }
        };
        let Some(shader) = texts.map(|texts| draw.program.compile_alike(gl, &texts)).transpose()?.flatten() else {
            return Ok(());
        };
        self.draw_no_pixel(gl, draw, &shader, picture)
    }

    /// Has a software driver make the machine code of the new programs in their own context, with no renderer.
    /// `is_scaled` says that the screen's passes will be drawn at another scale.
    pub fn warm_up(&self, gl: &gl::Context, picture: UVec2, is_scaled: bool) -> Result<(), gl::Error> {
        for draw in &self.draws {
            let uses_a_variant = is_scaled && self.passes[draw.pass].is_on_screen() && !draw.program.is_preview();
            if let Some(shader) = &draw.program.compiled.shader
                && !uses_a_variant
                && draw.placed.is_none()
                && draw.program.claim_warm_up()
            {
                self.draw_no_pixel(gl, draw, shader, picture)?;
            }
        }
        Ok(())
    }

    /// Draws with `shader` as `draw` would, but from and into textures of its own.
    fn draw_no_pixel(&self, gl: &gl::Context, draw: &Draw, shader: &Shader, picture: UVec2) -> Result<(), gl::Error> {
        let pass = &self.passes[draw.pass];
        if pass.writes_storage || draw.stages.len() != 2 || shader.blocks.iter().any(|block| block.storage) {
            return Ok(());
        }
        // A software driver compiles for the state, the formats, and whether each side is a power of two.
        let scratch = |spec: TextureSpec| {
            let size =
                spec.size.to_array().map(|side| if side <= 6 { side } else { 4 + u32::from(!side.is_power_of_two()) });
            Texture::new(gl, TextureSpec { size: UVec3::from(size), ..spec })
        };
        let outputs = pass
            .outputs
            .iter()
            .filter_map(|&resource| self.target_spec(&self.graph_resources[resource], picture, &self.untuned))
            .map(scratch)
            .collect::<Result<Vec<_>, _>>()?;
        let framebuffer = Framebuffer::of(gl, outputs.iter(), Some(0))?;
        framebuffer.bind(UVec2::ONE);
        gl.set_scissor(Some(Rect::default()));
        draw.set_blending(gl, pass, Default::default(), gl.is_software());
        gl.set_state(&draw.state, false);
        shader.bind();
        (0..shader.blocks.len()).for_each(|block| shader.feed_block(block, None));
        for (index, uniform) in shader.uniforms.iter().enumerate().filter(|(_, uniform)| uniform.opaque.is_some()) {
            let same = draw.program.uniforms().iter().position(|other| other.name == uniform.name);
            let Some(Feed::Constant(unit)) = same.map(|same| &draw.feeds[same]) else { return Ok(()) };
            shader.set(index, unit);
        }
        let mut textures = Vec::new();
        for feed in &draw.texture_bindings {
            if feed.usage == Usage::Image {
                return Ok(());
            }
            let of_target = || self.graph_resources[feed.from.graph_resource()?].target().map(|target| target.sampling);
            let sampling = feed.from.texture().map(|own| own.image.sampling).or_else(of_target);
            let Some((spec, sampling)) = self.spec_of(&feed.from, picture, &self.untuned).zip(sampling) else {
                return Ok(());
            };
            textures.push((scratch(TextureSpec { samples: 1, ..spec })?, feed, sampling));
        }
        for (texture, feed, sampling) in &textures {
            texture.bind_comparing(feed.unit, feed.sampler.over(*sampling), feed.usage == Usage::Shadow);
        }
        let vertices = VertexArray::new(gl, &[], None)?;
        vertices.bind(&[]);
        vertices.draw(Topology::Triangles, Elements::Vertices(0..3), 1);
        gl.finish()
    }
}
