//! The system's default sound devices, and all of its MIDI inputs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use crate::asset::{SAMPLE_RATE, Sound};

/// Sound runs on by itself, and jumps to the clock only when they are this many seconds apart.
const MOST_DRIFT: f64 = 0.08;

/// The clock's time, its speed, and when that was so.
type Told = (f64, f64, Instant);

pub struct Speaker {
    told: Arc<Mutex<Told>>,
    _stream: cpal::Stream,
}

impl Speaker {
    pub fn start(sounds: Vec<Arc<Sound>>) -> Result<Self, String> {
        let failure = |error: cpal::Error| format!("cannot play sound: {error}");
        let device = cpal::default_host().default_output_device().ok_or("cannot play sound: there is no device")?;
        let config = device.default_output_config().map_err(failure)?.config();
        let (rate, channels) = (f64::from(config.sample_rate), usize::from(config.channels));
        let told = Arc::new(Mutex::new((0.0, 0.0, Instant::now())));
        let (clock, mut time) = (told.clone(), 0.0);
        let fill = move |output: &mut [f32], _: &cpal::OutputCallbackInfo| {
            let (then, speed, at): Told = *clock.lock().unwrap_or_else(PoisonError::into_inner);
            let now = then + at.elapsed().as_secs_f64() * speed;
            if (now - time).abs() > MOST_DRIFT * speed {
                time = now;
            }
            output.fill(0.0);
            for frame in output.chunks_mut(channels).filter(|_| speed > 0.0) {
                for [left, right] in sounds.iter().map(|sound| sound.at(time)) {
                    let sides = if channels == 1 { [(left + right) / 2.0; 2] } else { [left, right] };
                    frame.iter_mut().zip(sides).for_each(|(sample, side)| *sample += side);
                }
                time += speed / rate;
            }
        };
        let stream = device.build_output_stream(config, fill, |_| {}, None).map_err(failure)?;
        stream.play().map_err(failure)?;
        Ok(Self { told, _stream: stream })
    }

    /// A speed of 0 is silence.
    pub fn follow(&self, time: f64, speed: f64) {
        *self.told.lock().unwrap_or_else(PoisonError::into_inner) = (time, speed, Instant::now());
    }
}

/// It listens for as long as this lives.
pub struct Microphone {
    /// The last second, in mono.
    heard: Arc<Mutex<VecDeque<f32>>>,
    rate: usize,
    _stream: cpal::Stream,
}

impl Microphone {
    pub fn start() -> Result<Self, String> {
        let failure = |error: cpal::Error| format!("cannot open the microphone: {error}");
        let device = cpal::default_host().default_input_device().ok_or("there is no microphone")?;
        let config = device.default_input_config().map_err(failure)?.config();
        let (rate, channels) = (config.sample_rate as usize, usize::from(config.channels));
        let heard = Arc::new(Mutex::new(VecDeque::from(vec![0.0; rate])));
        let shared = heard.clone();
        let keep = move |input: &[f32], _: &cpal::InputCallbackInfo| {
            let mut heard = shared.lock().unwrap_or_else(PoisonError::into_inner);
            for frame in input.chunks(channels) {
                heard.pop_front();
                heard.push_back(frame.iter().sum::<f32>() / channels as f32);
            }
        };
        let stream = device.build_input_stream(config, keep, |_| {}, None).map_err(failure)?;
        stream.play().map_err(failure)?;
        Ok(Self { heard, rate, _stream: stream })
    }

    /// Fills `latest` with the sound up to now, at [`SAMPLE_RATE`].
    pub fn recall(&self, latest: &mut [f32]) {
        let heard = self.heard.lock().unwrap_or_else(PoisonError::into_inner);
        let back = |samples: usize| heard[heard.len().saturating_sub(samples + 1)];
        for (age, sample) in latest.iter_mut().rev().enumerate() {
            let age = age as f64 * self.rate as f64 / f64::from(SAMPLE_RATE);
            *sample = back(age as usize) + (back(age as usize + 1) - back(age as usize)) * age.fract() as f32;
        }
    }
}

pub struct Midi {
    _connections: Vec<midir::MidiInputConnection<()>>,
}

impl Midi {
    /// Listens to every controller that is plugged in now.
    pub fn start(receive: impl Fn(&[u8]) + Clone + Send + 'static) -> Result<Self, String> {
        let client = || midir::MidiInput::new("shaderpad").map_err(|error| format!("cannot use MIDI: {error}"));
        let connect = |port: &midir::MidiInputPort| {
            let receive = receive.clone();
            client().ok()?.connect(port, "shaderpad", move |_, message, ()| receive(message), ()).ok()
        };
        let connections: Vec<_> = client()?.ports().iter().filter_map(connect).collect();
        if connections.is_empty() {
            Err("no MIDI controller is plugged in".into())
        } else {
            Ok(Self { _connections: connections })
        }
    }
}
