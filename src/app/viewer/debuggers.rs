//! Serves the editors whose debuggers are attached to this window.

use glam::UVec2;
use serde_json::Value;

use super::Viewer;
use crate::playground::Command;
use crate::server::dap::{Host, Selection};
use crate::server::socket::{Peer, PeerId};

#[derive(Default)]
pub struct Debuggers {
    /// Started when the first attaches.
    host: Option<Host>,
    attached: Vec<PeerId>,
}

impl Debuggers {
    pub fn is_any_attached(&self) -> bool {
        !self.attached.is_empty()
    }

    pub fn detach(&mut self, peer: PeerId) {
        self.attached.retain(|&id| id != peer);
        if let Some(host) = &self.host {
            host.detach(peer);
        }
    }
}

impl Viewer {
    pub(super) fn take_debug_request(&mut self, peer: Peer, request: Value) {
        if !self.debuggers.attached.contains(&peer.id) {
            self.debuggers.attached.push(peer.id);
            self.announce("A debugger is attached. Click a pixel to stop there".into());
        }
        let selection = if Host::needs_selection(&request) { self.selection() } else { None };
        match self.debuggers.host.take().map_or_else(|| Host::start(self.context.worker()?), Ok) {
            Ok(host) => self.debuggers.host.insert(host).request(peer, request, selection),
            Err(error) => Host::refuse(peer, request, &error),
        }
    }

    /// Pauses at this pixel, and hands it to the debuggers that are attached.
    pub(super) fn stop_debuggers_at(&mut self, pixel: UVec2) {
        self.session.debugging.selected_pixel = Some(pixel);
        for &peer in &self.debuggers.attached.clone() {
            if let Some((selection, host)) = self.selection().zip(self.debuggers.host.as_ref()) {
                host.select(peer, selection);
            }
        }
    }

    /// It pauses the clock if a pixel is selected, so that the window goes on showing what is debugged.
    fn selection(&mut self) -> Option<Selection> {
        // The debugger would run the shader that has reset the GPU.
        if self.frames.live.refusal().is_some() {
            return None;
        }
        let (options, pixel) = (self.settings.options.clone()?, self.session.debugging.selected_pixel);
        if pixel.is_some() {
            self.session.apply(Command::SetPlaying(false));
        }
        let keeps_state = self.session.pipeline.as_ref()?.keeps_state;
        let inputs = self.session.inputs(self.session.shown_size);
        let snapshot = self.session.snapshot(options, inputs, keeps_state.then_some(&self.frames.live));
        Some(Selection { pixel, pass: self.session.debugging.pass.clone(), snapshot })
    }
}
