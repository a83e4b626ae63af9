//! The quad batcher. Sprites, lines and terrain all draw from one small index buffer.

use std::ops::Range;

/// As many as 16 bit indices can reach.
pub const BATCH: u32 = 16_384;
/// A quad's corners go counter-clockwise from its bottom left.
pub const CORNERS: [u32; 6] = [0, 1, 2, 2, 3, 0];

pub fn indices() -> Vec<u16> {
    (0..BATCH).flat_map(|quad| CORNERS.map(|corner| (4 * quad + corner) as u16)).collect()
}

/// Cuts a run into pieces of at most `length`. The last is shortened.
pub fn batches(run: Range<u32>, length: u32) -> impl Iterator<Item = Range<u32>> {
    run.clone().step_by(length as usize).map(move |start| start..start.saturating_add(length).min(run.end))
}
