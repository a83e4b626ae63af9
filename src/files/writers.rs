//! Tells whether another program is in the middle of saving a file.

use std::path::Path;
use std::time::Duration;

/// A script may write a file in several steps, and close it between them.
const QUIET_TIME: Duration = Duration::from_millis(250);

/// Editors empty a file on the way to saving it, so an empty one counts as unfinished.
pub fn is_being_written(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    let age = metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
    metadata.is_file() && (metadata.len() == 0 || age.is_some_and(|age| age < QUIET_TIME) || has_writer(path))
}

/// Each open file of a process is a link whose permissions are the mode that it was opened in.
#[cfg(target_os = "linux")]
fn has_writer(path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let entries = |folder: std::path::PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let mut open_files = entries("/proc".into()).flat_map(|process| entries(process.path().join("fd")));
    open_files.any(|link| {
        link.path().read_link().is_ok_and(|target| target == real)
            && link.metadata().is_ok_and(|mode| !mode.permissions().readonly())
    })
}

/// Opening fails if it does not share writing and someone has the file open for that.
#[cfg(windows)]
fn has_writer(path: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    const SHARING_VIOLATION: i32 = 32;
    let opened = std::fs::File::options().read(true).share_mode(SHARE_READ_AND_DELETE).open(path);
    opened.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

#[cfg(not(any(target_os = "linux", windows)))]
fn has_writer(_: &Path) -> bool {
    false
}
