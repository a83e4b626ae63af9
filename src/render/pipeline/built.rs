//! A project, built and ready to draw.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;

use super::draw::Draw;
use crate::asset::Sound;
use crate::budget::Budget;
use crate::diagnostic::{Source, Span, suggestion};
use crate::gl::{self, Column, TextureSpec};
use crate::glsl::{Scalar, Stage, StageKind};
use crate::graph::{FrameGraph, GraphResource, Pass, PassUsage};
use crate::input::{Inputs, Playback, Sensor};
use crate::mesh::MeshClass;
use crate::project::{Builtin, MAIN_CAMERA, Snapshot, Value};
use crate::render::bindings::{Constants, Feed, MacroSwitches, Provider, SizeUniforms};
use crate::render::program::defaults;
use crate::render::resources::{GpuBuffer, GpuTexture};
use crate::render::scene::{
    BuiltinUniform, Control, Scene, SceneCamera, Tracks, Transforms, UniformSource, ValuesAt, builtins,
};

pub struct Pipeline {
    pub passes: Vec<Pass>,
    /// The draws of all passes, in order.
    pub(crate) draws: Vec<Draw>,
    pub(crate) graph_resources: Vec<GraphResource>,
    /// The project's buffers, which graph resources refer to by index.
    pub(crate) buffers: Vec<Arc<GpuBuffer>>,
    pub(crate) size_uniforms: SizeUniforms,
    /// The textures that change, each with its place in the project.
    pub(crate) streams: Vec<(GpuTexture, Span)>,
    /// The project's targets, buffers and textures.
    pub resources: Vec<NamedResource>,
    /// Whether a frame depends on those before it.
    pub keeps_state: bool,
    pub scene: Scene,
    pub controls: Vec<Control>,
    /// The controls' values until they are tuned.
    pub(crate) untuned: Arc<[Value]>,
    /// The controls' keyframes until they are edited.
    pub tracks: Tracks,
    /// In seconds. The clock loops here.
    pub duration: Option<f64>,
    pub snapshots: BTreeMap<String, Snapshot>,
    /// For each control that MIDI can tune: its index, and a control that holds the controllers' numbers.
    pub knobs: Vec<(usize, Control)>,
    pub builtin_uniforms: Vec<BuiltinUniform>,
    /// One for each uniform of the user's shaders.
    pub sources: Vec<UniformSource>,
    pub switches: MacroSwitches,
    pub constants: Constants,
}

pub struct NamedResource {
    pub name: String,
    pub(crate) from: Provider,
    /// For a buffer, the members of the block with the most members that it feeds.
    pub columns: Vec<Column>,
}

impl Pipeline {
    pub(crate) fn graph(&self) -> FrameGraph<'_> {
        FrameGraph { resources: &self.graph_resources, passes: &self.passes }
    }

    /// `None` for a target.
    pub(crate) fn gpu_buffer(&self, resource: &GraphResource) -> Option<&Arc<GpuBuffer>> {
        Some(&self.buffers[resource.buffer()?])
    }

    /// `None` for a buffer.
    pub(crate) fn target_spec(
        &self,
        resource: &GraphResource,
        picture: UVec2,
        values: &[Value],
    ) -> Option<TextureSpec> {
        self.size_uniforms.spec(resource, picture, values)
    }

    /// Where the clock stands after running for `time`.
    pub fn looped(&self, time: f64) -> f64 {
        crate::input::looped(time, self.duration)
    }

    /// Whether the picture changes with the clock.
    pub fn moves(&self) -> bool {
        self.keeps_state
            || self.builtin_uniforms.iter().any(|shown| shown.source.moves())
            || self.follows_time()
            || self.sound_target().is_some()
    }

    /// Whether a mesh, a keyframed value or a texture changes with time. Built-in uniforms are not counted.
    fn follows_time(&self) -> bool {
        let is_timed = |draw: &Draw| draw.inputs().any(|feed| matches!(feed, Feed::Track(_) | Feed::Playback(..)));
        !self.tracks.is_empty()
            || self.draws.iter().any(|draw| draw.gpu.mesh.moves() || is_timed(draw))
            || self.streams.iter().any(|(texture, _)| !texture.is_keyboard)
    }

    pub fn reads_keyboard(&self) -> bool {
        self.streams.iter().any(|(texture, _)| texture.is_keyboard)
            || self.builtin_uniforms.iter().any(|shown| shown.source == Builtin::Wasd)
    }

    /// The devices that it reads, each with whether it is optional, and the place that asks for it.
    pub fn sensors(&self) -> impl Iterator<Item = ((Sensor, bool), &Span)> {
        self.streams.iter().filter_map(|(texture, place)| Some((texture.sensor?, place)))
    }

    /// Where the target is described that holds its sound, if it has one.
    pub fn sound_target(&self) -> Option<&Span> {
        self.graph_resources.iter().find(|resource| resource.is_sound).map(|resource| &resource.place)
    }

    pub fn has_sound(&self) -> bool {
        self.sound_target().is_some() || self.sounds().next().is_some()
    }

    pub fn sounds(&self) -> impl Iterator<Item = (&Arc<Sound>, &Span)> {
        self.streams.iter().filter_map(|(texture, place)| Some((texture.sound.as_ref()?, place)))
    }

    /// Whether these two give the same picture.
    pub fn same_inputs(&self, a: &Inputs, b: &Inputs) -> bool {
        let value =
            |shown: &BuiltinUniform, inputs| builtins::value(shown.source, shown.kind, inputs, &Transforms::default());
        (a.size, a.consent) == (b.size, b.consent)
            && (a.frame == b.frame || !self.keeps_state)
            && (a.time == b.time || !self.follows_time())
            && (a.keyboard == b.keyboard || !self.reads_keyboard())
            && self.builtin_uniforms.iter().all(|shown| value(shown, a) == value(shown, b))
    }

    /// The project's buffer that feeds this block of a draw.
    pub(crate) fn block_buffer(&self, draw: &Draw, block: &str) -> Option<&gl::Buffer> {
        let resource = match draw.program.block_named(block) {
            Some(index) => draw.blocks[index]?,
            None => draw.inactive_resources.blocks.iter().find(|(name, _)| name == block)?.1,
        };
        Some(&self.gpu_buffer(&self.graph_resources[resource])?.buffer)
    }

    /// The user's files that a pass's stages are made of.
    pub fn sources(&self, pass: usize) -> Vec<Arc<Source>> {
        let mut seen = std::collections::HashSet::new();
        let own = self.stages(pass).filter(|stage| !defaults::is_default(stage)).flat_map(|stage| &stage.sources);
        own.filter(|source| !source.is_added() && seen.insert(&source.path)).cloned().collect()
    }

    /// Those of every pass, in order. A file that several passes read comes once for each.
    pub fn all_sources(&self) -> impl Iterator<Item = Arc<Source>> {
        (0..self.passes.len()).flat_map(|pass| self.sources(pass))
    }

    fn stages(&self, pass: usize) -> impl Iterator<Item = &Stage> {
        self.draws[self.passes[pass].draws.clone()].iter().flat_map(|draw| draw.stages.iter())
    }

    /// Whether a pass calls `printf` or `assert`.
    pub fn prints(&self, pass: usize) -> bool {
        self.stages(pass).any(Stage::prints)
    }

    pub fn computes(&self, pass: usize) -> bool {
        self.stages(pass).any(|stage| stage.kind == StageKind::Compute)
    }

    /// The size of what a pass draws into.
    pub fn pass_size(&self, pass: usize, picture: UVec2, values: &[Value]) -> UVec2 {
        self.size_of(&self.passes[pass], picture, values)
    }

    /// The bytes that its textures, buffers and meshes take. Targets come on top, as their sizes depend on the
    /// picture's.
    pub(crate) fn loaded_budget(&self) -> Budget {
        let textures = self.resources.iter().filter_map(|resource| resource.from.texture()).map(GpuTexture::bytes);
        let buffers = self.buffers.iter().map(|buffer| buffer.bytes());
        let meshes = self.scene.meshes.iter().map(|placed| placed.gpu.bytes());
        Budget { spent: textures.chain(buffers).chain(meshes).sum() }
    }

    pub(crate) fn state(&self) -> impl Iterator<Item = usize> {
        self.graph().state()
    }

    pub(crate) fn state_written_by<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = &'a PassUsage> {
        pass.uses.iter().filter(|used| used.access.writes && self.graph_resources[used.resource].is_state)
    }

    pub(crate) fn size_of(&self, pass: &Pass, picture: UVec2, values: &[Value]) -> UVec2 {
        pass.sized_by
            .and_then(|resource| self.target_spec(&self.graph_resources[resource], picture, values))
            .map_or(picture, |spec| spec.size.truncate())
    }

    /// Fills the pass's outputs, which must be bound, if it asks for that.
    pub(crate) fn clear(&self, pass: &Pass, transparent: bool, gl: &gl::Context) {
        let Some(mut color) = pass.clear else { return };
        let mut index = 0;
        if transparent && pass.is_on_screen() {
            color *= glam::Vec3::splat(color.w).extend(1.0);
        }
        for target in pass.outputs.iter().filter_map(|&resource| self.graph_resources[resource].target()) {
            gl.clear_output(index, target.format, color.into());
            index += u32::from(!target.format.is_depth());
        }
    }

    /// The error suggests a similar name.
    pub fn pass_named(&self, name: &str) -> Result<usize, String> {
        let names: Vec<_> = self.passes.iter().map(|pass| pass.name.as_str()).collect();
        let found = names.iter().position(|known| *known == name);
        found.ok_or_else(|| format!("there is no pass named `{name}`{}", suggestion(name, &names)))
    }

    pub fn passes_named(&self, names: &std::collections::HashSet<String>) -> Vec<usize> {
        (0..self.passes.len()).filter(|&index| names.contains(&self.passes[index].name)).collect()
    }

    pub fn resource_named(&self, name: &str) -> Option<usize> {
        self.resources.iter().position(|resource| resource.name == name)
    }

    /// `None` for a buffer.
    pub fn spec(&self, resource: usize, picture: UVec2, values: &[Value]) -> Option<TextureSpec> {
        self.spec_of(&self.resources[resource].from, picture, values)
    }

    pub(crate) fn spec_of(&self, provider: &Provider, picture: UVec2, values: &[Value]) -> Option<TextureSpec> {
        match provider {
            Provider::Texture(loaded) => Some(loaded.texture.spec),
            Provider::Graph(resource) => self.target_spec(&self.graph_resources[*resource], picture, values),
        }
    }

    pub fn buffer(&self, resource: usize) -> Option<&Arc<GpuBuffer>> {
        self.gpu_buffer(&self.graph_resources[self.resources.get(resource)?.from.graph_resource()?])
    }

    pub fn is_texture(&self, resource: usize) -> bool {
        self.resources[resource].from.texture().is_some()
    }

    pub fn is_state(&self, resource: usize) -> bool {
        self.resources[resource].from.graph_resource().is_some_and(|resource| self.graph_resources[resource].is_state)
    }

    /// The camera that the mouse moves, if that would change the picture.
    pub fn main_camera(&self) -> Option<&SceneCamera> {
        let main = self.scene.camera_named(MAIN_CAMERA)?;
        let reads = |draw: &Draw, feed: &Feed| matches!(*feed, Feed::Source(source, named) if source.follows_camera() && named.or(draw.camera) == Some(main));
        self.draws.iter().any(|draw| draw.inputs().any(|feed| reads(draw, feed))).then(|| &self.scene.cameras[main])
    }

    /// The matrices of a draw, through its own camera or through the one `named`.
    pub(crate) fn transforms(&self, draw: &Draw, named: Option<usize>, values: ValuesAt, picture: UVec2) -> Transforms {
        self.transforms_for_face(draw, named, values, picture, 0)
    }

    /// `face` counts only in a pass into a cube map.
    pub(crate) fn transforms_for_face(
        &self,
        draw: &Draw,
        named: Option<usize>,
        values: ValuesAt,
        picture: UVec2,
        face: u32,
    ) -> Transforms {
        let own = &self.passes[draw.pass];
        let pixels = named.is_none() && draw.gpu.mesh.kind == MeshClass::Pixels;
        // A shadow map's matrices must be those that it was drawn with.
        let seen_in =
            named.and_then(|camera| self.scene.cameras[camera].first_pass).map_or(own, |pass| &self.passes[pass]);
        let face = (own.into_cube && named.is_none() && !pixels).then_some(face);
        self.scene.transforms(
            draw.placed,
            named.or(draw.camera),
            (pixels, face),
            values,
            self.size_of(seen_in, picture, values.values),
        )
    }

    /// The names of the sources or the resources that could feed this uniform.
    pub fn sources_for(&self, uniform: &UniformSource) -> Vec<String> {
        let images = self
            .resources
            .iter()
            .filter_map(|resource| Some((&resource.name, self.spec_of(&resource.from, UVec2::ONE, &self.untuned)?)));
        if let Some(opaque) = uniform.opaque {
            let fits =
                |spec: &TextureSpec| spec.dimension == opaque.dimension && Scalar::of(spec.format) == opaque.scalar;
            return images.filter(|(_, spec)| fits(spec)).map(|(name, _)| name.clone()).collect();
        }
        let fits = |source: &Builtin| builtins::type_mismatch(*source, uniform.kind).is_none();
        let fitting: Vec<_> = Builtin::names().filter_map(Builtin::named).filter(fits).collect();
        let mut names: Vec<_> = fitting.iter().map(|source| source.name().to_owned()).collect();
        if fitting.contains(&Builtin::Resolution) {
            names.extend(images.map(|(name, _)| format!("{name}.size")));
        }
        if fitting.contains(&Builtin::Time) {
            for sound in self.resources.iter().filter(|sound| sound.from.texture().is_some_and(GpuTexture::is_heard)) {
                names.extend(Playback::sound_names().map(|fact| format!("{}.{fact}", sound.name)));
            }
        }
        for camera in self.scene.cameras.iter().filter(|camera| camera.name != MAIN_CAMERA) {
            let own = fitting.iter().filter(|source| source.follows_camera());
            names.extend(own.map(|source| format!("{}.{}", camera.name, source.name())));
        }
        names
    }
}
