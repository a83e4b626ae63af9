//! A private copy of a video. Windows lets no program replace a file that ffmpeg has open.

use std::fs;
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// Copying more would delay the first picture too long.
const MOST_BYTES: u64 = 2 << 30;

/// `None` where no copy is needed, or none can be made.
pub fn where_needed(path: &Path) -> Option<NamedTempFile> {
    if cfg!(windows) && path.metadata().ok()?.len() <= MOST_BYTES { make(path).ok() } else { None }
}

fn make(path: &Path) -> io::Result<NamedTempFile> {
    let folder = std::env::temp_dir().join("shaderpad-videos");
    fs::create_dir_all(&folder)?;
    // These were left by runs that were killed. Those in use are held open, and cannot be removed.
    for entry in folder.read_dir()?.flatten() {
        let _ = fs::remove_file(entry.path());
    }
    let mut options = fs::OpenOptions::new();
    options.write(true).create_new(true);
    // Others may read and write it, but not delete it.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0b11);
    let mut copy = tempfile::Builder::new().make_in(folder, |path| options.open(path))?;
    io::copy(&mut fs::File::open(path)?, copy.as_file_mut())?;
    Ok(copy)
}
