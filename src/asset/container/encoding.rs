//! The pixel formats that KTX2 and DDS share.

use bytemuck::{Pod, pod_read_unaligned};
use glam::UVec2;
use half::f16;
use image::{DynamicImage, ImageBuffer, Rgba, Rgba32FImage, RgbaImage};
use rayon::prelude::*;

use super::cut_short;

/// As on a GPU, missing colours read 0 and missing alpha reads 1.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// A word of this many bytes, with the bit masks of red, green, blue and alpha.
    Packed(usize, [u32; 4]),
    /// This many channels, one after another.
    Channels(usize, Channel),
    R11G11B10,
    Rgb9E5,
    Bc1 {
        has_alpha: bool,
    },
    Bc2,
    Bc3,
    Bc4 {
        is_signed: bool,
    },
    Bc5 {
        is_signed: bool,
    },
    Bc6 {
        is_signed: bool,
    },
    Bc7,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Snorm8,
    Snorm16,
    Unorm16,
    F16,
    F32,
}

impl Channel {
    fn bytes(self) -> usize {
        match self {
            Self::Snorm8 => 1,
            Self::Snorm16 | Self::Unorm16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f32 {
        match self {
            Self::Snorm8 => (f32::from(bytes[0] as i8) / 127.0).max(-1.0),
            Self::Snorm16 => (f32::from(pod_read_unaligned::<i16>(bytes)) / 32767.0).max(-1.0),
            Self::Unorm16 => f32::from(pod_read_unaligned::<u16>(bytes)) / 65535.0,
            Self::F16 => f16::from_bits(pod_read_unaligned(bytes)).to_f32(),
            Self::F32 => pod_read_unaligned(bytes),
        }
    }
}

impl Encoding {
    pub const R8: Self = Self::Packed(1, [0xff, 0, 0, 0]);
    pub const RG8: Self = Self::Packed(2, [0xff, 0xff00, 0, 0]);
    pub const RGBA8: Self = Self::Packed(4, [0xff, 0xff00, 0xff_0000, 0xff00_0000]);
    pub const BGRA8: Self = Self::Packed(4, [0xff_0000, 0xff00, 0xff, 0xff00_0000]);
    pub const RGB10_A2: Self = Self::Packed(4, [0x3ff, 0x3ff << 10, 0x3ff << 20, 3 << 30]);
    pub const RGB565: Self = Self::Packed(2, [0xf800, 0x7e0, 0x1f, 0]);
    pub const ARGB1555: Self = Self::Packed(2, [0x7c00, 0x3e0, 0x1f, 0x8000]);

    pub fn is_hdr(self) -> bool {
        use Channel::{F16, F32};
        matches!(self, Self::Channels(_, F16 | F32) | Self::R11G11B10 | Self::Rgb9E5 | Self::Bc6 { .. })
    }

    /// Whether 8 bits a channel hold it. All else is decoded to floats.
    fn fits_bytes(self) -> bool {
        match self {
            Self::Packed(_, masks) => masks.iter().all(|mask| mask.count_ones() <= 8),
            Self::Bc1 { .. } | Self::Bc2 | Self::Bc3 | Self::Bc7 => true,
            Self::Bc4 { is_signed } | Self::Bc5 { is_signed } => !is_signed,
            _ => false,
        }
    }

    pub fn decoded_pixel_bytes(self) -> u64 {
        if self.fits_bytes() { 4 } else { 16 }
    }

    /// The side of a block in pixels, and its bytes.
    fn block(self) -> (u32, usize) {
        match self {
            Self::Packed(bytes, _) => (1, bytes),
            Self::Channels(count, channel) => (1, count * channel.bytes()),
            Self::R11G11B10 | Self::Rgb9E5 => (1, 4),
            Self::Bc1 { .. } | Self::Bc4 { .. } => (4, 8),
            _ => (4, 16),
        }
    }

    /// Decodes the image at the start of `data`, and moves past it.
    pub fn take(self, data: &mut &[u8], size: UVec2) -> Result<DynamicImage, String> {
        let (side, block_bytes) = self.block();
        let length = size.x.div_ceil(side) as usize * size.y.div_ceil(side) as usize * block_bytes;
        let stored = data.split_off(..length).ok_or_else(cut_short)?;
        Ok(if self.fits_bytes() {
            let image: RgbaImage = self.blocks(stored, size, |block, pixels| self.to_bytes(block, pixels));
            image.into()
        } else {
            let image: Rgba32FImage = self.blocks(stored, size, |block, pixels| self.to_floats(block, pixels));
            image.into()
        })
    }

    /// `decode` fills in a block's pixels, row by row.
    fn blocks<T: Pod + Send>(
        self,
        stored: &[u8],
        size: UVec2,
        decode: impl Fn(&[u8], &mut [[T; 4]; 16]) + Sync,
    ) -> ImageBuffer<Rgba<T>, Vec<T>>
    where
        Rgba<T>: image::Pixel<Subpixel = T>,
    {
        let (side, block_bytes) = self.block();
        let (side, width) = (side as usize, size.x as usize);
        let mut pixels = vec![[T::zeroed(); 4]; width * size.y as usize];
        let stored_rows = stored.par_chunks(width.div_ceil(side) * block_bytes);
        pixels.par_chunks_mut(width * side).zip(stored_rows).for_each(|(rows, stored)| {
            let mut decoded = [[T::zeroed(); 4]; 16];
            for (block, left) in stored.chunks(block_bytes).zip((0..).step_by(side)) {
                decode(block, &mut decoded);
                let columns = side.min(width - left);
                for (row, decoded) in rows.chunks_mut(width).zip(decoded.chunks(4)) {
                    row[left..left + columns].copy_from_slice(&decoded[..columns]);
                }
            }
        });
        ImageBuffer::from_raw(size.x, size.y, pixels.into_flattened()).expect("there is a pixel for each place")
    }

    fn to_bytes(self, block: &[u8], pixels: &mut [[u8; 4]; 16]) {
        const PITCH: usize = 16;
        match self {
            Self::Packed(_, masks) => pixels[0] = unpack(block, masks).map(|share| (share * 255.0 + 0.5) as u8),
            Self::Bc1 { has_alpha } => {
                bcdec_rs::bc1(block, pixels.as_flattened_mut(), PITCH);
                if !has_alpha {
                    pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
                }
            }
            Self::Bc2 => bcdec_rs::bc2(block, pixels.as_flattened_mut(), PITCH),
            Self::Bc3 => bcdec_rs::bc3(block, pixels.as_flattened_mut(), PITCH),
            Self::Bc7 => bcdec_rs::bc7(block, pixels.as_flattened_mut(), PITCH),
            _ => split_channels(block, pixels, u8::MAX, |block, values| bcdec_rs::bc4(block, values, 4, false)),
        }
    }

    fn to_floats(self, block: &[u8], pixels: &mut [[f32; 4]; 16]) {
        match self {
            Self::Packed(_, masks) => pixels[0] = unpack(block, masks),
            Self::Channels(_, channel) => {
                pixels[0] = [0.0, 0.0, 0.0, 1.0];
                for (value, bytes) in pixels[0].iter_mut().zip(block.chunks(channel.bytes())) {
                    *value = channel.read(bytes);
                }
            }
            Self::R11G11B10 => {
                // Each is a half float with no sign and a shorter mantissa.
                let word: u32 = pod_read_unaligned(block);
                let halves = [(word & 0x7ff) << 4, (word >> 11 & 0x7ff) << 4, (word >> 22) << 5];
                let [red, green, blue] = halves.map(|bits| f16::from_bits(bits as u16).to_f32());
                pixels[0] = [red, green, blue, 1.0];
            }
            Self::Rgb9E5 => {
                let word: u32 = pod_read_unaligned(block);
                let unit = 2f32.powi((word >> 27) as i32 - 24);
                let [red, green, blue] = [0, 9, 18].map(|shift| (word >> shift & 0x1ff) as f32 * unit);
                pixels[0] = [red, green, blue, 1.0];
            }
            Self::Bc6 { is_signed } => {
                let mut colors = [[0.0; 3]; 16];
                bcdec_rs::bc6h_float(block, colors.as_flattened_mut(), 12, is_signed);
                *pixels = colors.map(|[red, green, blue]| [red, green, blue, 1.0]);
            }
            _ => split_channels(block, pixels, 1.0, |block, values| bcdec_rs::bc4_float(block, values, 4, true)),
        }
    }
}

fn unpack(bytes: &[u8], masks: [u32; 4]) -> [f32; 4] {
    let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let mut pixel = [0.0, 0.0, 0.0, 1.0];
    for (value, mask) in pixel.iter_mut().zip(masks).filter(|(_, mask)| *mask != 0) {
        *value = (word & mask) as f32 / mask as f32;
    }
    pixel
}

/// BC4 is one block of eight bytes for red. BC5 adds one for green.
fn split_channels<T: Pod>(block: &[u8], pixels: &mut [[T; 4]; 16], one: T, decode: impl Fn(&[u8], &mut [T])) {
    *pixels = [[T::zeroed(), T::zeroed(), T::zeroed(), one]; 16];
    for (channel, block) in block.chunks(8).enumerate() {
        let mut values = [T::zeroed(); 16];
        decode(block, &mut values);
        pixels.iter_mut().zip(values).for_each(|(pixel, value)| pixel[channel] = value);
    }
}
