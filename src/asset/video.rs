//! A video's frames by number, through ffmpeg.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use std::process::{ChildStdout, Command};

use image::RgbaImage;
use serde_json::Value;

use super::ffmpeg::{self, Running};

/// Containers that hold their own pictures. A playlist could name other files, or addresses.
const CONTAINERS: &str = "mov,matroska,avi,ogg,mpeg,mpegts,mpegvideo,asf,flv,mxf,yuv4mpegpipe,gif";
/// Further ahead than this, starting again is quicker than reading on.
const MOST_SECONDS_SKIPPED: f64 = 2.0;

pub struct Video {
    input: OsString,
    /// Frames in so many seconds.
    rate: (u32, u32),
    pub frames: usize,
    /// MPEG's streams have no index, so a seek may land anywhere, and their duration is a guess.
    indexed: bool,
    last: RgbaImage,
    /// With the number of the frame that it gives next.
    reading: Option<(Running, ChildStdout, usize)>,
}

fn add_input<'a>(command: &'a mut Command, input: &OsString) -> &'a mut Command {
    command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"]).arg(input)
}

impl Video {
    pub fn open(path: &Path, max_side: u32) -> Result<Self, String> {
        let mut input = OsString::from("file:");
        input.push(path);
        let mut probe = ffmpeg::command("ffprobe")?;
        probe.args(["-select_streams", "V:0", "-count_packets", "-show_streams", "-show_format", "-of", "json"]);
        let (mut running, output) = Running::start(add_input(&mut probe, &input))?;
        let report: Value = serde_json::from_reader(std::io::BufReader::new(output)).unwrap_or_default();
        running.finish()?;
        let stream = &report["streams"][0];
        let side = |key: &str| stream[key].as_u64().map(|side| side as u32).filter(|&side| side > 0);
        let (width, height) = side("width").zip(side("height")).ok_or("it holds no video")?;
        if width.max(height) > max_side {
            return Err(format!("it is {width}x{height}, and the limit here is {max_side} pixels a side"));
        }
        let mut turns =
            stream["side_data_list"].as_array().into_iter().flatten().filter_map(|data| data["rotation"].as_i64());
        let (width, height) =
            if turns.any(|degrees| degrees.abs() % 180 == 90) { (height, width) } else { (width, height) };
        let rate = |key: &str| {
            let (frames, seconds) = stream[key].as_str()?.split_once('/')?;
            Some((frames.parse().ok()?, seconds.parse().ok()?))
                .filter(|&(frames, seconds): &(u32, u32)| frames > 0 && seconds > 0 && frames / seconds <= 240)
        };
        let rate = rate("r_frame_rate").or(rate("avg_frame_rate")).unwrap_or((60, 1));
        let indexed = !report["format"]["format_name"].as_str().is_some_and(|name| name.starts_with("mpeg"));
        let mut video = Self { input, rate, frames: 1, indexed, last: RgbaImage::new(width, height), reading: None };
        let number = |value: &Value| value.as_str()?.parse::<f64>().ok();
        let by_time =
            number(&stream["duration"]).or(number(&report["format"]["duration"])).map(|time| time * video.fps());
        // A container's own duration may be its sound's, but a count is right only at a steady rate.
        let counted = number(&stream["nb_read_packets"]);
        let steady = stream["duration"].is_null() && stream["r_frame_rate"] == stream["avg_frame_rate"];
        video.frames =
            (counted.filter(|_| steady || !indexed).or(by_time).or(counted).unwrap_or(1.0).round() as usize).max(1);
        Ok(video)
    }

    pub fn fps(&self) -> f64 {
        f64::from(self.rate.0) / f64::from(self.rate.1)
    }

    pub fn image(&mut self, index: usize) -> Result<RgbaImage, String> {
        let near = index.saturating_sub((MOST_SECONDS_SKIPPED * self.fps()) as usize)..=index + 1;
        let reading = self.reading.take().filter(|(.., next)| near.contains(next));
        let (mut running, mut output, next) = reading.map_or_else(|| self.start_at(index), Ok)?;
        for _ in next..=index {
            if output.read_exact(&mut self.last).is_err() {
                return Err(running
                    .finish()
                    .err()
                    .unwrap_or(format!("the video has no frame {index}; it may be cut short")));
            }
        }
        self.reading = Some((running, output, index + 1));
        Ok(self.last.clone())
    }

    /// Frames keep their own times and are then counted, so a number gives the same frame wherever reading began.
    fn start_at(&self, index: usize) -> Result<(Running, ChildStdout, usize), String> {
        let ((frames, seconds), (width, height)) = (self.rate, self.last.dimensions());
        let (mut command, earlier) = (ffmpeg::command("ffmpeg")?, index as f64 / self.fps() - 1.0);
        if earlier > 0.0 && self.indexed {
            command.args(["-noaccurate_seek", "-ss", &format!("{earlier:.3}")]);
        }
        let filters = format!(
            "fps={frames}/{seconds}:start_time={:.6},tpad=stop=-1:stop_mode=clone,scale={width}:{height}",
            index as f64 / self.fps()
        );
        add_input(command.args(["-copyts", "-start_at_zero"]), &self.input)
            .args(["-map", "0:V:0", "-vf", &filters, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]);
        Running::start(&mut command).map(|(running, output)| (running, output, index))
    }
}
