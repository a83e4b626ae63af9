//! Writes a picture that has been read from the window.

use std::path::Path;

use glam::UVec2;

use super::{Band, DEFAULT_QUALITY, Format, Rows, Shot, still};
use crate::diagnostic::Diagnostic;
use crate::files::{Destination, cannot_write};

pub fn screenshot_format(path: &Path) -> Result<Format, String> {
    match Format::of(path) {
        Ok(format @ (Format::Png | Format::Jpeg)) => Ok(format),
        _ => Err("a screenshot's name ends in .png or .jpg; `shaderpad render` writes other formats".into()),
    }
}

/// `rgba` has the bottom row first.
pub fn write_screenshot(path: &Path, size: UVec2, rgba: &[u8]) -> Result<(), Diagnostic> {
    let format = screenshot_format(path).map_err(Diagnostic::error)?;
    let rows = Rows::new(Shot::default().layout(size), [Band::of_bytes(rgba)]);
    Destination::new(path)
        .and_then(|destination| destination.write(|file| still::write(format, DEFAULT_QUALITY, rows, None, file)))
        .map_err(|error| cannot_write(path, error))
}
