//! The names of parameters, to be shown before the arguments of calls.

use std::ops::Range;
use std::path::Path;

use super::index::{Meaning, Occurrence};
use super::{FileView, IndexedShaderSet, descriptions, text};
use crate::glsl::analysis::{NameKind, as_written};

/// The offset of each argument in `within` that gets a hint, and its parameter's name.
pub fn parameter_hints(shader_set: &IndexedShaderSet, path: &Path, within: Range<usize>) -> Vec<(usize, String)> {
    let Some(first) = shader_set.views(path).next() else { return Vec::new() };
    let tokens = text::code_tokens(&first.source().text);
    let mut hints = Vec::new();
    for (view, occurrence) in shader_set.names_in(path) {
        let open = tokens.partition_point(|token| token.start < occurrence.bytes.end);
        let is_call = tokens.get(open).is_some_and(|token| token.text == "(" && token.directive.is_none());
        if !is_call || !occurrence.is_live || occurrence.is_declaration || occurrence.bytes.start > within.end {
            continue;
        }
        let names = parameter_names(view, occurrence);
        let Some((arguments, _)) = text::arguments(&tokens, open) else { continue };
        // A macro may stand for several arguments.
        if arguments.len() != names.len() {
            continue;
        }
        for (argument, name) in arguments.into_iter().zip(names) {
            let (Some(start), Some(last)) = (argument.first(), argument.last()) else { continue };
            if !name.is_empty()
                && !last.text.eq_ignore_ascii_case(&name)
                && (within.start..=within.end).contains(&start.start)
            {
                hints.push((start.start, name));
            }
        }
    }
    hints.sort();
    hints
}

/// An empty name gets no hint.
fn parameter_names(view: FileView, occurrence: &Occurrence) -> Vec<String> {
    let (code, unit) = (view.stage().code(), view.stage().unit());
    let referent = match &occurrence.meaning {
        Meaning::Code(referent) => referent,
        Meaning::Macro(Some(definition)) => {
            return view.indexed.macros()[*definition].parameters.clone().unwrap_or_default();
        }
        _ => return Vec::new(),
    };
    match (referent.kind, referent.signature) {
        (NameKind::Function, _) if referent.is_certain => {
            let function = referent.declaration.and_then(|token| unit.function_at(token));
            let parameters = function.into_iter().flat_map(|function| &function.parameters);
            parameters
                .map(|own| own.names.first().map(|name| as_written(code.text(name.name))).unwrap_or_default())
                .collect()
        }
        // Everyone knows what `sin` and `max` take.
        (NameKind::BuiltInFunction, Some(signature)) if signature.parameters.len() > 2 => {
            let count = signature.parameters.len();
            let names = descriptions::built_in(code.text(occurrence.token)).map(|known| known.parameters(count));
            let names = names.unwrap_or_default().into_iter().take(count);
            names.map(|name| if name.len() > 1 { name.to_owned() } else { String::new() }).collect()
        }
        _ => Vec::new(),
    }
}
