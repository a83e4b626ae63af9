//! The request for a frame, and the frame that results.

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;

use super::canvas::Canvas;
use super::inspect::{Readback, ReadbackRequest};
use super::pipeline::Pipeline;
use super::plan::Counts;
use crate::diagnostic::Diagnostic;
use crate::gl::Texture;
use crate::graph::Pass;
use crate::input::Inputs;
use crate::mesh::Moment;
use crate::project::Value;

/// Everything that a picture is a function of, besides the frames before it.
#[derive(Clone)]
pub struct Request {
    pub pipeline: Arc<Pipeline>,
    pub inputs: Inputs,
    /// One for each of the pipeline's controls.
    pub values: Arc<[Value]>,
    /// The indices of passes that are switched off.
    pub skipped: Vec<usize>,
    /// The render scale: drawn pixels for each pixel of the picture, along one side.
    pub scale: f32,
    pub canvas: Canvas,
    /// Whether to copy the state first, so that this frame can be drawn again with other values or shaders.
    pub repeatable: bool,
    /// Whether `scale` is lowered only for a quick preview frame.
    pub is_preview: bool,
    pub look: ReadbackRequest,
}

impl Request {
    /// The pipeline as its files describe it, at full scale.
    pub fn untuned(pipeline: Arc<Pipeline>, inputs: Inputs) -> Self {
        let values = pipeline.untuned.clone();
        Self {
            values,
            pipeline,
            inputs,
            skipped: Vec::new(),
            scale: 1.0,
            canvas: Canvas::default(),
            repeatable: false,
            is_preview: false,
            look: ReadbackRequest::default(),
        }
    }

    pub fn moment(&self) -> Moment {
        Moment { time: self.inputs.time, size: self.inputs.size }
    }

    pub fn drawn_size(&self) -> UVec2 {
        // What such a pass writes to a buffer or an image would depend on how many pixels it is given.
        let scale = if self.pipeline.screen_pass_writing_storage().is_some() { 1.0 } else { self.scale };
        (self.canvas.tile.map_or(self.inputs.size, |tile| tile.size).as_vec2() * scale)
            .ceil()
            .as_uvec2()
            .max(UVec2::ONE)
    }
}

pub struct Frame {
    pub request: Request,
    pub picture: Arc<Texture>,
    /// The time spent drawing, without what the driver took to finish compiling, or earlier frames.
    pub draw_time: Duration,
    /// For each pass. One whose targets were up to date drew nothing.
    pub counts: Vec<Counts>,
    /// Each pass's share of `draw_time`, if the frame was drawn in slices.
    pub pass_times: Vec<Duration>,
    /// How many vertex buffers had to be written.
    pub uploads: usize,
    /// What the driver said, and what went wrong with a video or a device.
    pub notes: Vec<Diagnostic>,
    pub sights: Readback,
}

/// A frame slower than this gets a preview at a lower scale, which should take about a fifth of this time.
const SLOW_FRAME: Duration = Duration::from_millis(80);

impl Frame {
    /// The factor on the scale for a preview of a frame like this one. `None` if fewer pixels would not help.
    pub fn preview_scale(&self) -> Option<f32> {
        let pipeline = &self.request.pipeline;
        let by_pixels = |(pass, _): &(&Pass, _)| {
            pass.is_on_screen() && pipeline.draws[pass.draws.clone()].iter().all(|draw| draw.placed.is_none())
        };
        let time: Duration = pipeline.passes.iter().zip(&self.pass_times).filter(by_pixels).map(|(_, time)| time).sum();
        let is_safe = pipeline.screen_pass_writing_storage().is_none();
        let divisor = (5.0 * time.div_duration_f32(SLOW_FRAME)).sqrt().ceil().min(16.0);
        (is_safe && time > SLOW_FRAME && time > self.draw_time / 2).then_some(1.0 / divisor)
    }

    pub(super) fn note(&mut self, note: Diagnostic) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
