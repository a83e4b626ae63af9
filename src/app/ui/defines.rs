//! The macros that the shaders test. Changing one builds another variant.

use egui::{Align, Checkbox, Layout, Ui, vec2};

use super::controls::text_field;
use super::folding::{Fold, Search};
use super::theme::{ROW, section};
use super::uniforms::name_with_reset;
use super::{Interface, labelled, within};
use crate::app::session::Session;
use crate::diagnostic::Diagnostic;
use crate::playground::Command;
use crate::project::Define;
use crate::render::{MacroSwitch, Pipeline};

const VALUE_WIDTH: f32 = 84.0;
/// A longer list starts folded, or it would push the controls out of view.
const MOST_UNFOLDED: usize = 8;

impl Interface<'_> {
    /// Says whether it showed any.
    pub(super) fn defines(&mut self, ui: &mut Ui, pipeline: &Pipeline, search: &Search) -> bool {
        let switches = pipeline.switches.all();
        let found: Vec<_> = switches.iter().filter(|switch| search.finds(|| switch.name.clone())).collect();
        if found.is_empty() {
            return false;
        }
        let fold = Fold::new(ui, ("defines", search.is_empty()), switches.len() <= MOST_UNFOLDED || !search.is_empty());
        fold.heading(ui, "Defines", section("Defines"), found.len().to_string());
        if fold.is_open {
            for switch in found {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
                if !ui.is_rect_visible(rect) {
                    continue;
                }
                let is_shared = switches.iter().filter(|other| other.name == switch.name).count() == 1;
                let title =
                    if is_shared { switch.name.clone() } else { format!("{}:{}", switch.passes[0], switch.name) };
                row(&mut within(ui, &title, rect, Layout::left_to_right(Align::Center)), switch, &title, self.session);
            }
        }
        ui.separator();
        true
    }
}

fn row(ui: &mut Ui, switch: &MacroSwitch, title: &str, session: &mut Session) {
    let macros = &session.parameters.tuning().choices().macros;
    let chosen = switch.passes.iter().find_map(|pass| macros.get(&(pass.clone(), switch.name.clone())));
    let is_changed = chosen.is_some();
    // The choice is shown at once, and stays if its variant does not compile.
    let value = chosen.map_or(switch.value.clone(), |define| define.as_ref().map(|define| define.text.clone()));

    let mut new_value = None;
    let mut is_defined = value.is_some();
    if labelled(ui.add(Checkbox::without_text(&mut is_defined)), || format!("Define {title}")).changed() {
        new_value = Some(is_defined.then(|| switch.default.clone().unwrap_or("1".into())));
    }
    let line = &mut within(ui, "rest", ui.available_rect_before_wrap(), Layout::right_to_left(Align::Center));
    if switch.reads_value {
        let (current, hint) = (value.as_deref().unwrap_or_default(), switch.default.as_deref().unwrap_or_default());
        if let Some(text) = text_field(line, &format!("Value of {title}"), current, hint, vec2(VALUE_WIDTH, ROW)) {
            new_value = Some((!text.is_empty()).then_some(text));
        }
    }
    let is_reset = name_with_reset(line, title, is_changed);

    for pass in &switch.passes {
        let (pass, name) = (pass.clone(), switch.name.clone());
        match &new_value {
            _ if is_reset => session.apply(Command::ResetMacro { pass, name }),
            Some(text) => match text.as_deref().map(|text| Define::new(&name, text.into())).transpose() {
                Ok(define) => session.apply(Command::SetMacro { pass, name, define }),
                Err(cause) => session.report(Diagnostic::error(format!("the value of `{name}`: {cause}"))),
            },
            None => return,
        }
    }
}
