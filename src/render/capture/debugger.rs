//! Captures a pass for the debugger. Just before the pass is drawn, it is drawn into scratch textures with
//! instrumented programs.

mod replay;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{IVec2, UVec2, UVec3};

use super::instrumented::InstrumentedProgram;
use super::pass::CapturedPass;
use super::reader::BITS;
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Buffer, Copier, Feature, Framebuffer, Limit, Rect, Texture, TextureSpec};
use crate::glsl::instrument::{FaultPixel, Goal, Recorder, UNREACHED, ValueShape};
use crate::glsl::{Scalar, Stage, StageKind, Type};
use crate::project::{Format, State, Storage};
use crate::render::bindings::Attributes;
use crate::render::frame::{DebugImage, DebugQuery, DebugRecording, DebugResult, DebugSubject};

const MAX_RECORDS: u32 = 1 << 21;
/// With no storage buffers, a pixel is drawn once for each few records.
const MAX_FETCHED_RECORDS: u32 = 1 << 17;
/// How many records one such draw gives.
const WINDOW: usize = 4;
const MOST_PROGRAMS: usize = 32;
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
    Image,
}

type InstrumentedPrograms =
    HashMap<(usize, StageKind, Goal, Recorder), (Arc<[Stage]>, Result<Arc<InstrumentedProgram>, Diagnostic>)>;

pub struct DebugCapture {
    gl: gl::Context,
    copier: Copier,
    reader: Framebuffer,
    programs: InstrumentedPrograms,
    pub compile_count: usize,
    /// Scratch textures, by their format and a number.
    textures: HashMap<(Format, usize), Arc<Texture>>,
    records: Option<Buffer>,
}

impl DebugCapture {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            copier: Copier::new(gl)?,
            reader: Framebuffer::new(gl)?,
            programs: InstrumentedPrograms::new(),
            compile_count: 0,
            textures: HashMap::new(),
            records: None,
        })
    }

    /// Adds to `result` what `query` asks of the pass at `index`. What the pass's shaders write is restored after each
    /// draw.
    pub fn capture(
        &mut self,
        captured: CapturedPass,
        index: usize,
        query: &DebugQuery,
        result: &mut DebugResult,
    ) -> Result<(), gl::Error> {
        let request = captured.context.request;
        let saved = captured.pool.save_written(captured.pass)?;
        for draw in captured.draws() {
            request.pipeline.draws[draw].gpu.refresh(captured.context.moment_of(captured.pass));
        }
        let restore = &|| captured.pool.restore_written(captured.pass, &saved);
        let mut formats = captured
            .pass
            .outputs
            .iter()
            .filter_map(|&resource| Some(request.pipeline.graph_resources[resource].target()?.format));
        let scalar = formats.find(|format| !format.is_depth()).map(Scalar::of);
        if !query.skips_picture
            && let Some((DebugSubject::Pixel(pixel), scalar)) = query.subject.zip(scalar)
        {
            let share = (pixel.as_vec2() + 0.5)
                / request.pipeline.pass_size(query.pass, request.inputs.size, &request.values).as_vec2();
            let pixel = if index == query.pass { pixel } else { (share * captured.size().as_vec2()).as_uvec2() };
            result.colors.push((index, self.color(captured, pixel, scalar)?));
            restore();
        }
        if index != query.pass {
            return Ok(());
        }
        result.captured = true;
        for goal in query.recorded.iter() {
            let Some(subject) = query.subject else { break };
            match self.record(captured, subject, goal, restore, &mut result.notes) {
                Ok(recording) => {
                    result.recordings.extend(recording.map(|recording| (goal.clone(), Arc::new(recording))))
                }
                Err(error) => result.notes.push(error),
            }
            restore();
        }
        if let Some(goal) = &query.image {
            result.image = match self.image(captured, goal, &mut result.notes, restore) {
                Ok(image) => Some(image),
                Err(error) => {
                    result.notes.push(error);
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
    fn bind_outputs(
        &mut self,
        captured: CapturedPass,
        colors: &[Arc<Texture>],
        area: Option<Rect>,
    ) -> Result<Framebuffer, gl::Error> {
        let mut outputs =
            captured.pass.outputs.iter().filter_map(|&resource| captured.pool.written(resource, captured.pass));
        let mut depth = None;
        if let Some(own) = outputs.find(|texture| texture.spec.format.is_depth()) {
            let copy = depth.insert(self.texture(captured.size(), own.spec.format, 0)?);
            self.copier.copy(own, copy);
        }
        let framebuffer = Framebuffer::of(&self.gl, colors.iter().chain(&depth).map(|texture| &**texture), Some(0))?;
        framebuffer.bind(captured.size());
        self.gl.set_scissor(area);
        Ok(framebuffer)
    }

    /// What the pass's own shaders write at a pixel, before clamping and blending.
    fn color(
        &mut self,
        captured: CapturedPass,
        pixel: UVec2,
        scalar: Scalar,
    ) -> Result<Option<serde_json::Value>, gl::Error> {
        let pipeline = &captured.context.request.pipeline;
        let storage = match scalar {
            Scalar::Int => Storage::I32,
            Scalar::Uint => Storage::U32,
            _ => Storage::F32,
        };
        let texture = self.texture(captured.size(), Format::rgba(storage), 0)?;
        let area = dot(pixel);
        let _framebuffer = self.bind_outputs(captured, std::slice::from_ref(&texture), Some(area))?;
        self.gl.clear_output(0, texture.spec.format, [if scalar == Scalar::Float { UNWRITTEN } else { 0.0 }; 4]);
        for index in captured.draws() {
            captured.context.bind(&self.gl, &pipeline.draws[index], captured.run, false)?;
            if self.gl.is_software() {
                self.gl.set_copying();
            } else {
                self.gl.set_blending(None);
            }
            captured.make_calls(&self.gl, index);
        }
        let bits = self.reader.read::<u32>(&texture, area);
        Ok((bits[0] != UNWRITTEN.to_bits())
            .then(|| ValueShape::Value(Type::vector(scalar, 4)).read(&mut bits.into_iter())))
    }

    fn instrumented(
        &mut self,
        captured: CapturedPass,
        index: usize,
        kind: StageKind,
        goal: &Goal,
    ) -> Result<Arc<InstrumentedProgram>, Diagnostic> {
        let recorder = if self.gl.has(Feature::STORAGE) { Recorder::Buffer } else { Recorder::Outputs };
        self.instrumented_with(captured, index, kind, goal, recorder)
    }

    fn instrumented_with(
        &mut self,
        captured: CapturedPass,
        index: usize,
        kind: StageKind,
        goal: &Goal,
        recorder: Recorder,
    ) -> Result<Arc<InstrumentedProgram>, Diagnostic> {
        let draw = &captured.context.request.pipeline.draws[index];
        let key = (draw.stages.as_ptr().addr(), kind, goal.clone(), recorder);
        if !self.programs.contains_key(&key) {
            if self.programs.len() >= MOST_PROGRAMS {
                self.programs.clear();
            }
            self.compile_count += 1;
            let instrumented =
                InstrumentedProgram::compile(&self.gl, captured.pass, draw, kind, goal, recorder).map(Arc::new);
            self.programs.insert(key.clone(), (draw.stages.clone(), instrumented));
        }
        self.programs[&key].1.clone()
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
        captured: CapturedPass,
        index: usize,
        instrumented: &InstrumentedProgram,
        mode: Mode,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Attributes, Diagnostic> {
        if self.records.is_none() && self.gl.has(Feature::STORAGE) {
            self.records = Some(Buffer::storage(&self.gl, &[], 16 * (self.capacity() as usize + 1))?);
        }
        let draw = &captured.context.request.pipeline.draws[index];
        let attributes = instrumented.bind(&self.gl, draw, captured, self.records.as_ref(), notes)?;
        let State { cull, wireframe, depth_clamp, .. } = draw.state;
        let state = match mode {
            Mode::Record => State { cull, wireframe, depth_clamp, ..State::PLAIN },
            _ => State { color_write: true, ..draw.state },
        };
        self.gl.set_state(&state, captured.context.transforms(draw, None, captured.run).model.determinant() < 0.0);
        self.gl.set_blending(None);
        Ok(attributes)
    }

    /// The draw and the depth of the fragment that is visible at a pixel.
    fn front(
        &mut self,
        captured: CapturedPass,
        pixel: UVec2,
        goal: &Goal,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<(usize, u32)>, Diagnostic> {
        let texture = self.texture(captured.size(), BITS, 0)?;
        let mut front = None;
        let _framebuffer = self.bind_outputs(captured, std::slice::from_ref(&texture), Some(dot(pixel)))?;
        for index in captured.draws() {
            let instrumented = self.instrumented(captured, index, StageKind::Fragment, goal)?;
            self.gl.clear_output(0, BITS, [0.0; 4]);
            let _attributes = self.bind(captured, index, &instrumented, Mode::Find, notes)?;
            instrumented.choose(UVec3::ZERO, Mode::Find as u32, [ANY_DEPTH, 0, self.capacity()]);
            captured.make_calls(&self.gl, index);
            let found = self.reader.read::<u32>(&texture, dot(pixel));
            if found[1] == 1 {
                front = Some((index, found[0]));
            }
        }
        Ok(front)
    }

    fn record(
        &mut self,
        captured: CapturedPass,
        subject: DebugSubject,
        goal: &Goal,
        restore: &dyn Fn(),
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<DebugRecording>, Diagnostic> {
        let draws = &captured.context.request.pipeline.draws;
        let has_one_fragment = captured.pass.draws.len() == 1 && draws[captured.pass.draws.start].placed.is_none();
        if let DebugSubject::Pixel(pixel) = subject
            && has_one_fragment
            && let Some(recording) = self.replay(captured, pixel, goal, notes)?
        {
            return Ok((!recording.records.is_empty()).then_some(recording));
        }
        let (kind, id, area) = match subject {
            DebugSubject::Pixel(pixel) => (StageKind::Fragment, pixel.extend(0), dot(pixel)),
            DebugSubject::Vertex(vertex) => (StageKind::Vertex, UVec3::new(vertex.x, vertex.y, 0), dot(UVec2::ZERO)),
            DebugSubject::Invocation(id) => (StageKind::Compute, id, Rect::default()),
        };
        let front = match subject {
            DebugSubject::Pixel(pixel) if !has_one_fragment => self.front(captured, pixel, goal, notes)?,
            _ => None,
        };
        let count = if self.gl.has(Feature::STORAGE) { 1 } else { WINDOW };
        let textures = (0..count).map(|nth| self.texture(captured.size(), BITS, nth)).collect::<Result<Vec<_>, _>>()?;
        // A fragment that is discarded or hidden is still worth following.
        for (index, depth) in front.into_iter().chain(captured.draws().map(|index| (index, ANY_DEPTH))) {
            let instrumented = self.instrumented(captured, index, kind, goal)?;
            let capacity = self.capacity();
            let mut records: Vec<[u32; 4]> = Vec::new();
            while records.len() + 1 < capacity as usize {
                restore();
                let framebuffer = self.bind_outputs(captured, &textures, Some(area))?;
                (0..count as u32).for_each(|nth| self.gl.clear_output(nth, BITS, [0.0; 4]));
                let _attributes = self.bind(captured, index, &instrumented, Mode::Record, notes)?;
                if let Some(buffer) = &self.records {
                    buffer.reset(&[], 16);
                }
                instrumented.choose(id, Mode::Record as u32, [depth, records.len() as u32 + 1, capacity]);
                if instrumented.draws_points {
                    framebuffer.bind(UVec2::ONE);
                    captured.make_points(&self.gl, index);
                } else {
                    captured.make_calls(&self.gl, index);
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
            if !records.is_empty() || kind != StageKind::Fragment && captured.draws().next_back() == Some(index) {
                return Ok(Some(DebugRecording {
                    code: instrumented.code.clone(),
                    is_cut: records.len() + 1 >= capacity as usize,
                    records,
                }));
            }
        }
        Ok(None)
    }

    fn image(
        &mut self,
        captured: CapturedPass,
        goal: &Goal,
        notes: &mut Vec<Diagnostic>,
        restore: &dyn Fn(),
    ) -> Result<DebugImage, Diagnostic> {
        let mut image = self.image_page(captured, goal, 0, notes)?;
        if *goal == Goal::Faults {
            let checks = image.code.as_ref().map_or(0, |code| code.checks.len());
            for page in FaultPixel::further_pages(&image.pixels, checks) {
                restore();
                image.further_pages.push((page, self.image_page(captured, goal, page, notes)?.pixels));
            }
        }
        Ok(image)
    }

    fn image_page(
        &mut self,
        captured: CapturedPass,
        goal: &Goal,
        page: usize,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<DebugImage, Diagnostic> {
        let size = captured.size();
        let mut code = None;
        let texture = self.texture(size, BITS, 0)?;
        let _framebuffer = self.bind_outputs(captured, std::slice::from_ref(&texture), None)?;
        self.gl.clear_bits(UNREACHED);
        for index in captured.draws() {
            let instrumented = self.instrumented(captured, index, StageKind::Fragment, goal)?;
            let _attributes = self.bind(captured, index, &instrumented, Mode::Image, notes)?;
            instrumented.choose(UVec3::ZERO, Mode::Image as u32, [ANY_DEPTH, page as u32, self.capacity()]);
            let band = if self.gl.is_software() { BAND } else { GPU_BAND };
            let rows = if captured.context.request.pipeline.draws[index].placed.is_none() { band } else { size.y };
            for y in (0..size.y).step_by(rows as usize) {
                self.gl.set_scissor(Some(Rect { min: IVec2::new(0, y as i32), size: size.with_y(rows) }));
                captured.make_calls(&self.gl, index);
                self.gl.finish()?;
            }
            code = Some(instrumented.code.clone());
        }
        let pixels = bytemuck::cast_vec(self.reader.read::<u32>(&texture, Rect { size, ..Rect::default() }));
        Ok(DebugImage { goal: goal.clone(), size, pixels, further_pages: Vec::new(), code })
    }
}

fn dot(pixel: UVec2) -> Rect {
    Rect { min: pixel.as_ivec2(), size: UVec2::ONE }
}
