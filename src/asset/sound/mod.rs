//! An audio file, decoded whole so that any moment of it is at hand.

mod decode;

use std::io::{self, Write};
use std::ops::Range;

use glam::Vec2;

/// About three hours.
const MAX_SAMPLES: usize = 1 << 29;

pub struct Sound {
    rate: f64,
    /// Left and right. Never empty.
    samples: Vec<[i16; 2]>,
}

impl Sound {
    /// Left and right, from -1 to 1. There must be some.
    pub fn of(rate: u32, samples: impl Iterator<Item = [f32; 2]>) -> Self {
        Self {
            rate: rate.into(),
            samples: samples.map(|sides| sides.map(|side| (side * 32767.0).round() as i16)).collect(),
        }
    }

    /// Writes these seconds of the sounds, played together, as a WAV file at the highest of their rates.
    /// They start over after each `period`.
    pub fn write_wav(
        sounds: &[&Self],
        seconds: Range<f64>,
        period: Option<f64>,
        file: &mut impl Write,
    ) -> io::Result<()> {
        let rate = sounds.iter().map(|sound| sound.rate).fold(1.0, f64::max);
        let [first, end] = [seconds.start, seconds.end].map(|time| (time * rate).round() as i64);
        let too_long =
            || io::Error::other(format!("sound is limited to {:.0} minutes", MAX_SAMPLES as f64 / rate / 60.0));
        let length =
            4 * u32::try_from(end - first).ok().filter(|&count| count as usize <= MAX_SAMPLES).ok_or_else(too_long)?;
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let format = words(&[16, 2 << 16 | 1, rate as u32, (4.0 * rate) as u32, 16 << 16 | 4]);
        let mut file = io::BufWriter::new(file);
        file.write_all(
            &[b"RIFF", &words(&[36 + length])[..], b"WAVEfmt ", &format, b"data", &words(&[length])].concat(),
        )?;
        for index in first..end {
            let time = period.map_or(index as f64, |period| index as f64 % (period * rate)) / rate;
            let sides: Vec2 = sounds.iter().map(|sound| Vec2::from(sound.at(time))).sum();
            file.write_all(
                sides.to_array().map(|side| ((side * 32768.0).round() as i16).to_le_bytes()).as_flattened(),
            )?;
        }
        file.flush()
    }

    /// Samples a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub fn samples(&self) -> &[[i16; 2]] {
        &self.samples
    }

    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / self.rate
    }

    /// Left and right, from -1 to 1. It is silent before time 0, and starts again when it ends.
    pub fn at(&self, time: f64) -> [f32; 2] {
        if time < 0.0 {
            return [0.0; 2];
        }
        let place = time * self.rate;
        let (index, count) = (place as usize % self.samples.len(), self.samples.len());
        let [from, to] = [index, (index + 1) % count].map(|index| self.samples[index].map(f32::from));
        [0, 1].map(|side| (from[side] + (to[side] - from[side]) * (place - (place as u64) as f64) as f32) / 32768.0)
    }
}
