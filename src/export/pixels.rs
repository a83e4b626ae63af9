//! A picture on its way to an encoder, in bands, so that it never has to be in memory whole.

use std::io;

use glam::UVec2;

use crate::project::{Format, Storage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Eight,
    Sixteen,
    Float,
}

impl Depth {
    /// Of one channel.
    pub fn bytes(self) -> usize {
        1 << self as usize
    }

    pub(super) fn format(self) -> Format {
        Format::rgba([Storage::Unorm8, Storage::Unorm16, Storage::F32][self as usize])
    }

    /// What 1 is stored as.
    pub(super) fn white(self) -> f32 {
        [255.0, 65535.0, 1.0][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub size: UVec2,
    pub depth: Depth,
    /// Whether the fourth channel counts.
    pub alpha: bool,
}

impl Layout {
    pub(super) fn row_bytes(self) -> usize {
        self.size.x as usize * 4 * self.depth.bytes()
    }
}

/// Whole rows of RGBA, the lowest first, as GL gives them. It is kept in words so that it suits any depth.
pub struct Band(pub(super) Vec<u32>);

impl Band {
    pub fn of_bytes(rgba: &[u8]) -> Self {
        Self(bytemuck::pod_collect_to_vec(rgba))
    }

    pub(super) fn of_floats(rgba: Vec<f32>, depth: Depth) -> Self {
        let whole = rgba.iter().map(|value| value * depth.white() + 0.5);
        match depth {
            Depth::Eight => Self::of_bytes(&whole.map(|value| value as u8).collect::<Vec<_>>()),
            Depth::Sixteen => Self(bytemuck::pod_collect_to_vec(&whole.map(|value| value as u16).collect::<Vec<_>>())),
            Depth::Float => Self(bytemuck::cast_vec(rgba)),
        }
    }
}

/// Reads bands, which come from the top down, row by row.
pub struct Rows {
    pub layout: Layout,
    bands: Box<dyn Iterator<Item = Band> + Send>,
    band: Band,
    /// The bytes of `band` that are still to be read.
    unread: usize,
    packed: Vec<u8>,
}

impl Rows {
    pub fn new(layout: Layout, bands: impl IntoIterator<Item = Band, IntoIter: Send + 'static>) -> Self {
        Self { layout, bands: Box::new(bands.into_iter()), band: Band(Vec::new()), unread: 0, packed: Vec::new() }
    }

    fn advance(&mut self) -> io::Result<std::ops::Range<usize>> {
        if self.unread == 0 {
            self.band = Band(Vec::new());
            self.band = self.bands.next().ok_or_else(|| io::Error::other("the picture was not finished"))?;
            self.unread = 4 * self.band.0.len();
        }
        self.unread -= self.layout.row_bytes();
        Ok(self.unread..self.unread + self.layout.row_bytes())
    }

    /// The next row, with whatever alpha was drawn.
    pub fn next_rgba(&mut self) -> io::Result<&mut [u8]> {
        let row = self.advance()?;
        Ok(&mut bytemuck::cast_slice_mut(&mut self.band.0)[row])
    }

    /// The next row, with full alpha unless alpha counts.
    pub fn next_opaque(&mut self) -> io::Result<&mut [u8]> {
        let (Layout { depth, alpha, .. }, row) = (self.layout, self.next_rgba()?);
        match depth {
            _ if alpha => {}
            Depth::Eight => row.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = u8::MAX),
            Depth::Sixteen => row.as_chunks_mut::<8>().0.iter_mut().for_each(|pixel| pixel[6..].fill(u8::MAX)),
            Depth::Float => bytemuck::cast_slice_mut::<_, [f32; 4]>(row).iter_mut().for_each(|pixel| pixel[3] = 1.0),
        }
        Ok(row)
    }

    /// The next row, with no alpha unless that counts.
    pub fn next_packed(&mut self) -> io::Result<&mut [u8]> {
        if self.layout.alpha {
            return self.next_rgba();
        }
        let row = self.advance()?;
        let row = &bytemuck::cast_slice(&self.band.0)[row];
        self.packed.resize(row.len(), 0);
        match self.layout.depth {
            Depth::Eight => pack::<4>(row, &mut self.packed),
            Depth::Sixteen => pack::<8>(row, &mut self.packed),
            Depth::Float => pack::<16>(row, &mut self.packed),
        }
        Ok(&mut self.packed[..row.len() / 4 * 3])
    }

    /// All of it, the top row first, as [`Self::next_opaque`] gives it.
    pub fn into_pixels<T: bytemuck::Pod>(mut self) -> io::Result<Vec<T>> {
        let mut all = Vec::new();
        for _ in 0..self.layout.size.y {
            all.extend_from_slice(bytemuck::cast_slice(self.next_opaque()?));
        }
        Ok(all)
    }
}

/// Each pixel is copied whole, which is quicker, and its alpha is covered by the next.
fn pack<const PIXEL: usize>(rgba: &[u8], rgb: &mut [u8]) {
    for (index, pixel) in rgba.as_chunks::<PIXEL>().0.iter().enumerate() {
        rgb[index * (PIXEL / 4 * 3)..][..PIXEL].copy_from_slice(pixel);
    }
}
