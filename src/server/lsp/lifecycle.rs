//! The start of a session, and the notifications that keep our files the same as the editor's.

use std::path::PathBuf;

use gen_lsp_types::{self as lsp, Uri};
use serde_json::{Value, from_value, json};

use super::{Server, window};

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Starting,
    Running,
    ShutDown,
    Exited { was_shut_down: bool },
}

/// Each feature adds its own.
pub fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": {} },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

fn folder(uri: &Value) -> Option<PathBuf> {
    Uri::parse(uri.as_str()?).ok()?.to_file_path().ok()
}

fn folders(list: &Value) -> Vec<PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|entry| folder(&entry["uri"])).collect()
}

/// The parameters are not read into their type, so that no slip in a part that we ignore can stop the start.
pub fn initialize(server: &mut Server, params: Value) {
    let mut open = folders(&params["workspaceFolders"]);
    if open.is_empty() {
        open.extend(folder(&params["rootUri"]));
    }
    *server.workspace.folders_mut() = open;
    server.client.capabilities = params["capabilities"].clone();
    server.phase = Phase::Running;
}

pub fn take_notice(server: &mut Server, method: &str, params: Value) -> serde_json::Result<()> {
    match method {
        "initialized" => {
            ask_to_watch_projects(server);
            server.workspace.look_at_disk();
        }
        "textDocument/didOpen" => {
            let lsp::DidOpenTextDocumentParams { text_document: opened } = from_value(params)?;
            server.documents.open(opened.uri.clone(), opened.version, &opened.text);
            server.diagnostics.forget(&opened.uri);
            take_text(server, &opened.uri);
            server.workspace.look_at_disk();
        }
        "textDocument/didChange" => {
            let lsp::DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
            let uri = text_document.text_document_identifier.uri;
            server.documents.change(&uri, text_document.version, content_changes);
            take_text(server, &uri);
        }
        "textDocument/didSave" => {
            let uri = from_value::<lsp::DidSaveTextDocumentParams>(params)?.text_document.uri;
            if server.documents.mark_saved(&uri) {
                window::document_changed(server, &uri);
            }
            look_at_disk(server);
        }
        "textDocument/didClose" => {
            let uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
            if let Some(document) = server.documents.close(&uri) {
                server.workspace.close(&document.source.path);
                server.diagnostics.schedule(None);
                window::document_closed(server, &document);
            }
        }
        "workspace/didChangeWorkspaceFolders" => {
            let (open, removed) = (server.workspace.folders_mut(), folders(&params["event"]["removed"]));
            open.retain(|folder| !removed.contains(folder));
            open.extend(folders(&params["event"]["added"]));
            look_at_disk(server);
        }
        "workspace/didChangeWatchedFiles" => look_at_disk(server),
        _ => {}
    }
    Ok(())
}

pub fn look_at_disk(server: &mut Server) {
    server.workspace.look_at_disk();
    server.diagnostics.schedule(None);
}

fn take_text(server: &mut Server, uri: &Uri) {
    let Some(document) = server.documents.get(uri) else { return };
    server.workspace.set_text(document.source.clone());
    server.diagnostics.schedule(Some(uri));
    window::document_changed(server, uri);
}

/// We watch the files that we have read. The editor can tell us of a new project that uses one of them.
fn ask_to_watch_projects(server: &Server) {
    if server.client.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
        let registrations = vec![lsp::Registration {
            id: "projects".into(),
            method: "workspace/didChangeWatchedFiles".into(),
            register_options: Some(json!({ "watchers": [{ "globPattern": "**/*.{toml,sprj,glsl,frag,vert,comp}" }] })),
        }];
        server.client.request::<lsp::RegistrationRequest>(lsp::RegistrationParams { registrations });
    }
}
