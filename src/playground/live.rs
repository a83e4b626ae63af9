//! The threads behind a window. One watches files, one compiles and draws, and neither can hold up the panel.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Weak;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use super::precompile::{PrecompileJob, precompile};
use super::reload::{FrameChange, SharedReload};
use super::saves::build_on_saves;
use super::worker::{Drawing, Job, Worker};
use super::{Build, Options, Playground};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Fence, WindowContext};
use crate::project::ProjectPaths;
use crate::render::{Checkpoint, Failure, Frame, Pipeline, Request};
use crate::watch::{Waker, Watcher};

pub enum Event {
    Built {
        project_paths: ProjectPaths,
        build: Build,
        saved_at: Instant,
    },
    /// The build that replaces this pipeline, which has preview shaders.
    ExactBuilt(Weak<Pipeline>, Build),
    /// The outcome of the request with this number. One that a later request or build overtook has none.
    Drawn(u64, Result<Box<Frame>, Diagnostic>),
    /// The low-resolution request with this number has failed. One at full resolution may still work.
    Dropped(u64),
    /// A simulation has reached this frame, on its way to the one that was asked for.
    CatchingUp(i64),
    /// The driver has reset the GPU, and the worker has ended. A new [`Live`] needs a new context.
    Reset,
    /// The worker cannot go on.
    Failed(gl::Error),
}

pub struct Live {
    gl: gl::Context,
    waker: Waker,
    jobs: Sender<Job>,
    requests: u64,
    spare: Option<(Box<Frame>, Fence)>,
    /// `None` once the precompile thread has taken it.
    precompile_jobs: Option<Receiver<PrecompileJob>>,
    reload: SharedReload,
}

impl Live {
    /// `lost` is the one that a GPU reset has ended, if this takes its place.
    pub fn start(
        window: &WindowContext,
        options: Option<Options>,
        poll: bool,
        lost: Option<&Self>,
        notify: impl Fn(Event) + Clone + Send + 'static,
    ) -> Result<Self, gl::Error> {
        let (jobs, queued) = mpsc::channel();
        let reload = lost.map(|lost| lost.reload.clone()).unwrap_or_default();
        let (precompile_jobs, wanted) = mpsc::channel();
        let (tell, worker_reload) = (notify.clone(), reload.clone());
        window.worker()?.spawn("worker", move |gl| {
            let gl = match gl {
                Ok(gl) => gl,
                Err(error) => return tell(Event::Failed(error)),
            };
            let mut playground = None;
            let work = || {
                playground = options.map(|options| Playground::new(gl, options)).transpose()?;
                Worker::new(gl, &mut playground, &worker_reload, &precompile_jobs, &tell)?.run(&queued)
            };
            // Otherwise the window would go on with a picture that no save can change.
            let error = match catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(gl::Error::WorkerPanicked.into())) {
                Err(Failure::Reset(error)) => error,
                _ if gl.is_lost() => gl::Error::Lost.into(),
                Err(Failure::Driver(error)) => return tell(Event::Failed(error)),
                _ => return,
            };
            worker_reload.lock().reset(error, playground.as_ref().map(Playground::fingerprint));
            tell(Event::Reset);
        })?;

        let (watcher, builds) = (Watcher::new(poll), jobs.clone());
        let (waker, watcher_reload) = (watcher.waker(), reload.clone());
        std::thread::spawn(move || build_on_saves(watcher, &builds, &watcher_reload, notify));
        Ok(Self { gl: window.gl.clone(), waker, jobs, requests: 0, spare: None, precompile_jobs: Some(wanted), reload })
    }

    /// Call once the first picture is shown, which should not wait for another context.
    pub fn start_precompiling(&mut self, window: &WindowContext) -> Result<(), gl::Error> {
        let Some((wanted, jobs)) = self.precompile_jobs.take().map(|wanted| (wanted, self.jobs.clone())) else {
            return Ok(());
        };
        window.worker()?.spawn("precompile", move |gl| _ = precompile(gl.ok(), &wanted, &jobs))
    }

    /// Call when the window finds its context lost. The worker may be idle, and not know.
    pub fn stop(&self) {
        let _ = self.jobs.send(Job::Stop);
    }

    pub fn open(&mut self, options: Options) {
        self.spare = None;
        let _ = self.jobs.send(Job::Open(options));
        self.waker.wake();
    }

    /// The share of the render scale at which to show this change first, if a full frame would be too slow.
    pub fn low_resolution(&self, change: FrameChange) -> Option<f32> {
        self.reload.lock().low_resolution(change)
    }

    /// Why no shader may run now, in any context.
    pub fn refusal(&self) -> Option<Diagnostic> {
        self.reload.lock().refusal()
    }

    /// Asks for a frame, abandoning any that is under way. Returns the request's number.
    pub fn draw(&mut self, request: Request) -> u64 {
        self.requests += 1;
        let _ =
            self.jobs.send(Job::Draw(Box::new(Drawing { number: self.requests, request, spare: self.spare.take() })));
        self.requests
    }

    /// Asks for a copy of the state, from which another renderer can draw what is on the screen.
    pub fn checkpoint(&self) -> Receiver<Result<Option<Checkpoint>, gl::Error>> {
        let (reply, replied) = mpsc::channel();
        let _ = self.jobs.send(Job::Checkpoint(reply));
        replied
    }

    /// Takes back a frame that is no longer shown, to be drawn into again.
    pub fn recycle(&mut self, frame: Box<Frame>) {
        self.spare = Fence::new(&self.gl).ok().map(|fence| (frame, fence));
    }
}
