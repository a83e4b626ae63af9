//! Packs sprites' cells into a few large textures, so that changing sheets costs no draw call.
//!
//! Each cell gets a border of its own edge pixels, so no filter can reach a neighbour.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{UVec2, UVec4, Vec4Swizzles, uvec2};

use crate::asset::{Format, Texels};
use crate::project::{Filter, Sampling};

const MAX_BYTES: usize = 2 << 30;

/// Cells can share a page if they have these in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Family {
    pub filter: Filter,
    /// A sheet's own, or `F32`, which can hold any.
    pub format: Format,
    /// The smallest mipmap. Borders are a pixel wide at this level.
    pub last_level: u32,
}

pub struct Cell<'a> {
    pub family: Family,
    /// `None` for plain white.
    pub sheet: Option<&'a Texels>,
    /// x, y, width and height from the bottom left.
    pub pixels: UVec4,
}

pub struct Placed {
    pub page: Arc<Texels>,
    pub corner: UVec2,
}

fn border(family: Family) -> u32 {
    1 << family.last_level
}

/// The size of a cell with its border, on a page that has mipmaps down to this level.
pub fn padded(size: UVec2, last_level: u32) -> UVec2 {
    size.map(|side| side.next_multiple_of(1 << last_level) + (2 << last_level))
}

impl Cell<'_> {
    fn padded(&self) -> UVec2 {
        padded(self.pixels.zw(), self.family.last_level)
    }
}

/// A page being filled shelf by shelf, tallest cells first.
struct Page {
    family: Family,
    width: u32,
    used: UVec2,
    next: UVec2,
}

/// Where each cell went.
pub fn pack(cells: &[Cell], max_side: u32) -> Result<Vec<Placed>, String> {
    let mut areas = HashMap::<Family, usize>::new();
    for cell in cells {
        *areas.entry(cell.family).or_default() += cell.padded().as_usizevec2().element_product();
        if cell.padded().max_element() > max_side {
            return Err(format!(
                "with its border, a sprite's source is larger than this driver's limit of {max_side} pixels"
            ));
        }
    }
    let mut order: Vec<_> = (0..cells.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(cells[index].padded().y));

    let (mut pages, mut places) = (Vec::<Page>::new(), vec![(0, UVec2::ZERO); cells.len()]);
    for index in order {
        let (family, size) = (cells[index].family, cells[index].padded());
        let fit = |page: &Page| {
            let corner = if page.next.x + size.x <= page.width.max(size.x) { page.next } else { uvec2(0, page.used.y) };
            (corner.y + size.y <= max_side).then_some(corner)
        };
        let open =
            pages.iter().rposition(|page| page.family == family).and_then(|last| Some((last, fit(&pages[last])?)));
        let (number, corner) = open.unwrap_or_else(|| {
            let width = (areas[&family].isqrt() as u32).next_power_of_two().min(max_side);
            pages.push(Page { family, width, used: UVec2::ZERO, next: UVec2::ZERO });
            (pages.len() - 1, UVec2::ZERO)
        });
        pages[number].next = corner + uvec2(size.x, 0);
        pages[number].used = pages[number].used.max(corner + size);
        places[index] = (number, corner);
    }

    let length = |page: &Page| page.used.as_usizevec2().element_product() * page.family.format.pixel_bytes();
    if pages.iter().map(length).sum::<usize>() > MAX_BYTES {
        return Err(format!("the sprites' different sources take more than the limit of {} MiB", MAX_BYTES >> 20));
    }
    let blank = |page: &Page| {
        let Family { filter, format, last_level } = page.family;
        Texels {
            dimension: crate::project::Dimension::Flat,
            layers: 1,
            size: page.used,
            format,
            bytes: vec![0; length(page)],
            sampling: Sampling { filter, ..Sampling::default() },
            mipmaps: Vec::new(),
            last_level,
            file: None,
        }
    };
    let mut pictures: Vec<_> = pages.iter().map(blank).collect();
    for (cell, &(number, corner)) in cells.iter().zip(&places) {
        copy(cell, &mut pictures[number], corner);
    }
    let pictures: Vec<_> = pictures.into_iter().map(Arc::new).collect();
    Ok(cells
        .iter()
        .zip(places)
        .map(|(cell, (number, corner))| Placed { page: pictures[number].clone(), corner: corner + border(cell.family) })
        .collect())
}

fn copy(cell: &Cell, page: &mut Texels, corner: UVec2) {
    let (white, pixel) = (page.format.white(), page.format.pixel_bytes());
    let offset = |size: UVec2, x: u32, y: u32| (y as usize * size.x as usize + x as usize) * pixel;
    let (padded, border) = (cell.padded(), border(cell.family));
    for y in 0..padded.y {
        let row = cell.pixels.y + y.saturating_sub(border).min(cell.pixels.w - 1);
        let from: Cow<[u8]> = match cell.sheet {
            None => (&white).into(),
            Some(sheet) if sheet.format == page.format => {
                sheet.bytes[offset(sheet.size, cell.pixels.x, row)..][..cell.pixels.z as usize * pixel].into()
            }
            Some(sheet) => (0..cell.pixels.z)
                .flat_map(|x| bytemuck::cast::<_, [u8; 16]>(sheet.texel(uvec2(cell.pixels.x + x, row))))
                .collect(),
        };
        let to = &mut page.bytes[offset(page.size, corner.x, corner.y + y)..][..padded.x as usize * pixel];
        let (left, rest) = to.split_at_mut(border as usize * pixel);
        let (middle, right) = rest.split_at_mut(from.len());
        middle.copy_from_slice(&from);
        left.chunks_mut(pixel).for_each(|to| to.copy_from_slice(&from[..pixel]));
        right.chunks_mut(pixel).for_each(|to| to.copy_from_slice(&from[from.len() - pixel..]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{IVec2, ivec2};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn every_cell_keeps_its_pixels_and_a_border_of_them(rectangles in prop::collection::vec((0..8u32, 0..8u32, 1..9u32, 1..9u32, any::<bool>()), 1..30)) {
            let sheet = Texels { size: uvec2(16, 16), bytes: (0..=255).flat_map(|byte| [byte; 4]).collect(), ..Texels::white() };
            let cell = |&(x, y, width, height, nearest)| Cell { family: Family { filter: if nearest { Filter::Nearest } else { Filter::Linear }, format: Format::U8, last_level: 0 }, sheet: Some(&sheet), pixels: UVec4::new(x, y, width, height) };
            let cells: Vec<_> = rectangles.iter().map(cell).collect();
            for (cell, Placed { page, corner }) in cells.iter().zip(pack(&cells, 24).unwrap()) {
                prop_assert!(page.size.max_element() <= 24 && page.sampling.filter == cell.family.filter);
                let size = cell.pixels.zw().as_ivec2();
                for at in (-1..=size.y).flat_map(|y| (-1..=size.x).map(move |x| ivec2(x, y))) {
                    let (from, to) = (cell.pixels.xy().as_ivec2() + at.clamp(IVec2::ZERO, size - 1), corner.as_ivec2() + at);
                    prop_assert_eq!(i32::from(page.bytes[4 * (to.y * page.size.x as i32 + to.x) as usize]), from.y * 16 + from.x);
                }
            }
        }
    }
}
