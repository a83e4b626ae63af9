//! Cuts a cube map from one image: a cross, a strip, a grid or a panorama.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use image::{DynamicImage, GenericImageView, Rgba32FImage};
use rayon::prelude::*;

/// Where a face's point lies, as OpenGL's table of cube map faces has it. `s` and `t` run from -1 to 1.
pub(super) fn direction(face: usize, Vec2 { x: s, y: t }: Vec2) -> Vec3 {
    [vec3(1.0, -t, -s), vec3(-1.0, -t, s), vec3(s, 1.0, t), vec3(s, -1.0, -t), vec3(s, -t, 1.0), vec3(-s, -t, -1.0)]
        [face]
}

/// Columns and rows of cells, and the cell of each face: +X, -X, +Y, -Y, +Z, -Z.
type Layout = ((u32, u32), [(u32, u32); 6]);

const VERTICAL_CROSS: Layout = ((3, 4), [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (1, 3)]);
const LAYOUTS: [Layout; 6] = [
    ((4, 3), [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)]),
    VERTICAL_CROSS,
    ((6, 1), [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)]),
    ((1, 6), [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (0, 5)]),
    ((3, 2), [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]),
    ((2, 3), [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)]),
];

/// The image's shape tells its layout.
pub fn faces(image: DynamicImage) -> Result<Vec<DynamicImage>, String> {
    let (width, height) = image.dimensions();
    let fits = |&((columns, rows), _): &Layout| width / columns == height / rows && width >= columns;
    let is_exact = |&((columns, rows), _): &Layout| width * rows == height * columns;
    // A cross that was scaled to a round width has a few pixels to spare.
    let is_panorama = width.abs_diff(2 * height) <= width / 16;
    let mut fitting = LAYOUTS.into_iter().filter(fits);
    match fitting.clone().find(is_exact).or(fitting.next()) {
        _ if is_panorama => Ok(faces_of_panorama(image)),
        Some(layout) => Ok(cut(&image, layout)),
        None => Err(format!(
            "it is {width}x{height}, and a cube map is a panorama (2:1), a cross (4:3 or 3:4), a strip (6:1 or 1:6) \
             or a grid (3:2 or 2:3); or give six `files`"
        )),
    }
}

fn cut(image: &DynamicImage, layout: Layout) -> Vec<DynamicImage> {
    let ((columns, rows), cells) = layout;
    let side = image.width() / columns;
    let mut faces = cells
        .map(|(column, row)| image.crop_imm(column * image.width() / columns, row * image.height() / rows, side, side));
    // Folded up from below, the back is upside down.
    if layout == VERTICAL_CROSS {
        faces[5] = faces[5].rotate180();
    }
    faces.into()
}

/// The middle of the panorama lies along -Z, where a camera looks by default.
fn faces_of_panorama(image: DynamicImage) -> Vec<DynamicImage> {
    let (width, height, color) = (image.width(), image.height(), image.color());
    let (is_deep, side) = (color.bytes_per_pixel() > color.channel_count(), (width / 4).max(1));
    // Floats of an 8-bit image would take four times its memory.
    let panorama: DynamicImage = if is_deep { image.into_rgba32f().into() } else { image };
    let texel = |x: f32, y: f32| {
        let (x, y) = ((x as i64).rem_euclid(width.into()) as u32, (y as u32).min(height - 1));
        match &panorama {
            DynamicImage::ImageRgba32F(floats) => Vec4::from(floats.get_pixel(x, y).0),
            bytes => Vec4::from(bytes.get_pixel(x, y).0.map(f32::from)) / 255.0,
        }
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
        if is_deep { pixels } else { pixels.into_rgba8().into() }
    };
    (0..6).into_par_iter().map(face).collect()
}
