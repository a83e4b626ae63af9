//! Textures that need no file. They are the same in every release.

use glam::{UVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::project::{Dimension, Pattern};

/// SplitMix64, from 0 to 1. Written out because a project must get the same numbers in every release.
pub fn random(state: &mut u64) -> f32 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) >> 40) as f32 / (1 << 24) as f32
}

/// RGBA bytes, layer by layer.
pub fn bytes(pattern: Pattern, size: UVec3, dimension: Dimension, seed: u64) -> Vec<u8> {
    if pattern == Pattern::Font {
        return super::font::bytes();
    }
    let texel = |index: u32| {
        let at = UVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
        let place = (at.as_vec3() + 0.5) / size.as_vec3();
        let value = match pattern {
            Pattern::Noise => white(at, seed),
            Pattern::SmoothNoise => smooth(place, size.z > 1, seed),
            Pattern::ShiftedNoise => {
                // Counted from the top, as in a file.
                let from = UVec3::new((at.x + size.x - 37 % size.x) % size.x, (at.y + 17) % size.y, at.z);
                let (own, moved) = (white(at, seed), white(from, seed));
                Vec4::new(own.x, moved.x, own.z, moved.z)
            }
            Pattern::TestCard => test_card(place.truncate(), size.x as f32 / size.y as f32).extend(1.0),
            Pattern::Stone => stone(place, white(at, seed).x, seed).extend(1.0),
            Pattern::Sky if dimension == Dimension::Cube => {
                sky(super::cube::direction(at.z as usize, 2.0 * place.truncate() - 1.0).normalize(), seed).extend(1.0)
            }
            Pattern::Sky => sky((2.0 * place - 1.0).with_z(1.0).normalize(), seed).extend(1.0),
            Pattern::Checker => Vec3::splat(((place * 8.0).as_uvec3().truncate().element_sum() % 2) as f32).extend(1.0),
            Pattern::Black | Pattern::Font => Vec4::W,
            Pattern::Bayer => Vec3::splat(bayer(at.x, at.y)).extend(1.0),
        };
        value.to_array().map(|channel| (channel * 256.0) as u8)
    };
    (0..size.element_product()).into_par_iter().map(texel).collect::<Vec<_>>().into_flattened()
}

fn white(at: UVec3, mut seed: u64) -> Vec4 {
    let offset = u64::from(random(&mut seed).to_bits()) << 45;
    let mut state = offset ^ (u64::from(at.x) | u64::from(at.y) << 15 | u64::from(at.z) << 30);
    std::array::from_fn(|_| random(&mut state)).into()
}

/// Four octaves of value noise, which repeat from 0 to 1.
fn smooth(place: Vec3, deep: bool, seed: u64) -> Vec4 {
    let octave = |octave: u32| {
        let cells = 4 << octave;
        let place = place * cells as f32;
        let share = place.fract() * place.fract() * (3.0 - 2.0 * place.fract());
        let corner =
            |x, y, z| white((place.as_uvec3() + UVec3::new(x, y, z)) % cells, seed.wrapping_mul(4) + u64::from(octave));
        let row = |y, z| corner(0, y, z).lerp(corner(1, y, z), share.x);
        let layer = |z| row(0, z).lerp(row(1, z), share.y);
        (if deep { layer(0).lerp(layer(1), share.z) } else { layer(0) }) * (8 >> octave) as f32 / 15.0
    };
    (0..4).map(octave).sum()
}

/// Colour bars over a grey ramp, with a grid, a ring, and a mark at the top left.
fn test_card(uv: Vec2, aspect: f32) -> Vec3 {
    let (from_centre, bar) = ((uv - 0.5) * Vec2::new(aspect, 1.0), 7 - (uv.x * 7.0) as u32);
    let bars = UVec3::new(bar >> 1 & 1, bar >> 2 & 1, bar & 1).as_vec3() * 0.7 + 0.12;
    let on_grid = ((from_centre * 8.0).fract_gl() - 0.5).abs().max_element() > 0.48;
    match () {
        () if (from_centre.length() - 0.36).abs() < 0.008 => Vec3::ONE,
        () if uv.x * aspect + (1.0 - uv.y) < 0.16 => Vec3::new(1.0, 0.5, 0.1),
        () if on_grid => Vec3::splat(0.06),
        () if uv.y > 0.375 => bars * (0.6 + 0.4 * uv.y),
        () if uv.y > 0.125 => Vec3::splat(uv.x),
        () => Vec3::splat((((uv.x * aspect * 16.0) as u32 + (uv.y * 16.0) as u32) & 1) as f32 * 0.8 + 0.1),
    }
}

/// Mottled, veined and grainy. It tiles.
fn stone(place: Vec3, grain: f32, mut seed: u64) -> Vec3 {
    let (broad, fine) = (smooth(place, false, seed), smooth((place * 4.0).fract(), false, seed));
    let tint = Vec3::new(0.62, 0.53, 0.42) + 0.25 * (Vec3::from(std::array::from_fn(|_| random(&mut seed))) - 0.5);
    let vein = ((broad.y - 0.5).abs() * 30.0).min(1.0);
    tint.lerp(Vec3::splat(0.5), broad.z) * (0.15 + 0.9 * broad.x + 0.6 * fine.x + 0.2 * grain) * (0.55 + 0.45 * vein)
}

/// Clouds and a sun, over hills.
fn sky(way: Vec3, seed: u64) -> Vec3 {
    let noise = smooth(way * 0.5 + 0.5, true, seed);
    if way.y < 0.5 * (noise.x - 0.45) {
        return Vec3::new(0.3, 0.32, 0.2).lerp(Vec3::new(0.45, 0.36, 0.26), noise.y) * (0.3 + 1.2 * noise.z);
    }
    let clear = Vec3::new(0.78, 0.84, 0.9).lerp(Vec3::new(0.25, 0.45, 0.85), way.y.max(0.0).sqrt());
    clear.lerp(Vec3::ONE, (5.0 * (noise.w - 0.5)).clamp(0.0, 1.0))
        + way.dot(Vec3::new(0.48, 0.6, -0.64)).max(0.0).powi(90)
}

/// The 8x8 matrix of ordered dithering.
fn bayer(x: u32, y: u32) -> f32 {
    (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1) as f32 / 64.0
}
