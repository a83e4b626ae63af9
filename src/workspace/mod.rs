//! The files that an editor has open, and the projects that use them. It needs no GL context.
//!
//! A file is analysed as its users see it: the projects that name it, and the shaders that include it. Only a file that
//! nothing uses is analysed by itself.

mod guess;
mod index;
mod shader_set;
mod verdict;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::diagnostic::Source;
use crate::files::{Overlay, Reader, identity};
use crate::glsl::Stage;
use index::Index;

pub use guess::{is_project, is_toml};
pub use index::named_files;
pub use shader_set::ShaderSet;
pub use verdict::{Asset, Verdict};

#[derive(Default)]
pub struct Workspace {
    overlay: Overlay,
    index: Index,
    /// For each file, the roots that may use it, the likeliest first.
    candidates: RefCell<HashMap<PathBuf, Rc<[PathBuf]>>>,
    /// By the identity of their roots. Each is up to date.
    shader_sets: RefCell<HashMap<PathBuf, Rc<ShaderSet>>>,
    /// The shader sets that have been asked for since the last were freed.
    used: RefCell<HashSet<PathBuf>>,
    /// The first user of each open file, however old its text of that file is.
    last_shader_sets: RefCell<HashMap<PathBuf, Rc<ShaderSet>>>,
}

/// For two up-to-date texts, whose paths may lead through links.
pub fn is_same_file(a: &Source, b: &Source) -> bool {
    a.path == b.path || a.text == b.text && identity(&a.path) == identity(&b.path)
}

impl Workspace {
    /// The folders that the editor has open.
    pub fn folders_mut(&mut self) -> &mut Vec<PathBuf> {
        &mut self.index.folders
    }

    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    /// The editor's text, or else the file's.
    pub fn source(&self, path: &Path) -> Option<Arc<Source>> {
        Reader::over(self.overlay.clone()).read(path).ok()
    }

    pub fn set_text(&mut self, source: Arc<Source>) {
        self.forget_readers_of(&source.path);
        if self.index.update(&source) {
            self.candidates.get_mut().clear();
        }
        self.overlay.insert(source);
    }

    pub fn close(&mut self, path: &Path) {
        self.overlay.remove(path);
        self.last_shader_sets.get_mut().remove(path);
        self.forget_readers_of(path);
        self.look_at_disk();
    }

    fn forget_readers_of(&mut self, path: &Path) {
        let file = identity(path);
        self.shader_sets.get_mut().retain(|_, shader_set| !shader_set.has_tried(&file));
        self.last_shader_sets.get_mut().retain(|open, shader_set| open == path || !shader_set.has_tried(&file));
    }

    /// Finds the files that have come, gone or changed.
    pub fn look_at_disk(&mut self) {
        self.index.scan(&self.overlay);
        self.candidates.get_mut().clear();
        for shader_sets in [&mut self.shader_sets, &mut self.last_shader_sets] {
            shader_sets.get_mut().retain(|_, shader_set| shader_set.is_current(&self.overlay));
        }
    }

    /// Frees the shader sets that nothing has asked for since the last call.
    pub fn free_unused_shader_sets(&mut self) {
        let used = self.used.take();
        self.shader_sets.get_mut().retain(|root, _| used.contains(root));
    }

    pub fn shader_files(&self) -> Vec<PathBuf> {
        self.index.files().filter(|path| guess::is_shader(path)).map(Into::into).collect()
    }

    /// Every user of a file, with projects first. If it has none, the file by itself.
    pub fn shader_sets(&self, path: &Path) -> Vec<Rc<ShaderSet>> {
        self.first_shader_sets(path, usize::MAX)
    }

    /// [`Self::shader_sets`], and then the libraries that include the file and that none of those uses.
    pub fn shader_sets_and_libraries(&self, path: &Path) -> Vec<Rc<ShaderSet>> {
        let (mut shader_sets, file) = (self.shader_sets(path), identity(path));
        for library in self.index.possible_libraries(path) {
            let key = identity(&library);
            if !shader_sets.iter().any(|shader_set| shader_set.files().contains(&key)) {
                shader_sets
                    .extend(Some(self.shader_set_at(&library)).filter(|shader_set| shader_set.files().contains(&file)));
            }
        }
        shader_sets
    }

    /// The first of [`Self::shader_sets`].
    pub fn shader_set(&self, path: &Path) -> Option<Rc<ShaderSet>> {
        self.first_shader_sets(path, 1).pop()
    }

    /// Like [`Self::shader_set`], but it may be of an older text of this file.
    pub fn last_shader_set(&self, path: &Path) -> Option<Rc<ShaderSet>> {
        let last = self.last_shader_sets.borrow().get(path).cloned();
        last.or_else(|| self.shader_set(path))
    }

    /// An earlier shader set, read again with another text for one of its files. It is not kept. `None` if that
    /// text changes a stage's dialect or version.
    pub fn shader_set_with_text(&self, earlier: &ShaderSet, source: Arc<Source>) -> Option<ShaderSet> {
        let mut overlay = self.overlay.clone();
        overlay.insert(source);
        let shader_set = ShaderSet::read(&earlier.root, &overlay);
        let language = |stage: &Stage| (stage.version, stage.is_ported(), stage.host_names.is_empty());
        shader_set.stages.iter().map(language).eq(earlier.stages.iter().map(language)).then_some(shader_set)
    }

    /// At most `count` of [`Self::shader_sets`]. The others are not analysed.
    pub fn first_shader_sets(&self, path: &Path, count: usize) -> Vec<Rc<ShaderSet>> {
        if is_toml(path) {
            let project = self.source(path).filter(|source| is_project(source));
            return project.map(|_| self.shader_set_at(path)).into_iter().collect();
        }
        let file = identity(path);
        let find = || self.index.possible_users(path).into();
        let candidates = self.candidates.borrow_mut().entry(file.clone()).or_insert_with(find).clone();
        let mut users = Vec::new();
        // A shader that a project draws is not also a user by itself.
        let mut covered = HashSet::new();
        for root in candidates.iter() {
            if users.len() == count {
                break;
            }
            if covered.contains(&identity(root)) {
                continue;
            }
            let shader_set = self.shader_set_at(root);
            if !shader_set.is_library() {
                covered.extend(shader_set.files().iter().cloned());
                if shader_set.files().contains(&file) {
                    users.push(shader_set);
                }
            }
        }
        if users.is_empty() {
            users.push(self.shader_set_at(path));
        }
        if self.overlay.get(path).is_some() {
            self.last_shader_sets.borrow_mut().insert(path.into(), users[0].clone());
        }
        users
    }

    fn shader_set_at(&self, root: &Path) -> Rc<ShaderSet> {
        let read = || Rc::new(ShaderSet::read(root, &self.overlay));
        let key = identity(root);
        self.used.borrow_mut().insert(key.clone());
        self.shader_sets.borrow_mut().entry(key).or_insert_with(read).clone()
    }
}
