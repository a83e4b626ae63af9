//! What an editor asks about code, as plain functions of an analysis. It knows no protocol, and reads no file.
//!
//! A place is a byte offset in the text that the user wrote, also where a dialect has been ported. What a name refers
//! to comes from the checker's scopes. Only in skipped branches and unused macros is it guessed.

mod abridging;
mod colors;
mod completion;
mod cursor;
mod declarations;
mod descriptions;
mod doc_comments;
mod fixes;
mod folding;
mod highlighting;
mod hover;
mod inactive;
mod index;
mod outline;
mod parameter_hints;
mod references;
mod rename;
mod signatures;
mod text;
mod tuned_value;
mod variables;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Source;
use crate::files::identity;
use crate::glsl::Stage;
use crate::project::Project;
use index::{IndexedStage, Occurrence};

pub use abridging::abridged;
pub use colors::{color_text, colors};
pub use completion::{Completion, FolderEntry, completions};
pub use cursor::Cursor;
pub use fixes::quick_fix;
pub use folding::{FoldKind, folds};
pub use highlighting::{Highlight, highlights};
pub use hover::hover;
pub use inactive::inactive_branches;
pub use outline::{OutlineSymbol, outline, search_symbols};
pub use parameter_hints::parameter_hints;
pub use references::{definitions, references};
pub use rename::{rename, renameable};
pub use signatures::{SignatureHelp, signature_help};
pub use tuned_value::tuned_value_edit;
pub use variables::{is_local, lines_in_reach};

/// The stages of one project. Each is indexed when it is first asked about.
pub struct IndexedShaderSet {
    project: Option<Arc<Project>>,
    stages: Vec<IndexedStage>,
    /// Where includes are looked for.
    folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SymbolKind {
    Function,
    Variable,
    Parameter,
    Constant,
    Field,
    Struct,
    Macro,
    Type,
    Keyword,
    File,
    Folder,
    /// A stretch of code in a branch that the preprocessor skips.
    Inactive,
}

/// A file as one stage sees it.
#[derive(Clone, Copy)]
struct FileView<'a> {
    indexed: &'a IndexedStage,
    /// Its index in the stage's sources.
    file: usize,
}

impl IndexedShaderSet {
    pub fn new(project: Option<Arc<Project>>, stages: Vec<Stage>, folders: Vec<PathBuf>) -> Self {
        Self { project, stages: stages.into_iter().map(IndexedStage::new).collect(), folders }
    }

    /// The file in each stage that reads it.
    fn views(&self, path: &Path) -> impl Iterator<Item = FileView<'_>> {
        let wanted = identity(path);
        self.stages.iter().filter_map(move |indexed| {
            let is_wanted = |source: &Arc<Source>| indexed.identity_of(source) == wanted && is_users(source);
            let file = indexed.stage.sources.iter().position(is_wanted)?;
            Some(FileView { indexed, file })
        })
    }

    /// The name at this offset, in a stage where it is live if there is one.
    fn name_at(&self, path: &Path, offset: usize) -> Option<(FileView<'_>, &Occurrence)> {
        let mut guessed = None;
        for view in self.views(path) {
            match view.occurrences_at(offset).first() {
                Some(occurrence) if occurrence.is_live => return Some((view, occurrence)),
                Some(occurrence) => guessed = guessed.or(Some((view, occurrence))),
                None => {}
            }
        }
        guessed
    }

    /// Each name in the file once, in order, from a stage where it is live if there is one.
    fn names_in(&self, path: &Path) -> Vec<(FileView<'_>, &Occurrence)> {
        let all = self.views(path).flat_map(|view| view.occurrences().iter().map(move |found| (view, found)));
        let mut names: Vec<_> = all.collect();
        names.sort_by_key(|(_, occurrence)| (occurrence.bytes.start, !occurrence.is_live));
        names.dedup_by_key(|(_, occurrence)| occurrence.bytes.start);
        names
    }
}

impl<'a> FileView<'a> {
    fn stage(self) -> &'a Stage {
        &self.indexed.stage
    }

    fn source(self) -> &'a Arc<Source> {
        &self.stage().sources[self.file]
    }

    /// As the stage spells it.
    fn path(self) -> &'a Path {
        &self.source().path
    }

    fn identity(self) -> &'a Path {
        self.indexed.identity_of(self.source())
    }

    fn text(self, bytes: &Range<usize>) -> &'a str {
        &self.source().text[bytes.clone()]
    }

    fn occurrences(self) -> &'a [Occurrence] {
        &self.indexed.index().occurrences[self.file]
    }

    /// A name in a macro's body has one for each thing that it comes to mean. The cursor may be just after it.
    fn occurrences_at(self, offset: usize) -> &'a [Occurrence] {
        let all = self.occurrences();
        let rest = &all[all.partition_point(|occurrence| occurrence.bytes.end < offset)..];
        &rest[..rest.partition_point(|occurrence| occurrence.bytes.start <= offset)]
    }
}

/// Whether it is a file that the user can edit, and neither code of ours nor a string in another file.
fn is_users(source: &Source) -> bool {
    source.label().is_none()
}
