//! The server's side of the link with open windows: it finds them, and keeps them told of unsaved text.

mod opening;
mod pixel;
mod uniforms;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use gen_lsp_types::{self as lsp, Uri};
use serde_json::{Value, json};

use super::{Document, Router, Server, Tasks, positions};
use crate::diagnostic::Source;
use crate::files::{identity, is_saved};
use crate::server::socket::{self, Address, Call, FromWindow, PixelValues, Refusal, ToWindow, WindowInfo};

const SEARCH_PERIOD: Duration = Duration::from_millis(200);
/// The editor's other requests wait meanwhile.
const REPLY_WAIT: Duration = Duration::from_millis(300);

type Reply = (u64, Result<Value, Refusal>);

struct Window {
    info: WindowInfo,
    sender: socket::Sender<ToWindow>,
    replies: Receiver<Reply>,
    /// The number of the last call, and whether the window is still to answer it.
    last_call: u64,
    is_behind: bool,
    pixel_values: Option<PixelValues>,
}

pub struct Windows {
    connected: BTreeMap<Address, Window>,
    /// Each open document, with its text if that is not saved.
    documents: BTreeMap<Uri, Option<Arc<Source>>>,
    /// The files whose values are wanted for the selected pixel, the latest first.
    watched: Vec<PathBuf>,
    tasks: Tasks,
}

pub fn register(router: &mut Router, capabilities: &mut Value) {
    uniforms::register(router);
    pixel::register(router, capabilities);
    opening::register(router, capabilities);
}

impl Windows {
    pub fn start(tasks: Tasks) -> Self {
        let searching = tasks.clone();
        std::thread::spawn(move || search(&searching));
        Self { connected: BTreeMap::new(), documents: BTreeMap::new(), watched: Vec::new(), tasks }
    }

    fn send_to_all(&self, message: impl Fn() -> ToWindow) {
        self.connected.values().for_each(|window| window.sender.send(message()));
    }

    fn add(&mut self, address: Address, window: Window) {
        self.documents.values().flatten().for_each(|source| window.sender.send(unsaved(&source.path, Some(source))));
        window.sender.send(ToWindow::Watch(self.watched.clone()));
        self.connected.insert(address, window);
    }

    /// Asks a window that reads this file. `None` if there is none, or if it is slow or refuses.
    fn call(&mut self, path: &Path, call: Call) -> Option<Value> {
        let path = identity(path);
        let readers = self.connected.values_mut().filter(|window| window.info.reads(&path));
        let window = readers.max_by_key(|window| window.info.file.as_ref() == Some(&path))?;
        // A suspended window costs one wait, and not one for each request.
        if window.is_behind && !window.replies.try_iter().any(|(number, _)| number == window.last_call) {
            return None;
        }
        window.last_call += 1;
        window.sender.send(ToWindow::Call(window.last_call, call));
        let reply = window.replies.recv_deadline(Instant::now() + REPLY_WAIT);
        window.is_behind = reply.is_err();
        reply.ok()?.1.ok()
    }
}

fn unsaved(path: &Path, source: Option<&Arc<Source>>) -> ToWindow {
    ToWindow::Unsaved { path: path.into(), text: source.map(|source| source.text.clone()) }
}

pub fn document_changed(server: &mut Server, uri: &Uri) {
    let Some(document) = server.documents.get(uri) else { return };
    if uri.scheme() != "file" {
        return;
    }
    let (source, windows) = (&document.source, &mut server.windows);
    // An editor that has restarted, or restarted us, opens documents that have changes already.
    let may_differ = document.is_changed || !windows.documents.contains_key(uri);
    // A change may be the editor's reload of the file. Kept as unsaved, it would hide the next change on disk.
    let text = (may_differ && !is_saved(source)).then(|| source.clone());
    let was_unsaved = windows.documents.insert(uri.clone(), text.clone()).flatten().is_some();
    if text.is_some() || was_unsaved {
        windows.send_to_all(|| unsaved(&source.path, text.as_ref()));
    }
    windows.watch(&source.path);
}

pub fn document_closed(server: &mut Server, document: &Document) {
    let (path, windows) = (&document.source.path, &mut server.windows);
    if windows.documents.remove(&document.uri).flatten().is_some() {
        windows.send_to_all(|| unsaved(path, None));
    }
    windows.unwatch(path);
}

/// Connects to each window that opens, until the process ends.
fn search(tasks: &Tasks) {
    let known = Arc::new(Mutex::new(HashSet::new()));
    loop {
        for address in Address::all().unwrap_or_default() {
            if known.lock().unwrap_or_else(PoisonError::into_inner).insert(address.clone()) {
                let (tasks, known) = (tasks.clone(), known.clone());
                std::thread::spawn(move || {
                    follow(&address, &tasks);
                    known.lock().unwrap_or_else(PoisonError::into_inner).remove(&address);
                });
            }
        }
        std::thread::sleep(SEARCH_PERIOD);
    }
}

/// Hands on what one window says, until it closes.
fn follow(address: &Address, tasks: &Tasks) {
    let Some(socket::Window { info, sender, messages }) = socket::connect(address) else { return };
    // Replies have a channel of their own, since the server's thread waits for them.
    let (forward, replies) = crossbeam_channel::unbounded();
    let window = Window { info, sender, replies, last_call: 0, is_behind: false, pixel_values: None };
    let own = address.clone();
    tasks.post(move |server| server.windows.add(own, window));
    for message in messages {
        if let FromWindow::Reply(number, outcome) = message {
            let _ = forward.send((number, outcome));
        } else {
            let own = address.clone();
            tasks.post(move |server| take_news(server, &own, message));
        }
    }
    let own = address.clone();
    tasks.post(move |server| {
        if server.windows.connected.remove(&own).is_some_and(|window| window.pixel_values.is_some()) {
            pixel::refresh(server);
        }
    });
}

fn take_news(server: &mut Server, address: &Address, message: FromWindow) {
    let Some(window) = server.windows.connected.get_mut(address) else { return };
    match message {
        FromWindow::Info(info) => window.info = info,
        FromWindow::PixelValues(values) => {
            window.pixel_values = values;
            pixel::refresh(server);
        }
        FromWindow::Reply(..) | FromWindow::Debug(_) => {}
    }
}

/// The text of the document that a request is about.
fn source_of(server: &Server, params: &Value) -> Option<Arc<Source>> {
    server.source(&Uri::parse(params["textDocument"]["uri"].as_str()?).ok()?)
}

/// The bytes of the name at a request's position.
fn name_at(source: &Source, params: &Value) -> Option<Range<usize>> {
    let offset = positions::offset(source, serde_json::from_value(params["position"].clone()).ok()?);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let start = source.text[..offset].trim_end_matches(is_in_name).len();
    let end = source.text.len() - source.text[offset..].trim_start_matches(is_in_name).len();
    (start < end).then_some(start..end)
}

/// The lines of a request's range, from 0.
fn lines_asked(params: &Value) -> Option<std::ops::RangeInclusive<usize>> {
    let range: lsp::Range = serde_json::from_value(params["range"].clone()).ok()?;
    Some(range.start.line as usize..=range.end.line as usize)
}

/// Whether a request for code actions takes those of this kind.
fn wants_actions(params: &Value, kind: &str) -> bool {
    let covers = |asked: &str| kind == asked || kind.strip_prefix(asked).is_some_and(|rest| rest.starts_with('.'));
    params["context"]["only"].as_array().is_none_or(|only| only.iter().filter_map(Value::as_str).any(covers))
}

fn hover(markdown: String) -> Value {
    json!({ "contents": { "kind": "markdown", "value": markdown } })
}
