//! Makes everything in `projects/assets/` and `projects/thumbnails/`: `cargo run --release --example paint_presets`.
//! Presets that are named after `--` are the only ones whose thumbnails are drawn.

mod glb;
mod island;
mod lighthouse;
mod pictures;
mod thumbnails;
mod urn;

use shaderpad::asset::{Sound, beat};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("projects/assets");
    for (name, image) in [
        ("island.png", image::DynamicImage::from(island::island(800, 5))),
        ("walker.png", pictures::walker().into()),
        ("scenery.png", pictures::scenery().into()),
        ("spark.png", pictures::spark().into()),
        ("tiles.png", pictures::tiles().into()),
        ("ground.png", pictures::ground().into()),
        ("water.png", pictures::water().into()),
    ] {
        std::fs::write(folder.join(name), png(&image)?)?;
    }
    std::fs::write(folder.join("lighthouse.glb"), lighthouse::glb(&png(&pictures::tower().into())?))?;
    let maps = urn::maps().iter().map(png).collect::<Result<Vec<_>, _>>()?;
    std::fs::write(folder.join("urn.glb"), urn::glb(&maps))?;
    Sound::write_wav(&[&beat()], 0.0..4.0, None, &mut std::fs::File::create(folder.join("loop.wav"))?)?;
    thumbnails::draw(&folder.join(".."))
}

fn png(image: &image::DynamicImage) -> image::ImageResult<Vec<u8>> {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, FilterType::Adaptive))?;
    Ok(bytes)
}
