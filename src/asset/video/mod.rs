//! A video's frames by number, through ffmpeg.

mod color;
mod copy;
mod probe;
mod timing;

use std::io::Read;
use std::process::ChildStdout;

use image::DynamicImage;
use tempfile::NamedTempFile;

use self::probe::Description;
use self::timing::{Stamps, Timing};
use super::clip::FrameError;
use super::ffmpeg::{self, Running};
use crate::files::Pinned;

/// Further ahead than this, starting again is quicker than reading on.
const MOST_FRAMES_SKIPPED: usize = 60;
/// Two stamps that are this near are of one frame.
const SAME_TIME: f64 = 1e-4;

pub struct Video {
    /// Declared first, so that ffmpeg has ended when the copy is removed.
    decoder: Option<Decoder>,
    copy: Option<NamedTempFile>,
    file: Pinned,
    description: Description,
    /// How much later a decoded frame's stamp is than its packet's. It is known once the first frame is read.
    delay: Option<f64>,
}

struct Frame {
    stamp: f64,
    bytes: Vec<u8>,
}

/// One run of ffmpeg. Frames are known by their stamps, so a number gives the same frame wherever the run began.
struct Decoder {
    running: Running,
    output: ChildStdout,
    frame_bytes: usize,
    /// The last frame that was asked for.
    index: usize,
    shown: Option<Frame>,
    ahead: Option<Frame>,
}

impl Decoder {
    /// `None` at the end.
    fn read(&mut self) -> Result<Option<Frame>, String> {
        let mut bytes = vec![0; self.frame_bytes];
        if self.output.read_exact(&mut bytes).is_err() {
            return self.running.finish().map(|()| None);
        }
        Ok(Some(Frame { stamp: self.running.next_stamp().ok_or("ffmpeg gave a frame with no time stamp")?, bytes }))
    }

    /// Reads on to the last frame that starts by `stamp`. A packet need not have given a frame of its own.
    fn reach(&mut self, stamp: f64) -> Result<(), String> {
        while self.shown.as_ref().is_none_or(|shown| shown.stamp < stamp - SAME_TIME) {
            if self.ahead.is_none() {
                self.ahead = self.read()?;
            }
            let Some(next) = self.ahead.take_if(|ahead| ahead.stamp <= stamp + SAME_TIME) else { break };
            self.shown = Some(next);
        }
        Ok(())
    }
}

impl Video {
    /// `None` if the file has no video stream.
    pub fn open(file: Pinned, max_side: u32) -> Result<Option<Self>, String> {
        let Some(description) = probe::describe(file.path(), max_side)? else { return Ok(None) };
        let delay = (description.timing.kind != Stamps::Decoding).then_some(0.0);
        Ok(Some(Self { decoder: None, copy: copy::where_needed(file.path()), file, description, delay }))
    }

    pub fn timing(&self) -> &Timing {
        &self.description.timing
    }

    /// Its frames as they are compressed, with no sound and no metadata, and the media type of that file. `None` unless
    /// browsers play it as we do.
    pub fn for_browser(&self) -> Result<Option<(Vec<u8>, &'static str)>, String> {
        let Description { specifier, codec, color, timing, .. } = &self.description;
        let (container, media_type) = match &**codec {
            _ if !color.is_common || timing.kind != Stamps::Presentation => return Ok(None),
            "h264" | "av1" => ("mp4", "video/mp4"),
            "vp8" | "vp9" => ("webm", "video/webm"),
            _ => return Ok(None),
        };
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let output = folder.path().join("video");
        let mut command = ffmpeg::command("ffmpeg")?;
        ffmpeg::add_input(&mut command, self.copy.as_ref().map_or(self.file.path(), NamedTempFile::path));
        command.args(["-map", &format!("0:{specifier}"), "-c", "copy", "-map_metadata", "-1", "-map_chapters", "-1"]);
        // Browsers guess another matrix than we do for a video with no tag.
        command.args(["-colorspace", color.matrix_tag(), "-f", container]).arg(ffmpeg::file_url(&output));
        Running::start(&mut command)?.0.finish()?;
        Ok(Some((std::fs::read(output).map_err(|error| error.to_string())?, media_type)))
    }

    pub fn image(&mut self, index: usize) -> Result<DynamicImage, FrameError> {
        // A file that was written again with the same content may have been empty when ffmpeg read from it.
        for _ in 0..3 {
            if self.file.was_written() {
                self.decoder = None;
            }
            if !self.file.is_unchanged() {
                self.decoder = None;
                break;
            }
            let image = self.decode(index);
            if !self.file.was_written() {
                return Ok(image?);
            }
        }
        Err(FrameError::Changed(self.file.path().into()))
    }

    fn decode(&mut self, index: usize) -> Result<DynamicImage, String> {
        if self.delay.is_none() {
            let mut decoder = self.start(0, None)?;
            decoder.ahead = decoder.read()?;
            self.delay = Some(decoder.ahead.as_ref().map_or(0.0, |first| first.stamp - self.timing().stamps[0]));
            self.decoder = Some(decoder);
        }
        let is_near = |decoder: &Decoder| (decoder.index..=decoder.index + MOST_FRAMES_SKIPPED).contains(&index);
        let mut decoder = match self.decoder.take().filter(is_near) {
            Some(mut decoder) => decoder.reach(self.stamp(index)).map(|()| decoder)?,
            None => self.seek(index)?,
        };
        decoder.index = index;
        // The first frames may not have been decodable.
        let frame = decoder.shown.as_ref().or(decoder.ahead.as_ref());
        let image = frame.and_then(|frame| self.description.color.image(&frame.bytes, self.description.size));
        self.decoder = Some(decoder);
        image.ok_or(format!("the video has no frame {index}; it may be cut short"))
    }

    fn stamp(&self, index: usize) -> f64 {
        self.timing().stamps[index] + self.delay.unwrap_or(0.0)
    }

    /// A seek may land after the frame. Then an earlier place is tried, and at last the start.
    fn seek(&self, index: usize) -> Result<Decoder, String> {
        let Description { timing, is_indexed, .. } = &self.description;
        let place = match timing.key_before(index) {
            Some((stamp, _)) if *is_indexed => Some(stamp + SAME_TIME),
            Some((_, decoded)) if timing.kind == Stamps::Presentation => Some(decoded - 0.5),
            _ => None,
        };
        for place in place.into_iter().flat_map(|place| [place, place - 10.0]).filter(|&place| place > timing.stamps[0])
        {
            let mut decoder = self.start(index, Some(place))?;
            if decoder.reach(self.stamp(index)).is_ok() && decoder.shown.is_some() {
                return Ok(decoder);
            }
        }
        let mut decoder = self.start(index, None)?;
        decoder.reach(self.stamp(index))?;
        Ok(decoder)
    }

    /// Has ffmpeg decode from the time `place`, and give the frames from just before `index`.
    fn start(&self, index: usize, place: Option<f64>) -> Result<Decoder, String> {
        let Description { specifier, scaled_size, size, turns, color, decoder_options, timing, .. } = &self.description;
        let mut command = ffmpeg::command("ffmpeg")?;
        // The filters count frames, so they must outlast a change of the frames' size.
        command.args(["-copyts", "-noautorotate", "-reinit_filter", "0"]);
        if let Some(place) = place {
            command.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{place:.6}")]);
        }
        command.args(*decoder_options);
        ffmpeg::add_input(&mut command, self.copy.as_ref().map_or(self.file.path(), NamedTempFile::path));

        let mut filters = vec!["settb=AVTB".to_owned()];
        if timing.kind == Stamps::Counted {
            filters.push("setpts=N*1000000".into());
        }
        if index > 2 {
            filters.push(format!("select=gte(t\\,{:.6})", self.stamp(index - 2) - SAME_TIME));
        }
        filters.extend([ffmpeg::PRINT_STAMPS.into(), color.filters(*scaled_size)]);
        filters.extend(turns.iter().map(|&turn| turn.into()));
        command.args(["-map", &format!("0:{specifier}")]);
        ffmpeg::add_raw_output(&mut command, &filters.join(","), color.pixel_format());
        let (running, output) = Running::start(&mut command)?;
        let frame_bytes = size.x as usize * size.y as usize * color.pixel_bytes();
        Ok(Decoder { running, output, frame_bytes, index, shown: None, ahead: None })
    }
}
