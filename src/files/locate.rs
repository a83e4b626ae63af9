//! Paths as people type them.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::ReadError;

/// The folder that paths inside `file` are relative to. Empty for the current one.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The sampler's name and the path in `u_noise=noise.png`.
pub fn split_name(given: &Path) -> (Option<&str>, PathBuf) {
    let named = given
        .to_str()
        .and_then(|text| text.split_once('='))
        .filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !given.exists());
    named.map_or((None, given.into()), |(name, path)| (Some(name), path.into()))
}

/// A path written inside a file, which may have been written on Windows.
pub fn typed_path(text: &str) -> PathBuf {
    text.replace('\\', "/").into()
}

/// `pattern` with its `%d` or `%04d` filled in.
pub fn numbered(pattern: &Path, number: u32) -> Option<PathBuf> {
    let (before, rest) = pattern.file_name()?.to_str()?.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let width = if digits.is_empty() { 0 } else { usize::from(digits.parse::<u8>().ok()?) };
    Some(pattern.with_file_name(format!("{before}{number:0width$}{after}")))
}

/// The number that makes `path` of `pattern`.
pub fn number_in(pattern: &Path, path: &Path) -> Option<u32> {
    let (before, rest) = pattern.file_name()?.to_str()?.rsplit_once('%')?;
    let digits = path.file_name()?.to_str()?.strip_prefix(before)?.strip_suffix(rest.split_once('d')?.1)?;
    digits.parse().ok().filter(|&number| numbered(pattern, number).is_some_and(|made| made == path))
}

/// `grid-001` with this ending beside `grid.toml`, or the next number that is free.
pub fn free_name(opened: &Path, ending: &str) -> PathBuf {
    let mut names = (1..).map(|number| opened.with_file_name(format!("{}-{number:03}{ending}", stem(opened))));
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// `path` without its `.` and `dir/..` steps, unless `dir` is a link, whose parent lies elsewhere.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && !tidy.is_symlink() => drop(tidy.pop()),
            _ => tidy.push(step),
        }
    }
    tidy
}

/// The names in folders by their lower case, so that each folder is listed once however many files are looked for.
#[derive(Default)]
pub(super) struct Listings(HashMap<PathBuf, HashMap<String, Vec<OsString>>>);

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn list(folder: &Path) -> HashMap<String, Vec<OsString>> {
    let mut names = HashMap::<_, Vec<_>>::new();
    for entry in fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
        names.entry(lower_case(&entry.file_name())).or_default().push(entry.file_name());
    }
    names
}

impl Listings {
    /// The existing path that differs from `path` in letter case alone.
    pub(super) fn ignoring_case(&mut self, path: &Path) -> Result<PathBuf, ReadError> {
        let mut found = PathBuf::new();
        for step in path.components() {
            if found.join(step).exists() {
                found.push(step);
                continue;
            }
            let names = self.0.entry(found.clone()).or_insert_with(|| list(&found));
            match names.get(&lower_case(step.as_os_str())).map(Vec::as_slice) {
                Some([name]) => found.push(name),
                Some(_) => return Err(ReadError::AmbiguousCase),
                None => return Err(ReadError::Missing),
            }
        }
        Ok(found)
    }
}
