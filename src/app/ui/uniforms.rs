//! The list of uniforms. Only rows in view are laid out, so its length costs little.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Align, Label, Layout, RichText, Ui, vec2};

use super::icons::{self, Icon};
use super::theme::{self, ROW, dim};
use super::{Interface, controls, labelled, sources, timeline, within};

use crate::app::session::Session;
use crate::playground::Command;
use crate::render::{Control, Pipeline, UniformSource};

pub const HEADING: f32 = 16.0;

impl Interface<'_> {
    pub(super) fn uniforms(&mut self, ui: &mut Ui, pipeline: &Arc<Pipeline>) {
        self.defines(ui, pipeline);
        let sources: HashMap<_, _> =
            pipeline.sources.iter().filter_map(|source| Some((source.control?, source))).collect();
        let mut controls =
            pipeline.controls.iter().enumerate().filter(|(_, control)| control.slot.table.holds_uniforms()).peekable();
        if controls.peek().is_none() {
            ui.label(dim("Declare one, and it gets a control here:"));
            ui.label(dim("uniform float uGain; // range = [0, 2]").monospace());
        }
        if self.session.reads_keyboard() {
            ui.label(dim("Keys go to the shader. Hold Alt for shaderpad's own."));
        }
        let mut knobs = pipeline.knobs.iter().peekable();
        for (index, control) in controls {
            let heading = ui.cursor().with_max_y(ui.cursor().top() + HEADING);
            if let Some((_, knob)) = knobs.next_if(|(tuned, _)| *tuned == index)
                && ui.is_rect_visible(heading)
            {
                self.midi_menu(ui, heading, control, knob);
            }
            row(ui, control, sources.get(&index).copied(), self.session);
        }
        self.sources(ui, pipeline);
        self.snapshots(ui, pipeline);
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

pub fn control_row(ui: &mut Ui, control: &Control, session: &mut Session) {
    row(ui, control, None, session);
}

/// `source` is that of the uniform, if the control feeds one.
fn row(ui: &mut Ui, control: &Control, source: Option<&UniformSource>, session: &mut Session) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEADING + controls::height(control) + 3.0));
    if ui.is_rect_visible(rect) {
        tunable(
            &mut within(ui, (&control.slot, control.kind), rect, Layout::top_down(Align::Min)),
            control,
            source,
            session,
        );
    }
}

fn tunable(ui: &mut Ui, control: &Control, source: Option<&UniformSource>, session: &mut Session) {
    let mut value = session.parameters.value(control);
    let tuned = session.parameters.tuning().is_changed(control);
    let (heading, body) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().top() + HEADING + 2.0);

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

    if controls::edit(&mut within(ui, "body", body, Layout::top_down(Align::Min)), control, &mut value) {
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
