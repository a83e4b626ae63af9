//! Gives a pipeline's controls the values of a snapshot.

use super::Pipeline;
use crate::diagnostic::{Diagnostic, suggestion};
use crate::project::{Animated, Override, Project, Snapshot, Spanned, Table, split_element};
use crate::render::scene::Control;

impl Control {
    /// Its entry in a snapshot. Passes may have come to agree or disagree about a uniform since that was taken.
    pub fn entry_in<'a>(&self, snapshot: &'a Snapshot) -> Option<(&'a Spanned<String>, &'a Animated)> {
        let mut names = vec![self.slot.stored_name()];
        if self.slot.table.holds_uniforms() {
            names.push(self.slot.name.clone());
            names.extend(self.passes.iter().map(|pass| format!("{pass}:{}", self.slot.name)));
        }
        names.iter().find_map(|name| snapshot.get_key_value(name.as_str()))
    }

    pub fn is_set_by(&self, set: &Override) -> bool {
        let is_in_reach = match &set.slot.table {
            Table::PassUniforms(pass) => self.passes.contains(pass),
            _ => self.slot.table.holds_uniforms(),
        };
        let array = split_element(&self.slot.name).map(|(array, _)| array);
        is_in_reach && (set.slot.name == self.slot.name || Some(set.slot.name.as_str()) == array)
    }
}

impl Pipeline {
    /// Makes the values of the project's snapshot of this name the first ones, but for those that `overrides` give.
    pub fn start_from_snapshot(&mut self, name: &str, project: &Project, overrides: &[Override]) -> Vec<Diagnostic> {
        let Some(snapshot) = project.snapshots.get(name) else {
            let known: Vec<_> = project.snapshots.keys().map(String::as_str).collect();
            let message = format!("--snapshot: there is no snapshot named `{name}`{}", suggestion(name, &known));
            return vec![Diagnostic::error(message)];
        };
        let (mut diagnostics, mut unused) = (Vec::new(), snapshot.clone());
        for control in &mut self.controls {
            let Some((key, animated)) = control.entry_in(snapshot) else { continue };
            unused.remove(key);
            let (kind, count, given) = (control.kind, control.base.len(), animated.components());
            if given != count {
                let message = format!("`{key}` has type {kind}, so its number of components is {count}, not {given}");
                diagnostics.push(project.origin.error(key, message));
            } else if !overrides.iter().any(|set| control.is_set_by(set)) {
                control.base = animated.at(0.0).into_iter().map(|number| Control::nearest(kind, number)).collect();
                control.track = animated.track().cloned();
            }
        }
        let warning = |key| project.origin.span(key).warning(format!("the picture uses no control named `{key}`"));
        diagnostics.extend(unused.keys().map(warning));
        self.untuned = self.controls.iter().map(|control| control.base.clone()).collect();
        self.tracks = Control::tracks(&self.controls);
        diagnostics
    }
}
