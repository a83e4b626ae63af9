//! The thread that turns saves into builds.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::Event;
use super::handover::{Handover, Step};
use super::reload::SharedReload;
use super::worker::{BuildReport, Job};
use crate::files;
use crate::watch::{Change, PATIENCE, Watcher};

/// How long an error is held back, in case it comes from a file that is still being written.
const ERROR_GRACE: Duration = Duration::from_millis(60);
/// An asset that has changed for so many builds in a row is being written by a program, not saved by a person.
const BUSY_STREAK: u32 = 2;
/// How often a slow build is checked for an edit that should overtake it.
const OVERTAKE_PERIOD: Duration = Duration::from_millis(50);

/// The paths that the last good build tried to read, for the window's thread.
pub type SharedInputs = Arc<Mutex<Vec<PathBuf>>>;

pub struct Saves<Notify> {
    pub inputs: SharedInputs,
    watcher: Watcher,
    jobs: Sender<Job>,
    reload: SharedReload,
    handover: Handover,
    notify: Notify,
    /// What the last build read, and which of those are assets.
    paths: Vec<PathBuf>,
    assets: HashSet<PathBuf>,
    /// A hash of each text file that has been saved, as it was when a build was last asked for.
    contents: HashMap<PathBuf, u64>,
    /// Whether a file may have changed between its reading and the start of its watch.
    must_read_again: bool,
}

enum Outcome {
    Built(Box<BuildReport>),
    NothingOpen,
    Overtaken,
}

fn content(path: &Path) -> u64 {
    files::hash(std::fs::read(path).ok())
}

impl<Notify: Fn(Event)> Saves<Notify> {
    pub fn new(watcher: Watcher, jobs: Sender<Job>, reload: SharedReload, handover: Handover, notify: Notify) -> Self {
        let (inputs, paths, assets, contents) = Default::default();
        Self { inputs, watcher, jobs, reload, handover, notify, paths, assets, contents, must_read_again: false }
    }

    /// Asks for one build at a time, so saves that come meanwhile merge into the next. Ends with the workers.
    pub fn run(mut self) -> Option<()> {
        let mut change = Change::none();
        // The deadline for reporting a build that is held back, even if its files keep changing.
        let mut tell_by: Option<Instant> = None;
        let mut streaks: HashMap<PathBuf, u32> = HashMap::new();
        loop {
            let BuildReport { project_paths, build, is_new, paths, assets } = match self.build(&change)? {
                Outcome::Built(report) => *report,
                Outcome::NothingOpen => {
                    change = self.watcher.wait(None, |_| false);
                    continue;
                }
                Outcome::Overtaken => {
                    change = self.watcher.wait(Some(Instant::now()), |_| false);
                    continue;
                }
            };
            if build.pipeline.is_some() {
                self.inputs.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&paths);
            }
            self.paths = paths;
            self.assets = assets;
            if is_new && tell_by.is_none() {
                tell_by = Some(Instant::now() + ERROR_GRACE + PATIENCE);
            }
            if let Some(deadline) = tell_by
                && (build.pipeline.is_some()
                    || Instant::now() >= deadline
                    || !self.watcher.stirs_within(ERROR_GRACE, &change.unfinished))
            {
                (self.notify)(Event::Built { project_paths, build, saved_at: change.at });
                tell_by = None;
            }
            self.must_read_again |= self.watcher.watch(self.paths.iter().map(PathBuf::as_path));
            if std::mem::take(&mut self.must_read_again) {
                change.is_woken = false;
                continue;
            }
            let changing = change.finished.iter().chain(&change.unfinished).filter(|path| self.assets.contains(*path));
            streaks = changing.map(|path| (path.clone(), streaks.get(path).map_or(1, |count| count + 1))).collect();
            // Otherwise each build would abandon the last one's frame, and no save would reach the screen.
            let must_wait = |path: &Path| {
                streaks.get(path).is_some_and(|&count| count >= BUSY_STREAK) && self.reload.lock().is_first_frame_due()
            };
            change = self.watcher.wait(tell_by, must_wait);
        }
    }

    fn build(&mut self, change: &Change) -> Option<Outcome> {
        let is_edit = self.is_edit(change);
        self.note_contents(&change.finished);
        let (reply, replied) = mpsc::channel();
        let (being_written, is_save) = (change.unfinished.clone(), !change.finished.is_empty());
        self.jobs.send(Job::Build { reply, being_written, is_save }).ok()?;
        self.wait_for_build(&replied, is_edit)
    }

    /// `is_edit` says whether this build itself makes any earlier work useless.
    fn wait_for_build(&mut self, replied: &Receiver<Option<BuildReport>>, is_edit: bool) -> Option<Outcome> {
        loop {
            match replied.recv_timeout(OVERTAKE_PERIOD) {
                Ok(Some(report)) => return Some(Outcome::Built(Box::new(report))),
                Ok(None) => return Some(Outcome::NothingOpen),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
            self.watch_opened_files();
            let next = self.watcher.peek();
            let is_next_an_edit = self.is_edit(&next);
            let is_outdated = |step| is_next_an_edit || is_edit && step != Step::Build;
            let Some(step) = self.handover.overtake(Instant::now(), is_outdated) else { continue };
            self.reload.lock().overtaken();
            (self.notify)(Event::Overtaken);
            if step == Step::Build {
                return Some(Outcome::Overtaken);
            }
        }
    }

    /// A project's first build has not yet told which files it reads.
    fn watch_opened_files(&mut self) {
        let mut opened = self.handover.opened_paths();
        opened.retain(|path| !self.paths.contains(path));
        if !opened.is_empty() {
            self.note_contents(&opened);
            self.paths.extend(opened);
            self.must_read_again |= self.watcher.watch(self.paths.iter().map(PathBuf::as_path));
        }
    }

    /// Whether it brings other code. A save of the same text must not start a slow compile afresh.
    fn is_edit(&self, change: &Change) -> bool {
        let mut texts = change.finished.iter().filter(|path| !self.assets.contains(*path));
        change.is_woken || texts.any(|path| self.contents.get(path).is_none_or(|&known| known != content(path)))
    }

    fn note_contents(&mut self, paths: &[PathBuf]) {
        for path in paths.iter().filter(|path| !self.assets.contains(*path)) {
            self.contents.insert(path.clone(), content(path));
        }
    }
}
