//! Video, through the user's ffmpeg. It works in a folder of its own, so no name of the user's reaches it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::format::MOST_GIF_FPS;
use super::{Depth, Format, Layout};
use crate::asset::ffmpeg::{self, Running};
use crate::project::MAX_SIDE;

pub const SOUND_FILE: &str = "sound.wav";

/// The window's values are sRGB. With no tags, a player would guess the matrix from the size.
const TO_YUV: &str = "scale=out_color_matrix=bt709:out_range=tv";
const TAGGED: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

pub struct Video {
    pub format: Format,
    pub layout: Layout,
    pub fps: f64,
    pub frames: usize,
    pub quality: u8,
    /// Whether the folder holds a [`SOUND_FILE`].
    pub has_sound: bool,
}

fn command(folder: &Path, arguments: &str) -> io::Result<Command> {
    let mut command = ffmpeg::command("ffmpeg").map_err(io::Error::other)?;
    // Without `-xerror`, it succeeds though the end of a file could not be written.
    command.current_dir(folder).arg("-xerror").args(arguments.split_whitespace());
    Ok(command)
}

fn start(command: &mut Command) -> io::Result<Running> {
    let mut start = || Running::start(command).map(|(running, _)| running);
    #[cfg(windows)]
    let mut start = || crate::gl::encoders::start(&mut start);
    start().map_err(io::Error::other)
}

impl Video {
    /// `feed` writes the frames, top row first. Returns the finished file.
    pub fn encode(
        &self,
        folder: &Path,
        feed: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        if self.layout.size.max_element() > MAX_SIDE {
            return Err(io::Error::other(format!("a video is at most {MAX_SIDE} pixels a side")));
        }
        let name = format!("video.{}", self.format.extension());
        let mut first = command(folder, &format!("{} {}", self.input(), self.output(&name)))?;
        let mut running = start(first.stdin(Stdio::piped()))?;
        let mut input = running.input().ok_or(io::ErrorKind::BrokenPipe)?;
        // With the usual 64 KiB, the two processes wake each other a hundred times a frame.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&input, 1 << 20);
        let fed = feed(&mut input);
        drop(input);
        if fed.as_ref().is_ok() || fed.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            running.finish().map_err(io::Error::other)?;
        }
        fed?;
        if self.format == Format::Gif {
            // Frames wait on the disk for their palette, since ffmpeg would keep them all in memory.
            let arguments = format!(
                "-i frames.nut -i palette.png -lavfi paletteuse=dither=sierra2_4a:diff_mode=rectangle -loop 0 \
                 -final_delay {} {name}",
                self.last_gif_delay()
            );
            start(&mut command(folder, &arguments)?)?.finish().map_err(io::Error::other)?;
        }
        Ok(folder.join(name))
    }

    /// In hundredths of a second. Versions of ffmpeg differ in what they would guess.
    fn last_gif_delay(&self) -> u16 {
        let (seconds, fps) = (self.frames as f64 / self.fps, self.format.frame_rate(self.fps));
        let last_start = ((seconds * fps - 1e-6).ceil() - 1.0) / fps;
        ((100.0 * seconds).round() - (100.0 * last_start).round()).max(100.0 / MOST_GIF_FPS) as u16
    }

    /// A filter that leaves out the frames that the format is too slow for, so that the video keeps its speed.
    fn thinning(&self) -> String {
        let fps = self.format.frame_rate(self.fps);
        if fps < self.fps { format!("fps={fps}:round=up") } else { "null".into() }
    }

    fn input(&self) -> String {
        let Layout { size, depth, alpha } = self.layout;
        let pixel = match depth {
            Depth::Sixteen => "rgba64",
            _ if alpha => "rgba",
            _ => "rgb0",
        };
        let fps = self.fps;
        let sound = if self.has_sound { format!("-i {SOUND_FILE}") } else { String::new() };
        format!("-f rawvideo -pix_fmt {pixel} -s {}x{} -framerate {fps} -i - {sound}", size.x, size.y)
    }

    fn output(&self, name: &str) -> String {
        let (Layout { size, alpha, .. }, quality) = (self.layout, f64::from(self.quality));
        let (mut filters, [right, bottom]) = (String::new(), (size % 2).to_array());
        // These share colour between two pixels, so an odd last column or row is repeated.
        if right + bottom > 0 {
            filters = format!(
                "format=gbrap16le,pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,"
            );
        }
        let thinning = self.thinning();
        let (pixel, codecs) = match self.format {
            Format::Gif => {
                let pixel = if alpha { "gbrap" } else { "gbrp" };
                return format!(
                    "-vf {thinning} -pix_fmt {pixel} -c:v utvideo frames.nut -vf {thinning},palettegen -update 1 palette.png"
                );
            }
            Format::Mp4 => {
                let crf = (54.0 - 0.4 * quality).min(51.0);
                (
                    "yuv420p",
                    format!("-c:v libx264 -preset veryfast -crf {crf:.0} -c:a aac -b:a 192k -movflags +faststart"),
                )
            }
            // Opus is the default. A build without libopus has an encoder of its own, which it calls experimental.
            Format::WebM => (
                if alpha { "yuva420p" } else { "yuv420p" },
                format!(
                    "-c:v libvpx-vp9 -crf {:.0} -b:v 0 -row-mt 1 -cpu-used 5 -strict experimental -b:a 160k",
                    63.0 - 0.43 * quality
                ),
            ),
            _ if alpha => ("yuva444p10le", "-c:v prores_ks -profile:v 4444 -c:a pcm_s16le".into()),
            _ => ("yuv422p10le", "-c:v prores_ks -profile:v hq -c:a pcm_s16le".into()),
        };
        format!("-vf {thinning},{filters}{TO_YUV},format={pixel},{TAGGED} {codecs} {TAGS} {name}")
    }
}
