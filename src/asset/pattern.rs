//! Textures that need no file. They are the same in every release.

use glam::{UVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::project::Pattern;

/// SplitMix64, from 0 to 1. Written out because a project must get the same numbers in every release.
pub fn random(state: &mut u64) -> f32 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) >> 40) as f32 / (1 << 24) as f32
}

/// RGBA bytes, layer by layer.
pub fn bytes(pattern: Pattern, size: UVec3, seed: u64) -> Vec<u8> {
    let texel = |index: u32| {
        let at = UVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
        let value = match pattern {
            Pattern::Noise => white(at, seed),
            Pattern::SmoothNoise => smooth((at.as_vec3() + 0.5) / size.as_vec3(), size.z > 1, seed),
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

/// The 8x8 matrix of ordered dithering.
fn bayer(x: u32, y: u32) -> f32 {
    (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1) as f32 / 64.0
}
