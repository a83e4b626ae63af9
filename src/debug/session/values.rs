//! The values at a stop. Local variables are in the recording of the steps, and the rest are recorded when asked for.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::DebugSession;
use super::motion::Motion;
use super::run::Run;
use crate::debug::{Trace, text};
use crate::glsl::analysis::{DataType, SWIZZLE_SETS, as_written};
use crate::glsl::instrument::{Event, Focus, Goal, Plan, VariableKind, expression_type};
use crate::render::DebugRecording;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VariableScope {
    Locals,
    /// With the outputs, the constants and the buffers.
    Globals,
    Inputs,
    Uniforms,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    /// Null if it has none yet, or is deferred.
    pub value: Value,
    /// Whether it is not recorded, so that its name must be evaluated. A large array is deferred.
    pub is_deferred: bool,
    data_type: DataType,
}

#[derive(Clone, Debug, Default)]
pub struct LineValues {
    /// How often the line runs.
    pub count: usize,
    /// What its last run assigned or returned.
    pub values: Vec<Variable>,
}

/// The recordings of single values that have been asked for in this run.
#[derive(Default)]
pub struct Readings {
    pub wanted: Vec<Focus>,
    known: HashMap<Focus, Result<Vec<Reading>, String>>,
    /// Whether the last recording of steps failed, so that asking again is no use until the next move.
    pub is_failing: bool,
}

/// A name and its value.
type Reading = (String, Value);

impl Readings {
    /// For the first that is wanted.
    pub fn take_in(&mut self, recording: Result<Arc<DebugRecording>, String>) {
        let read = |recording| {
            let trace = Trace::new(recording);
            trace.all(Event::Probe).map(|step| (trace.site(step).name.clone(), trace.value(step))).collect()
        };
        self.known.insert(self.wanted.remove(0), recording.map(read));
    }

    /// `None` until it has been recorded.
    fn get(&mut self, focus: Focus) -> Option<&Result<Vec<Reading>, String>> {
        if !self.known.contains_key(&focus) && !self.wanted.contains(&focus) {
            self.wanted.push(focus.clone());
        }
        self.known.get(&focus)
    }
}

impl Variable {
    fn new(name: &str, data_type: DataType, value: Value) -> Self {
        Self { name: name.into(), type_name: as_written(&data_type.to_string()), value, is_deferred: false, data_type }
    }

    /// A struct's members, an array's elements, a matrix's columns or a vector's components.
    pub fn children(&self) -> Vec<Self> {
        match (&self.data_type, &self.value) {
            (DataType::Struct(definition), Value::Object(members)) => {
                let fields = definition.fields.iter().zip(members);
                fields.map(|(field, (name, value))| Self::new(name, field.data_type.clone(), value.clone())).collect()
            }
            (whole, Value::Array(parts)) => {
                let element = whole.element().map_or(DataType::Unknown, |(element, _)| element);
                let is_vector = whole.numeric().is_some_and(|kind| !kind.is_matrix());
                let name = |index: usize| if is_vector { "xyzw"[index..=index].into() } else { format!("[{index}]") };
                parts
                    .iter()
                    .enumerate()
                    .map(|(index, part)| Self::new(&name(index), element.clone(), part.clone()))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn text(&self) -> String {
        match &self.value {
            Value::Null if self.is_deferred || self.data_type.is_opaque() => self.type_name.clone(),
            Value::Null => "no value yet".into(),
            value => text(value),
        }
    }

    /// The child that `.name` or `[name]` means.
    fn child(&self, name: &str, is_index: bool) -> Option<Self> {
        let mut children = self.children().into_iter();
        match &self.data_type {
            DataType::Struct(_) if !is_index => children.find(|child| child.name == name),
            DataType::Struct(_) => None,
            _ if is_index => children.nth(name.parse().ok()?),
            DataType::Numeric(kind) if !kind.is_matrix() && name.len() == 1 => {
                children.nth(SWIZZLE_SETS.iter().find_map(|set| set.find(name))?)
            }
            _ => None,
        }
    }
}

impl Run {
    /// One of the outline's.
    pub fn variable(&self, index: usize, value: Option<Value>) -> Variable {
        let declared = &self.outline().variables[index];
        let is_deferred = declared.shape.is_none() && !declared.data_type.is_opaque();
        Variable { is_deferred, ..Variable::new(&declared.name, declared.data_type.clone(), value.unwrap_or_default()) }
    }

    /// Its value, if this very stop has recorded it.
    pub fn recorded_value(&self, stop: usize, variable: usize) -> Option<Value> {
        let (changed, variables) = (&self.point(stop).changed, &self.outline().variables);
        let shape = variables[*changed.get(&variable)?].shape.as_ref()?;
        let before = changed.range(..variable).filter_map(|&other| variables[other].shape.as_ref());
        let skipped = before.map(|shape| shape.words()).sum();
        Some(shape.read(&mut self.trace.words(self.stops[stop].step).skip(skipped)))
    }

    /// Where branches join, a variable is recorded even if the branch that ran has not set it.
    fn local(&self, stop: usize, variable: usize) -> Variable {
        let is_set = self.back_from(stop).any(|earlier| {
            let point = self.point(earlier);
            point.given.contains(&variable) || earlier != stop && point.writes.contains(&variable)
        });
        let latest = || self.back_from(stop).find_map(|earlier| self.recorded_value(earlier, variable));
        self.variable(variable, if is_set { latest() } else { None })
    }

    fn global(&self, stop: usize, variable: usize) -> Variable {
        self.variable(variable, (0..=stop).rev().find_map(|earlier| self.recorded_value(earlier, variable)))
    }

    /// Of these stops, which are in order. Values are those that were known by the stop `until`.
    fn lines(&self, source: &Path, stops: impl Iterator<Item = usize>, until: usize) -> BTreeMap<usize, LineValues> {
        // For each line, how often it runs, and for each variable of its last run, the stop that has recorded it.
        let mut lines = BTreeMap::<usize, (usize, Vec<(usize, usize)>)>::new();
        for stop in stops.filter(|&stop| self.point(stop).spot.source.path == source) {
            let (point, starts_line) = (self.point(stop), self.stops[stop].starts_line);
            let (count, assigned) = lines.entry(point.spot.line).or_default();
            *count += usize::from(starts_line);
            let Some(next) = self.stops[stop].next.filter(|&next| next <= until) else { continue };
            let mut recorded = point.writes.intersection(&self.point(next).changed).peekable();
            // A loop's last test records nothing, as its variable is then gone.
            if starts_line && recorded.peek().is_some() {
                assigned.clear();
            }
            for &variable in recorded {
                assigned.retain(|(known, _)| *known != variable);
                assigned.push((variable, next));
            }
        }
        let value = |(variable, stop)| self.variable(variable, self.recorded_value(stop, variable));
        let lines = lines.into_iter().filter(|(_, (count, _))| *count > 0);
        lines
            .map(|(line, (count, all))| (line, LineValues { count, values: all.into_iter().map(value).collect() }))
            .collect()
    }
}

impl DebugSession {
    /// The stop of one of the [stack](Self::stack)'s frames.
    fn frame(&self, frame: usize) -> Option<(&Run, usize)> {
        let (run, stop) = self.stop()?;
        Some((run, run.stack(stop).nth(frame)?))
    }

    /// `None` while it waits for a recording, which it never does for local variables.
    pub fn variables(&mut self, frame: usize, scope: VariableScope) -> Option<Vec<Variable>> {
        let Some((run, stop)) = self.frame(frame) else { return Some(Vec::new()) };
        let kinds: &[_] = match scope {
            VariableScope::Locals => {
                return Some(run.point(stop).locals.iter().map(|&variable| run.local(stop, variable)).collect());
            }
            VariableScope::Globals => &[VariableKind::Global, VariableKind::Memory, VariableKind::Constant],
            VariableScope::Inputs => &[VariableKind::Input],
            VariableScope::Uniforms => &[VariableKind::Uniform],
        };
        let variables = &run.outline().variables;
        let of_kind = |kind| (0..variables.len()).filter(move |&index| variables[index].kind == kind);
        let listed: Vec<_> = kinds.iter().flat_map(|&kind| of_kind(kind)).collect();
        let mut recorded = listed.iter().map(|&index| &variables[index]).filter(|variable| variable.shape.is_some());
        let has_constants = recorded.clone().any(|variable| variable.kind != VariableKind::Global);
        let lacks_globals = !run.plan.follows_globals && recorded.any(|variable| variable.kind == VariableKind::Global);
        let mut constants = Some(Vec::new());
        if has_constants {
            constants = self.readings.get(Focus::Constants).map(|known| known.clone().unwrap_or_default());
        }
        if lacks_globals && !self.readings.is_failing {
            self.follows_globals = true;
            if self.waiting.is_none() {
                self.advance(Motion::Stay, Vec::new());
            }
            return None;
        }
        let constants = constants?;
        let (run, stop) = self.stop()?;
        let variable = |index: usize| {
            let declared = &run.outline().variables[index];
            match declared.kind {
                VariableKind::Global => run.global(stop, index),
                _ => run.variable(
                    index,
                    constants.iter().find(|(name, _)| *name == declared.name).map(|(_, value)| value.clone()),
                ),
            }
        };
        Some(listed.into_iter().map(variable).collect())
    }

    /// The value of a GLSL expression just before a frame's statement. `None` while it waits for a recording.
    pub fn evaluate(&mut self, frame: usize, expression: &str) -> Option<Result<Variable, String>> {
        let expression = expression.trim().trim_end_matches(';');
        let (Some((run, stop)), Some(target)) = (self.frame(frame), &self.target) else {
            return Some(Err("the shader is not stopped".into()));
        };
        if let Some(known) = recorded_part(run, stop, expression) {
            return Some(Ok(Variable { name: expression.into(), ..known }));
        }
        let place = run.place(stop);
        let data_type = match expression_type(&target.stage, &target.outline, place.point, expression) {
            Ok(data_type) => data_type,
            Err(cause) => return Some(Err(cause)),
        };
        let focus = Focus::Expression { path: place.path, point: place.point, text: expression.into() };
        Some(self.readings.get(focus)?.as_ref().map_err(Clone::clone).and_then(|values| {
            let (_, value) = values.get(place.visit).ok_or("the run that evaluates it does not get this far")?;
            Ok(Variable::new(expression, data_type, value.clone()))
        }))
    }

    /// For the calls that are under way: how often each line runs in its call, and what it last did before the stop.
    pub fn lines(&self, source: &Path) -> BTreeMap<usize, LineValues> {
        let Some((run, now)) = self.stop() else { return BTreeMap::new() };
        let of_call = |stop: usize| {
            let stops = std::iter::successors(run.back_from(stop).last(), |&stop| run.stops[stop].next);
            run.lines(source, stops, now)
        };
        run.stack(now).flat_map(of_call).collect()
    }
}

/// The value of an expression such as `hit.place[1]`, if its variable is a recorded local one.
fn recorded_part(run: &Run, stop: usize, expression: &str) -> Option<Variable> {
    let name_end = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
    let (name, mut rest) = expression.split_at(name_end(expression));
    let index = *run.point(stop).locals.iter().find(|&&local| run.outline().variables[local].name == name)?;
    let mut part = Some(run.local(stop, index)).filter(|local| !local.is_deferred)?;
    while !rest.is_empty() {
        let (name, after) = match rest.strip_prefix('.') {
            Some(field) => field.split_at(name_end(field)),
            None => rest.strip_prefix('[')?.split_once(']')?,
        };
        part = part.child(name, rest.starts_with('['))?;
        rest = after;
    }
    Some(part)
}

/// What to record for [`line_values`].
pub fn line_values_goal(source: &Path) -> Goal {
    Goal::Focus(Focus::Lines(source.into()).into())
}

/// The last values of each line. In a large shader, some calls of the most used functions are left out.
pub fn line_values(recording: &Arc<DebugRecording>, source: &Path) -> BTreeMap<usize, LineValues> {
    let run = Run::new(recording.clone(), Plan::default());
    run.map_or_else(BTreeMap::new, |run| run.lines(source, 0..run.stops.len(), usize::MAX))
}
