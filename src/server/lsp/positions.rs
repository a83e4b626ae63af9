//! Converts between our byte offsets and the editor's positions, whose columns count UTF-16 code units.
//!
//! A place that is not in the text counts as the nearest one that is.

use std::ops::Range;

use gen_lsp_types as lsp;

use crate::diagnostic::Source;

pub fn offset(source: &Source, position: lsp::Position) -> usize {
    let (start, text) = source.line(position.line as usize);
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
