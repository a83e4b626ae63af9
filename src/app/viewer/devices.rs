//! Keeps the speaker and the MIDI inputs in step with the session.

use std::sync::Arc;

use winit::event_loop::EventLoopProxy;

use crate::app::Message;
use crate::app::session::Session;
use crate::asset::Sound;
use crate::diagnostic::{Diagnostic, Severity};
use crate::input::Remote;
use crate::input::devices::{self, Midi, Speaker};

pub struct Devices {
    proxy: EventLoopProxy<Message>,
    sounds: Vec<Arc<Sound>>,
    /// What a pass has drawn to be heard.
    drawn: Option<Arc<Sound>>,
    speaker: Option<Result<Speaker, String>>,
    midi: Option<Midi>,
}

impl Devices {
    pub fn new(proxy: EventLoopProxy<Message>) -> Self {
        Self { proxy, sounds: Vec::new(), drawn: None, speaker: None, midi: None }
    }

    /// Call after each build, and when another file is opened.
    pub fn adopt(&mut self, session: &mut Session) {
        let pipeline = session.pipeline.clone();
        let place = pipeline.as_ref().and_then(|pipeline| pipeline.sound_target());
        self.drawn.take_if(|_| place.is_none());
        if let Some((place, Err(lack))) = place.zip(Some(devices::check("hearing sound"))) {
            session.report(place.note(lack));
        }
        let drawn = self.drawn.clone();
        let sounds = || pipeline.iter().flat_map(|pipeline| pipeline.sounds()).chain(drawn.as_ref().zip(place));
        if !sounds().map(|(sound, _)| Arc::as_ptr(sound)).eq(self.sounds.iter().map(Arc::as_ptr)) {
            self.sounds = sounds().map(|(sound, _)| sound.clone()).collect();
            self.speaker = (!self.sounds.is_empty()).then(|| Speaker::start(self.sounds.clone()));
        }
        if let Some((Err(cause), (_, place))) = self.speaker.as_ref().zip(sounds().next()) {
            session.report(Diagnostic::new(Severity::Note, cause).at(place));
        }
        // A build without the feature has already said so.
        let mapped = pipeline.iter().flat_map(|pipeline| &pipeline.knobs).any(|(_, knob)| knob.written.is_some());
        if mapped
            && self.midi.is_none()
            && devices::check("MIDI").is_ok()
            && let Err(cause) = self.listen_for_midi()
        {
            session.report(Diagnostic::new(Severity::Warning, cause));
        }
    }

    /// Call with each frame's sound.
    pub fn hear(&mut self, drawn: Option<Arc<Sound>>, session: &mut Session) {
        if drawn.is_some() && drawn.as_ref().map(Arc::as_ptr) != self.drawn.as_ref().map(Arc::as_ptr) {
            self.drawn = drawn;
            self.adopt(session);
        }
    }

    /// It starts afresh, to find what was plugged in since.
    pub fn listen_for_midi(&mut self) -> Result<(), String> {
        let proxy = self.proxy.clone();
        self.midi = None;
        self.midi = Some(Midi::start(move |bytes| {
            Remote::of_midi(bytes).into_iter().for_each(|remote| drop(proxy.send_event(Message::Remote(remote))));
        })?);
        Ok(())
    }

    /// `running` says whether the clock moves on.
    pub fn follow(&self, session: &Session, running: bool) {
        if let Some(Ok(speaker)) = &self.speaker {
            let speed = if running && !session.muted { session.clock.speed } else { 0.0 };
            speaker.follow(session.clock.time_now(), speed);
        }
    }
}
