//! Images, video and sound, decoded.

mod animation;
mod beat;
mod clip;
mod container;
mod cube;
pub mod ffmpeg;
mod font;
mod kind;
mod openexr;
mod pattern;
mod rhythm;
mod sequence;
mod sound;
mod spectrum;
mod texels;
mod texture;
mod video;

pub use beat::beat;
pub use clip::{Clip, FrameError};
pub use container::decode as decode_container;
pub use kind::{MediaKind, describe, is_named_as_image_or_video};
pub use pattern::random;
pub use rhythm::{Band, FileRhythm, LiveRhythm, Rhythm};
pub use sequence::{exists, find as find_sequence};
pub use sound::Sound;
pub use spectrum::{Analyser, SAMPLE_RATE};
pub use texels::{Format, Shared, Texels, decode, decode_as_stored, read, read_texels, to_srgb};
pub use texture::{Limits, Media, load};
