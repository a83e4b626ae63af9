//! The editor: what it supports, and sending to it.

use std::cell::Cell;
use std::io;

use gen_lsp_types as lsp;
use lsp_server::ResponseError;
use serde_json::{Value, json};

use crate::server::framing;

#[derive(Default)]
pub struct Client {
    pub capabilities: Value,
    last_request: Cell<i32>,
}

/// A null is left out where it would be the parameters.
fn send(mut message: Value, key: &str, value: Value) {
    message["jsonrpc"] = "2.0".into();
    if key != "params" || !value.is_null() {
        message[key] = value;
    }
    // If the editor is gone, the end of our input follows.
    let _ = framing::write(&mut io::stdout().lock(), &message);
}

impl Client {
    /// `pointer` leads to a flag among its capabilities, as `/workspace/applyEdit` does.
    pub fn supports(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer) == Some(&Value::Bool(true))
    }

    pub fn notify<N: lsp::Notification>(&self, params: N::Params) {
        send(json!({ "method": N::METHOD.as_str() }), "params", json!(params));
    }

    /// Its answer is ignored.
    pub fn request<R: lsp::Request>(&self, params: R::Params) {
        self.last_request.set(self.last_request.get().wrapping_add(1));
        send(json!({ "id": self.last_request.get(), "method": R::METHOD.as_str() }), "params", json!(params));
    }

    /// Writes into the editor's log for this server.
    pub fn log(&self, message: String) {
        let params = json!({ "type": lsp::MessageType::Info, "message": message });
        send(json!({ "method": "window/logMessage" }), "params", params);
    }

    pub(super) fn respond(&self, id: Value, answer: Result<Value, ResponseError>) {
        match answer {
            Ok(result) => send(json!({ "id": id }), "result", result),
            Err(error) => send(json!({ "id": id }), "error", json!(error)),
        }
    }
}
