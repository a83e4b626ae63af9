//! Explains a save that changes a uniform's value in a place that another overrides.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{Basis, ProjectPaths, Spanned, UniformValue, Value};
use crate::render::{Control, Pipeline};

/// The uniforms of which an imported file now says something else.
fn changed_imports<'a>(before: &Basis, now: &'a Basis) -> HashMap<&'a str, &'a UniformValue> {
    let Some((before, now)) = before.imported.as_ref().zip(now.imported.as_ref()) else { return HashMap::new() };
    let is_changed = |name: &Spanned<String>, now: &UniformValue| match before.project.uniforms.get(name) {
        Some(before) => before.numbers() != now.numbers() || before.name() != now.name(),
        None => true,
    };
    let changed = now.project.uniforms.iter().filter(|(name, value)| is_changed(name, value));
    changed.map(|(name, value)| (name.as_str(), value)).collect()
}

/// A note for each such uniform, at the value that wins.
pub fn notes(project_paths: &ProjectPaths, before: (&Pipeline, &Basis), now: (&Pipeline, &Basis)) -> Vec<Diagnostic> {
    let earlier: HashMap<_, _> = before.0.controls.iter().map(|control| (&control.slot, control)).collect();
    let imports = changed_imports(before.1, now.1);
    let project = crate::files::tidy(&project_paths.project);
    let note = |control: &Control| {
        let then = earlier.get(&control.slot)?;
        let winner = control.precedence.winner.as_ref()?;
        // The earlier winner is not new, though Ctrl+S has just put another value above it.
        let is_new = |value: &Value| {
            *value != control.base && *value != then.base && !then.precedence.overridden.contains(value)
        };
        let is_unused = |imported: &&UniformValue| imported.numbers() != Some(&control.base[..]);
        let overrides_import = imports.get(control.slot.name.as_str()).is_some_and(is_unused)
            && winner.span.as_ref().is_none_or(|span| span.source.path == project);
        if !overrides_import && !control.precedence.overridden.iter().any(is_new) {
            return None;
        }
        let start = format!("the new value of `{}` has no effect, because", control.slot.name);
        Some(match &winner.span {
            Some(span) if span.source.path == project => span.note(format!("{start} the project overrides it here")),
            Some(span) => span.note(format!("{start} this one overrides it")),
            None => Diagnostic::new(Severity::Note, format!("{start} `--set` overrides it")),
        })
    };
    now.0.controls.iter().filter_map(note).collect()
}
