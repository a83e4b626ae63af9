//! What the panel wants read back from each frame: thumbnails, an inspected image, a buffer's rows, and a pick.

use std::ops::Range;

use glam::Vec2;

use super::inspection::Inspection;
use crate::gl::{Texture, TextureSpec};
use crate::render::{Frame, Picked, Pipeline, ReadbackRequest, Request};

#[derive(Default)]
pub struct Readbacks {
    pub inspection: Option<Inspection>,
    /// The buffer whose table is open, and the rows in view.
    pub rows: Option<(String, Range<usize>)>,
    /// The resources whose thumbnails are in view.
    pub thumbnails: Vec<String>,
    pub picked: Option<Picked>,
    /// The pixel that was clicked, until a frame has told what is there.
    picking: Option<Vec2>,
}

impl Readbacks {
    pub fn request(&self, pipeline: &Pipeline) -> ReadbackRequest {
        let thumbnails = self.thumbnails.iter().filter_map(|name| pipeline.resource_named(name));
        ReadbackRequest {
            thumbnails: thumbnails.filter(|&resource| pipeline.buffer(resource).is_none()).collect(),
            whole: self.inspection.as_ref().and_then(|open| Some((pipeline.resource_named(&open.name)?, open.layer))),
            rows: self.rows.as_ref().and_then(|(name, rows)| Some((pipeline.resource_named(name)?, rows.clone()))),
            pick: self.picking,
            outline: self.picked.clone(),
            ..ReadbackRequest::default()
        }
    }

    /// Forgets an image that is gone, and a pick whose mesh was built anew.
    pub fn reloaded(&mut self, earlier: Option<&Pipeline>, now: &Pipeline) {
        self.inspection
            .take_if(|open| now.resource_named(&open.name).is_none_or(|resource| now.buffer(resource).is_some()));
        let mesh = |pipeline: &Pipeline, name: &str| {
            let placed = pipeline.scene.meshes.iter().find(|placed| placed.name == name)?;
            Some(std::ptr::from_ref(placed.mesh()))
        };
        self.picked
            .take_if(|Picked { mesh: name, .. }| earlier.and_then(|earlier| mesh(earlier, name)) != mesh(now, name));
    }

    /// Has the next frame find what is drawn at this pixel.
    pub fn pick(&mut self, pixel: Vec2, pipeline: Option<&Pipeline>) {
        if pipeline.is_some_and(|pipeline| !pipeline.scene.meshes.is_empty()) {
            self.picking = Some(pixel);
        }
    }

    /// Returns what was picked, if `frame` answers the last click.
    pub fn take_pick(&mut self, frame: &Frame) -> Option<&Picked> {
        self.picking.take_if(|pixel| frame.request.readback.pick == Some(*pixel))?;
        self.picked = frame.readback.picked.clone();
        self.picked.as_ref()
    }

    /// The bits of the inspected image and what it is, if `frame` has them.
    pub fn inspected<'a>(&self, frame: &'a Frame) -> Option<(&'a Texture, TextureSpec)> {
        let name = &self.inspection.as_ref()?.name;
        let Request { pipeline, readback, inputs, values, .. } = &frame.request;
        let (resource, _) = readback.whole.filter(|(resource, _)| pipeline.resources[*resource].name == *name)?;
        frame.readback.whole.as_ref().zip(pipeline.spec(resource, inputs.size, values))
    }
}
