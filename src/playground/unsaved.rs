//! The texts that editors hold and have not saved, which a window draws in place of the files.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Source;
use crate::files::{self, Overlay};

/// Tells editors apart, since two may have one file open.
pub type EditorId = u64;

#[derive(Debug, Default)]
struct State {
    /// By [`files::identity`]. The text that was changed last is at the end.
    texts: BTreeMap<PathBuf, Vec<(EditorId, Arc<Source>)>>,
    is_switched_off: bool,
    /// The texts of the last build that worked.
    compiled: Overlay,
    /// Every path that the last build looked at.
    read: Vec<PathBuf>,
    /// The identities of those, once they have been needed.
    read_identities: Option<HashSet<PathBuf>>,
}

impl State {
    fn is_read(&mut self, identity: &Path) -> bool {
        let identities = || self.read.iter().map(|path| files::identity(path)).collect();
        self.read_identities.get_or_insert_with(identities).contains(identity)
    }
}

/// Clones share their texts. A method that changes them says whether the project reads the file.
#[derive(Clone, Debug, Default)]
pub struct UnsavedTexts(Arc<Mutex<State>>);

impl UnsavedTexts {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With no `text`, the editor has saved or closed the file.
    pub fn set(&self, editor: EditorId, path: &Path, text: Option<String>) -> bool {
        let (identity, mut state) = (files::identity(path), self.state());
        let versions = state.texts.entry(identity.clone()).or_default();
        versions.retain(|(owner, _)| *owner != editor);
        versions.extend(text.map(|text| (editor, Source::new(&identity, text))));
        state.texts.retain(|_, versions| !versions.is_empty());
        state.is_read(&identity)
    }

    /// Call when an editor has gone.
    pub fn forget(&self, editor: EditorId) -> bool {
        let mut paths = Vec::new();
        for (path, versions) in &self.state().texts {
            if versions.iter().any(|(owner, _)| *owner == editor) {
                paths.push(path.clone());
            }
        }
        paths.iter().filter(|path| self.set(editor, path, None)).count() > 0
    }

    pub fn is_drawn(&self) -> bool {
        !self.state().is_switched_off
    }

    pub fn set_drawn(&self, is_drawn: bool) {
        self.state().is_switched_off = !is_drawn;
    }

    /// Whether an editor has unsaved changes to a file that the project reads.
    pub fn concern_project(&self) -> bool {
        let mut state = self.state();
        let paths: Vec<_> = state.texts.keys().cloned().collect();
        paths.iter().any(|path| state.is_read(path))
    }

    /// Whether the next build would try any unsaved text.
    pub(super) fn would_be_drawn(&self) -> bool {
        self.forget_saved();
        self.is_drawn() && self.concern_project()
    }

    /// What to build from, best first, until one works: the newest texts, those that last compiled, and the disk.
    pub(super) fn candidates(&self) -> Vec<Overlay> {
        self.forget_saved();
        let state = self.state();
        let mut newest = Overlay::default();
        let mut compiled = Overlay::default();
        if !state.is_switched_off {
            for (_, source) in state.texts.values().filter_map(|versions| versions.last()) {
                newest.insert(source.clone());
                state.compiled.get(&source.path).into_iter().for_each(|earlier| compiled.insert(earlier.clone()));
            }
        }
        let mut candidates = vec![newest, compiled, Overlay::default()];
        candidates.dedup();
        candidates
    }

    /// A text that has reached the disk must not hide a later change there, even if its editor never says so.
    fn forget_saved(&self) {
        let mut saved: Vec<_> = self.state().texts.values().flatten().map(|(_, source)| source.clone()).collect();
        saved.retain(|source| files::is_saved(source));
        self.state().texts.retain(|_, versions| {
            versions.retain(|(_, source)| !saved.iter().any(|other| Arc::ptr_eq(other, source)));
            !versions.is_empty()
        });
    }

    /// `compiled` has the texts that the build has used, if it worked.
    pub(super) fn note_build(&self, read: Vec<PathBuf>, compiled: Option<&Overlay>) {
        let mut state = self.state();
        if let Some(compiled) = compiled {
            state.compiled = compiled.clone();
        }
        if state.read != read {
            state.read = read;
            state.read_identities = None;
        }
    }
}
