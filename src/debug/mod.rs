//! Turns what instrumented shaders record into steps, images, and places in users' files.

mod faults;
mod number;
mod picture;
mod session;
mod trace;

use std::path::Path;
use std::sync::Arc;

use glam::UVec2;
use serde_json::Value;

use crate::diagnostic::Source;
use crate::render::Pipeline;
pub use faults::{FaultId, FaultMark, LineFault, first_fault};
pub use number::brief;
pub use picture::{Painting, paint};
pub use session::{
    Breakpoint, DebugSession, FaultStops, LineValues, Output, StackFrame, Start, State, StepKind, StopReason, Variable,
    VariableScope, line_values, line_values_goal,
};
pub use trace::{Step, Trace};

/// What users call it: its file, or its name within that.
pub fn title(source: &Source) -> String {
    source.label().map_or_else(|| source.path.file_name().unwrap_or_default().display().to_string(), Into::into)
}

/// The last pass that has code of the user's, or else the last.
pub fn usual_pass(pipeline: &Pipeline) -> usize {
    (0..pipeline.passes.len())
        .rfind(|&pass| !pipeline.sources(pass).is_empty())
        .unwrap_or(pipeline.passes.len().saturating_sub(1))
}

/// The pass's pixel at the same place as this one of the picture.
pub fn pixel_in_pass(pixel: UVec2, picture_size: UVec2, pass_size: UVec2) -> UVec2 {
    ((pixel.as_vec2() + 0.5) / picture_size.as_vec2() * pass_size.as_vec2()).as_uvec2().min(pass_size - 1)
}

/// Which of a pass's sources a typed path means. A JSON file's name means the pass's own code.
pub fn source_named(pipeline: &Pipeline, pass: usize, typed: &str) -> Option<Arc<Source>> {
    let (path, sources) = (crate::files::typed_path(typed), pipeline.sources(pass));
    let real = |path: &Path| path.canonicalize().ok();
    let same = |source: &&Arc<Source>| real(source.file()).is_some_and(|file| Some(file) == real(&path));
    let similar = |source: &&Arc<Source>| source.file().ends_with(&path) || title(source).eq_ignore_ascii_case(typed);
    sources.iter().rfind(same).or_else(|| sources.iter().rfind(similar)).cloned()
}

/// Where a line of `old` is in `new`. One that was edited keeps its place among those that were not.
pub fn follow_line(old: &str, new: &str, line: usize) -> usize {
    let patience = std::time::Duration::from_millis(50);
    let diff = similar::TextDiff::configure().timeout(patience).diff_lines(old, new);
    let Some(change) = diff.ops().iter().find(|change| change.old_range().contains(&line.saturating_sub(1))) else {
        return line;
    };
    let (before, after) = (change.old_range(), change.new_range());
    let offset = line - 1 - before.start;
    if change.tag() == similar::DiffTag::Equal || before.len() == after.len() {
        return after.start + offset + 1;
    }
    let written = old.lines().nth(line - 1).unwrap_or_default();
    let likeness = |text: &str| (strsim::normalized_levenshtein(written, text) * 1000.0) as u32;
    let likest =
        new.lines().enumerate().skip(after.start).take(after.len().min(200)).max_by_key(|(_, text)| likeness(text));
    likest.map_or(after.start, |(index, _)| index) + 1
}

/// A value as GLSL users would write it.
pub fn text(value: &Value) -> String {
    match value {
        Value::Array(parts) => format!("({})", parts.iter().map(text).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            format!(
                "{{{}}}",
                members.iter().map(|(name, member)| format!("{name}: {}", text(member))).collect::<Vec<_>>().join(", ")
            )
        }
        Value::String(word) => word.clone(),
        other => other.to_string(),
    }
}

/// The minimum and the maximum of the finite numbers.
pub fn finite_range(numbers: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    numbers
        .filter(|number| number.is_finite())
        .map(|number| [number; 2])
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// All its numbers in order.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(parts) => parts.iter().flat_map(numbers).collect(),
        Value::Object(members) => members.values().flat_map(numbers).collect(),
        Value::String(word) => word.parse().into_iter().collect(),
        other => other.as_f64().or(other.as_bool().map(f64::from)).into_iter().collect(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_is_followed_through_edits() {
        let old = "a;\nfloat d = 1.0;\nb;\n";
        for (new, line) in
            [("x;\ny;\na;\nfloat d = 1.0;\nb;\n", 4), ("a;\nx;\nfloat d = 2.0;\ny;\nb;\n", 3), ("float d = 1.0;\n", 1)]
        {
            assert_eq!(super::follow_line(old, new, 2), line);
        }
    }
}
