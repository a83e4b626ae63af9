//! Puts the editor's questions about code to `ide`, and words the answers as the protocol does.

mod annotations;
mod navigation;
mod typing;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Uri};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Router, Server, positions};
use crate::diagnostic::Source;
use crate::ide::SymbolKind;
use crate::workspace::{ShaderSet, is_toml};

type Answer = Result<Value, String>;
type Handler = fn(&Query) -> Answer;

const REQUESTS: [(&str, Handler); 14] = [
    ("textDocument/completion", typing::completion),
    ("textDocument/signatureHelp", typing::signature_help),
    ("textDocument/hover", navigation::hover),
    ("textDocument/definition", navigation::definition),
    ("textDocument/references", navigation::references),
    ("textDocument/documentHighlight", navigation::document_highlights),
    ("textDocument/prepareRename", navigation::prepare_rename),
    ("textDocument/rename", navigation::rename),
    ("textDocument/documentSymbol", navigation::document_symbols),
    ("textDocument/semanticTokens/full", annotations::semantic_tokens),
    ("textDocument/foldingRange", annotations::folding_ranges),
    ("textDocument/inlayHint", annotations::inlay_hints),
    ("textDocument/documentColor", annotations::colors),
    ("textDocument/colorPresentation", annotations::color_presentations),
];

/// A request about a shader.
struct Query<'a> {
    server: &'a Server,
    source: Arc<Source>,
    params: &'a Value,
}

pub fn register(router: &mut Router, capabilities: &mut Value) {
    for (method, _) in REQUESTS {
        router.on_json(method, answer);
    }
    router.on_json("workspace/symbol", |server, _, params| navigation::workspace_symbols(server, params));
    capabilities["completionProvider"] = json!({ "triggerCharacters": [".", "#", "\"", "<", "/"] });
    capabilities["signatureHelpProvider"] = json!({ "triggerCharacters": ["(", ","], "retriggerCharacters": [")"] });
    capabilities["renameProvider"] = json!({ "prepareProvider": true });
    let legend = json!({ "tokenTypes": annotations::TOKEN_TYPES, "tokenModifiers": annotations::TOKEN_MODIFIERS });
    capabilities["semanticTokensProvider"] = json!({ "legend": legend, "full": true });
    for feature in [
        "hover",
        "definition",
        "references",
        "documentHighlight",
        "documentSymbol",
        "workspaceSymbol",
        "foldingRange",
        "inlayHint",
        "color",
    ] {
        capabilities[format!("{feature}Provider")] = true.into();
    }
}

fn answer(server: &mut Server, method: &str, params: &Value) -> Answer {
    let uri: Uri = parameter(&params["textDocument"], "uri")?;
    let handler = REQUESTS.iter().find(|(known, _)| *known == method);
    match (server.source(&uri), handler) {
        (Some(source), Some((_, handler))) if !is_toml(&source.path) => handler(&Query { server, source, params }),
        // The protocol allows no null for colours.
        _ if matches!(method, "textDocument/documentColor" | "textDocument/colorPresentation") => Ok(json!([])),
        _ => Ok(Value::Null),
    }
}

fn parameter<T: DeserializeOwned>(params: &Value, name: &str) -> Result<T, String> {
    T::deserialize(&params[name]).map_err(|error| format!("`{name}` is malformed: {error}"))
}

impl Query<'_> {
    fn offset(&self) -> Result<usize, String> {
        Ok(positions::offset(&self.source, parameter::<lsp::Position>(self.params, "position")?))
    }

    fn bytes(&self) -> Result<Range<usize>, String> {
        Ok(positions::bytes(&self.source, parameter::<lsp::Range>(self.params, "range")?))
    }

    fn range(&self, bytes: Range<usize>) -> lsp::Range {
        positions::range(&self.source, bytes)
    }

    /// The likeliest user of the file.
    fn shader_set(&self) -> Result<Rc<ShaderSet>, String> {
        self.server.workspace.shader_set(&self.source.path).ok_or_else(|| "this file cannot be read".into())
    }
}

fn markdown(text: String) -> Value {
    let mut markup = json!({ "kind": "markdown" });
    markup["value"] = text.into();
    markup
}

/// Its numbers in the protocol, as a completion and as a symbol.
fn kind_numbers(kind: SymbolKind) -> (u8, u8) {
    match kind {
        SymbolKind::Function => (3, 12),
        SymbolKind::Variable | SymbolKind::Parameter => (6, 13),
        SymbolKind::Constant | SymbolKind::Macro => (21, 14),
        SymbolKind::Field => (5, 8),
        SymbolKind::Struct | SymbolKind::Type => (22, 23),
        SymbolKind::Keyword | SymbolKind::Inactive => (14, 20),
        SymbolKind::File => (17, 1),
        SymbolKind::Folder => (19, 1),
    }
}
