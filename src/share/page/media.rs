//! A page's textures that change: the keyboard, sounds, animations and videos.

use serde_json::{Value as Json, json};

use super::writer::Writer;
use super::{images, sounds};
use crate::asset::{self, Clip, Limits, Media, Sound, Texels};
use crate::diagnostic::Diagnostic;
use crate::gl::Limit;
use crate::input::Playback;
use crate::project::{Content, Texture};
use crate::render::GpuTexture;

/// The player holds all frames of a clip that it has no decoder for.
const MAX_FRAME_BYTES: u64 = 256 << 20;

impl Writer<'_> {
    /// A sound is heard even if no shader reads it.
    pub fn add_sounds(&mut self) -> Result<(), Diagnostic> {
        for (texture, _) in self.pipeline.streams.iter().filter(|(texture, _)| texture.sound.is_some()) {
            self.texture(texture)?;
        }
        Ok(())
    }

    pub fn playback(&mut self, texture: &GpuTexture, fact: Playback) -> Result<Json, Diagnostic> {
        let index = self.texture(texture)?;
        let written = &self.textures.list[index];
        let plays = texture.sensor.is_none() && !texture.is_keyboard;
        let is_beat = self.description(texture).is_some_and(|described| *described.content.get_ref() == Content::Beat);
        Ok(match fact {
            Playback::Time if is_beat => json!(["time"]),
            Playback::Time if plays => json!(["playback_time", texture.playback(Playback::Duration, 0.0)]),
            Playback::Frame if written.get("clip").is_some() => json!(["playback_frame", index]),
            Playback::Volume if plays && written.get("sound").is_some() => json!(["volume", index]),
            Playback::Band(_) | Playback::Beat if written.get("sound").is_some() => self.rhythm(texture, index, fact),
            Playback::Time | Playback::Frame | Playback::Volume | Playback::Band(_) | Playback::Beat => {
                json!(["constant", [0]])
            }
            Playback::Duration | Playback::Frames | Playback::Fps => json!(["constant", [texture.playback(fact, 0.0)]]),
        })
    }

    /// Writes a level for each hop of the sound. The first second has silence before it, so it is written again after
    /// the end, for the later laps.
    fn rhythm(&mut self, texture: &GpuTexture, index: usize, fact: Playback) -> Json {
        const HOPS_A_SECOND: f64 = 60.0;
        self.modules.insert("rhythm");
        if self.textures.list[index]["sound"]["rhythm"].get(fact.name()).is_none() {
            let seconds = texture.sound.as_ref().map_or_else(|| asset::beat().seconds(), |sound| sound.seconds());
            // This has a microphone give its placeholder, and cannot fail for a sound.
            let _ = texture.refresh(&self.built.inputs(glam::UVec2::ONE));
            let level = |hops: f64| texture.playback(fact, hops / HOPS_A_SECOND) as f32;
            let hops = 0..=((seconds + 1.0) * HOPS_A_SECOND).ceil() as u32;
            let levels: Vec<_> = hops.map(f64::from).map(|hop| [level(hop), level(hop + 0.999)]).collect();
            let bytes = self.bytes(bytemuck::cast_slice(&levels));
            self.textures.list[index]["sound"]["rhythm"][fact.name()] = bytes;
        }
        json!(["rhythm", [index, fact.name()]])
    }

    /// Adds what changes it to `written`. Says whether anything does.
    pub fn stream(
        &mut self,
        texture: &GpuTexture,
        described: &Texture,
        written: &mut Json,
    ) -> Result<bool, Diagnostic> {
        let place = self.built.project.origin.span(&described.content);
        if let Some((sensor, is_optional)) = texture.sensor {
            if !is_optional {
                return Err(place.error(format!("a web page does not turn on the {}; use a file", sensor.name())));
            }
            self.note(place.note(format!("on a web page, the {} is left off", sensor.name())));
        }
        match (described.content.get_ref(), &texture.sound) {
            (Content::Keyboard, _) => {
                self.modules.insert("keyboard_texture");
                written["keyboard"] = json!({ "isRedOnly": described.red_only });
            }
            (Content::File { name, .. }, Some(sound)) => {
                self.modules.insert("sound_files");
                let file = self.read_file(name).unwrap_or_default();
                written["sound"] = self.sound(sound, sounds::for_browser(&file).as_deref(), described);
                written["sound"]["isHeard"] = json!(true);
            }
            (Content::File { .. }, None) => self.clip(texture, described, written)?,
            (Content::Beat, _) => written["sound"] = self.sound(&asset::beat(), None, described),
            (Content::Microphone, _) if described.placeholder => {
                written["sound"] = self.sound(&asset::beat(), None, described)
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn sound(&mut self, sound: &Sound, file: Option<&[u8]>, described: &Texture) -> Json {
        self.modules.insert("spectrum");
        let mut written = json!({
            "rate": sound.rate(),
            "length": sound.samples().len(),
            "spectrum": described.spectrum,
            "isRedOnly": described.red_only,
            "rhythm": {},
        });
        match file {
            Some(file) => written["file"] = json!(self.file(file)),
            None => written["samples"] = self.bytes(bytemuck::cast_slice(sound.samples())),
        }
        written
    }

    fn clip(&mut self, texture: &GpuTexture, described: &Texture, written: &mut Json) -> Result<(), Diagnostic> {
        let (gl, origin) = (self.built.gl, &self.built.project.origin);
        let fault = |cause: String| origin.error(&described.content, cause);
        let limits = Limits { side: gl.limit(Limit::Side), layers: gl.limit(Limit::Layers) };
        let (_, Some(Media::Clip(mut clip))) = asset::load(described, origin, &mut self.reader().blobs, limits)? else {
            return Err(fault("the file has changed since the project was built".into()));
        };
        let (starts, rounding) = clip.starts();
        written["clip"] = json!({ "starts": starts, "rounding": rounding, "seconds": clip.seconds() });
        if let Clip::Video(video) = &clip
            && let Some((file, media_type)) = video.for_browser().map_err(fault)?
        {
            self.modules.insert("video");
            written["video"] = json!({ "file": self.file(&file), "type": media_type, "isFlipped": !described.flip });
            return Ok(());
        }
        if clip.frames() as u64 * texture.image.byte_count() > MAX_FRAME_BYTES {
            return Err(fault(format!(
                "browsers cannot play this, and its frames take more than a web page's limit of {} MiB; \
                 make it an MP4 with H.264 and 8-bit colour",
                MAX_FRAME_BYTES >> 20
            )));
        }
        self.modules.insert("clips");
        let mut frames = Vec::new();
        for index in 0..clip.frames() {
            let file = match &clip {
                Clip::Sequence { files, .. } if texture.image.format.pixel_bytes() == 4 => files[index].read(),
                _ => None,
            };
            let texels = Texels::of_texture(clip.image(index).map_err(|error| fault(error.to_string()))?, described);
            texture.image.check_alike(&texels).map_err(fault)?;
            frames.push(match file.and_then(|file| images::for_browser(&file, true)) {
                Some(file) => json!({ "files": [self.file(&file)], "isFlipped": !described.flip }),
                None => self.decoded_image(&texels, false),
            });
        }
        written["frames"] = frames.into();
        Ok(())
    }
}
