//! One export from start to end. This thread draws and reads back, while others encode.

use std::io::{self, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex, PoisonError};

use super::video::{SOUND_FILE, Video};
use super::{Depth, Event, ExportSource, Format, OfflineRenderer, Rows, Shot, still};
use crate::asset::Sound;
use crate::diagnostic::Diagnostic;
use crate::files::{self, Destination, cannot_write, folder_of, numbered};
use crate::render::Request;

pub const DEFAULT_QUALITY: u8 = 90;
/// Each may hold two bands, so this bounds the memory.
const MOST_ENCODERS: usize = 12;

#[derive(Clone, Debug)]
pub enum Moments {
    Time(f64),
    Frames(Range<u32>),
}

#[derive(Clone, Debug)]
pub struct Job {
    pub output: PathBuf,
    pub format: Format,
    pub moments: Moments,
    pub source: ExportSource,
    pub shot: Shot,
    pub quality: u8,
    pub mute: bool,
    /// Whether to leave files as they are that were finished with the same inputs.
    pub resume: bool,
}

struct FrameFile {
    path: PathBuf,
    stamp: Option<String>,
}

impl Job {
    /// Why it cannot be done, whatever the project.
    pub fn check(&self) -> Result<(), String> {
        let (format, Shot { depth, transparent, .. }) = (self.format, self.shot);
        let (kind, has_frames) = (format.extension(), matches!(self.moments, Moments::Frames(_)));
        Err(match () {
            () if format.is_video() && !has_frames => {
                "a video needs `--frames A..B` or `--duration SECONDS`, or a `duration` in the project".into()
            }
            () if self.is_sequence() && numbered(&self.output, 0).is_none() => {
                format!("several frames need a pattern for the number in the file's name, as in frame-%04d.{kind}")
            }
            () if transparent && !format.has_alpha() => {
                format!("a .{kind} file cannot be transparent; use .png, .exr, .webm, .mov or .gif")
            }
            () if depth == Depth::Sixteen && !format.has_16_bits() => {
                format!("16 bits are for .png, .mov and raw frames, not .{kind}")
            }
            () if self.resume && !format.is_numbered() => {
                "only numbered frames can be resumed; write those, and then join them".into()
            }
            () => return Ok(()),
        })
    }

    pub fn is_sequence(&self) -> bool {
        self.format.is_numbered() && matches!(self.moments, Moments::Frames(_))
    }

    fn numbers(&self) -> Range<u32> {
        if let Moments::Frames(frames) = &self.moments { frames.clone() } else { 0..1 }
    }

    fn time(&self, number: u32, offline: &OfflineRenderer) -> f64 {
        if let Moments::Time(time) = self.moments { time } else { f64::from(number) / offline.request.inputs.fps }
    }

    fn path(&self, number: u32) -> PathBuf {
        match numbered(&self.output, number) {
            Some(path) if self.is_sequence() => path,
            _ => self.output.clone(),
        }
    }

    /// Marks a frame with a hash of all that it is drawn from, so that `resume` takes no frame of another version.
    fn stamp(&self, offline: &OfflineRenderer, time: f64) -> Option<String> {
        if !self.is_sequence() && !self.resume {
            return None;
        }
        let Request { inputs, values, tracks, skipped, .. } = offline.request_at(time);
        // Tiles change no pixel.
        let shot = Shot { tile: None, ..self.shot };
        let settings = format!("{:?}", (inputs, values, tracks, skipped, &self.source, shot, self.quality));
        Some(format!(
            "shaderpad frame {:016x}",
            files::hash((env!("CARGO_PKG_VERSION"), offline.fingerprint, settings))
        ))
    }

    /// A symbolic link is followed only if the user typed its name, which is not so for numbered frames.
    fn destination(&self, path: &Path) -> io::Result<Destination> {
        if self.is_sequence() { Destination::generated(path) } else { Destination::new(path) }
    }

    /// Whether a file that it writes exists.
    pub fn would_replace(&self) -> bool {
        match self.is_sequence() {
            true => self.folder().read_dir().into_iter().flatten().flatten().any(|entry| self.writes(&entry.path())),
            false => self.output.exists(),
        }
    }

    pub fn folder(&self) -> PathBuf {
        Path::new(".").join(folder_of(&self.output))
    }

    /// Whether it writes a file of this name in its folder.
    fn writes(&self, file: &Path) -> bool {
        let path = self.output.with_file_name(file.file_name().unwrap_or_default());
        match self.is_sequence() {
            true => files::number_in(&self.output, &path).is_some_and(|number| self.numbers().contains(&number)),
            false => path == self.output,
        }
    }

    pub fn run(&self, offline: &mut OfflineRenderer) -> Result<(), Diagnostic> {
        let shot = Shot { depth: if self.format == Format::Exr { Depth::Float } else { self.shot.depth }, ..self.shot };
        Self { shot, ..self.clone() }.write(offline).map_err(|error| cannot_write(&self.output, error))
    }

    fn write(&self, offline: &mut OfflineRenderer) -> io::Result<()> {
        let folder = self.folder();
        for input in offline.inputs().filter(|input| self.writes(input)) {
            offline.check_output(&self.output.with_file_name(input.file_name().unwrap_or_default()))?;
        }
        offline.check_output(&self.output)?;
        if self.is_sequence() {
            std::fs::create_dir_all(&folder)?;
        }
        // A missing folder is told before anything is drawn.
        folder.metadata()?;
        if self.resume {
            files::remove_leftovers(&folder, |path| self.writes(path));
        }
        match self.format {
            Format::Wav if !offline.pipeline().has_sound() => Err(io::Error::other("the project has no sound")),
            Format::Wav => {
                Destination::new(&self.output)?.write(|file| self.write_sound(&sounds(offline)?, offline, file))
            }
            Format::Bin => self.write_buffers(offline),
            Format::Raw => self.stream(offline, &mut io::stdout(), Rows::next_opaque),
            format if format.is_video() => {
                Destination::new(&self.output)?.make(|folder| self.write_video(offline, folder))
            }
            format => {
                // One more than the cores, since one waits for the frame that is being drawn.
                let cores = std::thread::available_parallelism().map_or(1, usize::from);
                self.encode(offline, (cores + 1).min(MOST_ENCODERS), |FrameFile { path, stamp }, rows| {
                    let written = self.destination(path).and_then(|to| {
                        to.write(|file| still::write(format, self.quality, rows, stamp.as_deref(), file))
                    });
                    Ok(written.map_err(|error| cannot_write(path, error))?)
                })
            }
        }
    }

    fn write_video(&self, offline: &mut OfflineRenderer, folder: &Path) -> io::Result<PathBuf> {
        let (format, fps) = (self.format, offline.request.inputs.fps);
        let sounds = if self.mute || format == Format::Gif { Vec::new() } else { sounds(offline)? };
        if !sounds.is_empty() {
            self.write_sound(&sounds, offline, &mut std::fs::File::create(folder.join(SOUND_FILE))?)?;
        }
        let layout = self.source.layout(offline, &self.shot);
        let frames = self.numbers().len();
        let video = Video { format, layout, fps, frames, quality: self.quality, has_sound: !sounds.is_empty() };
        video.encode(folder, |input| self.stream(offline, input, Rows::next_rgba))
    }

    /// With no frames, it is as long as the longest sound.
    fn write_sound(&self, sounds: &[Arc<Sound>], offline: &OfflineRenderer, file: &mut impl Write) -> io::Result<()> {
        let seconds = match &self.moments {
            Moments::Time(_) => 0.0..sounds.iter().map(|sound| sound.seconds()).fold(0.0, f64::max),
            Moments::Frames(frames) => self.time(frames.start, offline)..self.time(frames.end, offline),
        };
        Sound::write_wav(
            &sounds.iter().map(|sound| &**sound).collect::<Vec<_>>(),
            seconds,
            offline.pipeline().duration,
            file,
        )
    }

    fn write_buffers(&self, offline: &mut OfflineRenderer) -> io::Result<()> {
        let ExportSource::Resource(resource) = self.source else { return Ok(()) };
        let Some(held) = offline.pipeline().buffer(resource).cloned() else { return Ok(()) };
        self.each_frame(offline, |offline, FrameFile { path, .. }, time, _| {
            let bytes = offline.draw(offline.request_at(time), |_, _| held.buffer.read(0..held.length))?;
            let written = self.destination(&path).and_then(|to| to.write(|file| file.write_all(&bytes)));
            written.map_err(|error| cannot_write(&path, error))
        })
    }

    /// Writes every row of every frame in order.
    fn stream(
        &self,
        offline: &mut OfflineRenderer,
        into: &mut (dyn Write + Send),
        row: fn(&mut Rows) -> io::Result<&mut [u8]>,
    ) -> io::Result<()> {
        let into = Mutex::new(io::BufWriter::with_capacity(1 << 18, into));
        self.encode(offline, 1, |_, mut rows| {
            let mut into = into.lock().unwrap_or_else(PoisonError::into_inner);
            (0..rows.layout.size.y).try_for_each(|_| into.write_all(row(&mut rows)?))?;
            into.flush()
        })
    }

    /// Calls `draw` for each frame that is still to be done, with the shares of the job at its start and its end.
    fn each_frame(
        &self,
        offline: &mut OfflineRenderer,
        mut draw: impl FnMut(&mut OfflineRenderer, FrameFile, f64, Range<f64>) -> Result<(), Diagnostic>,
    ) -> io::Result<()> {
        let (mut left, mut share) = (self.numbers().len(), 0.0);
        for number in self.numbers() {
            let (path, time) = (self.path(number), self.time(number, offline));
            offline.check_output(&path)?;
            let stamp = self.stamp(offline, time);
            // Raw bytes have no room for a stamp, so they are always drawn again.
            let is_finished =
                |stamp: &String| self.format != Format::Bin && still::is_finished(&path, self.format, stamp);
            // Skipped frames do not count as progress, or the estimate of the time left would be wrong.
            if !(self.resume && stamp.as_ref().is_some_and(is_finished)) {
                let end = share + (1.0 - share) / left as f64;
                let shares = std::mem::replace(&mut share, end)..end;
                offline.with_checkpoints(time, |offline| draw(offline, FrameFile { path, stamp }, time, shares))?;
                offline.tell(Event::Progress(end))?;
                offline.tell(Event::Finished)?;
            }
            left -= 1;
        }
        Ok(())
    }

    /// Draws the frames, and has each one written by one of so many threads.
    fn encode(
        &self,
        offline: &mut OfflineRenderer,
        threads: usize,
        write: impl Fn(&FrameFile, Rows) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let (tasks, queue) = sync_channel::<(FrameFile, Rows)>(1);
        let (queue, failure) = (Mutex::new(queue), Mutex::new(None));
        let failed = || failure.lock().unwrap_or_else(PoisonError::into_inner);
        let layout = self.source.layout(offline, &self.shot);
        let (drawn, writer_failed_first) = std::thread::scope(|scope| {
            for _ in 0..threads.min(self.numbers().len()) {
                scope.spawn(|| {
                    for (file, rows) in std::iter::from_fn(|| queue.lock().ok()?.recv().ok()) {
                        // A thread that had gone would leave the drawing waiting for it.
                        let guarded = || {
                            catch_unwind(AssertUnwindSafe(|| write(&file, rows)))
                                .unwrap_or_else(|_| Err(io::Error::other("the encoder has crashed")))
                        };
                        if failed().is_none()
                            && let Err(error) = guarded()
                        {
                            failed().get_or_insert(error);
                        }
                    }
                });
            }
            let (tasks, mut stopped) = (tasks, false);
            let drawn = self.each_frame(offline, |offline, file, time, shares| {
                let (bands, received) = sync_channel(1);
                let _ = tasks.send((file, Rows::new(layout, received)));
                self.source.draw(offline, &self.shot, time, |offline, band, done| {
                    stopped = bands.send(band).is_err() || failed().is_some();
                    if stopped {
                        return Err(Diagnostic::error("an encoder has failed"));
                    }
                    offline.tell(Event::Progress(shares.start + done * (shares.end - shares.start)))
                })
            });
            (drawn, stopped)
        });
        match (drawn, failed().take()) {
            (Err(error), _) if !writer_failed_first => Err(error),
            (drawn, failure) => failure.map_or(drawn, Err),
        }
    }
}

/// All that the project plays.
fn sounds(offline: &mut OfflineRenderer) -> Result<Vec<Arc<Sound>>, Diagnostic> {
    let mut sounds: Vec<_> = offline.pipeline().sounds().map(|(sound, _)| sound.clone()).collect();
    if offline.pipeline().sound_target().is_some() {
        let mut request = offline.request_at(0.0);
        request.readback.sound = true;
        request.canvas.tile = offline.least_tile();
        sounds.extend(offline.draw(request, |frame, _| frame.readback.sound.clone())?);
    }
    Ok(sounds)
}
