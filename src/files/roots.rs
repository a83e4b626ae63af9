//! The part of the disk that belongs to a project. A path that a project chooses is written, deleted or copied
//! only if it leads there, once every link is followed.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Destination, folder_of};

/// A folder that holds one of these is the top of a repository.
const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

pub struct Roots {
    /// The project's folder and its repository.
    own: Vec<PathBuf>,
    /// Files and folders that the user has named.
    trusted: Vec<PathBuf>,
}

/// Where `path` leads, though its last steps may not exist yet. `None` for a link that leads nowhere.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    let path = Path::new(".").join(path);
    let existing = path.ancestors().find(|step| step.symlink_metadata().is_ok())?;
    let mut resolved = dunce::canonicalize(existing).ok()?;
    for step in path.strip_prefix(existing).ok()?.components() {
        let Component::Normal(name) = step else { return None };
        resolved.push(name);
    }
    Some(resolved)
}

/// A repository of dotfiles does not make the whole home folder part of a project.
pub fn repository(folder: &Path) -> Option<PathBuf> {
    let home = std::env::home_dir().and_then(|home| resolve(&home)).unwrap_or_default();
    let is_top = |top: &&Path| VERSION_CONTROL.iter().any(|name| top.join(name).exists());
    folder.ancestors().take_while(|top| !home.starts_with(top)).find(is_top).map(Into::into)
}

impl Roots {
    /// `opened` is the file that the user opened.
    pub fn around(opened: &Path) -> Self {
        let behind_link = resolve(opened).map(|real| folder_of(&real).to_owned());
        let folders: Vec<_> = resolve(folder_of(opened)).into_iter().chain(behind_link).collect();
        let repositories: Vec<_> = folders.iter().filter_map(|folder| repository(folder)).collect();
        Self { own: [folders, repositories].concat(), trusted: Vec::new() }
    }

    pub fn trusting(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.trusted.extend(paths.into_iter().filter_map(|path| resolve(path.as_ref())));
        self
    }

    /// Whether the user has named this resolved path, or a folder that holds it.
    pub fn is_trusted(&self, real: &Path) -> bool {
        self.trusted.iter().any(|root| real.starts_with(root))
    }

    /// Whether `real` lies in a root, with no step below that which `is_private`.
    fn holds(&self, real: &Path, is_private: impl Fn(&str) -> bool) -> bool {
        let is_open = |rest: &Path| !rest.iter().any(|name| is_private(&name.to_string_lossy().to_lowercase()));
        self.is_trusted(real) || self.own.iter().any(|root| real.strip_prefix(root).is_ok_and(is_open))
    }

    /// Whether a copy of this file may be handed on with the project. Hidden files, such as `.env`, may not.
    pub fn may_share(&self, path: &Path) -> bool {
        resolve(path).is_some_and(|real| self.holds(&real, |name| name.starts_with('.')))
    }

    /// The real place of a file that may be written.
    pub fn writable(&self, path: &Path) -> io::Result<PathBuf> {
        let real = resolve(path).ok_or_else(|| io::Error::other("its path has a link or a `..` that leads nowhere"))?;
        let extension = |path: &Path| path.extension().map(|extension| extension.to_ascii_lowercase());
        if extension(&real) != extension(path) {
            return Err(io::Error::other(format!("it is a link to another kind of file, `{}`", real.display())));
        }
        if !self.holds(&real, |name| VERSION_CONTROL.contains(&name)) {
            let cause = format!("it leads to `{}`, outside the project's folder and repository", real.display());
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
        }
        Ok(real)
    }

    /// Makes the file's folder if that is missing.
    pub fn destination(&self, path: &Path) -> io::Result<Destination> {
        let real = self.writable(path)?;
        fs::create_dir_all(folder_of(&real))?;
        Destination::generated(&real)
    }

    /// Does nothing to a file that may not be written. Of a link, it removes only the link.
    pub fn remove(&self, path: &Path) {
        let entry = resolve(folder_of(path)).zip(path.file_name()).map(|(folder, name)| folder.join(name));
        if let Some(entry) = entry.filter(|entry| self.holds(entry, |name| VERSION_CONTROL.contains(&name))) {
            let _ = fs::remove_file(entry);
        }
    }
}
