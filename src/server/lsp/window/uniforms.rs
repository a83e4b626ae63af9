//! A uniform's value in the window: in its hover, and in a code action that writes it into the source.

use serde_json::{Value, json};

use super::{hover, lines_asked, name_at, source_of, wants_actions};
use crate::diagnostic::{Source, Span};
use crate::ide;
use crate::playground::LiveValue;
use crate::server::lsp::{Router, Server, positions};
use crate::server::socket::Call;

const KIND: &str = "refactor.rewrite";

pub fn register(router: &mut Router) {
    router.on_json("textDocument/hover", |server, _, params| Ok(hover_value(server, params).unwrap_or_default()));
    router.on_json("textDocument/codeAction", |server, _, params| Ok(write_values(server, params).unwrap_or_default()));
}

fn live_values(server: &mut Server, source: &Source, names: Vec<String>) -> Option<Vec<Option<LiveValue>>> {
    serde_json::from_value(server.windows.call(&source.path, Call::Describe(names))?).ok()
}

fn hover_value(server: &mut Server, params: &Value) -> Option<Value> {
    if server.windows.connected.is_empty() {
        return None;
    }
    let source = source_of(server, params)?;
    let name = uniform_at(server, &Span::new(&source, name_at(&source, params)?))?;
    let live = live_values(server, &source, vec![name]).and_then(|mut values| values.pop())??;
    Some(hover(format!("In the window: `{}`", live.glsl)))
}

/// A member's name comes with those before it, as in `uLight.color`.
fn uniform_at(server: &Server, place: &Span) -> Option<String> {
    let before = &place.source.text[..place.range.end];
    let name = &before[before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c)).len()..];
    let variable = name.split('.').next()?;
    let shader_set = server.workspace.shader_set(&place.source.path)?;
    if ide::is_local(shader_set.indexed(), &place.source.path, before.len() - name.len()) {
        return None;
    }
    let mut uniforms = shader_set.stages.iter().flat_map(|stage| stage.uniforms());
    uniforms.any(|uniform| uniform.name == name || uniform.name == variable).then(|| name.into())
}

/// For the uniforms that the lines of the request declare or use.
fn write_values(server: &mut Server, params: &Value) -> Option<Value> {
    if server.windows.connected.is_empty() || !wants_actions(params, KIND) {
        return None;
    }
    let source = source_of(server, params)?;
    let lines = lines_asked(params)?;
    let asked = source.text.lines().enumerate().filter(|(index, _)| lines.contains(index));
    let words: Vec<_> = asked.flat_map(|(_, line)| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let shader_set = server.workspace.shader_set(&source.path)?;
    let mut declared = Vec::new();
    for stage in &shader_set.stages {
        for uniform in
            stage.uniforms().filter(|uniform| uniform.name.rsplit('.').next().is_some_and(|name| words.contains(&name)))
        {
            declared.push((stage, uniform));
        }
    }
    if declared.is_empty() {
        return None;
    }
    let names = declared.iter().map(|(_, uniform)| uniform.name.clone()).collect();
    let mut actions = Vec::new();
    for ((stage, uniform), live) in declared.into_iter().zip(live_values(server, &source, names)?) {
        let Some(live) = live.filter(|live| live.is_tuned) else { continue };
        let Some((bytes, text)) = ide::tuned_value_edit(stage, uniform, &live) else { continue };
        let Some(place) = server.location(&uniform.span) else { continue };
        let edit = json!({ "range": positions::range(&uniform.span.source, bytes), "newText": text });
        let action = json!({
            "title": format!("Write the tuned value of {} into the source: {}", uniform.name, live.toml),
            "kind": KIND,
            "edit": { "changes": { place.uri.as_str(): [edit] } },
        });
        // Several passes may share the file.
        if !actions.contains(&action) {
            actions.push(action);
        }
    }
    Some(actions.into())
}
