//! The state machine of a reload. It makes no GL call and starts no thread: each event is a method, which returns
//! the action for the caller to carry out.
//!
//! The rules:
//!
//! 1. Only the newest pipeline is drawn. A build that fails or changes nothing leaves it in place.
//! 2. The last full-resolution frame decides which saves get a preview shader: any save if the frame was slow, else
//!    one that changes only numbers. None does before the first frame, or while the debugger is open.
//! 3. If that frame was slow, a save is first shown at low resolution, and if it was very slow a drag is too, unless
//!    the debugger is open. If the low-resolution frame fails, the full one is drawn and nothing is reported.
//! 4. Precompiling starts after a pipeline's first frame, so that it never delays that frame. Preview shaders are
//!    then replaced by exact ones. An exact pipeline prepares the preview shaders for the next save.
//! 5. A saved pipeline's first frame is due until it is drawn, or until the window turns out to be hidden. Assets
//!    that a program keeps rewriting wait for it.
//! 6. After a GPU reset nothing is drawn until a save builds, since the same shader would reset the GPU again.
//! 7. The pipelines of a worker that a save has [overtaken](super::handover) are never drawn again.
//!
//! Any frame may be abandoned: the renderer's timeline sees to it that no pass advances its state twice.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use glam::UVec2;

use crate::diagnostic::Diagnostic;
use crate::project::DEFAULT_SIZE;
use crate::render::PreviewPolicy;

#[cfg(test)]
mod tests;

/// After a frame that is slower than this, a save is first shown at low resolution.
const SLOW_FOR_SAVE: Duration = Duration::from_millis(12);
/// The same for a drag, which stays at low resolution for as long as it lasts.
const SLOW_FOR_DRAG: Duration = Duration::from_millis(80);
/// What a low-resolution frame should take at most.
const LOW_RESOLUTION_TIME: Duration = Duration::from_millis(16);

/// Tells pipelines apart without keeping them alive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PipelineId(pub usize);

/// What a good build has made.
#[derive(Clone, Copy, Debug)]
pub struct Compiled {
    pub id: PipelineId,
    /// Whether it has no preview shader.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct FrameRequest {
    pub pipeline: PipelineId,
    pub size: UVec2,
    pub is_low_resolution: bool,
    pub is_debugged: bool,
}

/// How the frame that the window wants differs from the last one that it asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameChange {
    pub is_saved: bool,
    /// A tuned value or the held mouse has moved.
    pub is_dragged: bool,
    pub is_debugged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuildAction {
    /// The window already has this outcome.
    Ignore,
    /// Tell the window, and go on drawing the last good pipeline.
    ReportErrors,
    /// Tell the window, and abandon the frames of the last pipeline. With `warm_up`, have the driver prepare the new
    /// one without waiting for the window's request.
    Adopt { warm_up: bool },
}

#[derive(Debug, PartialEq)]
pub enum RequestAction {
    /// In place of any frame that is under way.
    Draw,
    /// The window is about to ask for a newer pipeline.
    Ignore,
    Refuse(Diagnostic),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameAction {
    /// Whether the window gets the frame or its error. If not, it asks again at full resolution.
    pub deliver: bool,
    /// For the newest pipeline.
    pub precompile: Option<Precompile>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precompile {
    pub shaders: Shaders,
    /// Of the picture. A software driver compiles for its size.
    pub size: UVec2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shaders {
    /// Those that replace the preview shaders. [`Reload::precompiled`] follows.
    Exact,
    /// The preview shaders for the next save, and perhaps the variants that draw at low resolution.
    Preview { low_resolution: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PrecompiledAction {
    /// Build the same files with no preview shader, then call [`Reload::exact_built`].
    BuildExact,
    Ignore,
}

#[derive(Clone, Copy, PartialEq)]
enum FirstFrame {
    Due,
    /// It is not drawn yet, but no save is waiting to be seen.
    NotUrgent,
    Done,
}

struct Reset {
    error: Diagnostic,
    /// Of the files that were open. `None` once one has been saved.
    fingerprint: Option<u64>,
}

#[derive(Default)]
pub struct Reload {
    newest: Option<(Compiled, FirstFrame)>,
    under_way: Option<FrameRequest>,
    /// The last full-resolution frame that was drawn.
    measured: Option<FrameRequest>,
    /// The part of that frame's time that a lower scale would shorten, if it was slow.
    slow_time: Option<Duration>,
    policy: PreviewPolicy,
    reset: Option<Reset>,
}

impl Reload {
    /// Another project takes this one's place.
    pub fn opened(&mut self) {
        *self = Self { reset: self.reset.take(), ..Self::default() };
    }

    /// A file was saved, though perhaps with the same content.
    pub fn saved(&mut self) {
        if let Some(reset) = &mut self.reset {
            reset.fingerprint = None;
        }
    }

    /// When the next build may use preview shaders.
    pub fn preview_policy(&self) -> PreviewPolicy {
        self.policy
    }

    /// `changed` says whether the files differ from the last build's. Their `fingerprint` is needed only after a
    /// reset, to notice a save that was made while nothing was watching.
    pub fn built(&mut self, compiled: Option<Compiled>, changed: bool, fingerprint: impl Fn() -> u64) -> BuildAction {
        // A build that fails leaves in place the pipeline that caused the reset.
        let is_replaced = |reset: &mut Reset| compiled.is_some() && reset.fingerprint != Some(fingerprint());
        let resumes = self.reset.take_if(is_replaced).is_some();
        if !changed && !resumes {
            return BuildAction::Ignore;
        }
        let Some(compiled) = compiled else { return BuildAction::ReportErrors };
        self.newest = Some((compiled, FirstFrame::Due));
        BuildAction::Adopt { warm_up: self.reset.is_none() }
    }

    /// The share of the render scale at which to show this change first, if a full frame would be too slow.
    pub fn low_resolution(&self, change: FrameChange) -> Option<f32> {
        let time = self.slow_time?;
        let divisor_to_take = |wanted: Duration| time.div_duration_f32(wanted).sqrt().ceil();
        let divisor = divisor_to_take(LOW_RESOLUTION_TIME).min(16.0);
        if change.is_debugged {
            None
        } else if change.is_saved {
            // The coarse frame is gone in a moment, so it may be coarser still.
            Some(1.0 / divisor.max(divisor_to_take(SLOW_FOR_SAVE / 4).min(5.0)))
        } else {
            (change.is_dragged && time > SLOW_FOR_DRAG).then_some(1.0 / divisor)
        }
    }

    /// Why no shader may run now, in any context.
    pub fn refusal(&self) -> Option<Diagnostic> {
        let error = &self.reset.as_ref()?.error;
        Some(Diagnostic { message: format!("{}, and save to run it again", error.message), ..error.clone() })
    }

    pub fn frame_requested(&mut self, request: FrameRequest) -> RequestAction {
        if self.newest.is_none_or(|(newest, _)| newest.id != request.pipeline) {
            return RequestAction::Ignore;
        }
        if let Some(error) = self.refusal() {
            return RequestAction::Refuse(error);
        }
        self.under_way = Some(request);
        RequestAction::Draw
    }

    /// `pixel_time` is the part of the frame's time that a lower scale would shorten.
    pub fn frame_done(&mut self, pixel_time: Option<Duration>) -> FrameAction {
        if let Some(request) = self.under_way.take()
            && !request.is_low_resolution
        {
            self.measured = Some(request);
            self.slow_time = pixel_time.filter(|&time| time > SLOW_FOR_SAVE);
            self.policy = match self.slow_time {
                // The debugger would have to compile its own shaders twice.
                _ if request.is_debugged => PreviewPolicy::None,
                Some(_) => PreviewPolicy::Always,
                None => PreviewPolicy::Numbers,
            };
        }
        FrameAction { deliver: true, precompile: self.end_first_frame() }
    }

    pub fn frame_failed(&mut self) -> FrameAction {
        let was_low_resolution = self.under_way.take().is_some_and(|request| request.is_low_resolution);
        if was_low_resolution {
            self.slow_time = None;
        }
        FrameAction { deliver: !was_low_resolution, precompile: self.end_first_frame() }
    }

    fn end_first_frame(&mut self) -> Option<Precompile> {
        let (newest, first_frame) = self.newest.as_mut()?;
        if *first_frame == FirstFrame::Done {
            return None;
        }
        *first_frame = FirstFrame::Done;
        let low_resolution = self.policy == PreviewPolicy::Always;
        let shaders = if newest.is_exact { Shaders::Preview { low_resolution } } else { Shaders::Exact };
        Some(Precompile { shaders, size: self.measured.map_or(DEFAULT_SIZE, |request| request.size) })
    }

    pub fn is_first_frame_due(&self) -> bool {
        matches!(self.newest, Some((_, FirstFrame::Due)))
    }

    /// The window has not asked for the frame that is due, so it must be hidden.
    pub fn request_timed_out(&mut self) {
        if let Some((_, first_frame @ FirstFrame::Due)) = &mut self.newest {
            *first_frame = FirstFrame::NotUrgent;
        }
    }

    /// The driver's cache has the exact shaders of this pipeline.
    pub fn precompiled(&self, pipeline: PipelineId) -> PrecompiledAction {
        match self.newest {
            Some((newest, _)) if newest.id == pipeline => PrecompiledAction::BuildExact,
            _ => PrecompiledAction::Ignore,
        }
    }

    pub fn exact_built(&mut self, compiled: Option<Compiled>) -> BuildAction {
        let Some(compiled) = compiled else { return BuildAction::ReportErrors };
        self.newest = Some((compiled, FirstFrame::NotUrgent));
        BuildAction::Adopt { warm_up: false }
    }

    /// A new worker takes the place of one that is stuck in a compile.
    pub fn overtaken(&mut self) {
        self.newest = None;
        self.under_way = None;
    }

    /// The driver has reset the GPU, which ends every pipeline. `fingerprint` is that of the open files.
    pub fn reset(&mut self, error: Diagnostic, fingerprint: Option<u64>) {
        *self = Self { reset: Some(Reset { error, fingerprint }), ..Self::default() };
    }
}

/// The one [`Reload`] of a window's threads. Hold the lock only for one call, never while carrying out an action.
#[derive(Clone, Default)]
pub struct SharedReload(Arc<Mutex<Reload>>);

impl SharedReload {
    pub fn lock(&self) -> MutexGuard<'_, Reload> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
