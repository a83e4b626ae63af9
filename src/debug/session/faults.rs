//! Finds the statements that cause a run's faults. One that comes out of an unrecorded call asks for that call.

use std::collections::HashMap;

use super::StopReason;
use super::motion::{Interruption, Outcome};
use super::run::{Run, time_of_step};
use crate::debug::{brief, numbers};

/// Which faults stop a run, as a breakpoint does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FaultStops {
    /// A statement makes a NaN or an infinity out of finite values.
    pub not_finite: bool,
    pub undefined: bool,
    pub assert: bool,
}

impl FaultStops {
    pub const ALL: Self = Self { not_finite: true, undefined: true, assert: true };
}

/// The most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Assert,
    Nan,
    Infinity,
    Undefined,
}

pub fn find(run: &Run, stops: FaultStops) -> Vec<(FaultKind, Interruption)> {
    let mut found = Vec::new();
    for &(step, stop) in &run.failed_checks {
        let kind = if run.failed_assert(step).is_some() { FaultKind::Assert } else { FaultKind::Undefined };
        let is_wanted = if kind == FaultKind::Assert { stops.assert } else { stops.undefined };
        if is_wanted {
            found.extend(failed_check(run, step, stop).map(|interruption| (kind, interruption)));
        }
    }
    if stops.not_finite {
        found.extend(origins(run, f64::is_nan).into_iter().map(|origin| (FaultKind::Nan, origin)));
        found.extend(origins(run, f64::is_infinite).into_iter().map(|origin| (FaultKind::Infinity, origin)));
    }
    found
}

/// Asks for the unrecorded calls in which a check fails. A NaN that one makes may never reach its caller.
pub fn suspect_calls(run: &Run) -> impl Iterator<Item = Interruption> {
    let checks = run.failed_checks.iter().filter(|&&(step, _)| run.failed_assert(step).is_none());
    let failures = checks.filter_map(|&(step, stop)| failed_check(run, step, stop));
    failures.filter(|failure| matches!(failure.outcome, Outcome::Needs(_)))
}

/// `step` tells of the check, which failed while the code of `stop` ran.
fn failed_check(run: &Run, step: usize, stop: usize) -> Option<Interruption> {
    let index = run.trace.check_index(step)?;
    let check = run.trace.fault(step)?;
    if let Some(&Some(function)) = run.stepping().unrecorded_checks.get(index) {
        let first_copies = run.unrecorded_calls(stop).filter_map(|call| run.outline().paths_to(function, call).next());
        let needed: Vec<_> = first_copies.collect();
        if !needed.is_empty() {
            return Some(Interruption { time: time_of_step(step) - 1, outcome: Outcome::Needs(needed) });
        }
    }
    Some(Interruption { time: run.time(stop), outcome: Outcome::Stops(stop, StopReason::Fault(check.fault.into())) })
}

/// The statements that give a variable such a number, though neither their variables nor their calls had one.
fn origins(run: &Run, is_faulty: fn(f64) -> bool) -> Vec<Interruption> {
    let mut found = Vec::new();
    // Each variable that holds such a number, with the stop that recorded it.
    let mut faulty = HashMap::new();
    // The latest stop that was found.
    let mut latest_origin = None;
    for (index, stop) in run.stops.iter().enumerate() {
        let recorded = &run.point(index).changed;
        let words = run.trace.site(stop.step).shape.words();
        if run.trace.words(stop.step).take(words).all(|bits| f32::from_bits(bits).is_finite()) {
            if !faulty.is_empty() {
                recorded.iter().for_each(|variable| _ = faulty.remove(variable));
            }
            continue;
        }
        let holds_fault = |&variable: &usize| {
            run.recorded_value(index, variable).is_some_and(|value| numbers(&value).into_iter().any(is_faulty))
        };
        if let Some(cause) = stop.previous
            && let point = run.point(cause)
            && let Some(&variable) = recorded.intersection(&point.writes).find(|variable| holds_fault(variable))
            && !point.reads.iter().any(|read| faulty.get(read).is_some_and(|&since| since <= cause))
            && latest_origin.is_none_or(|origin| origin <= cause)
        {
            latest_origin = Some(cause);
            let (time, needed): (_, Vec<_>) = (run.time(cause), run.unrecorded_calls(cause).collect());
            if needed.is_empty() {
                let value = run.variable(variable, run.recorded_value(index, variable));
                let reason =
                    StopReason::Fault(format!("this statement makes {} = {}", value.name, brief(&value.value)));
                found.push(Interruption { time, outcome: Outcome::Stops(cause, reason) });
            } else {
                // The cause is the statement or one of its calls, so a move from the statement must look too.
                found.extend(
                    [time, time + 1].map(|time| Interruption { time, outcome: Outcome::Needs(needed.clone()) }),
                );
            }
        }
        for variable in recorded {
            if holds_fault(variable) {
                faulty.entry(*variable).or_insert(index);
            } else {
                faulty.remove(variable);
            }
        }
    }
    found
}
