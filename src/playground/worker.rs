//! The thread that compiles and draws. One context does both, because Mesa's software driver crashes
//! when a program is made in one context and used in another.
//!
//! It tells [`super::reload`] what happens, and carries out the actions that come back.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::precompile::PrecompileJob;
use super::reload::{BuildAction, Compiled, FrameRequest, PipelineId, PrecompiledAction, RequestAction, SharedReload};
use super::{Build, Event, Options, Playground};
use crate::gl::{self, Fence};
use crate::project::ProjectPaths;
use crate::render::{Checkpoint, Failure, Frame, Pipeline, Renderer, Request};

/// The panel's own drawing waits behind each slice, a few times a repaint.
const SLICE_TIME: Duration = Duration::from_millis(8);

const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// A window that has not asked for a new build's frame by then is hidden.
const REQUEST_WAIT: Duration = Duration::from_millis(200);

pub enum Job {
    Open(Options),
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

pub(super) struct Worker<'a> {
    gl: &'a gl::Context,
    playground: &'a mut Option<Playground>,
    reload: &'a SharedReload,
    precompile_jobs: &'a Sender<PrecompileJob>,
    notify: &'a dyn Fn(Event),
    renderer: Renderer,
    /// The last one that was adopted.
    pipeline: Option<Arc<Pipeline>>,
    /// The frame to begin next.
    wanted: Option<Drawing>,
    /// A frame that has slices left to draw, and the number of its request.
    unfinished: Option<(u64, Box<Frame>)>,
    checkpoints: Vec<CheckpointReply>,
    /// When the window last heard of a frame or its progress.
    notified_at: Instant,
}

impl<'a> Worker<'a> {
    pub fn new(
        gl: &'a gl::Context,
        playground: &'a mut Option<Playground>,
        reload: &'a SharedReload,
        precompile_jobs: &'a Sender<PrecompileJob>,
        notify: &'a dyn Fn(Event),
    ) -> Result<Self, Failure> {
        Ok(Self {
            gl,
            playground,
            reload,
            precompile_jobs,
            notify,
            renderer: Renderer::new(gl, SLICE_TIME)?,
            pipeline: None,
            wanted: None,
            unfinished: None,
            checkpoints: Vec::new(),
            notified_at: Instant::now(),
        })
    }

    /// Does the jobs that are waiting, then draws one slice, until it is stopped.
    pub fn run(mut self, jobs: &Receiver<Job>) -> Result<(), Failure> {
        loop {
            let is_idle = self.unfinished.is_none() && self.wanted.is_none() && self.checkpoints.is_empty();
            let awaited = is_idle.then(|| self.wait_for_job(jobs));
            for job in awaited.into_iter().chain(jobs.try_iter()) {
                match job {
                    Job::Open(options) => self.open(options)?,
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

    fn open(&mut self, options: Options) -> Result<(), Failure> {
        *self.playground = Some(Playground::new(self.gl, options)?);
        self.renderer = Renderer::new(self.gl, SLICE_TIME)?;
        self.reload.lock().opened();
        self.adopt(None);
        Ok(())
    }

    fn build(
        &mut self,
        reply: &Sender<Option<BuildReport>>,
        being_written: &[PathBuf],
        is_save: bool,
    ) -> Result<(), Failure> {
        let Some(playground) = self.playground.as_mut() else {
            let _ = reply.send(None);
            return Ok(());
        };
        if is_save {
            self.reload.lock().saved();
        }
        let policy = self.reload.lock().preview_policy();
        let (build, changed) = playground.build_in(policy, being_written)?;
        // A lost context refuses every shader, and those errors must not be reported.
        self.gl.check_reset()?;
        let action = self.reload.lock().built(compiled(&build), changed, || playground.fingerprint());
        let pipeline = build.pipeline.clone();
        let _ = reply.send(Some(BuildReport {
            project_paths: playground.options.project_paths.clone(),
            build,
            is_new: action != BuildAction::Ignore,
            paths: playground.paths().map(Into::into).collect(),
            assets: playground.asset_paths().map(Into::into).collect(),
        }));
        self.after_build(action, pipeline);
        Ok(())
    }

    fn replace_preview(&mut self, preview: Weak<Pipeline>) -> Result<(), Failure> {
        if self.reload.lock().precompiled(id_of(preview.as_ptr())) == PrecompiledAction::Ignore {
            return Ok(());
        }
        let Some(playground) = self.playground.as_mut() else { return Ok(()) };
        let Some(build) = playground.build_exact()? else { return Ok(()) };
        self.gl.check_reset()?;
        let action = self.reload.lock().exact_built(compiled(&build));
        self.after_build(action, build.pipeline.clone());
        (self.notify)(Event::ExactBuilt(preview, build));
        Ok(())
    }

    fn after_build(&mut self, action: BuildAction, pipeline: Option<Arc<Pipeline>>) {
        let (BuildAction::Adopt { warm_up }, Some(pipeline)) = (action, pipeline) else { return };
        if warm_up {
            // A failure will be met again, and reported, by the frame itself.
            let _ = self.renderer.warm_up(&pipeline);
        }
        self.adopt(Some(pipeline));
    }

    fn adopt(&mut self, pipeline: Option<Arc<Pipeline>>) {
        self.pipeline = pipeline;
        self.wanted = None;
        self.unfinished = None;
    }

    fn accept(&mut self, drawing: Drawing) {
        let request = &drawing.request;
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

    fn draw_slice(&mut self) -> Result<(), Failure> {
        let (number, frame) = match (self.wanted.take(), self.unfinished.take()) {
            (Some(Drawing { number, request, spare }), abandoned) => {
                let returned = spare.map(|(frame, fence)| {
                    fence.wait();
                    frame
                });
                (number, self.renderer.begin(request, returned.or(abandoned.map(|(_, frame)| frame))))
            }
            (None, Some((number, frame))) => (number, Ok(frame)),
            (None, None) => return Ok(()),
        };
        match frame.and_then(|mut frame| Ok((self.renderer.advance(&mut frame)?, frame))) {
            Ok((false, frame)) => {
                if let Some(reached) = self.renderer.catching_up(&frame)
                    && self.notified_at.elapsed() > PROGRESS_PERIOD
                {
                    (self.notify)(Event::CatchingUp(reached));
                    self.notified_at = Instant::now();
                }
                self.unfinished = Some((number, frame));
            }
            Ok((true, frame)) => self.finish(number, Ok(frame)),
            Err(reset @ Failure::Reset(_)) => return Err(reset),
            Err(failure) => self.finish(number, Err(failure)),
        }
        Ok(())
    }

    fn finish(&mut self, number: u64, outcome: Result<Box<Frame>, Failure>) {
        let action = match &outcome {
            Ok(frame) => self.reload.lock().frame_done(frame.low_resolution_scale()),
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
