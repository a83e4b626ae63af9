//! The files that were opened last, in any window.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::files::{self, Destination};

const KEPT: usize = 10;

fn list_path() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let usual = || Some(std::env::home_dir()?.join(".local/state"));
    let folder = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA")).or_else(usual)?;
    Some(folder.join("shaderpad").join("recent.json"))
}

/// A list that cannot be read counts as empty.
fn stored() -> Vec<PathBuf> {
    let bytes = list_path().and_then(|path| files::read_bytes(&path, files::MAX_TEXT_BYTES).ok());
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Those that still exist, the newest first.
pub fn list() -> Vec<PathBuf> {
    stored().into_iter().take(KEPT).filter(|path| path.is_file()).collect()
}

/// It is written in the background, and a failure only costs the entry.
pub fn add(file: &Path) {
    let file = file.to_owned();
    std::thread::spawn(move || drop(store(&file)));
}

fn store(file: &Path) -> io::Result<()> {
    let file = files::tidy(&std::path::absolute(file)?);
    let path = list_path().ok_or(io::ErrorKind::NotFound)?;
    let mut list = stored();
    if list.first() == Some(&file) || !file.is_file() {
        return Ok(());
    }
    list.retain(|known| *known != file);
    list.insert(0, file);
    list.truncate(KEPT);
    let text = serde_json::to_vec_pretty(&list)?;
    std::fs::create_dir_all(files::folder_of(&path))?;
    Destination::new(&path)?.write(|file| file.write_all(&text))
}
