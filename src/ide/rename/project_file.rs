//! What a rename changes in the project file or the sidecar.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::Span;
use crate::glsl::analysis::{NameKind, Referent};
use crate::glsl::words;
use crate::ide::descriptions;
use crate::ide::index::Meaning;
use crate::ide::references::{Linkage, Mention, linkage, passes_of};
use crate::project::{Builtin, Project};
use crate::render::is_engines_uniform;

/// How often a key may be repeated, as in `uGain.value = 1` and `uGain.range = [0, 2]`.
const MAX_REPEATS: usize = 8;

type Edits = Vec<(Span, String)>;

/// `mentions` are those in this project's stages.
pub fn edits(project: &Project, mentions: &[Mention], old: &str, new: &str) -> Result<Edits, String> {
    if mentions.iter().any(|mention| matches!(mention.occurrence.meaning, Meaning::Macro(_))) {
        return defines(project, mentions, old, new);
    }
    let is_uniform = |mention: &&Mention| {
        mention.occurrence.referent().is_some_and(|own| linkage(mention.view.stage(), own) == Some(Linkage::Uniform))
    };
    let uniform = mentions.iter().find(is_uniform).and_then(|mention| mention.occurrence.referent());
    let is_field = |mention: &Mention| mention.occurrence.referent().is_some_and(|own| own.kind == NameKind::Field);
    let mut edits = Vec::new();
    match uniform {
        Some(uniform) => edits.extend(keep_binding(project, uniform, old, new)?),
        None if mentions.iter().any(is_field) => {}
        None => return Ok(edits),
    }
    let own = project.origin.own();
    let in_expressions = in_expressions(project, mentions, old);
    if !in_expressions.is_empty() && (Builtin::named(new).is_some() || matches!(new, "PI" | "TAU")) {
        return Err(format!("`{new}` means something else in the project's expressions"));
    }
    edits.extend(in_expressions.into_iter().map(|bytes| (Span::new(own, bytes), new.to_owned())));
    // The parser gives one place for a key that is repeated, so each round hides those that it has found.
    let mut text = own.text.clone();
    for _ in 0..MAX_REPEATS {
        let found = places(project, &text, mentions, old, uniform.is_some());
        if found.is_empty() {
            break;
        }
        for bytes in found {
            text.replace_range(bytes.start..bytes.start + 1, "-");
            edits.push((Span::new(own, bytes), new.to_owned()));
        }
    }
    Ok(edits)
}

/// The keys of passes' `defines`.
fn defines(project: &Project, mentions: &[Mention], old: &str, new: &str) -> Result<Edits, String> {
    let mut edits = Vec::new();
    for stage in mentions.chunk_by(|a, b| std::ptr::eq(a.view.indexed, b.view.indexed)) {
        let defines = passes_of(stage[0].shader_set, stage[0].view.stage()).flat_map(|(_, pass)| &pass.defines);
        for (_, place) in defines.filter(|(text, _)| words(text).next() == Some(old)) {
            let is_own = place.source.path == project.origin.own().path;
            let found = if is_own { place.source.text[place.range.clone()].find(old) } else { None };
            let Some(at) = found else {
                return Err(format!("`{old}` cannot be renamed, as the shader's host defines it"));
            };
            let start = place.range.start + at;
            edits.push((Span::new(&place.source, start..start + old.len()), new.to_owned()));
        }
    }
    Ok(edits)
}

/// A uniform with no entry gets its value by its name. This gives the entry that keeps the value, if one is needed.
fn keep_binding(project: &Project, uniform: &Referent, old: &str, new: &str) -> Result<Option<(Span, String)>, String> {
    if let Some(imported) = project.origin.imported().map(|imported| &imported.project) {
        let tables = imported.pass.iter().map(|pass| &pass.get_ref().uniforms).chain([&imported.uniforms]);
        let mut keys = tables.flat_map(|table| table.keys());
        let has_entry = keys.any(|key| key.as_str().split(['[', '.']).next() == Some(old));
        let is_picture = imported.texture.contains_key(old) || imported.target.contains_key(old);
        if has_entry || is_picture {
            return Err(format!("`{old}` cannot be renamed, as the shader's host feeds it by this name"));
        }
    }
    let mut entries = project.passes.iter().map(|pass| &pass.uniforms).chain([&project.uniforms]);
    if entries.any(|table| table.0.contains_key(new)) {
        return Err(format!("the project already has a value for `{new}`"));
    }
    if project.uniforms.0.contains_key(old) {
        return Ok(None);
    }
    let is_supplied = |name: &str| {
        descriptions::supplied_uniform(Some(project), name).is_some()
            || is_engines_uniform(name, uniform.data_type.base().value(), !project.meshes.is_empty())
    };
    let is_same_source = Builtin::matching(old).is_some() && Builtin::matching(old) == Builtin::matching(new);
    if is_supplied(old) && !is_same_source {
        return Err(format!("`{old}` cannot be renamed to `{new}`, as shaderpad gives it its value by this name"));
    }
    let resource = |name: &str| {
        let picture = project.textures.keys().chain(project.targets.keys()).find(|known| *known == name);
        picture.or(project.buffers.keys().find(|known| known.eq_ignore_ascii_case(name)))
    };
    let Some(fed_by) = resource(old) else {
        if is_supplied(new) && !is_same_source || resource(new).is_some() {
            return Err(format!("a uniform named `{new}` would get another value, by that name"));
        }
        return Ok(None);
    };
    let own = project.origin.own();
    let entry = format!("{new} = \"{fed_by}\"");
    let header = crate::regex(r"(?m)^[ \t]*\[[ \t]*uniforms[ \t]*\].*$").find(&own.text);
    match header {
        _ if project.buffers.contains_key(fed_by) && uniform.kind != NameKind::Block => {}
        Some(header) => return Ok(Some((Span::new(own, header.end()..header.end()), format!("\n{entry}")))),
        None if DeTable::parse(&own.text).is_ok_and(|file| member(file.get_ref(), "uniforms").is_none()) => {
            let end = own.text.len();
            return Ok(Some((Span::new(own, end..end), format!("\n[uniforms]\n{entry}\n"))));
        }
        None => {}
    }
    Err(format!("`{old}` cannot be renamed, as it gets `{fed_by}` by this name"))
}

fn member<'t, 'a>(table: &'t DeTable<'a>, name: &str) -> Option<&'t Spanned<DeValue<'a>>> {
    table.iter().find(|(key, _)| key.get_ref() == name).map(|(_, value)| value)
}

/// The tables in the list or the table of this name.
fn tables<'t, 'a>(file: &'t DeTable<'a>, name: &str) -> Vec<&'t DeTable<'a>> {
    let values: Vec<_> = match member(file, name).map(Spanned::get_ref) {
        Some(DeValue::Array(list)) => list.iter().collect(),
        Some(DeValue::Table(table)) => table.iter().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    };
    values.into_iter().filter_map(|value| value.get_ref().as_table()).collect()
}

fn uniforms_tables<'t, 'a>(file: &'t DeTable<'a>) -> Vec<&'t Spanned<DeValue<'a>>> {
    let owners = ["pass", "mesh", "test"].into_iter().flat_map(|name| tables(file, name)).chain([file]);
    owners.filter_map(|owner| member(owner, "uniforms")).collect()
}

/// Where other uniforms' expressions name it. There, a source or a resource of the same name comes first.
fn in_expressions(project: &Project, mentions: &[Mention], old: &str) -> Vec<Range<usize>> {
    let text = &project.origin.own().text;
    let is_resource =
        project.textures.contains_key(old) || project.targets.contains_key(old) || project.buffers.contains_key(old);
    if is_resource || Builtin::named(old).is_some() {
        return Vec::new();
    }
    let Ok(file) = DeTable::parse(text) else { return Vec::new() };
    let entries = uniforms_tables(file.get_ref()).into_iter().filter_map(|table| table.get_ref().as_table());
    let mut values: Vec<_> = entries.flat_map(|table| table.iter()).map(|(_, value)| value).collect();
    let paths = crate::regex(r"\.?\w+(?:\[\d+\]|\.\w+)*");
    let mut found = Vec::new();
    while let Some(value) = values.pop() {
        match value.get_ref() {
            DeValue::Array(list) => values.extend(list.iter()),
            DeValue::Table(hints) => values.extend(member(hints, "source")),
            DeValue::String(_) => {
                for path in paths.find_iter(&text[value.span()]) {
                    let start = value.span().start + path.start();
                    found.extend(
                        in_path(path.as_str(), mentions, old).into_iter().map(|at| start + at..start + at + old.len()),
                    );
                }
            }
            _ => {}
        }
    }
    found
}

/// Where the project's text names what is being renamed.
fn places(project: &Project, text: &str, mentions: &[Mention], old: &str, is_uniform: bool) -> Vec<Range<usize>> {
    let Ok(file) = DeTable::parse(text) else { return Vec::new() };
    let file = file.get_ref();
    let mut keyed = uniforms_tables(file);
    keyed.extend(member(file, "midi"));
    let snapshots = member(file, "snapshot").and_then(|all| all.get_ref().as_table());
    keyed.extend(snapshots.into_iter().flat_map(|all| all.iter()).map(|(_, snapshot)| snapshot));
    // A key of `samplers` may also name what the sampler reads.
    if !project.textures.contains_key(old) && !project.targets.contains_key(old) {
        keyed.extend(tables(file, "pass").into_iter().filter_map(|pass| member(pass, "samplers")));
    }
    let mut found = Vec::new();
    for (key, _) in keyed.into_iter().filter_map(|table| table.get_ref().as_table()).flat_map(|table| table.iter()) {
        let written = &text[key.span()];
        let quote = usize::from(written.starts_with(['"', '\'']));
        let start = written.rfind(':').map_or(quote, |colon| colon + 1);
        let path = written[start..].trim_end_matches(['"', '\'']);
        let at = key.span().start + start;
        found.extend(in_path(path, mentions, old).into_iter().map(|offset| at + offset..at + offset + old.len()));
    }
    if is_uniform {
        let sides =
            tables(file, "target").into_iter().flat_map(|target| ["width", "height"].map(|side| member(target, side)));
        for formula in sides.flatten() {
            let written = &text[formula.span()];
            for (at, _) in written.match_indices('$') {
                let mut words = written[at + 1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let start = formula.span().start + at + 1;
                if words.next() == Some(old) {
                    found.push(start..start + old.len());
                }
            }
        }
    }
    found
}

/// The offsets of the name in a path such as `uLights[0].color`.
fn in_path(path: &str, mentions: &[Mention], old: &str) -> Vec<usize> {
    let mut found = Vec::new();
    if !path.contains(old) {
        return found;
    }
    for stage in mentions.chunk_by(|a, b| std::ptr::eq(a.view.indexed, b.view.indexed)) {
        let indexed = stage[0].view.indexed;
        let (mut offset, mut whole) = (0, None::<Referent>);
        for segment in path.split('.') {
            let name = segment.split('[').next().unwrap_or_default();
            let is_uniform = |known: &&Referent| linkage(&indexed.stage, known) == Some(Linkage::Uniform);
            whole = match whole {
                Some(whole) => Referent::member(whole.data_type.base(), name),
                None => indexed.index().declarations(name).map(|(_, known)| known).find(is_uniform).cloned(),
            };
            let Some(named) = &whole else { break };
            let is_named =
                |own: &Mention| own.occurrence.referent().is_some_and(|own| own.declaration == named.declaration);
            if name == old && stage.iter().any(is_named) && !found.contains(&offset) {
                found.push(offset);
            }
            offset += segment.len() + 1;
        }
    }
    found
}
