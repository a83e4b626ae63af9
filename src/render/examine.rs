//! Captures a pass for the debugger. Just before the pass is drawn, it is drawn into scratch textures with
//! instrumented programs.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{IVec2, UVec2, UVec3};

use super::inspect::BITS;
use super::memory::Memory;
use super::plan::Plan;
use super::question::{Answer, Field, Question, Recording, Subject};
use super::twin::Twin;
use super::values::{Run, Setting};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Buffer, Copier, Feature, Framebuffer, Limit, Rect, Texture, TextureSpec};
use crate::glsl::instrument::{Goal, Shape, UNREACHED};
use crate::glsl::{Scalar, Stage, StageKind, Type};
use crate::graph::Pass;
use crate::project::{Format, State, Storage, Topology};

const MAX_RECORDS: u32 = 1 << 21;
/// With no storage buffers, a pixel is drawn once for each few records.
const MAX_FETCHED_RECORDS: u32 = 1 << 17;
/// How many records one such draw gives.
const WINDOW: usize = 4;
const MOST_TWINS: usize = 32;
/// A debug image is drawn in bands of this many rows, so that no call keeps the driver for long.
const BAND: u32 = 64;
/// A GPU fills more in the same time, and each wait costs it more.
const GPU_BAND: u32 = 512;
/// What a float texture holds where no fragment was written.
const UNWRITTEN: f32 = -1.234_567e38;
const ANY_DEPTH: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Mode {
    Find,
    Record,
    Picture,
}

/// A pass that is about to be drawn.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub setting: Setting<'a>,
    pub memory: &'a Memory,
    pub plans: &'a [Plan],
    pub pass: &'a Pass,
    pub run: Run,
}

impl Scene<'_> {
    fn size(self) -> UVec2 {
        self.setting.inputs_of(self.pass).size
    }

    pub fn draws(self) -> impl DoubleEndedIterator<Item = usize> {
        self.pass.draws.clone().filter(move |&index| !self.plans[index].calls.is_empty())
    }

    fn make_calls(self, gl: &gl::Context, index: usize) {
        let draw = &self.setting.request.pipeline.draws[index];
        let plan = &self.plans[index];
        plan.calls.iter().for_each(|call| call.make(gl, draw, plan.instances, self.setting, self.memory));
    }

    fn make_points(self, gl: &gl::Context, index: usize) {
        let draw = &self.setting.request.pipeline.draws[index];
        let plan = &self.plans[index];
        for call in &plan.calls {
            call.make_as(Topology::Points, gl, draw, plan.instances, self.setting, self.memory);
        }
    }
}

type Twins = HashMap<(usize, StageKind, Goal), (Arc<[Stage]>, Result<Arc<Twin>, Diagnostic>)>;

pub struct Examiner {
    gl: gl::Context,
    copier: Copier,
    reader: Framebuffer,
    twins: Twins,
    pub compile_count: usize,
    /// Scratch textures, by their format and a number.
    textures: HashMap<(Format, usize), Arc<Texture>>,
    records: Option<Buffer>,
}

impl Examiner {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            copier: Copier::new(gl)?,
            reader: Framebuffer::new(gl)?,
            twins: Twins::new(),
            compile_count: 0,
            textures: HashMap::new(),
            records: None,
        })
    }

    /// Adds to `result` what `query` asks of the pass at `index`. What the pass's shaders write is restored after each
    /// draw.
    pub fn examine(
        &mut self,
        scene: Scene,
        index: usize,
        question: &Question,
        answer: &mut Answer,
    ) -> Result<(), gl::Error> {
        let request = scene.setting.request;
        let saved = scene.memory.save_written(scene.pass)?;
        for draw in scene.draws() {
            request.pipeline.draws[draw].gpu.refresh(scene.setting.moment_of(scene.pass));
        }
        let restore = &|| scene.memory.restore_written(scene.pass, &saved);
        let mut formats = scene
            .pass
            .outputs
            .iter()
            .filter_map(|&resource| Some(request.pipeline.graph_resources[resource].target()?.format));
        let scalar = formats.find(|format| !format.is_depth()).map(Scalar::of);
        if let Some((Subject::Pixel(pixel), scalar)) = question.subject.zip(scalar) {
            let share = (pixel.as_vec2() + 0.5)
                / request.pipeline.pass_size(question.pass, request.inputs.size, &request.values).as_vec2();
            let pixel = if index == question.pass { pixel } else { (share * scene.size().as_vec2()).as_uvec2() };
            answer.colors.push((index, self.color(scene, pixel, scalar)?));
            restore();
        }
        if index != question.pass {
            return Ok(());
        }
        answer.examined = true;
        for goal in question.recorded.iter() {
            let Some(subject) = question.subject else { break };
            match self.record(scene, subject, goal, restore, &mut answer.notes) {
                Ok(recording) => {
                    answer.recordings.extend(recording.map(|recording| (goal.clone(), Arc::new(recording))))
                }
                Err(error) => answer.notes.push(error),
            }
            restore();
        }
        if let Some(goal) = &question.picture {
            answer.field = match self.image(scene, goal, &mut answer.notes) {
                Ok(image) => Some(image),
                Err(error) => {
                    answer.notes.push(error);
                    None
                }
            };
            restore();
        }
        Ok(())
    }

    fn texture(&mut self, size: UVec2, format: Format, nth: usize) -> Result<Arc<Texture>, gl::Error> {
        let kept = self.textures.remove(&(format, nth)).filter(|kept| kept.size() == size);
        let texture = kept.map_or_else(|| Texture::new(&self.gl, TextureSpec::flat(size, format)).map(Arc::new), Ok)?;
        self.textures.insert((format, nth), texture.clone());
        Ok(texture)
    }

    /// Sends draws to `colors`, with a copy of the pass's depth as it is now.
    fn aim(&mut self, scene: Scene, colors: &[Arc<Texture>], area: Option<Rect>) -> Result<Framebuffer, gl::Error> {
        let mut outputs = scene.pass.outputs.iter().filter_map(|&resource| scene.memory.written(resource, scene.pass));
        let mut depth = None;
        if let Some(own) = outputs.find(|texture| texture.spec.format.is_depth()) {
            let copy = depth.insert(self.texture(scene.size(), own.spec.format, 0)?);
            self.copier.copy(own, copy);
        }
        let framebuffer = Framebuffer::of(&self.gl, colors.iter().chain(&depth).map(|texture| &**texture), Some(0))?;
        framebuffer.bind(scene.size());
        self.gl.set_scissor(area);
        Ok(framebuffer)
    }

    /// What the pass's own shaders write at a pixel, before clamping and blending.
    fn color(&mut self, scene: Scene, pixel: UVec2, scalar: Scalar) -> Result<Option<serde_json::Value>, gl::Error> {
        let pipeline = &scene.setting.request.pipeline;
        let storage = match scalar {
            Scalar::Int => Storage::I32,
            Scalar::Uint => Storage::U32,
            _ => Storage::F32,
        };
        let texture = self.texture(scene.size(), Format::rgba(storage), 0)?;
        let area = dot(pixel);
        let _framebuffer = self.aim(scene, std::slice::from_ref(&texture), Some(area))?;
        self.gl.clear_output(0, texture.spec.format, [if scalar == Scalar::Float { UNWRITTEN } else { 0.0 }; 4]);
        for index in scene.draws() {
            scene.setting.bind(&self.gl, &pipeline.draws[index], scene.run, false)?;
            self.gl.set_blending(None);
            scene.make_calls(&self.gl, index);
        }
        let bits = self.reader.read::<u32>(&texture, area);
        Ok((bits[0] != UNWRITTEN.to_bits()).then(|| Shape::Value(Type::vector(scalar, 4)).read(&mut bits.into_iter())))
    }

    fn twin(&mut self, scene: Scene, index: usize, kind: StageKind, goal: &Goal) -> Result<Arc<Twin>, Diagnostic> {
        let draw = &scene.setting.request.pipeline.draws[index];
        let key = (draw.stages.as_ptr().addr(), kind, goal.clone());
        if !self.twins.contains_key(&key) {
            if self.twins.len() >= MOST_TWINS {
                self.twins.clear();
            }
            self.compile_count += 1;
            let twin = Twin::compile(&self.gl, scene.pass, draw, kind, goal).map(Arc::new);
            self.twins.insert(key.clone(), (draw.stages.clone(), twin));
        }
        self.twins[&key].1.clone()
    }

    /// How many records fit, including the first, which holds their count.
    fn capacity(&self) -> u32 {
        if self.gl.has(Feature::STORAGE) {
            MAX_RECORDS.min(self.gl.limit(Limit::StorageBytes) / 16 - 1)
        } else {
            MAX_FETCHED_RECORDS
        }
    }

    fn bind(
        &mut self,
        scene: Scene,
        index: usize,
        twin: &Twin,
        mode: Mode,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<super::attributes::Attributes, Diagnostic> {
        if self.records.is_none() && self.gl.has(Feature::STORAGE) {
            self.records = Some(Buffer::storage(&self.gl, &[], 16 * (self.capacity() as usize + 1))?);
        }
        let draw = &scene.setting.request.pipeline.draws[index];
        let attributes = twin.bind(&self.gl, draw, scene, self.records.as_ref(), notes)?;
        let State { cull, wireframe, depth_clamp, .. } = draw.state;
        let state = match mode {
            Mode::Record => State { cull, wireframe, depth_clamp, ..State::PLAIN },
            _ => State { color_write: true, ..draw.state },
        };
        self.gl.set_state(&state, scene.setting.transforms(draw, None, scene.run).model.determinant() < 0.0);
        self.gl.set_blending(None);
        Ok(attributes)
    }

    /// The draw and the depth of the fragment that is visible at a pixel.
    fn front(
        &mut self,
        scene: Scene,
        pixel: UVec2,
        goal: &Goal,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<(usize, u32)>, Diagnostic> {
        let texture = self.texture(scene.size(), BITS, 0)?;
        let mut front = None;
        let _framebuffer = self.aim(scene, std::slice::from_ref(&texture), Some(dot(pixel)))?;
        for index in scene.draws() {
            let twin = self.twin(scene, index, StageKind::Fragment, goal)?;
            self.gl.clear_output(0, BITS, [0.0; 4]);
            let _attributes = self.bind(scene, index, &twin, Mode::Find, notes)?;
            twin.choose(UVec3::ZERO, Mode::Find as u32, [ANY_DEPTH, 0, self.capacity()]);
            scene.make_calls(&self.gl, index);
            let found = self.reader.read::<u32>(&texture, dot(pixel));
            if found[1] == 1 {
                front = Some((index, found[0]));
            }
        }
        Ok(front)
    }

    fn record(
        &mut self,
        scene: Scene,
        subject: Subject,
        goal: &Goal,
        restore: &dyn Fn(),
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<Recording>, Diagnostic> {
        let draws = &scene.setting.request.pipeline.draws;
        let has_one_fragment = scene.pass.draws.len() == 1 && draws[scene.pass.draws.start].placed.is_none();
        let (kind, id, area) = match subject {
            Subject::Pixel(pixel) => (StageKind::Fragment, pixel.extend(0), dot(pixel)),
            Subject::Vertex(vertex) => (StageKind::Vertex, UVec3::new(vertex.x, vertex.y, 0), dot(UVec2::ZERO)),
            Subject::Invocation(id) => (StageKind::Compute, id, Rect::default()),
        };
        let front = match subject {
            Subject::Pixel(pixel) if !has_one_fragment => self.front(scene, pixel, goal, notes)?,
            _ => None,
        };
        let count = if self.gl.has(Feature::STORAGE) { 1 } else { WINDOW };
        let textures = (0..count).map(|nth| self.texture(scene.size(), BITS, nth)).collect::<Result<Vec<_>, _>>()?;
        // A fragment that is discarded or hidden is still worth following.
        for (index, depth) in front.into_iter().chain(scene.draws().map(|index| (index, ANY_DEPTH))) {
            let twin = self.twin(scene, index, kind, goal)?;
            let capacity = self.capacity();
            let mut records: Vec<[u32; 4]> = Vec::new();
            while records.len() + 1 < capacity as usize {
                restore();
                let framebuffer = self.aim(scene, &textures, Some(area))?;
                (0..count as u32).for_each(|nth| self.gl.clear_output(nth, BITS, [0.0; 4]));
                let _attributes = self.bind(scene, index, &twin, Mode::Record, notes)?;
                if let Some(buffer) = &self.records {
                    buffer.reset(&[], 16);
                }
                twin.choose(id, Mode::Record as u32, [depth, records.len() as u32 + 1, capacity]);
                if twin.draws_points {
                    framebuffer.bind(UVec2::ONE);
                    scene.make_points(&self.gl, index);
                } else {
                    scene.make_calls(&self.gl, index);
                }
                if let Some(buffer) = &self.records {
                    self.gl.barrier();
                    let end = bytemuck::pod_read_unaligned::<u32>(&buffer.read(0..4)).clamp(1, capacity) as usize;
                    records =
                        if end > 1 { bytemuck::pod_collect_to_vec(&buffer.read(16..16 * end)) } else { Vec::new() };
                    break;
                }
                let fetched =
                    textures.iter().map(|texture| bytemuck::cast_slice(&self.reader.read::<u32>(texture, area))[0]);
                let wanted = records.len() + WINDOW;
                records.extend(
                    fetched.take_while(|record: &[u32; 4]| record[0] != 0).take(capacity as usize - 1 - records.len()),
                );
                if records.len() < wanted {
                    break;
                }
            }
            if !records.is_empty() || kind != StageKind::Fragment && scene.draws().next_back() == Some(index) {
                return Ok(Some(Recording {
                    code: twin.code.clone(),
                    is_cut: records.len() + 1 >= capacity as usize,
                    records,
                }));
            }
        }
        Ok(None)
    }

    fn image(&mut self, scene: Scene, goal: &Goal, notes: &mut Vec<Diagnostic>) -> Result<Field, Diagnostic> {
        let size = scene.size();
        let mut code = None;
        let texture = self.texture(size, BITS, 0)?;
        let _framebuffer = self.aim(scene, std::slice::from_ref(&texture), None)?;
        self.gl.clear_bits(UNREACHED);
        for index in scene.draws() {
            let twin = self.twin(scene, index, StageKind::Fragment, goal)?;
            let _attributes = self.bind(scene, index, &twin, Mode::Picture, notes)?;
            twin.choose(UVec3::ZERO, Mode::Picture as u32, [ANY_DEPTH, 0, self.capacity()]);
            let band = if self.gl.is_software() { BAND } else { GPU_BAND };
            let rows = if scene.setting.request.pipeline.draws[index].placed.is_none() { band } else { size.y };
            for y in (0..size.y).step_by(rows as usize) {
                self.gl.set_scissor(Some(Rect { min: IVec2::new(0, y as i32), size: size.with_y(rows) }));
                scene.make_calls(&self.gl, index);
                self.gl.finish()?;
            }
            code = Some(twin.code.clone());
        }
        let pixels = bytemuck::cast_vec(self.reader.read::<u32>(&texture, Rect { size, ..Rect::default() }));
        Ok(Field { goal: goal.clone(), size, pixels, code })
    }
}

fn dot(pixel: UVec2) -> Rect {
    Rect { min: pixel.as_ivec2(), size: UVec2::ONE }
}
