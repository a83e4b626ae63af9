//! Completion and signature help. They come with each key, so they avoid a new analysis where they can.

use std::path::Path;
use std::rc::Rc;

use serde_json::{Map, Value, json};

use super::{Answer, Query, kind_numbers, markdown};
use crate::ide::{self, Completion, Cursor, FolderEntry};
use crate::workspace::ShaderSet;

fn shader_set_for(query: &Query, cursor: &Cursor) -> Result<Rc<ShaderSet>, String> {
    let workspace = &query.server.workspace;
    let Some(last) = workspace.last_shader_set(&query.source.path) else { return query.shader_set() };
    if cursor.is_served_by(last.indexed()) {
        return Ok(last);
    }
    match ide::abridged(last.indexed(), cursor).and_then(|source| workspace.shader_set_with_text(&last, source)) {
        Some(abridged) => Ok(Rc::new(abridged)),
        None => query.shader_set(),
    }
}

fn list_folder(folder: &Path) -> Vec<FolderEntry> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let described = |entry: std::fs::DirEntry| {
        Some(FolderEntry { name: entry.file_name().into_string().ok()?, is_folder: entry.path().is_dir() })
    };
    entries.filter_map(described).collect()
}

pub fn completion(query: &Query) -> Answer {
    let cursor = Cursor::new(&query.source, query.offset()?);
    // These characters also begin a comment or compare, where a list would be in the way.
    let is_by_punctuation = matches!(query.params["context"]["triggerCharacter"].as_str(), Some("\"" | "<" | "/"));
    if is_by_punctuation && !cursor.is_in_include() {
        return Ok(json!([]));
    }
    let shader_set = shader_set_for(query, &cursor)?;
    let completions = ide::completions(shader_set.indexed(), &cursor, &list_folder);
    Ok(completions.into_iter().map(|completion| item(query, completion)).collect())
}

/// There are thousands, so their strings are moved and not copied.
fn item(
    query: &Query,
    Completion { label, kind, detail, documentation, rank, replaces, declaration }: Completion,
) -> Value {
    let mut item = Map::with_capacity(5);
    let mut set = |key: &str, value: Option<Value>| {
        if let Some(value) = value {
            item.insert(key.into(), value);
        }
    };
    set("textEdit", replaces.map(|bytes| json!({ "range": query.range(bytes), "newText": label })));
    set(
        "additionalTextEdits",
        declaration.map(|(at, line)| json!([{ "range": query.range(at..at), "newText": line }])),
    );
    set("sortText", Some(rank.to_string().into()));
    set("label", Some(label.into()));
    set("kind", Some(kind_numbers(kind).0.into()));
    set("detail", detail.map(Value::from));
    set("documentation", documentation.map(markdown));
    item.into()
}

pub fn signature_help(query: &Query) -> Answer {
    let cursor = Cursor::new(&query.source, query.offset()?);
    let shader_set = shader_set_for(query, &cursor)?;
    let Some(help) = ide::signature_help(shader_set.indexed(), &cursor) else { return Ok(Value::Null) };
    let mut signatures = Vec::new();
    for overload in help.overloads {
        let parameters: Vec<_> = overload.parameters.iter().map(|label| json!({ "label": label })).collect();
        let mut signature = json!({ "label": overload.label, "parameters": parameters });
        if let Some(text) = overload.documentation {
            signature["documentation"] = markdown(text);
        }
        signatures.push(signature);
    }
    Ok(json!({ "signatures": signatures, "activeSignature": help.active, "activeParameter": help.argument }))
}
