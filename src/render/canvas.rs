//! The screen's format, and the part of the picture that it holds. Tiles and supersampling are set up here.

use glam::{DVec2, UVec2, Vec2};

use super::frame::Request;
use super::pipeline::{Pass, Pipeline};
use super::store::Store;
use crate::gl::Rect;
use crate::project::{Extent, Format};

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

impl Store {
    fn follows_picture(&self) -> bool {
        self.target().is_some_and(|target| !matches!(target.extent, Extent::Fixed(_)))
    }
}

/// Marks the passes that a shift moves: those that draw the picture afresh, rather than from one that is shifted
/// already.
pub(super) fn find_shifted(passes: &mut [Pass], stores: &[Store]) {
    let mut shifted = vec![false; stores.len()];
    for pass in passes.iter_mut().filter(|pass| !pass.once) {
        let inherits =
            pass.uses.iter().any(|used| shifted[used.store] && (used.sampled || !pass.outputs.contains(&used.store)));
        let is_picture = |&store: &usize| stores[store].follows_picture() && !stores[store].is_state;
        pass.is_shifted = !inherits && !pass.outputs.is_empty() && pass.outputs.iter().all(is_picture);
        for used in pass.uses.iter().filter(|used| used.access.writes && is_picture(&used.store)) {
            shifted[used.store] |= pass.is_shifted || inherits;
        }
    }
}

impl Pipeline {
    /// Whether any state takes its size from the picture's.
    pub fn state_follows_picture(&self) -> bool {
        self.state().any(|store| self.stores[store].follows_picture())
    }

    /// The first pass that writes a buffer or an image as it draws on the screen.
    pub(super) fn screen_pass_that_stores(&self) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.is_on_screen() && pass.stores_to_memory)
    }

    /// Why the picture cannot be drawn in tiles, at the place that is the cause.
    pub fn needs_whole_picture(&self) -> Option<(&crate::diagnostic::Span, String)> {
        let target = self.stores.iter().find(|store| !store.is_unnamed() && store.follows_picture());
        target
            .map(|store| (&store.place, format!("the target `{}` takes its size from the picture's", store.name)))
            .or_else(|| {
                self.screen_pass_that_stores().map(|pass| {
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
