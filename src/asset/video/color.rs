//! Turns a video's samples into the colours that a player shows on an sRGB screen.

use glam::{Mat3, UVec2, Vec3, vec3};
use image::{DynamicImage, ImageBuffer, Rgba, RgbaImage};
use rayon::prelude::*;
use serde::Deserialize;

/// In ffprobe's words. Each is empty if it is not known.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tags {
    pix_fmt: String,
    color_range: String,
    color_space: String,
    color_transfer: String,
    color_primaries: String,
}

/// ffmpeg's name for a YCbCr matrix, and the weights of red and blue in luma.
type Matrix = (&'static str, f32, f32);

/// What ffmpeg is asked for.
#[derive(Clone, Copy, PartialEq)]
enum Samples {
    Rgba8,
    Rgba16,
    /// 16-bit planes, with this many significant bits at the top. ffmpeg's own conversion to 16-bit RGB never reaches
    /// white.
    Yuva16(u32),
}

#[derive(Clone, Copy, PartialEq)]
enum Transfer {
    Gamma,
    Pq,
    Hlg,
}

/// From a wide gamut or a high dynamic range to the screen's.
struct ToScreen {
    transfer: Transfer,
    gamut: Mat3,
    /// The light of each 16-bit value.
    light: Vec<f32>,
    /// The 16-bit value of each light, by its square root.
    encoded: Vec<u16>,
}

pub struct Color {
    samples: Samples,
    matrix: Matrix,
    is_full_range: bool,
    to_screen: Option<ToScreen>,
    /// Whether it is 8-bit 4:2:0 in the screen's gamut, which every browser plays.
    pub is_common: bool,
}

/// BT.1886's.
const GAMMA: f32 = 2.4;
/// The white of a page in an HDR video, as BT.2408 has it.
const WHITE_NITS: f32 = 203.0;
/// HDR's light is kept as it is up to this share of white, and compressed above.
const KNEE: f32 = 0.75;
const MOST: f32 = u16::MAX as f32;

/// From linear light with these primaries to BT.709's. Each line is where one primary goes.
fn gamut(primaries: &str) -> Option<Mat3> {
    let columns = match primaries {
        "bt2020" => [[1.6605, -0.1246, -0.0182], [-0.5876, 1.1329, -0.1006], [-0.0728, -0.0083, 1.1187]],
        // Display P3.
        "smpte432" => [[1.2249, -0.0421, -0.0196], [-0.2249, 1.0421, -0.0786], [0.0, 0.0, 1.0982]],
        _ => return None,
    };
    Some(Mat3::from_cols_array_2d(&columns))
}

impl Transfer {
    /// The curves are those of BT.2100. The light is 1 at white, but HLG's is the scene's, and 1 at its peak.
    fn light(self, value: f32) -> f32 {
        match self {
            Self::Gamma => value.powf(GAMMA),
            Self::Pq => {
                let root = value.powf(32.0 / 2523.0);
                let share = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
                10_000.0 * share.powf(16384.0 / 2610.0) / WHITE_NITS
            }
            Self::Hlg if value <= 0.5 => value * value / 3.0,
            Self::Hlg => (((value - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
        }
    }
}

impl ToScreen {
    fn of(tags: &Tags) -> Option<Self> {
        let transfer = match &*tags.color_transfer {
            "smpte2084" => Transfer::Pq,
            "arib-std-b67" => Transfer::Hlg,
            _ => Transfer::Gamma,
        };
        let gamut = gamut(&tags.color_primaries);
        if transfer == Transfer::Gamma && gamut.is_none() {
            return None;
        }
        let values = || (0..=u16::MAX).map(|value| f32::from(value) / MOST);
        Some(Self {
            transfer,
            gamut: gamut.unwrap_or(Mat3::IDENTITY),
            light: values().map(|value| transfer.light(value)).collect(),
            encoded: values().map(|root| quantise(root.powf(2.0 / GAMMA))).collect(),
        })
    }

    fn convert(&self, color: [u16; 3]) -> [u16; 3] {
        let mut light = Vec3::from(color.map(|value| self.light[usize::from(value)]));
        if self.transfer == Transfer::Hlg {
            // As on the reference display, of 1,000 nits.
            light *= 1000.0 / WHITE_NITS * light.dot(vec3(0.2627, 0.678, 0.0593)).powf(0.2);
        }
        light = (self.gamut * light).max(Vec3::ZERO);
        let brightest = light.max_element();
        if self.transfer != Transfer::Gamma && brightest > KNEE {
            let above = (brightest - KNEE) / (1.0 - KNEE);
            light *= (KNEE + (1.0 - KNEE) * above / (1.0 + above)) / brightest;
        }
        light.to_array().map(|light| self.encoded[usize::from(quantise(light.sqrt()))])
    }
}

/// The cast clamps.
fn quantise(value: f32) -> u16 {
    (value * MOST + 0.5) as u16
}

impl Color {
    /// ffmpeg's name for the matrix that it is decoded with, as a tag of a stream.
    pub fn matrix_tag(&self) -> &'static str {
        if self.matrix.0 == "bt709" { "bt709" } else { "smpte170m" }
    }

    pub fn of(tags: &Tags, size: UVec2) -> Self {
        let (bt601, bt709) = (("bt601", 0.299, 0.114), ("bt709", 0.2126, 0.0722));
        let matrix = match &*tags.color_space {
            "bt709" => bt709,
            "bt470bg" | "smpte170m" => bt601,
            "bt2020nc" | "bt2020c" => ("bt2020", 0.2627, 0.0593),
            "smpte240m" => ("smpte240m", 0.212, 0.087),
            "fcc" => ("fcc", 0.3, 0.11),
            // With no tag, players take anything larger than a DVD's frame for HD.
            _ if size.x >= 1280 || size.y > 576 => bt709,
            _ => bt601,
        };
        let (format, to_screen) = (&tags.pix_fmt, ToScreen::of(tags));
        // Only formats of more than a byte have a byte order, as `yuv420p10le` has.
        let deep = format.strip_suffix("le").or(format.strip_suffix("be"));
        let is_common = format == "yuv420p" && to_screen.is_none() && [bt601, bt709].contains(&matrix);
        let is_jpeg = format.starts_with("yuvj");
        let samples = if deep.is_none() && to_screen.is_none() {
            Samples::Rgba8
        } else if format.starts_with("yuv") && !is_jpeg {
            let bits = deep.and_then(|name| name.rsplit('p').next()?.parse().ok());
            Samples::Yuva16(bits.unwrap_or(8).clamp(8, 16))
        } else {
            Samples::Rgba16
        };
        let is_full_range = match &*tags.color_range {
            "pc" => true,
            "tv" => false,
            _ => is_jpeg || format.starts_with("gray"),
        };
        Self { samples, matrix, is_full_range, to_screen, is_common }
    }

    pub fn pixel_bytes(&self) -> usize {
        if self.samples == Samples::Rgba8 { 4 } else { 8 }
    }

    pub fn pixel_format(&self) -> &'static str {
        match self.samples {
            Samples::Rgba8 => "rgba",
            Samples::Rgba16 => "rgba64le",
            Samples::Yuva16(_) => "yuva444p16le",
        }
    }

    /// ffmpeg's filters, for frames of this size.
    pub fn filters(&self, UVec2 { x: width, y: height }: UVec2) -> String {
        let (matrix, range) = (self.matrix.0, if self.is_full_range { "pc" } else { "tv" });
        let conversion = match self.samples {
            // With both sides alike, the samples are only shifted.
            Samples::Yuva16(_) => "in_color_matrix=bt709:out_color_matrix=bt709:in_range=tv:out_range=tv".into(),
            _ => format!("in_color_matrix={matrix}:in_range={range}"),
        };
        // ffmpeg's quick conversion to 8 bits may be a level too dark. The exact one would make large frames play slower.
        let is_quick = self.samples == Samples::Rgba8 && width * height > 1280 * 720;
        let flags = if is_quick { "bicubic" } else { "bicubic+accurate_rnd+full_chroma_int" };
        format!("scale={width}:{height}:{conversion}:flags={flags},format={}", self.pixel_format())
    }

    /// `frame` is what [`Self::filters`] gave.
    pub fn image(&self, frame: &[u8], size: UVec2) -> Option<DynamicImage> {
        let words = frame.as_chunks::<2>().0;
        let mut pixels: Vec<u16> = match self.samples {
            Samples::Rgba8 => return RgbaImage::from_raw(size.x, size.y, frame.to_vec()).map(Into::into),
            Samples::Rgba16 => words.iter().copied().map(u16::from_le_bytes).collect(),
            Samples::Yuva16(bits) => self.planes_to_rgba(words, bits),
        };
        if let Some(to_screen) = &self.to_screen {
            pixels.as_chunks_mut::<4>().0.par_iter_mut().for_each(|[red, green, blue, _]| {
                [*red, *green, *blue] = to_screen.convert([*red, *green, *blue]);
            });
        }
        ImageBuffer::<Rgba<u16>, _>::from_raw(size.x, size.y, pixels).map(Into::into)
    }

    fn planes_to_rgba(&self, planes: &[[u8; 2]], bits: u32) -> Vec<u16> {
        let (count, (_, red_weight, blue_weight)) = (planes.len() / 4, self.matrix);
        let highest = (65536 - (1 << (16 - bits))) as f32;
        let [black, luma_span, chroma_span] =
            if self.is_full_range { [0.0, highest, highest] } else { [16.0, 219.0, 224.0].map(|level| 256.0 * level) };
        let mut pixels = vec![0; planes.len()];
        pixels.as_chunks_mut::<4>().0.par_iter_mut().enumerate().for_each(|(index, pixel)| {
            let sample = |plane: usize| f32::from(u16::from_le_bytes(planes[plane * count + index]));
            let luma = (sample(0) - black) / luma_span;
            let blue = luma + 2.0 * (1.0 - blue_weight) * (sample(1) - 32768.0) / chroma_span;
            let red = luma + 2.0 * (1.0 - red_weight) * (sample(2) - 32768.0) / chroma_span;
            let green = (luma - red_weight * red - blue_weight * blue) / (1.0 - red_weight - blue_weight);
            *pixel = [red, green, blue, sample(3) / highest].map(quantise);
        });
        pixels
    }
}
