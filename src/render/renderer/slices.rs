//! Cuts a full-screen pass into slices short enough that other drawing gets its turn.

use std::ops::Range;
use std::time::Duration;

use glam::{UVec2, uvec2};

use crate::gl::Rect;

/// Whole bins of a software rasteriser, and enough of them for its threads to share.
const TILE: UVec2 = uvec2(256, 64);
/// The height of a strip, the least that is drawn. Even, so that derivatives see whole quads.
const STRIP: u32 = 4;
const STRIPS_PER_TILE: u32 = TILE.y / STRIP;
pub const STRIP_PIXELS: u32 = TILE.x * STRIP;

/// A target as a list of strips. Tiles come in a scattered order, so that the cost of the first few
/// foretells the rest even when the sky is cheap and the ground is expensive.
pub struct Strips {
    size: UVec2,
    columns: u32,
    tiles: u32,
    stride: u32,
}

impl Strips {
    pub fn new(size: UVec2) -> Self {
        let columns = size.x.div_ceil(TILE.x);
        let tiles = columns * size.y.div_ceil(TILE.y);
        let coprime = |&stride: &u32| (2..=stride).all(|factor| stride % factor != 0 || !tiles.is_multiple_of(factor));
        let stride = ((tiles as f32 * 0.618) as u32..).find(coprime).unwrap_or(1);
        Self { size, columns, tiles, stride }
    }

    pub fn count(&self) -> u32 {
        self.tiles * STRIPS_PER_TILE
    }

    /// The rectangles that these strips cover.
    pub fn rects(&self, strips: Range<u32>) -> impl Iterator<Item = Rect> {
        (strips.start / STRIPS_PER_TILE..strips.end.div_ceil(STRIPS_PER_TILE)).filter_map(move |nth| {
            let tile = nth * self.stride % self.tiles;
            let corner = uvec2(tile % self.columns, tile / self.columns) * TILE;
            let row = |strip: u32| strip.saturating_sub(nth * STRIPS_PER_TILE).min(STRIPS_PER_TILE) * STRIP;
            let min = corner + uvec2(0, row(strips.start));
            let max = (corner + uvec2(TILE.x, row(strips.end))).min(self.size);
            (min.y < max.y).then(|| Rect { min: min.as_ivec2(), size: max - min })
        })
    }
}

/// The `nth` of `count` bands across a target.
pub fn band(size: UVec2, nth: u32, count: u32) -> Rect {
    let row = |nth: u32| (size.y.div_ceil(TILE.y) * nth / count * TILE.y).min(size.y);
    Rect { min: uvec2(0, row(nth)).as_ivec2(), size: uvec2(size.x, row(nth + 1) - row(nth)) }
}

/// Chooses how many strips or calls go into a draw's slices, from the time that earlier ones took.
#[derive(Default)]
pub struct Pacer {
    /// Pieces in the longest slice so far, and the seconds of the slowest recent piece. `None` until the first draw.
    known: Option<(u32, f64)>,
}

impl Pacer {
    /// A short slice predicts little, so slices grow by at most this factor at a time.
    pub const MAX_GROWTH: u32 = 8;
    /// How much of a slow piece's cost is still assumed after each slice, since its neighbours are still to come.
    const MEMORY: f64 = 0.97;

    pub fn next_length(&self, budget: Duration) -> u32 {
        self.known
            .map_or(1, |(last, cost)| ((budget.as_secs_f64() / cost) as u32).min(last.saturating_mul(Self::MAX_GROWTH)))
    }

    pub fn record(&mut self, pieces: u32, took: Duration) {
        let (last, cost) = self.known.unwrap_or_default();
        // A few pieces' time is mostly the fixed cost of a slice, and is soon outweighed.
        let remembered = if pieces > 2 * last { 0.0 } else { cost * Self::MEMORY };
        self.known = Some((pieces.max(last), remembered.max(took.as_secs_f64() / f64::from(pieces))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn slices_grow_to_the_budget_and_stay_short_after_a_dear_one() {
        let mut pacer = Pacer::default();
        let budget = Duration::from_millis(10);
        let mut draw = |microseconds_a_strip: u32| {
            let length = pacer.next_length(budget);
            pacer.record(length, Duration::from_micros(1) * microseconds_a_strip * length);
            length
        };
        assert_eq!([30, 30, 30, 30, 300, 30, 30].map(&mut draw), [1, 8, 64, 333, 333, 33, 34]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn bands_follow_one_another_to_the_top(height in 1..3000u32, count in 1..9u32) {
            let mut reached = 0;
            for Rect { min, size } in (0..count).map(|nth| band(uvec2(5, height), nth, count)) {
                prop_assert_eq!((min, size.x), (glam::ivec2(0, reached as i32), 5));
                reached += size.y;
            }
            prop_assert_eq!(reached, height);
        }

        #[test]
        fn any_slicing_covers_each_pixel_once(width in 1..800u32, height in 1..200u32, length in 1..40u32) {
            let strips = Strips::new(uvec2(width, height));
            let mut times_drawn = vec![0u8; (width * height) as usize];
            for start in (0..strips.count()).step_by(length as usize) {
                for Rect { min, size } in strips.rects(start..(start + length).min(strips.count())) {
                    for y in min.y as u32..min.y as u32 + size.y {
                        times_drawn[(y * width + min.x as u32) as usize..][..size.x as usize].iter_mut().for_each(|count| *count += 1);
                    }
                }
            }
            prop_assert!(times_drawn.iter().all(|&count| count == 1));
        }
    }
}
