//! Offers quick fixes as code actions.

use std::collections::HashMap;

use gen_lsp_types as lsp;
use serde_json::Value;

use super::{Router, Server, diagnostics, positions};
use crate::ide;

pub fn register(router: &mut Router, capabilities: &mut Value) {
    capabilities["codeActionProvider"] = true.into();
    router.on::<lsp::CodeActionRequest>(quick_fixes);
}

fn quick_fixes(
    server: &mut Server,
    params: lsp::CodeActionParams,
) -> Result<Option<Vec<lsp::CodeActionResponse>>, String> {
    let is_wanted =
        |kind: &lsp::CodeActionKind| matches!(kind, lsp::CodeActionKind::QuickFix | lsp::CodeActionKind::Empty);
    if params.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Ok(None);
    }
    if server.diagnostics.is_due() {
        diagnostics::update(server);
    }
    let Some(document) = server.documents.get(&params.text_document.uri) else { return Ok(None) };
    let (source, lines) = (&document.source, params.range.start.line..=params.range.end.line);
    let mut actions = Vec::new();
    for message in diagnostics::messages_in(server, document) {
        let is_asked = message.place.as_ref().is_some_and(|place| lines.contains(&(place.line as u32 - 1)));
        if !is_asked {
            continue;
        }
        let Some(fix) = ide::quick_fix(message, source) else { continue };
        let edit = lsp::TextEdit { range: positions::range(source, fix.bytes), new_text: fix.text };
        let changes = Some(HashMap::from([(document.uri.clone(), vec![edit])]));
        actions.push(lsp::CodeActionResponse::CodeAction(lsp::CodeAction {
            title: fix.title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostics::convert(server, source, message)]),
            is_preferred: Some(true),
            edit: Some(lsp::WorkspaceEdit { changes, ..Default::default() }),
            ..Default::default()
        }));
    }
    Ok(Some(actions))
}
