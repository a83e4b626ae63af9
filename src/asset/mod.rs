//! Images, video and sound, decoded.

mod animation;
mod beat;
mod clip;
mod cube;
pub mod ffmpeg;
mod font;
mod kind;
mod openexr;
mod pattern;
mod picture;
mod sequence;
mod sound;
mod spectrum;
mod texture;
mod video;

pub use beat::beat;
pub use clip::{Clip, FrameError};
pub use kind::Kind;
pub use pattern::random;
pub use picture::{Format, Picture, Shared, decode, decode_as_stored, read};
pub use sequence::{exists, find as find_sequence};
pub use sound::Sound;
pub use spectrum::{Analyser, SAMPLE_RATE};
pub use texture::{Limits, Recording, load};
