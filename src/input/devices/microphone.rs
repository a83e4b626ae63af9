//! Keeps the last second that the microphone heard.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Failure, Format, Stream, backend};
use crate::asset::SAMPLE_RATE;

#[derive(Default)]
struct Heard {
    rate: u32,
    /// In mono, the latest first.
    samples: VecDeque<f32>,
}

/// It listens for as long as this lives.
pub struct Microphone {
    heard: Arc<Mutex<Heard>>,
    failure: Failure,
    _stream: Stream,
}

fn explain(cause: &String) -> String {
    format!("cannot use the microphone: {cause}")
}

impl Microphone {
    pub fn start() -> Result<Self, String> {
        let (heard, failure) = (Arc::<Mutex<Heard>>::default(), Failure::default());
        let shared = heard.clone();
        let keep = move |input: &[f32], Format { rate, channels }| {
            let mut heard = shared.lock().unwrap_or_else(PoisonError::into_inner);
            for frame in input.chunks(channels) {
                heard.samples.push_front(frame.iter().sum::<f32>() / channels as f32);
            }
            heard.samples.truncate(rate as usize);
            heard.rate = rate;
        };
        let stream = backend().and_then(|backend| backend.record(Box::new(keep), failure.clone()));
        Ok(Self { heard, failure, _stream: stream.map_err(|cause| explain(&cause))? })
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Fills `latest` with the sound up to now, at [`SAMPLE_RATE`].
    pub fn recall(&self, latest: &mut [f32]) -> Result<(), String> {
        if let Some(cause) = self.failure.get() {
            return Err(explain(cause));
        }
        let heard = self.heard.lock().unwrap_or_else(PoisonError::into_inner);
        let back = |samples: usize| heard.samples.get(samples).copied().unwrap_or(0.0);
        for (age, sample) in latest.iter_mut().rev().enumerate() {
            let age = age as f64 * f64::from(heard.rate) / f64::from(SAMPLE_RATE);
            *sample = back(age as usize) + (back(age as usize + 1) - back(age as usize)) * age.fract() as f32;
        }
        Ok(())
    }
}
