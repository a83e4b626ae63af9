//! Text that an editor holds, to be read in place of the files on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Reader, resolve, tidy};
use crate::diagnostic::Source;

/// The same for every path that leads to one file. The file need not exist.
pub fn identity(path: &Path) -> PathBuf {
    let path = tidy(path);
    resolve(&path).unwrap_or(path)
}

/// An editor's text may have a blank for a byte order mark, and a line end at the end that its file lacks.
fn trimmed(text: &str) -> &str {
    text.trim_start_matches(' ').trim_end()
}

/// What an editor's text has in common with its file, even if that is in an encoding that only the editor knows.
pub fn ascii_part(text: &str) -> Vec<u8> {
    trimmed(text).bytes().filter(u8::is_ascii).collect()
}

/// Whether the file holds this text of an editor's.
pub fn is_saved(edited: &Source) -> bool {
    let Ok(saved) = Reader::default().read(&edited.path) else { return false };
    trimmed(&saved.text) == trimmed(&edited.text)
        || saved.text.contains(char::REPLACEMENT_CHARACTER) && ascii_part(&saved.text) == ascii_part(&edited.text)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay(BTreeMap<PathBuf, Arc<Source>>);

impl Overlay {
    pub fn insert(&mut self, source: Arc<Source>) {
        self.0.insert(identity(&source.path), source);
    }

    /// Says whether it had the file.
    pub fn remove(&mut self, path: &Path) -> bool {
        let count = self.0.len();
        // The path may lead elsewhere by now.
        self.0.retain(|_, source| source.path != path);
        self.0.remove(&identity(path));
        self.0.len() < count
    }

    pub fn get(&self, path: &Path) -> Option<&Arc<Source>> {
        if self.is_empty() { None } else { self.0.get(&identity(path)) }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.values()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text under the name that it was asked for by, since its includes are found from there.
    pub(super) fn read(&self, path: &Path) -> Option<Arc<Source>> {
        let source = self.get(path)?;
        let path = tidy(path);
        Some(if source.path == path { source.clone() } else { Source::new(path, &source.text) })
    }
}
