//! Finds the files that a pattern such as `frame-%04d.png` or `frame-*.png` stands for.

use std::path::{Path, PathBuf};

use crate::files::{self, Blobs, Pinned, ReadError};

const MAX_FILES: usize = 100_000;

/// A pattern's file name in lower case, around its number.
struct Pattern {
    before: String,
    after: String,
    /// How many digits the `?`s ask for.
    digits: Option<usize>,
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn names_beside(path: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = Path::new(".").join(files::folder_of(path)).read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().into())
}

impl Pattern {
    /// glslViewer writes the number as `*`, or as one `?` for each digit.
    fn of_wildcards(path: &Path) -> Option<Self> {
        let name = name_of(path);
        let start = name.find(['*', '?'])?;
        let end = name.rfind(['*', '?'])? + 1;
        let digits = (!name.contains('*')).then_some(end - start);
        Some(Self { before: name[..start].into(), after: name[end..].into(), digits })
    }

    /// The file whose number is one higher.
    fn after(&self, file: &Path) -> Option<PathBuf> {
        let name = file.file_name()?.to_str()?;
        let (before, rest) = name.split_at_checked(self.before.len())?;
        let (digits, after) = rest.split_at_checked(rest.len().checked_sub(self.after.len())?)?;
        let next = u64::from(digits.parse::<u32>().ok()?) + 1;
        let width = digits.len();
        Some(file.with_file_name(format!("{before}{next:0width$}{after}")))
    }

    /// The files that match, in the order of their numbers.
    fn files(&self, path: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for name in names_beside(path) {
            let lower = name_of(&name);
            let Some(varying) = lower.strip_prefix(&self.before).and_then(|rest| rest.strip_suffix(&self.after)) else {
                continue;
            };
            if self.digits.is_none_or(|digits| varying.len() == digits) && !lower.starts_with('.') {
                // With the shorter first, 9 comes before 10.
                found.push((varying.len(), path.with_file_name(name)));
            }
        }
        found.sort();
        found.into_iter().map(|(_, path)| path).collect()
    }
}

fn is_pattern(path: &Path) -> bool {
    files::numbered(path, 0).is_some() || Pattern::of_wildcards(path).is_some()
}

/// Whether `path` is a file, or a pattern for some.
pub fn exists(path: &Path, blobs: &mut Blobs) -> bool {
    blobs.locate(path).is_ok() || find(path, blobs).is_some_and(|found| !found.is_ok_and(|files| files.is_empty()))
}

/// `None` if `path` is not a pattern, or if a file has that very name. The list may be empty.
pub fn find(path: &Path, blobs: &mut Blobs) -> Option<Result<Vec<Pinned>, String>> {
    if !is_pattern(path) || blobs.locate(path) != Err(ReadError::Missing) {
        return None;
    }
    Some(match Pattern::of_wildcards(path) {
        Some(pattern) => {
            let paths = pattern.files(path);
            // Every path that is looked up is watched, so a new last frame will cause a reload.
            if let Some(next) = paths.last().and_then(|last| pattern.after(last)) {
                let _ = blobs.locate(&next);
            }
            pin_all(paths.into_iter(), blobs)
        }
        None => numbered(path, blobs),
    })
}

/// From the lowest number up to the first that is missing.
fn numbered(pattern: &Path, blobs: &mut Blobs) -> Result<Vec<Pinned>, String> {
    let with_number = |number| files::numbered(pattern, number);
    let lower = PathBuf::from(name_of(pattern));
    let lowest = names_beside(pattern).filter_map(|name| files::number_in(&lower, name_of(&name).as_ref())).min();
    // The folder's own name may be in another letter case, so that it could not be listed.
    let usual = (0..=1).find(|&number| with_number(number).is_some_and(|path| blobs.locate(&path).is_ok()));
    let Some(first) = usual.or(lowest) else { return Ok(Vec::new()) };
    // Every path that is looked up is watched, so a new first frame will cause a reload.
    if let Some(earlier) = first.checked_sub(1).and_then(with_number) {
        let _ = blobs.locate(&earlier);
    }
    pin_all((first..=u32::MAX).map_while(with_number), blobs)
}

fn pin_all(paths: impl Iterator<Item = PathBuf>, blobs: &mut Blobs) -> Result<Vec<Pinned>, String> {
    let mut files = Vec::new();
    for path in paths {
        match Pinned::locate(&path, blobs) {
            Ok(_) if files.len() == MAX_FILES => {
                return Err(format!("there are more files than the limit of {MAX_FILES}"));
            }
            Ok(file) => files.push(file),
            Err(ReadError::Missing) => break,
            Err(error) => return Err(format!("{}: {error}", path.display())),
        }
    }
    Ok(files)
}
