//! Images, models and other large files. Only a fingerprint of each is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::locate::Listings;
use super::{ReadError, read_bytes};

const MAX_BYTES: u64 = 2 << 30;
const MOST_HASHED_BYTES: u64 = 64 << 20;
/// The coarsest time stamps in use. A file read this soon after a save could be saved again under the same one.
const STAMP_GRAIN: Duration = Duration::from_secs(2);

pub(super) type Fingerprint = Result<u64, ReadError>;

#[derive(Clone)]
struct Seen {
    fingerprint: Fingerprint,
    /// The file's length and last change, if they can be trusted to change with it.
    stamp: Option<(u64, SystemTime)>,
}

#[derive(Default)]
pub struct Blobs {
    seen: BTreeMap<PathBuf, Seen>,
    earlier: BTreeMap<PathBuf, Seen>,
    /// Files that count as unchanged, since their writer has not finished.
    being_written: BTreeSet<PathBuf>,
    pub(super) listings: Listings,
    /// Bytes that are found as if they were files.
    pub provided: BTreeMap<PathBuf, Vec<u8>>,
    /// Every path that was asked about, in order.
    pub(super) asked: Vec<(PathBuf, Fingerprint)>,
    /// Indices into `asked`.
    unneeded: BTreeSet<usize>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    // Unlike the time of modification, this cannot be set back by a copy.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH
            .checked_add(Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32))?
    };
    #[cfg(not(unix))]
    let changed = metadata.modified().ok()?;
    Some((metadata.len(), changed))
}

pub fn hash(content: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(content)
}

/// The fingerprint of a file that is too large to read only for that.
fn by_stamp(path: &Path) -> Option<u64> {
    stamp(path).filter(|&(length, _)| length > MOST_HASHED_BYTES).map(hash)
}

impl Blobs {
    pub(super) fn next(&self, being_written: &[PathBuf]) -> Self {
        Self { earlier: self.seen.clone(), being_written: being_written.iter().cloned().collect(), ..Self::default() }
    }

    /// Reads `path`, or else the file that differs from it in letter case alone.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.read_exactly(path) {
            Err(ReadError::Missing) => {
                let found = self.listings.ignoring_case(path)?;
                self.read_exactly(&found)
            }
            read => read,
        }
    }

    /// Where [`Self::read`] would find `path`, for a file that something else is to read. It is watched all the same.
    pub fn locate(&mut self, path: &Path) -> Result<PathBuf, ReadError> {
        let found = match self.fingerprint(path) {
            Err(ReadError::Missing) => self.listings.ignoring_case(path)?,
            _ => path.to_owned(),
        };
        self.fingerprint(&found).clone().map(|_| found)
    }

    fn read_exactly(&mut self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let stamp = stamp(path).filter(|(_, changed)| changed.elapsed().is_ok_and(|age| age > STAMP_GRAIN));
        let bytes = self.provided.get(path).cloned().map_or_else(|| read_bytes(path, MAX_BYTES), Ok);
        let fingerprint = by_stamp(path).map_or_else(|| bytes.as_ref().map(hash).map_err(Clone::clone), Ok);
        self.note(path, Seen { fingerprint, stamp });
        bytes
    }

    fn note(&mut self, path: &Path, seen: Seen) {
        self.asked.push((path.to_owned(), seen.fingerprint.clone()));
        self.seen.insert(path.to_owned(), seen);
    }

    pub(super) fn fingerprint(&mut self, path: &Path) -> &Fingerprint {
        let is_unchanged =
            |seen: &&Seen| self.being_written.contains(path) || seen.stamp.is_some() && seen.stamp == stamp(path);
        let unchanged = || self.earlier.get(path).filter(is_unchanged);
        let huge = || by_stamp(path).map(|fingerprint| Seen { fingerprint: Ok(fingerprint), stamp: None });
        match self.seen.get(path).or_else(unchanged).cloned().or_else(huge) {
            Some(seen) => self.note(path, seen),
            None => drop(self.read_exactly(path)),
        }
        &self.seen[path].fingerprint
    }

    pub(super) fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.seen.values().filter_map(|seen| seen.fingerprint.clone().ok())
    }

    /// Says that the file that was read last adds nothing to the picture. It is still watched.
    pub fn mark_unneeded(&mut self) {
        self.unneeded.extend(self.asked.len().checked_sub(1));
    }

    /// The files that were found, and that something was made of.
    pub fn needed(&self) -> impl Iterator<Item = &Path> {
        let asked = self.asked.iter().enumerate();
        asked
            .filter(|(index, (_, found))| found.is_ok() && !self.unneeded.contains(index))
            .map(|(_, (path, _))| &**path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.seen.keys().map(PathBuf::as_path)
    }
}

impl PartialEq for Blobs {
    fn eq(&self, other: &Self) -> bool {
        self.paths().eq(other.paths())
            && self.seen.values().zip(other.seen.values()).all(|(a, b)| a.fingerprint == b.fingerprint)
    }
}
