//! Whether a new name is free where it would stand.

use crate::glsl::analysis::{DataType, NameKind, Referent, Scope, as_written, is_built_in_function, is_reserved};
use crate::glsl::port::{RENAMED, sampling_function};
use crate::glsl::scanner::{self, is_name};
use crate::glsl::{KEYWORDS, MacroDefinition};
use crate::ide::descriptions;
use crate::ide::index::{Meaning, Occurrence};
use crate::ide::references::Mention;
use crate::ide::text::code_tokens;

/// `mentions` are in the order of their stages.
pub fn check(mentions: &[Mention], new: &str) -> Result<(), String> {
    if !is_name(new) || !new.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err(format!("`{new}` is not a name: use ASCII letters, digits and `_`, and no digit first"));
    }
    let is_keyword =
        KEYWORDS.split(' ').chain(["true", "false", "invariant", "subroutine", "defined"]).any(|word| word == new);
    let is_kept = ["gl_", "GL_", "shaderpad_"].iter().any(|start| new.starts_with(start)) || new.contains("__");
    if is_keyword || is_kept || is_reserved(new) || DataType::named(new).is_some() || new.ends_with(RENAMED) {
        return Err(format!("`{new}` is reserved"));
    }
    let is_field = |mention: &Mention| mention.occurrence.referent().is_some_and(|own| own.kind == NameKind::Field);
    if (is_built_in_function(new) || sampling_function(new).is_some()) && !mentions.iter().all(is_field) {
        return Err(format!("`{new}` is a built-in function"));
    }
    let mut stages = mentions.chunk_by(|a, b| std::ptr::eq(a.view.indexed, b.view.indexed));
    if stages.any(|own| is_taken(own, new)) { Err(format!("`{new}` is already a name there")) } else { Ok(()) }
}

/// For the mentions of one stage.
fn is_taken(mentions: &[Mention], new: &str) -> bool {
    let indexed = mentions[0].view.indexed;
    let stage = &indexed.stage;
    let is_written = || stage.sources.iter().any(|source| scanner::tokens(&source.text).any(|token| token == new));
    let is_macro = |file: usize| {
        let is_new = |own: &&Occurrence| stage.sources[file].text[own.bytes.clone()] == *new;
        indexed.index().occurrences[file].iter().filter(is_new).any(|own| matches!(own.meaning, Meaning::Macro(_)))
    };
    if indexed.macros().iter().any(|known| known.name == new) || (0..stage.sources.len()).any(is_macro) {
        return true;
    }
    if stage.host_names.contains(&new)
        || stage.is_ported() && descriptions::host_variable(new).is_some_and(|host| host.is_shadertoys())
    {
        return true;
    }
    if mentions.iter().any(|mention| matches!(mention.occurrence.meaning, Meaning::Macro(_))) {
        return is_written();
    }
    let mut declarations = Vec::new();
    for mention in mentions {
        let is_in_directive = || {
            let text = &mention.view.source().text;
            let tokens = code_tokens(text);
            let own = tokens.iter().find(|token| token.start == mention.occurrence.bytes.start);
            let directive = own.and_then(|token| token.directive);
            directive.is_some() && tokens.iter().any(|token| token.directive == directive && token.text == new)
        };
        let Some(referent) = mention.occurrence.referent() else {
            if mention.occurrence.is_declaration && is_in_directive() {
                return true;
            }
            continue;
        };
        // A macro's parameter would take the place of a name in its body.
        if referent.kind != NameKind::Field && stage.code().definition(mention.occurrence.token).is_some() {
            let has_parameter = |known: &MacroDefinition| known.parameters.iter().flatten().any(|own| own == new);
            if indexed.macros().iter().any(has_parameter) && is_in_directive() {
                return true;
            }
        }
        if !declarations.iter().any(|known: &&Referent| known.declaration == referent.declaration) {
            declarations.push(referent);
        }
    }
    declarations.into_iter().any(|referent| clashes(mentions, referent, new))
}

/// Whether the new name is declared beside this one, or either would hide the other where it is used.
fn clashes(mentions: &[Mention], referent: &Referent, new: &str) -> bool {
    let indexed = mentions[0].view.indexed;
    let (stage, index) = (&indexed.stage, indexed.index());
    let (code, unit) = (stage.code(), stage.unit());
    let Some(declaration) = referent.declaration else { return false };
    let around = unit.item_at(declaration).map_or(0..code.tokens.len(), |item| item.tokens().clone());
    if referent.kind == NameKind::Field {
        return index.declarations(new).any(|(token, _)| around.contains(&token));
    }
    let has_local = |position: usize, is_wanted: &dyn Fn(usize) -> bool| {
        Scope::of_locals_at(code, unit, position).locals().filter_map(|local| local.token).any(is_wanted)
    };
    let namesakes: Vec<_> = code.occurrences(new).filter(|&token| !code.follows_dot(token)).collect();
    let is_near_namesake = |token: &usize| {
        unit.function_at(*token).is_some_and(|function| namesakes.iter().any(|other| function.tokens.contains(other)))
    };
    let is_use = |token: &usize| index.referents.get(*token).is_some_and(|own| own.declaration == Some(declaration));
    let guessed = mentions.iter().filter(|own| !own.occurrence.is_live).map(|own| own.occurrence.token);
    let mut uses = code.occurrences(code.text(declaration)).filter(is_use).chain(guessed).filter(is_near_namesake);
    if uses.any(|token| has_local(token + 1, &|local| as_written(code.text(local)) == new && local <= token)) {
        return true;
    }
    let is_skipped_there = |bytes: std::ops::Range<usize>| {
        let mut lines = stage.skipped().iter().filter(|line| bytes.contains(&line.range.start));
        lines.any(|line| scanner::tokens(&line.source.text[line.range.clone()]).any(|token| token == new))
    };
    if matches!(referent.kind, NameKind::Local | NameKind::Parameter) {
        let is_parameter = |token: usize| index.referents.get(token).is_some_and(|own| own.kind == NameKind::Parameter);
        let would_be_hidden = |&token: &usize| {
            is_parameter(declaration) && (is_parameter(token) || token > declaration)
                || token > declaration && has_local(token, &|local| local == declaration)
        };
        return namesakes.iter().filter(|token| around.contains(token)).any(would_be_hidden)
            || code.span_of(around.clone()).is_some_and(|function| is_skipped_there(function.range));
    }
    let is_undeclared = |token: &usize| index.referents.get(*token).is_none();
    index.declarations(new).any(|(_, other)| other.kind != NameKind::Field)
        || namesakes.iter().any(is_undeclared)
        || is_skipped_there(0..usize::MAX)
}
