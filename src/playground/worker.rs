//! The thread that compiles and draws. One context does both, because Mesa's software driver crashes
//! when a program is made in one context and used in another.
//!
//! It tells [`super::reload`] what happens, and carries out the actions that come back.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use glam::UVec2;

use super::handover::{Handover, Inheritance, LastGood, ParkedRenderer, Step};
use super::precompile::PrecompileJob;
use super::reload::{BuildAction, Compiled, FrameRequest, PipelineId, PrecompiledAction, RequestAction, SharedReload};
use super::saved_state::SavedState;
use super::{Build, Event, Options, Playground};
use crate::files::TextSnapshot;
use crate::gl::{self, Fence};
use crate::project::{Choices, DEFAULT_SIZE, ProjectPaths};
use crate::render::{Checkpoint, Failure, Frame, Pipeline, Renderer, Request};

/// The panel's own drawing waits behind each slice, a few times a repaint.
const SLICE_TIME: Duration = Duration::from_millis(8);

const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// A window that has not asked for a new build's frame by then is hidden.
const REQUEST_WAIT: Duration = Duration::from_millis(200);

pub enum Job {
    Open(Box<Options>),
    /// For the builds that follow.
    Choose(Choices),
    Build {
        /// It gets `None` while nothing is open.
        reply: Sender<Option<BuildReport>>,
        /// These files are not read again; their last content is used.
        being_written: Vec<PathBuf>,
        /// Whether a file has been saved, changed or not.
        is_save: bool,
    },
    /// Answered once the frame that is under way is complete.
    Checkpoint(CheckpointReply),
    /// Replaces any earlier one.
    Draw(Box<Drawing>),
    /// The driver's cache has the exact shaders that replace this pipeline's preview shaders.
    Precompiled(Weak<Pipeline>),
    Stop,
}

type CheckpointReply = Sender<Result<Option<Checkpoint>, gl::Error>>;

pub struct Drawing {
    pub number: u64,
    pub request: Request,
    /// A frame to draw into, once the window's context has passed the fence.
    pub spare: Option<(Box<Frame>, Fence)>,
}

pub struct BuildReport {
    pub project_paths: ProjectPaths,
    pub build: Build,
    /// Whether the window should be told of it.
    pub is_new: bool,
    pub paths: Vec<PathBuf>,
    /// Those of `paths` that are not code or projects.
    pub assets: HashSet<PathBuf>,
}

/// No two pipelines that are compared share an address, since an `Arc` or a `Weak` of each still exists.
fn id_of(pipeline: *const Pipeline) -> PipelineId {
    PipelineId(pipeline.addr())
}

fn compiled(build: &Build) -> Option<Compiled> {
    let pipeline = build.pipeline.as_ref()?;
    Some(Compiled { id: id_of(Arc::as_ptr(pipeline)), is_exact: pipeline.is_exact() })
}

/// What joins each worker to the other threads.
#[derive(Clone)]
pub struct Connections {
    pub jobs: Receiver<Job>,
    pub reload: SharedReload,
    pub handover: Handover,
    pub precompile_jobs: Sender<PrecompileJob>,
}

/// Why a worker ends without being asked to.
enum Ending {
    Failed(Failure),
    Abandoned,
}

impl From<gl::Error> for Ending {
    fn from(error: gl::Error) -> Self {
        Self::Failed(error.into())
    }
}

/// The whole life of a worker's thread.
pub fn work(gl: &gl::Context, connections: Connections, notify: &dyn Fn(Event)) {
    let mut playground = None;
    let run = || Worker::new(gl, &mut playground, &connections, notify)?.run(&connections.jobs);
    // Otherwise the window would go on with a picture that no save can change.
    let error = match catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(gl::Error::WorkerPanicked.into())) {
        Err(Ending::Abandoned) => {
            drop((playground, connections));
            return gl.outlive_objects();
        }
        Err(Ending::Failed(Failure::Reset(error))) => error,
        _ if gl.is_lost() => gl::Error::Lost.into(),
        Err(Ending::Failed(Failure::Driver(error))) => return notify(Event::Failed(error)),
        _ => return,
    };
    connections.reload.lock().reset(error, playground.as_ref().map(Playground::fingerprint));
    notify(Event::Reset);
}

struct Worker<'a> {
    gl: &'a gl::Context,
    playground: &'a mut Option<Playground>,
    reload: &'a SharedReload,
    handover: &'a Handover,
    precompile_jobs: &'a Sender<PrecompileJob>,
    notify: &'a dyn Fn(Event),
    renderer: Renderer,
    saved_state: SavedState,
    /// The last one that was adopted.
    pipeline: Option<Arc<Pipeline>>,
    /// Whether no frame of it has been drawn yet.
    is_first_frame: bool,
    /// The window's pipeline, while that is an abandoned worker's.
    inherited: Option<Weak<Pipeline>>,
    /// Of the last frame that was asked for at full resolution.
    picture_size: UVec2,
    is_scaled: bool,
    /// The frame to begin next.
    wanted: Option<Drawing>,
    /// A frame that has slices left to draw, and the number of its request.
    unfinished: Option<(u64, Box<Frame>)>,
    checkpoints: Vec<CheckpointReply>,
    /// When the window last heard of a frame or its progress.
    notified_at: Instant,
}

impl<'a> Worker<'a> {
    fn new(
        gl: &'a gl::Context,
        playground: &'a mut Option<Playground>,
        Connections { reload, handover, precompile_jobs, .. }: &'a Connections,
        notify: &'a dyn Fn(Event),
    ) -> Result<Self, Ending> {
        let Inheritance { options, last_good, parked } = handover.inherit();
        *playground = options.map(|options| Playground::new(gl, options)).transpose()?;
        if let Some((playground, last_good)) = playground.as_mut().zip(last_good.as_ref()) {
            playground.go_on_from(&last_good.texts);
        }
        let mut renderer = Renderer::new(gl, SLICE_TIME)?;
        if let Some(ParkedRenderer { renderer: earlier, fence }) = parked {
            fence.finish();
            renderer.take_over(earlier)?;
        }
        Ok(Self {
            gl,
            playground,
            reload,
            handover,
            precompile_jobs,
            notify,
            renderer,
            saved_state: SavedState::default(),
            pipeline: None,
            is_first_frame: false,
            inherited: last_good.map(|last_good| last_good.pipeline),
            picture_size: DEFAULT_SIZE,
            is_scaled: false,
            wanted: None,
            unfinished: None,
            checkpoints: Vec::new(),
            notified_at: Instant::now(),
        })
    }

    /// Does the jobs that are waiting, then draws one slice, until it is stopped.
    fn run(mut self, jobs: &Receiver<Job>) -> Result<(), Ending> {
        loop {
            let is_idle = self.unfinished.is_none() && self.wanted.is_none() && self.checkpoints.is_empty();
            let awaited = is_idle.then(|| self.wait_for_job(jobs));
            for job in awaited.into_iter().chain(jobs.try_iter()) {
                match job {
                    Job::Open(options) => self.open(*options)?,
                    Job::Choose(choices) => {
                        if let Some(playground) = self.playground.as_mut() {
                            playground.options.choices = choices;
                            self.handover.update_options(playground.options.clone());
                        }
                    }
                    Job::Build { reply, being_written, is_save } => self.build(&reply, &being_written, is_save)?,
                    Job::Checkpoint(reply) => self.checkpoints.push(reply),
                    Job::Draw(drawing) => self.accept(*drawing),
                    Job::Precompiled(preview) => self.replace_preview(preview)?,
                    Job::Stop => return Ok(()),
                }
            }
            if self.unfinished.is_none() {
                for reply in self.checkpoints.drain(..) {
                    let _ = reply.send(self.renderer.checkpoint());
                }
            }
            self.draw_slice()?;
        }
    }

    fn wait_for_job(&self, jobs: &Receiver<Job>) -> Job {
        self.gl.delete_retired();
        if self.reload.lock().is_first_frame_due() {
            if let Ok(job) = jobs.recv_timeout(REQUEST_WAIT) {
                return job;
            }
            self.reload.lock().request_timed_out();
        }
        jobs.recv().unwrap_or(Job::Stop)
    }

    /// Does work in which the driver may compile for long, so that a save can overtake it. The work must tell no other
    /// thread anything.
    fn overtakable<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> T) -> Result<T, Ending> {
        let holds_state = self.renderer.holds_state();
        // A second worker could not open the same camera, or take the state from a renderer that is in use.
        let mut streams = self.pipeline.iter().flat_map(|pipeline| &pipeline.streams);
        let has_sensor = streams.any(|(texture, _)| texture.sensor.is_some());
        let is_state_in_use = holds_state && step == Step::FirstDraw || self.saved_state.runs_in_background();
        if has_sensor || is_state_in_use || !self.checkpoints.is_empty() {
            return Ok(work(self));
        }
        let mut parked = None;
        if holds_state {
            let fence = Fence::new(self.gl)?;
            let renderer = std::mem::replace(&mut self.renderer, Renderer::new(self.gl, SLICE_TIME)?);
            parked = Some(ParkedRenderer { renderer, fence });
        }
        self.handover.begin(step, parked);
        let outcome = work(self);
        if let Some(parked) = self.handover.end().map_err(|_| Ending::Abandoned)? {
            self.renderer = parked.renderer;
        }
        Ok(outcome)
    }

    fn open(&mut self, options: Options) -> Result<(), Ending> {
        self.handover.opened(options.clone());
        *self.playground = Some(Playground::new(self.gl, options)?);
        self.renderer = Renderer::new(self.gl, SLICE_TIME)?;
        self.saved_state = SavedState::default();
        self.reload.lock().opened();
        self.adopt(None);
        Ok(())
    }

    fn build(
        &mut self,
        reply: &Sender<Option<BuildReport>>,
        being_written: &[PathBuf],
        is_save: bool,
    ) -> Result<(), Ending> {
        if is_save {
            self.reload.lock().saved();
        }
        let policy = self.reload.lock().preview_policy();
        let started = Instant::now();
        let built = self.overtakable(Step::Build, |worker| {
            worker.playground.as_mut().map(|playground| playground.build_in(policy, being_written))
        })?;
        let Some(((build, changed), playground)) = built.transpose()?.zip(self.playground.as_ref()) else {
            let _ = reply.send(None);
            return Ok(());
        };
        // A lost context refuses every shader, and those errors must not be reported.
        self.gl.check_reset()?;
        let action = self.reload.lock().built(compiled(&build), changed, || playground.fingerprint());
        let (pipeline, texts) = (build.pipeline.clone(), build.texts.clone());
        let _ = reply.send(Some(BuildReport {
            project_paths: playground.options.project_paths.clone(),
            build,
            is_new: action != BuildAction::Ignore,
            paths: playground.paths().map(Into::into).collect(),
            assets: playground.asset_paths().map(Into::into).collect(),
        }));
        self.after_build(action, pipeline, texts, started)?;
        // The files do not build, so the last good pipeline is made again in this context.
        match self.inherited.take() {
            Some(inherited) => self.build_exact(inherited),
            None => Ok(()),
        }
    }

    fn replace_preview(&mut self, preview: Weak<Pipeline>) -> Result<(), Ending> {
        let action = self.reload.lock().precompiled(id_of(preview.as_ptr()));
        match action {
            PrecompiledAction::BuildExact => self.build_exact(preview),
            PrecompiledAction::Ignore => Ok(()),
        }
    }

    fn build_exact(&mut self, replaced: Weak<Pipeline>) -> Result<(), Ending> {
        let started = Instant::now();
        let built =
            self.overtakable(Step::ExactBuild, |worker| worker.playground.as_mut().map(Playground::build_exact))?;
        let Some(build) = built.transpose()?.flatten() else { return Ok(()) };
        self.gl.check_reset()?;
        let action = self.reload.lock().exact_built(compiled(&build));
        self.after_build(action, build.pipeline.clone(), build.texts.clone(), started)?;
        (self.notify)(Event::ExactBuilt(replaced, build));
        Ok(())
    }

    fn after_build(
        &mut self,
        action: BuildAction,
        pipeline: Option<Arc<Pipeline>>,
        texts: TextSnapshot,
        started: Instant,
    ) -> Result<(), Ending> {
        let (BuildAction::Adopt { warm_up }, Some(pipeline)) = (action, pipeline) else { return Ok(()) };
        self.saved_state.adopt(&pipeline, !texts.unsaved.is_empty(), &mut self.renderer);
        self.handover.adopted(LastGood { pipeline: Arc::downgrade(&pipeline), texts }, started.elapsed());
        self.adopt(Some(pipeline.clone()));
        if !warm_up {
            return Ok(());
        }
        // A failure will be met again, and reported, by the frame itself.
        if self.renderer.holds_state() && self.gl.is_software() {
            let (size, is_scaled) = (self.picture_size, self.is_scaled);
            let _ = self.overtakable(Step::WarmUp, |worker| pipeline.warm_up(worker.gl, size, is_scaled))?;
        } else {
            let _ = self.overtakable(Step::FirstDraw, |worker| worker.renderer.warm_up(&pipeline))?;
        }
        Ok(())
    }

    fn adopt(&mut self, pipeline: Option<Arc<Pipeline>>) {
        self.pipeline = pipeline;
        self.is_first_frame = true;
        self.inherited = None;
        self.wanted = None;
        self.unfinished = None;
    }

    fn accept(&mut self, drawing: Drawing) {
        let request = &drawing.request;
        if !request.is_low_resolution {
            self.picture_size = request.inputs.size;
            self.is_scaled = request.scale != 1.0;
        }
        let action = self.reload.lock().frame_requested(FrameRequest {
            pipeline: id_of(Arc::as_ptr(&request.pipeline)),
            size: request.inputs.size,
            is_low_resolution: request.is_low_resolution,
            is_debugged: request.readback.times,
        });
        match action {
            RequestAction::Draw => self.wanted = Some(drawing),
            RequestAction::Ignore => {}
            RequestAction::Refuse(error) => (self.notify)(Event::Drawn(drawing.number, Err(error))),
        }
    }

    fn draw_slice(&mut self) -> Result<(), Ending> {
        let (number, frame) = match (self.wanted.take(), self.unfinished.take()) {
            (Some(Drawing { number, request, spare }), abandoned) => {
                let returned = spare.map(|(frame, fence)| {
                    fence.wait();
                    frame
                });
                // An abandoned worker ends only when its textures are gone.
                let returned = returned.filter(|frame| self.gl.owns(&frame.picture));
                (number, self.renderer.begin(request, returned.or(abandoned.map(|(_, frame)| frame))))
            }
            (None, Some((number, frame))) => (number, Ok(frame)),
            (None, None) => return Ok(()),
        };
        let advance = |worker: &mut Self| frame.and_then(|mut frame| Ok((worker.renderer.advance(&mut frame)?, frame)));
        let advanced = if self.is_first_frame { self.overtakable(Step::FirstDraw, advance)? } else { advance(self) };
        match advanced {
            Ok((false, frame)) => {
                if let Some(reached) = self.renderer.catching_up(&frame)
                    && self.notified_at.elapsed() > PROGRESS_PERIOD
                {
                    (self.notify)(Event::CatchingUp(reached));
                    self.notified_at = Instant::now();
                }
                self.unfinished = Some((number, frame));
            }
            Ok((true, frame)) => {
                let drawn = self.saved_state.is_active().then(|| frame.request.clone());
                self.finish(number, Ok(frame));
                self.saved_state.follow(drawn);
            }
            Err(reset @ Failure::Reset(_)) => return Err(Ending::Failed(reset)),
            Err(failure) => self.finish(number, Err(failure)),
        }
        Ok(())
    }

    fn finish(&mut self, number: u64, outcome: Result<Box<Frame>, Failure>) {
        self.is_first_frame = false;
        let action = match &outcome {
            Ok(frame) => self.reload.lock().frame_done(frame.pixel_time()),
            Err(_) => self.reload.lock().frame_failed(),
        };
        if action.deliver {
            (self.notify)(Event::Drawn(number, outcome.map_err(Into::into)));
        } else {
            (self.notify)(Event::Dropped(number));
        }
        if let Some((precompile, pipeline)) = action.precompile.zip(self.pipeline.as_ref()) {
            let _ = self.precompile_jobs.send(PrecompileJob { pipeline: Arc::downgrade(pipeline), precompile });
        }
        self.notified_at = Instant::now();
    }
}
