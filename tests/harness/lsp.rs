//! Talks to a language server as an editor does. Files are named relative to the folder that it has open.

use std::collections::{HashMap, VecDeque};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use shaderpad::server::framing;

use super::Process;

const PATIENCE: Duration = Duration::from_secs(90);
const PUBLISH: &str = "textDocument/publishDiagnostics";

pub struct LanguageClient {
    pub process: Process,
    /// The server's.
    pub capabilities: Value,
    root: PathBuf,
    incoming: Receiver<Value>,
    /// Messages that have come and that nothing has waited for.
    unread: VecDeque<Value>,
    /// The version and the text of each open file.
    documents: HashMap<String, (i64, String)>,
    last_id: i64,
    _runtime_folder: Option<tempfile::TempDir>,
}

fn position_of(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset_of(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<_> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}

impl LanguageClient {
    /// With no display, and where it meets no window.
    pub fn start(program: &str, root: &Path) -> Self {
        Self::start_with(program, root, &[])
    }

    pub fn start_with(program: &str, root: &Path, environment: &[(&str, &str)]) -> Self {
        let (mut command, runtime_folder) = (Command::new(program), tempfile::tempdir().unwrap());
        command.args(["lsp", "--stdio"]).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_RUNTIME_DIR", runtime_folder.path()).envs(environment.iter().copied());
        Self { _runtime_folder: Some(runtime_folder), ..Self::of_command(&mut command, root) }
    }

    /// Starts any server, and initialises it.
    pub fn of_command(command: &mut Command, root: &Path) -> Self {
        let mut process = Process::spawn(command.current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (mut output, (sender, incoming)) = (BufReader::new(process.0.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Ok(Some(body)) = framing::read(&mut output) {
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
            }
        });
        let (capabilities, unread, documents) = Default::default();
        let root = root.to_owned();
        let mut client =
            Self { process, capabilities, root, incoming, unread, documents, last_id: 0, _runtime_folder: None };
        let supported = json!({
            "workspace": { "applyEdit": true, "inlayHint": { "refreshSupport": true } },
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            },
        });
        let params = json!({ "processId": null, "rootUri": client.uri(""), "capabilities": supported });
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    /// A name that has a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.into();
        }
        let uri = url::Url::from_file_path(self.root.join(name)).unwrap().to_string();
        // Wine shows the root folder as a drive.
        if option_env!("SHADERPAD_WINE_LAUNCHER").is_some() { uri.replacen("///", "///Z:/", 1) } else { uri }
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.0.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, message: &Value) {
        framing::write(self.process.0.stdin.as_mut().unwrap(), message).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Takes the first message that is wanted. The server's requests are answered with null.
    #[track_caller]
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        match self.receive_within(PATIENCE, is_wanted) {
            Some(message) => message,
            None => panic!("it did not come, after {}", json!(self.unread.iter().rev().take(6).collect::<Vec<_>>())),
        }
    }

    pub fn receive_within(&mut self, patience: Duration, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        if let Some(index) = self.unread.iter().position(&is_wanted) {
            return self.unread.remove(index);
        }
        let start = Instant::now();
        loop {
            let message = self.incoming.recv_timeout(patience.saturating_sub(start.elapsed())).ok()?;
            if let (Some(id), Some(_)) = (message.get("id"), message.get("method")) {
                self.send(&json!({ "jsonrpc": "2.0", "id": id, "result": null }));
            }
            if is_wanted(&message) {
                return Some(message);
            }
            self.unread.push_back(message);
        }
    }

    /// The parameters of the server's next request or notification of this kind.
    #[track_caller]
    pub fn wait_for(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)["params"].take()
    }

    #[track_caller]
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let mut answer = self.receive(|message| message["id"] == id && message.get("method").is_none());
        answer.get_mut("result").map(Value::take).ok_or_else(|| answer["error"].take())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// A request about a whole file.
    #[track_caller]
    pub fn about(&mut self, method: &str, name: &str) -> Value {
        self.request(method, json!({ "textDocument": { "uri": self.uri(name) } }))
    }

    /// A request at [`Self::position`].
    #[track_caller]
    pub fn at(&mut self, method: &str, name: &str, needle: &str) -> Value {
        self.at_with(method, name, needle, json!({}))
    }

    #[track_caller]
    pub fn at_with(&mut self, method: &str, name: &str, needle: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = self.position(name, needle);
        self.request(method, params)
    }

    /// Of the `|` in the first match of `needle`, or else of its start.
    #[track_caller]
    pub fn position(&self, name: &str, needle: &str) -> Value {
        let text = self.text(name);
        let start = text.find(&needle.replacen('|', "", 1)).expect(needle);
        position_of(text, start + needle.find('|').unwrap_or(0))
    }

    /// Of an open file.
    pub fn text(&self, name: &str) -> &str {
        &self.documents[name].1
    }

    fn any_text(&self, name: &str) -> String {
        let open = self.documents.get(name).map(|(_, text)| text.clone());
        open.unwrap_or_else(|| std::fs::read_to_string(self.root.join(name)).unwrap())
    }

    /// The text that a range covers.
    pub fn covered(&self, name: &str, range: &Value) -> String {
        let text = self.any_text(name);
        text[offset_of(&text, &range["start"])..offset_of(&text, &range["end"])].into()
    }

    /// What a file's text would be after a list of edits.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.any_text(name);
        let bytes = |range: &Value| offset_of(&text, &range["start"])..offset_of(&text, &range["end"]);
        let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(|edit| (bytes(&edit["range"]), edit)).collect();
        edits.sort_by_key(|(bytes, _)| bytes.start);
        for (bytes, edit) in edits.into_iter().rev() {
            text.replace_range(bytes, edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn open(&mut self, name: &str) {
        self.open_text(name, &self.any_text(name));
    }

    pub fn open_text(&mut self, name: &str, text: &str) {
        self.documents.insert(name.into(), (1, text.into()));
        let language = if name.ends_with(".toml") { "toml" } else { "glsl" };
        let document = json!({ "uri": self.uri(name), "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn send_change(&mut self, name: &str, text: String, change: Value) {
        let version = self.documents[name].0 + 1;
        self.documents.insert(name.into(), (version, text));
        let uri = self.uri(name);
        self.unread.retain(|message| message["method"] != PUBLISH || message["params"]["uri"] != uri);
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [change] });
        self.notify("textDocument/didChange", params);
    }

    /// Sends the whole text.
    pub fn change(&mut self, name: &str, text: &str) {
        self.send_change(name, text.into(), json!({ "text": text }));
    }

    /// Replaces the first `old`, and sends only that change.
    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        let start = text.find(old).expect(old);
        let range = json!({ "start": position_of(text, start), "end": position_of(text, start + old.len()) });
        self.send_change(name, text.replacen(old, new, 1), json!({ "range": range, "text": new }));
    }

    pub fn save(&mut self, name: &str) {
        std::fs::write(self.root.join(name), self.text(name)).unwrap();
        self.notify("textDocument/didSave", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn close(&mut self, name: &str) {
        self.documents.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The next that are published for the file's present version, or with no version.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), json!(self.documents.get(name).map(|(version, _)| version)));
        let message = self.receive(|message| {
            let params = &message["params"];
            message["method"] == PUBLISH
                && params["uri"] == uri
                && (params["version"].is_null() || params["version"] == version)
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }
}
