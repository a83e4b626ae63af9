//! The server's side of the link with open windows.

use gen_lsp_types::Uri;
use serde_json::Value;

use super::{Document, Router, Server, Tasks};

pub struct Windows;

impl Windows {
    pub fn start(_tasks: Tasks) -> Self {
        Self
    }
}

pub fn register(_router: &mut Router, _capabilities: &mut Value) {}

pub fn document_changed(_server: &mut Server, _uri: &Uri) {}

pub fn document_closed(_server: &mut Server, _document: &Document) {}
