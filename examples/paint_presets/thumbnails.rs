//! The gallery's pictures, drawn from the presets themselves.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbaImage, imageops::FilterType};
use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::project::{DEFAULT_SIZE, preset::PRESETS};
use shaderpad::render::{Renderer, Request};

pub fn draw(projects: &Path) -> Result<(), Box<dyn Error>> {
    let headless = Headless::new()?;
    for name in PRESETS.iter().map(|preset| preset.name) {
        let (build, _) = Playground::new(&headless.gl, Options::of(&projects.join(format!("{name}.toml"))))?.build()?;
        let pipeline = build.pipeline.ok_or_else(|| format!("{:?}", build.diagnostics))?;
        let size = build.size.unwrap_or(DEFAULT_SIZE);
        let mut renderer = Renderer::new(&headless.gl, Duration::from_secs(1))?;
        let frame = renderer.draw(Request::untuned(pipeline, Inputs::offline(size, 2.3, 60.0, None)), None)?;
        let picture = RgbaImage::from_raw(size.x, size.y, renderer.read(&frame.picture)).ok_or("a short read")?;
        let small = DynamicImage::from(DynamicImage::from(picture).flipv().into_rgb8()).resize_to_fill(
            400,
            225,
            FilterType::Lanczos3,
        );
        let file = std::fs::File::create(projects.join(format!("thumbnails/{name}.jpg")))?;
        small.write_with_encoder(JpegEncoder::new_with_quality(file, 85))?;
    }
    Ok(())
}
