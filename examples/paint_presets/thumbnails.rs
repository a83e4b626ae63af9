//! The gallery's pictures, drawn from the presets themselves.

use std::error::Error;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbaImage, imageops::FilterType};
use shaderpad::Sketch;
use shaderpad::project::{DEFAULT_SIZE, preset::PRESETS};

pub fn draw(projects: &Path) -> Result<(), Box<dyn Error>> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names = PRESETS.iter().map(|preset| preset.name);
    for name in names.filter(|name| wanted.is_empty() || wanted.iter().any(|own| own == name)) {
        let pixels = Sketch::open(projects.join(format!("{name}.toml")))?.pixels(DEFAULT_SIZE.into(), 2.3)?;
        let picture =
            RgbaImage::from_raw(DEFAULT_SIZE.x, DEFAULT_SIZE.y, pixels.into_flattened()).ok_or("a short read")?;
        let small =
            DynamicImage::from(DynamicImage::from(picture).into_rgb8()).resize_to_fill(400, 225, FilterType::Lanczos3);
        let file = std::fs::File::create(projects.join(format!("thumbnails/{name}.jpg")))?;
        small.write_with_encoder(JpegEncoder::new_with_quality(file, 85))?;
    }
    Ok(())
}
