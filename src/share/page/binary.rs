//! All vertices, texels and samples that no browser could decode from their files, as one deflated stream.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rayon::prelude::*;

/// A longer run is deflated in pieces of this length, on all cores.
const PIECE_LENGTH: usize = 1 << 19;
/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];

#[derive(Default)]
pub struct Binary {
    deflated: Vec<u8>,
    /// Short runs wait here, since they deflate better together.
    waiting: Vec<u8>,
    length: usize,
    /// The start, the length and the stride of each run that is stored as differences.
    pub differences: Vec<[usize; 3]>,
}

impl Binary {
    /// Returns its start. With a `stride`, each byte is stored as its difference from the one so far before it.
    pub fn add(&mut self, run: &[u8], stride: Option<usize>) -> usize {
        let start = self.length.next_multiple_of(4);
        self.waiting.resize(self.waiting.len() + start - self.length, 0);
        self.length = start + run.len();
        self.differences.extend(stride.map(|stride| [start, run.len(), stride]));
        if run.len() <= PIECE_LENGTH {
            self.waiting.extend(piece(run, 0, stride));
        } else {
            self.deflate_waiting();
            let starts = (0..run.len()).into_par_iter().step_by(PIECE_LENGTH);
            let pieces: Vec<_> = starts.map(|start| deflate(&piece(run, start, stride))).collect();
            pieces.iter().for_each(|piece| self.deflated.extend_from_slice(piece));
        }
        start
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.deflate_waiting();
        self.deflated.extend(LAST_BLOCK);
        std::mem::take(&mut self.deflated)
    }

    fn deflate_waiting(&mut self) {
        self.deflated.extend(deflate(&std::mem::take(&mut self.waiting)));
    }
}

/// The piece of a run that begins at `start`, as it is stored.
fn piece(run: &[u8], start: usize, stride: Option<usize>) -> Vec<u8> {
    let mut piece = run[start..run.len().min(start + PIECE_LENGTH)].to_vec();
    if let Some(stride) = stride {
        let unchanged = stride.saturating_sub(start).min(piece.len());
        for (byte, earlier) in piece[unchanged..].iter_mut().zip(&run[start.saturating_sub(stride)..]) {
            *byte = byte.wrapping_sub(*earlier);
        }
    }
    piece
}

/// Its blocks end on a whole byte, and none is marked as the last, so more can follow.
fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.flush()).expect("a vector takes any bytes");
    std::mem::take(encoder.get_mut())
}
