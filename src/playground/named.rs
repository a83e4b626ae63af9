//! Reads and sets values by the names that scripts and editors use: `uGain`, `blur:uRadius`, `weights`, `main.eye`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::command::check_value;
use super::tuning::as_toml;
use super::{Command, Parameters};
use crate::diagnostic::suggestion;
use crate::glsl::{Scalar, Type};
use crate::input::Inputs;
use crate::project::{Hints, Override, Setting, Value, split_element};
use crate::render::{Control, Pipeline, Request};

/// A uniform's value in the window, as an editor shows it and writes it.
#[derive(Debug, Deserialize, Serialize)]
pub struct LiveValue {
    pub glsl: String,
    pub toml: String,
    /// Whether it is a single control, whose value the shader's source does not give.
    pub is_tuned: bool,
}

fn as_glsl(kind: Type, numbers: &[f64]) -> String {
    let component = |&number: &f64| match kind.scalar {
        Scalar::Bool => (number != 0.0).to_string(),
        Scalar::Int => number.to_string(),
        Scalar::Uint => format!("{number}u"),
        Scalar::Float => format!("{:?}", number as f32),
    };
    let element = |numbers: &[f64]| match numbers {
        [single] => component(single),
        _ => format!("{kind}({})", numbers.iter().map(component).collect::<Vec<_>>().join(", ")),
    };
    let elements: Vec<_> = numbers.chunks(kind.components()).map(element).collect();
    if let [single] = &elements[..] { single.clone() } else { format!("{kind}[]({})", elements.join(", ")) }
}

/// A control that a name stands for, and its index if the name is that of its array.
type Match<'a> = (&'a Control, Option<usize>);

/// Several match if passes have uniforms of one name, or if the name is an array's.
fn controls_named<'a>(typed: &str, pipeline: &'a Pipeline) -> Vec<Match<'a>> {
    if let Some(control) = pipeline.controls.iter().find(|control| control.slot.to_string() == typed)
        && (typed.contains(':') || !control.slot.table.holds_uniforms())
    {
        return vec![(control, None)];
    }
    let (pass, name) = typed.rsplit_once(':').map_or((None, typed), |(pass, name)| (Some(pass), name));
    let mut matches = Vec::new();
    for control in pipeline.controls.iter().filter(|control| control.slot.table.holds_uniforms()) {
        if pass.is_some_and(|pass| !control.passes.iter().any(|own| own == pass)) {
            continue;
        }
        match split_element(&control.slot.name) {
            _ if control.slot.name == name => matches.push((control, None)),
            Some((array, index)) if array == name => matches.push((control, Some(index))),
            _ => {}
        }
    }
    matches.sort_by_key(|(_, index)| *index);
    matches
}

fn unknown(typed: &str, pipeline: &Pipeline) -> String {
    let names: Vec<_> = pipeline.controls.iter().map(|control| control.slot.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    format!("the picture uses no control named `{typed}`{}", suggestion(typed, &names))
}

impl Parameters {
    /// The numbers of a control, or of a uniform that gets its value from a source or an expression.
    pub fn value_named(&self, typed: &str, pipeline: &Arc<Pipeline>, inputs: &Inputs) -> Result<Value, String> {
        let mut matches = controls_named(typed, pipeline);
        if matches.is_empty() {
            let mut sources = pipeline.sources.iter().filter(|source| source.opaque.is_none());
            let source = sources.find(|source| source.slot.name == typed || source.slot.to_string() == typed);
            let values = self.tuning().values(&pipeline.controls).into();
            let tracks = self.tuning().tracks(&pipeline.controls);
            let request = Request { values, tracks, ..Request::untuned(pipeline.clone(), *inputs) };
            return Ok(request.value_of(source.ok_or_else(|| unknown(typed, pipeline))?));
        }
        let value = |(control, _): &Match| self.tuning().value_at(control, inputs.time);
        matches.dedup_by(|later, earlier| later.1 == earlier.1 && value(later) == value(earlier));
        if let Some(pair) = matches.windows(2).find(|pair| pair[0].1 == pair[1].1) {
            let pass = pair[0].0.passes.first().map_or("PASS", String::as_str);
            return Err(format!("`{typed}` differs between passes; name one, as in `{pass}:{typed}`"));
        }
        Ok(matches.iter().flat_map(value).collect())
    }

    pub fn live_value(&self, name: &str, pipeline: &Arc<Pipeline>, inputs: &Inputs) -> Option<LiveValue> {
        let numbers = self.value_named(name, pipeline, inputs).ok()?;
        let (kind, is_tuned) = match controls_named(name, pipeline).first() {
            Some((control, None)) => (
                control.kind,
                self.tuning().track(control).is_none() && (numbers != control.base || control.written.is_some()),
            ),
            Some((element, Some(_))) => (element.kind, false),
            None => (pipeline.sources.iter().find(|source| source.slot.name == name)?.kind, false),
        };
        Some(LiveValue { glsl: as_glsl(kind, &numbers), toml: as_toml(kind, &numbers).to_string(), is_tuned })
    }
}

/// As with `--set`, the numbers must fit the type exactly. If there is no error, each of the commands will work.
pub fn commands_to_set(assignment: &Override, pipeline: &Pipeline) -> Result<Vec<Command>, String> {
    let typed = assignment.slot.to_string();
    let Setting::Control(Hints { value: Some(numbers), .. }) = &assignment.setting else {
        return Err(format!("`{typed}` can be set only to numbers or bools while the window is open"));
    };
    let matches = controls_named(&typed, pipeline);
    if matches.is_empty() {
        if pipeline.sources.iter().any(|source| source.slot.name == assignment.slot.name) {
            return Err(format!("`{typed}` gets its value from shaderpad, and cannot be set"));
        }
        return Err(unknown(&typed, pipeline));
    }
    let mut commands = Vec::new();
    for (control, index) in matches {
        let (kind, count) = (control.kind, control.kind.components());
        let part = match index {
            None => &numbers[..],
            Some(_) if !numbers.len().is_multiple_of(count) => {
                return Err(format!("`{typed}` is an array of {kind}, which takes {count} numbers for each element"));
            }
            Some(index) => match numbers.chunks(count).nth(index) {
                Some(part) => part,
                None => continue,
            },
        };
        check_value(control, part)?;
        let is_rounded = |&&number: &&f64| kind.scalar != Scalar::Float && Control::nearest(kind, number) != number;
        if let Some(number) = part.iter().find(is_rounded) {
            return Err(format!("`{typed}` has type {kind}, which cannot hold {number}"));
        }
        commands.push(Command::Set(control.slot.clone(), part.to_vec()));
    }
    Ok(commands)
}
