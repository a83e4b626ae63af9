//! A texture whose image is one of a frame's inputs.

use std::sync::Arc;

use super::devices::Microphone;
use super::webcam::Webcam;
use super::{Inputs, Keyboard};
use crate::asset::{
    Analyser, Band, Clip, FileRhythm, FrameError, LiveRhythm, Media, Rhythm, SAMPLE_RATE, Sound, Texels,
};
use crate::project::{Content, Spectrum, Texture};

/// What may listen to the user, or look at them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Sensor {
    Webcam,
    Microphone,
}

impl Sensor {
    pub fn name(self) -> &'static str {
        ["webcam", "microphone"][self as usize]
    }

    pub fn of(content: &Content) -> Option<Self> {
        match content {
            Content::Webcam { .. } => Some(Self::Webcam),
            Content::Microphone => Some(Self::Microphone),
            _ => None,
        }
    }
}

/// The sensors that the user has allowed. Nothing in a file can change it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Consent([bool; 2]);

impl Consent {
    pub fn with(mut self, sensor: Sensor) -> Self {
        self.0[sensor as usize] = true;
        self
    }

    pub fn allows(self, sensor: Sensor) -> bool {
        self.0[sensor as usize]
    }
}

/// A fact about a video, an animation or a sound, which can feed a uniform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Playback {
    /// Seconds since it last started.
    Time,
    Duration,
    Frame,
    Frames,
    Fps,
    /// The root mean square of a sound's last 1,024 samples.
    Volume,
    Band(Band),
    Beat,
}

impl Playback {
    const NAMES: [(Self, &str); 10] = [
        (Self::Time, "time"),
        (Self::Duration, "duration"),
        (Self::Frame, "frame"),
        (Self::Frames, "frames"),
        (Self::Fps, "fps"),
        (Self::Volume, "volume"),
        (Self::Band(Band::Bass), "bass"),
        (Self::Band(Band::Middle), "middle"),
        (Self::Band(Band::Treble), "treble"),
        (Self::Beat, "beat"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(fact, _)| *fact)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(fact, _)| *fact == self).map_or("", |(_, name)| name)
    }

    /// The names of those that follow what is heard.
    pub fn sound_names() -> impl Iterator<Item = &'static str> {
        let is_heard = |(fact, _): &(Self, &str)| matches!(fact, Self::Volume | Self::Band(_) | Self::Beat);
        Self::NAMES.into_iter().filter(is_heard).map(|(_, name)| name)
    }
}

/// Each with what the image was last made from. A sensor that failed stays so until [`Stream::retry`].
enum Source {
    Clip(Clip, usize),
    Sound(Arc<Sound>, Analyser, Option<i64>),
    Keyboard(Option<Keyboard>),
    Webcam(u32, Option<Result<Webcam, String>>),
    Microphone(Analyser, Option<Result<Microphone, String>>),
}

pub struct Stream {
    source: Source,
    /// What it shows until its sensor is allowed.
    placeholder: Option<Source>,
    shows_placeholder: bool,
    /// Each is made when it is first needed.
    file_rhythm: Option<FileRhythm>,
    live_rhythm: Option<LiveRhythm>,
    texture: Texture,
    pub texels: Texels,
    /// How many times the image has changed.
    pub changes: u64,
}

impl Stream {
    /// `None` for a texture that never changes.
    pub fn new(texture: &Texture, first: &Texels, media: Option<Media>) -> Option<Self> {
        let source = match (media, texture.content.get_ref()) {
            (Some(Media::Clip(clip)), _) => Source::Clip(clip, 0),
            (Some(Media::Sound(sound)), _) => Source::Sound(sound, Analyser::new(texture.spectrum), None),
            (_, Content::Keyboard) => Source::Keyboard(None),
            (_, Content::Webcam { device, .. }) => Source::Webcam(*device, None),
            (_, Content::Microphone) => Source::Microphone(Analyser::new(texture.spectrum), None),
            _ => return None,
        };
        let has_beat = texture.placeholder && matches!(source, Source::Microphone(..));
        let placeholder =
            has_beat.then(|| Source::Sound(Arc::new(crate::asset::beat()), Analyser::new(texture.spectrum), None));
        Some(Self {
            source,
            placeholder,
            shows_placeholder: false,
            file_rhythm: None,
            live_rhythm: None,
            texture: texture.clone(),
            texels: first.clone(),
            changes: 0,
        })
    }

    /// Has a sensor that failed be started again for the next frame.
    pub fn retry(&mut self) {
        match &mut self.source {
            Source::Webcam(_, webcam) => {
                webcam.take_if(|started| started.as_ref().map_or(true, Webcam::has_ended));
            }
            Source::Microphone(_, microphone) => {
                microphone.take_if(|started| started.as_ref().map_or(true, Microphone::has_failed));
            }
            _ => {}
        }
    }

    fn volume(&self) -> f64 {
        let (Source::Sound(_, analyser, _) | Source::Microphone(analyser, _)) = &self.source else { return 0.0 };
        let squares: f32 = analyser.heard.iter().rev().take(1024).map(|sample| sample * sample).sum();
        (f64::from(squares) / 1024.0).sqrt()
    }

    fn rhythm(&mut self, time: f64) -> Option<Rhythm> {
        let source = if self.shows_placeholder { self.placeholder.as_ref()? } else { &self.source };
        match source {
            Source::Sound(sound, ..) => {
                Some(self.file_rhythm.get_or_insert_with(|| FileRhythm::new(sound.clone())).at(time))
            }
            Source::Microphone(analyser, _) => {
                Some(self.live_rhythm.get_or_insert_default().after(&analyser.heard, self.changes))
            }
            _ => None,
        }
    }

    /// A live input has no length, position or frames.
    pub fn playback(&mut self, fact: Playback, time: f64) -> f64 {
        let (seconds, frames, frame) = match &self.source {
            Source::Clip(clip, _) => (clip.seconds(), clip.frames(), clip.index_at(time)),
            Source::Sound(sound, ..) => (sound.seconds(), 0, 0),
            _ if matches!(fact, Playback::Volume | Playback::Band(_) | Playback::Beat) => (0.0, 0, 0),
            _ => return 0.0,
        };
        match fact {
            Playback::Volume => self.volume(),
            Playback::Band(band) => self.rhythm(time).map_or(0.0, |rhythm| rhythm.level(band).into()),
            Playback::Beat => self.rhythm(time).map_or(0.0, |rhythm| rhythm.beat().into()),
            // The built-in loop is a placeholder for a whole song.
            Playback::Time if *self.texture.content.get_ref() == Content::Beat => time,
            // Rounding must not leave it at the very end when its first frame is shown.
            Playback::Time => (time - ((time + 1e-6) / seconds).floor() * seconds).max(0.0),
            Playback::Duration => seconds,
            Playback::Frame => frame as f64,
            Playback::Frames => frames as f64,
            Playback::Fps => frames as f64 / seconds,
        }
    }

    /// Says whether the image changed.
    pub fn advance(&mut self, inputs: &Inputs) -> Result<bool, String> {
        let is_off = Sensor::of(self.texture.content.get_ref()).is_some_and(|sensor| !inputs.consent.allows(sensor));
        self.shows_placeholder = is_off;
        let source = if is_off { self.placeholder.as_mut() } else { Some(&mut self.source) };
        let Some(source) = source else { return Ok(false) };
        let (size, bytes, mut image) = (self.texels.size, &mut self.texels.bytes, None);
        match source {
            Source::Clip(clip, shown) => {
                let index = clip.index_at(inputs.time);
                if *shown == index {
                    return Ok(false);
                }
                image = match clip.image(index) {
                    // The window is about to load the new file.
                    Err(FrameError::Changed(_)) if inputs.is_live => return Ok(false),
                    // A frame that cannot be read is slow to fail, so the window tries it only once.
                    Err(error) if inputs.is_live => {
                        *shown = index;
                        return Err(error.to_string());
                    }
                    decoded => Some(decoded.map_err(|error| error.to_string())?),
                };
                *shown = index;
            }
            Source::Sound(sound, analyser, heard_until) => {
                let now = (inputs.time * f64::from(SAMPLE_RATE)).round() as i64;
                if heard_until.replace(now) == Some(now) {
                    return Ok(false);
                }
                for (sample, index) in analyser.heard.iter_mut().rev().zip((i64::MIN..now).rev()) {
                    let [left, right] = sound.at(index as f64 / f64::from(SAMPLE_RATE));
                    *sample = (left + right) / 2.0;
                }
                analyser.paint(bytes);
            }
            Source::Keyboard(shown) if *shown == Some(inputs.keyboard) => return Ok(false),
            Source::Keyboard(shown) => shown.insert(inputs.keyboard).paint(bytes),
            Source::Webcam(device, webcam) => {
                let webcam = webcam.get_or_insert_with(|| Webcam::start(*device, size)).as_mut();
                let Some(taken) = webcam.map_err(|cause| cause.clone())?.take()? else { return Ok(false) };
                image = Some(taken.into());
            }
            Source::Microphone(analyser, microphone) => {
                microphone
                    .get_or_insert_with(Microphone::start)
                    .as_ref()
                    .map_err(Clone::clone)?
                    .recall(&mut analyser.heard)?;
                analyser.paint(bytes);
            }
        }
        if let Some(texels) = image.map(|image| Texels::of_texture(image, &self.texture)) {
            self.texels.check_alike(&texels)?;
            self.texels = texels;
        } else if self.texture.red_only && self.texture.spectrum == Spectrum::Decibels {
            self.texels.bytes.chunks_exact_mut(4).for_each(|pixel| pixel[1..3].fill(0));
        }
        self.changes += 1;
        Ok(true)
    }
}
