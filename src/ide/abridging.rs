//! Leaves out the code that completion does not need, so that a long shader is quickly analysed again.

use std::ops::Range;
use std::sync::Arc;

use super::{Cursor, FileView, IndexedShaderSet, text};
use crate::diagnostic::Source;
use crate::glsl::syntax::Function;

/// With less to leave out, it is better to make the full analysis, which the diagnostics need anyway.
const MIN_BYTES: usize = 16 << 10;

/// The cursor's file, with blanks for the bodies of the other functions. `earlier`, which is of an older text, says where
/// those are.
pub fn abridged(earlier: &IndexedShaderSet, cursor: &Cursor) -> Option<Arc<Source>> {
    let view = earlier.views(&cursor.source.path).next()?;
    let (stage, old, new) = (view.stage(), &view.source().text, &cursor.source.text);
    let same_start = text::shared_start(old, new);
    let same_end = text::shared_end(old, new, same_start);
    let now = |bytes: Range<usize>| match bytes {
        _ if bytes.end < same_start => Some(bytes),
        _ if bytes.start > old.len() - same_end => {
            Some(bytes.start + new.len() - old.len()..bytes.end + new.len() - old.len())
        }
        _ => None,
    };
    // A dialect declares a uniform only if the code uses it.
    let first_uses = stage.globals().iter().filter_map(|global| stage.find(&global.name));
    let mut kept: Vec<_> = first_uses.map(|span| span.range.start).collect();
    kept.sort_unstable();
    let is_needed = |bytes: &Range<usize>| {
        let next = kept.get(kept.partition_point(|&start| start < bytes.start));
        next.is_some_and(|start| bytes.contains(start)) || old[bytes.clone()].contains('#')
    };
    let bodies = stage.unit().functions().filter_map(|function| inside_of_body(view, function));
    let unneeded = bodies.filter(|bytes| !is_needed(bytes)).filter_map(now);
    let (mut abridged, mut count) = (new.clone().into_bytes(), 0);
    for bytes in unneeded.filter(|bytes| !(bytes.start..=bytes.end).contains(&cursor.word.start)) {
        count += bytes.len();
        abridged[bytes].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    if count < MIN_BYTES {
        return None;
    }
    Some(Source::new(&cursor.source.path, String::from_utf8(abridged).ok()?))
}

/// The bytes between its braces, if those are written in this file.
fn inside_of_body(view: FileView, function: &Function) -> Option<Range<usize>> {
    let body = function.body.as_ref().filter(|body| !body.tokens.is_empty())?;
    let brace = |token: usize, text: &str| {
        let span = view.stage().code().span(token)?;
        (Arc::ptr_eq(&span.source, view.source()) && view.text(&span.range) == text).then_some(span.range)
    };
    let inside = brace(body.tokens.start, "{")?.end..brace(body.tokens.end - 1, "}")?.start;
    (!function.has_errors && !inside.is_empty()).then_some(inside)
}
