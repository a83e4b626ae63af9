//! Gives a draw its uniforms, textures, buffers and state.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use super::pool::ResourcePool;
use crate::gl::{self, Uniform};
use crate::glsl::{Type, Usage};
use crate::graph::Pass;
use crate::input::Inputs;
use crate::mesh::Moment;
use crate::project::Value;
use crate::render::bindings::{Feed, TextureBinding};
use crate::render::frame::Request;
use crate::render::pipeline::Draw;
use crate::render::scene::{Transforms, UniformSource, ValuesAt, builtins};

/// A frame's request, with the inputs of the frame that is now drawn: that one, or one on the way to it.
#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub request: &'a Request,
    pub inputs: &'a Inputs,
}

/// One of the times that a pass is drawn in a frame.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub iteration: u32,
    pub layer: u32,
}

impl Request {
    /// The value that a uniform has in the first draw that reads it.
    pub fn value_of(&self, source: &UniformSource) -> Value {
        let (context, run) = (FrameContext { request: self, inputs: &self.inputs }, Run::default());
        let draw = &self.pipeline.draws[source.draw];
        let value = context.uniforms(draw, context.transforms(draw, None, run), run);
        value(source.uniform, &draw.program.uniforms()[source.uniform])[..source.kind.components()].to_vec()
    }
}

impl<'a> FrameContext<'a> {
    /// The controls' values as a draw sees them.
    pub fn controls_for(self, draw: &Draw) -> ValuesAt<'a> {
        let is_once = self.request.pipeline.passes[draw.pass].once;
        self.request.values_at(if is_once { 0.0 } else { self.inputs.time })
    }

    /// A pass that runs once belongs to frame 0, whenever it is run.
    pub fn inputs_of(self, pass: &Pass) -> Inputs {
        let inputs = self.inputs.at_size(self.request.pipeline.size_of(pass, self.inputs.size, &self.request.values));
        if pass.once { inputs.at_frame(0) } else { inputs }
    }

    pub fn moment_of(self, pass: &Pass) -> Moment {
        let Inputs { time, size, .. } = self.inputs_of(pass);
        Moment { time, size }
    }

    pub fn transforms(self, draw: &Draw, named: Option<usize>, run: Run) -> Transforms {
        self.request.pipeline.transforms_for_face(draw, named, self.controls_for(draw), self.inputs.size, run.layer)
    }

    /// The value of each of a draw's uniforms, by its index.
    fn uniforms(self, draw: &Draw, transforms: Transforms, run: Run) -> impl Fn(usize, &Uniform) -> [f64; 16] {
        let value = self.values(draw, transforms, run);
        move |index, uniform| value(&draw.feeds[index], uniform)
    }

    pub fn values(self, draw: &Draw, transforms: Transforms, run: Run) -> impl Fn(&Feed, &Uniform) -> [f64; 16] {
        let inputs = self.inputs_of(&self.request.pipeline.passes[draw.pass]);
        let padded = |value: &Value| std::array::from_fn(|at| value.get(at).copied().unwrap_or(0.0));
        let leaf = move |feed: &Feed, kind: Type| match feed {
            Feed::Expression(_) => [0.0; 16],
            Feed::Control(control) => self.controls_for(draw).get(*control),
            Feed::Constant(value) => padded(value),
            Feed::Track(track) => track.at(inputs.time),
            Feed::Size(provider) => {
                let size = self
                    .request
                    .pipeline
                    .spec_of(provider, self.inputs.size, &self.request.values)
                    .map_or(glam::UVec3::ZERO, |spec| spec.size);
                std::array::from_fn(|axis| size[axis % 3].into())
            }
            Feed::Playback(texture, fact) => [texture.playback(*fact, inputs.time); 16],
            Feed::Iteration => [run.iteration.into(); 16],
            Feed::Layer => [run.layer.into(); 16],
            Feed::Material(factor, _) => {
                let first = draw.gpu.mesh.parts[0].material.as_ref();
                let value = first.map_or(glam::Vec4::ONE, |material| material.factor(*factor));
                std::array::from_fn(|axis| value[axis % 4].into())
            }
            Feed::Source(source, None) => builtins::value(*source, kind, &inputs, &transforms),
            Feed::Source(source, named) => builtins::value(*source, kind, &inputs, &self.transforms(draw, *named, run)),
        };
        move |feed, uniform| match feed {
            Feed::Expression(expression) => expression.evaluate(leaf),
            _ => leaf(feed, uniform.kind),
        }
    }

    /// A hash of what the user has edited or tuned of a pass: its signature with no clock, mouse or size.
    pub fn edits(self, pass: &Pass) -> u64 {
        FrameContext { inputs: &Inputs::offline(crate::project::DEFAULT_SIZE, 0.0, 1.0, None), ..self }
            .signature(pass, false)
    }

    /// A hash of all that a pass's work depends on, but for the graph resources that it reads.
    pub fn signature(self, pass: &Pass, with_streams: bool) -> u64 {
        let pipeline = &self.request.pipeline;
        let hasher = &mut foldhash::quality::FixedState::default().build_hasher();
        (pass.clear.map(|color| color.to_array().map(f32::to_bits)), pass.repeat, pass.once).hash(hasher);
        (with_streams && pass.is_shifted).then(|| self.request.canvas.shift.to_array().map(f32::to_bits)).hash(hasher);
        for draw in &pipeline.draws[pass.draws.clone()] {
            (Arc::as_ptr(&draw.program), Arc::as_ptr(&draw.gpu), draw.state, draw.patch).hash(hasher);
            draw.work.hash_settings(hasher);
            let placement = draw.placed.iter().flat_map(|&placed| pipeline.scene.meshes[placed].controls);
            let values = self.controls_for(draw);
            placement
                .flat_map(|control| values.get(control).into_iter().take(3))
                .for_each(|number| number.to_bits().hash(hasher));
            for buffer in 0..draw.gpu.buffers.len() {
                let Moment { time, size } = draw.gpu.mesh.relevant(buffer, self.moment_of(pass));
                (time.to_bits(), size).hash(hasher);
            }
            let value = self.uniforms(draw, self.transforms(draw, None, Run::default()), Run::default());
            for (index, uniform) in draw.program.uniforms().iter().enumerate() {
                value(index, uniform)[..uniform.kind.components()]
                    .iter()
                    .for_each(|number| number.to_bits().hash(hasher));
            }
            for texture in draw.textures() {
                (Arc::as_ptr(&texture.image), with_streams.then(|| texture.changes())).hash(hasher);
            }
            for feed in &draw.texture_bindings {
                let resource = feed.from.graph_resource().map(|resource| &pipeline.graph_resources[resource]);
                (
                    feed.sampler,
                    feed.map,
                    resource.map(|resource| (&resource.id, resource.target().map(|target| target.sampling))),
                )
                    .hash(hasher);
            }
            draw.blocks.iter().flatten().for_each(|&resource| pipeline.graph_resources[resource].id.hash(hasher));
        }
        hasher.finish()
    }

    /// Binds everything but the textures and the material, which may differ from call to call.
    pub fn bind(self, gl: &gl::Context, draw: &Draw, run: Run, software: bool) -> Result<(), gl::Error> {
        let pipeline = &self.request.pipeline;
        let transforms = self.transforms(draw, None, run);
        let pass = &pipeline.passes[draw.pass];
        draw.set_blending(gl, pass, self.request.canvas, software);
        gl.set_state(&draw.state, transforms.model.determinant() < 0.0);
        if let Some(vertices) = draw.patch {
            gl.set_patch(vertices);
        }
        draw.attributes.bind();

        let Some(shader) = draw.program.bind(gl, self.request.mapping(pass), self.uniforms(draw, transforms, run))?
        else {
            return Ok(());
        };
        for (index, block) in shader.blocks.iter().enumerate() {
            shader.feed_block(index, pipeline.block_buffer(draw, &block.name));
        }
        Ok(())
    }

    /// Binds the textures, and sets the factors of the part's material.
    pub fn bind_part(self, gl: &gl::Context, draw: &Draw, part: usize, pool: &ResourcePool) {
        self.bind_some_textures(&draw.texture_bindings, draw, part, pool);
        let Some(material) = draw.gpu.mesh.parts.get(part).and_then(|part| part.material.as_ref()) else { return };
        for feed in draw.feeds.iter().chain(draw.inactive.iter().map(|(_, feed)| feed)) {
            if let Feed::Material(factor, components) = *feed {
                gl.set_bound_floats(factor.uniform(), &material.factor(factor).to_array()[..components]);
            }
        }
    }

    pub fn bind_some_textures(self, bindings: &[TextureBinding], draw: &Draw, part: usize, pool: &ResourcePool) {
        let pipeline = &self.request.pipeline;
        for feed in bindings {
            let own = match feed.map {
                Some(map) => draw.gpu.map(part, map),
                None if feed.by_part => draw.gpu.textures[part].as_ref(),
                None => None,
            };
            let found = match (own.or(feed.from.texture()), feed.from.graph_resource()) {
                (Some(texture), _) => Some((&*texture.texture, texture.image.sampling)),
                (_, resource) => resource.and_then(|resource| {
                    let texture = if feed.access.writes {
                        pool.written(resource, &pipeline.passes[draw.pass])
                    } else {
                        pool.read(resource)
                    };
                    Some((texture?, pipeline.graph_resources[resource].target()?.sampling))
                }),
            };
            match (found, feed.usage) {
                (Some((texture, _)), Usage::Image) => texture.bind_image(feed.unit),
                (Some((texture, own)), usage) => {
                    texture.bind_comparing(feed.unit, feed.sampler.over(own), usage == Usage::Shadow)
                }
                (None, _) => {}
            }
        }
    }
}
