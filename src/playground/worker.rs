//! The thread that compiles and draws. One context does both, because Mesa's software driver crashes
//! when a program is made in one context and used in another.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use super::{Build, Event, Options, Playground};
use crate::gl::{self, Fence, Texture};
use crate::project::Home;
use crate::render::{Frame, Pipeline, Renderer, Request};

/// The panel's own drawing waits behind each slice, a few times a repaint.
const SLICE_TIME: Duration = Duration::from_millis(8);

pub enum Job {
    Open(Options),
    Build(Sender<Report>),
    /// Overtakes any earlier one.
    Draw(Drawing),
}

pub struct Drawing {
    pub number: u64,
    pub request: Request,
    /// A picture to draw into, once the window's context has passed the fence.
    pub spare: Option<(Texture, Fence)>,
}

pub struct Report {
    pub home: Home,
    pub build: Build,
    /// Whether the files differ from the last build's.
    pub changed: bool,
    pub paths: Vec<PathBuf>,
}

pub fn work(gl: &gl::Context, options: Options, jobs: &Receiver<Job>, notify: impl Fn(Event)) -> Result<(), gl::Error> {
    let mut playground = Playground::new(gl, options)?;
    let mut renderer = Renderer::new(gl, SLICE_TIME)?;
    let mut newest: Option<Arc<Pipeline>> = None;
    let mut unfinished: Option<(u64, Frame)> = None;
    loop {
        let mut awaited = None;
        if unfinished.is_none() {
            gl.delete_retired();
            let Ok(job) = jobs.recv() else { return Ok(()) };
            awaited = Some(job);
        }
        let mut wanted = None;
        for job in awaited.into_iter().chain(jobs.try_iter()) {
            match job {
                Job::Open(options) => playground = Playground::new(gl, options)?,
                Job::Draw(drawing) => wanted = Some(drawing),
                Job::Build(reply) => {
                    let (build, changed) = playground.build()?;
                    let fresh = build.pipeline.clone().filter(|_| changed);
                    let paths = playground.paths().map(Into::into).collect();
                    let _ = reply.send(Report { home: playground.options.home.clone(), build, changed, paths });
                    if let Some(pipeline) = fresh {
                        // The window may be in the middle of a paint, and ask for the frame only after it.
                        // A failure will be met again, and reported, by the frame itself.
                        let _ = renderer.warm_up(&pipeline);
                        (newest, unfinished) = (Some(pipeline), None);
                    }
                }
            }
        }

        // The window is about to ask for the newest build, so an older one is not worth the driver's time.
        let is_current =
            |drawing: &Drawing| newest.as_ref().is_some_and(|newest| Arc::ptr_eq(newest, &drawing.request.pipeline));
        let (number, frame) = match (wanted.filter(is_current), unfinished.take()) {
            (Some(Drawing { number, request, spare }), abandoned) => {
                let returned = spare.map(|(picture, fence)| {
                    fence.wait();
                    picture
                });
                (number, renderer.begin(request, returned.or(abandoned.map(|(_, frame)| frame.picture))))
            }
            (None, Some((number, frame))) => (number, Ok(frame)),
            (None, None) => continue,
        };
        match frame.and_then(|mut frame| Ok((renderer.advance(&mut frame)?, frame))) {
            Ok((false, frame)) => unfinished = Some((number, frame)),
            Err(gl::Error::Lost) => return Err(gl::Error::Lost),
            outcome => notify(Event::Drawn(number, outcome.map(|(_, frame)| Box::new(frame)))),
        }
    }
}
