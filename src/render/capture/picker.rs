//! Finds what is drawn at a pixel, and where its corners lie, by drawing a pass with rewritten shaders just before
//! the pass itself is drawn.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2, Vec4, uvec2};

use super::instrumented::{bind_variant, first_error};
use super::pass::CapturedPass;
use super::reader::BITS;
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Copier, Elements, Framebuffer, Rect, Shader, Texture, TextureSpec};
use crate::glsl::{Stage, StageKind, TO_PICTURE};
use crate::project::{Blend, Factor, Format, State, Storage, Topology};
use crate::render::frame::Picked;
use crate::render::pipeline::Draw;

/// A point or a line is picked from this many pixels away.
const REACH: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    /// With the channels of a colour that decide whether it shows.
    Pick(Option<&'static str>),
    Locate,
}

/// A picker keeps shaders for one pipeline, and must be replaced with it.
pub struct Picker {
    gl: gl::Context,
    copier: Copier,
    framebuffer: Framebuffer,
    positions: Texture,
    /// By the address of a draw's program.
    shaders: HashMap<(usize, Purpose), Result<Arc<Shader>, Diagnostic>>,
    /// The picks of this frame so far. What is drawn on the screen lies over what is drawn into a target.
    on_screen: Option<Picked>,
    in_target: Option<Picked>,
}

impl Picker {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        let positions = TextureSpec::flat(uvec2(Stage::LOCATED_VERTICES, 1), Format::rgba(Storage::F32));
        Ok(Self {
            gl: gl.clone(),
            copier: Copier::new(gl)?,
            framebuffer: Framebuffer::new(gl)?,
            positions: Texture::new(gl, positions)?,
            shaders: HashMap::new(),
            on_screen: None,
            in_target: None,
        })
    }

    pub fn begin_frame(&mut self) {
        self.on_screen = None;
        self.in_target = None;
    }

    pub fn clear_screen(&mut self) {
        self.on_screen = None;
    }

    pub fn picked(&self) -> Option<Picked> {
        self.on_screen.as_ref().or(self.in_target.as_ref()).cloned()
    }

    fn shader(&mut self, draw: &Draw, purpose: Purpose) -> Result<Arc<Shader>, Diagnostic> {
        let compile = || {
            let texts = match purpose {
                Purpose::Pick(channels) => Stage::picking(&draw.stages, channels),
                Purpose::Locate => draw.stages[0].locating(),
            };
            let compiled = draw.program.compile_instrumented(&self.gl, &texts, StageKind::Fragment)?;
            let cause = format!("the driver refuses its rewritten shaders: {}", first_error(&compiled));
            compiled.shader.ok_or_else(|| Diagnostic::error(cause))
        };
        self.shaders.entry((Arc::as_ptr(&draw.program).addr(), purpose)).or_insert_with(compile).clone()
    }

    /// Picks at `place`, a fraction of the `size` pixels that the pass draws into.
    pub fn pick(&mut self, captured: CapturedPass, size: UVec2, place: Vec2) -> Result<(), Diagnostic> {
        let pipeline = &captured.context.request.pipeline;
        let centre = (place * size.as_vec2()).as_ivec2().clamp(IVec2::ZERO, size.as_ivec2() - 1);
        let min = (centre - REACH).max(IVec2::ZERO);
        let max = (centre + REACH + 1).min(size.as_ivec2());
        let area = Rect { min, size: (max - min).as_uvec2() };

        let ids = Texture::new(&self.gl, TextureSpec::flat(size, BITS))?;
        let mut outputs =
            captured.pass.outputs.iter().filter_map(|&resource| captured.pool.written(resource, captured.pass));
        let mut depth = None;
        if let Some(own) = outputs.find(|texture| texture.spec.format.is_depth()) {
            self.copier.copy(own, depth.insert(Texture::new(&self.gl, TextureSpec::flat(size, own.spec.format))?));
        }
        let framebuffer = Framebuffer::of(&self.gl, std::iter::once(&ids).chain(&depth), Some(0))?;
        framebuffer.bind(size);
        self.gl.set_scissor(Some(area));
        self.gl.clear_bits(u32::MAX);
        for index in captured.draws().filter(|&index| pipeline.draws[index].placed.is_some()) {
            self.draw_ids(captured, index)?;
        }

        let pixels = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| IVec2::new(x, y)));
        let words: Vec<[u32; 4]> = bytemuck::cast_vec(Framebuffer::new(&self.gl)?.read::<u32>(&ids, area));
        let candidates = pixels.zip(words).filter_map(|(pixel, [index, number, instance, _])| {
            let draw = pipeline.draws.get(index as usize)?;
            let primitive = if draw.work.is_direct() { draw.gpu.mesh.primitive(number, draw.patch) } else { None };
            let topology = draw.gpu.mesh.parts[primitive.as_ref().map_or(0, |primitive| primitive.part)].topology;
            let is_thin = draw.stages.len() == 2 && draw.gpu.mesh.triangles_in(topology, 3) == 0;
            let mesh = pipeline.scene.meshes[draw.placed?].name.clone();
            let is_patch = draw.patch.is_some();
            let picked = Picked { mesh, draw: index as usize, number, instance, primitive, is_patch, place };
            (is_thin || pixel == centre).then_some(((!is_thin, pixel.distance_squared(centre)), picked))
        });
        if let Some((_, picked)) = candidates.min_by_key(|(rank, _)| *rank) {
            if captured.pass.is_on_screen() {
                self.on_screen = Some(picked);
            } else {
                self.in_target = Some(picked);
            }
        }
        Ok(())
    }

    fn draw_ids(&mut self, captured: CapturedPass, index: usize) -> Result<(), Diagnostic> {
        let context = captured.context;
        let plan = &captured.plans[index];
        let draw = &context.request.pipeline.draws[index];
        let shader = self.shader(draw, Purpose::Pick(visible_channels(draw.state.blend)))?;
        let _attributes = bind_variant(&self.gl, &shader, draw, captured, None)?;
        if let Some(uniform) = shader.uniforms.iter().position(|uniform| uniform.name == TO_PICTURE) {
            let from_top = draw.stages.iter().any(Stage::counts_from_top);
            let mapping = context.request.mapping(captured.pass);
            shader.set(uniform, &mapping.map_or([1.0, 1.0, 0.0, 0.0], |mapping| mapping.to_picture(from_top)));
        }
        self.gl.set_bound_int(Stage::PICK_INDEX, index as u32);
        let mirrored = context.transforms(draw, None, captured.run).model.determinant() < 0.0;
        self.gl.set_state(&State { wireframe: false, ..draw.state }, mirrored);
        self.gl.set_blending(None);
        for call in &plan.calls {
            context.bind_part(&self.gl, draw, call.part, captured.pool);
            call.issue(call.topology(draw), &self.gl, draw, plan.instances, captured.pool, true);
        }
        Ok(())
    }

    /// Where the vertex stage puts a pick's corners, or its sprite's, as fractions of the picture. If a later stage
    /// places them, it is the one point that was clicked.
    pub fn outline(&mut self, captured: CapturedPass, draw: &Draw, picked: &Picked) -> Result<Vec<Vec2>, Diagnostic> {
        let primitive = match &picked.primitive {
            Some(primitive) if draw.stages.len() == 2 && !picked.is_patch => primitive,
            _ => return Ok(vec![picked.place]),
        };
        let mut vertices = primitive.vertices.clone();
        if draw.gpu.mesh.sprite_of(0).is_some() {
            vertices = (0..4).map(|corner| vertices[0] / 4 * 4 + corner).collect();
        }
        let shader = self.shader(draw, Purpose::Locate)?;
        let (attributes, _) = bind_variant(&self.gl, &shader, draw, captured, None)?;
        captured.context.bind_part(&self.gl, draw, primitive.part, captured.pool);
        self.framebuffer.draw_into(&self.positions, None);
        self.gl.set_scissor(None);
        self.gl.set_state(&State::PLAIN, false);
        self.gl.set_blending(None);
        for (pixel, &vertex) in (0..).zip(&vertices) {
            self.gl.set_bound_int(Stage::PICK_INDEX, pixel);
            // All instances land on one pixel, and the last is the one that is wanted.
            attributes.array.draw(Topology::Points, Elements::Vertices(vertex..vertex + 1), picked.instance + 1);
        }
        let area = Rect { size: uvec2(vertices.len() as u32, 1), ..Rect::default() };
        let floats = self.framebuffer.read::<f32>(&self.positions, area);
        let share = |clip: Vec4| (clip.w > 0.0).then(|| Vec2::new(clip.x, clip.y) / clip.w / 2.0 + 0.5);
        Ok(floats.chunks(4).map(Vec4::from_slice).map(share).collect::<Option<_>>().unwrap_or_default())
    }
}

/// The channels of a colour that must not all be near zero, if the blend is to show it.
fn visible_channels(blend: Blend) -> Option<&'static str> {
    match (blend.color.src, blend.color.dst) {
        (Factor::SrcAlpha, Factor::One | Factor::OneMinusSrcAlpha) => Some("a"),
        (Factor::One, Factor::One) => Some("rgb"),
        (Factor::One, Factor::OneMinusSrcAlpha) => Some("rgba"),
        _ => None,
    }
}
