//! Converts between our byte offsets and the editor's positions, whose columns count UTF-16 code units.
//!
//! A place that is not in the text counts as the nearest one that is.

use std::ops::Range;

use gen_lsp_types as lsp;

use crate::diagnostic::{Place, Source};

/// A line's first byte and its text, without the line end. Past the last line, the end of the text.
fn line(source: &Source, index: usize) -> (usize, &str) {
    let (starts, length) = (source.line_starts(), source.text.len());
    let start = starts.get(index).copied().unwrap_or(length);
    let end = starts.get(index.saturating_add(1)).map_or(length, |next| next - 1);
    (start, &source.text[start..end])
}

pub fn offset(source: &Source, position: lsp::Position) -> usize {
    let (start, text) = line(source, position.line as usize);
    let mut units = 0;
    for (at, character) in text.char_indices() {
        units += character.len_utf16();
        if units > position.character as usize {
            return start + at;
        }
    }
    start + text.len()
}

pub fn position(source: &Source, offset: usize) -> lsp::Position {
    let (offset, starts) = (source.text.floor_char_boundary(offset), source.line_starts());
    let line = starts.partition_point(|&start| start <= offset) - 1;
    let before = &source.text[starts[line]..offset];
    let character = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
    lsp::Position { line: line as u32, character: character as u32 }
}

pub fn range(source: &Source, bytes: Range<usize>) -> lsp::Range {
    lsp::Range { start: position(source, bytes.start), end: position(source, bytes.end) }
}

pub fn bytes(source: &Source, range: lsp::Range) -> Range<usize> {
    let (start, end) = (offset(source, range.start), offset(source, range.end));
    start.min(end)..start.max(end)
}

/// The bytes that a message is about.
pub fn marked(source: &Source, place: &Place) -> Range<usize> {
    let (start, text) = line(source, place.line - 1);
    let from = text.char_indices().nth(place.column - 1).map_or(text.len(), |(at, _)| at);
    let (_, marked) = place.excerpt();
    start + from..start + text.floor_char_boundary(from + marked.len())
}
