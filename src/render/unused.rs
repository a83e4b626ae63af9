//! Tells a misspelt name from a uniform that is only optimised out or commented out.

use std::collections::{BTreeSet, HashSet};

use super::bind::{Linked, root, unknown_source};
use crate::diagnostic::{Diagnostic, nearest, suggestion};
use crate::glsl::words;
use crate::project::{Builtin, Override, Project, Setting, split_element};

/// The names in some passes.
struct Names<'a> {
    active: BTreeSet<&'a str>,
    /// Variables that are declared as uniforms, if only in a comment.
    declared: HashSet<&'a str>,
    mentioned: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn of(passes: impl Iterator<Item = &'a Linked<'a>> + Clone) -> Self {
        let uniforms = passes.clone().flat_map(|linked| linked.uniforms).map(|uniform| uniform.name.as_str());
        let active: BTreeSet<_> = uniforms.collect();
        let stages = passes.flat_map(|linked| linked.stages);
        let texts = stages.clone().flat_map(|stage| &stage.sources).map(|source| source.text.as_str());
        let after_keyword = texts.clone().flat_map(|text| text.split("uniform ").skip(1));
        let declared = (after_keyword.filter_map(|rest| rest.split([';', '\n']).next()).flat_map(words))
            .chain(stages.flat_map(|stage| &stage.declarations).map(|declaration| declaration.name.as_str()))
            .chain(active.iter().copied().map(root))
            .collect();
        Self { active, declared, mentioned: texts.flat_map(words).collect() }
    }

    fn declares(&self, name: &str) -> bool {
        self.declared.contains(root(name)) && words(name).all(|word| self.mentioned.contains(word))
    }
}

fn is_active(name: &str, passes: &[Linked]) -> bool {
    let mut active = passes.iter().flat_map(|linked| linked.uniforms);
    active.any(|uniform| uniform.name == name || split_element(&uniform.name).is_some_and(|(array, _)| array == name))
}

/// An error for each `--set` that can have no effect on any version of these shaders.
pub fn check_overrides(overrides: &[Override], passes: &[Linked]) -> Vec<Diagnostic> {
    let check = |Override { slot, .. }: &Override| {
        let chosen = passes.iter().filter(|linked| slot.pass.as_ref().is_none_or(|name| *name == linked.pass.name));
        if let Some(name) = slot.pass.as_ref().filter(|_| chosen.clone().next().is_none()) {
            let known: Vec<_> = passes.iter().map(|linked| linked.pass.name.as_str()).collect();
            return Some(format!("there is no pass named `{name}`{}", suggestion(name, &known)));
        }
        let (name, names) = (&slot.name, Names::of(chosen.clone()));
        let declarations = chosen.flat_map(|linked| linked.stages).flat_map(|stage| &stage.declarations);
        let beyond = split_element(name).and_then(|(array, index)| {
            let length = declarations
                .filter(|found| found.name == array)
                .map(|found| found.length.unwrap_or(usize::MAX))
                .max()?;
            (index >= length).then(|| format!("`{array}` has {length} elements, so there is no `{name}`"))
        });
        let known: Vec<_> = names.active.iter().copied().collect();
        let member = known.iter().find(|known| {
            known.strip_prefix(name.as_str()).is_some_and(|rest| rest.contains('.') && rest.starts_with(['.', '[']))
        });
        beyond.or_else(|| member.map(|member| format!("`{name}` is set member by member, as in `{member}`"))).or_else(
            || {
                (!names.declares(name))
                    .then(|| format!("no shader declares a uniform named `{name}`{}", suggestion(name, &known)))
            },
        )
    };
    overrides.iter().filter_map(check).map(|message| Diagnostic::error(format!("--set: {message}"))).collect()
}

/// Faults in the project's entries for uniforms that are not active. Their values are never errors.
pub fn check_entries(project: &Project, passes: &[Linked]) -> Vec<Diagnostic> {
    let mut names = None;
    let mut found = Vec::new();
    let tables = passes.iter().map(|linked| &linked.pass.uniforms).chain([&project.uniforms]);
    for (name, entry) in tables.flat_map(|table| &table.0).filter(|(name, _)| !is_active(name, passes)) {
        let Some(span) = &entry.span else { continue };
        if let Setting::Name(source) = &entry.setting
            && Builtin::named(source).is_none()
        {
            found.push(span.error(unknown_source(source)));
        }
        let names = names.get_or_insert_with(|| Names::of(passes.iter()));
        if !names.declares(name)
            && let Some(near) =
                nearest(name, names.active.iter().copied().filter(|near| !project.uniforms.0.contains_key(*near)))
        {
            found.push(span.warning(format!("no shader declares `{name}`; did you mean `{near}`?")));
        }
    }
    found
}
