//! Tells apart variables that have the same name, so that a hover shows the right one's value.

use std::ops::Range;
use std::path::Path;

use super::IndexedShaderSet;
use super::index::Occurrence;
use crate::diagnostic::Span;
use crate::glsl::analysis::NameKind;

/// Whether the name at this offset is a function's own variable or parameter.
pub fn is_local(shader_set: &IndexedShaderSet, path: &Path, offset: usize) -> bool {
    let referent = shader_set.name_at(path, offset).and_then(|(_, occurrence)| occurrence.referent());
    referent.is_some_and(|referent| matches!(referent.kind, NameKind::Local | NameKind::Parameter))
}

/// The lines from the start of the function to the variable at this offset, but for those on which its name means
/// another variable. They count from 1.
pub fn lines_in_reach(shader_set: &IndexedShaderSet, path: &Path, offset: usize) -> Option<Vec<usize>> {
    let (view, occurrence) = shader_set.name_at(path, offset)?;
    let declaration_of = |occurrence: &Occurrence| {
        Some(occurrence.referent().filter(|referent| referent.kind != NameKind::Field)?.declaration)
    };
    let name = view.text(&occurrence.bytes);
    let declaration = declaration_of(occurrence)?;
    let line_of = |bytes: &Range<usize>| Span::new(view.source(), bytes.clone()).line();
    let function = view.stage().unit().function_at(occurrence.token)?;
    let mut lines: Vec<_> = (view.stage().code().source_line(function.name)..=line_of(&occurrence.bytes)).collect();
    for other in view.occurrences().iter().filter(|other| view.text(&other.bytes) == name && other.is_live) {
        if declaration_of(other).is_some_and(|own| own != declaration)
            && let Ok(index) = lines.binary_search(&line_of(&other.bytes))
        {
            lines.remove(index);
        }
    }
    Some(lines)
}
