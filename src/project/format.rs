//! The formats of targets. Their names are those of GLSL's image layouts.

use std::fmt;

use crate::diagnostic::suggestion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// 1, 2 or 4, and 3 only for [`Storage::R11G11B10`].
    pub channels: usize,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Unorm8,
    Unorm16,
    F16,
    F32,
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
    /// Drawing encodes to sRGB, and sampling decodes it.
    Srgb8,
    R11G11B10,
    /// Both kinds of depth come with 8 bits of stencil.
    Depth24,
    Depth32,
}

const SUFFIXES: [(Storage, &str); 10] = [
    (Storage::Unorm8, "8"),
    (Storage::Unorm16, "16"),
    (Storage::F16, "16f"),
    (Storage::F32, "32f"),
    (Storage::U8, "8ui"),
    (Storage::U16, "16ui"),
    (Storage::U32, "32ui"),
    (Storage::I8, "8i"),
    (Storage::I16, "16i"),
    (Storage::I32, "32i"),
];

impl Format {
    pub const RGBA8: Self = Self::rgba(Storage::Unorm8);
    pub const SRGB8: Self = Self::rgba(Storage::Srgb8);
    pub const R11G11B10: Self = Self { channels: 3, storage: Storage::R11G11B10 };
    pub const DEPTH: Self = Self { channels: 1, storage: Storage::Depth24 };

    pub const fn rgba(storage: Storage) -> Self {
        Self { channels: 4, storage }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let colors = SUFFIXES.into_iter().flat_map(|(storage, _)| [4, 2, 1].map(|channels| Self { channels, storage }));
        colors.chain([Self::SRGB8, Self::R11G11B10, Self::DEPTH, Self { channels: 1, storage: Storage::Depth32 }])
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let is_named =
            |format: &Self| [format.to_string(), format.gl_name()].iter().any(|own| own.eq_ignore_ascii_case(name));
        Self::all().find(is_named).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|format| format.to_string()).collect();
            let near = suggestion(name, &names.iter().map(String::as_str).collect::<Vec<_>>());
            let usual = "; the usual ones are `rgba8`, `rgba16f`, `rgba32f`, `r32ui` and `depth`";
            format!("there is no format `{name}`{}", if near.is_empty() { usual } else { &near })
        })
    }

    /// As OpenGL and GLSL's image layouts write it.
    pub fn gl_name(self) -> String {
        match self.storage {
            Storage::Srgb8 => "srgb8_alpha8".into(),
            Storage::R11G11B10 => "r11f_g11f_b10f".into(),
            _ => self.to_string(),
        }
    }

    pub fn is_depth(self) -> bool {
        matches!(self.storage, Storage::Depth24 | Storage::Depth32)
    }

    pub fn is_signed(self) -> bool {
        matches!(self.storage, Storage::I8 | Storage::I16 | Storage::I32)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || matches!(self.storage, Storage::U8 | Storage::U16 | Storage::U32)
    }

    pub fn pixel_bytes(self) -> usize {
        use Storage::*;
        match self.storage {
            Unorm8 | Srgb8 | U8 | I8 => self.channels,
            Unorm16 | F16 | U16 | I16 => 2 * self.channels,
            F32 | U32 | I32 => 4 * self.channels,
            R11G11B10 | Depth24 => 4,
            Depth32 => 8,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match SUFFIXES.iter().find(|(storage, _)| *storage == self.storage) {
            Some((_, suffix)) => write!(f, "{}{suffix}", &"rgba"[..self.channels]),
            None if self.storage == Storage::Srgb8 => f.write_str("srgb8"),
            None if self.storage == Storage::R11G11B10 => f.write_str("r11g11b10f"),
            None if self.storage == Storage::Depth24 => f.write_str("depth"),
            None => f.write_str("depth32f"),
        }
    }
}
