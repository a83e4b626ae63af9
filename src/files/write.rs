//! Writes that leave a whole file or none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::folder_of;
use crate::diagnostic::Diagnostic;

/// Puts `bytes` at `path` in one step, through a symlink, keeping an existing file's permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&target).ok();
    if let Some(existing) = &existing {
        if !existing.is_file() {
            return Err(io::Error::other("it is a folder, a device or a pipe, not a file"));
        }
        if existing.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
    }
    let staged = stage(&target, bytes)?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing.permissions())?;
        // Otherwise a power cut could lose the old content as well as the new.
        staged.as_file().sync_all()?;
    }
    staged.persist(&target)?;
    Ok(())
}

/// Like [`replace`], but fails with [`io::ErrorKind::AlreadyExists`] rather than overwrite.
pub fn create_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

/// Writes files below `folder`, and returns their paths. It writes none if any of them exists.
pub fn create_all(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, Vec<u8>)>,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let files: Vec<_> = files.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(
            Diagnostic::error("this exists already, so nothing was written; choose another folder").in_file(path)
        );
    }
    let write = |(path, bytes): (PathBuf, Vec<u8>)| {
        let written = fs::create_dir_all(folder_of(&path)).and_then(|()| create_new(&path, &bytes));
        written.map_err(|error| cannot_write(&path, error)).map(|()| path)
    };
    files.into_iter().map(write).collect()
}

pub fn cannot_write(path: &Path, error: io::Error) -> Diagnostic {
    // tempfile's own text names the temporary file.
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "its folder does not exist".into() } else { error.to_string() };
    Diagnostic::error(format!("cannot write this: {}", cause.split(" at path ").next().unwrap_or_default()))
        .in_file(path)
}

fn stage(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Opened by hand so that it gets the usual permissions, not a temporary file's private ones.
    let mut staged = tempfile::Builder::new()
        .prefix(".shaderpad-")
        .make_in(Path::new(".").join(folder_of(target)), |path| fs::File::create_new(path))?;
    staged.as_file_mut().write_all(bytes)?;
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
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        replace(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(create_new(&real, b"other").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
