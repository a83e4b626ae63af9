//! Where a step or a run stops, or what must be recorded to find that out.

use super::faults::{self, FaultKind, FaultStops};
use super::run::{Position, Run, Time};
use super::{DebugSession, StopReason};
use crate::glsl::instrument::{CallPath, Checks};

/// How many recordings a move may spend on calls that may hide a NaN. A harmless `pow` can be in hundreds of them.
const MOST_SEARCHES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    In,
    Over,
    Out,
    /// To a breakpoint, or else the end.
    Run,
}

#[derive(Clone, PartialEq)]
pub enum Motion {
    Enter,
    /// To the position of an earlier run.
    Resume,
    /// Only the recording changes.
    Stay,
    /// It tries few checks first, as they cost compile time in every function.
    FindFault(Checks),
    Go(StepKind, bool),
}

pub enum Outcome {
    Stops(usize, StopReason),
    Ends,
    Stays,
    Instead(Motion),
    /// A recording with these paths too.
    Needs(Vec<CallPath>),
}

/// A breakpoint's hit or a fault, which ends any move that passes it.
pub struct Interruption {
    pub time: Time,
    pub outcome: Outcome,
}

impl DebugSession {
    pub(super) fn outcome(&self, run: &Run, motion: &Motion) -> Outcome {
        match motion {
            Motion::Stay => Outcome::Stays,
            Motion::Enter => {
                // A function that sets a global variable runs first, but it is not the entry.
                let entry = run.stops.iter().rposition(|stop| stop.depth == 0 && stop.previous.is_none());
                entry.map_or(Outcome::Ends, |stop| Outcome::Stops(stop, StopReason::Entry))
            }
            Motion::Resume => match run.find(self.position) {
                Some(stop) => Outcome::Stops(stop, StopReason::Step),
                None => Outcome::Instead(Motion::Enter),
            },
            Motion::FindFault(checks) => find_fault(run, checks),
            Motion::Go(step_kind, forwards) => self.go_outcome(run, *step_kind, *forwards),
        }
    }

    fn go_outcome(&self, run: &Run, step_kind: StepKind, forwards: bool) -> Outcome {
        let (from, now) = (run.find(self.position), run.time_of(self.position));
        if step_kind == StepKind::In
            && let Some(from) = from
            && let needed = calls_passed(run, from, forwards)
            && needed.iter().any(|path| !run.plan.recorded.contains(path))
        {
            return Outcome::Needs(needed);
        }
        let destination = destination(run, self.position, step_kind, forwards);
        let mut interruptions: Vec<_> =
            faults::find(run, self.fault_stops).into_iter().map(|(_, interruption)| interruption).collect();
        if self.fault_stops.not_finite && self.recordings_of_move <= MOST_SEARCHES {
            interruptions.extend(faults::suspect_calls(run));
        }
        interruptions.extend(self.breakpoints.interruptions(run));
        let end = destination.map(|stop| run.time(stop));
        let interruptions = interruptions.into_iter();
        let first = if forwards {
            let is_passed = |time: Time| time > now && end.is_none_or(|end| time <= end);
            interruptions.filter(|found| is_passed(found.time)).min_by_key(|found| found.time)
        } else {
            let is_passed = |time: Time| time < now && end.is_none_or(|end| time >= end);
            interruptions.filter(|found| is_passed(found.time)).min_by_key(|found| std::cmp::Reverse(found.time))
        };
        match (first, destination) {
            (Some(interruption), _) => interruption.outcome,
            (None, Some(stop)) => Outcome::Stops(stop, StopReason::Step),
            (None, None) if forwards => Outcome::Ends,
            (None, None) => Outcome::Instead(Motion::Enter),
        }
    }
}

/// Where a step ends if nothing interrupts it. A step that leaves its call stops at once in the caller.
fn destination(run: &Run, position: Position, step_kind: StepKind, forwards: bool) -> Option<usize> {
    let from = run.find(position);
    let depth = from.map_or(0, |stop| run.stops[stop].depth);
    let ends_step = |&stop: &usize| {
        let stop = &run.stops[stop];
        match step_kind {
            StepKind::In => stop.depth < depth || stop.starts_line && stop.depth <= depth + 1,
            StepKind::Over => stop.depth < depth || stop.starts_line && stop.depth == depth,
            StepKind::Out => stop.depth < depth,
            StepKind::Run => false,
        }
    };
    match (from, position == Position::End) {
        (Some(from), _) if forwards => (from + 1..run.stops.len()).find(ends_step),
        (Some(from), _) => (0..from).rfind(ends_step),
        (None, false) if forwards => (0..run.stops.len()).find(ends_step),
        (None, true) if !forwards => (0..run.stops.len()).rfind(ends_step),
        (None, _) => None,
    }
}

/// The calls that a step over would pass, and so a step in could enter.
fn calls_passed(run: &Run, from: usize, forwards: bool) -> Vec<CallPath> {
    let here = &run.stops[from];
    let mut passed = Vec::new();
    let mut stop = if forwards { Some(from) } else { here.previous };
    while let Some(current) = stop {
        if forwards && current != from && run.stops[current].starts_line {
            break;
        }
        passed.push(current);
        if !forwards && run.stops[current].starts_line {
            break;
        }
        stop = if forwards { run.stops[current].next } else { run.stops[current].previous };
    }
    // On leaving this call, the caller's statement may make another.
    if stop.is_none() {
        passed.extend(here.caller);
    }
    passed.into_iter().flat_map(|stop| run.calls(stop)).collect()
}

fn find_fault(run: &Run, checks: &Checks) -> Outcome {
    let mut found = faults::find(run, FaultStops::ALL);
    if matches!(checks, Checks::Line(..)) {
        found.retain(|(kind, _)| matches!(kind, FaultKind::Undefined | FaultKind::Assert));
        // The line's own checks come before an assert elsewhere.
        if found.iter().any(|(kind, _)| *kind == FaultKind::Undefined) {
            found.retain(|(kind, _)| *kind == FaultKind::Undefined);
        } else {
            let is_elsewhere = |stop: usize| !checks.cover(&run.point(stop).spot);
            found.retain(|(_, fault)| !matches!(fault.outcome, Outcome::Stops(stop, _) if is_elsewhere(stop)));
        }
    }
    match (found.into_iter().min_by_key(|(kind, fault)| (*kind, fault.time)), checks) {
        (Some((_, fault)), _) => fault.outcome,
        (None, Checks::Line(..)) => Outcome::Instead(Motion::FindFault(Checks::None)),
        (None, Checks::None) => Outcome::Instead(Motion::FindFault(Checks::All)),
        (None, Checks::All) => Outcome::Instead(Motion::Enter),
    }
}
