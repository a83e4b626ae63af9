//! The documents that the editor has open, and the paths that their URIs stand for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};

use super::positions;
use crate::diagnostic::Source;
use crate::files::{self, identity};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// With `\n` line ends, which leaves every position the same.
    pub source: Arc<Source>,
    /// Whether it has been edited since it was opened or saved.
    pub is_changed: bool,
    identity: PathBuf,
}

#[derive(Default)]
pub struct Documents(BTreeMap<Uri, Document>);

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A byte order mark becomes a space, which takes the same column.
fn whole_text(path: &Path, text: &str) -> Arc<Source> {
    let mut text = with_plain_line_ends(text);
    if text.starts_with('\u{feff}') {
        text.replace_range(..'\u{feff}'.len_utf8(), " ");
    }
    Source::new(path, text)
}

impl Documents {
    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.0.get(uri)
    }

    pub fn of_path(&self, path: &Path) -> Option<&Document> {
        self.iter().find(|document| document.source.path == path).or_else(|| {
            let wanted = identity(path);
            self.iter().find(|document| document.identity == wanted)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.0.values()
    }

    /// A document that is no file, such as a new one, gets a path in a folder that does not exist.
    pub fn path(&self, uri: &Uri) -> PathBuf {
        if uri.scheme() == "file"
            && let Ok(path) = uri.to_file_path()
        {
            return files::tidy(&path);
        }
        let folder = std::env::temp_dir().join(format!("shaderpad-untitled/{:x}/document", files::hash(uri.as_str())));
        folder.join(Path::new(uri.path()).file_name().unwrap_or("untitled".as_ref()))
    }

    /// As the editor spells it, if it is open.
    pub fn uri(&self, path: &Path) -> Option<Uri> {
        match self.of_path(path) {
            Some(document) => Some(document.uri.clone()),
            None => Uri::from_file_path(path).ok(),
        }
    }

    pub(super) fn open(&mut self, uri: Uri, version: i32, text: &str) {
        let path = self.path(&uri);
        let source = whole_text(&path, text);
        self.0.insert(uri.clone(), Document { uri, version, source, is_changed: false, identity: identity(&path) });
    }

    pub(super) fn change(&mut self, uri: &Uri, version: i32, changes: Vec<Change>) {
        let Some(document) = self.0.get_mut(uri) else { return };
        for change in changes {
            let old = &document.source;
            document.source = match change {
                Change::TextDocumentContentChangeWholeDocument(change) => whole_text(&old.path, &change.text),
                Change::TextDocumentContentChangePartial(change) => {
                    let (bytes, new) = (positions::bytes(old, change.range), with_plain_line_ends(&change.text));
                    Source::new(&old.path, [&old.text[..bytes.start], &new, &old.text[bytes.end..]].concat())
                }
            };
        }
        document.version = version;
        document.is_changed = true;
    }

    /// Says whether it is open.
    pub(super) fn mark_saved(&mut self, uri: &Uri) -> bool {
        let Some(document) = self.0.get_mut(uri) else { return false };
        document.is_changed = false;
        true
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Option<Document> {
        self.0.remove(uri)
    }
}
