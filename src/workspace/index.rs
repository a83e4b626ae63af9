//! Knows which files name which others, so that the users of a file are found without analysing every shader.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::guess;
use crate::diagnostic::Source;
use crate::files::{self, Overlay, folder_of, identity};
use crate::glsl::StageKind;

/// How many entries of folders one scan looks at. Those near the open files come first.
const MAX_ENTRIES: usize = 30_000;
const MAX_FILE_BYTES: u64 = 2 << 20;
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

#[derive(Default)]
pub struct Index {
    pub folders: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
}

#[derive(Default)]
struct Entry {
    /// The length and time of the file that it was made from. `None` for an editor's text.
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Whether it may be opened by itself.
    is_root: bool,
    /// The paths that it may name, as written.
    named: Vec<PathBuf>,
    /// The names, in lower case, of the files that it may include.
    included: Vec<String>,
}

/// The bytes of each piece of text that looks like the name of a file, in quotes or in angle brackets.
pub fn named_files(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_xml = text.trim_start().starts_with('<');
    let may_name_one = move |line: &&str| is_xml || line.bytes().any(|byte| matches!(byte, b'"' | b'\'' | b'#'));
    let has_ending = |piece: &&str| {
        let (_, ending) = piece.rsplit_once('.').unwrap_or_default();
        ending.starts_with(char::is_alphabetic) && ending.chars().all(char::is_alphanumeric)
    };
    let pieces = text.lines().filter(may_name_one).flat_map(|line| line.split(['"', '\'', '<', '>']).skip(1));
    pieces.map(|piece| piece.trim_start_matches("file://")).filter(has_ending).map(move |piece| {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        start..start + piece.len()
    })
}

impl Entry {
    fn of(source: &Source) -> Self {
        let Source { path, text, .. } = source;
        let is_project = guess::is_toml(path) && guess::is_project(source);
        if guess::is_toml(path) && !is_project {
            return Self::default();
        }
        let mut named: Vec<_> = named_files(text).map(|bytes| files::typed_path(&text[bytes])).collect();
        let stage = guess::named_stage(path);
        // ISF finds a vertex shader by its name.
        if stage == Some(StageKind::Fragment) && text.contains("/*") {
            named.extend(
                ["vs", "vert"].iter().filter_map(|ending| Some(path.with_extension(ending).file_name()?.into())),
            );
        }
        let is_root = is_project || guess::is_sprj(path) || stage.is_some() || guess::has_entry_point(text);
        let mut included = Vec::new();
        for line in text.lines().filter(|line| line.contains("include")) {
            included.extend(named_files(line).map(|bytes| lower_case_name(&files::typed_path(&line[bytes]))));
        }
        Self { stamp: None, is_root, named, included }
    }
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Index {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(PathBuf::as_path)
    }

    /// Takes an editor's text, and says whether the users of any file may have changed.
    pub fn update(&mut self, source: &Source) -> bool {
        let new = Entry::of(source);
        let is_same =
            self.entries.get(&source.path).is_some_and(|old| old.is_root == new.is_root && old.named == new.named);
        self.entries.insert(source.path.clone(), new);
        !is_same
    }

    /// Reads the files that are new or have changed.
    pub fn scan(&mut self, overlay: &Overlay) {
        let mut earlier = std::mem::take(&mut self.entries);
        for source in overlay.sources() {
            let entry = earlier.remove(&source.path).unwrap_or_else(|| Entry::of(source));
            self.entries.insert(source.path.clone(), entry);
        }
        let (mut pending, mut others) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for path in list_files(self.places(overlay)) {
            if guess::is_shader(&path) || guess::is_toml(&path) || guess::is_sprj(&path) {
                pending.push(path);
            } else {
                others.entry(lower_case_name(&path)).or_default().push(path);
            }
        }
        // An include may have any ending, such as `.h`.
        let mut included_by = |entry: &Entry| -> Vec<PathBuf> {
            entry.included.iter().filter_map(|name| others.remove(name)).flatten().collect()
        };
        pending.extend(self.entries.values().flat_map(&mut included_by));
        while let Some(path) = pending.pop() {
            let Ok(metadata) = path.metadata() else { continue };
            if self.entries.contains_key(&path) {
                continue;
            }
            let stamp = Some((metadata.len(), metadata.modified().ok()));
            let entry = earlier.remove(&path).filter(|entry| entry.stamp == stamp).unwrap_or_else(|| {
                let text = files::read_bytes(&path, MAX_FILE_BYTES).and_then(|bytes| files::decode(&bytes));
                Entry { stamp, ..Entry::of(&Source::new(&path, text.unwrap_or_default())) }
            });
            pending.extend(included_by(&entry));
            self.entries.insert(path, entry);
        }
    }

    /// The folders to look in, each with how deep to go below it.
    fn places(&self, overlay: &Overlay) -> VecDeque<(PathBuf, usize)> {
        let (mut near, mut far) = (VecDeque::new(), self.folders.clone());
        let home = std::env::home_dir().unwrap_or_default();
        for source in overlay.sources() {
            let folder = folder_of(&source.path);
            let is_inside = |above: &Path| self.folders.iter().any(|top| above.starts_with(top));
            // The editor may have opened only this file, or only the folder of shaders. Its project is usually beside
            // it, above it, or in a neighbouring folder.
            for (height, above) in folder.ancestors().enumerate() {
                if is_inside(above) || height <= 2 {
                    // A look into the folders of the home folder makes macOS ask for permission.
                    let looks_below = height < 2 && !home.starts_with(above);
                    near.push_back((above.to_owned(), usize::from(looks_below)));
                }
            }
            if !is_inside(folder) {
                far.extend(files::repository(folder));
            }
        }
        near.extend(far.into_iter().map(|folder| (folder, usize::MAX)));
        near
    }

    /// The files that may lead to this one and can be opened by themselves. Projects come first, and a shader comes
    /// before those that it names. Of equals, the nearest is first.
    pub fn possible_users(&self, path: &Path) -> Vec<PathBuf> {
        let mut found = self.possible_readers(path);
        found.retain(|(file, _)| self.entries[*file].is_root);
        found.sort_by_key(|&(file, distance)| {
            let is_project = guess::is_toml(file) || guess::is_sprj(file);
            let shared = file.components().zip(path.components()).take_while(|(own, other)| own == other).count();
            (!is_project, Reverse(if is_project { 0 } else { distance }), Reverse(shared))
        });
        found.into_iter().map(|(file, _)| file.into()).collect()
    }

    /// The files with no entry point that may include this one, directly or not.
    pub fn possible_libraries(&self, path: &Path) -> Vec<PathBuf> {
        let libraries = self.possible_readers(path).into_iter().filter(|(file, _)| !self.entries[*file].is_root);
        libraries.map(|(file, _)| file.into()).collect()
    }

    /// Each with the number of steps from it to this file.
    fn possible_readers<'a>(&'a self, path: &'a Path) -> Vec<(&'a Path, i32)> {
        let mut namers = HashMap::<_, Vec<_>>::new();
        for (file, entry) in &self.entries {
            for named in &entry.named {
                namers.entry(lower_case_name(named)).or_default().push((file, named));
            }
        }
        let mut seen = HashSet::from([path]);
        let mut found = vec![(path, 0)];
        let mut next = 0;
        while let Some(&(target, distance)) = found.get(next) {
            next += 1;
            let target_identity = identity(target);
            for &(file, named) in namers.get(&lower_case_name(target)).into_iter().flatten() {
                // A name that is not found beside its file may be in an include folder, or in another letter case.
                let beside = folder_of(file).join(named);
                let may_be_it = || !beside.exists() || identity(&beside) == target_identity;
                if !seen.contains(file.as_path()) && may_be_it() {
                    seen.insert(file.as_path());
                    found.push((file.as_path(), distance + 1));
                }
            }
        }
        found.remove(0);
        found
    }
}

/// The files in these folders, breadth first. Links to folders are not followed.
fn list_files(mut folders: VecDeque<(PathBuf, usize)>) -> Vec<PathBuf> {
    let (mut found, mut depths, mut count) = (Vec::new(), HashMap::new(), 0);
    while let Some((folder, depth)) = folders.pop_front() {
        if depths.get(&folder).is_some_and(|&earlier| earlier >= depth) {
            continue;
        }
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            count += 1;
            if count > MAX_ENTRIES {
                return found;
            }
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if depth > 0 && !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&&*name) {
                    folders.push_back((path, depth - 1));
                }
            } else {
                found.push(path);
            }
        }
        depths.insert(folder, depth);
    }
    found
}
