//! The project as plain data: reading it, and saving tuned values into it.

mod builtin;
pub mod preset;
mod read;
mod save;
mod toml_error;
mod uniforms;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{UVec2, uvec2};
use serde::Deserialize;

use crate::diagnostic::Source;

pub use builtin::Builtin;
pub use read::Home;
pub use save::{Edit, save};
pub use uniforms::{Entry, Hints, Override, Setting, Slot, Uniforms, Value, split_element};

pub const DEFAULT_SIZE: UVec2 = uvec2(1280, 720);
pub const MAX_SIDE: u32 = 16_384;

#[derive(Debug, Default)]
pub struct Project {
    pub size: Option<UVec2>,
    pub include: Vec<PathBuf>,
    pub uniforms: Uniforms,
    pub passes: Vec<Pass>,
}

#[derive(Debug)]
pub struct Pass {
    pub name: String,
    pub fragment: Arc<Source>,
    pub vertex: Option<Arc<Source>>,
    pub uniforms: Uniforms,
    pub clear: Option<[f32; 4]>,
    pub blend: Blend,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    #[default]
    None,
    Alpha,
    Premultiplied,
    Add,
    Multiply,
}

pub fn checked_size(width: i64, height: i64) -> Result<UVec2, String> {
    let side = |length| u32::try_from(length).ok().filter(|length| (1..=MAX_SIDE).contains(length));
    let size = side(width).zip(side(height)).map(UVec2::from);
    size.ok_or_else(|| format!("the width and the height must each be from 1 to {MAX_SIDE}"))
}
