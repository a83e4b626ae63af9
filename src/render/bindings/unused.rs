//! Tells a misspelt name from a uniform that is only optimised out or commented out.

use std::collections::{BTreeSet, HashSet};

use super::feeds::{BindingScope, LinkedDraw};
use crate::diagnostic::{Diagnostic, nearest, suggestion};
use crate::glsl::words;
use crate::project::{Override, Project, Setting, Table, split_element};
use crate::render::program::root;

/// The names in some draws.
struct Names<'a> {
    active: BTreeSet<&'a str>,
    /// Variables that are declared as uniforms, if only in a comment.
    declared: HashSet<&'a str>,
    mentioned: HashSet<&'a str>,
}

fn active<'a>(draws: impl IntoIterator<Item = &'a LinkedDraw<'a>>) -> impl Iterator<Item = &'a str> {
    draws.into_iter().flat_map(|linked| {
        let blocks = linked.shader.blocks.iter().map(|block| &block.name);
        linked.shader.uniforms.iter().map(|uniform| &uniform.name).chain(blocks).map(String::as_str)
    })
}

impl<'a> Names<'a> {
    fn of(draws: impl Iterator<Item = &'a LinkedDraw<'a>> + Clone) -> Self {
        let active: BTreeSet<_> = active(draws.clone()).collect();
        let stages = draws.flat_map(|linked| linked.stages.iter());
        let texts = stages.clone().flat_map(|stage| &stage.sources).map(|source| source.text.as_str());
        let statements = texts
            .clone()
            .flat_map(|text| text.split("uniform ").skip(1))
            .filter_map(|rest| rest.split([';', '\n', '=']).next());
        // The first word after the keyword is the type.
        let declared = (statements.flat_map(|statement| words(statement).skip(1)))
            .chain(
                stages
                    .clone()
                    .flat_map(|stage| stage.globals())
                    .filter(|global| !global.handles.is_empty() || global.has("uniform"))
                    .flat_map(|block| block.handles.iter().chain([&block.name]))
                    .map(String::as_str),
            )
            .chain(stages.clone().flat_map(|stage| stage.uniforms()).map(|declaration| declaration.name.as_str()))
            .chain(active.iter().copied().map(root))
            .collect();
        let added = stages.flat_map(|stage| stage.globals()).map(|global| &*global.name);
        Self { active, declared, mentioned: texts.flat_map(words).chain(added).collect() }
    }

    fn declares(&self, name: &str) -> bool {
        self.declared.contains(root(name)) && words(name).all(|word| self.mentioned.contains(word))
    }
}

fn is_active(name: &str, draws: &[LinkedDraw]) -> bool {
    active(draws).any(|active| active == name || split_element(active).is_some_and(|(array, _)| array == name))
}

/// Why `name` can feed nothing, though its variable is active: it names too much of it, or too little.
pub fn wrong_shape(name: &str, draws: &[LinkedDraw]) -> Option<String> {
    let steps = |name: &str| name.chars().filter(|c| matches!(c, '.' | '[')).collect::<String>();
    let mut similar = active(draws).filter(|active| root(active) == root(name) && !is_active(name, draws)).peekable();
    let example = *similar.peek()?;
    let could_be_optimised_out = |active: &str| {
        steps(name).contains('.') && steps(active).starts_with(&steps(name)[..1]) && steps(active).contains('.')
            || steps(active) == steps(name)
    };
    (!similar.any(could_be_optimised_out))
        .then(|| format!("`{name}` is not a value that can be set; name it as in `{example}`"))
}

/// An error for each `--set` that can have no effect on any version of these shaders.
pub fn check_overrides(project: &Project, overrides: &[Override], draws: &[LinkedDraw]) -> Vec<Diagnostic> {
    let check = |Override { slot, .. }: &Override| {
        if project.targets.values().flat_map(|target| target.extent.uniforms()).any(|name| name == slot.name) {
            return None;
        }
        let pass = if let Table::PassUniforms(pass) = &slot.table { Some(pass) } else { None };
        let chosen = draws.iter().filter(|linked| pass.is_none_or(|name| *name == linked.pass.name));
        if let Some(name) = pass
            && chosen.clone().next().is_none()
        {
            let known: Vec<_> = draws.iter().map(|linked| linked.pass.name.as_str()).collect();
            return Some(format!("there is no pass named `{name}`{}", suggestion(name, &known)));
        }
        let name = &slot.name;
        let names = Names::of(chosen.clone());
        let declarations = chosen.flat_map(|linked| linked.stages.iter()).flat_map(|stage| stage.uniforms());
        let beyond = split_element(name).and_then(|(array, index)| {
            let length = declarations
                .filter(|found| found.name == array)
                .map(|found| found.length.unwrap_or(usize::MAX))
                .max()?;
            (index >= length).then(|| format!("`{array}` has {length} elements, so there is no `{name}`"))
        });
        let known: Vec<_> = names.active.iter().copied().collect();
        let undeclared = || {
            (!names.declares(name))
                .then(|| format!("no shader declares a uniform named `{name}`{}", suggestion(name, &known)))
        };
        beyond.or_else(|| wrong_shape(name, draws)).or_else(undeclared)
    };
    overrides.iter().filter_map(|set| Some(set.entry().error(check(set)?))).collect()
}

/// Faults in the project's entries for uniforms that are not active. Their values are never errors.
pub fn check_entries(scope: &BindingScope, draws: &[LinkedDraw]) -> Vec<Diagnostic> {
    let project = scope.project;
    let mut names = None;
    let mut found = Vec::new();
    let tables = project
        .passes
        .iter()
        .map(|pass| &pass.uniforms)
        .chain(project.meshes.values().map(|mesh| &mesh.uniforms))
        .chain([&project.uniforms]);
    for (name, entry) in tables.flat_map(|table| &table.0).filter(|(name, _)| !is_active(name, draws)) {
        let Some(span) = &entry.span else { continue };
        if let Setting::Name(source) = &entry.setting {
            found.extend(scope.named(source).err().map(|message| span.error(message)));
        }
        let names = names.get_or_insert_with(|| Names::of(draws.iter()));
        let unset = names.active.iter().copied().filter(|near| !project.uniforms.0.contains_key(*near));
        let misspelt = || {
            if names.declares(name) {
                return None;
            }
            nearest(name, unset).map(|near| format!("no shader declares `{name}`; did you mean `{near}`?"))
        };
        found.extend(wrong_shape(name, draws).or_else(misspelt).map(|message| span.warning(message)));
    }
    for (pass, (name, sampler)) in
        project.passes.iter().flat_map(|pass| pass.samplers.iter().map(move |entry| (pass, entry)))
    {
        let own = draws.iter().filter(|linked| linked.pass.name == pass.name);
        if scope.resource(name).is_none() && !Names::of(own.clone()).declares(name) {
            let samplers = own.flat_map(|linked| &linked.shader.uniforms).filter(|uniform| uniform.opaque.is_some());
            let known: Vec<_> = samplers.map(|uniform| uniform.name.as_str()).chain(scope.texture_names()).collect();
            found.push(project.origin.error(
                sampler,
                format!("there is no sampler, texture or target named `{name}`{}", suggestion(name, &known)),
            ));
        }
    }
    found
}
