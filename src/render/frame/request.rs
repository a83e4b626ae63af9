//! The request for a frame, and the frame that results.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use glam::{DVec2, UVec2};

use super::readback::{Readback, ReadbackRequest};
use crate::diagnostic::Diagnostic;
use crate::gl::Texture;
use crate::graph::Pass;
use crate::input::{Inputs, SharedRecording};
use crate::mesh::Moment;
use crate::project::Value;
use crate::render::pipeline::{Canvas, Pipeline};
use crate::render::program::Mapping;
use crate::render::scene::{Tracks, ValuesAt};

/// Everything that a picture is a function of, besides the frames before it.
#[derive(Clone)]
pub struct Request {
    pub pipeline: Arc<Pipeline>,
    pub inputs: Inputs,
    /// One for each of the pipeline's controls.
    pub values: Arc<[Value]>,
    /// Keyframes, which take the place of their controls' values.
    pub tracks: Tracks,
    /// Keyframes that are not followed, since a tuned value is held in their place.
    pub held_tracks: Tracks,
    /// The indices of passes that are switched off.
    pub skipped: Vec<usize>,
    /// The inputs of a simulation's earlier frames. With none, those are like this frame's, and get no checkpoints.
    pub recording: Option<SharedRecording>,
    /// The render scale: drawn pixels for each pixel of the picture, along one side.
    pub scale: f32,
    pub canvas: Canvas,
    /// Whether to copy the state first, so that this frame can be drawn again with other values or shaders.
    pub repeatable: bool,
    /// Whether `scale` is lowered only for the first frame after a save or a drag.
    pub is_low_resolution: bool,
    pub readback: ReadbackRequest,
}

impl Request {
    /// The pipeline as its files describe it, at full scale.
    pub fn untuned(pipeline: Arc<Pipeline>, inputs: Inputs) -> Self {
        // A new empty one would be an allocation in every frame.
        static NO_TRACKS: LazyLock<Tracks> = LazyLock::new(Tracks::default);
        let values = pipeline.untuned.clone();
        Self {
            values,
            tracks: pipeline.tracks.clone(),
            held_tracks: NO_TRACKS.clone(),
            pipeline,
            inputs,
            skipped: Vec::new(),
            recording: None,
            scale: 1.0,
            canvas: Canvas::default(),
            repeatable: false,
            is_low_resolution: false,
            readback: ReadbackRequest::default(),
        }
    }

    /// Where a pass draws in the picture. `None` if the drawn pixels are exactly those of the picture.
    pub(crate) fn mapping(&self, pass: &Pass) -> Option<Mapping> {
        let picture = self.inputs.size;
        let Canvas { tile, shift, .. } = self.canvas;
        let whole = self.pipeline.size_of(pass, picture, &self.values).as_dvec2();
        // The shift is limited to half a pixel of the target, or its edge would not be drawn.
        let corner =
            if pass.is_shifted { shift.as_dvec2() * (whole / picture.as_dvec2()).min(DVec2::ONE) } else { DVec2::ZERO };
        let mut mapping = Mapping { whole, corner, covered: whole, drawn: whole };
        if pass.is_on_screen() {
            mapping.drawn = self.drawn_size().as_dvec2();
            if let Some(tile) = tile {
                mapping.corner = corner + tile.min.as_dvec2();
                mapping.covered = tile.size.as_dvec2();
            }
        }
        (mapping.moves_vertices() || mapping.drawn != whole).then_some(mapping)
    }

    pub fn values_at(&self, time: f64) -> ValuesAt<'_> {
        ValuesAt { values: &self.values, tracks: &self.tracks, time }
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
    pub readback: Readback,
}

impl Frame {
    /// The part of `draw_time` that a lower scale would shorten. `None` if that is not most of it.
    pub fn pixel_time(&self) -> Option<Duration> {
        let pipeline = &self.request.pipeline;
        let by_pixels = |pass: &Pass| {
            pass.is_on_screen() && pipeline.draws[pass.draws.clone()].iter().all(|draw| draw.placed.is_none())
        };
        // A frame that was drawn in one slice has no times for its passes.
        let time: Duration = if pipeline.passes.iter().all(by_pixels) {
            self.draw_time
        } else {
            pipeline.passes.iter().zip(&self.pass_times).filter(|(pass, _)| by_pixels(pass)).map(|(_, time)| time).sum()
        };
        (pipeline.screen_pass_writing_storage().is_none() && time > self.draw_time / 2).then_some(time)
    }

    pub(crate) fn note(&mut self, note: Diagnostic) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// What a pass drew in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub draw_calls: usize,
    pub triangles: usize,
}
