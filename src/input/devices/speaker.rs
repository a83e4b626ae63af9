//! Plays sounds in step with the clock.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::{Failure, Format, Stream, backend};
use crate::asset::Sound;

/// Sound runs on by itself, and jumps to the clock only when they are this many seconds apart.
const MOST_DRIFT: f64 = 0.08;

/// The clock's time, its speed, and when that was so.
type Told = (f64, f64, Instant);

pub struct Speaker {
    told: Arc<Mutex<Told>>,
    failure: Failure,
    _stream: Option<Stream>,
}

impl Speaker {
    pub fn start(sounds: Vec<Arc<Sound>>) -> Self {
        let told = Arc::new(Mutex::new((0.0, 0.0, Instant::now())));
        let (clock, mut time) = (told.clone(), 0.0);
        let fill = move |output: &mut [f32], Format { rate, channels }, delay: f64| {
            let (then, speed, at): Told = *clock.lock().unwrap_or_else(PoisonError::into_inner);
            let due = then + (at.elapsed().as_secs_f64() + delay) * speed;
            if (due - time).abs() > MOST_DRIFT * speed {
                time = due;
            }
            output.fill(0.0);
            if speed <= 0.0 {
                return;
            }
            for frame in output.chunks_mut(channels) {
                for [left, right] in sounds.iter().map(|sound| sound.at(time)) {
                    let sides = if channels == 1 { [(left + right) / 2.0; 2] } else { [left, right] };
                    frame.iter_mut().zip(sides).for_each(|(sample, side)| *sample += side);
                }
                time += speed / f64::from(rate);
            }
        };
        let failure = Failure::default();
        let stream = backend().and_then(|backend| backend.play(Box::new(fill), failure.clone()));
        Self { _stream: stream.map_err(|cause| failure.set(cause)).ok(), told, failure }
    }

    /// Why it did not start, or has stopped.
    pub fn failure(&self) -> Option<String> {
        self.failure.get().map(|cause| format!("cannot play sound: {cause}"))
    }

    /// A speed of 0 is silence.
    pub fn follow(&self, time: f64, speed: f64) {
        *self.told.lock().unwrap_or_else(PoisonError::into_inner) = (time, speed, Instant::now());
    }
}
