//! A recording as a file. Each line is a JSON object: a header, then what changed in each frame, then a checksum.
//!
//! Users keep these files, so every format that was released must stay readable.

use std::collections::BTreeMap;
use std::path::Path;

use glam::UVec2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{InputRecording, Pointer, Tick, settled};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files;
use crate::input::Keyboard;
use crate::project::{DEFAULT_SIZE, Value};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 30;
const MAX_HEADER_BYTES: usize = 4096;
const LAST_FRAME: i64 = 1 << 52;

#[derive(Deserialize)]
struct Version {
    shaderpad_recording: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    shaderpad_recording: u32,
    project: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    project_when_saved: Option<u32>,
    size: UVec2,
    fps: f64,
}

#[derive(Serialize, Deserialize)]
struct Footer {
    checksum: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Clock {
    time: f64,
    delta: f64,
    date: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    frame: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<Clock>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pointer: Option<Pointer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    keys: Option<Keyboard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    values: BTreeMap<String, Value>,
}

pub struct StoredRecording {
    pub recording: InputRecording,
    /// The checksum of the project's text files when it was saved.
    pub project: u32,
    /// What that would become if the values that were tuned then were saved.
    pub project_when_saved: Option<u32>,
    /// The checksum of the file itself.
    pub checksum: u32,
}

/// Line ends and the blanks around a line do not count.
fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    lines.for_each(|line| hasher.update(line.as_bytes()));
    hasher.finalize()
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are strings") + "\n"
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    // Its own line number would always be 1.
    serde_json::from_str(line).map_err(|error| error.to_string().split(" at line ").next().unwrap_or_default().into())
}

fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// It looks only at the start, since a wrong file may be a large video.
fn check_format(bytes: &[u8]) -> Result<(), String> {
    let start = files::decode(&bytes[..bytes.len().min(MAX_HEADER_BYTES)]).unwrap_or_default();
    let version = lines_of(&start).next().and_then(|line| parse::<Version>(line).ok());
    match version.map(|version| version.shaderpad_recording) {
        Some(FORMAT) => Ok(()),
        Some(format) if format > FORMAT => {
            Err(format!("this recording has format {format}, which needs a newer shaderpad"))
        }
        _ => Err("this is not a shaderpad recording, or its first line is damaged".into()),
    }
}

fn line_at(lines: &mut BTreeMap<i64, Line>, frame: i64) -> &mut Line {
    lines.entry(frame).or_insert_with(|| Line { frame, ..Line::default() })
}

impl InputRecording {
    /// The text of its file. See [`StoredRecording`] for the checksums.
    pub fn to_text(&self, project: u32, project_when_saved: Option<u32>) -> String {
        let mut lines = BTreeMap::new();
        for &Tick { frame, time, delta, date } in &self.ticks {
            line_at(&mut lines, frame).clock = Some(Clock { time, delta, date: date.to_string() });
        }
        for &(frame, pointer) in self.pointer.all() {
            line_at(&mut lines, frame).pointer = Some(pointer);
        }
        for &(frame, keyboard) in self.keyboard.all() {
            line_at(&mut lines, frame).keys = Some(keyboard);
        }
        // A list that ends early must not go on repeating its last press.
        if let Some((_, pointer)) = self.pointer.all().last() {
            line_at(&mut lines, self.pointer.end() + 1).pointer = Some(pointer.settled());
        }
        if let Some(&(_, keyboard)) = self.keyboard.all().last() {
            line_at(&mut lines, self.keyboard.end() + 1).keys = Some(settled(keyboard));
        }
        for (frame, skipped) in self.skipped.all() {
            line_at(&mut lines, *frame).skipped = Some(skipped.clone());
        }
        for (frame, held) in self.held.all() {
            line_at(&mut lines, *frame).held = Some(held.clone());
        }
        for (name, changes) in &self.values {
            for (frame, value) in changes.all().iter().filter(|(_, value)| value.iter().all(|part| part.is_finite())) {
                line_at(&mut lines, *frame).values.insert(name.clone(), value.clone());
            }
        }
        let size = self.size().unwrap_or(DEFAULT_SIZE);
        let mut text =
            json_line(&Header { shaderpad_recording: FORMAT, project, project_when_saved, size, fps: self.fps });
        text.extend(lines.values().map(json_line));
        let footer = json_line(&Footer { checksum: checksum(text.lines()) });
        text + &footer
    }

    fn add_line(&mut self, Line { frame, clock, pointer, keys, skipped, held, values }: Line) -> Result<(), String> {
        if frame <= self.visited || frame > LAST_FRAME {
            return Err(format!("frame {frame} is out of order"));
        }
        self.visited = frame;
        if let Some(Clock { time, delta, date }) = clock {
            if self.ticks.last().is_some_and(|last| last.time > time) || time.abs() > 1e10 {
                return Err(format!("the time {time} is out of order"));
            }
            self.ticks.push(Tick { frame, time, delta, date: date.parse().map_err(|_| "the date cannot be read")? });
        }
        if let Some(pointer) = pointer {
            if pointer.size.min_element() == 0 {
                return Err("the pointer's picture has no pixels".into());
            }
            self.pointer.write(frame, pointer);
        }
        if let Some(keys) = keys {
            self.keyboard.write(frame, keys);
        }
        if let Some(skipped) = skipped {
            self.skipped.write(frame, skipped);
        }
        if let Some(held) = held {
            self.held.write(frame, held);
        }
        for (name, value) in values {
            self.values.entry(name).or_default().write(frame, value);
        }
        Ok(())
    }
}

impl StoredRecording {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let refuse = |cause: &str| Diagnostic::error(cause).in_file(path);
        let source = {
            let bytes = files::read_bytes(path, MAX_BYTES).map_err(|error| error.about(path))?;
            check_format(&bytes).map_err(|cause| refuse(&cause))?;
            Source::new(path, files::decode(&bytes).map_err(|error| error.about(path))?)
        };
        let damaged = |line: &str, cause: String| {
            let start = line.as_ptr().addr() - source.text.as_ptr().addr();
            Span::new(&source, start..start + line.len()).error(format!("the recording is damaged: {cause}"))
        };
        let mut body = lines_of(&source.text);
        let (Some(first), Some(last)) = (body.clone().next(), body.next_back()) else {
            return Err(refuse("this recording has no frames"));
        };
        let header: Header = parse(first).map_err(|cause| damaged(first, cause))?;
        if !(0.001..=1e6).contains(&header.fps) || header.size.min_element() == 0 || header.size.max_element() > 65_535
        {
            return Err(damaged(first, "its size or its frame rate is out of range".into()));
        }
        let footer: Footer = parse(last).map_err(|_| damaged(last, "it does not end with its checksum".into()))?;
        let mut recording = InputRecording { fps: header.fps, visited: -1, ..InputRecording::default() };
        recording.resize(header.size);
        for line in body.clone().skip(1) {
            parse(line).and_then(|parsed| recording.add_line(parsed)).map_err(|cause| damaged(line, cause))?;
        }
        if footer.checksum != checksum(body) {
            return Err(damaged(last, "its lines do not match its checksum".into()));
        }
        let last_frame = recording.last_frame().ok_or_else(|| refuse("this recording has no frames"))?;
        recording.pointer.extend_to(last_frame);
        recording.keyboard.extend_to(last_frame);
        Ok(Self {
            recording,
            project: header.project,
            project_when_saved: header.project_when_saved,
            checksum: footer.checksum,
        })
    }
}
