//! The screen's format, and the part of the picture that it holds. Tiles and supersampling are set up here.

use glam::{UVec2, Vec2};

use super::built::Pipeline;
use super::draw::Draw;
use crate::gl::{self, Rect};
use crate::graph::Pass;
use crate::project::{Blend, Format};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    /// The part of the picture that the screen holds. `None` for all.
    pub tile: Option<Rect>,
    /// The offset of each pixel's sample from its centre, for supersampling.
    pub shift: Vec2,
    pub format: Format,
    /// Whether it starts transparent rather than black, and holds premultiplied alpha.
    pub transparent: bool,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { tile: None, shift: Vec2::ZERO, format: Format::RGBA8, transparent: false }
    }
}

impl Pipeline {
    /// Whether any state takes its size from the picture's.
    pub fn state_follows_picture(&self) -> bool {
        self.state().any(|resource| self.graph_resources[resource].follows_picture())
    }

    /// The first pass that writes a buffer or an image as it draws on the screen.
    pub(crate) fn screen_pass_writing_storage(&self) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.is_on_screen() && pass.writes_storage)
    }

    /// Why the picture cannot be drawn in tiles, at the place that is the cause.
    pub fn needs_whole_picture(&self) -> Option<(&crate::diagnostic::Span, String)> {
        let target = self.graph_resources.iter().find(|resource| !resource.is_unnamed() && resource.follows_picture());
        target
            .map(|resource| (&resource.place, format!("the target {} takes its size from the picture's", resource.id)))
            .or_else(|| {
                self.screen_pass_writing_storage().map(|pass| {
                    (&pass.place, format!("the pass `{}` writes a buffer or an image as it draws", pass.name))
                })
            })
    }

    /// How far past a tile's edge to draw. A point whose centre lies outside a viewport is dropped whole, and a
    /// wireframe gets an edge where it is clipped.
    pub fn tile_margin(&self) -> UVec2 {
        let is_plain = |draw: &Draw| draw.placed.is_none() && draw.stages.len() <= 2 && !draw.state.wireframe;
        UVec2::splat(if self.draws.iter().all(is_plain) { 0 } else { 128 })
    }
}

impl Draw {
    pub fn set_blending(&self, gl: &gl::Context, pass: &Pass, screen: Canvas, software: bool) {
        match self.state.blend {
            Blend::NONE if pass.is_on_screen() && screen.transparent => gl.set_blending(Some(Blend::PREMULTIPLYING)),
            Blend::NONE if software => gl.set_copying(),
            Blend::NONE => gl.set_blending(None),
            blend => gl.set_blending(Some(blend)),
        }
    }
}
