//! Runs adapters inside a window's process, where they can go on from its feedback, its inputs and its tuned values.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, Sender};

use glam::UVec2;
use serde_json::Value;

use super::adapter::Adapter;
use super::client::Client;
use super::protocol::Request;
use crate::export::WindowSnapshot;
use crate::gl;
use crate::server::socket::{Peer, PeerId};

/// What the window shows, and what the user has chosen in it.
pub struct Selection {
    /// In the picture, even if the pass draws into a target of another size.
    pub pixel: Option<UVec2>,
    pub pass: Option<String>,
    pub snapshot: WindowSnapshot,
}

enum Job {
    Request(Peer, Request, Option<Selection>),
    Select(PeerId, Selection),
    Detach(PeerId),
}

/// A thread with a context of its own, so that the debugger never holds up a save. It stays until the GPU is reset,
/// since Mesa's software driver may crash when a shared context ends.
pub struct Host(Sender<Job>);

impl Host {
    pub fn start(context: gl::Worker) -> Result<Self, gl::Error> {
        let (sender, jobs) = mpsc::channel();
        context.spawn("debugger", move |gl| serve(gl, jobs))?;
        Ok(Self(sender))
    }

    pub fn needs_selection(request: &Value) -> bool {
        request["command"] == "attach" || request["command"] == "restart"
    }

    pub fn request(&self, peer: Peer, request: Value, selection: Option<Selection>) {
        if let Ok(request) = serde_json::from_value(request) {
            let _ = self.0.send(Job::Request(peer, request, selection));
        }
    }

    /// Answers a request that no host could be started for.
    pub fn refuse(peer: Peer, request: Value, error: &gl::Error) {
        if let Ok(request) = serde_json::from_value(request) {
            Client::through(peer).respond(&request, Err(error.to_string()));
        }
    }

    pub fn select(&self, peer: PeerId, selection: Selection) {
        let _ = self.0.send(Job::Select(peer, selection));
    }

    pub fn detach(&self, peer: PeerId) {
        let _ = self.0.send(Job::Detach(peer));
    }
}

fn serve(gl: Result<&gl::Context, gl::Error>, jobs: Receiver<Job>) {
    let mut adapters = BTreeMap::<PeerId, Adapter>::new();
    for job in jobs {
        match (job, &gl) {
            (Job::Request(peer, request, _), Err(error)) => {
                Client::through(peer).respond(&request, Err(error.to_string()))
            }
            (Job::Request(peer, request, selection), Ok(gl)) => {
                let adapter = adapters.entry(peer.id).or_insert_with(|| Adapter::in_window(Client::through(peer), gl));
                adapter.answer(&request, selection);
            }
            (Job::Select(peer, selection), _) => {
                if let Some(adapter) = adapters.get_mut(&peer) {
                    adapter.run(|adapter| adapter.follow(selection));
                }
            }
            (Job::Detach(peer), _) => drop(adapters.remove(&peer)),
        }
    }
    for adapter in adapters.values_mut() {
        adapter.client.warn("The GPU was reset.");
        adapter.terminate();
    }
}
