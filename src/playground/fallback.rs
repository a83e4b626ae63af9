//! Keeps a broken shader from holding back saves of the others: the project is built with that file as it last worked.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Build, Playground};
use crate::files::{self, Reader, TextSnapshot};
use crate::gl;
use crate::render::PreviewPolicy;

#[derive(Default)]
pub struct Fallback {
    /// The texts of the last pipeline that had no unsaved text.
    working: TextSnapshot,
    /// The files whose last save is not part of that pipeline.
    held_back: BTreeSet<PathBuf>,
}

impl Fallback {
    pub fn worked(&mut self, texts: &TextSnapshot) {
        if texts.unsaved.is_empty() {
            self.working = texts.clone();
            self.held_back.clear();
        }
    }
}

impl Playground {
    /// A build that has all that is new except what broke `failed`, with what was read for it. `None` if nothing else
    /// is new, or if that does not build either.
    pub(super) fn build_around(
        &mut self,
        (failed, reader): (&Build, &Reader),
        preview_policy: PreviewPolicy,
        being_written: &[PathBuf],
    ) -> Result<Option<(Build, Reader)>, gl::Error> {
        let project = self.options.project_paths.project.clone();
        let changed: BTreeSet<_> = self.fallback.working.changed_in(&mut reader.next(being_written)).collect();
        let has_other_news = reader.blobs != self.read.blobs || self.built_choices != self.options.choices;
        let errors: Vec<_> = failed.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect();
        let has_error = |path: &&PathBuf| errors.iter().any(|error| error.file == Some(files::tidy(path)));
        let with_errors: BTreeSet<_> = changed.iter().filter(has_error).cloned().collect();
        // A change to a library may show as an error in another file.
        let suspects = &with_errors | &(&self.fallback.held_back & &changed);
        self.fallback.held_back.clone_from(&changed);
        let mut candidates = vec![with_errors, suspects];
        candidates.dedup();
        for mut held in candidates {
            // Tuned values are saved into the project file, so it is always read as it is.
            held.remove(&project);
            if held.is_empty() || held == changed && !has_other_news {
                continue;
            }
            let mut patched = reader.next(being_written);
            held.iter().for_each(|path| patched.find_as_in(&self.fallback.working, path));
            let build = self.build_checked(&mut patched, preview_policy)?;
            if build.pipeline.is_some() {
                self.fallback = Fallback { working: build.texts.clone(), held_back: held };
                return Ok(Some((Build { diagnostics: failed.diagnostics.clone(), ..build }, patched)));
            }
        }
        Ok(None)
    }
}
