//! Maps drawn pixels to those of the picture, for render scale, tiles and supersampling.

use glam::DVec2;

/// The part of its picture that a pass's drawn pixels cover.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub whole: DVec2,
    pub corner: DVec2,
    pub covered: DVec2,
    pub drawn: DVec2,
}

impl Mapping {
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
