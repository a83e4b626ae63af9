//! Watches the files that open documents depend on, since few editors report changes made by other programs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crossbeam_channel::{Sender, TryRecvError};

use super::{Tasks, lifecycle};
use crate::watch::{Waker, Watcher};

pub struct DiskWatcher {
    paths: BTreeSet<PathBuf>,
    sender: Sender<BTreeSet<PathBuf>>,
    waker: Waker,
}

impl DiskWatcher {
    pub fn start(tasks: Tasks) -> Self {
        let (sender, receiver) = crossbeam_channel::unbounded::<BTreeSet<PathBuf>>();
        let mut watcher = Watcher::new(false);
        let waker = watcher.waker();
        std::thread::spawn(move || {
            loop {
                let changed = watcher.wait(None, |_| false).finished;
                // A new path may have changed since it was read.
                let mut has_new_path = false;
                loop {
                    match receiver.try_recv() {
                        Ok(paths) => has_new_path |= watcher.watch(paths.iter().map(PathBuf::as_path)),
                        Err(TryRecvError::Empty) => break,
                        Err(TryRecvError::Disconnected) => return,
                    }
                }
                if has_new_path || !changed.is_empty() {
                    tasks.post(move |server| {
                        server.diagnostics.note_changed_files(&changed);
                        lifecycle::look_at_disk(server);
                    });
                }
            }
        });
        Self { paths: BTreeSet::new(), sender, waker }
    }

    pub fn watch(&mut self, paths: BTreeSet<PathBuf>) {
        if paths != self.paths {
            self.paths = paths.clone();
            let _ = self.sender.send(paths);
            self.waker.wake();
        }
    }
}
