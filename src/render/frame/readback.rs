//! What a frame is asked to read back from the GPU, and what it read.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::debug::{DebugQuery, DebugResult};
use super::pick::Picked;
use crate::asset::Sound;
use crate::gl::Texture;
use crate::project::Value;

pub const THUMBNAIL_SIDE: u32 = 96;

/// What to read back from the GPU with a frame. Each index is into `Pipeline::resources`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadbackRequest {
    pub thumbnails: Vec<usize>,
    /// A resource to copy at full size, with its face or layer.
    pub whole: Option<(usize, u32)>,
    /// A buffer, and the rows of it to read.
    pub rows: Option<(usize, Range<usize>)>,
    /// Whether to draw the target that holds the project's sound.
    pub sound: bool,
    pub debug_query: Option<DebugQuery>,
    /// A pixel of the picture, at which to find what is drawn.
    pub pick: Option<Vec2>,
    /// An earlier pick, to be found again in this frame.
    pub outline: Option<Picked>,
    /// Whether each pass is timed even in a quick frame.
    pub times: bool,
}

/// What was read back for a [`ReadbackRequest`]. A pixel is the bits of four numbers.
#[derive(Default)]
pub struct Readback {
    pub thumbnails: Vec<(UVec2, Vec<u32>)>,
    pub whole: Option<Texture>,
    /// For each of the buffer's columns, those of the rows that it has.
    pub columns: Vec<Vec<Value>>,
    pub sound: Option<Arc<Sound>>,
    pub debug_result: Option<Arc<DebugResult>>,
    pub picked: Option<Picked>,
    /// The corners of the outlined pick, as fractions of the picture from its bottom left.
    pub outline: Vec<Vec2>,
}
