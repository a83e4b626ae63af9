//! Animated GIF, PNG and WebP images, decoded whole.

use std::io::Cursor;
use std::time::Duration;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageFormat, ImageResult};

use super::texels::{MAX_BYTES, damaged};

/// Browsers show a frame that is shorter than this for a tenth of a second.
const SHORTEST_DELAY: f64 = 0.011;

pub struct Animation {
    /// Each with the time at which it ends. There are at least two.
    frames: Vec<(f64, DynamicImage)>,
}

/// Whether it is an animated PNG of 16 bits, which only ffmpeg plays.
pub fn is_deep_apng(bytes: &[u8]) -> bool {
    PngDecoder::new(Cursor::new(bytes)).is_ok_and(|png| {
        png.is_apng().unwrap_or(false) && png.color_type().bytes_per_pixel() > png.color_type().channel_count()
    })
}

fn frames_of(bytes: &[u8]) -> ImageResult<Option<(Frames<'_>, Orientation)>> {
    let reader = Cursor::new(bytes);
    Ok(match image::guess_format(bytes) {
        Ok(ImageFormat::Gif) => Some((GifDecoder::new(reader)?.into_frames(), Orientation::NoTransforms)),
        Ok(ImageFormat::Png) => {
            let mut png = PngDecoder::new(reader)?;
            if !png.is_apng()? {
                return Ok(None);
            }
            let orientation = png.orientation()?;
            Some((png.apng()?.into_frames(), orientation))
        }
        Ok(ImageFormat::WebP) => {
            if !WebPDecoder::new(reader)?.has_animation() {
                return Ok(None);
            }
            // Encoders leave the header's alpha flag off if every frame is opaque, though the canvas around is clear.
            let mut flagged = bytes.to_vec();
            flagged[20] |= 0x10;
            let mut webp = WebPDecoder::new(Cursor::new(flagged))?;
            let orientation = webp.orientation()?;
            Some((webp.into_frames(), orientation))
        }
        _ => None,
    })
}

impl Animation {
    /// `None` for an image of one frame. Its size must have been checked.
    pub fn decode(bytes: &[u8]) -> Result<Option<Self>, String> {
        let Some((decoded, orientation)) = frames_of(bytes).map_err(damaged)? else { return Ok(None) };
        let (mut frames, mut end, mut held) = (Vec::new(), 0.0, 0);
        for frame in decoded {
            let frame = match frame {
                Ok(frame) => frame,
                Err(error) if frames.is_empty() => return Err(damaged(error)),
                // As in browsers, a file that is cut short plays the frames that are whole.
                Err(_) => break,
            };
            // Even a frame of one pixel takes room in the list.
            held += frame.buffer().len().max(128) as u64;
            if held > MAX_BYTES {
                return Err(format!("its frames take more than the limit of {} MiB; make it a video", MAX_BYTES >> 20));
            }
            let delay = Duration::from(frame.delay()).as_secs_f64();
            end += if delay < SHORTEST_DELAY { 0.1 } else { delay };
            let mut image = DynamicImage::from(frame.into_buffer());
            image.apply_orientation(orientation);
            frames.push((end, image));
        }
        Ok((frames.len() > 1).then_some(Self { frames }))
    }

    pub fn frames(&self) -> usize {
        self.frames.len()
    }

    pub fn seconds(&self) -> f64 {
        self.frames[self.frames.len() - 1].0
    }

    pub fn starts(&self) -> Vec<f64> {
        std::iter::once(0.0).chain(self.frames.iter().map(|(end, _)| *end)).take(self.frames.len()).collect()
    }

    pub fn index_at(&self, time: f64) -> usize {
        let time = time.rem_euclid(self.seconds());
        self.frames.partition_point(|(end, _)| *end <= time).min(self.frames.len() - 1)
    }

    pub fn image(&self, index: usize) -> DynamicImage {
        self.frames[index].1.clone()
    }
}
