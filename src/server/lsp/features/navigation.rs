//! Hover, definitions, references, rename and symbols.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::{Answer, Query, kind_numbers, markdown, parameter};
use crate::diagnostic::Span;
use crate::ide::{self, OutlineSymbol};
use crate::server::lsp::Server;
use crate::workspace::{ShaderSet, is_same_file};

pub fn hover(query: &Query) -> Answer {
    let found = ide::hover(query.shader_set()?.indexed(), &query.source.path, query.offset()?);
    Ok(found.map_or(Value::Null, |(bytes, text)| json!({ "contents": markdown(text), "range": query.range(bytes) })))
}

pub fn definition(query: &Query) -> Answer {
    let found = ide::definitions(query.shader_set()?.indexed(), &query.source.path, query.offset()?);
    Ok(json!(found.iter().filter_map(|span| query.server.location(span)).collect::<Vec<_>>()))
}

/// The users of every file that has the name at the cursor. Each may bring more such files.
fn users_of_name(query: &Query) -> Result<Vec<Rc<ShaderSet>>, String> {
    let offset = query.offset()?;
    let mut shader_sets = Vec::<Rc<ShaderSet>>::new();
    let (mut files, mut visited) = (vec![query.source.path.clone()], 0);
    while visited < files.len() {
        let count = shader_sets.len();
        for shader_set in
            files[visited..].iter().flat_map(|file| query.server.workspace.shader_sets_and_libraries(file))
        {
            if !shader_sets.iter().any(|known| Rc::ptr_eq(known, &shader_set)) {
                shader_sets.push(shader_set);
            }
        }
        visited = files.len();
        if shader_sets.len() > count {
            for (span, _) in ide::references(&indexed(&shader_sets), &query.source.path, offset) {
                if !files.contains(&span.source.path) {
                    files.push(span.source.path.clone());
                }
            }
        }
    }
    Ok(shader_sets)
}

fn indexed(shader_sets: &[Rc<ShaderSet>]) -> Vec<&ide::IndexedShaderSet> {
    shader_sets.iter().map(|shader_set| shader_set.indexed()).collect()
}

pub fn references(query: &Query) -> Answer {
    let wants_declarations = query.params["context"]["includeDeclaration"] != false;
    let found = ide::references(&indexed(&users_of_name(query)?), &query.source.path, query.offset()?);
    let wanted = found.iter().filter(|(_, is_declaration)| wants_declarations || !is_declaration);
    Ok(json!(wanted.filter_map(|(span, _)| query.server.location(span)).collect::<Vec<_>>()))
}

pub fn document_highlights(query: &Query) -> Answer {
    let found = ide::references(&[query.shader_set()?.indexed()], &query.source.path, query.offset()?);
    let own = found.into_iter().filter(|(span, _)| is_same_file(&span.source, &query.source));
    Ok(own.map(|(span, _)| json!({ "range": query.range(span.range) })).collect())
}

pub fn prepare_rename(query: &Query) -> Answer {
    let bytes = ide::renameable(&[query.shader_set()?.indexed()], &query.source.path, query.offset()?)?;
    Ok(json!(query.range(bytes)))
}

pub fn rename(query: &Query) -> Answer {
    let new: String = parameter(query.params, "newName")?;
    let users = users_of_name(query)?;
    let edits = ide::rename(&indexed(&users), &query.source.path, query.offset()?, &new)?;
    let old = &query.source.text[ide::renameable(&indexed(&users), &query.source.path, query.offset()?)?];
    if let Some(file) = users.iter().find_map(|shader_set| shader_set.wrong_line_with(old)) {
        return Err(format!("`{old}` is on a line of `{}` that has an error; fix that first", file.display()));
    }
    let mut changes = BTreeMap::<String, Vec<Value>>::new();
    for (span, text) in edits {
        let unreachable = || format!("`{}` cannot be edited", span.source.file().display());
        let location = query.server.location(&span).ok_or_else(unreachable)?;
        changes.entry(location.uri.to_string()).or_default().push(json!({ "range": location.range, "newText": text }));
    }
    Ok(json!({ "changes": changes }))
}

pub fn document_symbols(query: &Query) -> Answer {
    let symbols = ide::outline(query.shader_set()?.indexed(), &query.source.path);
    if query.server.client.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Ok(symbols.iter().map(|symbol| nested(query, symbol)).collect());
    }
    let all = symbols.iter().flat_map(|symbol| std::iter::once(symbol).chain(&symbol.fields));
    Ok(all.filter_map(|symbol| flat(query.server, symbol, &Span::new(&query.source, symbol.bytes.clone()))).collect())
}

fn nested(query: &Query, symbol: &OutlineSymbol) -> Value {
    json!({
        "name": symbol.name,
        "detail": symbol.detail,
        "kind": kind_numbers(symbol.kind).1,
        "range": query.range(symbol.bytes.clone()),
        "selectionRange": query.range(symbol.name_bytes.clone()),
        "children": symbol.fields.iter().map(|field| nested(query, field)).collect::<Value>(),
    })
}

fn flat(server: &Server, symbol: &OutlineSymbol, span: &Span) -> Option<Value> {
    Some(json!({ "name": symbol.name, "kind": kind_numbers(symbol.kind).1, "location": server.location(span)? }))
}

pub fn workspace_symbols(server: &Server, params: &Value) -> Answer {
    let mut files = server.workspace.shader_files();
    files.sort();
    let sources = files.iter().filter_map(|path| server.workspace.source(path));
    let found = ide::search_symbols(sources, &parameter::<String>(params, "query")?);
    Ok(found
        .iter()
        .filter_map(|(source, symbol)| flat(server, symbol, &Span::new(source, symbol.name_bytes.clone())))
        .collect())
}
