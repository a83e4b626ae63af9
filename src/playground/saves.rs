//! The thread that turns saves into builds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use super::Event;
use super::reload::SharedReload;
use super::worker::{BuildReport, Job};
use crate::watch::{Change, PATIENCE, Watcher};

/// How long an error is held back, in case it comes from a file that is still being written.
const ERROR_GRACE: Duration = Duration::from_millis(60);
/// An asset that has changed for so many builds in a row is being written by a program, not saved by a person.
const BUSY_STREAK: u32 = 2;

/// Asks for one build at a time, so saves that come meanwhile merge into the next. Ends with the worker.
pub fn build_on_saves(
    mut watcher: Watcher,
    jobs: &Sender<Job>,
    reload: &SharedReload,
    notify: impl Fn(Event),
) -> Option<()> {
    let mut change = Change::none();
    // The deadline for reporting a build that is held back, even if its files keep changing.
    let mut tell_by: Option<Instant> = None;
    let mut streaks: HashMap<PathBuf, u32> = HashMap::new();
    loop {
        let (reply, replied) = mpsc::channel();
        let (being_written, is_save) = (change.unfinished.clone(), !change.finished.is_empty());
        jobs.send(Job::Build { reply, being_written, is_save }).ok()?;
        let Some(BuildReport { project_paths, build, is_new, paths, assets }) = replied.recv().ok()? else {
            change = watcher.wait(None, |_| false);
            continue;
        };
        if is_new && tell_by.is_none() {
            tell_by = Some(Instant::now() + ERROR_GRACE + PATIENCE);
        }
        if let Some(deadline) = tell_by
            && (build.pipeline.is_some()
                || Instant::now() >= deadline
                || !watcher.stirs_within(ERROR_GRACE, &change.unfinished))
        {
            notify(Event::Built { project_paths, build, saved_at: change.at });
            tell_by = None;
        }
        if watcher.watch(paths.iter().map(PathBuf::as_path)) {
            continue;
        }
        let changing = change.finished.iter().chain(&change.unfinished).filter(|path| assets.contains(*path));
        streaks = changing.map(|path| (path.clone(), streaks.get(path).map_or(1, |count| count + 1))).collect();
        // Otherwise each build would abandon the last one's frame, and no save would reach the screen.
        let must_wait = |path: &Path| {
            streaks.get(path).is_some_and(|&count| count >= BUSY_STREAK) && reload.lock().is_first_frame_due()
        };
        change = watcher.wait(tell_by, must_wait);
    }
}
