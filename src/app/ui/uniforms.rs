//! The list of uniforms. Only rows in view are laid out, so its length costs little.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use egui::{Align, Label, Layout, RichText, Ui, vec2};

use super::folding::{ARROW_WIDTH, Fold, Search, section_title};
use super::icons::{self, Icon};
use super::theme::{self, ROW, dim};
use super::{Interface, controls, labelled, plural, sources, timeline, within};

use crate::app::session::Session;
use crate::playground::Command;
use crate::project::Slot;
use crate::render::{Control, Pipeline, UniformSource};

pub const HEADING: f32 = 16.0;
/// A longer list gets a search box.
const MOST_WITHOUT_SEARCH: usize = 8;
const INDENT: f32 = 14.0;

/// A control, and what else the pipeline knows of its uniform.
#[derive(Clone, Copy)]
struct Listed<'a> {
    control: &'a Control,
    source: Option<&'a UniformSource>,
    knob: Option<&'a Control>,
}

/// The items of each key, with the keys in the order in which they first come.
fn gather<T, K: Copy + Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut all: Vec<(K, Vec<T>)> = Vec::new();
    let mut indices = HashMap::new();
    for item in items {
        let key = key(&item);
        let index = *indices.entry(key).or_insert(all.len());
        if index == all.len() {
            all.push((key, Vec::new()));
        }
        all[index].1.push(item);
    }
    all
}

/// The name of the array that holds the uniform, if one does.
fn array_of(control: &Control) -> Option<&str> {
    control.slot.name.split_once('[').map(|(array, _)| array)
}

impl Interface<'_> {
    pub(super) fn uniforms(&mut self, ui: &mut Ui, pipeline: &Arc<Pipeline>) {
        let sources: HashMap<_, _> =
            pipeline.sources.iter().filter_map(|source| Some((source.control?, source))).collect();
        let knobs: HashMap<_, _> = pipeline.knobs.iter().map(|(index, knob)| (*index, knob)).collect();
        let controls = pipeline.controls.iter().enumerate().filter(|(_, control)| control.slot.table.holds_uniforms());
        let mut listed: Vec<_> = controls
            .map(|(index, control)| Listed {
                control,
                source: sources.get(&index).copied(),
                knob: knobs.get(&index).copied(),
            })
            .collect();
        let constants = pipeline.constants.all().len();
        let search = Search::show(ui, listed.len() + constants > MOST_WITHOUT_SEARCH);
        let mut shows_any = self.defines(ui, pipeline, &search);
        if listed.is_empty() && constants == 0 {
            ui.label(dim("Declare one, and it gets a control here:"));
            ui.label(dim("uniform float uGain; // range = [0, 2]").monospace());
        }
        if self.session.reads_keyboard() {
            ui.label(dim("Keys go to the shader. Hold Alt for shaderpad's own."));
        }
        listed.retain(|Listed { control, .. }| {
            search.finds(|| format!("{} {}", control.slot, control.appearance.group.as_deref().unwrap_or_default()))
        });
        shows_any |= !listed.is_empty();
        self.groups(ui, listed, &search);
        shows_any |= self.constants(ui, pipeline, &search);
        if search.is_empty() {
            self.files(ui);
        }
        shows_any |= self.sources(ui, pipeline, &search);
        if !shows_any && !search.is_empty() {
            ui.label(dim("Nothing has that name."));
        }
        if search.is_empty() {
            self.snapshots(ui, pipeline);
        }
    }

    fn has_tuned(&self, listed: &[Listed]) -> bool {
        listed.iter().any(|Listed { control, .. }| self.session.parameters.tuning().is_changed(control))
    }

    /// Those with no group come first. What a search finds is unfolded.
    fn groups(&mut self, ui: &mut Ui, listed: Vec<Listed>, search: &Search) {
        let mut groups = gather(listed, |listed| listed.control.appearance.group.as_deref());
        groups.sort_by_key(|(name, _)| name.is_some());
        for (name, members) in groups {
            if let Some(name) = name {
                separate(ui);
                let fold = Fold::new(ui, ("group", name, search.is_empty()), true);
                fold.heading(ui, name, section_title(name, self.has_tuned(&members)), members.len().to_string());
                if !fold.is_open {
                    continue;
                }
            }
            let variables = gather(members, |listed| {
                let control = listed.control;
                (&control.slot.table, array_of(control).unwrap_or(&control.slot.name))
            });
            for (_, elements) in variables {
                self.variable(ui, &elements, search);
            }
        }
    }

    /// One control, or those of an array.
    fn variable(&mut self, ui: &mut Ui, elements: &[Listed], search: &Search) {
        let first = elements[0].control;
        let mut indent = 0.0;
        if let Some(array) = array_of(first) {
            let name = Slot { table: first.slot.table.clone(), name: array.into() }.to_string();
            let fold = Fold::new(ui, ("array", &name, &first.appearance.group, search.is_empty()), !search.is_empty());
            let color = if self.has_tuned(elements) { theme::ACCENT } else { theme::TEXT };
            fold.heading(ui, &name, RichText::new(&name).monospace().color(color), plural(elements.len(), "value"));
            if !fold.is_open {
                return;
            }
            indent = INDENT;
        }
        for &Listed { control, source, knob } in elements {
            let heading = ui.cursor().with_max_y(ui.cursor().top() + HEADING);
            if let Some(knob) = knob
                && ui.is_rect_visible(heading)
            {
                self.midi_menu(ui, heading, control, knob);
            }
            row(ui, control, source, indent, self.session);
        }
    }

    /// A right click on a control's name opens it.
    fn midi_menu(&mut self, ui: &Ui, heading: egui::Rect, control: &Control, knob: &Control) {
        ui.interact(heading, ui.scope_id().with(("midi", &control.slot, control.kind)), egui::Sense::CLICK)
            .context_menu(|ui| {
                let controllers = self.session.parameters.tuning().value(knob).clone();
                for (component, (&controller, axis)) in
                    controllers.iter().zip([" for x", " for y", " for z", " for w"]).enumerate()
                {
                    let now = if controller < 0.0 { String::new() } else { format!(" (now {controller})") };
                    if ui
                        .button(format!("Learn a MIDI control{}{now}", if controllers.len() > 1 { axis } else { "" }))
                        .clicked()
                    {
                        self.actions.push(crate::app::action::Action::LearnMidi(control.slot.clone(), component));
                    }
                }
                if controllers.iter().any(|&controller| controller >= 0.0) && ui.button("Forget MIDI").clicked() {
                    self.session.apply(Command::Set(knob.slot.clone(), vec![-1.0; knob.base.len()]));
                }
            });
    }
}

/// A rule above a section, unless that is the first thing in the list.
pub fn separate(ui: &mut Ui) {
    if ui.min_rect().height() > ROW + 2.0 * theme::GAP {
        ui.separator();
    }
}

pub fn control_row(ui: &mut Ui, control: &Control, session: &mut Session) {
    row(ui, control, None, 0.0, session);
}

/// `source` is that of the uniform, if the control feeds one.
fn row(ui: &mut Ui, control: &Control, source: Option<&UniformSource>, indent: f32, session: &mut Session) {
    let fold = control.kind.is_matrix().then(|| Fold::new(ui, ("matrix", &control.slot, control.kind), false));
    let is_open = fold.as_ref().is_none_or(|fold| fold.is_open);
    let height = if is_open { HEADING + controls::height(control) + 3.0 } else { ROW };
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    if ui.is_rect_visible(rect) {
        let rect = rect.with_min_x(rect.left() + indent);
        let ui = &mut within(ui, (&control.slot, control.kind), rect, Layout::top_down(Align::Min));
        tunable(ui, control, source, fold, session);
    }
}

fn tunable(ui: &mut Ui, control: &Control, source: Option<&UniformSource>, fold: Option<Fold>, session: &mut Session) {
    let mut value = session.parameters.value(control);
    let tuned = session.parameters.tuning().is_changed(control);
    let (mut heading, body) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().top() + HEADING + 2.0);
    if let Some(fold) = &fold {
        fold.arrow(ui, heading, &controls::title(control));
        heading.min.x += ARROW_WIDTH;
    }

    let line = &mut within(ui, "heading", heading, Layout::right_to_left(Align::Center));
    timeline::key_button(line, control, session);
    match source {
        Some(source) => sources::menu(line, source, session),
        None => _ = line.label(dim(control.kind.to_string()).monospace()),
    }
    let chosen = source.filter(|source| sources::is_chosen(source, session));
    if name_with_reset(line, &controls::title(control), tuned || chosen.is_some()) {
        session.apply(match chosen {
            Some(source) => Command::ResetSource(source.slot.clone()),
            None => Command::Reset(control.slot.clone()),
        });
    }

    if fold.is_none_or(|fold| fold.is_open)
        && controls::edit(&mut within(ui, "body", body, Layout::top_down(Align::Min)), control, &mut value)
    {
        session.apply(Command::Set(control.slot.clone(), value));
    }
}

/// Fills what is left of a row that is laid out from the right. Says whether the reset button was clicked.
pub fn name_with_reset(line: &mut Ui, name: &str, is_changed: bool) -> bool {
    let mut is_reset = false;
    if is_changed {
        let reset = labelled(icons::button(line, Icon::Reset, vec2(ROW, HEADING)), || format!("Reset {name}"));
        is_reset = reset.on_hover_text("Reset").clicked();
    }
    let name = RichText::new(name).monospace().color(if is_changed { theme::ACCENT } else { theme::TEXT });
    line.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
    is_reset
}
