//! Pictures that follow one another. Each kind starts again when it ends.

use std::io::Cursor;
use std::path::PathBuf;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, RgbaImage};

use super::picture::MAX_BYTES;
use super::video::Video;
use crate::files::Blobs;

/// So that frame n, at time n / fps, is not taken for the one before it.
const ROUNDING: f64 = 1e-6;

pub enum Clip {
    /// Each with the time at which it ends.
    Gif(Vec<(f64, RgbaImage)>),
    Sequence {
        paths: Vec<PathBuf>,
        fps: f64,
        max_side: u32,
    },
    Video(Video),
}

impl Clip {
    pub(super) fn sequence(paths: Vec<PathBuf>, fps: f64, max_side: u32) -> Self {
        Self::Sequence { paths, fps, max_side }
    }

    /// `None` for one that holds a single picture.
    pub(super) fn gif(bytes: &[u8]) -> Result<Option<Self>, String> {
        let damaged = |error| format!("the GIF is damaged ({error})");
        let (mut frames, mut end) = (Vec::new(), 0.0);
        for frame in GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?.into_frames() {
            let frame = frame.map_err(damaged)?;
            if (frames.len() as u64 + 1) * frame.buffer().len() as u64 > MAX_BYTES {
                return Err(format!("its frames take more than the limit of {} MiB; make it a video", MAX_BYTES >> 20));
            }
            // Browsers show a frame that has no delay to speak of for a tenth of a second.
            let delay = std::time::Duration::from(frame.delay()).as_secs_f64();
            end += if delay < 0.015 { 0.1 } else { delay };
            frames.push((end, frame.into_buffer()));
        }
        Ok((frames.len() > 1).then_some(Self::Gif(frames)))
    }

    pub fn frames(&self) -> usize {
        match self {
            Self::Gif(frames) => frames.len(),
            Self::Sequence { paths, .. } => paths.len(),
            Self::Video(video) => video.frames,
        }
    }

    /// How long it plays before it starts again.
    pub fn seconds(&self) -> f64 {
        match self {
            Self::Gif(frames) => frames[frames.len() - 1].0,
            Self::Sequence { paths, fps, .. } => paths.len() as f64 / fps,
            Self::Video(video) => video.frames as f64 / video.fps(),
        }
    }

    pub fn index_at(&self, time: f64) -> usize {
        let counted = |fps: f64, count: usize| ((time + ROUNDING) * fps).floor().rem_euclid(count as f64) as usize;
        match self {
            Self::Gif(frames) => {
                let time = (time + ROUNDING).rem_euclid(frames[frames.len() - 1].0);
                frames.partition_point(|(end, _)| *end <= time).min(frames.len() - 1)
            }
            Self::Sequence { paths, fps, .. } => counted(*fps, paths.len()),
            Self::Video(video) => counted(video.fps(), video.frames),
        }
    }

    pub fn image(&mut self, index: usize) -> Result<DynamicImage, String> {
        match self {
            Self::Gif(frames) => Ok(frames[index].1.clone().into()),
            Self::Sequence { paths, max_side, .. } => super::read(&paths[index], &mut Blobs::default(), *max_side)
                .map_err(|cause| format!("{}: {cause}", paths[index].display())),
            Self::Video(video) => video.image(index).map(Into::into),
        }
    }
}
