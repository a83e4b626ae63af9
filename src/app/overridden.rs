//! Explains a save that changes a uniform's value in a place that another overrides.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Severity};
use crate::project::{Basis, Home, Value};
use crate::render::{Control, Pipeline};

/// The uniforms of which an imported file now says something else.
fn changed_imports(before: &Basis, now: &Basis) -> Vec<String> {
    let Some((before, now)) = before.imported.as_ref().zip(now.imported.as_ref()) else { return Vec::new() };
    if before.text == now.text {
        return Vec::new();
    }
    let value = |entry: &toml::Value| entry.get("value").unwrap_or(entry).clone();
    let earlier = before.uniforms();
    let is_changed = |(name, entry): &(String, toml::Value)| earlier.get(name).map(value) != Some(value(entry));
    now.uniforms().into_iter().filter(is_changed).map(|(name, _)| name).collect()
}

/// A note for each such uniform, at the value that wins.
pub fn notes(home: &Home, before: (&Pipeline, &Basis), now: (&Pipeline, &Basis)) -> Vec<Diagnostic> {
    let earlier: HashMap<_, _> = before.0.controls.iter().map(|control| (&control.slot, control)).collect();
    let imports = changed_imports(before.1, now.1);
    let project = crate::files::tidy(&home.project);
    let note = |control: &Control| {
        let (then, winner) = (earlier.get(&control.slot)?, control.precedence.winner.as_ref()?);
        let is_new = |value: &Value| *value != control.base && !then.precedence.overridden.contains(value);
        let overrides_import =
            imports.contains(&control.slot.name) && winner.span.as_ref().is_none_or(|span| span.source.path == project);
        if then.base != control.base || !overrides_import && !control.precedence.overridden.iter().any(is_new) {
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
