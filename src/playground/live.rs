//! The threads behind a window. One watches files, one compiles and draws, and neither can hold up the panel.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{PoisonError, Weak};
use std::time::Instant;

use crossbeam_channel::Sender;

use super::handover::Handover;
use super::precompile::{PrecompileJob, precompile};
use super::reload::{FrameChange, SharedReload};
use super::saves::{Saves, SharedInputs};
use super::worker::{self, Connections, Drawing, Job};
use super::{Build, Options};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Fence, WindowContext};
use crate::project::{Choices, ProjectPaths};
use crate::render::{Checkpoint, Frame, Pipeline, Request};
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
    /// A save has overtaken a slow compile. Call [`Live::replace_worker`].
    Overtaken,
    /// The driver has reset the GPU, and the worker has ended. A new [`Live`] needs a new context.
    Reset,
    /// The worker cannot go on.
    Failed(gl::Error),
}

type StartWorker = dyn Fn(&WindowContext) -> Result<(), gl::Error>;

pub struct Live {
    gl: gl::Context,
    waker: Waker,
    jobs: Sender<Job>,
    requests: u64,
    spare: Option<(Box<Frame>, Fence)>,
    /// `None` once the precompile thread has taken it.
    precompile_jobs: Option<Receiver<PrecompileJob>>,
    reload: SharedReload,
    inputs: SharedInputs,
    start_worker: Box<StartWorker>,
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
        let (jobs, queued) = crossbeam_channel::unbounded();
        let reload = lost.map(|lost| lost.reload.clone()).unwrap_or_default();
        let handover = Handover::default();
        if let Some(options) = options {
            handover.opened(options);
        }
        let (precompile_jobs, wanted) = mpsc::channel();
        let connections =
            Connections { jobs: queued, reload: reload.clone(), handover: handover.clone(), precompile_jobs };
        let tell = notify.clone();
        let start_worker = move |window: &WindowContext| {
            let (connections, tell) = (connections.clone(), tell.clone());
            window.worker()?.spawn("worker", move |gl| match gl {
                Ok(gl) => worker::work(gl, connections, &tell),
                Err(error) => tell(Event::Failed(error)),
            })
        };
        start_worker(window)?;

        let watcher = Watcher::new(poll);
        let waker = watcher.waker();
        let saves = Saves::new(watcher, jobs.clone(), reload.clone(), handover, notify);
        let inputs = saves.inputs.clone();
        std::thread::spawn(move || saves.run());
        Ok(Self {
            gl: window.gl.clone(),
            waker,
            jobs,
            requests: 0,
            spare: None,
            precompile_jobs: Some(wanted),
            reload,
            inputs,
            start_worker: Box::new(start_worker),
        })
    }

    /// Only the window's thread can make the new worker's context.
    pub fn replace_worker(&self, window: &WindowContext) -> Result<(), gl::Error> {
        (self.start_worker)(window)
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

    /// Whether the last good build read this file.
    pub fn reads(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real))
    }

    /// Call when unsaved text has changed.
    pub fn build_again(&self) {
        self.waker.wake();
    }

    pub fn open(&mut self, options: Options) {
        self.spare = None;
        let _ = self.jobs.send(Job::Open(options.into()));
        self.waker.wake();
    }

    /// Builds again, with these in place of the earlier choices.
    pub fn choose(&self, choices: Choices) {
        let _ = self.jobs.send(Job::Choose(choices));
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
