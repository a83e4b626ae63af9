//! What each name in a file is, so that an editor can colour it.

use std::ops::Range;
use std::path::Path;

use super::inactive::inactive_lines;
use super::index::{Meaning, Occurrence};
use super::{FileView, IndexedShaderSet, SymbolKind, is_users};
use crate::glsl::analysis::{NameKind, Storage};

#[derive(Debug)]
pub struct Highlight {
    /// They lie on one line.
    pub bytes: Range<usize>,
    pub kind: SymbolKind,
    pub is_declaration: bool,
    pub is_read_only: bool,
    /// Whether GLSL or the shader's host declares it.
    pub is_built_in: bool,
}

/// In order, and with no overlap.
pub fn highlights(shader_set: &IndexedShaderSet, path: &Path) -> Vec<Highlight> {
    let inactive = dimmed_lines(shader_set, path);
    let is_active = |occurrence: &Occurrence| {
        let line = inactive.get(inactive.partition_point(|line| line.end <= occurrence.bytes.start));
        line.is_none_or(|line| line.start >= occurrence.bytes.end)
    };
    let names = shader_set.names_in(path).into_iter().filter(|(_, occurrence)| is_active(occurrence));
    let mut all: Vec<_> = names.map(|(view, occurrence)| highlight(view, occurrence)).collect();
    let dimmed = |bytes| Highlight {
        bytes,
        kind: SymbolKind::Inactive,
        is_declaration: false,
        is_read_only: false,
        is_built_in: false,
    };
    all.extend(inactive.into_iter().map(dimmed));
    all.sort_by_key(|highlight| highlight.bytes.start);
    all
}

/// The inactive code, with each continued line cut at its line ends.
fn dimmed_lines(shader_set: &IndexedShaderSet, path: &Path) -> Vec<Range<usize>> {
    let Some(first) = shader_set.views(path).next() else { return Vec::new() };
    let mut lines = Vec::new();
    for bytes in inactive_lines(shader_set.views(path).map(|view| (view.stage(), &**view.source()))) {
        let mut start = bytes.start;
        for line in first.text(&bytes).split('\n') {
            if !line.is_empty() {
                lines.push(start..start + line.len());
            }
            start += line.len() + 1;
        }
    }
    lines
}

fn highlight(view: FileView, occurrence: &Occurrence) -> Highlight {
    let (kind, is_read_only, is_built_in) = match &occurrence.meaning {
        Meaning::Macro(_) => (SymbolKind::Macro, false, false),
        Meaning::MacroParameter(_) => (SymbolKind::Parameter, false, false),
        Meaning::Code(referent) => {
            let kind = match referent.kind {
                NameKind::Local | NameKind::Global | NameKind::BuiltInVariable => SymbolKind::Variable,
                NameKind::Parameter => SymbolKind::Parameter,
                NameKind::Field | NameKind::Swizzle => SymbolKind::Field,
                NameKind::Struct | NameKind::Block => SymbolKind::Struct,
                NameKind::Function | NameKind::BuiltInFunction => SymbolKind::Function,
            };
            let place = referent.declaration.and_then(|token| view.stage().code().span(token));
            let is_writable = matches!(referent.storage, Storage::Mutable | Storage::Unchecked | Storage::Type);
            let is_built_in = referent.kind != NameKind::Swizzle && place.is_none_or(|place| !is_users(&place.source));
            (kind, !is_writable, is_built_in)
        }
    };
    Highlight {
        bytes: occurrence.bytes.clone(),
        kind,
        is_declaration: occurrence.is_declaration,
        is_read_only,
        is_built_in,
    }
}
