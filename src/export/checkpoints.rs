//! A folder of checkpoints, which lets a job start a simulation in the middle.
//!
//! A file holds the state that one frame starts from: a line of JSON, the bytes of each resource as OpenGL gives them,
//! and the CRC-32 of all that. Users keep these files, so every format that was released must stay readable.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::OfflineRenderer;
use crate::diagnostic::Diagnostic;
use crate::files::{Destination, ReadError, cannot_write};
use crate::playground::Playground;
use crate::project::Setting;

const FORMAT: u32 = 1;
const MAX_HEADER_BYTES: u64 = 4 << 20;
const CHECKSUM_BYTES: usize = 4;

#[derive(Deserialize)]
struct Version {
    shaderpad_checkpoint: u32,
}

/// All that a simulation's state depends on.
#[derive(Clone, Serialize, Deserialize)]
struct Provenance {
    /// A checksum of the project's files.
    project: u32,
    /// A checksum of the command line's part.
    options: u32,
    size: UVec2,
    /// As text, so that it is compared exactly.
    fps: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    shaderpad_checkpoint: u32,
    frame: i64,
    origin: Provenance,
    /// The name of each resource, and its length in bytes.
    state: Vec<(String, u64)>,
}

pub struct CheckpointFolder {
    folder: PathBuf,
    interval: i64,
    origin: Provenance,
    /// The frames that have a file.
    stored: BTreeSet<i64>,
}

fn file_name(frame: i64) -> String {
    format!("{frame:06}.checkpoint")
}

fn frame_of(name: &str) -> Option<i64> {
    name.strip_suffix(".checkpoint")?.parse().ok().filter(|&frame| frame > 0 && file_name(frame) == name)
}

fn file_checksum(path: &Path) -> io::Result<u32> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path)?), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hasher.finalize())
}

impl Provenance {
    fn of(playground: &Playground, offline: &OfflineRenderer) -> Self {
        let assets = playground.asset_paths().filter(|path| path.is_file());
        let mut files: Vec<_> = assets.filter_map(|path| file_checksum(path).ok()).collect();
        files.sort_unstable();
        files.push(playground.text_checksum());
        let (options, inputs) = (&playground.options, &offline.request.inputs);
        let overrides = options.overrides.iter().map(|set| match &set.setting {
            Setting::Name(text) => serde_json::json!([set.slot.to_string(), text]),
            Setting::Control(hints) => serde_json::json!([set.slot.to_string(), hints.value]),
        });
        let options = serde_json::json!([
            overrides.collect::<Vec<_>>(),
            options.defines.iter().map(|define| [&define.name, &define.text]).collect::<Vec<_>>(),
            options.project_paths.choice,
            options.snapshot,
            inputs.mouse.is_held().then_some(inputs.mouse.hover),
            offline.recording_checksum,
        ]);
        Self {
            project: crc32fast::hash(bytemuck::cast_slice(&files)),
            options: crc32fast::hash(options.to_string().as_bytes()),
            size: inputs.size,
            fps: inputs.fps.to_string(),
        }
    }

    /// How a stored origin differs from this one.
    fn mismatch(&self, stored: &Self) -> Option<String> {
        Some(if stored.project != self.project {
            "is from another version of the project".into()
        } else if stored.size != self.size {
            format!("was made with `--size {}x{}`", stored.size.x, stored.size.y)
        } else if stored.fps != self.fps {
            format!("was made with `--fps {}`", stored.fps.escape_debug())
        } else if stored.options != self.options {
            "was made with another `--set`, `--snapshot`, `-D`, `--shader`, `--mouse` or `--replay`".into()
        } else {
            return None;
        })
    }
}

fn damaged(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("this checkpoint is damaged: {cause}; delete it, and it will be made again"))
        .in_file(path)
}

impl CheckpointFolder {
    /// Makes the folder if it is missing. It fails if a checkpoint in it is not of this job's simulation, since jobs
    /// that share the folder would otherwise give frames that do not join.
    pub fn open(
        folder: &Path,
        interval: u32,
        playground: &Playground,
        offline: &OfflineRenderer,
    ) -> Result<Self, Diagnostic> {
        let entries = std::fs::create_dir_all(folder).and_then(|()| folder.read_dir());
        let entries = entries.map_err(|error| cannot_write(folder, error))?;
        let stored = entries.flatten().filter_map(|entry| frame_of(entry.file_name().to_str()?)).collect();
        let origin = Provenance::of(playground, offline);
        let opened = Self { folder: folder.into(), interval: interval.max(1).into(), origin, stored };
        opened.stored.iter().try_for_each(|&frame| opened.read_header(frame).map(drop))?;
        Ok(opened)
    }

    fn path(&self, frame: i64) -> PathBuf {
        self.folder.join(file_name(frame))
    }

    /// With the header's bytes, and the file at the end of those.
    fn read_header(&self, frame: i64) -> Result<(Header, Vec<u8>, BufReader<File>), Diagnostic> {
        let path = self.path(frame);
        let unreadable = |error: io::Error| ReadError::from(error).about(&path);
        let refuse = |cause: String| Err(Diagnostic::error(format!("this checkpoint {cause}")).in_file(&path));
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(ReadError::NotAFile.about(&path));
        }
        let (mut file, mut line) = (BufReader::new(File::open(&path).map_err(unreadable)?), Vec::new());
        file.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).map_err(unreadable)?;
        if let Ok(Version { shaderpad_checkpoint: format }) = serde_json::from_slice(&line)
            && format > FORMAT
        {
            return refuse(format!("has format {format}, which needs a newer shaderpad"));
        }
        let header: Header = serde_json::from_slice(&line).map_err(|_| damaged(&path, "its header cannot be read"))?;
        if let Some(cause) = self.origin.mismatch(&header.origin) {
            return refuse(format!("{cause}; empty the folder, or choose another"));
        }
        if header.frame != frame {
            return Err(damaged(&path, &format!("it holds frame {}", header.frame)));
        }
        let lengths = header.state.iter().map(|(_, length)| *length);
        if lengths.fold((line.len() + CHECKSUM_BYTES) as u64, u64::saturating_add) != metadata.len() {
            return Err(damaged(&path, "its length is wrong"));
        }
        Ok((header, line, file))
    }

    fn load(&self, frame: i64, offline: &mut OfflineRenderer) -> Result<(), Diagnostic> {
        let (path, (header, line, mut file)) = (self.path(frame), self.read_header(frame)?);
        let unreadable = |error: io::Error| ReadError::from(error).about(&path);
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&line);
        let mut parts = Vec::new();
        for (name, length) in header.state {
            let mut bytes = Vec::new();
            file.by_ref().take(length).read_to_end(&mut bytes).map_err(unreadable)?;
            hasher.update(&bytes);
            parts.push((name, bytes));
        }
        let mut checksum = [0; CHECKSUM_BYTES];
        file.read_exact(&mut checksum).map_err(unreadable)?;
        if u32::from_le_bytes(checksum) != hasher.finalize() {
            return Err(damaged(&path, "its content does not match its checksum"));
        }
        // What passes that run once have baked is not state, and may depend on frame 0.
        let (first, previous) = (offline.simulation_request(0), offline.simulation_request(frame - 1));
        let loaded = offline.draw(first, |drawn, renderer| renderer.write_state(drawn, &previous, &parts))?;
        loaded.map_err(|error| if error.file.is_some() { error } else { error.in_file(&path) })
    }

    /// Writes the state that the last frame has left, if a checkpoint belongs there.
    pub(super) fn store_if_due(&mut self, offline: &OfflineRenderer) -> Result<(), Diagnostic> {
        let frame = offline.renderer.next_frame();
        if frame == 0 || frame % self.interval != 0 || !self.stored.insert(frame) {
            return Ok(());
        }
        let parts = offline.renderer.read_state()?;
        let state = parts.iter().map(|(name, bytes)| (name.clone(), bytes.len() as u64)).collect();
        let header = Header { shaderpad_checkpoint: FORMAT, frame, origin: self.origin.clone(), state };
        let write = |file: &mut File| {
            let mut line = serde_json::to_vec(&header)?;
            line.push(b'\n');
            let mut hasher = crc32fast::Hasher::new();
            for bytes in std::iter::once(&line).chain(parts.iter().map(|(_, bytes)| bytes)) {
                hasher.update(bytes);
                file.write_all(bytes)?;
            }
            file.write_all(&hasher.finalize().to_le_bytes())
        };
        let path = self.path(frame);
        Destination::generated(&path).and_then(|to| to.write(write)).map_err(|error| cannot_write(&path, error))
    }

    /// Call before a frame is drawn. It starts from the nearest checkpoint, and writes those that are on the way.
    pub(super) fn approach(&mut self, wanted: i64, offline: &mut OfflineRenderer) -> Result<(), Diagnostic> {
        let mut next = offline.renderer.next_frame();
        if next - 1 > wanted {
            next = 0;
        }
        if let Some(&nearest) = self.stored.range(..=wanted).next_back()
            && nearest > next
        {
            self.load(nearest, offline)?;
            next = nearest;
        }
        for multiple in next / self.interval + 1..=wanted / self.interval {
            offline.draw(offline.simulation_request(multiple * self.interval - 1), |_, _| ())?;
            self.store_if_due(offline)?;
        }
        Ok(())
    }
}
