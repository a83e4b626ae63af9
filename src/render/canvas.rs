//! The screen's format, and the part of the picture that it holds. Tiles and supersampling are set up here.

use glam::{DVec2, UVec2, Vec2};

use super::frame::Request;
use super::pipeline::Pipeline;
use crate::gl::Rect;
use crate::graph::Pass;
use crate::project::Format;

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

/// The part of its picture that a pass's drawn pixels cover.
#[derive(Clone, Copy)]
pub struct Mapping {
    whole: DVec2,
    corner: DVec2,
    covered: DVec2,
    drawn: DVec2,
}

impl Mapping {
    /// `None` if the drawn pixels are exactly those of the picture.
    pub fn of(request: &Request, pass: &Pass) -> Option<Self> {
        let picture = request.inputs.size;
        let Canvas { tile, shift, .. } = request.canvas;
        let whole = request.pipeline.size_of(pass, picture, &request.values).as_dvec2();
        // The shift is limited to half a pixel of the target, or its edge would not be drawn.
        let corner =
            if pass.is_shifted { shift.as_dvec2() * (whole / picture.as_dvec2()).min(DVec2::ONE) } else { DVec2::ZERO };
        let mut mapping = Self { whole, corner, covered: whole, drawn: whole };
        if pass.is_on_screen() {
            mapping.drawn = request.drawn_size().as_dvec2();
            if let Some(tile) = tile {
                mapping.corner = corner + tile.min.as_dvec2();
                mapping.covered = tile.size.as_dvec2();
            }
        }
        (mapping.moves_vertices() || mapping.drawn != whole).then_some(mapping)
    }

    pub fn moves_vertices(self) -> bool {
        self.corner != DVec2::ZERO || self.covered != self.whole
    }

    pub fn to_picture(self, from_top: bool) -> [f64; 4] {
        let scale = self.covered / self.drawn;
        let above = self.whole.y - self.corner.y - self.covered.y;
        [scale.x, scale.y, self.corner.x, if from_top { above } else { self.corner.y }]
    }

    pub fn to_part(self) -> [f64; 4] {
        let scale = self.whole / self.covered;
        let offset = (self.whole - 2.0 * self.corner) / self.covered - 1.0;
        [scale.x, scale.y, offset.x, offset.y]
    }
}

impl Pipeline {
    /// Whether any state takes its size from the picture's.
    pub fn state_follows_picture(&self) -> bool {
        self.state().any(|resource| self.graph_resources[resource].follows_picture())
    }

    /// The first pass that writes a buffer or an image as it draws on the screen.
    pub(super) fn screen_pass_writing_storage(&self) -> Option<&Pass> {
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
        let is_plain =
            |draw: &super::pipeline::Draw| draw.placed.is_none() && draw.stages.len() <= 2 && !draw.state.wireframe;
        UVec2::splat(if self.draws.iter().all(is_plain) { 0 } else { 128 })
    }
}
