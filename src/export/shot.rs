//! Draws one picture of the screen: whole or in tiles, once or as the mean of sub-frames.

use glam::{IVec2, UVec2, Vec2, uvec2};

use super::{Band, Depth, Layout, OfflineRenderer};
use crate::diagnostic::Diagnostic;
use crate::gl::{Limit, Rect};
use crate::render::{Canvas, Request};

pub const MAX_POSTER_SIDE: u32 = 65_535;
const MOST_WHOLE_PIXELS: u64 = 4096 * 4096;
/// A row of tiles is held in memory, so they are low.
const TILE: UVec2 = uvec2(4096, 512);

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub depth: Depth,
    pub transparent: bool,
    /// Samples along each side of a pixel.
    pub supersample: u32,
    /// Moments in a frame, and the share of the frame's time that they span.
    pub blur: u32,
    pub shutter: f64,
    /// The side of the tiles, if the user chose it.
    pub tile: Option<u32>,
}

impl Default for Shot {
    fn default() -> Self {
        Self { depth: Depth::Eight, transparent: false, supersample: 1, blur: 1, shutter: 0.5, tile: None }
    }
}

impl Shot {
    pub fn layout(&self, size: UVec2) -> Layout {
        Layout { size, depth: self.depth, alpha: self.transparent }
    }

    pub(super) fn samples(&self) -> u32 {
        self.supersample.pow(2) * self.blur
    }

    /// Gives `take` each band from the top down, with the share of the picture that is then done.
    pub fn draw(
        &self,
        offline: &mut OfflineRenderer,
        time: f64,
        mut take: impl FnMut(&mut OfflineRenderer, Band, f64) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut plain = offline.request_at(time);
        let (size, tile) = (plain.drawn_size(), self.tile_size(offline)?);
        // Undoing premultiplied alpha needs more than 8 bits where alpha is small.
        let depth = if self.transparent && self.depth == Depth::Eight { Depth::Sixteen } else { self.depth };
        plain.canvas = Canvas { format: depth.format(), transparent: self.transparent, ..Canvas::default() };
        plain.repeatable |= tile != size || self.samples() > 1;
        // The state must reach and leave this frame as it would with no sub-frames.
        let settles = plain.pipeline.keeps_state && self.samples() > 1;
        let settle = |offline: &mut OfflineRenderer| {
            let tile = (tile != size).then_some(Rect { min: IVec2::ZERO, size: tile });
            settles
                .then(|| offline.draw(Request { canvas: Canvas { tile, ..plain.canvas }, ..plain.clone() }, |_, _| ()))
                .transpose()
        };
        settle(offline)?;
        for bottom in (0..size.y).step_by(tile.y as usize).rev() {
            let band = self.band(offline, &plain, bottom, tile)?;
            take(offline, band, 1.0 - f64::from(bottom) / f64::from(size.y))?;
        }
        settle(offline).map(drop)
    }

    pub fn draw_whole(&self, offline: &mut OfflineRenderer, time: f64) -> Result<super::Rows, Diagnostic> {
        let mut bands = Vec::new();
        self.draw(offline, time, |_, band, _| {
            bands.push(band);
            Ok(())
        })?;
        Ok(super::Rows::new(self.layout(offline.request.drawn_size()), bands))
    }

    fn tile_size(&self, offline: &OfflineRenderer) -> Result<UVec2, Diagnostic> {
        let (size, limit) = (offline.request.drawn_size(), offline.gl.limit(Limit::Side));
        let fits = size.max_element() <= limit;
        match (offline.pipeline().needs_whole_picture(), self.tile) {
            (Some((place, reason)), None) if !fits => Err(place.error(format!(
                "{}x{} is past this driver's limit of {limit} pixels a side, and cannot be drawn in tiles, as {reason}",
                size.x, size.y
            ))),
            (Some((place, reason)), Some(_)) => {
                Err(place.error(format!("the picture cannot be drawn in tiles, as {reason}")))
            }
            (Some(_), None) => Ok(size),
            // Derivatives are taken within 2x2 quads, so a tile must not split one.
            (None, Some(side)) => Ok(UVec2::splat(side.next_multiple_of(2)).min(size)),
            (None, None) if fits && size.as_u64vec2().element_product() <= MOST_WHOLE_PIXELS => Ok(size),
            (None, None) => Ok(TILE.min(UVec2::splat(limit / 2)).min(size)),
        }
    }

    /// One row of tiles.
    fn band(
        &self,
        offline: &mut OfflineRenderer,
        plain: &Request,
        bottom: u32,
        tile: UVec2,
    ) -> Result<Band, Diagnostic> {
        let size = plain.drawn_size();
        let (width, height) = (size.x as usize, tile.y.min(size.y - bottom));
        let (pixels, is_direct) = (width * height as usize, self.samples() == 1 && !self.transparent);
        let mut band = Band(vec![0; if is_direct { pixels * self.depth.bytes() } else { 0 }]);
        let (mut sums, mut floats) = (vec![0.0; if is_direct { 0 } else { 4 * pixels }], Vec::<f32>::new());
        for left in (0..size.x).step_by(tile.x as usize) {
            let (corner, kept) = (uvec2(left, bottom), uvec2(tile.x.min(size.x - left), height));
            let margin = plain.pipeline.tile_margin();
            let (min, max) = (corner.saturating_sub(margin), (corner + kept + margin).min(size));
            let drawn = (kept != size).then_some(Rect { min: min.as_ivec2(), size: max - min });
            let part = Rect { min: (corner - min).as_ivec2(), size: kept };
            for sample in 0..self.samples() {
                let mut request = self.sub_frame(plain, sample);
                request.canvas.tile = drawn;
                offline.draw(request, |frame, renderer| {
                    let (picture, start) = (&*frame.picture, left as usize * self.depth.bytes());
                    match self.depth {
                        _ if !is_direct => {
                            floats.resize(4 * kept.x as usize * kept.y as usize, 0.0);
                            renderer.read_into(picture, part, &mut floats, kept.x);
                            for (sums, row) in sums.chunks_mut(4 * width).zip(floats.chunks(4 * kept.x as usize)) {
                                sums[4 * left as usize..].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                            }
                        }
                        Depth::Eight => renderer.read_into::<u8>(
                            picture,
                            part,
                            bytemuck::cast_slice_mut(&mut band.0[start..]),
                            size.x,
                        ),
                        Depth::Sixteen => renderer.read_into::<u16>(
                            picture,
                            part,
                            bytemuck::cast_slice_mut(&mut band.0[start..]),
                            size.x,
                        ),
                        Depth::Float => renderer.read_into(picture, part, &mut band.0[start..], size.x),
                    }
                })?;
            }
        }
        Ok(if is_direct { band } else { self.mean(sums) })
    }

    fn sub_frame(&self, plain: &Request, sample: u32) -> Request {
        let (side, mut request) = (self.supersample, plain.clone());
        let (moment, cell) = (sample / side.pow(2), uvec2(sample % side, sample / side % side));
        request.canvas.shift = ((cell.as_vec2() + 0.5) / side as f32 - Vec2::splat(0.5)) / plain.scale;
        request.inputs = plain.inputs.after(self.shutter * f64::from(moment) / f64::from(self.blur) / plain.inputs.fps);
        request
    }

    /// The screen has premultiplied alpha. An EXR keeps that, and other formats get straight alpha.
    fn mean(&self, mut sums: Vec<f32>) -> Band {
        let (count, straightens) = (self.samples() as f32, self.transparent && self.depth != Depth::Float);
        for [r, g, b, a] in sums.as_chunks_mut().0 {
            let divisor = if straightens && *a > 0.0 { *a } else { count };
            *r /= divisor;
            *g /= divisor;
            *b /= divisor;
            *a /= count;
        }
        Band::of_floats(sums, self.depth)
    }
}
