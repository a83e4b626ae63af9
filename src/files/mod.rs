//! Users' files: finding them as they were typed, reading them as they were saved, replacing them safely.

mod blobs;
mod cache;
mod in_use;
mod locate;
mod overlay;
mod patch;
mod pinned;
mod roots;
mod write;
mod writers;

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};

pub use blobs::{Blobs, hash};
pub use cache::Cache;
pub use in_use::is_locked;
pub use locate::{folder_of, free_name, number_in, numbered, split_name, stem, tidy, typed_path};
pub use overlay::{Overlay, ascii_part, identity, is_saved};
pub use patch::patch;
pub use pinned::Pinned;
pub use roots::{Roots, repository, resolve};
pub use write::{Destination, abandon_unfinished, cannot_write, create_all, create_new, remove_leftovers, replace_if};
pub use writers::is_being_written;

pub const MAX_TEXT_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error("there is no such file")]
    Missing,
    #[error("it is a folder, a device or a pipe, not a file")]
    NotAFile,
    #[error("it is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    #[error("it is not text, or is UTF-16 with no byte order mark; save it as UTF-8")]
    NotText,
    #[error("several files have that name but for letter case; type one of them exactly")]
    AmbiguousCase,
    #[error("{}", in_use::IN_USE)]
    Locked,
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            // No file there can have a name such as `f*.png`.
            io::ErrorKind::InvalidFilename if cfg!(windows) => Self::Missing,
            _ if in_use::is_lock(&error) => Self::Locked,
            _ => Self::Other(error.to_string()),
        }
    }
}

impl ReadError {
    /// The error for a file that was named at `span`.
    pub fn named_at(&self, span: &Span, name: &Path) -> Diagnostic {
        span.error(format!("cannot read `{}`: {self}", name.display()))
    }

    pub fn about(&self, path: &Path) -> Diagnostic {
        Diagnostic::error(format!("cannot read this: {self}")).in_file(path)
    }
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    // Asked before opening, because opening a pipe blocks.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge(limit));
    }
    Ok(in_use::when_free(|| fs::read(path))?)
}

/// The text of a file's bytes, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(ReadError::NotText);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// What a [`Reader`] found at each path where it looked for text.
#[derive(Clone, Default)]
pub struct TextSnapshot {
    tried: BTreeMap<PathBuf, Result<Arc<Source>, ReadError>>,
    /// Those of the texts that came from an editor.
    pub unsaved: Overlay,
}

impl TextSnapshot {
    /// A reader that finds these texts, whatever the files hold now.
    pub fn reader(&self) -> Reader {
        Reader { tried: self.tried.clone(), ..Reader::over(self.unsaved.clone()) }
    }

    /// The same, but with another text at this path.
    pub fn with_text(mut self, path: &Path, text: String) -> Self {
        self.tried.insert(path.to_owned(), Ok(Source::new(path, text)));
        self
    }

    /// Whether a reader with this overlay would find the same at each path.
    pub fn is_current(&self, overlay: &Overlay) -> bool {
        let mut reader = Reader::over(overlay.clone());
        self.tried.iter().all(|(path, then)| reader.read(path) == *then)
    }

    /// The files that were found.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.tried.values().flatten().map(|source| source.file())
    }

    /// The paths at which `reader` finds something else.
    pub fn changed_in(&self, reader: &mut Reader) -> impl Iterator<Item = PathBuf> {
        self.tried.iter().filter(move |(path, then)| reader.read(path) != **then).map(|(path, _)| path.clone())
    }

    /// The files that were found, and that no longer hold the same text.
    pub fn changed_files(&self) -> impl Iterator<Item = &Path> {
        let changed = self.tried.iter().filter(|(path, then)| then.is_ok() && Reader::default().read(path) != **then);
        changed.map(|(path, _)| path.as_path())
    }
}

/// Reads each file once, and remembers every path it tried, found or not, so that all can be watched.
#[derive(Default)]
pub struct Reader {
    tried: BTreeMap<PathBuf, Result<Arc<Source>, ReadError>>,
    pub blobs: Blobs,
    /// It is read in place of the files.
    pub overlay: Overlay,
    /// Texts that are found as if they were files.
    provided: BTreeMap<PathBuf, Arc<Source>>,
    /// What was last found in files that are now being written.
    being_written: BTreeMap<PathBuf, Result<Arc<Source>, ReadError>>,
}

impl Reader {
    pub fn over(overlay: Overlay) -> Self {
        Self { overlay, ..Self::default() }
    }

    /// A reader that finds these texts as if they were files.
    #[cfg(test)]
    pub fn in_memory(files: &[(&str, &str)]) -> Self {
        let entry = |&(path, text): &(&str, &str)| (path.into(), Ok(Source::new(path, text)));
        Self { tried: files.iter().map(entry).collect(), ..Self::default() }
    }

    /// A reader for the next build, which need not read large files that have not changed. It finds files
    /// that are `being_written` as this one found them.
    pub fn next(&self, being_written: &[PathBuf]) -> Self {
        let as_found = |path: &PathBuf| Some((path.clone(), self.tried.get(path)?.clone()));
        Self {
            blobs: self.blobs.next(being_written),
            being_written: being_written.iter().filter_map(as_found).collect(),
            ..Self::default()
        }
    }

    /// Has it find at this path what `earlier` holds, as it does for a file that is being written.
    pub fn find_as_in(&mut self, earlier: &TextSnapshot, path: &Path) {
        self.being_written.extend(earlier.tried.get(path).map(|found| (path.to_owned(), found.clone())));
    }

    /// A reader that finds the files as this one found them.
    pub fn again(&self) -> Self {
        let assets: Vec<_> = self.blobs.paths().map(Into::into).collect();
        Self { tried: self.tried.clone(), overlay: self.overlay.clone(), ..self.next(&assets) }
    }

    pub fn snapshot(&self) -> TextSnapshot {
        let mut unsaved = Overlay::default();
        self.tried.keys().filter_map(|path| self.overlay.get(path)).for_each(|source| unsaved.insert(source.clone()));
        TextSnapshot { tried: self.tried.clone(), unsaved }
    }

    pub fn provide(&mut self, source: Arc<Source>) {
        self.provided.insert(locate::tidy(&source.path), source);
    }

    pub fn read(&mut self, path: &Path) -> Result<Arc<Source>, ReadError> {
        if let Some(source) = (!self.provided.is_empty()).then(|| self.provided.get(&locate::tidy(path))).flatten() {
            return Ok(source.clone());
        }
        let read = || {
            if let Some(unsaved) = self.overlay.read(path) {
                return Ok(unsaved);
            }
            if let Some(earlier) = self.being_written.remove(path) {
                return earlier;
            }
            let text = decode(&read_bytes(path, MAX_TEXT_BYTES)?)?;
            Ok(Source::new(locate::tidy(path), text))
        };
        self.tried.entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// Reads the first of `candidates` that exists as typed, else the first that exists in another letter case.
    pub fn find(&mut self, candidates: &[PathBuf]) -> Result<Arc<Source>, ReadError> {
        for path in candidates {
            match self.read(path) {
                Err(ReadError::Missing) => {}
                found => return found,
            }
        }
        for path in candidates {
            match self.blobs.listings.ignoring_case(path) {
                Err(ReadError::Missing) => {}
                found => return self.read(&found?),
            }
        }
        Err(ReadError::Missing)
    }

    /// A hash of the content of every file that was found. It is the same wherever the project lies.
    pub fn fingerprint(&self) -> u64 {
        let texts: Vec<_> = self.texts().map(|source| &source.text).collect();
        hash((texts, self.blobs.fingerprints().collect::<Vec<_>>()))
    }

    /// A checksum of the text files. Unlike the fingerprint, it is the same in every release, so files can store it.
    pub fn text_checksum(&self) -> u32 {
        let mut sums: Vec<_> = self.texts().map(|source| crc32fast::hash(source.text.as_bytes())).collect();
        sums.sort_unstable();
        crc32fast::hash(bytemuck::cast_slice(&sums))
    }

    /// The text files that were found.
    pub fn texts(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.tried.values().flatten()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.tried.keys().map(PathBuf::as_path).chain(self.blobs.paths().filter(|path| !self.tried.contains_key(*path)))
    }
}

/// Two readers are equal when they tried the same paths and found the same there.
impl PartialEq for Reader {
    fn eq(&self, other: &Self) -> bool {
        self.tried == other.tried && self.blobs == other.blobs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_and_line_ends_give_the_same_text() {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| "\u{feff}é\r\nb".encode_utf16().flat_map(bytes).collect();
        let saved: [Vec<u8>; 4] =
            ["\u{feff}é\nb".into(), "é\rb".into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
        for bytes in saved {
            assert_eq!(decode(&bytes).as_deref(), Ok("é\nb"));
        }
        assert_eq!(decode(b"a\0b\0"), Err(ReadError::NotText));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn letter_case_is_forgiven_unless_it_is_ambiguous() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("Lib")).unwrap();
        fs::write(folder.path().join("Lib/Noise.glsl"), "a").unwrap();
        let typed = [folder.path().join("lib/noise.GLSL")];
        assert_eq!(Reader::default().find(&typed).unwrap().text, "a");
        fs::write(folder.path().join("Lib/NOISE.glsl"), "b").unwrap();
        assert_eq!(Reader::default().find(&typed).unwrap_err(), ReadError::AmbiguousCase);
    }

    #[cfg(unix)]
    #[test]
    fn devices_and_huge_files_are_refused_unread() {
        assert_eq!(Reader::default().read(Path::new("/dev/zero")).unwrap_err(), ReadError::NotAFile);
        let huge = tempfile::NamedTempFile::new().unwrap();
        huge.as_file().set_len(MAX_TEXT_BYTES + 1).unwrap();
        assert_eq!(Reader::default().read(huge.path()).unwrap_err(), ReadError::TooLarge(MAX_TEXT_BYTES));
    }
}
