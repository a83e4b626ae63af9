//! The threads behind a window. One watches files, one compiles and draws, and neither can hold up the panel.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::rehearser::{Rehearsal, rehearse};
use super::reload::build_on_saves;
use super::worker::{self, Drawing, Job};
use super::{Build, Options};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Fence, WindowContext};
use crate::project::Home;
use crate::render::{Checkpoint, Frame, Pipeline, Request};
use crate::watch::{Waker, Watcher};

pub enum Event {
    Built {
        home: Home,
        build: Build,
        saved_at: Instant,
    },
    /// The build to take the place of this pipeline, which has stand-ins.
    Refined(Weak<Pipeline>, Build),
    /// The outcome of the request with this number. One that a later request or build overtook has none.
    Drawn(u64, Result<Box<Frame>, Diagnostic>),
    /// The state has been moved on to this frame, on its way to the one that was asked for.
    CatchingUp(i64),
    /// The worker cannot go on.
    Failed(gl::Error),
}

pub struct Live {
    gl: gl::Context,
    waker: Waker,
    jobs: Sender<Job>,
    requests: u64,
    spare: Option<(Box<Frame>, Fence)>,
    /// Until the thread is started that takes them.
    rehearsals: Option<Receiver<Rehearsal>>,
}

impl Live {
    pub fn start(
        window: &WindowContext,
        options: Option<Options>,
        poll: bool,
        notify: impl Fn(Event) + Clone + Send + 'static,
    ) -> Result<Self, gl::Error> {
        let (jobs, queued) = mpsc::channel();
        let (tell, (rehearsals, wanted)) = (notify.clone(), mpsc::channel());
        let first_frame_due = Arc::new(AtomicBool::new(false));
        let due = first_frame_due.clone();
        window.worker()?.spawn("worker", move |gl| {
            let work = || worker::work(gl?, options, &queued, &rehearsals, &due, &tell);
            let outcome = catch_unwind(AssertUnwindSafe(work));
            // Otherwise the window would go on with a picture that no save can change.
            outcome.unwrap_or(Err(gl::Error::WorkerPanicked)).unwrap_or_else(|error| tell(Event::Failed(error)))
        })?;

        let (watcher, builds) = (Watcher::new(poll), jobs.clone());
        let waker = watcher.waker();
        std::thread::spawn(move || build_on_saves(watcher, &builds, &first_frame_due, notify));
        Ok(Self { gl: window.gl.clone(), waker, jobs, requests: 0, spare: None, rehearsals: Some(wanted) })
    }

    /// Call once the first picture is shown, which should not wait for another context.
    pub fn start_rehearsals(&mut self, window: &WindowContext) -> Result<(), gl::Error> {
        let Some((wanted, jobs)) = self.rehearsals.take().map(|wanted| (wanted, self.jobs.clone())) else {
            return Ok(());
        };
        window.worker()?.spawn("rehearser", move |gl| _ = rehearse(gl.ok(), &wanted, &jobs))
    }

    pub fn open(&mut self, options: Options) {
        self.spare = None;
        let _ = self.jobs.send(Job::Open(options));
        self.waker.wake();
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
