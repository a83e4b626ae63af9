//! Without the feature no device can be started, and the attempt says how to get it.

use std::sync::Arc;

use crate::asset::Sound;

fn lacking<T>(what: &str) -> Result<T, String> {
    Err(super::check(what).err().unwrap_or_default())
}

pub enum Speaker {}

impl Speaker {
    pub fn start(_: Vec<Arc<Sound>>) -> Result<Self, String> {
        lacking("hearing sound")
    }

    pub fn follow(&self, _time: f64, _speed: f64) {
        match *self {}
    }
}

pub enum Microphone {}

impl Microphone {
    pub fn start() -> Result<Self, String> {
        lacking("the microphone")
    }

    pub fn recall(&self, _: &mut [f32]) {
        match *self {}
    }
}

pub enum Midi {}

impl Midi {
    pub fn start(_: impl Fn(&[u8]) + Clone + Send + 'static) -> Result<Self, String> {
        lacking("MIDI")
    }
}
