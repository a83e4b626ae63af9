//! Decodes images into a texture's texels.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::container;
use crate::files::Blobs;
use crate::project::{self, Dimension, Sampling, Storage};

/// Decoded pixels may take this much, whatever the driver allows.
pub(super) const MAX_BYTES: u64 = 2 << 30;
/// What infinity becomes in light that is to be summed.
const BRIGHTEST: f32 = 1e6;

/// The type of each of a pixel's four channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    U8,
    /// Turned to linear when it is sampled.
    Srgb8,
    U16,
    F32,
}

impl Format {
    pub fn stored(self) -> project::Format {
        project::Format::rgba([Storage::Unorm8, Storage::Srgb8, Storage::Unorm16, Storage::F32][self as usize])
    }

    pub fn pixel_bytes(self) -> usize {
        self.stored().pixel_bytes()
    }

    pub fn white(self) -> Vec<u8> {
        if self == Self::F32 { bytemuck::bytes_of(&[1.0f32; 4]).into() } else { vec![u8::MAX; self.pixel_bytes()] }
    }
}

#[derive(Clone)]
pub struct Texels {
    pub size: UVec2,
    pub dimension: Dimension,
    /// Faces or layers, one after another in `bytes`.
    pub layers: u32,
    pub format: Format,
    /// RGBA, bottom row first, so that uv (0, 0) is the bottom left.
    pub bytes: Vec<u8>,
    /// The levels after the first, if a file gave them. Otherwise the driver makes them.
    pub mipmaps: Vec<Vec<u8>>,
    pub sampling: Sampling,
    /// The smallest mipmap that may be used.
    pub last_level: u32,
    /// For an image of a model, the file that decodes to exactly these texels. A web page holds that instead.
    pub file: Option<Arc<[u8]>>,
}

/// Texels that are equal only to themselves.
#[derive(Clone)]
pub struct Shared(pub Arc<Texels>);

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub(super) fn damaged(error: impl std::fmt::Display) -> String {
    format!("the image is damaged or not supported ({})", error.to_string().trim())
}

pub(super) fn check_bytes(bytes: u64) -> Result<(), String> {
    if bytes > MAX_BYTES {
        return Err(format!("its pixels take more than the limit of {} MiB", MAX_BYTES >> 20));
    }
    Ok(())
}

/// `pixel_bytes` is for all four channels, which every texture gets.
pub(super) fn check_size(width: u32, height: u32, pixel_bytes: u64, max_side: u32) -> Result<(), String> {
    if width.max(height) > max_side || width.min(height) == 0 {
        return Err(format!("it is {width}x{height}, and the limit here is 1 to {max_side} pixels a side"));
    }
    check_bytes((u64::from(width) * u64::from(height)).saturating_mul(pixel_bytes))
}

/// Decodes an image and turns it as its EXIF data says. `name` is for formats that have no signature.
pub fn decode(bytes: &[u8], name: &Path, max_side: u32) -> Result<DynamicImage, String> {
    let (mut image, orientation) = decode_with_orientation(bytes, name, max_side)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Like [`decode`], but not turned. A model's uvs address the pixels as they are stored.
pub fn decode_as_stored(bytes: &[u8], name: &Path, max_side: u32) -> Result<DynamicImage, String> {
    decode_with_orientation(bytes, name, max_side).map(|(image, _)| image)
}

/// Like [`decode_as_stored`], with the file's own mip levels.
pub fn read_texels(bytes: &[u8], name: &Path, max_side: u32, sampling: Sampling) -> Result<Texels, String> {
    if container::is_ktx_or_dds(bytes) {
        let levels = container::decode_flat(bytes, max_side)?;
        return Ok(Texels::of_levels(levels.into_iter().map(|image| Texels::new(image, sampling, false))));
    }
    Ok(Texels { file: Some(bytes.into()), ..Texels::new(decode_as_stored(bytes, name, max_side)?, sampling, false) })
}

fn decode_with_orientation(bytes: &[u8], name: &Path, max_side: u32) -> Result<(DynamicImage, Orientation), String> {
    if container::is_ktx_or_dds(bytes) {
        return Ok((container::decode_flat(bytes, max_side)?.swap_remove(0), Orientation::NoTransforms));
    }
    let format =
        image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(ImageFormat::from_path(name).ok());
    let format = format
        .filter(ImageFormat::reading_enabled)
        .ok_or("it is not a PNG, JPEG, HDR, EXR, TGA, BMP, GIF, WebP, KTX2 or DDS image")?;
    // The decoder would fill the missing part with grey.
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err("the image is damaged: it is cut short".into());
    }
    if format == ImageFormat::OpenExr {
        return Ok((super::openexr::decode(bytes, max_side)?.into(), Orientation::NoTransforms));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    check_size(width, height, u64::from(4 * color.bytes_per_pixel() / color.channel_count()), max_side)?;
    let orientation = decoder.orientation().map_err(damaged)?;
    Ok((DynamicImage::from_decoder(decoder).map_err(damaged)?, orientation))
}

/// Whether an end marker follows the scan. Segments before it are stepped over, as a thumbnail has its own end.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    // 0xda starts the scan, and 0xff is padding.
    while let [0xff, 0xc0..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

pub fn read(path: &Path, blobs: &mut Blobs, max_side: u32) -> Result<DynamicImage, String> {
    decode(&blobs.read(path).map_err(|error| error.to_string())?, path, max_side)
}

fn to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

impl Texels {
    pub fn white() -> Self {
        Self {
            size: UVec2::ONE,
            dimension: Dimension::Flat,
            layers: 1,
            format: Format::U8,
            bytes: Format::U8.white(),
            mipmaps: Vec::new(),
            sampling: Sampling::default(),
            last_level: 0,
            file: None,
        }
    }

    pub fn new(mut image: DynamicImage, sampling: Sampling, srgb: bool) -> Self {
        image.apply_orientation(Orientation::FlipVertical);
        let (size, color) = (UVec2::new(image.width(), image.height()), image.color());
        let (format, bytes) = match color.bytes_per_pixel() / color.channel_count() {
            1 => (if srgb { Format::Srgb8 } else { Format::U8 }, image.into_rgba8().into_raw()),
            2 if !srgb => (Format::U16, bytemuck::cast_slice(&image.into_rgba16()).into()),
            _ => {
                // GL decodes sRGB only from 8 bits.
                let mut pixels = image.into_rgba32f();
                if srgb {
                    for channel in pixels.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]) {
                        *channel = to_linear(*channel);
                    }
                }
                (Format::F32, bytemuck::cast_slice(&pixels).into())
            }
        };
        Self {
            size,
            dimension: Dimension::Flat,
            layers: 1,
            format,
            bytes,
            mipmaps: Vec::new(),
            sampling,
            last_level: size.max_element().ilog2(),
            file: None,
        }
    }

    pub fn of_texture(mut image: DynamicImage, texture: &project::Texture) -> Self {
        if texture.flip {
            image.apply_orientation(Orientation::FlipVertical);
        }
        Self::new(image, texture.sampling, texture.srgb)
    }

    /// The first level, with the others as its mipmaps.
    pub(super) fn of_levels(mut levels: impl Iterator<Item = Self>) -> Self {
        let mut texels = levels.next().unwrap_or_else(Self::white);
        texels.mipmaps = levels.map(|level| level.bytes).collect();
        if !texels.mipmaps.is_empty() {
            texels.last_level = texels.mipmaps.len() as u32;
        }
        texels
    }

    /// Of all its levels.
    pub fn byte_count(&self) -> u64 {
        std::iter::once(&self.bytes).chain(&self.mipmaps).map(|level| level.len() as u64).sum()
    }

    /// Makes the first level sample as finite light. Integer formats are taken to be sRGB.
    pub fn into_linear(self) -> Self {
        let light: Vec<f32> = match self.format {
            Format::U8 | Format::Srgb8 => return Self { format: Format::Srgb8, ..self },
            Format::U16 => {
                let channels = self.bytes.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes));
                channels.map(|channel| to_linear(f32::from(channel) / 65535.0)).collect()
            }
            Format::F32 => {
                let channels = self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes));
                channels.map(|channel| if channel > 0.0 { channel.min(BRIGHTEST) } else { 0.0 }).collect()
            }
        };
        Self { format: Format::F32, bytes: bytemuck::cast_slice(&light).into(), ..self }
    }

    /// Whether `other` can follow this in one texture.
    pub fn check_alike(&self, other: &Self) -> Result<(), String> {
        let words = |texels: &Self| format!("{}x{} {}", texels.size.x, texels.size.y, texels.format.stored());
        let alike = (self.size, self.format) == (other.size, other.format);
        alike.then_some(()).ok_or_else(|| {
            format!("one image is {}, and the first is {}; they must be alike", words(other), words(self))
        })
    }

    /// The nearest pixel, as a shader would get it.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        self.texel((uv * self.size.as_vec2()).as_uvec2().min(self.size - 1))
    }

    pub fn texel(&self, UVec2 { x, y }: UVec2) -> Vec4 {
        let length = self.format.pixel_bytes();
        let pixel = &self.bytes[(y as usize * self.size.x as usize + x as usize) * length..][..length];
        Vec4::from(std::array::from_fn(|channel| match self.format {
            Format::Srgb8 if channel < 3 => to_linear(f32::from(pixel[channel]) / 255.0),
            Format::U8 | Format::Srgb8 => f32::from(pixel[channel]) / 255.0,
            Format::U16 => f32::from(bytemuck::pod_read_unaligned::<[u16; 4]>(pixel)[channel]) / 65535.0,
            Format::F32 => bytemuck::pod_read_unaligned::<[f32; 4]>(pixel)[channel],
        }))
    }

    /// Its colour from afar, judged by up to 64x64 pixels.
    pub fn mean(&self) -> Vec4 {
        let steps = self.size.min(UVec2::splat(64));
        let places =
            (0..steps.y).flat_map(|y| (0..steps.x).map(move |x| (UVec2::new(x, y).as_vec2() + 0.5) / steps.as_vec2()));
        places.map(|uv| self.sample(uv)).sum::<Vec4>() / steps.element_product() as f32
    }
}
