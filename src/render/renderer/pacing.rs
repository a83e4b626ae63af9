//! Makes a frame's calls: all at once if it is known to be quick, else in slices.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::slices::{self, Pacer, Strips};
use super::{Cursor, Renderer};
use crate::gl::{self, Fence, Rect, Texture, Timer};
use crate::glsl::StageKind;
use crate::graph::hash;
use crate::input::Inputs;
use crate::mesh::Part;
use crate::project::Format;
use crate::render::execute::{DrawCall, DrawPlan, FrameContext, Run};
use crate::render::frame::{Frame, Request};
use crate::render::pipeline::{Draw, Pipeline};
use crate::render::program::defaults;

/// A GPU needs this many pixels at once to keep its cores busy.
const LEAST_GPU_SLICE: u32 = 256 * 1024;
/// A draw with so few triangles costs by its pixels, and is sliced into tiles. A larger one is sliced by call.
const MOST_TILED_TRIANGLES: usize = 64;
/// More than this many small meshes in a row are sliced by mesh, not each by itself.
const MANY_SMALL_DRAWS: usize = 4;
const MOST_TIMERS: usize = 4096;
const MOST_SMALL_TRIANGLES: usize = 8192;

/// A draw that is known to need no more slices than this is cut into bands. Scattered tiles can cost half as much
/// again.
const MOST_BANDS: u32 = 12;

/// A GPU that the desktop shares may answer a display's frame late, so a shorter slice says little of a draw's cost.
const GPU_SLACK: Duration = Duration::from_millis(16);
/// A draw that was too quick to be timed counts as this many seconds.
const LEAST_COST: f64 = 1e-6;

/// Whole draws of known cost that share one wait.
#[derive(Default)]
pub struct Batch {
    /// Each draw's index, its pixels, and the seconds that it should take.
    draws: Vec<(usize, f64, f64)>,
    /// How many draws the longest batch so far had. The costs are rough at first, so it grows by steps.
    longest: usize,
}

/// What is known of a draw's cost.
#[derive(Default)]
pub struct Pace {
    /// A hash of what the cost depends on, but for the picture's size.
    work: u64,
    compiled: bool,
    pacer: Pacer,
    /// The pixels and the seconds of the last whole frame that it was part of.
    frame: Option<(f64, f64)>,
    /// The pixels and the seconds of the last time that it was drawn in slices, and the seconds of this time so far.
    last: Option<(f64, f64)>,
    spent: f64,
}

impl Pace {
    /// The seconds that the whole draw should take into so many pixels.
    fn cost(&self, pixels: f64) -> Option<f64> {
        self.last.map(|(then, seconds)| seconds.max(LEAST_COST) * (pixels / then).max(1.0))
    }
}

fn pixels(frame: &Frame) -> f64 {
    let offscreen = frame.request.pipeline.passes.iter().any(|pass| !pass.is_on_screen());
    if offscreen { frame.request.inputs.size } else { frame.picture.size() }.as_dvec2().element_product()
}

impl Renderer {
    pub(super) fn update_paces(&mut self, request: &Request) {
        let pipeline = &request.pipeline;
        self.paces.resize_with(pipeline.draws.len(), Pace::default);
        for ((draw, plan), pace) in pipeline.draws.iter().zip(&self.plans).zip(&mut self.paces) {
            let pass = &pipeline.passes[draw.pass];
            let size = (pass.runs(), pipeline.size_of(pass, UVec2::splat(1024), &request.values), draw.work.groups());
            // Another scale may mean another shader.
            let work = hash((
                Arc::as_ptr(&draw.program),
                Arc::as_ptr(&draw.gpu),
                plan.instances,
                size,
                (request.scale.to_bits(), request.canvas.format),
            ));
            if !plan.calls.is_empty() && pace.work != work {
                *pace = Pace { work, ..Pace::default() };
                self.small_draws = Pacer::default();
                self.batch.longest = 0;
            }
        }
    }

    fn drawn_paces(&mut self) -> impl Iterator<Item = &mut Pace> {
        self.paces.iter_mut().zip(&self.plans).filter(|(_, plan)| !plan.calls.is_empty()).map(|(pace, _)| pace)
    }

    pub(super) fn record_frame(&mut self, frame: &Frame) {
        self.drawn_paces().for_each(|pace| pace.frame = Some((pixels(frame), frame.draw_time.as_secs_f64())));
        if self.is_one_slice && !self.software && frame.draw_time >= self.quick_time() {
            self.share_time(frame);
        }
    }

    /// Gives each draw an equal share of a late frame, so that the next is drawn in batches. Otherwise a moment of
    /// load from another program would cost a wait for every draw.
    fn share_time(&mut self, frame: &Frame) {
        let pipeline = &frame.request.pipeline;
        let drawn = pipeline.draws.iter().zip(&self.plans).filter(|(_, plan)| !plan.calls.is_empty());
        let count: usize = drawn.map(|(draw, _)| pipeline.passes[draw.pass].runs()).sum();
        let share = frame.draw_time.as_secs_f64() / count.max(1) as f64;
        if 2.0 * share < self.quick_time().as_secs_f64() {
            self.drawn_paces().for_each(|pace| pace.last = Some((pixels(frame), share)));
        }
    }

    /// How long a slice of one draw, or of many small draws, should take.
    fn slice_budget(&self) -> Duration {
        if self.software { self.slice_time } else { self.slice_time + GPU_SLACK }
    }

    /// What takes less than this is not worth cutting.
    pub(super) fn quick_time(&self) -> Duration {
        self.slice_budget() + self.slice_time
    }

    /// Returns the pass that the slice was of, unless it may have been of several.
    pub(super) fn draw_slice(&mut self, frame: &mut Frame) -> Result<Option<usize>, gl::Error> {
        let pipeline = frame.request.pipeline.clone();
        let started = Instant::now();
        let pixels = pixels(frame);
        let most = self.quick_time().as_secs_f64();
        let quick = |(then, seconds): (f64, f64)| seconds * (pixels / then).max(1.0) < most;
        if !self.times_passes && self.drawn_paces().all(|pace| pace.frame.is_some_and(quick)) {
            self.is_one_slice = true;
            while let Some(index) = self.next_draw(frame, true)? {
                self.draw_whole(index, frame.request.readback.times, frame)?;
            }
            // If this frame turns out slow, what was learnt from quick ones no longer holds.
            for pace in &mut self.paces {
                pace.pacer = Pacer::default();
                pace.last = None;
            }
            self.batch.longest = 0;
            return Ok(None);
        }
        let Some(first) = self.next_draw(frame, true)? else { return Ok(None) };
        if self.cursor.piece == 0 && self.known_cost(first).is_some_and(|cost| 2.0 * cost < most) {
            return self.draw_batch(first, frame).map(|()| None);
        }
        let pass = pipeline.draws[first].pass;
        let small = |index: &usize| {
            let plan = &self.plans[*index];
            plan.calls.len() <= 1 && plan.triangles <= MOST_SMALL_TRIANGLES && self.cursor.piece == 0
        };
        let small_draws = (first..pipeline.passes[pass].draws.end).take_while(small);
        if small_draws.clone().nth(MANY_SMALL_DRAWS).is_some() {
            let count = small_draws.take(self.small_draws.next_length(self.slice_budget()).max(1) as usize).count();
            (first..first + count).try_for_each(|index| self.draw_whole(index, false, frame))?;
            self.wait(frame)?;
            let took = started.elapsed().saturating_sub(self.overhead);
            self.small_draws.record(count as u32, took);
            let each = (self.output_pixels(), took.as_secs_f64() / count as f64);
            self.paces[first..first + count].iter_mut().for_each(|pace| pace.last = Some(each));
        } else {
            self.draw_part(first, frame)?;
        }
        Ok(Some(pass))
    }

    fn output_pixels(&self) -> f64 {
        self.output_size.as_dvec2().element_product()
    }

    /// The seconds that a draw of the current pass should take.
    fn known_cost(&self, index: usize) -> Option<f64> {
        if self.plans[index].calls.is_empty() { Some(LEAST_COST) } else { self.paces[index].cost(self.output_pixels()) }
    }

    /// Makes whole draws from `first` on, across repeats and passes, while their known costs fit in a slice.
    fn draw_batch(&mut self, first: usize, frame: &mut Frame) -> Result<(), gl::Error> {
        let started = Instant::now();
        let earlier_overhead = self.overhead;
        let pipeline = frame.request.pipeline.clone();
        let timed = frame.request.readback.times;
        let most_draws = Pacer::MAX_GROWTH as usize * self.batch.longest.max(1);
        let mut next = Some(first);
        let mut expected = 0.0;
        self.batch.draws.clear();
        while let Some((index, cost)) = next.and_then(|index| Some((index, self.known_cost(index)?))) {
            let is_full = expected + cost > self.quick_time().as_secs_f64() || self.batch.draws.len() == most_draws;
            if is_full || self.times_passes && pipeline.draws[index].pass != pipeline.draws[first].pass {
                break;
            }
            self.batch.draws.push((index, self.output_pixels(), cost));
            expected += cost;
            self.draw_whole(index, timed, frame)?;
            next = self.next_draw(frame, true)?;
        }
        self.finish()?;
        let took = started.elapsed().saturating_sub(self.overhead - earlier_overhead);
        self.batch.longest = self.batch.longest.max(self.batch.draws.len());
        for &(index, pixels, cost) in &self.batch.draws {
            let share = took.mul_f64(cost / expected);
            self.paces[index].last = Some((pixels, share.as_secs_f64()));
            if !timed {
                frame.pass_times[pipeline.draws[index].pass] += share;
            }
        }
        Ok(())
    }

    fn wait(&mut self, frame: &mut Frame) -> Result<(), gl::Error> {
        self.note_driver_messages(self.cursor.pass, frame);
        self.finish()
    }

    /// Makes every call of a draw, without waiting.
    fn draw_whole(&mut self, index: usize, timed: bool, frame: &mut Frame) -> Result<(), gl::Error> {
        self.start_draw(index, frame)?;
        let context = FrameContext { request: &frame.request, inputs: &self.inputs };
        let plan = &self.plans[index];
        let draw = &frame.request.pipeline.draws[index];
        let make = || plan.calls.iter().for_each(|call| call.make(&self.gl, draw, plan.instances, context, &self.pool));
        if timed && self.timed.len() < MOST_TIMERS {
            if self.timers.len() == self.timed.len() {
                self.timers.push(Timer::new(&self.gl)?);
            }
            self.timers[self.timed.len()].time(make);
            self.timed.push(draw.pass);
        } else {
            make()
        }
        self.cursor = Cursor { draw: Some(index + 1), piece: 0, ..self.cursor };
        Ok(())
    }

    fn draw_part(&mut self, index: usize, frame: &mut Frame) -> Result<(), gl::Error> {
        self.start_draw(index, frame)?;
        let pipeline = frame.request.pipeline.clone();
        let first = self.cursor.piece;
        let started = Instant::now();
        let earlier_overhead = self.overhead;
        let DrawPlan { calls, instances, triangles, .. } = &self.plans[index];
        let draw = &pipeline.draws[index];
        let tiled = draw.can_be_tiled && calls.len() == 1 && (1..=MOST_TILED_TRIANGLES).contains(triangles);
        let pixels = self.output_pixels();
        let bands = |cost: f64| (cost / self.slice_budget().as_secs_f64()).ceil().max(1.0) as u32;
        let bands = self.paces[index].cost(pixels).map(bands).filter(|&bands| tiled && bands <= MOST_BANDS);
        let strips = (tiled && bands.is_none()).then(|| Strips::new(self.output_size));
        let least = if tiled && !self.software { LEAST_GPU_SLICE / slices::STRIP_PIXELS } else { 1 };
        let count = bands.or(strips.as_ref().map(Strips::count)).unwrap_or(calls.len() as u32);
        let length =
            if bands.is_some() { 1 } else { self.paces[index].pacer.next_length(self.slice_budget()).max(least) };
        // One more round would cost more than a slice that is a little long.
        let takes_rest = strips.is_some() && length.saturating_mul(2) >= count - first;
        let slice = first..if takes_rest { count } else { first.saturating_add(length).min(count) };
        let context = FrameContext { request: &frame.request, inputs: &self.inputs };
        let make = |call: &DrawCall| call.make(&self.gl, draw, *instances, context, &self.pool);
        match &strips {
            None if bands.is_some() => {
                self.gl.set_scissor(Some(slices::band(self.output_size, first, count)));
                make(&calls[0]);
            }
            None => calls[slice.start as usize..slice.end as usize].iter().for_each(make),
            Some(_) if slice == (0..count) => make(&calls[0]),
            Some(strips) => {
                for rect in strips.rects(slice.clone()) {
                    self.gl.set_scissor(Some(rect));
                    make(&calls[0]);
                }
            }
        }
        if !slice.is_empty() {
            // One batch's pixels are left to be filled while the next one's vertices are worked on.
            let overlapped = (!tiled && slice.end < count).then(|| Fence::new(&self.gl)).transpose()?;
            match std::mem::replace(&mut self.under_way, overlapped) {
                _ if self.under_way.is_none() => self.wait(frame)?,
                Some(earlier) => self.finish_fence(earlier),
                None => {}
            }
            // A shader that could not be compiled beforehand was compiled in this slice.
            let took = started.elapsed().saturating_sub(self.overhead - earlier_overhead);
            let pace = &mut self.paces[index];
            if std::mem::replace(&mut pace.compiled, true) && bands.is_none() {
                pace.pacer.record(slice.end - slice.start, took);
            }
            pace.spent = took.as_secs_f64() + if first == 0 { 0.0 } else { pace.spent };
            if slice.end == count {
                pace.last = Some((pixels, pace.spent));
            }
        }
        let (draw, piece) = if slice.end == count { (index + 1, 0) } else { (index, slice.end) };
        self.cursor = Cursor { draw: Some(draw), piece, ..self.cursor };
        Ok(())
    }

    /// Binds all that a draw needs. This is done again for each slice, since a build may have come between them.
    fn start_draw(&mut self, index: usize, frame: &mut Frame) -> Result<(), gl::Error> {
        if self.plans[index].calls.is_empty() {
            return Ok(());
        }
        let draw = &frame.request.pipeline.draws[index];
        self.note_running(draw.pass);
        let context = FrameContext { request: &frame.request, inputs: &self.inputs };
        let plan = &self.plans[index];
        let pass = &frame.request.pipeline.passes[draw.pass];
        let started = Instant::now();
        if !self.paces[index].compiled && !pass.writes_storage && draw.work.is_direct() {
            self.compile_now(draw, plan, context)?;
            self.overhead += started.elapsed();
            self.paces[index].compiled = true;
        }
        frame.uploads += draw.gpu.refresh(context.moment_of(pass));
        self.gl.set_scissor(None);
        context.bind(&self.gl, draw, self.cursor.run, self.software)
    }

    /// Has the driver finish compiling a new `pipeline`'s plain passes before its first frame is asked for.
    pub fn warm_up(&mut self, pipeline: &Arc<Pipeline>) -> Result<(), gl::Error> {
        let inputs = Inputs::offline(crate::project::DEFAULT_SIZE, 0.0, 1.0, None);
        let request = Request { scale: self.scale, ..Request::untuned(pipeline.clone(), inputs) };
        let context = FrameContext { request: &request, inputs: &inputs };
        let mut plan = DrawPlan::default();
        let picture = Texture::picture(&self.gl, UVec2::ONE)?;
        let depth = Texture::new(&self.gl, gl::TextureSpec::flat(UVec2::ONE, Format::DEPTH))?;
        let on_screen = |resource: usize| {
            pipeline.graph_resources[resource].on_screen
                && pipeline.graph_resources[resource].target().is_some_and(|target| target.samples == 1)
        };
        for pass in pipeline
            .passes
            .iter()
            .filter(|pass| pass.is_on_screen() && pass.uses.iter().all(|used| on_screen(used.resource)))
        {
            self.framebuffer.draw_into(&picture, (pass.outputs.len() > 1).then_some(&depth));
            for draw in &pipeline.draws[pass.draws.clone()] {
                // No pixel is drawn, but vertices are.
                if draw.stages.iter().any(|stage| stage.kind != StageKind::Fragment && !defaults::is_default(stage)) {
                    self.note_running(draw.pass);
                }
                plan.make(draw, context, true);
                self.compile_now(draw, &plan, context)?;
            }
        }
        Ok(())
    }

    /// Drivers leave most of a compile to the first draw. These draws touch no pixel.
    fn compile_now(&self, draw: &Draw, plan: &DrawPlan, context: FrameContext) -> Result<(), gl::Error> {
        self.gl.set_scissor(Some(Rect::default()));
        // A software driver compiles again for each way of sampling, and for each kind of primitive.
        let mut seen = HashSet::new();
        for DrawCall { run, part } in &plan.calls {
            let Part { topology, texels, .. } = &draw.gpu.mesh.parts[*part];
            let way = texels
                .as_ref()
                .map(|texels| (texels.sampling, texels.format, texels.size.map(|side| side.is_power_of_two().into())));
            if seen.is_empty() || self.software && !seen.contains(&(*topology, way)) {
                seen.insert((*topology, way));
                context.bind(&self.gl, draw, Run::default(), self.software)?;
                let call = DrawCall { run: run.start..run.end.min(run.start + draw.patch.unwrap_or(3)), part: *part };
                call.make(&self.gl, draw, 1, context, &self.pool);
            }
        }
        Ok(())
    }
}
