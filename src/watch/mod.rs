//! Watches a set of paths, and reports a change as soon as the save is complete.

mod points;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::files::is_locked;
use points::Points;

/// How long a file may stay missing, empty or open for writing before that counts as its new state.
pub const PATIENCE: Duration = Duration::from_millis(500);
/// How long after a write a file counts as complete, on systems that do not say when it is closed.
const WRITE_SETTLE: Duration = if cfg!(target_os = "linux") { PATIENCE } else { Duration::from_millis(10) };
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How often a file that must wait is asked about again.
const RECHECK_INTERVAL: Duration = Duration::from_millis(10);
/// Events can be lost, and some mounts give none, so files are also looked at this often.
const BACKSTOP_INTERVAL: Duration = Duration::from_secs(1);
/// Polling compares the content of files up to this size, since a coarse time stamp can hide a save.
const POLLED_CONTENT: u64 = 1 << 20;

enum Message {
    Event(Event),
    Wake,
}

/// Ends a [`Watcher::wait`] from another thread.
pub struct Waker(Sender<Message>);

impl Waker {
    pub fn wake(&self) {
        let _ = self.0.send(Message::Wake);
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    content: u64,
}

/// A change that has not been reported yet.
#[derive(Clone, Copy)]
struct Pending {
    /// When it was last seen to change.
    seen: Instant,
    /// When its writer is taken to have finished.
    finished: Instant,
}

/// What a [`Watcher::wait`] has found.
pub struct Change {
    /// When the save ended.
    pub at: Instant,
    pub finished: Vec<PathBuf>,
    /// Files that have begun to change, and will be reported later.
    pub unfinished: Vec<PathBuf>,
    /// Whether the waker was used.
    pub is_woken: bool,
}

impl Change {
    pub fn none() -> Self {
        Self { at: Instant::now(), finished: Vec::new(), unfinished: Vec::new(), is_woken: false }
    }
}

pub struct Watcher {
    /// `None` when polling.
    events: Option<RecommendedWatcher>,
    sender: Sender<Message>,
    inbox: Receiver<Message>,
    /// Each watched path as it was when last reported.
    stamps: HashMap<PathBuf, Option<Stamp>>,
    points: Points,
    changed: HashMap<PathBuf, Pending>,
    /// Paths that another program had locked when last reported. Nothing announces the end of a lock.
    locked: HashSet<PathBuf>,
    working_folder: Option<PathBuf>,
    next_scan: Instant,
    woken: bool,
}

impl Watcher {
    /// Polls if asked to, or if the system has no watches left.
    pub fn new(poll: bool) -> Self {
        let (sender, inbox) = mpsc::channel();
        let forward = sender.clone();
        let handler = move |event: notify::Result<Event>| drop(event.map(|event| forward.send(Message::Event(event))));
        // Opening and reading are left out, so our own reads raise nothing.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let events = if poll { None } else { RecommendedWatcher::new(handler, config).ok() };
        let now = Instant::now();
        Self {
            events,
            sender,
            inbox,
            stamps: HashMap::new(),
            points: Points::default(),
            changed: HashMap::new(),
            locked: HashSet::new(),
            working_folder: std::env::current_dir().ok(),
            next_scan: now,
            woken: false,
        }
    }

    pub fn waker(&self) -> Waker {
        Waker(self.sender.clone())
    }

    /// Watches exactly these paths, which need not exist. Says whether any is new: the caller should
    /// then read again, as it may have changed between the last read and now.
    pub fn watch<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) -> bool {
        let mut earlier = std::mem::take(&mut self.stamps);
        let mut any_new = false;
        for path in paths {
            let known = earlier.remove(path);
            if known.is_none() {
                any_new = true;
                self.note_lock(path);
            }
            self.stamps.insert(path.to_owned(), known.unwrap_or_else(|| self.stamp(path)));
        }
        self.changed.retain(|path, _| self.stamps.contains_key(path));
        if any_new || !earlier.is_empty() {
            self.follow(false);
        }
        any_new
    }

    /// Blocks until a save is complete, the waker is used, or the `deadline` is past. A file that is still being
    /// written does not hold up the others, and neither does one that `must_wait`.
    pub fn wait(&mut self, deadline: Option<Instant>, must_wait: impl Fn(&Path) -> bool) -> Change {
        loop {
            self.receive_until(Instant::now());
            self.follow_working_folder();
            let now = Instant::now();
            let mut change = Change::none();
            let mut wake_at = deadline.map_or(self.next_scan, |deadline| deadline.min(self.next_scan));
            for (path, pending) in &self.changed {
                let ready_at = if must_wait(path) { now + RECHECK_INTERVAL } else { self.ready_at(path, pending) };
                if ready_at <= now {
                    change.at = if change.finished.is_empty() { pending.seen } else { change.at.max(pending.seen) };
                    change.finished.push(path.clone());
                } else {
                    change.unfinished.push(path.clone());
                    wake_at = wake_at.min(ready_at);
                }
            }
            change.is_woken = std::mem::take(&mut self.woken);
            let is_due = change.is_woken || deadline.is_some_and(|deadline| deadline <= now);
            if is_due || !change.finished.is_empty() {
                for path in &change.finished {
                    self.changed.remove(path);
                    self.stamps.insert(path.clone(), self.stamp(path));
                    self.note_lock(path);
                }
                return change;
            }
            self.receive_until(wake_at);
        }
    }

    /// What has been saved so far. The next [`Self::wait`] still reports it.
    pub fn peek(&mut self) -> Change {
        self.receive_until(Instant::now());
        let now = Instant::now();
        let finished = self.changed.iter().filter(|(path, pending)| self.ready_at(path, pending) <= now);
        Change { finished: finished.map(|(path, _)| path.clone()).collect(), is_woken: self.woken, ..Change::none() }
    }

    /// Whether a change begins within `time`, other than in the files that are `busy` already.
    pub fn stirs_within(&mut self, time: Duration, busy: &[PathBuf]) -> bool {
        let deadline = Instant::now() + time;
        let busy: HashSet<_> = busy.iter().collect();
        let has_stirred = |watcher: &Self| watcher.changed.keys().any(|path| !busy.contains(path));
        while !has_stirred(self) && Instant::now() < deadline {
            self.receive_until(deadline);
        }
        if !has_stirred(self) {
            self.scan();
        }
        has_stirred(self)
    }

    fn ready_at(&self, path: &Path, &Pending { seen, finished }: &Pending) -> Instant {
        // Editors move a file aside or empty it on the way to saving it.
        let has_content = |stamp: Option<Stamp>| stamp.is_some_and(|stamp| stamp.length > 0);
        let (before, now) = (self.stamps[path], self.stamp(path));
        if !has_content(now) && before != now { finished.max(seen + PATIENCE) } else { finished }
    }

    /// Relative paths stop working once the working folder is deleted, so the program changes into any new folder of
    /// that name.
    fn follow_working_folder(&mut self) {
        let Some(folder) = &self.working_folder else { return };
        if std::env::current_dir().is_ok_and(|current| current == *folder) {
            return;
        }
        match std::env::set_current_dir(folder) {
            Ok(()) => {
                self.working_folder = std::env::current_dir().ok();
                self.follow(true);
                self.scan();
            }
            Err(_) => self.next_scan = self.next_scan.min(Instant::now() + POLL_INTERVAL),
        }
    }

    /// Takes in the first message to come before `deadline`, and all that are queued behind it.
    fn receive_until(&mut self, mut deadline: Instant) {
        loop {
            match self.inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Message::Event(event)) => self.note(&event),
                Ok(Message::Wake) => self.woken = true,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => break,
            }
            deadline = Instant::now();
        }
        if Instant::now() >= self.next_scan {
            self.scan();
        }
    }

    fn note(&mut self, event: &Event) {
        let now = Instant::now();
        let mut rerouted = event.need_rescan();
        for at in &event.paths {
            rerouted |= self.points.is_on_the_way(at);
            for path in self.points.files_at(at) {
                let finished = match event.kind {
                    EventKind::Access(AccessKind::Close(AccessMode::Write))
                    | EventKind::Modify(ModifyKind::Name(_))
                    | EventKind::Remove(_) => now,
                    EventKind::Access(_) => continue,
                    EventKind::Modify(ModifyKind::Metadata(_)) => {
                        self.changed.get(path).map_or(now, |pending| pending.finished)
                    }
                    EventKind::Create(_) if at.is_symlink() => now,
                    _ => now + WRITE_SETTLE,
                };
                self.changed.insert(path.clone(), Pending { seen: now, finished });
                rerouted |= at.is_symlink();
            }
        }
        if rerouted {
            self.follow(true);
            self.scan();
        }
    }

    fn note_lock(&mut self, path: &Path) {
        if is_locked(path) {
            self.locked.insert(path.to_owned());
        } else {
            self.locked.remove(path);
        }
    }

    /// Looks at every path, for changes that raised no event.
    fn scan(&mut self) {
        let now = Instant::now();
        let differs = |&(path, then): &(&PathBuf, &Option<Stamp>)| {
            let is_unlocked = self.locked.contains(path) && !is_locked(path);
            !self.changed.contains_key(path) && (is_unlocked || self.stamp(path) != *then)
        };
        let unannounced: Vec<_> = self.stamps.iter().filter(differs).map(|(path, _)| path.clone()).collect();
        if !unannounced.is_empty() {
            // Long enough for the events of a save that has just begun to arrive.
            let pending = Pending { seen: now, finished: now + Duration::from_millis(5) };
            self.changed.extend(unannounced.into_iter().map(|path| (path, pending)));
            self.follow(true);
        }
        self.next_scan = now + if self.events.is_some() { BACKSTOP_INTERVAL } else { POLL_INTERVAL };
    }

    /// Watches the folders that the paths now lead through. With `renew`, those of the same name too,
    /// which may have been deleted and made again.
    fn follow(&mut self, renew: bool) {
        let Some(events) = &mut self.events else { return };
        let earlier: HashSet<_> = std::mem::replace(&mut self.points, Points::of(self.stamps.keys())).folders;
        // A folder that vanishes meanwhile or cannot be watched is left to the backstop.
        for gone in earlier.difference(&self.points.folders) {
            let _ = events.unwatch(gone);
        }
        for folder in self.points.folders.iter().filter(|folder| renew || !earlier.contains(*folder)) {
            let _ = events.watch(folder, RecursiveMode::NonRecursive);
        }
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = path.metadata().ok()?;
        let mut content = DefaultHasher::new();
        if self.events.is_none() && metadata.is_file() && metadata.len() <= POLLED_CONTENT {
            content.write(&std::fs::read(path).unwrap_or_default());
        }
        Some(Stamp { length: metadata.len(), modified: metadata.modified().ok(), content: content.finish() })
    }
}
