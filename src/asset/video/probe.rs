//! What ffprobe says of a video.

use std::collections::HashMap;
use std::io::BufReader;
use std::path::Path;

use glam::{UVec2, uvec2};
use serde::Deserialize;

use super::color::{Color, Tags};
use super::timing::{self, Timing};
use crate::asset::ffmpeg::{self, Running};
use crate::asset::kind;
use crate::asset::texels::check_size;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    packets: Vec<Packet>,
    streams: Vec<Stream>,
    format: Container,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    format_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Packet {
    pts: Option<i64>,
    dts: Option<i64>,
    duration: Option<i64>,
    flags: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    codec_name: String,
    nb_frames: String,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    time_base: String,
    r_frame_rate: String,
    start_pts: Option<i64>,
    duration_ts: Option<i64>,
    #[serde(flatten)]
    color: Tags,
    tags: HashMap<String, String>,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    displaymatrix: String,
}

pub struct Description {
    /// The stream that is played, as ffmpeg specifies it.
    pub specifier: String,
    pub codec: String,
    /// With square pixels, before it is turned.
    pub scaled_size: UVec2,
    pub size: UVec2,
    /// The filters that turn it upright.
    pub turns: Vec<&'static str>,
    pub color: Color,
    pub decoder_options: &'static [&'static str],
    pub timing: Timing,
    /// MPEG's streams have no index, so a seek lands on any packet and not on a key frame.
    pub is_indexed: bool,
}

/// `30000/1001` or `4:3`, if it is above zero.
fn ratio(text: &str) -> Option<f64> {
    let (above, below) = text.split_once(['/', ':'])?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal() && *ratio > 0.0)
}

const TRANSPOSE: &str = "transpose=cclock_flip";

/// The matrix takes (x, y) to (ax + cy, bx + dy). ffprobe prints each of its rows after an address.
fn turns(matrix: &str) -> Option<Vec<&'static str>> {
    let numbers: Vec<i64> = matrix.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let [a, b, _, c, d, ..] = numbers[..] else { return None };
    let steps = if b.abs() > a.abs() { [true, c < 0, b < 0] } else { [false, a < 0, d < 0] };
    Some([TRANSPOSE, "hflip", "vflip"].into_iter().zip(steps).filter(|step| step.1).map(|step| step.0).collect())
}

impl Stream {
    /// As in browsers, a side is stretched to make the pixels square, and none is shrunk.
    fn scaled_size(&self) -> UVec2 {
        let aspect = ratio(&self.sample_aspect_ratio).unwrap_or(1.0);
        let stretch = |side: u32, factor: f64| (f64::from(side) * factor.max(1.0)).round() as u32;
        uvec2(stretch(self.width, aspect), stretch(self.height, aspect.recip()))
    }

    fn decoder_options(&self) -> &'static [&'static str] {
        let has_alpha = self.tags.iter().any(|(name, value)| name.eq_ignore_ascii_case("alpha_mode") && value == "1");
        match &*self.codec_name {
            // WebM keeps alpha beside the frames, where only libvpx looks for it.
            "vp8" if has_alpha => &["-c:v", "libvpx"],
            "vp9" if has_alpha => &["-c:v", "libvpx-vp9"],
            // With several threads, ffmpeg 4 and 5 now and then predict a frame from the wrong one.
            "theora" => &["-threads", "1"],
            _ => &[],
        }
    }

    fn timing(&self, packets: Vec<Packet>, container: &str) -> Option<Timing> {
        let tick = ratio(&self.time_base)?;
        let seconds = |ticks: Option<i64>| Some(ticks? as f64 * tick);
        let in_seconds = |packet: Packet| timing::Packet {
            pts: seconds(packet.pts),
            dts: seconds(packet.dts),
            duration: seconds(packet.duration),
            is_key: packet.flags.contains('K'),
            is_discarded: packet.flags.contains('D'),
        };
        let packets: Vec<_> = packets.into_iter().map(in_seconds).collect();
        // MP4's durations belong to the order of decoding, so only its header knows how long the last frame stays.
        // Other containers' lengths are a guess, or their sound's.
        let end = match seconds(self.start_pts).zip(seconds(self.duration_ts)) {
            Some((start, length)) if container.starts_with("mov") => Some(start + length),
            _ => None,
        };
        Timing::of(&packets, &timing::Stream { tick, fps: ratio(&self.r_frame_rate), end })
    }
}

fn run_ffprobe(path: &Path, specifier: &str, entries: &str) -> Result<Report, String> {
    let mut probe = ffmpeg::command("ffprobe")?;
    probe.args(["-select_streams", specifier, "-show_entries", entries]);
    probe.args(["-show_streams", "-show_format", "-of", "json=compact=1"]);
    let (mut running, output) = Running::start(ffmpeg::add_input(&mut probe, path))?;
    let report = serde_json::from_reader::<_, Report>(BufReader::new(output));
    running.finish()?;
    report.map_err(|error| format!("ffprobe's report cannot be read ({error})"))
}

/// Which of the video streams to play. Newer versions of ffmpeg list an animated AVIF's still image first.
fn main_stream(path: &Path) -> Result<usize, String> {
    if !kind::is_animated_avif(&kind::head(path)) {
        return Ok(0);
    }
    let streams = run_ffprobe(path, "V", "stream=nb_frames")?.streams;
    Ok(streams.iter().position(|stream| stream.nb_frames != "1").unwrap_or(0))
}

/// `None` if it has no video stream.
pub fn describe(path: &Path, max_side: u32) -> Result<Option<Description>, String> {
    let specifier = format!("V:{}", main_stream(path)?);
    let report = run_ffprobe(path, &specifier, "packet=pts,dts,duration,flags")?;
    let Some(stream) = report.streams.first() else { return Ok(None) };

    let container = &report.format.format_name;
    let timing = stream.timing(report.packets, container).ok_or("the video has no frames")?;
    let (color, scaled_size) = (Color::of(&stream.color, uvec2(stream.width, stream.height)), stream.scaled_size());
    check_size(scaled_size.x, scaled_size.y, color.pixel_bytes() as u64, max_side)?;
    let turns = stream.side_data_list.iter().find_map(|data| turns(&data.displaymatrix)).unwrap_or_default();
    Ok(Some(Description {
        specifier,
        codec: stream.codec_name.clone(),
        scaled_size,
        size: if turns.contains(&TRANSPOSE) { uvec2(scaled_size.y, scaled_size.x) } else { scaled_size },
        turns,
        color,
        decoder_options: stream.decoder_options(),
        timing,
        is_indexed: !container.starts_with("mpeg"),
    }))
}
