//! What the user has chosen in the panel that needs a new build: the sources of uniforms, and macros.

use std::collections::{BTreeMap, BTreeSet};

use super::{Define, Override, Project, Setting, Slot};
use crate::diagnostic::{Source, Span};

/// It stands for the name of a file in messages.
const PANEL: &str = "(panel)";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    pub sources: BTreeMap<Slot, ChosenSource>,
    /// By the names of a pass and of a macro. `None` leaves the macro undefined.
    pub macros: BTreeMap<(String, String), Option<Define>>,
    /// The uniforms and the macros whose choice has been saved. The command line no longer overrides them.
    pub saved_names: BTreeSet<String>,
    /// Whether the shaders' `#define` and `const` numbers become controls.
    pub lifts_constants: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChosenSource {
    /// A source, or the first value of a control.
    pub setting: Setting,
    /// As it is saved.
    pub toml: String,
    /// What the project file says in its slot.
    pub written: Option<Setting>,
}

impl Choices {
    /// Defines the macros that are `given` on the command line, and then the chosen ones. Passes on
    /// `lifts_constants` too.
    pub fn apply_macros(&self, given: &[Define], project: &mut Project) {
        project.lifts_constants = self.lifts_constants;
        project.define_everywhere(given.iter().filter(|define| !self.saved_names.contains(&define.name)));
        for ((pass, name), define) in &self.macros {
            let Some(pass) = project.passes.iter_mut().find(|known| known.name == *pass) else { continue };
            pass.remove_define(name);
            if let Some(define) = define {
                pass.add_define(define, define.span(PANEL));
            }
        }
    }

    /// The chosen sources, and those of the `given` overrides that are for other uniforms.
    pub fn over(&self, given: &[Override]) -> Vec<Override> {
        let chosen = self.sources.iter().map(|(slot, ChosenSource { setting, toml, .. })| {
            let line = format!("{slot} = {toml}");
            let span = Span::new(&Source::new(PANEL, line.as_str()), 0..line.len());
            Override { slot: slot.clone(), setting: setting.clone(), span: Some(span), is_chosen: true }
        });
        let is_kept = |set: &&Override| {
            !self.saved_names.contains(&set.slot.name) && self.sources.keys().all(|slot| slot.name != set.slot.name)
        };
        given.iter().filter(is_kept).cloned().chain(chosen).collect()
    }
}
