//! Draws a frame as a job that can be left between slices, with its inputs fixed when it begins.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};

use super::bind::Feed;
use super::pipeline::{Draw, Pipeline};
use super::plan::{Call, Counts, Plan};
use super::program::Program;
use super::resources::GpuMesh;
use super::slices::{self, Pacer, Strips};
use super::sources;
use crate::gl::{self, Blending, Factor, Fence, Framebuffer, Rect, Texture};
use crate::input::Inputs;
use crate::mesh::{Moment, Part};
use crate::project::{Blend, Value};

/// A GPU needs this many pixels at once to keep its cores busy.
const LEAST_GPU_SLICE: u32 = 256 * 1024;
/// A draw with so few triangles costs by its pixels, and is sliced into tiles. A larger one is sliced by call.
const MOST_TILED_TRIANGLES: usize = 64;

/// More than this many small meshes in a row are sliced by mesh, not each by itself.
const CROWD: usize = 4;
const MOST_SMALL_TRIANGLES: usize = 8192;

/// The same picture as no blending. Mesa's software driver compiles each shader twice unless it blends,
/// so this halves the wait after a save, and it draws no slower.
const REPLACE: Blending = Blending { color: [Factor::One, Factor::Zero], alpha: [Factor::One, Factor::Zero] };

/// Everything that a picture is a function of.
#[derive(Clone)]
pub struct Request {
    pub pipeline: Arc<Pipeline>,
    pub inputs: Inputs,
    /// One for each of the pipeline's controls.
    pub values: Vec<Value>,
    /// The indices of passes that are switched off.
    pub skipped: Vec<usize>,
    /// Drawn pixels for each of the picture's own, along a side.
    pub scale: f32,
}

impl Request {
    /// The pipeline as its files describe it, at full scale.
    pub fn untuned(pipeline: Arc<Pipeline>, inputs: Inputs) -> Self {
        Self {
            values: pipeline.controls.iter().map(|control| control.base.clone()).collect(),
            pipeline,
            inputs,
            skipped: Vec::new(),
            scale: 1.0,
        }
    }

    pub fn moment(&self) -> Moment {
        Moment { time: self.inputs.time, size: self.inputs.size }
    }

    fn plans(&self) -> Vec<Plan> {
        self.pipeline.draws.iter().map(|draw| Plan::new(draw, self)).collect()
    }

    fn drawn_size(&self) -> UVec2 {
        (self.inputs.size.as_vec2() * self.scale).ceil().as_uvec2().max(UVec2::ONE)
    }
}

pub struct Frame {
    pub request: Request,
    pub picture: Texture,
    /// The time spent drawing, without what the driver took to finish compiling.
    pub draw_time: Duration,
    /// For each pass.
    pub counts: Vec<Counts>,
    /// Each pass's share of `draw_time`, if the frame was drawn in slices.
    pub pass_times: Vec<Duration>,
    /// How many vertex buffers had to be written.
    pub uploads: usize,
    /// One for each draw.
    plans: Vec<Plan>,
    /// The next draw, and the next of its strips or calls.
    next: (usize, u32),
    /// How many passes have had their turn to clear.
    started_passes: usize,
}

/// What is known of a draw's cost.
struct Pace {
    program: Weak<Program>,
    mesh: Weak<GpuMesh>,
    instances: u32,
    pacer: Pacer,
}

pub struct Renderer {
    gl: gl::Context,
    framebuffer: Framebuffer,
    depth: Option<Texture>,
    slice_time: Duration,
    software: bool,
    /// Whether even a quick frame waits for each pass, which gives [`Frame::pass_times`].
    pub times_passes: bool,
    scale: f32,
    paces: Vec<Pace>,
    crowd: Pacer,
    /// The end of a slice that was not waited for.
    under_way: Option<Fence>,
    /// The pixels and the seconds of the last whole frame, if that drew the same things.
    last_whole: Option<(f64, f64)>,
}

impl Renderer {
    /// A slice should keep the driver busy for about `slice_time`.
    pub fn new(gl: &gl::Context, slice_time: Duration) -> Result<Self, gl::Error> {
        let (framebuffer, software) = (Framebuffer::new(gl)?, gl.is_software());
        Ok(Self {
            gl: gl.clone(),
            framebuffer,
            depth: None,
            slice_time,
            software,
            times_passes: false,
            scale: 1.0,
            paces: Vec::new(),
            crowd: Pacer::default(),
            under_way: None,
            last_whole: None,
        })
    }

    /// Draws into `spare` if that has the right size.
    pub fn begin(&mut self, request: Request, spare: Option<Texture>) -> Result<Frame, gl::Error> {
        let (size, pipeline) = (request.drawn_size(), &request.pipeline);
        let picture =
            spare.filter(|spare| spare.size() == size).map_or_else(|| Texture::picture(&self.gl, size), Ok)?;
        let plans = request.plans();

        // Another scale may mean another shader.
        let same_scale = std::mem::replace(&mut self.scale, request.scale) == request.scale;
        let mut earlier = std::mem::take(&mut self.paces).into_iter();
        let mut counts = vec![Counts::default(); pipeline.passes.len()];
        for (draw, plan) in pipeline.draws.iter().zip(&plans) {
            let (program, mesh) = (Arc::downgrade(&draw.program), Arc::downgrade(&draw.gpu));
            let instances = if plan.calls.is_empty() { 0 } else { plan.instances };
            let same = |pace: &Pace| {
                same_scale && pace.program.ptr_eq(&program) && pace.mesh.ptr_eq(&mesh) && pace.instances == instances
            };
            self.paces.push(earlier.next().filter(same).unwrap_or_else(|| {
                self.last_whole = None;
                Pace { program, mesh, instances, pacer: Pacer::default() }
            }));
            counts[draw.pass].draw_calls += plan.calls.len();
            counts[draw.pass].triangles += plan.triangles;
        }

        self.aim_at(&picture, pipeline)?;
        if self.last_whole.is_none() {
            self.crowd = Pacer::default();
            self.compile_now(&request, &plans)?;
        }
        self.gl.set_scissor(None);
        self.gl.clear([0.0, 0.0, 0.0, 1.0]);
        let pass_times = vec![Duration::ZERO; counts.len()];
        Ok(Frame {
            request,
            picture,
            draw_time: Duration::ZERO,
            counts,
            pass_times,
            uploads: 0,
            plans,
            next: (0, 0),
            started_passes: 0,
        })
    }

    fn aim_at(&mut self, picture: &Texture, pipeline: &Pipeline) -> Result<(), gl::Error> {
        let needed = pipeline.uses_depth();
        let kept = self.depth.take().filter(|depth| needed && depth.size() == picture.size());
        self.depth = if needed && kept.is_none() { Some(Texture::depth(&self.gl, picture.size())?) } else { kept };
        self.framebuffer.draw_into(picture, self.depth.as_ref());
        Ok(())
    }

    /// Has the driver finish compiling a new `pipeline` before its first frame is asked for.
    pub fn warm_up(&mut self, pipeline: &Arc<Pipeline>) -> Result<(), gl::Error> {
        let picture = Texture::picture(&self.gl, UVec2::ONE)?;
        let depth = pipeline.uses_depth().then(|| Texture::depth(&self.gl, UVec2::ONE)).transpose()?;
        self.framebuffer.draw_into(&picture, depth.as_ref());
        let inputs = Inputs::offline(crate::project::DEFAULT_SIZE, 0.0, 1.0, None);
        let request = Request { scale: self.scale, ..Request::untuned(pipeline.clone(), inputs) };
        self.compile_now(&request, &request.plans())
    }

    /// Drivers leave most of a compile to the first draw. These draws touch no pixel.
    fn compile_now(&self, request: &Request, plans: &[Plan]) -> Result<(), gl::Error> {
        self.gl.set_scissor(Some(Rect::default()));
        for (draw, plan) in request.pipeline.draws.iter().zip(plans) {
            // A software driver compiles again for each way of sampling, and for each kind of primitive.
            let mut seen = HashSet::new();
            for Call { run, part } in &plan.calls {
                let Part { topology, picture, .. } = &draw.gpu.mesh.parts[*part];
                let way = picture.as_ref().map(|picture| {
                    (picture.sampling, picture.format, picture.size.map(|side| side.is_power_of_two().into()))
                });
                if seen.insert((*topology as u8, way)) {
                    self.bind(draw, plan, request)?;
                    Call { run: run.start..run.end.min(run.start + 3), part: *part }.make(draw, 1);
                }
            }
        }
        Ok(())
    }

    /// Draws the next slice of the frame that was begun last. Says whether the frame is whole.
    pub fn advance(&mut self, frame: &mut Frame) -> Result<bool, gl::Error> {
        let (pipeline, started) = (frame.request.pipeline.clone(), Instant::now());
        let pixels = frame.picture.size().as_dvec2().element_product();
        let quick =
            |(then, seconds): (f64, f64)| seconds * (pixels / then).max(1.0) < 2.0 * self.slice_time.as_secs_f64();
        if !self.times_passes && self.last_whole.is_some_and(quick) {
            self.draw_whole(pipeline.draws.len(), frame)?;
            // If this frame turns out slow, what was learnt from quick ones no longer holds.
            self.paces.iter_mut().for_each(|pace| pace.pacer = Pacer::default());
        } else if let Some(draw) = pipeline.draws.get(frame.next.0) {
            let small = |index: &usize| {
                pipeline.draws[*index].pass == draw.pass
                    && frame.plans[*index].calls.len() <= 1
                    && frame.plans[*index].triangles <= MOST_SMALL_TRIANGLES
            };
            let crowd = (frame.next.0..pipeline.draws.len()).take_while(small);
            if crowd.clone().nth(CROWD).is_some() {
                let count = crowd.take(self.crowd.next_length(self.slice_time).max(1) as usize).count();
                self.draw_whole(frame.next.0 + count, frame)?;
                self.gl.finish()?;
                self.crowd.record(count as u32, started.elapsed());
            } else {
                self.draw_slice(draw, frame)?;
            }
            frame.pass_times[draw.pass] += started.elapsed();
        }
        let whole = frame.next.0 == pipeline.draws.len();
        if whole {
            self.start_passes(pipeline.passes.len(), frame);
            self.gl.finish()?;
        }
        frame.draw_time += started.elapsed();
        self.last_whole = if whole { Some((pixels, frame.draw_time.as_secs_f64())) } else { self.last_whole };
        Ok(whole)
    }

    pub fn draw(&mut self, request: Request, spare: Option<Texture>) -> Result<Frame, gl::Error> {
        let mut frame = self.begin(request, spare)?;
        while !self.advance(&mut frame)? {}
        Ok(frame)
    }

    /// RGBA bytes, bottom row first.
    pub fn read(&self, picture: &Texture) -> Vec<u8> {
        self.framebuffer.read(picture, Rect { size: picture.size(), ..Rect::default() })
    }

    /// Makes every call of the draws up to `end`, without waiting.
    fn draw_whole(&self, end: usize, frame: &mut Frame) -> Result<(), gl::Error> {
        for index in std::mem::replace(&mut frame.next, (end, 0)).0..end {
            self.start_draw(index, frame)?;
            let (draw, plan) = (&frame.request.pipeline.draws[index], &frame.plans[index]);
            plan.calls.iter().for_each(|call| call.make(draw, plan.instances));
        }
        Ok(())
    }

    fn draw_slice(&mut self, draw: &Draw, frame: &mut Frame) -> Result<(), gl::Error> {
        let (index, first) = frame.next;
        if first == 0 {
            self.start_draw(index, frame)?;
        }
        let (Plan { calls, instances, triangles, .. }, started) = (&frame.plans[index], Instant::now());
        let tiled = calls.len() == 1 && (1..=MOST_TILED_TRIANGLES).contains(triangles);
        let strips = tiled.then(|| Strips::new(frame.picture.size()));
        let least = if tiled && !self.software { LEAST_GPU_SLICE / slices::STRIP_PIXELS } else { 1 };
        let (pacer, count) = (&mut self.paces[index].pacer, strips.as_ref().map_or(calls.len() as u32, Strips::count));
        let slice = first..first.saturating_add(pacer.next_length(self.slice_time).max(least)).min(count);
        match &strips {
            None => calls[slice.start as usize..slice.end as usize].iter().for_each(|call| call.make(draw, *instances)),
            Some(_) if slice == (0..count) => calls[0].make(draw, *instances),
            Some(strips) => {
                for rect in strips.rects(slice.clone()) {
                    self.gl.set_scissor(Some(rect));
                    calls[0].make(draw, *instances);
                }
            }
        }
        if !slice.is_empty() {
            // One batch's pixels are left to be filled while the next one's vertices are worked on.
            let overlapped = (!tiled && slice.end < count).then(|| Fence::new(&self.gl)).transpose()?;
            std::mem::replace(&mut self.under_way, overlapped).into_iter().for_each(Fence::finish);
            if self.under_way.is_none() {
                self.gl.finish()?;
            }
            pacer.record(slice.end - slice.start, started.elapsed());
        }
        frame.next = if slice.end == count { (index + 1, 0) } else { (index, slice.end) };
        Ok(())
    }

    /// Does the clearing of the passes before `end` that have not had their turn, as one with no mesh may clear too.
    fn start_passes(&self, end: usize, frame: &mut Frame) {
        self.gl.set_scissor(None);
        for index in std::mem::replace(&mut frame.started_passes, end)..end {
            if let Some(color) =
                frame.request.pipeline.passes[index].clear.filter(|_| !frame.request.skipped.contains(&index))
            {
                self.gl.clear(color.into());
            }
        }
    }

    fn start_draw(&self, index: usize, frame: &mut Frame) -> Result<(), gl::Error> {
        let pipeline = frame.request.pipeline.clone();
        let draw = &pipeline.draws[index];
        self.start_passes(draw.pass + 1, frame);
        if frame.plans[index].calls.is_empty() {
            return Ok(());
        }
        frame.uploads += draw.gpu.refresh(frame.request.moment());
        self.bind(draw, &frame.plans[index], &frame.request)
    }

    fn bind(&self, draw: &Draw, plan: &Plan, request: &Request) -> Result<(), gl::Error> {
        let (state, inputs) = (draw.state, &request.inputs);
        self.gl.set_blending(blending(state.blend).or(self.software.then_some(REPLACE)));
        self.gl.set_faces(state.depth, state.cull, plan.transforms.model.determinant() < 0.0, state.wireframe);
        draw.attributes.bind();
        let padded = |value: &Value| std::array::from_fn(|at| value.get(at).copied().unwrap_or(0.0));
        let pixel_scale: DVec2 = inputs.size.as_dvec2() / request.drawn_size().as_dvec2();
        draw.program.bind(&self.gl, pixel_scale, |index, uniform| match &draw.feeds[index] {
            Feed::Control(control) => padded(&request.values[*control]),
            Feed::Constant(value) => padded(value),
            Feed::Source(source, None) => sources::value(*source, uniform.kind, inputs, &plan.transforms),
            Feed::Source(source, named) => sources::value(
                *source,
                uniform.kind,
                inputs,
                &request.pipeline.transforms(draw, *named, &request.values, inputs.size),
            ),
        })
    }
}

fn blending(blend: Blend) -> Option<Blending> {
    use Factor::{DestinationColor, One, OneMinusSourceAlpha, SourceAlpha, Zero};
    let over = [One, OneMinusSourceAlpha];
    let (color, alpha) = match blend {
        Blend::None => return None,
        Blend::Alpha => ([SourceAlpha, OneMinusSourceAlpha], over),
        Blend::Premultiplied => (over, over),
        Blend::Add => ([One, One], [One, One]),
        Blend::Multiply => ([DestinationColor, Zero], [DestinationColor, Zero]),
    };
    Some(Blending { color, alpha })
}
