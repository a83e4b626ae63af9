//! Draws frames of a built project at any time that is asked for, with no window and no running clock.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{UVec2, Vec2};

use super::CheckpointFolder;
use crate::diagnostic::Diagnostic;
use crate::gl;
use crate::input::{Consent, InputRecording, Inputs, SharedRecording};
use crate::playground::{Build, Playground};
use crate::project::DEFAULT_SIZE;
use crate::render::{DebugQuery, DebugResult, Frame, Pipeline, Renderer, Request};

/// What a watcher is told. It answers whether to go on.
pub enum Event<'a> {
    /// The driver begins a frame, a tile or a sub-frame.
    Began,
    /// It has drawn one slice of that.
    Sliced,
    /// It begins this frame, on the way to the one that was asked for.
    Simulating(i64),
    Drawn(&'a Frame),
    /// All tiles and sub-frames of one of the job's frames are drawn.
    Finished,
    /// The share of the job that is done.
    Progress(f64),
    Note(&'a Diagnostic),
}

pub struct OfflineRenderer {
    pub renderer: Renderer,
    /// The template for every frame's request. Only the time varies.
    pub request: Request,
    /// Whether `request` has the inputs of a frame of the window, which are used for any time that is asked for.
    pub is_live_moment: bool,
    pub watcher: Box<dyn FnMut(Event) -> bool>,
    /// Where jobs find and write checkpoints.
    pub checkpoints: Option<CheckpointFolder>,
    /// Of the file that is replayed.
    pub(super) recording_checksum: Option<u32>,
    pub(super) gl: gl::Context,
    /// The files that the project reads.
    inputs: HashSet<PathBuf>,
    /// A hash of all that the pipeline was built from.
    pub(super) fingerprint: u64,
    told: HashSet<Diagnostic>,
    last: Option<Box<Frame>>,
}

impl OfflineRenderer {
    /// Well under the two seconds after which a system may reset the GPU.
    pub const SLICE_TIME: Duration = Duration::from_millis(250);

    /// `build` is the playground's last. It fails with the first error in that.
    pub fn new(
        gl: &gl::Context,
        playground: &Playground,
        build: &Build,
        slice_time: Duration,
    ) -> Result<Self, Diagnostic> {
        let inputs = Inputs::offline(build.size.unwrap_or(DEFAULT_SIZE), 0.0, 60.0, None);
        let mut renderer = Renderer::new(gl, slice_time)?;
        renderer.abandons_frames = false;
        renderer.set_checkpoint_budget(0);
        Ok(Self {
            renderer,
            is_live_moment: false,
            fingerprint: playground.fingerprint(),
            request: Request::untuned(build.usable()?, inputs),
            watcher: Box::new(|_| true),
            checkpoints: None,
            recording_checksum: None,
            gl: gl.clone(),
            inputs: playground.paths().filter_map(|path| path.canonicalize().ok()).collect(),
            told: HashSet::new(),
            last: None,
        })
    }

    pub fn pipeline(&self) -> &Arc<Pipeline> {
        &self.request.pipeline
    }

    /// With no `size`, it stays as it is.
    pub fn set_inputs(&mut self, size: Option<UVec2>, fps: f64, mouse: Option<Vec2>) {
        self.request.inputs = Inputs::offline(size.unwrap_or(self.request.inputs.size), 0.0, fps, mouse);
    }

    /// Fails if the project cannot do without a sensor that the user has not allowed.
    pub fn allow(&mut self, consent: Consent) -> Result<(), Diagnostic> {
        self.request.inputs.consent = consent;
        for ((sensor, optional), place) in self.pipeline().clone().sensors() {
            match sensor.name() {
                _ if consent.allows(sensor) => {}
                name if optional => {
                    self.note(place.note(format!("the {name} is left off; `--allow {name}` turns it on")))?
                }
                name => {
                    return Err(
                        place.error(format!("this would turn on the {name}; if you want that, add `--allow {name}`"))
                    );
                }
            }
        }
        Ok(())
    }

    /// Has each frame take its inputs from a recording. Call once the size is set.
    pub fn replay(&mut self, mut recording: InputRecording, checksum: Option<u32>) {
        recording.resize(self.request.inputs.size);
        self.request.recording = Some(SharedRecording::new(recording));
        self.recording_checksum = checksum;
        self.fingerprint = crate::files::hash((self.fingerprint, checksum));
    }

    /// State moves on by whole frames, so `time` may be rounded.
    pub fn request_at(&self, time: f64) -> Request {
        if self.is_live_moment {
            return self.request.clone();
        }
        let Inputs { size, fps, mouse, consent, .. } = self.request.inputs;
        let time = self.pipeline().looped(time);
        // After a loop that ends halfway through a frame, every time is a tie. They must all go the same way.
        let rounded = if self.pipeline().keeps_state { (time * fps + 1e-6).round() / fps } else { time };
        let inputs = Inputs { mouse, consent, ..Inputs::offline(size, rounded, fps, None) };
        let mut request = Request { inputs, ..self.request.clone() };
        if let Some(recording) = &self.request.recording {
            let recording = recording.lock();
            request.replay(&recording, recording.frame_at(time).unwrap_or(inputs.frame));
            if self.pipeline().keeps_state {
                // A slow window's frame is shown several times in the video.
                request.repeatable = true;
            } else {
                request.inputs = Inputs { mouse: request.inputs.mouse, keyboard: request.inputs.keyboard, ..inputs };
            }
        }
        request
    }

    /// Runs one frame of a simulation, and draws as little of the picture as it can.
    pub(super) fn simulation_request(&self, frame: i64) -> Request {
        let mut request = self.request_at(frame as f64 / self.request.inputs.fps);
        if let Some(recording) = &self.request.recording {
            request.replay(&recording.lock(), frame);
        }
        request.canvas.tile = self.least_tile();
        request
    }

    /// For a frame whose picture is not wanted.
    pub(super) fn least_tile(&self) -> Option<gl::Rect> {
        self.pipeline().needs_whole_picture().is_none().then(|| gl::Rect { size: UVec2::ONE, ..Default::default() })
    }

    /// Calls `draw`, which draws the frame at `time`, with the checkpoints before it loaded or written.
    pub(super) fn with_checkpoints(
        &mut self,
        time: f64,
        draw: impl FnOnce(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let Some(mut folder) = self.checkpoints.take() else { return draw(self) };
        folder.approach(self.request_at(time).inputs.frame, self)?;
        draw(self)?;
        folder.store_if_due(self)?;
        self.checkpoints = Some(folder);
        Ok(())
    }

    pub(super) fn tell(&mut self, event: Event) -> Result<(), Diagnostic> {
        if (self.watcher)(event) { Ok(()) } else { Err(Diagnostic::error("the export was cancelled")) }
    }

    /// Passes each note to the watcher once. An error is returned instead.
    pub(super) fn note(&mut self, note: Diagnostic) -> Result<(), Diagnostic> {
        match note.is_error() {
            true => Err(note),
            false if self.told.insert(note.clone()) => self.tell(Event::Note(&note)),
            false => Ok(()),
        }
    }

    /// Draws a frame, and gives what `read` makes of it.
    pub fn draw<T>(
        &mut self,
        request: Request,
        read: impl FnOnce(&Frame, &mut Renderer) -> T,
    ) -> Result<T, Diagnostic> {
        self.tell(Event::Began)?;
        let (mut frame, mut simulated) = (self.renderer.begin(request, self.last.take())?, None);
        while !self.renderer.advance(&mut frame)? {
            let now = self.renderer.catching_up(&frame);
            let moved_on = std::mem::replace(&mut simulated, now) != now;
            self.tell(if moved_on { now.map_or(Event::Began, Event::Simulating) } else { Event::Sliced })?;
        }
        self.tell(Event::Drawn(&frame))?;
        frame.notes.iter().try_for_each(|note| self.note(note.clone()))?;
        let outcome = read(self.last.insert(frame), &mut self.renderer);
        // A lost context leaves what was to be read untouched.
        self.gl.check_reset()?;
        Ok(outcome)
    }

    fn debug_result(&mut self, time: f64, query: DebugQuery) -> Result<Option<Arc<DebugResult>>, Diagnostic> {
        let mut request = self.request_at(time);
        request.repeatable = true;
        request.readback.debug_query = Some(query);
        self.draw(request, |frame, _| frame.readback.debug_result.clone())
    }

    /// Makes a query's recordings, and draws no picture. What is wrong with the query is told in the result.
    pub fn capture(&mut self, time: f64, query: DebugQuery) -> Result<Arc<DebugResult>, Diagnostic> {
        Ok(self.debug_result(time, DebugQuery { skips_picture: true, ..query })?.unwrap_or_default())
    }

    pub fn ask(&mut self, time: f64, query: DebugQuery) -> Result<Arc<DebugResult>, Diagnostic> {
        let name = self.pipeline().passes[query.pass].name.clone();
        let result = self.debug_result(time, query)?.filter(|result| result.captured);
        let result = result.ok_or_else(|| {
            Diagnostic::error(format!("the pass `{name}` does not run in this frame; try `--time 0`"))
        })?;
        result.notes.iter().try_for_each(|note| self.note(note.clone()))?;
        Ok(result)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    pub(super) fn check_output(&self, path: &Path) -> Result<(), Diagnostic> {
        match path.canonicalize().is_ok_and(|output| self.inputs.contains(&output)) {
            true => Err(Diagnostic::error("the project reads this file, so it is not replaced; choose another name")
                .in_file(path)),
            false => Ok(()),
        }
    }
}
