//! A texture that is loaded from a file or a device.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::prefilter::prefilter;
use crate::asset::{self, Media, Sound, Texels};
use crate::diagnostic::Diagnostic;
use crate::files::Blobs;
use crate::gl::{self, Limit, Texture};
use crate::input::{Inputs, Playback, Sensor, Stream};
use crate::project::{self, Content, Origin};

#[derive(Clone)]
pub struct GpuTexture {
    /// The decoded image. For a texture that changes, it is the first one.
    pub image: Arc<Texels>,
    pub texture: Arc<Texture>,
    stream: Option<Arc<Mutex<Stream>>>,
    pub sound: Option<Arc<Sound>>,
    /// The device that it reads, and whether that is optional.
    pub sensor: Option<(Sensor, bool)>,
    pub is_keyboard: bool,
}

impl GpuTexture {
    pub(super) fn upload(gl: &gl::Context, image: Arc<Texels>) -> Result<Self, gl::Error> {
        Ok(Self {
            texture: Arc::new(Texture::upload(gl, &image)?),
            image,
            stream: None,
            sound: None,
            sensor: None,
            is_keyboard: false,
        })
    }

    pub(super) fn load(
        gl: &gl::Context,
        texture: &project::Texture,
        origin: &Origin,
        blobs: &mut Blobs,
    ) -> Result<Self, Diagnostic> {
        let content = texture.content.get_ref();
        let fault = |cause: &dyn std::fmt::Display| origin.error(&texture.content, cause);
        let limits = asset::Limits {
            side: gl.limit(Limit::Side),
            layers: gl.limit(Limit::Layers).max(gl.limit(Limit::VolumeSide)),
        };
        let (mut image, media) = asset::load(texture, origin, blobs, limits)?;
        if let Some(kind) = texture.prefilter {
            image = prefilter(gl, image, kind).map_err(|error| fault(&error))?;
        }
        let sound = match &media {
            Some(Media::Sound(sound)) if *content != Content::Beat => Some(sound.clone()),
            _ => None,
        };
        let stream = Stream::new(texture, &image, media).map(|stream| Arc::new(Mutex::new(stream)));
        let still = Self::upload(gl, Arc::new(image)).map_err(|error| fault(&error))?;
        Ok(Self {
            stream,
            sound,
            sensor: Sensor::of(content).map(|sensor| (sensor, texture.optional)),
            is_keyboard: *content == Content::Keyboard,
            ..still
        })
    }

    fn stream(&self) -> Option<MutexGuard<'_, Stream>> {
        Some(self.stream.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Has a sensor that failed be started again for the next frame.
    pub(super) fn retry_sensor(&self) {
        if self.sensor.is_some()
            && let Some(mut stream) = self.stream()
        {
            stream.retry();
        }
    }

    /// The memory that it takes, here and in the driver.
    pub fn bytes(&self) -> u64 {
        2 * self.image.byte_count()
    }

    pub fn changes_ever(&self) -> bool {
        self.stream.is_some()
    }

    /// Whether it is made from a sound file or from the microphone.
    pub fn is_heard(&self) -> bool {
        self.sound.is_some() || matches!(self.sensor, Some((Sensor::Microphone, _)))
    }

    /// How many times it has changed.
    pub fn changes(&self) -> u64 {
        self.stream().map_or(0, |stream| stream.changes)
    }

    pub fn playback(&self, fact: Playback, time: f64) -> f64 {
        self.stream().map_or(0.0, |mut stream| stream.playback(fact, time))
    }

    /// Uploads the image that it has with these inputs.
    pub fn refresh(&self, inputs: &Inputs) -> Result<(), String> {
        if let Some(mut stream) = self.stream()
            && stream.advance(inputs)?
        {
            self.texture.write(&stream.texels.bytes);
        }
        Ok(())
    }
}
