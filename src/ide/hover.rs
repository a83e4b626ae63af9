//! What is shown about the name under the pointer.

use std::ops::Range;
use std::path::Path;

use super::declarations::{Head, code_text, declaration, macro_line};
use super::index::{Meaning, Occurrence};
use super::signatures::built_in_heads;
use super::text::{self, shortened};
use super::{FileView, IndexedShaderSet, descriptions, doc_comments, is_users};
use crate::glsl::MacroDefinition;
use crate::glsl::analysis::{NameKind, Referent, Storage};
use crate::glsl::port::sampling_function;

const MAX_OVERLOADS: usize = 12;
const MAX_MACRO_BYTES: usize = 1000;

/// The bytes of the name at this offset, and Markdown about it.
pub fn hover(shader_set: &IndexedShaderSet, path: &Path, offset: usize) -> Option<(Range<usize>, String)> {
    let (view, occurrence) = shader_set.name_at(path, offset)?;
    let name = view.text(&occurrence.bytes);
    let parts = match &occurrence.meaning {
        Meaning::Code(referent) if referent.kind == NameKind::BuiltInFunction => built_in(view, name, referent),
        Meaning::Code(referent) if referent.kind == NameKind::Function => function(view, name, referent)?,
        Meaning::Code(referent) => variable(shader_set, view, name, referent),
        Meaning::Macro(Some(definition)) => macro_call(view, occurrence, &view.indexed.macros()[*definition]),
        Meaning::Macro(None) => vec![format!("The macro `{name}` is not defined.")],
        Meaning::MacroParameter(_) => vec![format!("`{name}` is a parameter of this macro.")],
    };
    Some((occurrence.bytes.clone(), parts.join("\n\n")))
}

fn code_block(code: &str) -> String {
    format!("```glsl\n{}\n```", code.replace('`', "'"))
}

fn other_overloads(heads: &[Head]) -> Option<String> {
    let mut lines: Vec<_> = heads.iter().take(MAX_OVERLOADS).map(Head::label).collect();
    if heads.len() > MAX_OVERLOADS {
        lines.push(format!("// and {} more", heads.len() - MAX_OVERLOADS));
    }
    (!lines.is_empty()).then(|| format!("Other overloads:\n{}", code_block(&lines.join("\n"))))
}

fn built_in(view: FileView, name: &str, referent: &Referent) -> Vec<String> {
    let present = sampling_function(name).unwrap_or_else(|| name.into());
    let mut overloads = view.stage().scope_at(0).built_in_overloads(&present);
    if let Some(called) = referent.signature {
        let first = called.types().next();
        overloads.sort_by_key(|overload| (!std::ptr::eq(*overload, called), overload.types().next() != first));
    }
    let heads: Vec<_> = built_in_heads(name, &present, &overloads).into_iter().map(|(head, _)| head).collect();
    let mut parts = vec![code_block(&heads.first().map_or(name.into(), Head::label))];
    parts.extend(descriptions::built_in(&present).map(|known| known.meaning.to_owned()));
    parts.extend(other_overloads(heads.get(1..).unwrap_or_default()));
    parts
}

fn function(view: FileView, name: &str, referent: &Referent) -> Option<Vec<String>> {
    let (stage, index) = (view.stage(), view.indexed.index());
    let called = stage.unit().function_at(referent.declaration?)?;
    let is_called = |token: usize| index.referents.get(token).is_some_and(|own| own.declaration == Some(called.name));
    let prototypes = stage.unit().functions().filter(|function| is_called(function.name));
    let comment = std::iter::once(called).chain(prototypes).find_map(|own| doc_comments::of_function(stage, own));
    let others =
        index.declarations(name).filter(|(token, other)| other.kind == NameKind::Function && *token != called.name);
    let others = others.filter_map(|(token, _)| Some(Head::of_function(stage, stage.unit().function_at(token)?)));
    let mut parts = vec![code_block(&Head::of_function(stage, called).label())];
    parts.extend(comment);
    parts.extend(other_overloads(&others.collect::<Vec<_>>()));
    Some(parts)
}

fn variable(shader_set: &IndexedShaderSet, view: FileView, name: &str, referent: &Referent) -> Vec<String> {
    let mut parts = vec![code_block(&declaration(view.stage(), name, referent))];
    let place = referent.declaration.and_then(|token| view.stage().code().span(token));
    let own = place.filter(|place| is_users(&place.source));
    parts.extend(own.as_ref().and_then(doc_comments::of_variable));
    let is_uniform = referent.kind == NameKind::Global && referent.storage == Storage::Uniform;
    let has_entry = shader_set.project.as_ref().is_some_and(|project| project.uniforms.0.contains_key(name));
    let meaning = match referent.kind {
        NameKind::BuiltInVariable | NameKind::Global if own.is_none() || name.starts_with("gl_") => {
            let host = descriptions::host_variable(name).map(|host| host.meaning);
            host.or(descriptions::built_in(name).map(|known| known.meaning))
        }
        _ if is_uniform && !has_entry => descriptions::supplied_uniform(shader_set.project.as_deref(), name),
        _ => None,
    };
    parts.extend(meaning.map(str::to_owned));
    parts
}

fn macro_call(view: FileView, occurrence: &Occurrence, definition: &MacroDefinition) -> Vec<String> {
    let mut parts = vec![code_block(&shortened(macro_line(definition), MAX_MACRO_BYTES))];
    parts.extend(doc_comments::of_macro(&definition.place));
    let expansion = if occurrence.is_live { expansion(view, occurrence, definition) } else { String::new() };
    if !expansion.is_empty() && expansion.replace(' ', "") != definition.body.replace(' ', "") {
        parts.push(format!("Expands to:\n{}", code_block(&shortened(expansion, MAX_MACRO_BYTES))));
    }
    parts
}

/// The stage's code that this call has given.
fn expansion(view: FileView, occurrence: &Occurrence, definition: &MacroDefinition) -> String {
    let Range { start, mut end } = occurrence.bytes;
    if definition.parameters.is_some() {
        let tokens = text::code_tokens(&view.source().text[start..]);
        end = text::arguments(&tokens, 1).map_or(end, |(_, close)| start + tokens[close].end());
    }
    let given =
        view.stage().code().tokens_in(&view.source().path).filter(|(_, bytes)| (start..end).contains(&bytes.start));
    let mut given = given.map(|(token, _)| token).peekable();
    let Some(&first) = given.peek() else { return String::new() };
    let count = given.zip(first..).take_while(|(token, expected)| token == expected).count();
    code_text(view.stage(), first..first + count)
}
