//! On Windows, a program that has a file open can keep others from reading or replacing it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::free_name;

pub const IN_USE: &str = "another program has it open";
/// Editors, virus scanners and indexers let go of a file within this time. Players and viewers do not.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(5);
/// Renaming over an open file, or opening one that is being deleted, gives this. So does a lack of permission.
const ACCESS_DENIED: i32 = 5;

pub fn is_lock(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

fn is_in_use(error: &io::Error) -> bool {
    const USER_MAPPED_FILE: i32 = 1224;
    is_lock(error) || cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | USER_MAPPED_FILE))
}

/// Whether an error that has lasted comes from another program's use of `path`, and not from a lack of permission.
fn is_held_open(path: &Path, error: &io::Error) -> bool {
    let is_denied = |error: io::Error| error.raw_os_error() == Some(ACCESS_DENIED);
    is_in_use(error) && path.is_file() && !File::options().write(true).open(path).is_err_and(is_denied)
}

/// Whether another program keeps us from reading this file.
pub fn is_locked(path: &Path) -> bool {
    cfg!(windows) && path.is_file() && File::open(path).is_err_and(|error| is_lock(&error))
}

/// Repeats `attempt` for a short while, as long as another program's use of a file is what stops it.
pub fn when_free<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && start.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

/// If `target` stays open in another program, `new` gets a free name beside it, which the error tells.
pub fn rename_or_keep(new: &Path, target: &Path) -> io::Result<()> {
    match when_free(|| fs::rename(new, target)) {
        Err(error) if is_held_open(target, &error) => {
            let ending = target.extension().map(|extension| format!(".{}", extension.display()));
            let kept = free_name(target, &ending.unwrap_or_default());
            fs::rename(new, &kept)?;
            let name = kept.file_name().unwrap_or_default().display();
            Err(io::Error::other(format!("{IN_USE}, so the new file was saved as `{name}`")))
        }
        outcome => outcome,
    }
}

/// If `target` stays open in another program, it is rewritten in place, which most programs allow. That program may
/// be saving it, so `is_unchanged` is asked before each attempt. Returns its last answer.
pub fn rename_or_rewrite(new: &Path, target: &Path, is_unchanged: impl Fn() -> bool) -> io::Result<bool> {
    let attempt = |write: &dyn Fn() -> io::Result<()>| if is_unchanged() { write().map(|()| true) } else { Ok(false) };
    match when_free(|| attempt(&|| fs::rename(new, target))) {
        Err(error) if is_in_use(&error) => {}
        outcome => return outcome,
    }
    match attempt(&|| rewrite(target, &fs::read(new)?)) {
        Err(error) if is_held_open(target, &error) => {
            Err(io::Error::other(format!("{IN_USE}; close it there and try again")))
        }
        outcome => outcome,
    }
}

fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // It is cut to length last, so that a write that is refused leaves the old content.
    let mut file = File::options().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}
