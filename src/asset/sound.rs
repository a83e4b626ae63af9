//! An audio file, decoded whole so that any moment of it is at hand.

use std::io::{self, Cursor, Write};
use std::ops::Range;

use glam::Vec2;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

/// About three hours.
const MAX_SAMPLES: usize = 1 << 29;

pub struct Sound {
    rate: f64,
    /// Left and right. Never empty.
    samples: Vec<[i16; 2]>,
}

impl Sound {
    pub fn decode(bytes: Vec<u8>, extension: &str) -> Result<Self, String> {
        let failure =
            |error: Error| format!("the sound is damaged, or is not WAV, MP3, Vorbis, FLAC, AAC or AIFF ({error})");
        let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let mut reader = symphonia::default::get_probe()
            .probe(Hint::new().with_extension(extension), stream, Default::default(), Default::default())
            .map_err(failure)?;
        let track = reader.default_track(TrackType::Audio);
        let (id, codec) = track
            .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)))
            .ok_or("it holds no sound")?;
        let mut decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(failure)?;
        let (mut sound, mut interleaved) = (Self { rate: 0.0, samples: Vec::new() }, Vec::<i16>::new());
        // As players do, this passes over a bad packet and ends where the file is cut.
        while let Ok(Some(packet)) = reader.next_packet() {
            let Some(Ok(audio)) = (packet.track_id == id).then(|| decoder.decode(&packet)) else { continue };
            let channels = audio.spec().channels().count().max(1);
            sound.rate = audio.spec().rate().into();
            audio.copy_to_vec_interleaved(&mut interleaved);
            sound.samples.extend(interleaved.chunks_exact(channels).map(|all| [all[0], all[1 % channels]]));
            if sound.samples.len() > MAX_SAMPLES {
                return Err(format!("it is longer than the limit of {:.0} minutes", sound.seconds() / 60.0));
            }
        }
        if sound.samples.is_empty() || sound.rate == 0.0 { Err("it holds no sound".into()) } else { Ok(sound) }
    }

    /// Left and right, from -1 to 1. There must be some.
    pub fn of(rate: u32, samples: impl Iterator<Item = [f32; 2]>) -> Self {
        Self {
            rate: rate.into(),
            samples: samples.map(|sides| sides.map(|side| (side * 32767.0).round() as i16)).collect(),
        }
    }

    /// Writes these seconds of the sounds, played together, as a WAV file at the highest of their rates.
    pub fn write_wav(sounds: &[&Self], seconds: Range<f64>, file: &mut impl Write) -> io::Result<()> {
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
            let sides: Vec2 = sounds.iter().map(|sound| Vec2::from(sound.at(index as f64 / rate))).sum();
            file.write_all(
                sides.to_array().map(|side| ((side * 32768.0).round() as i16).to_le_bytes()).as_flattened(),
            )?;
        }
        file.flush()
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
