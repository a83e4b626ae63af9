//! The files that an editor has open, and the projects that use them. It needs no GL context.
//!
//! A file is analysed as its users see it: the projects that name it, and the shaders that include it. Only a file that
//! nothing uses is analysed by itself.

mod guess;
mod index;
mod program;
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
pub use program::Program;
pub use verdict::{Asset, Verdict};

#[derive(Default)]
pub struct Workspace {
    overlay: Overlay,
    index: Index,
    /// For each file, the roots that may use it, the likeliest first.
    candidates: RefCell<HashMap<PathBuf, Rc<[PathBuf]>>>,
    /// By the identity of their roots. Each is up to date.
    programs: RefCell<HashMap<PathBuf, Rc<Program>>>,
    /// The programs that have been asked for since the last were freed.
    used: RefCell<HashSet<PathBuf>>,
    /// The first user of each open file, however old its text of that file is.
    last_programs: RefCell<HashMap<PathBuf, Rc<Program>>>,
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
        self.last_programs.get_mut().remove(path);
        self.forget_readers_of(path);
        self.look_at_disk();
    }

    fn forget_readers_of(&mut self, path: &Path) {
        let file = identity(path);
        self.programs.get_mut().retain(|_, program| !program.has_tried(&file));
        self.last_programs.get_mut().retain(|open, program| open == path || !program.has_tried(&file));
    }

    /// Finds the files that have come, gone or changed.
    pub fn look_at_disk(&mut self) {
        self.index.scan(&self.overlay);
        self.candidates.get_mut().clear();
        for programs in [&mut self.programs, &mut self.last_programs] {
            programs.get_mut().retain(|_, program| program.is_current(&self.overlay));
        }
    }

    /// Frees the programs that nothing has asked for since the last call.
    pub fn free_unused_programs(&mut self) {
        let used = self.used.take();
        self.programs.get_mut().retain(|root, _| used.contains(root));
    }

    pub fn shader_files(&self) -> Vec<PathBuf> {
        self.index.files().filter(|path| guess::is_shader(path)).map(Into::into).collect()
    }

    /// Every user of a file, with projects first. If it has none, the file by itself.
    pub fn programs(&self, path: &Path) -> Vec<Rc<Program>> {
        self.first_programs(path, usize::MAX)
    }

    /// [`Self::programs`], and then the libraries that include the file and that none of those uses.
    pub fn programs_and_libraries(&self, path: &Path) -> Vec<Rc<Program>> {
        let (mut programs, file) = (self.programs(path), identity(path));
        for library in self.index.possible_libraries(path) {
            let key = identity(&library);
            if !programs.iter().any(|program| program.files().contains(&key)) {
                programs.extend(Some(self.program_at(&library)).filter(|program| program.files().contains(&file)));
            }
        }
        programs
    }

    /// The first of [`Self::programs`].
    pub fn program(&self, path: &Path) -> Option<Rc<Program>> {
        self.first_programs(path, 1).pop()
    }

    /// Like [`Self::program`], but it may be of an older text of this file.
    pub fn last_program(&self, path: &Path) -> Option<Rc<Program>> {
        let last = self.last_programs.borrow().get(path).cloned();
        last.or_else(|| self.program(path))
    }

    /// An earlier program, read again with another text for one of its files. It is not kept. `None` if that text
    /// changes a stage's dialect or version.
    pub fn program_with_text(&self, earlier: &Program, source: Arc<Source>) -> Option<Program> {
        let mut overlay = self.overlay.clone();
        overlay.insert(source);
        let program = Program::read(&earlier.root, &overlay);
        let language = |stage: &Stage| (stage.version, stage.is_ported(), stage.host_names.is_empty());
        program.stages.iter().map(language).eq(earlier.stages.iter().map(language)).then_some(program)
    }

    /// At most `count` of [`Self::programs`]. The others are not analysed.
    pub fn first_programs(&self, path: &Path, count: usize) -> Vec<Rc<Program>> {
        if is_toml(path) {
            let project = self.source(path).filter(|source| is_project(source));
            return project.map(|_| self.program_at(path)).into_iter().collect();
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
            let program = self.program_at(root);
            if !program.is_library() {
                covered.extend(program.files().iter().cloned());
                if program.files().contains(&file) {
                    users.push(program);
                }
            }
        }
        if users.is_empty() {
            users.push(self.program_at(path));
        }
        if self.overlay.get(path).is_some() {
            self.last_programs.borrow_mut().insert(path.into(), users[0].clone());
        }
        users
    }

    fn program_at(&self, root: &Path) -> Rc<Program> {
        let read = || Rc::new(Program::read(root, &self.overlay));
        let key = identity(root);
        self.used.borrow_mut().insert(key.clone());
        self.programs.borrow_mut().entry(key).or_insert_with(read).clone()
    }
}
