//! One recording of a run, as stops and the calls that they are in.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Output, TargetStage};
use crate::debug::{Trace, follow_line};
use crate::glsl::instrument::{CallPath, Event, FAILED_ASSERT, Outline, Plan, PointKind, Stepping, StopPoint};
use crate::render::DebugRecording;

/// Orders all that happens in one recording. Between the times of two records there is one more, for what happened
/// unrecorded.
pub type Time = usize;

pub fn time_of_step(step: usize) -> Time {
    2 * step + 2
}

/// A stop, named so that every recording of its path has it.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub path: CallPath,
    pub point: usize,
    /// How often the run had been there before.
    pub visit: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Position {
    #[default]
    Start,
    At(Place),
    End,
}

pub struct Stop {
    /// Its record, as a step of the trace.
    pub step: usize,
    pub path: CallPath,
    pub point: usize,
    /// The stops before and after it in the same call.
    pub previous: Option<usize>,
    pub next: Option<usize>,
    /// The stop whose code made this call.
    pub caller: Option<usize>,
    pub depth: usize,
    /// False for the later statements of a line, which a step goes past.
    pub starts_line: bool,
}

pub struct Run {
    pub trace: Trace,
    pub plan: Plan,
    pub stops: Vec<Stop>,
    /// The stops at each path and point.
    visits: HashMap<(CallPath, usize), Vec<usize>>,
    /// The steps that are no stops: prints, asserts, triggers and a discard.
    pub events: Vec<usize>,
    /// Each step that tells of a failed check, with the stop whose code was running then.
    pub failed_checks: Vec<(usize, usize)>,
}

impl Run {
    /// `None` unless it was recorded for a focus.
    pub fn new(recording: Arc<DebugRecording>, plan: Plan) -> Option<Self> {
        let trace = Trace::new(recording.clone());
        let outline = &recording.code.stepping.as_ref()?.outline;
        let mut run = Self {
            trace,
            plan,
            stops: Vec::new(),
            visits: HashMap::new(),
            events: Vec::new(),
            failed_checks: Vec::new(),
        };
        // The latest stop of each call that is under way.
        let mut open: Vec<usize> = Vec::new();
        for step in 0..run.trace.steps.len() {
            if let (Some(_), Some(&stop)) = (run.trace.fault(step), open.last()) {
                run.failed_checks.push((step, stop));
            }
            let Event::Stop { path, point } = run.trace.site(step).event else {
                run.events.push(step);
                continue;
            };
            let index = run.stops.len();
            let previous = open.pop_if(|&mut latest| run.stops[latest].path == path);
            let here = &outline.points[point];
            let mut starts_line = here.kind != PointKind::Return;
            if let Some(previous) = previous {
                let before = &mut run.stops[previous];
                let spot = &outline.points[before.point].spot;
                let is_same_line = spot.line == here.spot.line && spot.source.path == here.spot.source.path;
                starts_line &= !is_same_line || point <= before.point;
                before.next = Some(index);
            }
            let (caller, depth) = (open.last().copied(), open.len());
            run.stops.push(Stop { step, path, point, previous, next: None, caller, depth, starts_line });
            run.visits.entry((path, point)).or_default().push(index);
            if here.kind == PointKind::Statement {
                open.push(index);
            }
        }
        Some(run)
    }

    pub fn stepping(&self) -> &Stepping {
        self.trace.recording.code.stepping.as_ref().expect("`new` has checked it")
    }

    pub fn outline(&self) -> &Outline {
        &self.stepping().outline
    }

    pub fn point(&self, stop: usize) -> &StopPoint {
        &self.outline().points[self.stops[stop].point]
    }

    pub fn visits(&self, path: CallPath, point: usize) -> &[usize] {
        self.visits.get(&(path, point)).map_or(&[], Vec::as_slice)
    }

    pub fn place(&self, stop: usize) -> Place {
        let Stop { path, point, .. } = self.stops[stop];
        Place { path, point, visit: self.visits(path, point).partition_point(|&other| other < stop) }
    }

    /// If this run gets there fewer times than the earlier one did, it gives the last visit.
    pub fn find(&self, position: Position) -> Option<usize> {
        let Position::At(place) = position else { return None };
        let visits = self.visits(place.path, place.point);
        visits.get(place.visit).or(visits.last()).copied()
    }

    pub fn time(&self, stop: usize) -> Time {
        time_of_step(self.stops[stop].step)
    }

    pub fn time_of(&self, position: Position) -> Time {
        match self.find(position) {
            Some(stop) => self.time(stop),
            None if position == Position::End => Time::MAX,
            None => 0,
        }
    }

    /// The stop itself, and then those of its callers.
    pub fn stack(&self, stop: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(stop), |&stop| self.stops[stop].caller)
    }

    /// The stop itself, and then those before it in the same call.
    pub fn back_from(&self, stop: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(stop), |&stop| self.stops[stop].previous)
    }

    /// Those that start a line, and the stop itself, in order.
    pub fn stops_of_call(&self, stop: usize) -> Vec<usize> {
        let all = std::iter::successors(self.back_from(stop).last(), |&stop| self.stops[stop].next);
        all.filter(|&other| other == stop || self.stops[other].starts_line).collect()
    }

    /// The paths that a stop's code may call.
    pub fn calls(&self, stop: usize) -> impl Iterator<Item = CallPath> {
        self.outline().called_at(self.stops[stop].path, self.stops[stop].point)
    }

    pub fn unrecorded_calls(&self, stop: usize) -> impl Iterator<Item = CallPath> {
        self.calls(stop).filter(|callee| !self.plan.recorded.contains(callee))
    }

    /// What the run itself has to say in this time.
    pub fn printed(&self, times: Range<Time>) -> Vec<(Time, Output)> {
        let mut lines = Vec::new();
        for &step in self.events.iter().filter(|&&step| times.contains(&time_of_step(step))) {
            let site = self.trace.site(step);
            let text = match site.event {
                Event::Discard => Some("the fragment is discarded".into()),
                Event::Assert => self.failed_assert(step).map(Into::into),
                _ => self.trace.printed(step),
            };
            lines.extend(text.map(|text| (time_of_step(step), Output { spot: Some(site.spot.clone()), text })));
        }
        if self.trace.recording.is_cut && times.end == Time::MAX && !times.is_empty() {
            let text = "the run goes on, but there is no room to record more of it".into();
            lines.push((Time::MAX, Output { spot: None, text }));
        }
        lines
    }

    /// The message, if this step is an `assert` that failed.
    pub fn failed_assert(&self, step: usize) -> Option<&'static str> {
        let site = self.trace.site(step);
        let check = self.trace.fault(step)?;
        (site.event == Event::Assert && check.fault == FAILED_ASSERT).then_some(check.fault)
    }
}

impl Place {
    /// The same place in a shader that may have been edited: the same chain of calls, and the line that it moved to.
    pub fn follow(self, old: &TargetStage, new: &TargetStage) -> Option<Self> {
        let spot = &old.outline.points[self.point].spot;
        let source = new.stage.sources.iter().find(|source| source.path == spot.source.path)?;
        if old.stage.text == new.stage.text {
            return Some(self);
        }
        let mut path = 0;
        for pair in old.outline.route(self.path).windows(2) {
            let name = &old.outline.functions[pair[1].1].name;
            let calls_of = |outline: &Outline, caller: CallPath| -> Vec<CallPath> {
                let calls = outline.functions[outline.function_at(caller)].calls.iter();
                let calls = calls.filter(|call| outline.functions[call.callee].name == *name);
                calls.map(|call| caller + call.offset).collect()
            };
            let nth = calls_of(&old.outline, pair[0].0).iter().position(|&call| call == pair[1].0)?;
            let calls = calls_of(&new.outline, path);
            path = *calls.get(nth).or(calls.last())?;
        }
        let line = follow_line(&spot.source.text, &source.text, spot.line);
        let point = *new.outline.points_at(&new.stage, &source.path, line).ok()?.first()?;
        (new.outline.points[point].function == new.outline.function_at(path)).then_some(Self { path, point, ..self })
    }
}
