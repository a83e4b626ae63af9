//! The threads behind a window. One watches and compiles, one draws, and neither can hold up the panel.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use super::drawer::{self, Job};
use super::{Build, Options, Playground};
use crate::gl::{self, Fence, Texture, WindowContext};
use crate::project::Home;
use crate::render::{Frame, Request};
use crate::watch::{Waker, Watcher};

/// How long an error is held back, in case it comes from a file that is still being written.
const ERROR_GRACE: Duration = Duration::from_millis(60);

pub enum Event {
    Built {
        home: Home,
        build: Build,
        saved_at: Instant,
    },
    /// The outcome of the request with this number. One that a later request overtook has none.
    Drawn(u64, Result<Box<Frame>, gl::Error>),
    /// A thread cannot go on.
    Failed(gl::Error),
}

pub struct Live {
    gl: gl::Context,
    opens: Sender<Options>,
    waker: Waker,
    jobs: Sender<Job>,
    requests: u64,
    spare: Option<(Texture, Fence)>,
}

impl Live {
    pub fn start(
        window: &WindowContext,
        options: Options,
        poll: bool,
        notify: impl Fn(Event) + Clone + Send + 'static,
    ) -> Result<Self, gl::Error> {
        let (opens, opened) = mpsc::channel();
        let watcher = Watcher::new(poll);
        let waker = watcher.waker();
        spawn("build", window.worker()?, notify.clone(), move |gl, notify| {
            keep_building(gl, options, watcher, &opened, notify)
        })?;
        let (jobs, queued) = mpsc::channel();
        spawn("draw", window.worker()?, notify, move |gl, notify| drawer::keep_drawing(gl, &queued, notify))?;
        Ok(Self { gl: window.gl.clone(), opens, waker, jobs, requests: 0, spare: None })
    }

    pub fn open(&self, options: Options) {
        let _ = self.opens.send(options);
        self.waker.wake();
    }

    /// Asks for a frame, abandoning any that is under way. Returns the request's number.
    pub fn draw(&mut self, request: Request) -> u64 {
        self.requests += 1;
        let _ = self.jobs.send(Job { number: self.requests, request, spare: self.spare.take() });
        self.requests
    }

    /// Takes back a picture that is no longer shown, to be drawn into again.
    pub fn recycle(&mut self, picture: Texture) {
        self.spare = Fence::new(&self.gl).ok().map(|fence| (picture, fence));
    }
}

fn spawn(
    name: &str,
    worker: gl::Worker,
    notify: impl Fn(Event) + Send + 'static,
    work: impl FnOnce(&gl::Context, &dyn Fn(Event)) -> Result<(), gl::Error> + Send + 'static,
) -> Result<(), gl::Error> {
    // Drivers' compilers recurse deeply, and expect the stack of a main thread.
    let thread = std::thread::Builder::new().name(name.into()).stack_size(64 << 20);
    let spawned =
        thread.spawn(move || worker.run(|gl| work(gl, &notify)).map_err(|error| notify(Event::Failed(error))));
    spawned.map(drop).map_err(|_| gl::Error::OutOfMemory)
}

fn keep_building(
    gl: &gl::Context,
    options: Options,
    mut watcher: Watcher,
    opened: &Receiver<Options>,
    notify: &dyn Fn(Event),
) -> Result<(), gl::Error> {
    let mut playground = Playground::new(gl, options);
    let (mut saved_at, mut untold) = (Instant::now(), false);
    loop {
        let (build, changed) = playground.build()?;
        untold |= changed;
        if untold && (build.pipeline.is_some() || !watcher.stirs_within(ERROR_GRACE)) {
            notify(Event::Built { home: playground.options.home.clone(), build, saved_at });
            untold = false;
        }
        if !watcher.watch(playground.paths()) {
            saved_at = watcher.wait();
        }
        loop {
            match opened.try_recv() {
                Ok(options) => playground = Playground::new(gl, options),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
    }
}
