//! Sends responses and events to the editor, from any thread.

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

use super::protocol::Request;
use crate::server::framing;
use crate::server::socket::{FromWindow, Peer};

/// The editor should show an error of these as a notification. It shows others beside what was asked for.
const ANNOUNCED: [&str; 3] = ["launch", "attach", "restart"];

#[derive(Clone, Default)]
pub struct Client {
    /// How many messages have been sent. Holding it keeps them whole and in order.
    sent: Arc<Mutex<u64>>,
    /// In a window: the process that relays to the editor.
    relay: Option<Peer>,
}

impl Client {
    pub fn through(relay: Peer) -> Self {
        Self { sent: Arc::default(), relay: Some(relay) }
    }

    pub fn send(&self, mut message: Value) {
        if let Some(relay) = &self.relay {
            return relay.send(FromWindow::Debug(message));
        }
        let mut sent = self.sent.lock().unwrap_or_else(PoisonError::into_inner);
        *sent += 1;
        message["seq"] = (*sent).into();
        // An editor that has gone also closes our input, which ends the program.
        let _ = framing::write(&mut std::io::stdout().lock(), &message);
    }

    fn send_with(&self, mut message: Value, body: Value) {
        if !body.is_null() {
            message["body"] = body;
        }
        self.send(message);
    }

    pub fn respond(&self, request: &Request, outcome: Result<Value, String>) {
        let Request { seq, command, .. } = request;
        let mut message = json!({ "type": "response", "request_seq": seq, "command": command });
        message["success"] = outcome.is_ok().into();
        let body = outcome.unwrap_or_else(|cause| {
            message["message"] = cause.as_str().into();
            json!({ "error": { "id": 1, "format": cause, "showUser": ANNOUNCED.contains(&command.as_str()) } })
        });
        self.send_with(message, body);
    }

    pub fn event(&self, name: &str, body: Value) {
        self.send_with(json!({ "type": "event", "event": name }), body);
    }

    /// Writes a line of the adapter's own to the debug console.
    pub fn say(&self, line: impl Display) {
        self.event("output", json!({ "category": "console", "output": format!("{line}\n") }));
    }

    /// The same, for what went wrong.
    pub fn warn(&self, line: impl Display) {
        self.event("output", json!({ "category": "stderr", "output": format!("{line}\n") }));
    }
}
