//! Where windows listen. Each has an entry in one private folder: on Unix the socket itself, and on Windows an empty
//! file with the name of its pipe.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use interprocess::local_socket::{Listener, Stream};

const EXTENSION: &str = "sock";

/// Where this process listens.
static OWN: OnceLock<Address> = OnceLock::new();

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(PathBuf);

impl Address {
    /// Those of the user's windows, and any that a crash has left.
    pub fn all() -> io::Result<Vec<Self>> {
        let paths = system::folder()?.read_dir()?.flatten().map(|entry| entry.path());
        Ok(paths.filter(|path| path.extension().is_some_and(|own| own == EXTENSION)).map(Self).collect())
    }

    /// Removes the entry if nothing listens there any more. No later window can have the same name.
    pub(super) fn connect(&self) -> io::Result<Stream> {
        system::connect(&self.0).inspect_err(|error| {
            if matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::NotFound) {
                let _ = std::fs::remove_file(&self.0);
            }
        })
    }

    /// The process of its window.
    pub(super) fn process(&self) -> Option<u32> {
        process_of(&self.0)
    }
}

fn process_of(entry: &Path) -> Option<u32> {
    entry.file_name()?.to_str()?.split_once('-')?.0.parse().ok()
}

pub fn listen() -> io::Result<Listener> {
    let random = RandomState::new().hash_one(0);
    let entry = system::folder()?.join(format!("{}-{random:016x}.{EXTENSION}", std::process::id()));
    let listener = system::listen(&entry)?;
    let _ = OWN.set(Address(entry));
    Ok(listener)
}

/// Removes this process's entry. Call before it ends.
pub fn withdraw() {
    if let Some(own) = OWN.get() {
        let _ = std::fs::remove_file(&own.0);
    }
}

#[cfg(unix)]
mod system {
    use std::fs::{self, DirBuilder};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::{Path, PathBuf};

    use interprocess::local_socket::{ConnectOptions, GenericFilePath, Listener, ListenerOptions, Stream, ToFsName};

    /// A socket's whole path must fit in 104 bytes on macOS.
    const MAX_RUNTIME_FOLDER_BYTES: usize = 60;

    /// `TMPDIR` is not used, since an editor and a terminal often differ in it.
    pub fn folder() -> io::Result<PathBuf> {
        let user = rustix::process::geteuid().as_raw();
        let is_own = |path: &PathBuf| path.is_absolute() && path.metadata().is_ok_and(|found| found.uid() == user);
        // A program that cron or a launcher starts may lack the variable, and should still find the windows.
        let named = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
        let folder = match named.into_iter().chain([format!("/run/user/{user}").into()]).find(is_own) {
            Some(runtime) if runtime.as_os_str().len() <= MAX_RUNTIME_FOLDER_BYTES => runtime.join("shaderpad"),
            Some(runtime) => format!("/tmp/shaderpad-{user}-{:x}", crate::files::hash(runtime)).into(),
            None => format!("/tmp/shaderpad-{user}").into(),
        };
        let created = DirBuilder::new().mode(0o700).create(&folder);
        let found = folder.symlink_metadata().map_err(|error| created.err().unwrap_or(error))?;
        if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!("`{}` is not a folder that only you can open", folder.display())));
        }
        Ok(folder)
    }

    pub fn listen(entry: &Path) -> io::Result<Listener> {
        // A socket exists a moment before it listens, and would be taken for a stale one.
        let draft = entry.with_extension("new");
        let name = draft.as_path().to_fs_name::<GenericFilePath>()?;
        let listener = ListenerOptions::new().name(name).reclaim_name(false).create_sync()?;
        fs::rename(&draft, entry)?;
        Ok(listener)
    }

    pub fn connect(entry: &Path) -> io::Result<Stream> {
        ConnectOptions::new().name(entry.to_fs_name::<GenericFilePath>()?).connect_sync()
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::path::{Path, PathBuf};

    use interprocess::local_socket::traits::StreamCommon;
    use interprocess::local_socket::{
        ConnectOptions, GenericNamespaced, Listener, ListenerOptions, Name, Stream, ToNsName,
    };
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    pub fn folder() -> io::Result<PathBuf> {
        let base = ["XDG_RUNTIME_DIR", "LOCALAPPDATA"].into_iter().find_map(std::env::var_os);
        let folder = base.map_or_else(std::env::temp_dir, PathBuf::from).join("shaderpad");
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    fn pipe_name(entry: &Path) -> io::Result<Name<'static>> {
        format!("shaderpad-{}", crate::files::stem(entry)).to_ns_name::<GenericNamespaced>()
    }

    /// The security identifier of the user who runs this process.
    fn user() -> Option<String> {
        let own = Pid::from_u32(std::process::id());
        let mut system = System::new().ok()?;
        let wanted = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
        Some((**system.process(own)?.user_id()?).to_string())
    }

    pub fn listen(entry: &Path) -> io::Result<Listener> {
        let user = user().ok_or_else(|| io::Error::other("Windows does not say who the user is"))?;
        // By default, every user may read from a pipe.
        let only_user = widestring::U16CString::from_str_truncate(format!("D:P(A;;GA;;;{user})"));
        let access = SecurityDescriptor::deserialize(&only_user)?;
        let listener = ListenerOptions::new().name(pipe_name(entry)?).security_descriptor(access).create_sync()?;
        std::fs::write(entry, [])?;
        Ok(listener)
    }

    pub fn connect(entry: &Path) -> io::Result<Stream> {
        let stream = ConnectOptions::new().name(pipe_name(entry)?).connect_sync()?;
        // After a crash, anyone may make a pipe of the same name.
        if stream.peer_creds()?.pid() != super::process_of(entry) {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
        Ok(stream)
    }
}
