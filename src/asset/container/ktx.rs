//! KTX2 files, with Basis Universal and Zstandard.

use std::borrow::Cow;
use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::uvec2;
use image::{DynamicImage, ImageBuffer, Pixel, Primitive, Rgba};
use ktx2::{Format, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme};
use rayon::prelude::*;

use super::encoding::{Channel, Encoding};
use super::{Layout, Levels, cut_short, extent, unsupported};
use crate::asset::texels::damaged;
use crate::project::Dimension;

/// Version 1 starts the same, and is refused by name.
pub const SIGNATURE: &[u8] = b"\xabKTX ";

/// Where the pixels come from.
enum Source<'a> {
    Plain(Encoding),
    /// Basis Universal's formats, and ASTC.
    Transcoded(Box<Transcoder<'a>>),
}

impl<'a> Source<'a> {
    fn of(bytes: &'a [u8], header: &Header) -> Result<Self, String> {
        if let Some(encoding) = header.format.and_then(encoding) {
            return Ok(Self::Plain(encoding));
        }
        match (Transcoder::new(bytes), header.format) {
            (Ok(transcoder), _) => Ok(Self::Transcoded(transcoder.into())),
            (Err(_), Some(format)) => Err(unsupported(format)),
            (Err(_), None) if header.pixel_depth > 0 => Err("volumes in Basis Universal are not supported".into()),
            (Err(_), None) => Err(damaged("its Basis Universal data cannot be read")),
        }
    }

    /// Of the bytes that the file or the transcoder gives.
    fn encoding(&self) -> Encoding {
        match self {
            Self::Plain(encoding) => *encoding,
            Self::Transcoded(transcoder) if transcoder.supports(TargetFormat::Rgba32) => Encoding::RGBA8,
            Self::Transcoded(_) => Encoding::Channels(4, Channel::F16),
        }
    }
}

/// The library's whole reader is not used, as it panics on some damaged format descriptors.
fn header(bytes: &[u8]) -> Result<Header, String> {
    if bytes.starts_with(b"\xabKTX 11") {
        return Err("it is a KTX file of version 1; convert it with `ktx2ktx2`".into());
    }
    Header::from_bytes(bytes.first_chunk().ok_or_else(cut_short)?).map_err(damaged)
}

fn section(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8], String> {
    bytes.get(offset as usize..).and_then(|rest| rest.get(..length as usize)).ok_or_else(cut_short)
}

/// Where the file says where this level is.
fn index_place(level: u32) -> usize {
    Header::LENGTH + level as usize * LevelIndex::LENGTH
}

fn stored_level(bytes: &[u8], level: u32) -> Result<&[u8], String> {
    let entry = bytes.get(index_place(level)..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
    let index = LevelIndex::from_bytes(entry);
    section(bytes, index.byte_offset, index.byte_length)
}

pub fn layout(bytes: &[u8]) -> Result<Layout, String> {
    let header = header(bytes)?;
    let size = uvec2(header.pixel_width, header.pixel_height.max(1));
    let (size, dimension) = extent(size, header.pixel_depth, header.layer_count, header.face_count == 6)?;
    let encoding = Source::of(bytes, &header)?.encoding();
    Ok(Layout {
        size,
        dimension,
        levels: header.level_count.max(1),
        is_hdr: encoding.is_hdr(),
        pixel_bytes: encoding.decoded_pixel_bytes(),
    })
}

pub fn levels(bytes: &[u8], layout: &Layout) -> Result<Levels, String> {
    let bytes = inflated(bytes, layout)?;
    let header = header(&bytes)?;
    let source = Source::of(&bytes, &header)?;
    let encoding = source.encoding();
    let mut levels = Levels::new();
    for level in 0..layout.levels {
        let size = layout.level_size(level);
        let mut data = stored_level(&bytes, level)?;
        let images: Result<_, String> = match &source {
            Source::Plain(_) => (0..size.z).map(|_| encoding.take(&mut data, size.truncate())).collect(),
            Source::Transcoded(transcoder) => {
                let target = if encoding.is_hdr() { TargetFormat::RgbaHalf } else { TargetFormat::Rgba32 };
                let image = |index| {
                    let (layer, face) = if layout.dimension == Dimension::Cube { (0, index) } else { (index, 0) };
                    let pixels = transcoder.transcode_image(level, layer, face, target, DecodeFlags::NONE);
                    let pixels = pixels.map_err(|_| damaged("its compressed pixels cannot be read"))?;
                    encoding.take(&mut &pixels[..], size.truncate())
                };
                (0..size.z).into_par_iter().map(image).collect()
            }
        };
        levels.push(images?);
    }
    let keys = section(&bytes, header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?;
    for (key, value) in KeyValueDataIterator::new(keys) {
        let images = levels.iter_mut().flatten();
        match (key, value) {
            ("KTXorientation", [_, b'u', ..]) => images.for_each(|image| *image = image.flipv()),
            ("KTXswizzle", &[r, g, b, a, ..]) => images.for_each(|image| swizzle(image, [r, g, b, a])),
            _ => {}
        }
    }
    Ok(levels)
}

/// The same file without Zstandard. The transcoder would inflate a whole level again for each layer.
fn inflated<'a>(bytes: &'a [u8], layout: &Layout) -> Result<Cow<'a, [u8]>, String> {
    let header = header(bytes)?;
    match header.supercompression_scheme {
        Some(SupercompressionScheme::Zstandard) => {}
        Some(scheme @ SupercompressionScheme::ZLIB) => {
            return Err(format!("it is compressed with {scheme:?}, which is not supported; use Zstandard"));
        }
        _ => return Ok(bytes.into()),
    }
    let mut file = bytes.to_vec();
    let header = Header { supercompression_scheme: None, ..header };
    file[..Header::LENGTH].copy_from_slice(&header.as_bytes());
    for level in 0..layout.levels {
        // No format takes more than its decoded pixels, but for the padding of its blocks.
        let size = layout.level_size(level).as_u64vec3();
        let most = size.x.next_multiple_of(4) * size.y.next_multiple_of(4) * size.z * layout.pixel_bytes;
        let byte_offset = file.len() as u64;
        let decoder = ruzstd::StreamingDecoder::new(stored_level(bytes, level)?).map_err(damaged)?;
        let byte_length = decoder.take(most).read_to_end(&mut file).map_err(damaged)? as u64;
        let index = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length };
        file[index_place(level)..][..LevelIndex::LENGTH].copy_from_slice(&index.as_bytes());
    }
    Ok(file.into())
}

/// Each letter of `order` is a channel, `0` or `1`.
fn swizzle(image: &mut DynamicImage, order: [u8; 4]) {
    fn apply<T: Primitive>(image: &mut ImageBuffer<Rgba<T>, Vec<T>>, order: [u8; 4])
    where
        Rgba<T>: Pixel<Subpixel = T>,
    {
        let places = order.map(|letter| b"rgba0".iter().position(|&known| known == letter).unwrap_or(5));
        for pixel in image.pixels_mut() {
            let [red, green, blue, alpha] = pixel.0;
            pixel.0 = places.map(|place| [red, green, blue, alpha, T::DEFAULT_MIN_VALUE, T::DEFAULT_MAX_VALUE][place]);
        }
    }
    if let Some(bytes) = image.as_mut_rgba8() {
        apply(bytes, order);
    } else if let Some(floats) = image.as_mut_rgba32f() {
        apply(floats, order);
    }
}

fn encoding(format: Format) -> Option<Encoding> {
    use Format as F;
    Some(match format {
        F::R8_UNORM | F::R8_SRGB => Encoding::R8,
        F::R8G8_UNORM | F::R8G8_SRGB => Encoding::RG8,
        F::R8G8B8_UNORM | F::R8G8B8_SRGB => Encoding::Packed(3, [0xff, 0xff00, 0xff_0000, 0]),
        F::B8G8R8_UNORM | F::B8G8R8_SRGB => Encoding::Packed(3, [0xff_0000, 0xff00, 0xff, 0]),
        F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB => Encoding::RGBA8,
        F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB => Encoding::BGRA8,
        F::A2B10G10R10_UNORM_PACK32 => Encoding::RGB10_A2,
        F::R5G6B5_UNORM_PACK16 => Encoding::RGB565,
        F::A1R5G5B5_UNORM_PACK16 => Encoding::ARGB1555,
        F::R4G4B4A4_UNORM_PACK16 => Encoding::Packed(2, [0xf000, 0xf00, 0xf0, 0xf]),
        F::R8_SNORM => Encoding::Channels(1, Channel::Snorm8),
        F::R8G8_SNORM => Encoding::Channels(2, Channel::Snorm8),
        F::R8G8B8A8_SNORM => Encoding::Channels(4, Channel::Snorm8),
        F::R16_SNORM => Encoding::Channels(1, Channel::Snorm16),
        F::R16G16_SNORM => Encoding::Channels(2, Channel::Snorm16),
        F::R16G16B16A16_SNORM => Encoding::Channels(4, Channel::Snorm16),
        F::R16_UNORM => Encoding::Channels(1, Channel::Unorm16),
        F::R16G16_UNORM => Encoding::Channels(2, Channel::Unorm16),
        F::R16G16B16_UNORM => Encoding::Channels(3, Channel::Unorm16),
        F::R16G16B16A16_UNORM => Encoding::Channels(4, Channel::Unorm16),
        F::R16_SFLOAT => Encoding::Channels(1, Channel::F16),
        F::R16G16_SFLOAT => Encoding::Channels(2, Channel::F16),
        F::R16G16B16_SFLOAT => Encoding::Channels(3, Channel::F16),
        F::R16G16B16A16_SFLOAT => Encoding::Channels(4, Channel::F16),
        F::R32_SFLOAT => Encoding::Channels(1, Channel::F32),
        F::R32G32_SFLOAT => Encoding::Channels(2, Channel::F32),
        F::R32G32B32_SFLOAT => Encoding::Channels(3, Channel::F32),
        F::R32G32B32A32_SFLOAT => Encoding::Channels(4, Channel::F32),
        F::B10G11R11_UFLOAT_PACK32 => Encoding::R11G11B10,
        F::E5B9G9R9_UFLOAT_PACK32 => Encoding::Rgb9E5,
        F::BC1_RGB_UNORM_BLOCK | F::BC1_RGB_SRGB_BLOCK => Encoding::Bc1 { has_alpha: false },
        F::BC1_RGBA_UNORM_BLOCK | F::BC1_RGBA_SRGB_BLOCK => Encoding::Bc1 { has_alpha: true },
        F::BC2_UNORM_BLOCK | F::BC2_SRGB_BLOCK => Encoding::Bc2,
        F::BC3_UNORM_BLOCK | F::BC3_SRGB_BLOCK => Encoding::Bc3,
        F::BC4_UNORM_BLOCK | F::BC4_SNORM_BLOCK => Encoding::Bc4 { is_signed: format == F::BC4_SNORM_BLOCK },
        F::BC5_UNORM_BLOCK | F::BC5_SNORM_BLOCK => Encoding::Bc5 { is_signed: format == F::BC5_SNORM_BLOCK },
        F::BC6H_UFLOAT_BLOCK | F::BC6H_SFLOAT_BLOCK => Encoding::Bc6 { is_signed: format == F::BC6H_SFLOAT_BLOCK },
        F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK => Encoding::Bc7,
        _ => return None,
    })
}
