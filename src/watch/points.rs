//! Works out which folders to watch. A watch on a file itself would be lost when an editor replaces it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const MAX_LINKS: usize = 40;

#[derive(Default)]
pub struct Points {
    pub folders: HashSet<PathBuf>,
    /// The watched paths that each entry of those folders stands for.
    files: HashMap<String, Vec<PathBuf>>,
    /// Folders, present or not, whose coming or going changes where a path leads.
    on_the_way: HashSet<String>,
}

/// Files are found in any letter case, so events are matched the same way.
fn key(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

impl Points {
    pub fn of<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut points = Self::default();
        for path in paths {
            // Both a link and what it points at can change.
            let first = std::path::absolute(path).ok();
            let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
            for hop in std::iter::successors(first, target).take(MAX_LINKS) {
                points.add(&hop, path);
            }
        }
        points
    }

    fn add(&mut self, hop: &Path, path: &Path) {
        let existing = hop
            .ancestors()
            .skip(1)
            .find_map(|folder| Some((dunce::canonicalize(folder).ok()?, hop.strip_prefix(folder).ok()?)));
        let Some((folder, rest)) = existing else { return };
        let mut steps = rest.components();
        let Some(entry) = steps.next().map(|step| key(&folder.join(step))) else { return };
        if steps.next().is_some() {
            self.on_the_way.insert(entry);
        } else {
            self.files.entry(entry).or_default().push(path.to_owned());
        }
        self.on_the_way.insert(key(&folder));
        self.folders.insert(folder);
    }

    pub fn files_at(&self, at: &Path) -> &[PathBuf] {
        self.files.get(&key(at)).map_or(&[], Vec::as_slice)
    }

    pub fn is_on_the_way(&self, at: &Path) -> bool {
        self.on_the_way.contains(&key(at))
    }
}
