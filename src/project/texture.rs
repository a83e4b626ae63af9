//! `[texture.NAME]`, and ways of sampling.

use glam::UVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniforms::Numbers;
use super::{Format, MAX_SIDE, Origin, Spanned};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub content: Spanned<Content>,
    pub dimension: Dimension,
    pub sampling: Sampling,
    /// Whether the project chose the filter. If not, a file with mip levels is sampled with them.
    pub has_filter: bool,
    pub prefilter: Option<Prefilter>,
    /// Whether sampling turns its colours from sRGB to linear.
    pub srgb: bool,
    pub flip: bool,
    /// Whether a sound or the keyboard leaves green and blue at 0.
    pub red_only: bool,
    /// Whether a command may go on without its webcam or microphone.
    pub optional: bool,
    /// Whether a microphone gives the built-in beat while it is off.
    pub placeholder: bool,
    pub spectrum: Spectrum,
}

/// How a cube map is blurred for image-based lighting.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Prefilter {
    /// Six mip levels, for a roughness from 0 to 1.
    Specular,
    /// The light that a white matt surface gives back.
    Diffuse,
}

/// How a sound becomes a texture.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Spectrum {
    /// 512 bins and a waveform, as on Shadertoy.
    #[default]
    Decibels,
    /// 1,024 magnitudes in three degrees of smoothing, as in Bonzomatic.
    Linear,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// An image, numbered images, a video or a sound.
    File {
        name: Spanned<String>,
        fps: Option<f32>,
        layers: Option<u32>,
    },
    /// One for each face or layer.
    Files(Vec<Spanned<String>>),
    Pattern {
        pattern: Pattern,
        size: UVec3,
        seed: u64,
    },
    Keyboard,
    Webcam {
        device: u32,
        size: UVec3,
    },
    Microphone,
    /// A loop of music that is analysed, and not heard.
    Beat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Noise,
    SmoothNoise,
    Bayer,
    /// Noise whose green and alpha are its red and blue, moved by (37, 17) pixels. Shaders make 3D noise of it.
    ShiftedNoise,
    Font,
    TestCard,
    Stone,
    Sky,
    Checker,
    Black,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    #[default]
    #[serde(rename = "2d")]
    Flat,
    Cube,
    Volume,
    Array,
    /// Only for targets.
    #[serde(rename = "1d")]
    Line,
}

impl Dimension {
    pub fn noun(self) -> &'static str {
        ["a 2D picture", "a cube map", "a volume", "an array", "a 1D picture"][self as usize]
    }

    /// The size of a mip level. Only a volume's layers get fewer.
    pub fn level_size(self, size: UVec3, level: u32) -> UVec3 {
        let halved = (size >> level).max(UVec3::ONE);
        if self == Self::Volume { halved } else { halved.with_z(size.z) }
    }

    /// What follows `sampler` or `image` in the name of a GLSL type.
    pub fn suffix(self) -> &'static str {
        ["2D", "Cube", "3D", "2DArray", "1D"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
    Mipmap,
    /// Nearest when enlarged, and linear when shrunk.
    Crisp,
    /// What a sampler's `min_filter` and `mag_filter` make.
    #[serde(skip)]
    Separate(MinFilter, MagFilter),
}

/// For a texture that is shrunk. The names are OpenGL's.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MinFilter {
    Nearest,
    Linear,
    NearestMipmapNearest,
    NearestMipmapLinear,
    LinearMipmapNearest,
    LinearMipmapLinear,
}

/// For a texture that is enlarged.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MagFilter {
    Nearest,
    Linear,
}

impl Filter {
    pub fn min_and_mag(self) -> (MinFilter, MagFilter) {
        match self {
            Self::Nearest => (MinFilter::Nearest, MagFilter::Nearest),
            Self::Linear => (MinFilter::Linear, MagFilter::Linear),
            Self::Mipmap => (MinFilter::LinearMipmapLinear, MagFilter::Linear),
            Self::Crisp => (MinFilter::Linear, MagFilter::Nearest),
            Self::Separate(min, mag) => (min, mag),
        }
    }

    pub fn uses_mipmaps(self) -> bool {
        !matches!(self.min_and_mag().0, MinFilter::Nearest | MinFilter::Linear)
    }

    pub fn suits(self, format: Format) -> Result<(), String> {
        match self {
            _ if format.is_integer() && self.min_and_mag() != Self::Nearest.min_and_mag() => {
                Err(format!("`{format}` holds integers, whose only filter is `nearest`"))
            }
            _ if format.is_depth() && self.uses_mipmaps() => {
                Err("depth has no mipmaps; use `linear` or `nearest`".into())
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    #[default]
    Clamp,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub filter: Filter,
    /// Along u, and along v and w.
    pub wrap: [Wrap; 2],
}

/// What one pass changes about the sampling of a texture or a target.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Hash, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { filter = \"nearest\", wrap = \"repeat\" }")]
pub struct Sampler {
    pub filter: Option<Filter>,
    /// Replaces the half of the filter that shrinks.
    pub min_filter: Option<MinFilter>,
    /// Replaces the half that enlarges.
    pub mag_filter: Option<MagFilter>,
    pub wrap: Option<Wrap>,
}

impl Sampler {
    pub fn over(self, own: Sampling) -> Sampling {
        let mut filter = self.filter.unwrap_or(own.filter);
        if self.min_filter.is_some() || self.mag_filter.is_some() {
            let (min, mag) = filter.min_and_mag();
            filter = Filter::Separate(self.min_filter.unwrap_or(min), self.mag_filter.unwrap_or(mag));
        }
        Sampling { filter, wrap: self.wrap.map_or(own.wrap, |wrap| [wrap; 2]) }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TextureSource {
    Noise,
    SmoothNoise,
    Bayer,
    ShiftedNoise,
    Font,
    TestCard,
    Stone,
    Sky,
    Checker,
    Black,
    Beat,
    Keyboard,
    Webcam,
    Microphone,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `file` key")]
pub struct TextureTable {
    pub file: Option<Spanned<String>>,
    pub files: Option<Spanned<Vec<Spanned<String>>>>,
    pub source: Option<Spanned<TextureSource>>,
    pub kind: Option<Spanned<Dimension>>,
    /// Makes a cube map for image-based lighting.
    pub prefilter: Option<Spanned<Prefilter>>,
    pub filter: Option<Filter>,
    pub wrap: Option<Wrap>,
    /// Replaces `wrap` along v and w.
    pub wrap_v: Option<Wrap>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub srgb: bool,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub flip: bool,
    /// A sound or the keyboard is (r, 0, 0, 1), and not grey.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub red_only: bool,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub optional: bool,
    /// Gives a microphone the built-in beat while it is off.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub placeholder: bool,
    /// For a sound or the microphone.
    pub spectrum: Option<Spectrum>,
    pub fps: Option<Spanned<f32>>,
    pub layers: Option<Spanned<u32>>,
    pub size: Option<Spanned<Numbers>>,
    pub seed: Option<Spanned<u64>>,
    pub device: Option<Spanned<u32>>,
}

impl TextureTable {
    pub(super) fn resolve(&self, name: &Spanned<String>, origin: &Origin) -> Result<Texture, Diagnostic> {
        let prefilter = super::given(&self.prefilter);
        let kind = super::given(&self.kind).or(prefilter.and(Some(Dimension::Cube)));
        let mut dimension = kind.unwrap_or_default();
        let content = match (&self.file, &self.files, &self.source) {
            (Some(file), None, None) => {
                let fps = origin.within(&self.fps, 0.001, 1000.0)?;
                let layers = origin.within(&self.layers, 1, MAX_SIDE)?;
                Spanned::new(file.location(), Content::File { name: file.clone(), fps, layers })
            }
            (None, Some(files), None) => {
                let fault = match (dimension, files.get_ref().len()) {
                    (Dimension::Flat, _) => "several files need a `kind`: `cube`, `volume` or `array`",
                    (Dimension::Cube, count) if count != 6 => "a cube map takes six files: +X, -X, +Y, -Y, +Z, -Z",
                    (_, 0) => "this needs at least one file",
                    _ => "",
                };
                if !fault.is_empty() {
                    return Err(origin.error(files, fault));
                }
                Spanned::new(files.location(), Content::Files(files.get_ref().clone()))
            }
            (None, None, Some(source)) => {
                let size = origin.extent(&self.size, kind)?;
                dimension = size.map_or(dimension, |(dimension, _)| dimension);
                Spanned::new(source.location(), self.made(*source.get_ref(), dimension, size.map(|(_, size)| size)))
            }
            _ => return Err(origin.error(name, "a texture needs one of `file`, `files` and `source`")),
        };
        self.check_keys(&content, dimension, origin)?;
        let (filter, wrap) = match content.get_ref() {
            _ if prefilter.is_some() => (Filter::Mipmap, Wrap::Clamp),
            Content::Keyboard => (Filter::Nearest, Wrap::Clamp),
            Content::Pattern { pattern: Pattern::Bayer, .. } => (Filter::Nearest, Wrap::Repeat),
            Content::Pattern { .. } => (Filter::Linear, Wrap::Repeat),
            _ => Default::default(),
        };
        let wrap = self.wrap.unwrap_or(wrap);
        let sampling = Sampling { filter: self.filter.unwrap_or(filter), wrap: [wrap, self.wrap_v.unwrap_or(wrap)] };
        Ok(Texture {
            content,
            dimension,
            sampling,
            has_filter: self.filter.is_some(),
            prefilter,
            srgb: self.srgb,
            flip: self.flip,
            red_only: self.red_only,
            optional: self.optional,
            placeholder: self.placeholder,
            spectrum: self.spectrum.unwrap_or_default(),
        })
    }

    fn made(&self, source: TextureSource, dimension: Dimension, size: Option<UVec3>) -> Content {
        let pattern = |pattern, side| {
            let usual = match dimension {
                Dimension::Flat | Dimension::Line => UVec3::new(side, side, 1),
                Dimension::Cube => UVec3::new(side, side, 6),
                Dimension::Volume | Dimension::Array => UVec3::splat(side.min(32)),
            };
            let seed = self.seed.as_ref().map_or(0, |seed| *seed.get_ref());
            Content::Pattern { pattern, size: size.unwrap_or(usual), seed }
        };
        match source {
            TextureSource::Noise => pattern(Pattern::Noise, 256),
            TextureSource::SmoothNoise => pattern(Pattern::SmoothNoise, 256),
            TextureSource::Bayer => pattern(Pattern::Bayer, 8),
            TextureSource::ShiftedNoise => pattern(Pattern::ShiftedNoise, 256),
            TextureSource::Font => {
                Content::Pattern { pattern: Pattern::Font, size: UVec3::new(1024, 1024, 1), seed: 0 }
            }
            TextureSource::TestCard => pattern(Pattern::TestCard, 512),
            TextureSource::Stone => pattern(Pattern::Stone, 512),
            TextureSource::Sky => pattern(Pattern::Sky, 128),
            TextureSource::Checker => pattern(Pattern::Checker, 256),
            TextureSource::Black => pattern(Pattern::Black, 1),
            TextureSource::Beat => Content::Beat,
            TextureSource::Keyboard => Content::Keyboard,
            TextureSource::Microphone => Content::Microphone,
            TextureSource::Webcam => Content::Webcam {
                device: self.device.as_ref().map_or(0, |device| *device.get_ref()),
                size: size.unwrap_or(UVec3::new(640, 480, 1)),
            },
        }
    }

    fn check_keys(&self, content: &Spanned<Content>, dimension: Dimension, origin: &Origin) -> Result<(), Diagnostic> {
        let (file, pattern, webcam) = match content.get_ref() {
            Content::File { .. } => (true, false, false),
            Content::Pattern { .. } => (false, true, false),
            Content::Webcam { .. } => (false, false, true),
            _ => Default::default(),
        };
        let flat = dimension == Dimension::Flat;
        let stacked = matches!(dimension, Dimension::Volume | Dimension::Array);
        let is_font = matches!(content.get_ref(), Content::Pattern { pattern: Pattern::Font, .. });
        let keys = [
            (Some(content.location()), dimension != Dimension::Line, "only a target can be 1D"),
            (Some(content.location()), flat || !is_font, "this source gives a 2D picture"),
            (
                self.prefilter.as_ref().map(Spanned::location),
                dimension == Dimension::Cube,
                "`prefilter` makes a cube map",
            ),
            (self.fps.as_ref().map(Spanned::location), file && flat, "`fps` is only for numbered files that play"),
            (
                self.layers.as_ref().map(Spanned::location),
                file && stacked,
                "`layers` is only for a volume or an array in one file",
            ),
            (self.size.as_ref().map(Spanned::location), pattern || webcam, "`size` is only for noise and the webcam"),
            (self.seed.as_ref().map(Spanned::location), pattern, "`seed` is only for noise"),
            (self.device.as_ref().map(Spanned::location), webcam, "`device` is only for the webcam"),
            (Some(content.location()), flat || pattern || self.source.is_none(), "this source gives a 2D picture"),
        ];
        for (location, fits, fault) in keys {
            if !fits && let Some(location) = location {
                return Err(origin.error(&location.with(()), fault));
            }
        }
        Ok(())
    }
}
