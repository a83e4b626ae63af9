//! Keeps the speaker and the MIDI inputs in step with the session.

use std::sync::Arc;

use winit::event_loop::EventLoopProxy;

use crate::app::Message;
use crate::app::session::Session;
use crate::asset::Sound;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::input::Remote;
use crate::input::devices::{self, Midi, Speaker};

pub struct Devices {
    proxy: EventLoopProxy<Message>,
    sounds: Vec<Arc<Sound>>,
    /// The output of a sound shader.
    drawn: Option<Arc<Sound>>,
    speaker: Option<Speaker>,
    /// Where the project asks for sound. `None` once a failure has been reported there.
    place: Option<Span>,
    midi: Option<Midi>,
}

impl Devices {
    pub fn new(proxy: EventLoopProxy<Message>) -> Self {
        Self { proxy, sounds: Vec::new(), drawn: None, speaker: None, place: None, midi: None }
    }

    /// Call after each build, and when another file is opened.
    pub fn adopt(&mut self, session: &mut Session) {
        let pipeline = session.pipeline.clone();
        let place = pipeline.as_ref().and_then(|pipeline| pipeline.sound_target());
        if place.is_none() {
            self.drawn = None;
        }
        let drawn = self.drawn.clone();
        let sounds = || pipeline.iter().flat_map(|pipeline| pipeline.sounds()).chain(drawn.as_ref().zip(place));
        let is_same = sounds().map(|(sound, _)| Arc::as_ptr(sound)).eq(self.sounds.iter().map(Arc::as_ptr));
        // A sound server or a device may have come since.
        if !is_same || self.speaker.as_ref().is_some_and(|speaker| speaker.failure().is_some()) {
            self.sounds = sounds().map(|(sound, _)| sound.clone()).collect();
            self.speaker = (!self.sounds.is_empty()).then(|| Speaker::start(self.sounds.clone()));
        }
        self.place = sounds().next().map(|(_, place)| place.clone());
        self.report_failure(session);
        // A build without MIDI has already said so.
        let mapped = pipeline.iter().flat_map(|pipeline| &pipeline.knobs).any(|(_, knob)| knob.written.is_some());
        if mapped
            && self.midi.is_none()
            && devices::check_midi().is_ok()
            && let Err(cause) = self.listen_for_midi(session)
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
        self.report_failure(session);
    }

    fn report_failure(&mut self, session: &mut Session) {
        if let Some(cause) = self.speaker.as_ref().and_then(Speaker::failure)
            && let Some(place) = self.place.take()
        {
            session.report(place.note(cause));
        }
    }

    /// It starts afresh, to find what was plugged in since.
    pub fn listen_for_midi(&mut self, session: &mut Session) -> Result<(), String> {
        let proxy = self.proxy.clone();
        self.midi = None;
        let midi = self.midi.insert(Midi::start(move |bytes| {
            Remote::of_midi(bytes).into_iter().for_each(|remote| drop(proxy.send_event(Message::Remote(remote))));
        })?);
        for cause in &midi.failures {
            session.report(Diagnostic::new(Severity::Warning, cause.clone()));
        }
        Ok(())
    }

    /// `running` says whether the clock moves on.
    pub fn follow(&self, session: &Session, running: bool) {
        if let Some(speaker) = &self.speaker {
            let clock = session.parameters.clock();
            let speed = if running && !session.parameters.is_muted() { clock.speed } else { 0.0 };
            speaker.follow(clock.time_now(), speed);
        }
    }
}
