//! Notices a change to a file that is read after the build, such as a video that plays.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::blobs::Fingerprint;
use super::{Blobs, ReadError};

/// A file, with what it held when the build found it.
pub struct Pinned {
    path: PathBuf,
    fingerprint: Fingerprint,
    /// The state of the file when its content was last compared, and whether it was the same.
    compared: Option<(Option<State>, bool)>,
}

/// The length, and the times of modification and of the last change of any kind.
type State = (u64, Option<SystemTime>, [i64; 2]);

fn state(metadata: Metadata) -> State {
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        [metadata.ctime(), metadata.ctime_nsec()]
    };
    #[cfg(not(unix))]
    let changed = [0; 2];
    (metadata.len(), metadata.modified().ok(), changed)
}

impl Pinned {
    /// Finds `path` as [`Blobs::locate`] does.
    pub fn locate(path: &Path, blobs: &mut Blobs) -> Result<Self, ReadError> {
        let path = blobs.locate(path)?;
        Ok(Self { fingerprint: blobs.fingerprint(&path).clone(), path, compared: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its bytes, or `None` if they are no longer those of the build.
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut blobs = Blobs::default();
        let bytes = blobs.read(&self.path).ok()?;
        (*blobs.fingerprint(&self.path) == self.fingerprint).then_some(bytes)
    }

    fn state(&self) -> Option<State> {
        self.path.metadata().ok().map(state)
    }

    /// Whether it holds what it held at the build. It is read only if it was written to since the last call.
    pub fn is_unchanged(&mut self) -> bool {
        let now = self.state();
        if let Some((then, same)) = self.compared
            && then == now
        {
            return same;
        }
        let same = *Blobs::default().fingerprint(&self.path) == self.fingerprint;
        self.compared = Some((now, same));
        same
    }

    /// Whether it was written to since [`Self::is_unchanged`], even with the same content.
    pub fn was_written(&self) -> bool {
        self.compared.is_some_and(|(then, _)| then != self.state())
    }
}
