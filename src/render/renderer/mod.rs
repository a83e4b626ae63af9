//! Draws a frame as a job that can be left between slices. If the project keeps state, the frames on the way to it
//! are run first.
//!
//! - A frame's inputs are fixed when it begins.
//! - Abandoning a frame never leaves state half written: the unfinished pass is rolled back.

mod background;
mod pacing;
mod picking;
mod rewind;
mod slices;
mod state;
mod waiting;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use crate::diagnostic::{Diagnostic, Severity};
use crate::gl::{self, Fence, Framebuffer, Rect, Texture, Timer};
use crate::graph::{ALL_PASSES, Schedule, Seek, StateProgress};
use crate::input::Inputs;
use crate::render::capture::{CapturedPass, DebugCapture, Picker, ResourceReader};
use crate::render::execute::{DrawPlan, FrameContext, ResourcePool, Run};
use crate::render::frame::{Counts, DebugResult, Frame, Request};
use crate::render::pipeline::Pipeline;
use pacing::{Batch, Pace};
use rewind::Rewind;
use slices::Pacer;
use waiting::Latency;

pub use background::BackgroundSimulation;
pub use state::Checkpoint;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Driver(#[from] gl::Error),
    /// The project asks for more than can be had.
    #[error(transparent)]
    Project(#[from] Diagnostic),
    /// The context is lost for good.
    #[error(transparent)]
    Reset(Diagnostic),
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Driver(error) => error.into(),
            Failure::Project(diagnostic) | Failure::Reset(diagnostic) => diagnostic,
        }
    }
}

/// What is drawn next.
#[derive(Clone, Copy, Default)]
struct Cursor {
    pass: usize,
    run: Run,
    /// `None` until the run is begun.
    draw: Option<usize>,
    /// The next of the draw's strips or calls.
    piece: u32,
}

pub struct Renderer {
    gl: gl::Context,
    framebuffer: Framebuffer,
    slice_time: Duration,
    software: bool,
    /// Whether even a quick frame waits for each pass, which gives [`Frame::pass_times`].
    pub times_passes: bool,
    /// Whether a frame may be abandoned for another. Without it, no state is backed up.
    pub abandons_frames: bool,
    pool: ResourcePool,
    progress: StateProgress,
    rewind: Rewind,
    schedule: Schedule,
    reader: ResourceReader,
    /// It is kept for as long as each frame has a debug query.
    debug_capture: Option<DebugCapture>,
    debug_result: DebugResult,
    /// It lives from the first pick until the pipeline changes.
    picker: Option<Picker>,
    timers: Vec<Timer>,
    /// The pass of each timer that this frame has used.
    timed: Vec<usize>,

    /// The last frame's pipeline. While it lives, no new program or mesh can have the address of one of its own.
    pipeline: Option<Arc<Pipeline>>,
    scale: f32,
    /// The inputs of the frame that is being run, which may be on the way to the one that was asked for.
    inputs: Inputs,
    /// How many of its passes had already updated the state before it was begun.
    done_before: usize,
    cursor: Cursor,
    /// Whether the slice that is being drawn is all of the frame.
    is_one_slice: bool,
    /// The pass whose state has a backup, until it is done.
    backed_up: Option<usize>,
    /// What the next frame starts from.
    checkpoint: Option<Checkpoint>,
    /// The size of what the cursor's pass draws into.
    output_size: UVec2,
    /// One of each for each draw.
    plans: Vec<DrawPlan>,
    paces: Vec<Pace>,
    small_draws: Pacer,
    /// The end of a slice that was not waited for.
    under_way: Option<Fence>,
    batch: Batch,
    /// The part of this slice's time that was not drawing: compiling, and the latency of waits.
    overhead: Duration,
    latency: Latency,
    /// Whether this slice has waited for all its calls.
    is_drained: bool,
    /// The passes that have been run since the last wait.
    running: Vec<usize>,
}

/// Whether this pass would only draw a picture that a debug query has no use for.
fn skips_picture(request: &Request, index: usize) -> bool {
    let (pipeline, pass) = (&request.pipeline, &request.pipeline.passes[index]);
    let is_last = index + 1 == pipeline.passes.len();
    request.readback.debug_query.as_ref().is_some_and(|query| query.skips_picture)
        && is_last
        && pass.runs() == 1
        && pass.is_on_screen()
        && pass.uses.iter().all(|used| !used.access.writes || pipeline.graph_resources[used.resource].on_screen)
}

impl Renderer {
    /// A slice should keep the driver busy for about `slice_time`.
    pub fn new(gl: &gl::Context, slice_time: Duration) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            framebuffer: Framebuffer::new(gl)?,
            slice_time,
            software: gl.is_software(),
            times_passes: false,
            abandons_frames: true,
            pool: ResourcePool::new(gl)?,
            progress: StateProgress::default(),
            rewind: Rewind::default(),
            schedule: Schedule::default(),
            reader: ResourceReader::new(gl)?,
            debug_capture: None,
            picker: None,
            debug_result: DebugResult::default(),
            timers: Vec::new(),
            timed: Vec::new(),
            pipeline: None,
            scale: 1.0,
            inputs: Inputs::offline(UVec2::ONE, 0.0, 1.0, None),
            done_before: 0,
            cursor: Cursor::default(),
            is_one_slice: false,
            backed_up: None,
            checkpoint: None,
            output_size: UVec2::ONE,
            plans: Vec::new(),
            paces: Vec::new(),
            small_draws: Pacer::default(),
            under_way: None,
            batch: Batch::default(),
            overhead: Duration::ZERO,
            latency: Latency::default(),
            is_drained: false,
            running: Vec::new(),
        })
    }

    pub fn draw(&mut self, request: Request, spare: Option<Box<Frame>>) -> Result<Box<Frame>, Failure> {
        let mut frame = self.begin(request, spare)?;
        while !self.advance(&mut frame)? {}
        Ok(frame)
    }

    /// Abandons any frame that is under way, at no cost to the state. `spare` is a frame that is no longer needed,
    /// whose texture and vectors can be used again.
    pub fn begin(&mut self, request: Request, spare: Option<Box<Frame>>) -> Result<Box<Frame>, Failure> {
        let pipeline = request.pipeline.clone();
        self.set_up(request, spare).map_err(|failure| self.blame_reset(failure, &pipeline))
    }

    fn set_up(&mut self, request: Request, spare: Option<Box<Frame>>) -> Result<Box<Frame>, Failure> {
        self.gl.unbind_framebuffers();
        // Messages that the driver gave during a build must not be blamed on a pass.
        self.gl.take_messages();
        if !self.pipeline.as_ref().is_some_and(|earlier| Arc::ptr_eq(earlier, &request.pipeline)) {
            self.picker = None;
        }
        if let Some(picker) = &mut self.picker {
            picker.begin_frame();
        }
        let spec = gl::TextureSpec::flat(request.drawn_size(), request.canvas.format);
        let kept = spare.as_ref().map(|spare| spare.picture.clone()).filter(|picture| picture.spec == spec);
        let picture = kept.map_or_else(|| Texture::new(&self.gl, spec).map(Arc::new), Ok)?;
        self.roll_back_unfinished_pass();
        self.pool.fit(&request, &picture)?;
        if let Some(earlier) = self.pipeline.replace(request.pipeline.clone())
            && !Arc::ptr_eq(&earlier, &request.pipeline)
        {
            self.follow_passes(&earlier, &request.pipeline);
            self.rewind.follow_build(&earlier, &request.pipeline);
        }
        self.rewind.begin(&request);
        self.load_checkpoint(&request);
        let mut frame = match spare {
            Some(mut spare) => {
                spare.request = request;
                spare.picture = picture;
                spare.notes.clear();
                spare.readback.picked = None;
                spare.readback.outline.clear();
                spare
            }
            None => Box::new(Frame {
                request,
                picture,
                draw_time: Duration::ZERO,
                counts: Vec::new(),
                pass_times: Vec::new(),
                uploads: 0,
                notes: Vec::new(),
                readback: Default::default(),
            }),
        };
        self.under_way = None;
        self.debug_result = DebugResult::default();
        if frame.request.readback.debug_query.is_none() {
            self.debug_capture = None;
        }
        self.scale = frame.request.scale;
        self.start_next_frame(&mut frame)?;
        Ok(frame)
    }

    /// The number of the frame that is being run, if that is still on the way to `frame`.
    pub fn catching_up(&self, frame: &Frame) -> Option<i64> {
        (self.inputs.frame < frame.request.inputs.frame).then_some(self.inputs.frame)
    }

    fn start_next_frame(&mut self, frame: &mut Frame) -> Result<(), Failure> {
        let Request { ref pipeline, inputs: wanted, repeatable, .. } = frame.request;
        let pipeline = pipeline.clone();
        self.follow_rewrites(&frame.request);
        let seek = self.progress.seek_to(wanted.frame).or_load(self.rewind.latest(wanted.frame));
        let (number, done) = match seek {
            _ if !pipeline.keeps_state => (wanted.frame, 0),
            Seek::Restart => (wanted.frame.min(0), 0),
            Seek::Restore => (wanted.frame, 0),
            Seek::Resume(number, done) => (number, done),
            Seek::Load(number) => (number, 0),
        };
        let inputs = self.take_inputs(frame, number)?;
        match seek {
            _ if !pipeline.keeps_state => {}
            Seek::Restart => {
                self.pool.restart(&pipeline, self.inputs.frame > 0);
                self.rewind.restarted();
            }
            Seek::Restore => self.pool.restore_frame_start(&pipeline),
            Seek::Resume(_, 0) => self.keep_checkpoint(&frame.request, number),
            Seek::Resume(..) => {}
            Seek::Load(_) => self.restore_checkpoint(&pipeline, number),
        }
        let shown = number == wanted.frame;
        if seek != Seek::Restore || !pipeline.keeps_state {
            let takes = pipeline.keeps_state && repeatable && shown && done == 0 && number > 0;
            if takes {
                self.pool.take_frame_start(&pipeline)?
            } else {
                self.pool.drop_frame_start()
            }
            self.progress.repeatable_frame = takes.then_some(number);
        }
        self.inputs = inputs;
        self.done_before = done;
        // Before frame 0 there is no state to go on from.
        if number >= 0 {
            self.progress.reach(number, done)
        } else {
            self.progress = StateProgress::default()
        }
        for (texture, place) in &pipeline.streams {
            if let Err(cause) = texture.refresh(&self.inputs) {
                frame.note(place.error(cause));
            }
        }
        let context = FrameContext { request: &frame.request, inputs: &self.inputs };
        self.schedule.start(&context, &mut self.pool, done, shown);
        self.plans.resize_with(pipeline.draws.len(), DrawPlan::default);
        frame.counts.clear();
        frame.counts.resize(pipeline.passes.len(), Counts::default());
        for (draw, plan) in pipeline.draws.iter().zip(&mut self.plans) {
            plan.make(draw, context, self.schedule.runs[draw.pass]);
            let counts = &mut frame.counts[draw.pass];
            let times = pipeline.passes[draw.pass].runs();
            counts.draw_calls += times * plan.calls.len();
            counts.triangles += times * plan.triangles;
        }
        self.timed.clear();
        frame.pass_times.clear();
        frame.pass_times.resize(pipeline.passes.len(), Duration::ZERO);
        frame.draw_time = Duration::ZERO;
        frame.uploads = 0;
        self.cursor = Cursor::default();
        self.update_paces(&frame.request);
        Ok(())
    }

    /// Draws the next slice of the frame that was begun last. Says whether the frame is whole.
    pub fn advance(&mut self, frame: &mut Frame) -> Result<bool, Failure> {
        self.step(frame).map_err(|failure| self.blame_reset(failure, &frame.request.pipeline))
    }

    fn step(&mut self, frame: &mut Frame) -> Result<bool, Failure> {
        let pipeline = frame.request.pipeline.clone();
        let started = Instant::now();
        self.overhead = Duration::ZERO;
        self.is_one_slice = false;
        self.is_drained = false;
        let sliced = self.draw_slice(frame)?;
        let is_drained = self.is_drained && self.cursor.pass == pipeline.passes.len();
        // A pass is not begun before its first slice, so that the frame can be left between passes.
        let ended = self.next_draw(frame, false)?.is_none() && self.cursor.pass == pipeline.passes.len();
        if ended && !is_drained {
            self.finish()?;
        }
        let took = started.elapsed().saturating_sub(self.overhead);
        if let Some(pass) = sliced {
            frame.pass_times[pass] += took;
        }
        frame.draw_time += took;
        if !ended {
            return Ok(false);
        }
        self.timers.iter().zip(&self.timed).for_each(|(timer, &pass)| frame.pass_times[pass] += timer.elapsed());
        self.schedule.finish(&mut self.pool);
        self.record_frame(frame);
        if self.inputs.frame >= 0 {
            self.progress.reach(self.inputs.frame, ALL_PASSES);
        }
        if self.catching_up(frame).is_some() {
            self.start_next_frame(frame)?;
            return Ok(false);
        }
        self.reader.read_back(frame, &self.pool)?;
        let has_query = frame.request.readback.debug_query.is_some();
        frame.readback.debug_result =
            if has_query { Some(Arc::new(std::mem::take(&mut self.debug_result))) } else { None };
        Ok(true)
    }

    /// Moves the cursor to the next draw, ending runs of passes on the way and, if `begins`, beginning them.
    fn next_draw(&mut self, frame: &mut Frame, begins: bool) -> Result<Option<usize>, gl::Error> {
        let pipeline = frame.request.pipeline.clone();
        while let Some(pass) = pipeline.passes.get(self.cursor.pass) {
            let Cursor { pass: index, run, draw, .. } = self.cursor;
            match draw {
                Some(draw) if draw < pass.draws.end => return Ok(Some(draw)),
                Some(_) => {
                    let mut next = Run { layer: run.layer + 1, ..run };
                    if next.layer == pass.layers.unwrap_or(1) {
                        self.pool.close(pass);
                        next = Run { iteration: run.iteration + 1, layer: 0 };
                    }
                    self.cursor = Cursor { pass: index, run: next, ..Cursor::default() };
                    self.note_driver_messages(index, frame);
                }
                None if !self.schedule.runs[index] || run.iteration == pass.repeat => {
                    self.cursor = Cursor { pass: index + 1, ..Cursor::default() };
                    self.backed_up = None;
                    if self.inputs.frame >= 0 {
                        self.progress.reach(self.inputs.frame, self.done_before.max(index + 1));
                    }
                }
                None if !begins => break,
                None => {
                    if run.layer == 0 && run.iteration == 0 {
                        self.back_up_state(&pipeline, index)?;
                    }
                    if run.layer == 0 {
                        self.pool.open(pass)?;
                    }
                    self.output_size = self.pool.bind_outputs(pass, pass.layers.map(|_| run.layer))?;
                    self.gl.set_scissor(None);
                    pipeline.clear(pass, frame.request.canvas.transparent, &self.gl);
                    let excess = pipeline.draws[pass.draws.clone()].iter().find_map(|draw| draw.work.excess(&self.gl));
                    if excess.is_none()
                        && run.iteration + 1 == pass.repeat
                        && run.layer == 0
                        && self.catching_up(frame).is_none()
                    {
                        self.capture(index, frame)?;
                        self.pick(index, frame)?;
                    }
                    let is_skipped = skips_picture(&frame.request, index);
                    self.cursor.draw = Some(if is_skipped { pass.draws.end } else { pass.draws.start });
                    if let Some(cause) = excess {
                        frame.note(pass.place.error(cause));
                        self.cursor.draw = Some(pass.draws.end);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Captures this pass, which has been begun, if the frame's debug query is about it.
    fn capture(&mut self, index: usize, frame: &Frame) -> Result<(), gl::Error> {
        let Some(query) = frame.request.readback.debug_query.as_ref().filter(|query| query.concerns(index)) else {
            return Ok(());
        };
        self.note_running(index);
        let pass = &frame.request.pipeline.passes[index];
        let started = Instant::now();
        let context = FrameContext { request: &frame.request, inputs: &self.inputs };
        let captured = CapturedPass { context, pool: &self.pool, plans: &self.plans, pass, run: self.cursor.run };
        let debug_capture = self.debug_capture.take().map_or_else(|| DebugCapture::new(&self.gl), Ok)?;
        self.debug_capture.insert(debug_capture).capture(captured, index, query, &mut self.debug_result)?;
        // What the driver says of rewritten code is no fault of the user's.
        self.gl.take_messages();
        self.gl.check_reset()?;
        self.pool.bind_outputs(pass, pass.layers.map(|_| 0))?;
        self.gl.set_scissor(None);
        self.overhead += started.elapsed();
        Ok(())
    }

    /// How many programs have been compiled for debug queries since the last frame that had none.
    pub fn instrumented_compile_count(&self) -> usize {
        self.debug_capture.as_ref().map_or(0, |debug_capture| debug_capture.compile_count)
    }

    /// Adds the driver's new messages to the frame's notes, and blames this pass for them.
    fn note_driver_messages(&self, pass: usize, frame: &mut Frame) {
        for message in self.gl.take_messages() {
            let pass = &frame.request.pipeline.passes[pass];
            let severity = if message.is_error { Severity::Error } else { Severity::Warning };
            let text = format!("in the pass `{}`, the driver says: {}", pass.name, message.text);
            frame.note(Diagnostic::new(severity, text).at(&pass.place));
        }
    }

    /// Reads a part of a picture, as [`Framebuffer::read_into`] gives it.
    pub fn read_into<T: bytemuck::Pod>(&self, picture: &Texture, part: Rect, pixels: &mut [T], width: u32) {
        self.framebuffer.read_into(picture, part, pixels, width)
    }

    /// RGBA bytes, bottom row first.
    pub fn read(&self, picture: &Texture) -> Vec<u8> {
        self.framebuffer.read(picture, Rect { size: picture.size(), ..Rect::default() })
    }

    /// One layer of a texture or a target as the last frame left it, as the bits of four numbers a pixel.
    pub fn read_layer(&mut self, frame: &Frame, resource: usize, layer: u32) -> Result<Vec<u32>, gl::Error> {
        self.reader.read_layer(&frame.request.pipeline, &self.pool, resource, layer)
    }
}
