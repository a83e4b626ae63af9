//! The socket's server side, which each window runs.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use interprocess::local_socket::Stream;
use interprocess::local_socket::traits::Listener as _;

use super::channel::{self, Sender};
use super::{FromWindow, ToWindow, WindowInfo, address};

/// After a failure to accept, as when the process is out of file descriptors.
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// A later peer has a greater one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeerId(pub u64);

/// A script or an editor's server that is connected to this window.
#[derive(Clone)]
pub struct Peer {
    pub id: PeerId,
    sender: Arc<Sender<FromWindow>>,
}

impl Peer {
    pub fn send(&self, message: FromWindow) {
        self.sender.send(message);
    }
}

pub enum PeerEvent {
    Said(Peer, ToWindow),
    /// It has hung up or crashed.
    Left(PeerId),
}

struct State {
    info: WindowInfo,
    peers: Vec<Peer>,
}

#[derive(Clone)]
pub struct Listener(Arc<Mutex<State>>);

impl Listener {
    /// Listens until the process ends. `notify` is called on a thread for each peer.
    pub fn start(info: WindowInfo, notify: impl Fn(PeerEvent) + Clone + Send + 'static) -> io::Result<Self> {
        let socket = address::listen()?;
        let listener = Self(Arc::new(Mutex::new(State { info, peers: Vec::new() })));
        let shared = listener.clone();
        std::thread::spawn(move || {
            for id in (0..).map(PeerId) {
                let Ok(stream) = socket.accept() else {
                    std::thread::sleep(RETRY_DELAY);
                    continue;
                };
                let (listener, notify) = (shared.clone(), notify.clone());
                std::thread::spawn(move || listener.serve(id, stream, notify));
            }
        });
        Ok(listener)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, id: PeerId, stream: Stream, notify: impl Fn(PeerEvent)) {
        let (sender, incoming) = channel::open(stream);
        let peer = Peer { id, sender: Arc::new(sender) };
        let mut state = self.state();
        peer.send(FromWindow::Info(state.info.clone()));
        state.peers.push(peer.clone());
        drop(state);
        for message in incoming {
            notify(PeerEvent::Said(peer.clone(), message));
        }
        self.state().peers.retain(|other| other.id != id);
        notify(PeerEvent::Left(id));
    }

    /// Tells every peer, if it has changed.
    pub fn set_info(&self, info: WindowInfo) {
        let mut state = self.state();
        if state.info != info {
            state.peers.iter().for_each(|peer| peer.send(FromWindow::Info(info.clone())));
            state.info = info;
        }
    }
}
