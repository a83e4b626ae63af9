//! Decides which passes a frame has to run. Each store has a version, a hash of all that went into it,
//! and a pass is left out if its stores already hold what it would write.

use std::hash::{BuildHasher, Hash};

use super::memory::Memory;
use super::store::{SCREEN, Use};
use super::values::Setting;

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

#[derive(Clone, Copy, Default)]
struct Outlook {
    version: u64,
    once_version: u64,
    /// Like `version`, of edits alone. It is what a pass that runs once goes by.
    edits: u64,
    /// Whether this frame must leave it right.
    wanted: bool,
    /// Whether it must be made again from the start. Never true of state.
    stale: bool,
    /// Whether a pass that has had its turn at this frame wrote it.
    frozen: bool,
    last_writer: Option<usize>,
    touched: bool,
}

#[derive(Default)]
pub struct Schedule {
    /// For each pass.
    pub runs: Vec<bool>,
    stores: Vec<Outlook>,
    frames: u64,
}

impl Schedule {
    /// Also resets the stores that the frame starts afresh. Passes before `done` have already moved the state on
    /// for this frame. A frame that is not `shown` serves only to move it on.
    pub fn start(&mut self, setting: Setting, memory: &mut Memory, done: usize, shown: bool) {
        self.find_versions(setting);
        let pipeline = &setting.request.pipeline;
        let skipped = &setting.request.skipped;
        // A pass that the debugger or the picker asks about must be run.
        let question = setting.request.look.question.as_ref();
        for (index, pass) in pipeline.passes.iter().enumerate() {
            if shown && (question.is_some_and(|question| question.concerns(index)) || setting.request.picks_from(index))
            {
                pass.uses
                    .iter()
                    .filter(|used| used.access.writes)
                    .for_each(|used| memory.held[used.store].version = None);
            }
        }
        let writes_state = |used: &Use| used.access.writes && pipeline.stores[used.store].is_state;
        for ((outlook, held), store) in self.stores.iter_mut().zip(&mut memory.held).zip(&pipeline.stores) {
            held.version.take_if(|version| *version != outlook.version || store.on_screen);
            held.once_version.take_if(|version| *version != outlook.once_version);
            outlook.wanted = if store.is_sound { setting.request.look.sound } else { shown || !store.changes };
            outlook.stale = !store.is_state && held.version.is_none();
        }
        for pass in pipeline.passes.iter().take(done).filter(|pass| !pass.once && pass.uses.iter().any(writes_state)) {
            let written = pass.uses.iter().filter(|used| used.access.writes && !pipeline.stores[used.store].on_screen);
            written.for_each(|used| self.stores[used.store].frozen = true);
        }
        self.runs.clear();
        self.runs.resize(pipeline.passes.len(), false);
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (index, pass) in pipeline.passes.iter().enumerate().rev() {
                let needs = |used: &Use| match (&self.stores[used.store], writes_state(used)) {
                    _ if pass.once && pipeline.stores[used.store].is_unnamed() => false,
                    (_, true) if pass.once => memory.held[used.store].once_version.is_none(),
                    (_, true) => index >= done,
                    (outlook, _) => used.access.writes && Self::is_redrawn(outlook),
                };
                if self.runs[index] || skipped.contains(&index) || !pass.uses.iter().any(needs) {
                    continue;
                }
                self.runs[index] = true;
                grew = true;
                for used in pass.uses.iter().filter(|used| !pipeline.stores[used.store].is_state) {
                    let outlook = &mut self.stores[used.store];
                    outlook.wanted = true;
                    // What it reads was drawn over later in the frame, so it is not there any more.
                    outlook.stale |= used.access.writes || outlook.last_writer >= Some(index);
                }
            }
        }
        self.reset_stale(setting, memory);
    }

    /// Takes the state to hold all that the passes that run once would write, so that they do not seed it again.
    pub fn mark_seeded(&mut self, setting: Setting, memory: &mut Memory) {
        self.find_versions(setting);
        for store in setting.request.pipeline.state() {
            memory.held[store].once_version = Some(self.stores[store].once_version);
        }
    }

    fn find_versions(&mut self, setting: Setting) {
        let pipeline = &setting.request.pipeline;
        let size = setting.inputs.size;
        let any_once = pipeline.passes.iter().any(|pass| pass.once);
        self.frames += 1;
        self.stores.clear();
        self.stores.extend(pipeline.stores.iter().map(|store| {
            let blank = (
                store.spec(size, &setting.request.values).map(|spec| (spec.size, spec.format)),
                store.buffer().map(std::sync::Arc::as_ptr),
            );
            Outlook {
                version: hash((blank, store.is_state.then_some(self.frames))),
                edits: hash(blank.1),
                ..Outlook::default()
            }
        }));
        for (index, pass) in
            pipeline.passes.iter().enumerate().filter(|(index, _)| !setting.request.skipped.contains(index))
        {
            let written =
                || pass.uses.iter().filter(|used| used.access.writes && !pipeline.stores[used.store].on_screen);
            if written().next().is_none() {
                continue;
            }
            // What it draws over, or tests against, counts as much as what it reads.
            let inputs = || pass.uses.iter().filter(|used| used.access.reads || !used.covered);
            let mix = |so_far, version| hash((so_far, version));
            let edited = inputs()
                .filter(|used| !pipeline.stores[used.store].is_state && !pipeline.stores[used.store].is_unnamed());
            let edits = if any_once {
                edited.map(|used| self.stores[used.store].edits).fold(setting.edits(pass), mix)
            } else {
                0
            };
            let signature = if pass.once {
                edits
            } else {
                inputs().map(|used| self.stores[used.store].version).fold(setting.signature(pass, true), mix)
            };
            for (nth, used) in written().enumerate() {
                let outlook = &mut self.stores[used.store];
                outlook.version = hash((outlook.version, signature, nth));
                outlook.last_writer = Some(index);
                outlook.edits = mix(outlook.edits, edits);
                if pass.once {
                    outlook.once_version = hash((outlook.once_version, signature));
                }
            }
        }
    }

    fn is_redrawn(outlook: &Outlook) -> bool {
        outlook.wanted && outlook.stale && !outlook.frozen
    }

    fn reset_stale(&mut self, setting: Setting, memory: &mut Memory) {
        let running = setting.request.pipeline.passes.iter().zip(&self.runs).filter(|(_, runs)| **runs);
        for used in running.flat_map(|(pass, _)| &pass.uses) {
            let outlook = &mut self.stores[used.store];
            let first = !std::mem::replace(&mut outlook.touched, true);
            if first && Self::is_redrawn(outlook) && (!used.covered || used.access.reads) {
                memory.reset(used.store);
            }
        }
        for (store, outlook) in self.stores.iter().enumerate() {
            if Self::is_redrawn(outlook) && !outlook.touched {
                memory.reset(store);
            }
            memory.held[store].version.take_if(|_| outlook.stale);
        }
    }

    /// Call when the frame is whole.
    pub fn finish(&self, memory: &mut Memory) {
        for (outlook, held) in self.stores.iter().zip(&mut memory.held).skip(SCREEN + 1) {
            held.version = if Self::is_redrawn(outlook) { Some(outlook.version) } else { held.version };
            held.once_version = Some(outlook.once_version);
        }
    }
}
