//! Writes that leave a whole file or none.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempDir};

use super::{folder_of, in_use, resolve, tidy};
use crate::diagnostic::Diagnostic;

const PREFIX: &str = ".shaderpad-";
const RANDOM_LETTERS: usize = 6;

/// The temporary files and folders that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to end. No file can be begun after it.
pub fn abandon_unfinished() {
    let paths = unfinished();
    for path in paths.iter() {
        let _ = in_use::when_free(|| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
    }
    std::mem::forget(paths);
}

/// Removes what a killed process has left of files in this folder whose paths are `ours`.
pub fn remove_leftovers(folder: &Path, ours: impl Fn(&Path) -> bool) {
    for entry in fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let meant = name.strip_prefix(PREFIX).and_then(|rest| rest.get(RANDOM_LETTERS + 1..));
        if meant.is_some_and(|meant| ours(&folder.join(meant))) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Keeps a path on the list of what is unfinished.
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

/// Makes a hidden file or folder beside `target`.
fn beside<T>(
    target: &Path,
    make: impl FnOnce(&tempfile::Builder, PathBuf) -> io::Result<T>,
    path: fn(&T) -> &Path,
) -> io::Result<(T, Listed)> {
    let (mut paths, mut suffix) = (unfinished(), OsString::from("-"));
    suffix.extend(target.file_name().filter(|name| name.len() < 200));
    let made = make(
        tempfile::Builder::new().prefix(PREFIX).rand_bytes(RANDOM_LETTERS).suffix(&suffix),
        Path::new(".").join(folder_of(target)),
    )?;
    let listed = Listed(path(&made).into());
    paths.push(listed.0.clone());
    Ok((made, listed))
}

/// Windows takes these for devices in any folder, and with any extension.
fn is_device_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let stem = name.split('.').next().unwrap_or_default();
    matches!(stem, "CON" | "PRN" | "AUX" | "NUL")
        || matches!(stem.as_bytes(), [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9'])
}

/// Where a file will be put in one step, through a symlink, keeping an earlier one's permissions.
pub struct Destination {
    target: PathBuf,
    permissions: Option<fs::Permissions>,
}

impl Destination {
    /// For a path that the user typed.
    pub fn new(path: &Path) -> io::Result<Self> {
        let dangling = |_| fs::read_link(path).map(|target| folder_of(path).join(target));
        let target = dunce::canonicalize(path).or_else(dangling).unwrap_or_else(|_| path.to_owned());
        Self::at(target)
    }

    /// For a name that we made up. A link that has it is replaced, and what it points at is left alone.
    pub fn generated(path: &Path) -> io::Result<Self> {
        if path.is_symlink() { Ok(Self { target: path.to_owned(), permissions: None }) } else { Self::at(path.into()) }
    }

    fn at(target: PathBuf) -> io::Result<Self> {
        if cfg!(windows) && is_device_name(&target) {
            return Err(io::Error::other("Windows keeps this name for a device"));
        }
        match fs::metadata(&target).ok() {
            Some(existing) if !existing.is_file() => {
                Err(io::Error::other("it is a folder, a device or a pipe, not a file"))
            }
            Some(existing) if existing.permissions().readonly() => Err(io::Error::other("the file is read-only")),
            existing => Ok(Self { target, permissions: existing.map(|existing| existing.permissions()) }),
        }
    }

    pub fn write(self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let (staged, _listed) = stage(&self.target, fill)?;
        self.prepare(staged.as_file())?;
        in_use::rename_or_keep(&staged.into_temp_path(), &self.target)
    }

    /// For a file that another program writes. `make` gets a folder to work in, and returns the finished file there.
    pub fn make(self, make: impl FnOnce(&Path) -> io::Result<PathBuf>) -> io::Result<()> {
        let (folder, _listed) = beside(&self.target, |builder, folder| builder.tempdir_in(folder), TempDir::path)?;
        let made = make(folder.path())?;
        self.prepare(&File::options().write(true).open(&made)?)?;
        in_use::rename_or_keep(&made, &self.target)
    }

    fn prepare(&self, new: &File) -> io::Result<()> {
        let Some(permissions) = self.permissions.clone() else { return Ok(()) };
        new.set_permissions(permissions)?;
        // Otherwise a power cut could lose the old content as well as the new.
        new.sync_all()
    }
}

/// It does nothing unless the file `is_unchanged`, which is asked at the last moment, and says whether it was.
pub fn replace_if(path: &Path, bytes: &[u8], is_unchanged: impl Fn() -> bool) -> io::Result<bool> {
    let destination = Destination::new(path)?;
    let (staged, _listed) = stage(&destination.target, |file| file.write_all(bytes))?;
    destination.prepare(staged.as_file())?;
    in_use::rename_or_rewrite(&staged.into_temp_path(), &destination.target, is_unchanged)
}

/// Fails with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub fn create_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (staged, _listed) = stage(path, |file| file.write_all(bytes))?;
    staged.persist_noclobber(path)?;
    Ok(())
}

/// Writes files below `folder`, and returns their paths. It writes all of them or none, and replaces nothing.
pub fn create_all(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, Vec<u8>)>,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let files: Vec<_> = files.into_iter().map(|(name, bytes)| (name.as_ref().to_owned(), bytes)).collect();
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(
            Diagnostic::error("this exists already, so nothing was written; choose another folder").in_file(path)
        );
    }
    let failure = |error| cannot_write(folder, error);
    let real = resolve(&tidy(folder)).ok_or_else(|| failure(io::Error::other("it is a link that leads nowhere")))?;
    // Everything is first written into a hidden folder on the same disk, from which moving it needs no room.
    let existing = real.ancestors().find(|step| step.exists()).unwrap_or(&real);
    let (staging, _listed) =
        beside(&existing.join("new"), |builder, folder| builder.tempdir_in(folder), TempDir::path).map_err(failure)?;
    let staged_folder = staging.path().join(real.strip_prefix(existing).unwrap_or(&real));
    for ((name, bytes), path) in files.iter().zip(&paths) {
        let staged = staged_folder.join(name);
        let write = || {
            fs::create_dir_all(folder_of(&staged))?;
            File::create_new(&staged)?.write_all(bytes)
        };
        write().map_err(|error| cannot_write(path, error))?;
    }
    let mut moved = Vec::new();
    if let Err(error) = move_entries(staging.path(), existing, &mut moved) {
        for (from, to) in moved {
            let _ = fs::rename(to, from);
        }
        return Err(failure(error));
    }
    Ok(paths)
}

/// Merges one folder into another, following no link. `moved` gets each move, so that it can be undone.
fn move_entries(from: &Path, to: &Path, moved: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        match target.symlink_metadata() {
            Ok(existing) if existing.is_dir() && source.is_dir() => move_entries(&source, &target, moved)?,
            Ok(_) => return Err(io::Error::other(format!("`{}` is a file or a link already", target.display()))),
            Err(_) => {
                in_use::when_free(|| fs::rename(&source, &target))?;
                moved.push((source, target));
            }
        }
    }
    Ok(())
}

/// An error that was a diagnostic stays as it was.
pub fn cannot_write(path: &Path, error: io::Error) -> Diagnostic {
    let error = match error.downcast() {
        Ok(diagnostic) => return diagnostic,
        Err(error) => error,
    };
    // tempfile's own text names the temporary file.
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "its folder does not exist".into() } else { error.to_string() };
    Diagnostic::error(format!("cannot write this: {}", cause.split(" at path ").next().unwrap_or_default()))
        .in_file(path)
}

fn stage(target: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<(NamedTempFile, Listed)> {
    // Opened by hand so that it gets the usual permissions, not a temporary file's private ones.
    let mut staged =
        beside(target, |builder, folder| builder.make_in(folder, |path| File::create_new(path)), NamedTempFile::path)?;
    fill(staged.0.as_file_mut())?;
    Ok(staged)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn replacing_keeps_the_link_and_the_mode_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        symlink("real", &link).unwrap();
        replace_if(&link, b"old", || true).unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        replace_if(&link, b"new", || true).unwrap();
        assert!(!replace_if(&link, b"too late", || false).unwrap());
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(create_new(&real, b"other").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
