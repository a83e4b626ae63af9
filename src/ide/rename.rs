//! Gives a name another spelling everywhere, or says why that would change what is drawn.

mod conflicts;
mod project_file;

use std::ops::Range;
use std::path::Path;

use super::index::{Meaning, is_as_written};
use super::references::{Identity, Linkage, Mention, linkage, passes_of, tied_to, without_repeats};
use super::text;
use super::{IndexedShaderSet, is_users};
use crate::diagnostic::Span;
use crate::files::identity;
use crate::glsl::StageKind;
use crate::glsl::analysis::NameKind;

const ENTRY_POINTS: [&str; 4] = ["main", "mainImage", "mainSound", "mainCubemap"];

/// The bytes of the name at this offset, if it can be renamed.
pub fn renameable(shader_sets: &[&IndexedShaderSet], path: &Path, offset: usize) -> Result<Range<usize>, String> {
    let (_, mentions) = mentions(shader_sets, path, offset)?;
    let file = identity(path);
    let is_here = |mention: &&Mention| {
        let bytes = &mention.occurrence.bytes;
        mention.view.identity() == file && (bytes.start..=bytes.end).contains(&offset)
    };
    Ok(mentions.iter().find(is_here).map_or(offset..offset, |mention| mention.occurrence.bytes.clone()))
}

/// Each edit is a place and its new text.
pub fn rename(
    shader_sets: &[&IndexedShaderSet],
    path: &Path,
    offset: usize,
    new: &str,
) -> Result<Vec<(Span, String)>, String> {
    let (old, mentions) = mentions(shader_sets, path, offset)?;
    if old == new {
        return Ok(Vec::new());
    }
    conflicts::check(&mentions, new)?;
    let mut edits: Vec<_> = mentions.iter().map(|mention| (mention.span(), new.to_owned())).collect();
    for own in mentions.chunk_by(|a, b| std::ptr::eq(a.shader_set, b.shader_set)) {
        if let Some(project) = &own[0].shader_set.project {
            edits.extend(project_file::edits(project, own, old, new)?);
        }
    }
    Ok(without_repeats(edits, |(span, _)| span))
}

/// The name, and all its places, stage by stage.
fn mentions<'a>(
    shader_sets: &[&'a IndexedShaderSet],
    path: &Path,
    offset: usize,
) -> Result<(&'a str, Vec<Mention<'a>>), String> {
    let mentions = tied_to(shader_sets, path, offset);
    let first = mentions.first().ok_or("there is no declared name here")?;
    let name = first.view.text(&first.occurrence.bytes);
    let refusal = |cause: &str| format!("`{name}` cannot be renamed, as {cause}");
    for mention in &mentions {
        let kind = mention.occurrence.referent().map(|referent| referent.kind);
        if mention.identities.contains(&Identity::Host) || name.starts_with("gl_") {
            return Err(refusal("GLSL or the shader's host declares it"));
        }
        if !is_users(mention.view.source()) || kind == Some(NameKind::Function) && ENTRY_POINTS.contains(&name) {
            return Err(refusal("the shader's host uses it by this name"));
        }
        if let Some(cause) = unmatched_linkage(mention, &mentions) {
            return Err(refusal(cause));
        }
    }
    let is_macro = |mention: &Mention| matches!(mention.occurrence.meaning, Meaning::Macro(_));
    let is_defined = |mention: &Mention| {
        mention.occurrence.is_declaration || matches!(mention.occurrence.meaning, Meaning::Macro(Some(_)))
    };
    if mentions.iter().all(is_macro) && !mentions.iter().any(is_defined) {
        return Err(refusal("nothing here defines it"));
    }
    for own in mentions.chunk_by(|a, b| std::ptr::eq(a.view.indexed, b.view.indexed)) {
        if is_spelt_by_a_macro(own, name) {
            return Err(refusal("a macro makes it with `##`, makes other names of it, or has it in the project file"));
        }
    }
    Ok((name, mentions))
}

/// Why a vertex input or a varying must keep its name.
fn unmatched_linkage(mention: &Mention, all: &[Mention]) -> Option<&'static str> {
    let linkage_of = |mention: &Mention| linkage(mention.view.stage(), mention.occurrence.referent()?);
    if !mention.occurrence.is_declaration {
        return None;
    }
    let mut passes = passes_of(mention.shader_set, mention.view.stage()).peekable();
    match linkage_of(mention)? {
        Linkage::Uniform => None,
        Linkage::VertexInput => Some("a mesh feeds it by this name"),
        _ if passes.peek().is_none() => Some("another stage shares it, and no project says which"),
        Linkage::VaryingOutput => {
            let has_default = passes.any(|(_, pass)| !pass.has(StageKind::Fragment));
            has_default.then_some("a default fragment shader may read it by this name")
        }
        Linkage::VaryingInput => {
            let writers: Vec<_> =
                all.iter().filter(|other| linkage_of(other) == Some(Linkage::VaryingOutput)).collect();
            let is_written = |tie: &Identity| writers.iter().any(|writer| writer.identities.contains(tie));
            let mut ties = mention.identities.iter().filter(|tie| matches!(tie, Identity::Varying { .. }));
            (!ties.all(is_written)).then_some("a default vertex shader gives it by this name")
        }
    }
}

/// Whether one stage has a use of the name that no edit of these mentions would reach, or would spoil.
fn is_spelt_by_a_macro(mentions: &[Mention], name: &str) -> bool {
    let indexed = mentions[0].view.indexed;
    let (stage, code) = (&indexed.stage, indexed.stage.code());
    let declarations: Vec<_> = mentions.iter().filter_map(|own| own.occurrence.referent()?.declaration).collect();
    let pasting: Vec<_> = indexed.macros().iter().filter(|known| known.body.contains("##")).collect();
    let is_hidden = |token: usize| {
        let declaration = indexed.index().referents.get(token).and_then(|referent| referent.declaration);
        let Some(span) = indexed.written(token) else { return false };
        let is_in_shader = stage.sources.iter().any(|source| source.path == span.source.path);
        let is_call = || indexed.macros().iter().any(|known| known.name == span.source.text[span.range.clone()]);
        let is_made = || is_users(&span.source) && !is_in_shader || !pasting.is_empty() && is_call();
        !is_as_written(name, &span) && declaration.is_some_and(|own| declarations.contains(&own)) && is_made()
    };
    if code.occurrences(name).any(is_hidden) {
        return true;
    }
    if pasting.is_empty() {
        return false;
    }
    mentions.chunk_by(|a, b| a.view.file == b.view.file).any(|in_file| {
        let tokens = text::code_tokens(&in_file[0].view.source().text);
        let is_call = |&at: &usize| {
            pasting.iter().any(|known| known.name == tokens[at - 1].text)
                && tokens[at].text == "("
                && tokens[at].directive.is_none()
        };
        (1..tokens.len()).filter(is_call).any(|open| {
            let close = text::arguments(&tokens, open).map_or(open, |(_, close)| close);
            in_file.iter().any(|own| (tokens[open].start..tokens[close].start).contains(&own.occurrence.bytes.start))
        })
    })
}
