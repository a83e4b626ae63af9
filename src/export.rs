//! Pictures as files.

use std::io;

use glam::UVec2;

/// An opaque PNG of RGBA pixels that come bottom row first, as GL gives them.
pub fn png(size: UVec2, rgba: &[u8]) -> io::Result<Vec<u8>> {
    let mut rgb = Vec::with_capacity(rgba.len() / 4 * 3);
    for row in rgba.chunks(size.x as usize * 4).rev() {
        rgb.extend(row.as_chunks::<4>().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]));
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(file)
}

/// The same pixels as an EXR, with their alpha and their whole range.
pub fn exr(size: UVec2, rgba: &[f32]) -> io::Result<Vec<u8>> {
    let top_down = rgba.chunks(size.x as usize * 4).rev().flatten().copied().collect();
    let image = image::Rgba32FImage::from_raw(size.x, size.y, top_down).ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = io::Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::OpenExr).map_err(io::Error::other)?;
    Ok(file.into_inner())
}
