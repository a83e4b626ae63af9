//! Tells a misspelt name from a uniform that is only optimised out or commented out.

use std::collections::{BTreeSet, HashSet};

use super::expressions::{self, Written};
use super::feeds::{BindingScope, LinkedDraw};
use super::uniforms::UniformResolver;
use crate::diagnostic::{Diagnostic, nearest, suggestion};
use crate::glsl::words;
use crate::project::{Entry, Override, Project, Setting, Table, Uniforms, split_element};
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

fn is_active<'a>(name: &str, draws: impl IntoIterator<Item = &'a LinkedDraw<'a>>) -> bool {
    active(draws).any(|active| active == name || split_element(active).is_some_and(|(array, _)| array == name))
}

/// Why `name` can feed nothing, though its variable is active: it names too much of it, or too little.
pub fn wrong_shape(name: &str, draws: &[LinkedDraw]) -> Option<String> {
    let is_part = |active: &str| name.strip_prefix(active).is_some_and(|rest| rest.starts_with(['.', '[']));
    let mut uniforms = draws.iter().flat_map(|linked| &linked.shader.uniforms);
    if let Some(whole) = uniforms.find(|uniform| is_part(&uniform.name))
        && !is_active(name, draws)
    {
        return Some(format!("`{name}` is not a value that can be set; name it as in `{}`", whole.name));
    }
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

/// If `name` is one component of an active vector, the entry that would give it this setting.
fn whole_vector(name: &str, setting: &Setting, draws: &[LinkedDraw]) -> Option<String> {
    let (vector, index) = split_element(name).or_else(|| {
        let (vector, axis) = name.rsplit_once('.').filter(|(_, axis)| axis.len() == 1)?;
        Some((vector, "xyzw".find(axis).or("rgba".find(axis))?))
    })?;
    let mut uniforms = draws.iter().flat_map(|linked| &linked.shader.uniforms);
    let kind = uniforms.find(|uniform| uniform.name == vector && !uniform.kind.is_matrix())?.kind;
    let mut items = vec!["0".to_owned(); kind.rows];
    *items.get_mut(index)? = match setting {
        Setting::Name(text) => format!("{text:?}"),
        Setting::Control(hints) => hints.value.as_ref()?.first()?.to_string(),
    };
    (kind.rows > 1).then(|| format!("{} = [{}]", toml_edit::Key::new(vector), items.join(", ")))
}

/// The active uniform that `name` stands for, if it has the block's name in place of the instance's, or one too many
/// or too few.
fn in_block<'a>(name: &str, draws: &'a [LinkedDraw]) -> Option<&'a str> {
    let member = |name: &'_ str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let is_block = |linked: &LinkedDraw| !name.contains('.') || linked.program.block_named(root(name)).is_some();
    let uniforms = draws.iter().filter(|linked| is_block(linked)).flat_map(|linked| &linked.shader.uniforms);
    let mut members = uniforms.filter(|uniform| uniform.block().is_some()).map(|uniform| uniform.name.as_str());
    members.find(|active| member(active) == member(name))
}

fn tables(project: &Project) -> impl Iterator<Item = &Uniforms> {
    let of_meshes = project.meshes.values().map(|mesh| &mesh.uniforms);
    project.passes.iter().map(|pass| &pass.uniforms).chain(of_meshes).chain([&project.uniforms])
}

/// The names that sizes and expressions use. Such a uniform need not be in any shader.
fn used_by_project<'a>(project: &'a Project, overrides: &'a [Override]) -> HashSet<&'a str> {
    let entries = tables(project).flat_map(|table| table.0.values()).map(|entry| &entry.setting);
    let texts = entries.chain(overrides.iter().map(|set| &set.setting)).filter_map(|setting| match setting {
        Setting::Name(text) => Some(text.as_str()),
        Setting::Control(_) => None,
    });
    texts.flat_map(words).chain(project.targets.values().flat_map(|target| target.extent.uniforms())).collect()
}

/// An error for each `--set` that can have no effect on any version of these shaders.
pub fn check_overrides(project: &Project, overrides: &[Override], draws: &[LinkedDraw]) -> Vec<Diagnostic> {
    let used = used_by_project(project, overrides);
    let check = |Override { slot, is_chosen, .. }: &Override| {
        if *is_chosen {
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
            (!names.declares(name) && !used.contains(name.as_str()))
                .then(|| format!("no shader declares a uniform named `{name}`{}", suggestion(name, &known)))
        };
        beyond.or_else(|| wrong_shape(name, draws)).or_else(undeclared)
    };
    overrides.iter().filter_map(|set| Some(set.entry().error(check(set)?))).collect()
}

/// Faults in the project's entries for uniforms that are not active. Their values are never errors.
pub fn check_entries(scope: &BindingScope, draws: &[LinkedDraw]) -> Vec<Diagnostic> {
    let project = scope.project;
    let mut all_names = None;
    let mut found = Vec::new();
    let used = used_by_project(project, scope.overrides);
    for table in tables(project).filter(|table| !table.0.is_empty()) {
        let own: Vec<_> = draws.iter().filter(|linked| applies_to(table, project, linked)).collect();
        for (name, entry) in table.0.iter().filter(|(name, _)| !is_active(name, own.iter().copied())) {
            let Some(span) = &entry.span else { continue };
            let names = all_names.get_or_insert_with(|| Names::of(draws.iter()));
            found.extend(inactive_expression_error(scope, names, own.first().copied(), name, entry));
            if !used.contains(name.as_str()) {
                found.extend(why_inactive(scope, names, &own, name, entry).map(|message| span.warning(message)));
            }
        }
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

/// The fault in the source or the expression of a uniform that is not active.
fn inactive_expression_error(
    scope: &BindingScope,
    names: &Names,
    linked: Option<&LinkedDraw>,
    name: &str,
    entry: &Entry,
) -> Option<Diagnostic> {
    let Setting::Name(text) = &entry.setting else { return None };
    // What it uses may be commented out too, or be in a branch that is not taken.
    let is_absent = |word: &str| names.declared.contains(word) && !scope.uniforms_by_name().contains_key(word);
    if scope.knows(text) || words(text).any(is_absent) {
        return None;
    }
    let resolver = UniformResolver::new(scope, linked.or(scope.draws.first())?, &mut Vec::new());
    let written = Written { text: text.clone(), entry: entry.clone(), element: None };
    expressions::compile(&resolver, name, None, &written).err()
}

fn applies_to(table: &Uniforms, project: &Project, linked: &LinkedDraw) -> bool {
    let of_mesh = linked.mesh.map(|(_, mesh)| &mesh.uniforms);
    [&project.uniforms, &linked.pass.uniforms].into_iter().chain(of_mesh).any(|own| std::ptr::eq(own, table))
}

/// Why an entry for the `own` draws feeds nothing, unless its uniform is only optimised out or commented out.
fn why_inactive(scope: &BindingScope, names: &Names, own: &[&LinkedDraw], name: &str, entry: &Entry) -> Option<String> {
    let (draws, variables) = (scope.draws, scope.uniforms_by_name());
    if let Some(line) = whole_vector(name, &entry.setting, draws) {
        return Some(format!("`{name}` feeds nothing, since a vector is set as a whole; write `{line}`"));
    }
    let is_variable = variables.contains_key(name) || variables.contains_key(&format!("{name}[0]"));
    if !is_variable && let Some(member) = in_block(name, draws) {
        return Some(format!("`{name}` feeds nothing; write `{} = …`", toml_edit::Key::new(member)));
    }
    if let Some(message) = wrong_shape(name, draws) {
        return Some(message);
    }
    let is_declared = names.declares(name);
    let unset = names.active.iter().copied().filter(|near| !scope.project.uniforms.0.contains_key(*near));
    if !is_declared && let Some(near) = nearest(name, unset) {
        return Some(format!("no shader declares `{name}`; did you mean `{near}`?"));
    }
    // Another tool's file, and a project that was made of one, may well offer more than the code uses.
    let is_imported =
        entry.span.as_ref()?.source.path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("toml"));
    if is_imported || own.is_empty() || matches!(&entry.setting, Setting::Name(text) if scope.resource(text).is_some())
    {
        return None;
    }
    if !is_declared {
        return Some(format!("`{name}` feeds nothing, since no shader declares it"));
    }
    let has_namesake = || variables.keys().any(|variable| variable.contains('[') && root(variable) == root(name));
    if !is_variable && name.contains('[') && has_namesake() {
        return Some(format!("`{name}` feeds nothing, since `{}` has no such element", root(name)));
    }
    let is_elsewhere = own.len() < draws.len() && !Names::of(own.iter().copied()).declares(name);
    is_elsewhere
        .then(|| format!("`{name}` feeds nothing here, since only other passes declare it; move it to `[uniforms]`"))
}
