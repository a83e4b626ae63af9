//! What each line of a shader computes for the pixel that is selected in a window.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct PixelValues {
    pub pixel: [u32; 2],
    pub files: Vec<FileValues>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct FileValues {
    pub path: PathBuf,
    /// Of the text that was run, to which the line numbers belong.
    pub text_hash: u64,
    /// In order.
    pub lines: Vec<LineOfValues>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct LineOfValues {
    /// From 1.
    pub line: usize,
    /// How often it has run.
    pub count: usize,
    /// What its last run assigned.
    pub values: Vec<(String, Value)>,
}

impl FileValues {
    pub fn hash_of(text: &str) -> u64 {
        crate::files::hash(crate::files::ascii_part(text))
    }
}
