//! The editor's end of the Debug Adapter Protocol.

use std::collections::VecDeque;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use shaderpad::server::framing;

use crate::folder::{Folder, PROGRAM};
use crate::harness::Process;

/// Only a bound on hanging.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    /// All that the adapter has written to the debug console.
    pub console: String,
    /// All events so far.
    pub events: Vec<Value>,
    /// The stops and ends that no test has asked for yet.
    stops: VecDeque<Value>,
    folder: PathBuf,
    sent: u64,
    received: u64,
    input: ChildStdin,
    messages: Receiver<Value>,
    process: Process,
}

impl Editor {
    /// The program, with no display and no window in its reach.
    pub fn command(folder: &Folder) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(folder.path("")).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_RUNTIME_DIR", folder.path(""));
        command
    }

    pub fn start(mut command: Command, folder: &Folder) -> Self {
        let mut process = Process::spawn(command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (input, mut output) = (process.0.stdin.take().unwrap(), BufReader::new(process.0.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(body)) = framing::read(&mut output) {
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
            }
        });
        let (console, events, stops) = Default::default();
        let mut editor =
            Self { console, events, stops, folder: folder.path(""), sent: 0, received: 0, input, messages, process };
        assert_eq!(editor.request("initialize", json!({ "adapterID": "shaderpad" }))["supportsStepBack"], true);
        editor
    }

    pub fn launch(folder: &Folder, arguments: Value) -> Self {
        let mut editor = Self::start(Self::command(folder), folder);
        editor.request("launch", arguments);
        editor
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
            panic!("the adapter says no more; its console has:\n{}", self.console)
        };
        self.received += 1;
        assert_eq!(message["seq"], self.received);
        match message["event"].as_str() {
            Some("output") => self.console += message["body"]["output"].as_str().unwrap(),
            Some("stopped" | "terminated") => self.stops.push_back(message.clone()),
            Some(_) => self.events.push(message.clone()),
            None => assert_eq!(message["request_seq"], self.sent, "{message}"),
        }
        message
    }

    #[track_caller]
    fn response(&mut self, command: &str, arguments: Value) -> Value {
        self.sent += 1;
        let request = json!({ "seq": self.sent, "type": "request", "command": command, "arguments": arguments });
        self.send_raw(&request.to_string());
        loop {
            let message = self.receive();
            if message["type"] == "response" {
                return message;
            }
        }
    }

    /// The body of the response, which must be a success.
    #[track_caller]
    pub fn request(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.response(command, arguments);
        assert_eq!(response["success"], true, "{response}\n{}", self.console);
        response["body"].take()
    }

    /// The message of the response, which must be a failure.
    #[track_caller]
    pub fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let response = self.response(command, arguments);
        assert_eq!(response["success"], false, "{response}");
        response["message"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn set_breakpoints(&mut self, file: &str, breakpoints: Value) -> Value {
        let source = json!({ "path": self.folder.join(file) });
        self.request("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"].take()
    }

    #[track_caller]
    pub fn frames(&mut self) -> Value {
        self.request("stackTrace", json!({ "threadId": 1 }))["stackFrames"].take()
    }

    /// The next stop's reason, source and line, or `terminated`.
    #[track_caller]
    pub fn stop(&mut self) -> String {
        while self.stops.is_empty() {
            self.receive();
        }
        let event = self.stops.pop_front().unwrap();
        let Some(reason) = event["body"]["reason"].as_str() else { return "terminated".into() };
        let frames = self.frames();
        format!("{reason} {}:{}", frames[0]["source"]["name"].as_str().unwrap(), frames[0]["line"])
    }

    #[track_caller]
    pub fn go(&mut self, command: &str) -> String {
        self.request(command, json!({ "threadId": 1 }));
        self.stop()
    }

    #[track_caller]
    pub fn begin(&mut self) -> String {
        self.go("configurationDone")
    }

    /// Of a scalar expression, in the innermost frame.
    #[track_caller]
    pub fn value(&mut self, expression: &str) -> f64 {
        let frame = self.frames()[0]["id"].take();
        let answer = self.request("evaluate", json!({ "expression": expression, "frameId": frame }));
        answer["result"].as_str().unwrap().parse().expect(expression)
    }

    /// `path` is a scope's name, then those of the variable and its parts.
    #[track_caller]
    pub fn variable(&mut self, path: &[&str]) -> Value {
        let named = |list: &Value, name: &str| {
            let found = list.as_array().unwrap().iter().find(|item| item["name"] == name);
            found.unwrap_or_else(|| panic!("no `{name}` in {list}")).clone()
        };
        let frame = self.frames()[0]["id"].take();
        let mut found = named(&self.request("scopes", json!({ "frameId": frame }))["scopes"], path[0]);
        for name in &path[1..] {
            let arguments = json!({ "variablesReference": found["variablesReference"] });
            found = named(&self.request("variables", arguments)["variables"], name);
        }
        found
    }

    #[track_caller]
    pub fn disconnect(mut self) {
        self.request("disconnect", json!({}));
        assert!(self.process.0.wait().unwrap().success());
    }
}
