//! The code action that opens a window for a file.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use gen_lsp_types::{self as lsp, Uri};
use serde_json::{Value, json};

use super::wants_actions;
use crate::files::{folder_of, identity};
use crate::programs;
use crate::server::lsp::{Router, Server};

const COMMAND: &str = "shaderpad.openWindow";
const KIND: &str = "source.openWindow";
/// A window that fails later than this has been seen by the user.
const START_TIME: Duration = Duration::from_secs(10);

pub fn register(router: &mut Router, capabilities: &mut Value) {
    capabilities["executeCommandProvider"] = json!({ "commands": [COMMAND] });
    router.on_json("textDocument/codeAction", |server, _, params| Ok(offer(server, params).unwrap_or_default()));
    router.on_json("workspace/executeCommand", |server, _, params| open(server, params).map(|()| Value::Null));
}

/// The project or the shader that draws this document.
fn file_to_open(server: &Server, uri: &Value) -> Option<PathBuf> {
    let path = server.documents.path(&Uri::parse(uri.as_str()?).ok()?);
    let root = server.workspace.shader_set(&path)?.root.clone();
    root.is_file().then_some(root)
}

fn is_open(server: &Server, file: &std::path::Path) -> bool {
    let file = identity(file);
    server.windows.connected.values().any(|window| window.info.reads(&file))
}

fn offer(server: &Server, params: &Value) -> Option<Value> {
    if !wants_actions(params, KIND) {
        return None;
    }
    let uri = &params["textDocument"]["uri"];
    let file = file_to_open(server, uri).filter(|file| !is_open(server, file))?;
    let title = format!("Open {} in a shaderpad window", file.file_name()?.display());
    Some(
        json!([{ "title": title, "kind": KIND, "command": { "title": title, "command": COMMAND, "arguments": [uri] } }]),
    )
}

fn open(server: &Server, params: &Value) -> Result<(), String> {
    if params["command"] != COMMAND {
        return Err(format!("there is no command {}", params["command"]));
    }
    let file = file_to_open(server, &params["arguments"][0]).ok_or("save the file before you open a window for it")?;
    if is_open(server, &file) {
        return Ok(());
    }
    let start = || {
        let mut command = programs::detached(std::env::current_exe()?);
        command.arg(&file).current_dir(folder_of(&file)).stderr(Stdio::null()).spawn()
    };
    let mut window = start().map_err(|error| format!("cannot start shaderpad: {error}"))?;
    let (tasks, started) = (server.windows.tasks.clone(), Instant::now());
    std::thread::spawn(move || {
        if window.wait().is_ok_and(|status| !status.success()) && started.elapsed() < START_TIME {
            let message = format!(
                "The window could not open, perhaps for lack of a display. To see why, run `shaderpad {}` in a terminal.",
                file.display()
            );
            let params = lsp::ShowMessageParams { kind: lsp::MessageType::Error, message };
            tasks.post(move |server| server.client.notify::<lsp::ShowMessageNotification>(params));
        }
    });
    Ok(())
}
