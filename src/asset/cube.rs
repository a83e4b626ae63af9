//! Cuts a cube map from a panorama.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use image::{DynamicImage, Rgba32FImage};
use rayon::prelude::*;

/// Where a face's point lies, as OpenGL's table of cube map faces has it. `s` and `t` run from -1 to 1.
pub(super) fn direction(face: usize, Vec2 { x: s, y: t }: Vec2) -> Vec3 {
    [vec3(1.0, -t, -s), vec3(-1.0, -t, s), vec3(s, 1.0, t), vec3(s, -1.0, -t), vec3(s, -t, 1.0), vec3(-s, -t, -1.0)]
        [face]
}

/// The middle of the panorama lies along -Z, where a camera looks by default.
pub fn faces_of_panorama(image: DynamicImage) -> Result<Vec<DynamicImage>, String> {
    let (width, height, color) = (image.width(), image.height(), image.color());
    if width.abs_diff(2 * height) > width / 16 {
        return Err(format!(
            "it is {width}x{height}, and a panorama is twice as wide as it is high; or give six `files`"
        ));
    }
    let (panorama, side) = (image.into_rgba32f(), (width / 4).max(1));
    let texel = |x: f32, y: f32| {
        Vec4::from(panorama.get_pixel((x as i64).rem_euclid(width.into()) as u32, (y as u32).min(height - 1)).0)
    };
    let face = |face| {
        let pixels = Rgba32FImage::from_fn(side, side, |x, y| {
            let way = direction(face, (vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0).normalize();
            let place =
                vec2(0.5 + way.x.atan2(-way.z) / TAU, way.y.acos() / PI) * vec2(width as f32, height as f32) - 0.5;
            let (corner, share) = (place.floor(), place - place.floor());
            let row = |y| texel(corner.x, y).lerp(texel(corner.x + 1.0, y), share.x);
            row(corner.y).lerp(row(corner.y + 1.0), share.y).to_array().into()
        });
        let pixels = DynamicImage::from(pixels);
        if color.bytes_per_pixel() == color.channel_count() { pixels.into_rgba8().into() } else { pixels }
    };
    Ok((0..6).into_par_iter().map(face).collect())
}
