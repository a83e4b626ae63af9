//! Images that follow one another. Each kind starts again when it ends.

use std::fmt;
use std::path::PathBuf;

use image::DynamicImage;

use super::animation::Animation;
use super::video::Video;
use crate::files::Pinned;

/// So that frame n, at time n / fps, is not taken for the one before it.
const ROUNDING: f64 = 1e-6;

pub enum Clip {
    Animation(Animation),
    Sequence { files: Vec<Pinned>, fps: f64, max_side: u32 },
    Video(Box<Video>),
}

pub enum FrameError {
    /// The file no longer holds what the build found in it.
    Changed(PathBuf),
    Other(String),
}

impl From<String> for FrameError {
    fn from(cause: String) -> Self {
        Self::Other(cause)
    }
}

impl fmt::Display for FrameError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Changed(path) => {
                write!(formatter, "`{}` changed while it was playing, which would mix two versions", path.display())
            }
            Self::Other(cause) => formatter.write_str(cause),
        }
    }
}

impl Clip {
    pub fn frames(&self) -> usize {
        match self {
            Self::Animation(animation) => animation.frames(),
            Self::Sequence { files, .. } => files.len(),
            Self::Video(video) => video.timing().stamps.len(),
        }
    }

    /// How long it plays before it starts again.
    pub fn seconds(&self) -> f64 {
        match self {
            Self::Animation(animation) => animation.seconds(),
            Self::Sequence { files, fps, .. } => files.len() as f64 / fps,
            Self::Video(video) => video.timing().seconds,
        }
    }

    /// When each frame begins, and how much earlier it may be asked for.
    pub fn starts(&self) -> (Vec<f64>, f64) {
        match self {
            Self::Animation(animation) => (animation.starts(), ROUNDING),
            Self::Sequence { files, fps, .. } => ((0..files.len()).map(|index| index as f64 / fps).collect(), ROUNDING),
            Self::Video(video) => (video.timing().starts.clone(), ROUNDING + video.timing().rounding),
        }
    }

    pub fn index_at(&self, time: f64) -> usize {
        let time = time + ROUNDING;
        match self {
            Self::Animation(animation) => animation.index_at(time),
            Self::Sequence { files, fps, .. } => (time * fps).floor().rem_euclid(files.len() as f64) as usize,
            Self::Video(video) => video.timing().index_at(time),
        }
    }

    pub fn image(&mut self, index: usize) -> Result<DynamicImage, FrameError> {
        match self {
            Self::Animation(animation) => Ok(animation.image(index)),
            Self::Sequence { files, max_side, .. } => {
                let path = files[index].path();
                let bytes = files[index].read().ok_or_else(|| FrameError::Changed(path.into()))?;
                super::decode(&bytes, path, *max_side).map_err(|cause| format!("{}: {cause}", path.display()).into())
            }
            Self::Video(video) => video.image(index),
        }
    }
}
