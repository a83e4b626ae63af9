//! Latin-1 in a grid of 16 by 16, laid out as Shadertoy's font texture is.

use ab_glyph::{Font, FontRef};
use glam::{IVec2, Vec2};
use rayon::prelude::*;

const CELL: i32 = 64;

/// Red is coverage. Green and blue give the way out of the glyph, and alpha the distance to its edge, all about 0.5.
pub fn bytes() -> Vec<u8> {
    let cells: Vec<_> = (0..=u8::MAX).into_par_iter().map(|code| cell(code.into())).collect();
    let side = 16 * CELL;
    let pixel = |x: i32, y: i32| cells[(y / CELL * 16 + x / CELL) as usize][(y % CELL * CELL + x % CELL) as usize];
    (0..side).rev().flat_map(|y| (0..side).flat_map(move |x| pixel(x, y))).collect()
}

/// Top row first.
fn cell(character: char) -> Vec<[u8; 4]> {
    let places = || (0..CELL * CELL).map(|index| IVec2::new(index % CELL, index / CELL));
    let index =
        |at: IVec2| (at.cmpge(IVec2::ZERO).all() && at.max_element() < CELL).then(|| (at.y * CELL + at.x) as usize);
    let mut coverage = vec![0.0; (CELL * CELL) as usize];
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).ok();
    if !character.is_control()
        && let Some(outline) = font
            .and_then(|font| font.outline_glyph(font.glyph_id(character).with_scale_and_position(54.0, (18.0, 47.0))))
    {
        let corner = IVec2::new(outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
        outline.draw(|x, y, share| {
            if let Some(at) = index(corner + IVec2::new(x as i32, y as i32)) {
                coverage[at] = share;
            }
        });
    }
    let inside = |at| index(at).is_some_and(|at| coverage[at] > 0.5);
    let crossings = places()
        .flat_map(|at| [IVec2::X, IVec2::Y].map(|step| (at, step)))
        .filter(|&(at, step)| inside(at) != inside(at + step));
    let edge: Vec<_> = crossings.map(|(at, step)| at.as_vec2() + step.as_vec2() / 2.0).collect();
    let pixel = |(at, share): (IVec2, &f32)| {
        let ways = edge.iter().map(|&edge| at.as_vec2() - edge);
        let way = ways.fold(Vec2::splat(CELL as f32), |nearest, way| {
            if way.length_squared() < nearest.length_squared() { way } else { nearest }
        });
        let sign = if inside(at) { -1.0 } else { 1.0 };
        let out = 0.5 + 0.5 * sign * way.normalize_or_zero();
        [*share, out.x, out.y, 0.5 + sign * way.length() / CELL as f32].map(|channel| (channel * 255.0).round() as u8)
    };
    places().zip(&coverage).map(pixel).collect()
}
