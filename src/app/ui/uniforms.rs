//! The list of uniforms. Only rows in view are laid out, so its length costs little.

use egui::{Align, Label, Layout, RichText, Ui, vec2};

use super::icons::{self, Icon};
use super::theme::{self, GAP, ROW, dim, section};
use super::{Interface, controls, labelled, within};

use crate::app::session::Session;
use crate::glsl::Scalar;
use crate::playground::Command;
use crate::render::{BuiltinUniform, Control, Pipeline};

const HEADING: f32 = 16.0;

impl Interface<'_> {
    pub(super) fn uniforms(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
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
            control_row(ui, control, self.session);
        }

        let mut listed = pipeline.builtin_uniforms.iter().filter(|shown| shown.listed).peekable();
        if listed.peek().is_some() {
            ui.separator();
            ui.label(section("Built in"));
            let (inputs, values) = (
                self.session.inputs(self.view.picture_size().unwrap_or(glam::UVec2::ONE)),
                self.session.values(pipeline),
            );
            listed.for_each(|shown| built_in(ui, shown, &pipeline.builtin_value(shown, &inputs, &values)));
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

pub fn control_row(ui: &mut Ui, control: &Control, session: &mut Session) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEADING + controls::height(control) + 3.0));
    if ui.is_rect_visible(rect) {
        tunable(&mut within(ui, (&control.slot, control.kind), rect, Layout::top_down(Align::Min)), control, session);
    }
}

fn tunable(ui: &mut Ui, control: &Control, session: &mut Session) {
    let mut value = session.parameters.tuning().value(control).clone();
    let tuned = value != control.base;
    let (heading, body) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().top() + HEADING + 2.0);

    let line = &mut within(ui, "heading", heading, Layout::right_to_left(Align::Center));
    line.label(dim(control.kind.to_string()).monospace());
    let name = controls::title(control);
    if tuned {
        let reset = labelled(icons::button(line, Icon::Reset, vec2(ROW, HEADING)), || format!("Reset {name}"));
        if reset.on_hover_text("Reset").clicked() {
            session.apply(Command::Reset(control.slot.clone()));
        }
    }
    let name = RichText::new(name).monospace().color(if tuned { theme::ACCENT } else { theme::TEXT });
    line.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));

    if controls::edit(&mut within(ui, "body", body, Layout::top_down(Align::Min)), control, &mut value) {
        session.apply(Command::Set(control.slot.clone(), value));
    }
}

fn built_in(ui: &mut Ui, shown: &BuiltinUniform, value: &[f64]) {
    let number = |number: &f64| {
        format!("{number:.*}", if shown.kind.scalar != Scalar::Float || number.fract() == 0.0 { 0 } else { 3 })
    };
    let column = |numbers: &[f64]| numbers.iter().map(number).collect::<Vec<_>>().join(", ");
    let text = value.chunks(shown.kind.rows).map(column).collect::<Vec<_>>().join("\n");
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        ui.label(RichText::new(&shown.name).monospace())
            .on_hover_text(format!("From the source `{}`", shown.source.name()));
        ui.add_space(GAP);
        ui.label(dim(shown.kind.to_string()).monospace());
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            ui.add(Label::new(RichText::new(text).monospace()).wrap())
        });
    });
}
