//! Decides which passes a frame has to run. Each resource has a version, a hash of all that went into it,
//! and a pass is left out if its resources already hold what it would write.

use std::hash::{BuildHasher, Hash};

use super::FrameGraph;
use super::pass::{Pass, PassUsage};
use super::resource::{GraphResource, SCREEN};

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// What scheduling needs to know about a frame.
pub trait FrameInputs {
    fn graph(&self) -> FrameGraph<'_>;
    /// Whether the user has switched the pass off.
    fn is_skipped(&self, pass: usize) -> bool;
    /// Whether the debugger or the picker needs the pass to be run.
    fn is_captured(&self, pass: usize) -> bool;
    fn wants_sound(&self) -> bool;
    /// A hash of what a resource holds when it is reset, without a target's size and format.
    fn initial_data_hash(&self, resource: &GraphResource) -> u64;
    /// A hash of a target's size and format.
    fn layout_hash(&self, resource: &GraphResource) -> u64;
    /// A hash of all that a pass depends on, apart from the contents of graph resources.
    fn pass_hash(&self, pass: &Pass) -> u64;
    /// The same, of only what the user has edited or tuned: no clock, mouse or size.
    fn edit_hash(&self, pass: &Pass) -> u64;
}

/// Whatever holds the contents of the resources.
pub trait Contents {
    fn versions(&mut self, resource: usize) -> &mut Versions;
    /// Puts back what the resource holds at the start.
    fn clear(&mut self, resource: usize);
}

/// What a resource holds now. `None` if that is not known.
#[derive(Clone, Copy, Default)]
pub struct Versions {
    /// A hash of all that went into it.
    pub current: Option<u64>,
    /// A hash of what the passes that run once put into it.
    pub once: Option<u64>,
}

/// What one frame will do with one resource.
#[derive(Clone, Copy, Default)]
struct ResourcePlan {
    /// Its versions once the frame is done.
    version: u64,
    once_version: u64,
    /// Like `version`, of edits alone. A pass that runs once is run again only if this changes.
    edits: u64,
    /// Whether this frame must leave it up to date.
    wanted: bool,
    /// Whether it must be made again from the start. Never true of state.
    stale: bool,
    /// Whether it was written by a pass that has already updated the state for this frame, and may not run again.
    frozen: bool,
    last_writer: Option<usize>,
    /// Whether a pass that runs uses it.
    touched: bool,
}

impl ResourcePlan {
    fn is_redrawn(&self) -> bool {
        self.wanted && self.stale && !self.frozen
    }
}

#[derive(Default)]
pub struct Schedule {
    /// Whether each pass is run.
    pub runs: Vec<bool>,
    plans: Vec<ResourcePlan>,
    /// How many frames have been scheduled. It gives state a new version in each.
    frames: u64,
}

impl Schedule {
    /// Chooses the passes, and clears the resources that they start afresh. Passes before `done` have already updated
    /// the state for this frame. A frame that is not `shown` is run only to update the state.
    pub fn start(&mut self, frame: &impl FrameInputs, contents: &mut impl Contents, done: usize, shown: bool) {
        let graph = frame.graph();
        self.find_versions(frame);
        for (index, pass) in graph.passes.iter().enumerate() {
            if shown && frame.is_captured(index) {
                for used in pass.uses.iter().filter(|used| used.access.writes) {
                    contents.versions(used.resource).current = None;
                }
            }
        }
        for (index, (plan, resource)) in self.plans.iter_mut().zip(graph.resources).enumerate() {
            let versions = contents.versions(index);
            if versions.current != Some(plan.version) || resource.on_screen {
                versions.current = None;
            }
            if versions.once != Some(plan.once_version) {
                versions.once = None;
            }
            plan.wanted = if resource.is_sound { frame.wants_sound() } else { shown || !resource.changes };
            plan.stale = !resource.is_state && versions.current.is_none();
        }
        for pass in graph.passes.iter().take(done) {
            if !pass.once && pass.uses.iter().any(|used| graph.writes_state(used)) {
                for used in pass.uses.iter().filter(|used| graph.writes_offscreen(used)) {
                    self.plans[used.resource].frozen = true;
                }
            }
        }
        self.choose_passes(frame, contents, done);
        self.clear_stale(graph, contents);
    }

    /// Records that the state already holds what the passes that run once would write, so they do not seed it again.
    pub fn mark_seeded(&mut self, frame: &impl FrameInputs, contents: &mut impl Contents) {
        self.find_versions(frame);
        for resource in frame.graph().state() {
            contents.versions(resource).once = Some(self.plans[resource].once_version);
        }
    }

    /// Call when the frame is whole.
    pub fn finish(&self, contents: &mut impl Contents) {
        for (index, plan) in self.plans.iter().enumerate().skip(SCREEN + 1) {
            let versions = contents.versions(index);
            if plan.is_redrawn() {
                versions.current = Some(plan.version);
            }
            versions.once = Some(plan.once_version);
        }
    }

    fn find_versions(&mut self, frame: &impl FrameInputs) {
        let graph = frame.graph();
        let any_once = graph.passes.iter().any(|pass| pass.once);
        self.frames += 1;
        self.plans.clear();
        for resource in graph.resources {
            let edits = frame.initial_data_hash(resource);
            let version = hash((edits, frame.layout_hash(resource), resource.is_state.then_some(self.frames)));
            self.plans.push(ResourcePlan { version, edits, ..ResourcePlan::default() });
        }
        for (index, pass) in graph.passes.iter().enumerate() {
            let written = || pass.uses.iter().filter(|used| graph.writes_offscreen(used));
            if frame.is_skipped(index) || written().next().is_none() {
                continue;
            }
            // What it draws over, or tests against, counts as much as what it reads.
            let inputs = || pass.uses.iter().filter(|used| used.access.reads || !used.covered);
            let mix = |so_far: u64, version: u64| hash((so_far, version));
            let edited = inputs().filter(|used| {
                let resource = &graph.resources[used.resource];
                !resource.is_state && !resource.is_unnamed()
            });
            let edits = if any_once {
                edited.map(|used| self.plans[used.resource].edits).fold(frame.edit_hash(pass), mix)
            } else {
                0
            };
            let signature = if pass.once {
                edits
            } else {
                inputs().map(|used| self.plans[used.resource].version).fold(frame.pass_hash(pass), mix)
            };
            for (nth, used) in written().enumerate() {
                let plan = &mut self.plans[used.resource];
                plan.version = hash((plan.version, signature, nth));
                plan.last_writer = Some(index);
                plan.edits = mix(plan.edits, edits);
                if pass.once {
                    plan.once_version = hash((plan.once_version, signature));
                }
            }
        }
    }

    /// A pass that runs may need others to run, so this repeats until no pass is added.
    fn choose_passes(&mut self, frame: &impl FrameInputs, contents: &mut impl Contents, done: usize) {
        let graph = frame.graph();
        self.runs.clear();
        self.runs.resize(graph.passes.len(), false);
        let mut grew = true;
        while grew {
            grew = false;
            for (index, pass) in graph.passes.iter().enumerate().rev() {
                let must_write = |used: &PassUsage| {
                    if pass.once && graph.resources[used.resource].is_unnamed() {
                        false
                    } else if !graph.writes_state(used) {
                        used.access.writes && self.plans[used.resource].is_redrawn()
                    } else if pass.once {
                        contents.versions(used.resource).once.is_none()
                    } else {
                        index >= done
                    }
                };
                if self.runs[index] || frame.is_skipped(index) || !pass.uses.iter().any(must_write) {
                    continue;
                }
                self.runs[index] = true;
                grew = true;
                for used in pass.uses.iter().filter(|used| !graph.resources[used.resource].is_state) {
                    let plan = &mut self.plans[used.resource];
                    plan.wanted = true;
                    // If a later pass overwrites what this one reads, the last frame did not leave the right contents.
                    plan.stale |= used.access.writes || plan.last_writer >= Some(index);
                }
            }
        }
    }

    fn clear_stale(&mut self, graph: FrameGraph, contents: &mut impl Contents) {
        let running = graph.passes.iter().zip(&self.runs).filter(|(_, runs)| **runs);
        for used in running.flat_map(|(pass, _)| &pass.uses) {
            let plan = &mut self.plans[used.resource];
            if !plan.touched && plan.is_redrawn() && (!used.covered || used.access.reads) {
                contents.clear(used.resource);
            }
            plan.touched = true;
        }
        for (index, plan) in self.plans.iter().enumerate() {
            if plan.is_redrawn() && !plan.touched {
                contents.clear(index);
            }
            if plan.stale {
                contents.versions(index).current = None;
            }
        }
    }
}
