//! The macros that choose among a shader's variants, and warnings about those that cannot work as meant.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::feeds::LinkedDraw;
use crate::diagnostic::{Diagnostic, suggestion};
use crate::glsl::{Stage, words};
use crate::project::Define;
use crate::render::program::defaults;

/// How the macros of the driver and of shaderpad begin.
const RESERVED: [&str; 3] = ["GL_", "__", "SHADERPAD_"];

/// A macro that some passes test, and on whose value they agree.
#[derive(Clone, Debug)]
pub struct MacroSwitch {
    pub name: String,
    pub passes: Vec<String>,
    /// `None` if the passes do not define it.
    pub value: Option<String>,
    /// What the shader then defines it as.
    pub default: Option<String>,
    /// Whether its value counts, and not only that it is defined.
    pub reads_value: bool,
}

struct PassMacros {
    name: String,
    defined: HashMap<String, String>,
    stages: Arc<[Stage]>,
}

/// The macros that the panel lists. They are found only when first shown, which keeps reloads fast.
pub struct MacroSwitches {
    passes: Vec<PassMacros>,
    found: OnceLock<Vec<MacroSwitch>>,
}

/// The first draw of each pass. The others have the same stages of the user's.
fn passes<'a>(draws: &'a [LinkedDraw<'a>]) -> impl Iterator<Item = &'a LinkedDraw<'a>> {
    draws.chunk_by(|a, b| a.index == b.index).map(|own| &own[0])
}

fn own_stages(stages: &[Stage]) -> impl Iterator<Item = &Stage> {
    stages.iter().filter(|stage| !defaults::is_default(stage))
}

impl MacroSwitches {
    pub(crate) fn of(draws: &[LinkedDraw]) -> Self {
        let macros = |linked: &LinkedDraw| PassMacros {
            name: linked.pass.name.clone(),
            defined: linked.pass.macros().map(|(name, value, _)| (name.into(), value.into())).collect(),
            stages: linked.stages.clone(),
        };
        Self { passes: passes(draws).map(macros).collect(), found: OnceLock::new() }
    }

    /// In the order in which they are first tested.
    pub fn all(&self) -> &[MacroSwitch] {
        self.found.get_or_init(|| {
            let mut switches = Vec::new();
            let mut indices = HashMap::new();
            for pass in &self.passes {
                own_stages(&pass.stages).for_each(|stage| pass.add_switches(stage, &mut switches, &mut indices));
            }
            switches
        })
    }
}

impl PassMacros {
    /// `indices` has the index of each switch by its name and value.
    fn add_switches(
        &self,
        stage: &Stage,
        switches: &mut Vec<MacroSwitch>,
        indices: &mut HashMap<(String, Option<String>), usize>,
    ) {
        let (tests, own) = stage.macro_tests();
        for test in tests {
            let value = self.defined.get(&test.name).cloned();
            let is_taken = own.contains(test.name.as_str()) || stage.is_given_macro(&test.name);
            if value.is_none() && is_taken || RESERVED.iter().any(|start| test.name.starts_with(start)) {
                continue;
            }
            let index = *indices.entry((test.name.clone(), value.clone())).or_insert_with(|| {
                let reads_value = value.as_deref().is_some_and(|value| !matches!(value, "" | "1"));
                switches.push(MacroSwitch { name: test.name, passes: Vec::new(), value, default: None, reads_value });
                switches.len() - 1
            });
            let switch = &mut switches[index];
            switch.reads_value |= test.reads_value;
            switch.default = switch.default.take().or(test.default);
            if switch.passes.last() != Some(&self.name) {
                switch.passes.push(self.name.clone());
            }
        }
    }
}

/// Warnings about `false` where only being defined counts, and about a `-D` that has no effect.
pub fn check_defines(draws: &[LinkedDraw]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for linked in passes(draws).filter(|linked| !linked.pass.false_defines.is_empty()) {
        let tests: Vec<_> = own_stages(linked.stages).flat_map(|stage| stage.macro_tests().0).collect();
        for (name, _, span) in linked.pass.macros() {
            if linked.pass.false_defines.iter().any(|known| known == name)
                && let Some(test) = tests.iter().find(|test| test.name == name && !test.reads_value)
            {
                let mut warning = span.warning(format!(
                    "`{name} = false` defines `{name}` as 0, so `#ifdef {name}` is true; leave it out, or test it with `#if {name}`"
                ));
                warning.notes.push(test.span.note("this tests only whether it is defined"));
                warnings.push(warning);
            }
        }
    }
    let stages = || passes(draws).flat_map(|linked| linked.stages.iter());
    let given = draws.first().into_iter().flat_map(|linked| linked.pass.macros());
    for (name, _, span) in given.filter(|(.., span)| Define::is_from_command_line(span)) {
        let is_named = |text: &String| text.contains(name) && words(text).any(|word| word == name);
        let in_files =
            stages().any(|stage| stage.is_translated || stage.sources.iter().any(|source| is_named(&source.text)));
        let values = || passes(draws).flat_map(|linked| linked.pass.macros()).map(|(_, value, _)| value);
        if stages().any(|stage| stage.defines_macro(name)) {
            warnings.push(span.warning(format!("a shader defines `{name}` again; put `#ifndef {name}` around that")));
        } else if !in_files && !values().any(|value| words(value).any(|word| word == name)) {
            let mut known: Vec<_> = stages().flat_map(Stage::tested_macros).filter(|name| *name != "defined").collect();
            known.sort_unstable();
            known.dedup();
            warnings.push(span.warning(format!("no shader uses `{name}`{}", suggestion(name, &known))));
        }
    }
    warnings
}
