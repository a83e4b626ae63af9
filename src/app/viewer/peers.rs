//! Takes in what scripts and editors say through the socket, and tells them what the window has open.

use std::path::{Path, PathBuf};

use winit::event_loop::EventLoopProxy;

use super::{PICTURE_WAIT, Viewer};
use crate::app::Message;
use crate::diagnostic::{Diagnostic, Severity};
use crate::files;
use crate::project::ProjectPaths;
use crate::render::Pipeline;
use crate::server::socket::{Listener, PeerEvent, ToWindow, WindowInfo};

pub struct Peers {
    /// `None` if there is no safe place for a socket.
    listener: Option<Listener>,
}

impl Peers {
    /// The window works without a socket, so a failure is only a warning.
    pub fn listen(opened: Option<&ProjectPaths>, proxy: EventLoopProxy<Message>) -> Self {
        let notify = move |event| drop(proxy.send_event(Message::Peer(event)));
        let warn = |error: &std::io::Error| {
            let message = format!("editors and `shaderpad ctl` cannot reach this window: {error}");
            Diagnostic::new(Severity::Warning, message).print();
        };
        Self { listener: Listener::start(info(opened, None), notify).inspect_err(warn).ok() }
    }
}

/// The path as peers know it.
fn real(path: &Path) -> PathBuf {
    files::resolve(path).unwrap_or_else(|| path.into()).to_string_lossy().into_owned().into()
}

fn info(opened: Option<&ProjectPaths>, pipeline: Option<&Pipeline>) -> WindowInfo {
    let mut sources: Vec<_> = opened.iter().map(|opened| opened.project.clone()).collect();
    if let Some(pipeline) = pipeline {
        let all = pipeline.all_sources();
        sources.extend(all.map(|source| source.file().to_owned()));
    }
    sources.sort();
    sources.dedup();
    WindowInfo {
        process: std::process::id(),
        file: opened.map(|opened| real(opened.opened())),
        sources: sources.iter().map(|path| real(path)).collect(),
    }
}

impl Viewer {
    pub fn peer_event(&mut self, event: PeerEvent) {
        match event {
            PeerEvent::Said(peer, ToWindow::Call(number, call)) => self.take_call(peer, number, call),
            PeerEvent::Said(peer, ToWindow::Debug(request)) => self.take_debug_request(peer, request),
            PeerEvent::Said(peer, ToWindow::Unsaved { path, text }) => {
                if self.session.unsaved.texts.set(peer.id.0, &path, text) {
                    self.unsaved_text_changed();
                }
            }
            PeerEvent::Said(peer, ToWindow::Watch(files)) => self.watch_files(peer, &files),
            PeerEvent::Left(id) => {
                self.debuggers.detach(id);
                self.stop_watching(id);
                if self.session.unsaved.texts.forget(id.0) {
                    self.unsaved_text_changed();
                }
            }
        }
    }

    fn unsaved_text_changed(&mut self) {
        if self.session.unsaved.texts.is_drawn() {
            self.frames.live.build_again();
        }
        // The switch may have come or gone, though the text does not compile.
        self.repaint_after(PICTURE_WAIT);
    }

    /// Call when another file is opened, and after a build.
    pub(super) fn tell_peers_of_files(&self) {
        if let Some(listener) = &self.peers.listener {
            listener.set_info(info(Some(&self.session.project_paths), self.session.pipeline.as_deref()));
        }
    }
}
