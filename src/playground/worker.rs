//! The thread that compiles and draws. One context does both, because Mesa's software driver crashes
//! when a program is made in one context and used in another.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::live::Reset;
use super::precompile::PrecompileJob;
use super::{Build, Event, Options, Playground};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Fence};
use crate::project::Home;
use crate::render::{Checkpoint, Failure, Frame, Haste, Pipeline, Renderer, Request};

/// The panel's own drawing waits behind each slice, a few times a repaint.
const SLICE_TIME: Duration = Duration::from_millis(8);

const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// A window that has not asked for a new build's frame by then is hidden.
const REQUEST_WAIT: Duration = Duration::from_millis(200);

pub enum Job {
    Open(Options),
    Build {
        /// It gets `None` while nothing is open.
        reply: Sender<Option<Report>>,
        /// These files count as they were.
        being_written: Vec<PathBuf>,
        /// Whether a file has been saved, changed or not.
        is_save: bool,
    },
    /// Answered when the frame that is under way is whole.
    Checkpoint(Sender<Result<Option<Checkpoint>, gl::Error>>),
    /// Overtakes any earlier one.
    Draw(Box<Drawing>),
    /// The driver is ready to give the exact shaders for this pipeline's preview shaders.
    Precompiled(Weak<Pipeline>),
    Stop,
}

pub struct Drawing {
    pub number: u64,
    pub request: Request,
    /// A frame to draw into, once the window's context has passed the fence.
    pub spare: Option<(Box<Frame>, Fence)>,
}

pub struct Report {
    pub home: Home,
    pub build: Build,
    /// Whether the files differ from the last build's.
    pub changed: bool,
    pub paths: Vec<PathBuf>,
    /// Those of `paths` that are not code or projects.
    pub assets: HashSet<PathBuf>,
}

fn is_newest(newest: &Option<Arc<Pipeline>>, pipeline: *const Pipeline) -> bool {
    newest.as_ref().is_some_and(|newest| Arc::as_ptr(newest) == pipeline)
}

/// After a `reset` it builds, but draws nothing until the next save.
/// `first_frame_due` is set from a build until its first frame is whole, or no frame has been asked for in a while.
pub(super) fn work(
    gl: &gl::Context,
    playground: &mut Option<Playground>,
    mut reset: Option<Reset>,
    jobs: &Receiver<Job>,
    precompile_jobs: &Sender<PrecompileJob>,
    first_frame_due: &AtomicBool,
    notify: impl Fn(Event),
) -> Result<(), Failure> {
    let mut renderer = Renderer::new(gl, SLICE_TIME)?;
    let mut newest: Option<Arc<Pipeline>> = None;
    let mut unfinished: Option<(u64, Box<Frame>)> = None;
    let (mut wanted, mut told_at) = (None::<Drawing>, Instant::now());
    // What the last whole frame says of the next build, and whether `newest` is still to be precompiled.
    let (mut haste, mut picture, mut needs_precompile) = (Haste::None, crate::project::DEFAULT_SIZE, false);
    let mut checkpoints = Vec::new();
    loop {
        let mut awaited = None;
        if unfinished.is_none() && wanted.is_none() && checkpoints.is_empty() {
            gl.delete_retired();
            if first_frame_due.load(Ordering::Relaxed) {
                awaited = jobs.recv_timeout(REQUEST_WAIT).ok();
            }
            if awaited.is_none() {
                first_frame_due.store(false, Ordering::Relaxed);
                let Ok(job) = jobs.recv() else { return Ok(()) };
                awaited = Some(job);
            }
        }
        for job in awaited.into_iter().chain(jobs.try_iter()) {
            match job {
                Job::Open(options) => {
                    *playground = Some(Playground::new(gl, options)?);
                    renderer = Renderer::new(gl, SLICE_TIME)?;
                    (newest, unfinished, haste) = (None, None, Haste::None);
                }
                Job::Stop => return Ok(()),
                Job::Draw(drawing) => match &reset {
                    Some(reset) if is_newest(&newest, Arc::as_ptr(&drawing.request.pipeline)) => {
                        let text = format!("{}, and save to run it again", reset.error.message);
                        notify(Event::Drawn(drawing.number, Err(Diagnostic { message: text, ..reset.error.clone() })));
                    }
                    _ => wanted = Some(*drawing),
                },
                Job::Precompiled(preview) => {
                    let (Some(playground), true) = (&mut *playground, is_newest(&newest, preview.as_ptr())) else {
                        continue;
                    };
                    let Some(build) = playground.build_exact()? else { continue };
                    gl.check_reset()?;
                    if let Some(pipeline) = build.pipeline.clone() {
                        (newest, unfinished, needs_precompile) = (Some(pipeline), None, true);
                    }
                    notify(Event::ExactBuilt(preview, build));
                }
                Job::Checkpoint(reply) => checkpoints.push(reply),
                Job::Build { reply, being_written, is_save } => {
                    let Some(playground) = &mut *playground else {
                        let _ = reply.send(None);
                        continue;
                    };
                    let (build, mut changed) = playground.build_in(haste, &being_written)?;
                    // A lost context refuses every shader, which is no fault of theirs.
                    gl.check_reset()?;
                    let is_over = |reset: &mut Reset| is_save || reset.fingerprint != Some(playground.fingerprint());
                    changed |= reset.take_if(is_over).is_some();
                    let fresh = build.pipeline.clone().filter(|_| changed);
                    let paths = playground.paths().map(Into::into).collect();
                    let assets = playground.asset_paths().map(Into::into).collect();
                    first_frame_due.fetch_or(fresh.is_some(), Ordering::Relaxed);
                    let home = playground.options.home.clone();
                    let _ = reply.send(Some(Report { home, build, changed, paths, assets }));
                    if let Some(pipeline) = fresh {
                        // The window may be in the middle of a paint, and ask for the frame only after it.
                        // A failure will be met again, and reported, by the frame itself.
                        if reset.is_none() {
                            let _ = renderer.warm_up(&pipeline);
                        }
                        needs_precompile = true;
                        (newest, unfinished) = (Some(pipeline), None);
                    }
                }
            }
        }

        // The window is about to ask for the newest build, so an older one is not worth the driver's time.
        wanted.take_if(|drawing| !is_newest(&newest, Arc::as_ptr(&drawing.request.pipeline)));
        if unfinished.is_none() {
            for reply in checkpoints.drain(..) {
                let _ = reply.send(renderer.checkpoint());
            }
        }
        let (number, frame) = match (wanted.take(), unfinished.take()) {
            (Some(Drawing { number, request, spare }), abandoned) => {
                let returned = spare.map(|(frame, fence)| {
                    fence.wait();
                    frame
                });
                (number, renderer.begin(request, returned.or(abandoned.map(|(_, frame)| frame))))
            }
            (None, Some((number, frame))) => (number, Ok(frame)),
            (None, None) => continue,
        };
        match frame.and_then(|mut frame| Ok((renderer.advance(&mut frame)?, frame))) {
            Ok((false, frame)) => {
                if let Some(reached) = renderer.catching_up(&frame).filter(|_| told_at.elapsed() > PROGRESS_PERIOD) {
                    notify(Event::CatchingUp(reached));
                    told_at = Instant::now();
                }
                unfinished = Some((number, frame));
            }
            Err(reset @ Failure::Reset(_)) => return Err(reset),
            outcome => {
                if let Ok((_, frame)) = &outcome
                    && !frame.request.is_preview
                {
                    // The debugger would have to compile its own shaders twice.
                    let hasty = if frame.preview_scale().is_some() { Haste::Always } else { Haste::Numbers };
                    (haste, picture) =
                        (if frame.request.look.times { Haste::None } else { hasty }, frame.request.inputs.size);
                }
                first_frame_due.store(false, Ordering::Relaxed);
                notify(Event::Drawn(number, outcome.map(|(_, frame)| frame).map_err(Into::into)));
                if let Some(pipeline) =
                    newest.as_ref().filter(|_| std::mem::take(&mut needs_precompile)).map(Arc::downgrade)
                {
                    let _ = precompile_jobs.send(PrecompileJob { pipeline, picture, is_slow: haste == Haste::Always });
                }
                told_at = Instant::now();
            }
        }
    }
}
