//! KTX2 and DDS files, which may hold mip levels, faces and layers.
//!
//! Compressed blocks are decoded here, so that every driver draws the same and none needs an extension.

mod dds;
mod encoding;
mod ktx;

use glam::{UVec2, UVec3};
use image::DynamicImage;

use super::Limits;
use super::texels::{check_bytes, check_size, damaged};
use crate::project::Dimension;

/// What a file's header says.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Width, height, and faces or layers, of the largest level.
    pub size: UVec3,
    pub dimension: Dimension,
    pub levels: u32,
    /// Whether it holds floating-point light, and not colours that are encoded for display.
    pub is_hdr: bool,
    /// The bytes of a decoded pixel.
    pixel_bytes: u64,
}

/// For each mip level, its faces or layers.
pub type Levels = Vec<Vec<DynamicImage>>;

pub fn is_ktx_or_dds(bytes: &[u8]) -> bool {
    bytes.starts_with(dds::SIGNATURE) || bytes.starts_with(ktx::SIGNATURE)
}

impl Layout {
    pub fn of(bytes: &[u8]) -> Result<Self, String> {
        if bytes.starts_with(dds::SIGNATURE) { dds::layout(bytes) } else { ktx::layout(bytes) }
    }

    fn level_size(&self, level: u32) -> UVec3 {
        self.dimension.level_size(self.size, level)
    }

    fn check(&self, limits: Limits) -> Result<(), String> {
        let UVec3 { x, y, z } = self.size;
        check_size(x, y, self.pixel_bytes, limits.side)?;
        if z > limits.layers {
            return Err(format!("it has {z} layers, and the limit here is {}", limits.layers));
        }
        if self.dimension == Dimension::Cube && x != y {
            return Err(format!("it is {x}x{y}, and a cube map's faces are square"));
        }
        let longest = if self.dimension == Dimension::Volume { self.size.max_element() } else { x.max(y) };
        if self.levels > longest.ilog2() + 1 {
            return Err(damaged(format!("a size of {longest} cannot have {} mip levels", self.levels)));
        }
        let pixels = (0..self.levels).map(|level| self.level_size(level).as_u64vec3().element_product());
        check_bytes(pixels.sum::<u64>().saturating_mul(self.pixel_bytes))
    }
}

/// The images have their top row first.
pub fn decode(bytes: &[u8], limits: Limits) -> Result<(Layout, Levels), String> {
    let layout = Layout::of(bytes)?;
    layout.check(limits)?;
    let levels =
        if bytes.starts_with(dds::SIGNATURE) { dds::levels(bytes, &layout) } else { ktx::levels(bytes, &layout) };
    Ok((layout, levels?))
}

/// A file that holds one 2D image, with its mip levels.
pub fn decode_flat(bytes: &[u8], max_side: u32) -> Result<Vec<DynamicImage>, String> {
    let layout = Layout::of(bytes)?;
    if layout.size.z > 1 {
        return Err(format!("it is {}, and a 2D image is needed here", layout.dimension.noun()));
    }
    let (_, levels) = decode(bytes, Limits { side: max_side, layers: 1 })?;
    Ok(levels.into_iter().flatten().collect())
}

/// The size and the dimension that a header's counts make. A count of 0 means that the file lacks that axis.
fn extent(size: UVec2, depth: u32, layers: u32, is_cube: bool) -> Result<(UVec3, Dimension), String> {
    let (count, dimension) = match (depth, layers, is_cube) {
        (0, 0, false) => (1, Dimension::Flat),
        (0, 0 | 1, true) => (6, Dimension::Cube),
        (0, _, false) => (layers, Dimension::Array),
        (_, 0 | 1, false) => (depth, Dimension::Volume),
        _ => return Err("arrays of cube maps and of volumes are not supported".into()),
    };
    Ok((size.extend(count), dimension))
}

fn cut_short() -> String {
    damaged("it is cut short")
}

fn unsupported(format: impl std::fmt::Debug) -> String {
    format!("its pixel format {format:?} is not supported; save it as BC1 to BC7, Basis, or plain RGBA")
}
