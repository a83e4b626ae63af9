//! `shaderpad lsp`: a language server on standard input and output.
//!
//! One thread owns the state, and handles messages in order. It makes diagnostics only when no message is waiting. The
//! driver runs in another process.

mod client;
mod diagnostics;
mod disk;
mod documents;
mod driver;
mod features;
mod fixes;
mod inactive;
mod lifecycle;
mod links;
pub mod positions;
mod router;
mod window;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};
use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Notification, Request, ResponseError};
use regex_lite::Captures;
use serde_json::{Value, json};

use super::framing;
use crate::diagnostic::{Source, Span};
use crate::workspace::Workspace;
use lifecycle::Phase;

pub use client::Client;
pub use documents::{Document, Documents};
pub use driver::run_driver_process;
pub use router::Router;

/// An editor sends a request for completion just after the edit. Waiting this long lets it go before the diagnostics.
const REQUEST_WAIT: Duration = Duration::from_micros(500);

pub struct Server {
    pub workspace: Workspace,
    pub documents: Documents,
    pub client: Client,
    pub windows: window::Windows,
    diagnostics: diagnostics::Diagnostics,
    phase: Phase,
    capabilities: Value,
}

enum Event {
    Message(Vec<u8>),
    Task(Box<dyn FnOnce(&mut Server) + Send>),
    End,
}

/// Lets other threads run code on the server's.
#[derive(Clone)]
pub struct Tasks(Sender<Event>);

impl Tasks {
    pub fn post(&self, task: impl FnOnce(&mut Server) + Send + 'static) {
        // The server may have ended.
        let _ = self.0.send(Event::Task(Box::new(task)));
    }
}

/// Serves until the editor ends it, and says whether it was asked to shut down first.
pub fn run() -> bool {
    let (sender, events) = crossbeam_channel::unbounded();
    let tasks = Tasks(sender.clone());
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = framing::read(&mut input) {
            let _ = sender.send(Event::Message(body));
        }
        let _ = sender.send(Event::End);
    });
    let (mut router, mut capabilities) = (Router::default(), lifecycle::capabilities());
    for register in [fixes::register, links::register, features::register, window::register] {
        register(&mut router, &mut capabilities);
    }
    let mut server = Server {
        workspace: Workspace::default(),
        documents: Documents::default(),
        client: Client::default(),
        windows: window::Windows::start(tasks.clone()),
        diagnostics: diagnostics::Diagnostics::start(&tasks),
        phase: Phase::Starting,
        capabilities,
    };
    loop {
        let is_due = server.diagnostics.is_due() && server.phase == Phase::Running;
        let event = if is_due { events.recv_timeout(REQUEST_WAIT) } else { events.recv().map_err(Into::into) };
        match event {
            Ok(Event::Message(body)) => server.receive(&router, &body),
            Ok(Event::Task(task)) => server.survive(task).unwrap_or_default(),
            Err(RecvTimeoutError::Timeout) => server.survive(diagnostics::update).unwrap_or_default(),
            Ok(Event::End) | Err(RecvTimeoutError::Disconnected) => return server.phase == Phase::ShutDown,
        }
        if let Phase::Exited { was_shut_down } = server.phase {
            return was_shut_down;
        }
    }
}

fn failure(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

/// An editor's text may hold stray bytes or half a surrogate pair. Refusing that edit would misplace every later one.
fn as_unicode(body: &[u8]) -> String {
    let escape = crate::regex(r"(?i)\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)|\\.");
    let mended = |found: &Captures| if found.get(1).is_some() { "\u{fffd}".to_owned() } else { found[0].to_owned() };
    escape.replace_all(&String::from_utf8_lossy(body), mended).into_owned()
}

impl Server {
    /// The editor's text, or else the file's.
    pub fn source(&self, uri: &Uri) -> Option<Arc<Source>> {
        match self.documents.get(uri) {
            Some(document) => Some(document.source.clone()),
            None => self.workspace.source(&self.documents.path(uri)),
        }
    }

    /// `None` for code that has no file of its own, such as what shaderpad adds.
    pub fn location(&self, span: &Span) -> Option<lsp::Location> {
        if span.source.label().is_some() {
            return None;
        }
        let uri = self.documents.uri(&span.source.path)?;
        Some(lsp::Location { uri, range: positions::range(&span.source, span.range.clone()) })
    }

    /// Catches a panic, so that it fails one request and does not end the server. Its message goes to the editor's log.
    fn survive<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).ok()
    }

    fn receive(&mut self, router: &Router, body: &[u8]) {
        let message: Value = match serde_json::from_slice(body).or_else(|_| serde_json::from_str(&as_unicode(body))) {
            Ok(message) => message,
            Err(error) => return self.client.respond(Value::Null, Err(failure(ErrorCode::ParseError, error))),
        };
        let has = |key: &str| message.get(key).is_some();
        // We never wait for the answer to a request of ours.
        if !has("method") && (has("result") || has("error")) {
            return;
        }
        let id = message.get("id").cloned();
        let invalid = |error| failure(ErrorCode::InvalidRequest, error);
        let Some(id) = id else {
            match serde_json::from_value::<Notification>(message) {
                Ok(notification) => self.survive(|server| server.take_notice(notification)).unwrap_or_default(),
                Err(error) => self.client.respond(Value::Null, Err(invalid(error))),
            }
            return;
        };
        let answer = serde_json::from_value(message).map_err(invalid).and_then(|request| {
            let answer = self.survive(|server| server.answer(router, request));
            answer.unwrap_or_else(|| Err(failure(ErrorCode::InternalError, "shaderpad has a fault; see its log")))
        });
        self.client.respond(id, answer);
    }

    fn answer(&mut self, router: &Router, Request { method, params, .. }: Request) -> Result<Value, ResponseError> {
        match (self.phase, &*method) {
            (Phase::Starting, "initialize") => {
                lifecycle::initialize(self, params);
                let info = json!({ "name": "shaderpad", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": self.capabilities, "serverInfo": info }))
            }
            (Phase::Starting, _) => Err(failure(ErrorCode::ServerNotInitialized, "send `initialize` first")),
            (Phase::Running, "initialize") => Err(failure(ErrorCode::InvalidRequest, "the server is running already")),
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Running, _) => router.answer(self, &method, &params),
            _ => Err(failure(ErrorCode::InvalidRequest, "the server has been shut down")),
        }
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) {
        if method == "exit" {
            self.phase = Phase::Exited { was_shut_down: self.phase == Phase::ShutDown };
        } else if self.phase == Phase::Running
            && let Err(error) = lifecycle::take_notice(self, &method, params)
        {
            self.client.log(format!("`{method}` is malformed: {error}"));
        }
    }
}
