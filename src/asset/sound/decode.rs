//! Decodes a sound file to stereo: here if it is a common kind, and else through ffmpeg.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::Path;

use glam::Vec2;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

use super::{MAX_SAMPLES, Sound};
use crate::asset::ffmpeg::{self, Running};
use crate::asset::kind;

/// How much of each channel goes left and right. Channels come in the order of their speakers' bits.
fn gains(speakers: Position, channels: usize) -> Vec<Vec2> {
    if channels == 1 {
        return vec![Vec2::ONE];
    }
    let unknown = || Position::from_wave_channel_count(channels as u32).unwrap_or(Position::empty());
    let speakers = if speakers.bits().count_ones() as usize == channels { speakers } else { unknown() };
    let mut gains: Vec<_> = speakers.iter_names().map(|(name, speaker)| gain(name, speaker)).collect();
    gains.resize(channels, Vec2::splat(0.5));
    gains
}

/// As in BS.775, but that the bass is kept, since a shader that listens wants it.
fn gain(name: &str, speaker: Position) -> Vec2 {
    if speaker == Position::FRONT_LEFT {
        Vec2::X
    } else if speaker == Position::FRONT_RIGHT {
        Vec2::Y
    } else if speaker == Position::FRONT_CENTER {
        Vec2::splat(FRAC_1_SQRT_2)
    } else if name.contains("LEFT") {
        FRAC_1_SQRT_2 * Vec2::X
    } else if name.contains("RIGHT") {
        FRAC_1_SQRT_2 * Vec2::Y
    } else {
        Vec2::splat(0.5)
    }
}

impl Sound {
    /// `name` is for files that have no signature.
    pub fn decode(bytes: &[u8], name: &Path) -> Result<Self, String> {
        let mut sound = Self { rate: 0.0, samples: Vec::new() };
        if !kind::is_common_sound(bytes, name) || sound.read_here(bytes)?.is_none() {
            sound.samples.clear();
            sound.read_through_ffmpeg(bytes)?;
        }
        if sound.samples.is_empty() || sound.rate == 0.0 { Err("it holds no sound".into()) } else { Ok(sound) }
    }

    fn append(&mut self, interleaved: &[i16], gains: &[Vec2]) -> Result<(), String> {
        if self.samples.len() + interleaved.len() / gains.len() > MAX_SAMPLES {
            return Err(format!("it is longer than the limit of {:.0} minutes", MAX_SAMPLES as f64 / self.rate / 60.0));
        }
        if gains == [Vec2::X, Vec2::Y] {
            self.samples.extend_from_slice(interleaved.as_chunks().0);
            return Ok(());
        }
        self.samples.extend(interleaved.chunks_exact(gains.len()).map(|channels| {
            let sides: Vec2 = channels.iter().zip(gains).map(|(&sample, &gain)| f32::from(sample) * gain).sum();
            sides.to_array().map(|side| side as i16)
        }));
        Ok(())
    }

    /// `None` if the library does not know its codec or its channels.
    fn read_here(&mut self, bytes: &[u8]) -> Result<Option<()>, String> {
        let open = || {
            let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
            let probe = symphonia::default::get_probe();
            let reader = probe.probe(&Hint::new(), stream, Default::default(), Default::default()).ok()?;
            let track = reader.default_track(TrackType::Audio)?;
            let codec = track.codec_params.as_ref()?.audio()?;
            let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).ok()?;
            Some((track.id, decoder, reader))
        };
        let Some((id, mut decoder, mut reader)) = open() else { return Ok(None) };
        let mut interleaved = Vec::<i16>::new();
        // As players do, this passes over a bad packet and ends where the file is cut.
        loop {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) => packet,
                // Another stream is joined on.
                Err(Error::ResetRequired) => return Ok(None),
                _ => return Ok((!self.samples.is_empty()).then_some(())),
            };
            let Some(Ok(audio)) = (packet.track_id == id).then(|| decoder.decode(&packet)) else { continue };
            let channels = audio.spec().channels();
            let speakers = if let Channels::Positioned(speakers) = channels { *speakers } else { Position::empty() };
            self.rate = audio.spec().rate().into();
            audio.copy_to_vec_interleaved(&mut interleaved);
            self.append(&interleaved, &gains(speakers, channels.count().max(1)))?;
        }
    }

    /// ffmpeg reads a copy, so the sound is that of these very bytes.
    fn read_through_ffmpeg(&mut self, bytes: &[u8]) -> Result<(), String> {
        let mut command = ffmpeg::command("ffmpeg")
            .map_err(|lack| format!("it is not WAV, MP3, Vorbis, FLAC, AIFF or stereo AAC, so {lack}"))?;
        let copy = tempfile::NamedTempFile::new()
            .and_then(|mut copy| copy.write_all(bytes).map(|()| copy))
            .map_err(|error| format!("cannot copy it for ffmpeg: {error}"))?;
        ffmpeg::add_input(&mut command, copy.path()).args(["-map", "0:a:0", "-c:a", "pcm_s16le", "-f", "wav", "-"]);
        let (mut running, output) = Running::start(&mut command)?;
        let mut output = BufReader::new(output);
        if let Ok((rate, gains)) = read_wav_header(&mut output) {
            self.rate = rate.into();
            let (mut block, length) = (Vec::new(), 8192 * gains.len() as u64);
            while output.by_ref().take(length).read_to_end(&mut block).is_ok_and(|count| count > 0) {
                let samples: Vec<_> = block.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
                self.append(&samples, &gains)?;
                block.clear();
            }
        }
        drop(output);
        running.finish().map_err(|cause| format!("it holds no sound that can be read: {cause}"))
    }
}

/// Reads up to the samples, and gives their rate and their channels' gains. A pipe's header has no true length.
fn read_wav_header(wav: &mut impl Read) -> io::Result<(u32, Vec<Vec2>)> {
    let (mut chunk, mut format) = ([0; 8], Vec::new());
    wav.read_exact(&mut [0; 12])?;
    while wav.read_exact(&mut chunk).map(|()| !chunk.starts_with(b"data"))? {
        let length = u64::from(u32::from_le_bytes([chunk[4], chunk[5], chunk[6], chunk[7]])).next_multiple_of(2);
        let mut content = Vec::new();
        wav.by_ref().take(length).read_to_end(&mut content)?;
        if chunk.starts_with(b"fmt ") {
            format = content;
        }
    }
    let word = |index: usize| format.as_chunks().0.get(index).copied().map_or(0, u32::from_le_bytes);
    let (channels, rate, speakers) = (word(0) >> 16, word(1), Position::from_bits_truncate(word(5).into()));
    Ok((rate, gains(speakers, channels.max(1) as usize)))
}
