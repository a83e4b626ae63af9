//! Breakpoints and log points: where they stop, and when a run hits them. The GPU judges their conditions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::motion::{Interruption, Outcome};
use super::run::{Run, Time, time_of_step};
use super::{Output, StopReason, TargetStage};
use crate::debug::{follow_line, text};
use crate::diagnostic::Source;
use crate::glsl::instrument::{CallPath, Event, Outline, Trigger, ValueShape, expression_type};
use crate::render::Pipeline;

/// A text that is empty does not apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breakpoint {
    pub line: usize,
    /// A GLSL expression.
    pub condition: String,
    /// Which hits count, among those at which the condition holds: `5`, `>= 5` or `% 2`.
    pub hit_condition: String,
    /// It is printed instead of stopping. Expressions in braces give their values.
    pub log_message: String,
}

pub struct Resolved {
    source: PathBuf,
    line: usize,
    pub trigger: Trigger,
    hit_rule: HitRule,
    /// For a log point, the text around its values.
    message: Option<Vec<String>>,
}

/// A test of a hit's number, from 1, and its operand.
#[derive(Clone, Copy)]
struct HitRule(HitTest, usize);

type HitTest = fn(usize, usize) -> bool;

struct Hit {
    time: Time,
    /// Its stop, or else its path, which is not recorded.
    stop: Result<usize, CallPath>,
    /// The trigger's record, if it has one.
    step: Option<usize>,
}

#[derive(Default)]
pub struct Breakpoints {
    given: BTreeMap<PathBuf, Vec<Breakpoint>>,
    /// The texts in which their lines are counted.
    sources: HashMap<PathBuf, Arc<Source>>,
    /// Those that can stop the shader that is being debugged.
    resolved: Vec<Resolved>,
}

impl HitRule {
    fn parse(text: &str) -> Result<Self, String> {
        let tests: [(&str, HitTest); 8] = [
            (">=", |hit, count| hit >= count),
            ("<=", |hit, count| hit <= count),
            ("==", |hit, count| hit == count),
            ("=", |hit, count| hit == count),
            (">", |hit, count| hit > count),
            ("<", |hit, count| hit < count),
            ("%", |hit, count| hit.is_multiple_of(count)),
            ("", |hit, count| hit == count),
        ];
        let written = if text.trim().is_empty() { ">= 1" } else { text.trim() };
        let rule = |(sign, test): (&str, HitTest)| Some(Self(test, written.strip_prefix(sign)?.trim().parse().ok()?));
        tests.into_iter().find_map(rule).ok_or_else(|| format!("`{written}` is no hit count; write 5, >= 5 or % 5"))
    }
}

/// A log message's plain pieces, and the expressions between them.
fn split_message(message: &str) -> Result<(Vec<String>, Vec<String>), String> {
    let (mut pieces, mut expressions, mut rest) = (Vec::new(), Vec::new(), message);
    while let Some((piece, after)) = rest.split_once('{') {
        let (expression, after) = after.split_once('}').ok_or("a `{` in the message is never closed")?;
        pieces.push(piece.to_owned());
        expressions.push(expression.to_owned());
        rest = after;
    }
    pieces.push(rest.to_owned());
    Ok((pieces, expressions))
}

impl Breakpoint {
    pub(super) fn resolve(&self, source: &Path, target: &TargetStage) -> Result<Resolved, String> {
        let TargetStage { stage, outline, .. } = target;
        let hit_rule = HitRule::parse(&self.hit_condition)?;
        let (pieces, values) = split_message(&self.log_message)?;
        let condition = self.condition.trim().to_owned();
        let check = |point: usize| {
            if !condition.is_empty() {
                let kind = expression_type(stage, outline, point, &condition)?;
                if !kind.numeric().is_some_and(|kind| kind.is_scalar()) {
                    return Err(format!("a condition must be a `bool`, and `{condition}` is a `{kind}`"));
                }
            }
            values.iter().try_for_each(|value| expression_type(stage, outline, point, value).map(drop))?;
            Ok(point)
        };
        let mut points = outline.points_at(stage, source, self.line)?;
        // On a loop's line, a condition, a count or a message is meant for each iteration.
        if *self != (Self { line: self.line, ..Self::default() }) {
            points.sort_by_key(|&point| Reverse(outline.points[point].loop_depth));
        }
        // A line's variables need not be in scope at all of its points.
        let mut found = Err(String::new());
        for point in points {
            found = found.or_else(|_| check(point));
        }
        let trigger = Trigger { point: found?, condition, values };
        let message = (!self.log_message.is_empty()).then_some(pieces);
        Ok(Resolved { source: source.into(), line: self.line, trigger, hit_rule, message })
    }
}

impl Resolved {
    /// A plain breakpoint needs none where every copy of its function is recorded.
    fn needs_trigger(&self, outline: &Outline, recorded: &BTreeSet<CallPath>) -> bool {
        let mut copies = outline.paths_to(outline.points[self.trigger.point].function, 0);
        !self.trigger.condition.is_empty()
            || !self.trigger.values.is_empty()
            || copies.any(|path| !recorded.contains(&path))
    }

    fn is_reported_by(&self, run: &Run) -> bool {
        run.plan.triggers.contains(&self.trigger) || !self.needs_trigger(run.outline(), &run.plan.recorded)
    }

    /// Those that its hit count lets through, in order.
    fn hits(&self, run: &Run) -> Vec<Hit> {
        let mut hits = Vec::new();
        match run.plan.triggers.iter().position(|trigger| *trigger == self.trigger) {
            Some(index) => {
                for &step in run.events.iter().filter(|&&step| run.trace.site(step).event == Event::Trigger(index)) {
                    let path = run.trace.words(step).next().unwrap_or(0);
                    let visits = run.visits(path, self.trigger.point);
                    let stop = visits[..visits.partition_point(|&stop| run.stops[stop].step < step)].last().copied();
                    let time = stop.map_or(time_of_step(step), |stop| run.time(stop));
                    hits.push(Hit { time, stop: stop.ok_or(path), step: Some(step) });
                }
            }
            None => {
                let stops = (0..run.stops.len()).filter(|&stop| run.stops[stop].point == self.trigger.point);
                hits.extend(stops.map(|stop| Hit { time: run.time(stop), stop: Ok(stop), step: None }));
            }
        }
        let HitRule(test, count) = self.hit_rule;
        (1..).zip(hits).filter(|(number, _)| test(*number, count)).map(|(_, hit)| hit).collect()
    }
}

/// The values in a trigger's record, as text.
fn logged_values(run: &Run, step: usize) -> Vec<String> {
    let ValueShape::Struct(members) = &run.trace.site(step).shape else { return Vec::new() };
    let mut words = run.trace.words(step).skip(1);
    members.iter().skip(1).map(|(_, shape)| text(&shape.read(&mut words))).collect()
}

impl Breakpoints {
    pub fn set(&mut self, source: &Path, breakpoints: Vec<Breakpoint>) {
        self.given.insert(source.into(), breakpoints);
    }

    pub fn of(&self, source: &Path) -> &[Breakpoint] {
        self.given.get(source).map_or(&[], Vec::as_slice)
    }

    pub fn follow_edits(&mut self, pipeline: &Pipeline) {
        for new in pipeline.all_sources() {
            let old = self.sources.insert(new.path.clone(), new.clone()).filter(|old| old.text != new.text);
            if let Some((old, breakpoints)) = old.zip(self.given.get_mut(&new.path)) {
                for breakpoint in breakpoints {
                    breakpoint.line = follow_line(&old.text, &new.text, breakpoint.line);
                }
            }
        }
    }

    pub(super) fn resolve(&mut self, target: &TargetStage) {
        let all = self.given.iter().flat_map(|(source, all)| all.iter().map(move |breakpoint| (source, breakpoint)));
        self.resolved = all.filter_map(|(source, breakpoint)| breakpoint.resolve(source, target).ok()).collect();
    }

    /// All but the log points.
    pub fn stopping(&self) -> impl Iterator<Item = &Resolved> {
        self.resolved.iter().filter(|breakpoint| breakpoint.message.is_none())
    }

    pub fn stopping_functions(&self, outline: &Outline) -> impl Iterator<Item = usize> {
        self.stopping().map(|breakpoint| outline.points[breakpoint.trigger.point].function)
    }

    pub fn triggers(&self, outline: &Outline, recorded: &BTreeSet<CallPath>) -> Vec<Trigger> {
        let needing = self.resolved.iter().filter(|breakpoint| breakpoint.needs_trigger(outline, recorded));
        needing.map(|breakpoint| breakpoint.trigger.clone()).collect()
    }

    pub fn are_reported_by(&self, run: &Run) -> bool {
        self.resolved.iter().all(|breakpoint| breakpoint.is_reported_by(run))
    }

    pub fn unreached(&self, run: &Run) -> Vec<(PathBuf, usize)> {
        let unreached = self.resolved.iter().filter(|known| known.is_reported_by(run) && known.hits(run).is_empty());
        unreached.map(|breakpoint| (breakpoint.source.clone(), breakpoint.line)).collect()
    }

    pub fn interruptions(&self, run: &Run) -> Vec<Interruption> {
        let interruption = |hit: Hit| {
            let outcome = match hit.stop {
                Ok(stop) => Outcome::Stops(stop, StopReason::Breakpoint),
                Err(path) => Outcome::Needs(vec![path]),
            };
            Interruption { time: hit.time, outcome }
        };
        self.stopping().flat_map(|breakpoint| breakpoint.hits(run)).map(interruption).collect()
    }

    pub fn logged(&self, run: &Run, times: Range<Time>) -> Vec<(Time, Output)> {
        let mut lines = Vec::new();
        for breakpoint in self.resolved.iter().filter(|breakpoint| breakpoint.is_reported_by(run)) {
            let Some(pieces) = &breakpoint.message else { continue };
            let spot = &run.outline().points[breakpoint.trigger.point].spot;
            for hit in breakpoint.hits(run).into_iter().filter(|hit| times.contains(&hit.time)) {
                let mut values = hit.step.map(|step| logged_values(run, step)).unwrap_or_default().into_iter();
                let text = pieces.iter().map(|piece| piece.clone() + &values.next().unwrap_or_default()).collect();
                lines.push((hit.time, Output { spot: Some(spot.clone()), text }));
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hit_counts_choose_hits() {
        let chosen = |text: &str| {
            let HitRule(test, count) = HitRule::parse(text).ok()?;
            Some((1..=5).filter(|&hit| test(hit, count)).collect::<Vec<_>>())
        };
        let expected = [vec![1, 2, 3, 4, 5], vec![3], vec![3], vec![4, 5], vec![5], vec![1], vec![2, 4], vec![]];
        assert_eq!(["", "3", " == 3", ">=4", "> 4", "<2", "% 2", "%0"].map(chosen), expected.map(Some));
        assert_eq!(["x", ">", "-1"].map(chosen), [None, None, None]);
    }
}
