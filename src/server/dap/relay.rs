//! After `attach`, passes messages between the editor and the adapter in the window.

use crossbeam_channel::{Receiver, select};
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::client::Client;
use super::protocol::Request;
use crate::server::socket::{FromWindow, ToWindow, Window, find_window};

pub struct Relay {
    window: Window,
    /// The numbers of the requests that the editor has had its answers to, before the window got them.
    answered: Vec<i64>,
    /// The requests that the window has yet to answer.
    waiting: Vec<Request>,
}

impl Relay {
    /// `earlier` are the requests that the window's adapter must catch up with.
    pub fn attach(request: &Request, earlier: &[Request]) -> Result<Self, String> {
        let program = Arguments::parse(&request.arguments)?.program;
        let window = find_window(Some(&program)).map_err(|error| {
            let advice = format!("; open it with `shaderpad {}`, or use `launch`", program.display());
            if error.windows().is_empty() { format!("{error}{advice}") } else { error.to_string() }
        })?;
        earlier.iter().for_each(|request| window.sender.send(ToWindow::Debug(json!(request))));
        let mut relay =
            Self { window, answered: earlier.iter().map(|request| request.seq).collect(), waiting: Vec::new() };
        // The window has another working folder.
        let mut request = request.clone();
        request.arguments["program"] = program.to_string_lossy().into();
        relay.pass_on(request);
        Ok(relay)
    }

    fn pass_on(&mut self, request: Request) {
        self.window.sender.send(ToWindow::Debug(json!(request)));
        self.waiting.push(request);
    }

    fn pass_back(&mut self, message: Value, client: &Client) {
        let answers = message["request_seq"].as_i64();
        self.waiting.retain(|request| Some(request.seq) != answers);
        if message["event"] != "initialized" && !answers.is_some_and(|seq| self.answered.contains(&seq)) {
            client.send(message);
        }
    }

    /// Says whether the editor is still there when it ends, which is so if the window has closed.
    pub fn run(mut self, requests: &Receiver<Request>, client: &Client) -> bool {
        let messages = self.window.messages.clone();
        loop {
            select! {
                recv(requests) -> request => match request {
                    Ok(request) if request.command == "disconnect" => {
                        client.respond(&request, Ok(Value::Null));
                        return false;
                    }
                    Ok(request) => self.pass_on(request),
                    Err(_) => return false,
                },
                recv(messages) -> message => match message {
                    Ok(FromWindow::Debug(message)) => self.pass_back(message, client),
                    Ok(_) => {}
                    Err(_) => break,
                },
            }
        }
        self.waiting.iter().for_each(|request| client.respond(request, Err("the window has closed".into())));
        client.say("The window has closed.");
        client.event("terminated", Value::Null);
        true
    }
}
