//! `shaderpad dap`: the debugger, for any editor that speaks the Debug Adapter Protocol.
//!
//! - Stepping, breakpoints and evaluation are all [`crate::debug::DebugSession`]'s. This only translates.
//! - Requests are answered in order, on the thread that owns the GL context.
//! - Each request gets one response, whatever fails.
//! - After `attach`, the adapter runs in the window's process, and this one only relays.

mod adapter;
mod arguments;
mod breakpoints;
mod client;
mod debuggee;
mod host;
mod inspecting;
mod protocol;
mod relay;
mod running;
mod sources;

use std::time::Duration;

use crossbeam_channel::Sender;

use super::framing;
use adapter::Adapter;
use client::Client;
pub use host::{Host, Selection};
use protocol::Request;
use relay::Relay;

/// How long a compile or a draw may hold up the end, once the editor has asked for it.
const END_PATIENCE: Duration = Duration::from_secs(2);

/// Serves one editor on standard input and output, until it disconnects.
pub fn serve() {
    let (client, (sender, requests)) = (Client::default(), crossbeam_channel::unbounded());
    let mut adapter = Adapter::new(client.clone());
    std::thread::spawn({
        let client = client.clone();
        move || read_requests(sender, &client)
    });
    // What a window's adapter must catch up with, if the editor attaches.
    let mut earlier = Vec::new();
    for request in &requests {
        if request.command == "attach" && adapter.arguments.is_none() {
            match Relay::attach(&request, &earlier).map(|relay| relay.run(&requests, &client)) {
                Ok(true) => {}
                Ok(false) => return,
                Err(cause) => client.respond(&request, Err(cause)),
            }
            continue;
        }
        adapter.answer(&request, None);
        match request.command.as_str() {
            "disconnect" => return,
            "initialize" | "setBreakpoints" | "setExceptionBreakpoints" | "configurationDone" => earlier.push(request),
            _ => {}
        }
    }
}

/// It ends the process itself if need be, since the thread that draws may never leave the driver.
fn read_requests(requests: Sender<Request>, client: &Client) {
    let mut input = std::io::stdin().lock();
    let disconnect = loop {
        let body = match framing::read(&mut input) {
            Ok(Some(body)) => body,
            Ok(None) => break None,
            Err(error) => {
                crate::diagnostic::Diagnostic::error(format!("cannot read the editor's message: {error}")).print();
                break None;
            }
        };
        match serde_json::from_slice::<Request>(&body) {
            Ok(request) => {
                let _ = requests.send(request.clone());
                if request.command == "disconnect" {
                    break Some(request);
                }
            }
            Err(error) => client.warn(format!("a message that is not a request was ignored: {error}")),
        }
    };
    drop(requests);
    std::thread::sleep(END_PATIENCE);
    if let Some(request) = disconnect {
        client.respond(&request, Ok(serde_json::Value::Null));
    }
    crate::gl::exit_now(0)
}
