//! Images, video and sound, decoded.

mod beat;
mod clip;
mod cube;
pub mod ffmpeg;
mod font;
mod pattern;
mod picture;
mod sound;
mod spectrum;
mod texture;
mod video;

pub use beat::beat;
pub use clip::Clip;
pub use pattern::random;
pub use picture::{Format, Picture, Shared, decode, read};
pub use sound::Sound;
pub use spectrum::{Analyser, SAMPLE_RATE};
pub use texture::{Limits, Recording, SOUND_EXTENSIONS, load};
