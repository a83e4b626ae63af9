//! Islands of any size, for the terrain preset and the benchmark.

use glam::{Vec2, vec2};
use image::GrayImage;

/// From 0 to 1.
pub fn hash(x: i32, y: i32, seed: u32) -> f32 {
    let mixed =
        (x as u32).wrapping_mul(374_761_393) ^ (y as u32).wrapping_mul(668_265_263) ^ seed.wrapping_mul(2_246_822_519);
    let mixed = (mixed ^ mixed >> 13).wrapping_mul(1_274_126_177);
    (mixed ^ mixed >> 16) as f32 / u32::MAX as f32
}

/// Smooth, from 0 to 1.
pub fn noise(p: Vec2, seed: u32) -> f32 {
    let (cell, t) = (p.floor().as_ivec2(), (p - p.floor()).map(|t| t * t * (3.0 - 2.0 * t)));
    let row = |y| hash(cell.x, y, seed) * (1.0 - t.x) + hash(cell.x + 1, y, seed) * t.x;
    row(cell.y) * (1.0 - t.y) + row(cell.y + 1) * t.y
}

/// The coast is at a grey of about 40.
pub fn island(side: u32, seed: u32) -> GrayImage {
    GrayImage::from_fn(side, side, |x, y| {
        let p = vec2(x as f32, y as f32) / side as f32 * 2.0 - 1.0;
        let layers = |shape: fn(f32) -> f32, seed: u32| -> f32 {
            let layer = |octave: u32| {
                shape(noise(Vec2::from_angle(octave as f32).rotate(p) * 2.6 * 2f32.powi(octave as i32), seed + octave))
            };
            (0..6).map(|octave| layer(octave) / 2f32.powi(octave as i32 + 1)).sum()
        };
        let inland = (0.94 - p.length() + 0.9 * (layers(|n| n, seed) - 0.48)).min(6.0 * (1.0 - p.abs().max_element()));
        let ridges = layers(|n| 1.0 - (2.0 * n - 1.0).abs(), seed + 50);
        [(30.0 + 60.0 * inland + 330.0 * inland.max(0.0).powf(1.35) * ridges.powi(2)) as u8].into()
    })
}
