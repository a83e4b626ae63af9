//! Undo and redo. A step is the list of commands that put back what it changed.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::command::{constant_controls, control_at};
use super::{Command, Parameters};
use crate::project::{Animated, Slot};
use crate::render::{Control, Pipeline};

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

#[derive(Default)]
pub struct Step {
    commands: BTreeMap<Subject, Vec<Command>>,
    /// The tuned value that a change of source has dropped. No command can put it back, since its control returns
    /// only with the next build.
    dropped: Option<(Control, Animated)>,
}

impl Step {
    /// Whether all that it changes is missing from this build, like a uniform that is commented out.
    fn is_out_of_reach(&self, pipeline: &Pipeline) -> bool {
        let is_missing =
            |subject: &Subject| matches!(subject, Subject::Control(slot) if control_at(slot, Some(pipeline)).is_err());
        self.commands.keys().all(is_missing)
    }
}

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: VecDeque<Step>,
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
                for (subject, commands) in step.commands {
                    last.commands.entry(subject).or_insert(commands);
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
            Self::RecallSnapshot(_) => {
                let constants = constant_controls(pipeline).into_iter();
                let constants = constants.map(|(_, control)| Subject::Control(control.slot.clone()));
                (0..pipeline.controls.len()).map(control).chain(constants).collect()
            }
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
                let held = self.tuning.held(&control).map(|value| Command::Set(slot.clone(), value.clone()));
                std::iter::once(Command::Assign(slot, self.tuning.animated(&control))).chain(held).collect()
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
        let mut step = Step::default();
        for subject in subjects {
            if let Subject::Source(slot) = &subject
                && let Ok(control) = control_at(slot, Some(pipeline))
                && self.tuning.is_changed(&control)
            {
                let value = self.tuning.animated(&control);
                step.dropped = Some((control.into_owned(), value));
            }
            let commands = self.restoring(&subject, pipeline);
            step.commands.insert(subject, commands);
        }
        step
    }

    /// Call before a command, and give the result to [`Self::remember`] after it.
    pub(super) fn before(&self, command: &Command, pipeline: &Pipeline) -> Step {
        self.step_restoring(command.subjects(pipeline), pipeline)
    }

    fn changed_since(&self, mut before: Step, pipeline: &Pipeline) -> Step {
        before.commands.retain(|subject, commands| *commands != self.restoring(subject, pipeline));
        before
    }

    pub(super) fn remember(&mut self, before: Step, stands_alone: bool, pipeline: &Pipeline) {
        let step = self.changed_since(before, pipeline);
        if !step.commands.is_empty() {
            self.history.add(step, stands_alone);
        }
    }

    /// Runs a step's commands, and returns the step that takes them back, unless they changed nothing.
    fn run(&mut self, step: Step, pipeline: &Pipeline) -> Option<Step> {
        self.history.end_step();
        let before = self.step_restoring(step.commands.keys().cloned(), pipeline);
        for command in step.commands.into_values().flatten() {
            let _ = self.execute(command, Some(pipeline));
        }
        let opposite = self.changed_since(before, pipeline);
        if opposite.commands.is_empty() {
            return None;
        }
        if let Some((control, value)) = step.dropped {
            self.tuning.assign(&control, value);
        }
        Some(opposite)
    }

    /// Runs the last of `steps` that changes anything. One that is out of reach stays, for when its control is back.
    fn run_last(&mut self, steps: &mut VecDeque<Step>, pipeline: &Pipeline) -> Option<Step> {
        loop {
            let last = steps.iter().rposition(|step| !step.is_out_of_reach(pipeline))?;
            if let Some(opposite) = self.run(steps.remove(last)?, pipeline) {
                return Some(opposite);
            }
        }
    }

    pub(super) fn undo(&mut self, pipeline: &Pipeline) -> Result<(), String> {
        let mut done = std::mem::take(&mut self.history.done);
        let opposite = self.run_last(&mut done, pipeline);
        self.history.done = done;
        self.history.undone.push_back(opposite.ok_or("Nothing to undo")?);
        Ok(())
    }

    pub(super) fn redo(&mut self, pipeline: &Pipeline) -> Result<(), String> {
        let mut undone = std::mem::take(&mut self.history.undone);
        let opposite = self.run_last(&mut undone, pipeline);
        self.history.undone = undone;
        self.history.done.push_back(opposite.ok_or("Nothing to redo")?);
        Ok(())
    }
}
