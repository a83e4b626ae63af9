//! Undo and redo. A step is the list of commands that put back what it changed.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::command::control_at;
use super::{Command, Parameters};
use crate::project::Slot;
use crate::render::Pipeline;

const MOST_STEPS: usize = 1000;
/// A pause this long ends a burst of messages.
const BURST_GAP: Duration = Duration::from_millis(500);

/// Something that a command can change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Control(Slot),
    Source(Slot),
    Macro { pass: String, name: String },
    Snapshot(String),
}

type Step = BTreeMap<Subject, Vec<Command>>;

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// Whether the next change joins the last step.
    is_open: bool,
    last_of_burst: Option<Instant>,
}

impl History {
    pub fn end_step(&mut self) {
        self.is_open = false;
    }

    pub fn continue_burst(&mut self, now: Instant) {
        if self.last_of_burst.replace(now).is_none_or(|last| now.duration_since(last) > BURST_GAP) {
            self.end_step();
        }
    }

    fn add(&mut self, step: Step, stands_alone: bool) {
        self.undone.clear();
        match self.done.back_mut() {
            Some(last) if self.is_open && !stands_alone => {
                for (subject, commands) in step {
                    last.entry(subject).or_insert(commands);
                }
            }
            _ => self.done.push_back(step),
        }
        self.is_open = !stands_alone;
        if self.done.len() > MOST_STEPS {
            self.done.pop_front();
        }
    }
}

impl Command {
    /// The others may be one of many in a drag or a burst.
    pub(super) fn is_a_whole_step(&self) -> bool {
        !matches!(self, Self::Set(..) | Self::Assign(..) | Self::MoveCamera(..) | Self::SetMacro { .. })
    }

    fn subjects(&self, pipeline: &Pipeline) -> Vec<Subject> {
        let control = |index: usize| Subject::Control(pipeline.controls[index].slot.clone());
        match self {
            Self::Set(slot, _) | Self::Assign(slot, _) | Self::Reset(slot) => vec![Subject::Control(slot.clone())],
            Self::AddKey(slot) | Self::RemoveKey(slot, _) => vec![Subject::Control(slot.clone())],
            Self::MoveCamera(..) | Self::ResetCamera | Self::KeyView => {
                pipeline.main_camera().into_iter().flat_map(|rig| rig.controls).flatten().map(control).collect()
            }
            Self::RecallSnapshot(_) => (0..pipeline.controls.len()).map(control).collect(),
            Self::TakeSnapshot(name) | Self::SetSnapshot(name, _) => vec![Subject::Snapshot(name.clone())],
            Self::SetSource(slot, _) | Self::ResetSource(slot) => vec![Subject::Source(slot.clone())],
            Self::SetMacro { pass, name, .. } | Self::ResetMacro { pass, name } => {
                vec![Subject::Macro { pass: pass.clone(), name: name.clone() }]
            }
            _ => Vec::new(),
        }
    }
}

impl Parameters {
    /// The commands that would make it as it is now. There are none for a control that is gone.
    fn restoring(&self, subject: &Subject, pipeline: &Pipeline) -> Vec<Command> {
        let choices = self.tuning.choices();
        match subject.clone() {
            Subject::Control(slot) => {
                let Ok(control) = control_at(&slot, Some(pipeline)) else { return Vec::new() };
                let held = self.tuning.held(control).map(|value| Command::Set(slot.clone(), value.clone()));
                std::iter::once(Command::Assign(slot, self.tuning.animated(control))).chain(held).collect()
            }
            Subject::Source(slot) => vec![match choices.sources.get(&slot) {
                Some(chosen) => Command::SetSource(slot, chosen.setting.clone()),
                None => Command::ResetSource(slot),
            }],
            Subject::Macro { pass, name } => vec![match choices.macros.get(&(pass.clone(), name.clone())) {
                Some(define) => Command::SetMacro { pass, name, define: define.clone() },
                None => Command::ResetMacro { pass, name },
            }],
            Subject::Snapshot(name) => {
                let snapshot = self.tuning.snapshots(pipeline).get(name.as_str()).copied().cloned();
                vec![Command::SetSnapshot(name, snapshot)]
            }
        }
    }

    fn step_restoring(&self, subjects: impl IntoIterator<Item = Subject>, pipeline: &Pipeline) -> Step {
        subjects.into_iter().map(|subject| (subject.clone(), self.restoring(&subject, pipeline))).collect()
    }

    /// Call before a command, and give the result to [`Self::remember`] after it.
    pub(super) fn before(&self, command: &Command, pipeline: &Pipeline) -> Step {
        self.step_restoring(command.subjects(pipeline), pipeline)
    }

    fn changed_since(&self, mut before: Step, pipeline: &Pipeline) -> Step {
        before.retain(|subject, commands| *commands != self.restoring(subject, pipeline));
        before
    }

    pub(super) fn remember(&mut self, before: Step, stands_alone: bool, pipeline: &Pipeline) {
        let step = self.changed_since(before, pipeline);
        if !step.is_empty() {
            self.history.add(step, stands_alone);
        }
    }

    /// Runs a step's commands, and returns the step that takes them back. It is empty if they changed nothing, as
    /// when their uniform is gone.
    fn run(&mut self, step: Step, pipeline: &Pipeline) -> Step {
        self.history.end_step();
        let before = self.step_restoring(step.keys().cloned(), pipeline);
        for command in step.into_values().flatten() {
            let _ = self.execute(command, Some(pipeline));
        }
        self.changed_since(before, pipeline)
    }

    pub(super) fn undo(&mut self, pipeline: &Pipeline) -> Result<(), String> {
        while let Some(step) = self.history.done.pop_back() {
            let opposite = self.run(step, pipeline);
            if !opposite.is_empty() {
                self.history.undone.push(opposite);
                return Ok(());
            }
        }
        Err("Nothing to undo".into())
    }

    pub(super) fn redo(&mut self, pipeline: &Pipeline) -> Result<(), String> {
        while let Some(step) = self.history.undone.pop() {
            let opposite = self.run(step, pipeline);
            if !opposite.is_empty() {
                self.history.done.push_back(opposite);
                return Ok(());
            }
        }
        Err("Nothing to redo".into())
    }
}
