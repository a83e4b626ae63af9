//! What can be written, and what each kind of file can hold.

use std::path::Path;

/// A GIF counts in hundredths of a second, and browsers show a frame of one hundredth for ten.
pub const MOST_GIF_FPS: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Jpeg,
    Exr,
    Mp4,
    WebM,
    ProRes,
    Gif,
    Wav,
    /// A buffer's bytes.
    Bin,
    /// Frames on standard output.
    Raw,
}

const EXTENSIONS: [(&str, Format); 10] = [
    ("png", Format::Png),
    ("jpg", Format::Jpeg),
    ("jpeg", Format::Jpeg),
    ("exr", Format::Exr),
    ("mp4", Format::Mp4),
    ("webm", Format::WebM),
    ("mov", Format::ProRes),
    ("gif", Format::Gif),
    ("wav", Format::Wav),
    ("bin", Format::Bin),
];

impl Format {
    pub fn of(path: &Path) -> Result<Self, String> {
        let has = |(known, _): &&(&str, Self)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known));
        let found = EXTENSIONS.iter().find(has).map(|&(_, format)| format);
        found.or((path == Path::new("-")).then_some(Self::Raw)).ok_or_else(|| {
            format!(
                "the extension picks the format, and must be one of .{}",
                EXTENSIONS.map(|(name, _)| name).join(", .")
            )
        })
    }

    pub fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|(_, format)| *format == self).map_or("raw", |(name, _)| name)
    }

    /// The nearest to `fps` that it can play.
    pub fn frame_rate(self, fps: f64) -> f64 {
        match self {
            Self::Gif => fps.min(MOST_GIF_FPS),
            // Its timestamps are in milliseconds.
            Self::WebM => fps.min(1000.0),
            _ => fps,
        }
    }

    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM | Self::ProRes | Self::Gif)
    }

    /// Whether each frame is a file.
    pub fn is_numbered(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg | Self::Exr | Self::Bin)
    }

    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Exr | Self::WebM | Self::ProRes | Self::Gif | Self::Raw)
    }

    pub fn has_16_bits(self) -> bool {
        matches!(self, Self::Png | Self::ProRes | Self::Raw)
    }

    pub fn has_quality(self) -> bool {
        matches!(self, Self::Jpeg | Self::Mp4 | Self::WebM)
    }
}
