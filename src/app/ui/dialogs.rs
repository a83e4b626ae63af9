//! The list of keys, the question about unsaved values, and passing messages.

use std::time::Instant;

use egui::{
    Align, Align2, Button, Context, Grid, Id, Key, Layout, Modal, ModalResponse, Rect, RichText, ScrollArea, Ui, vec2,
};

use super::theme::{self, MARGIN, dim};
use super::{Chrome, Interface, plural};
use crate::app::action::{Action, BINDINGS, Focus, GESTURES, Leaving};
use crate::app::session::Session;
use crate::input::Sensor;
use crate::playground::Command;
use crate::project::{Slot, Table};

const NAMES_LISTED: usize = 6;
const PADDING: f32 = 20.0;
/// Of the window. In one column, the list of keys is higher than a small screen.
const WIDTH_FOR_TWO_COLUMNS: f32 = 820.0;

/// A dialog in the middle of the window. It scrolls if it does not fit.
pub(super) fn modal(context: &Context, name: &str, contents: impl FnOnce(&mut Ui)) -> ModalResponse<()> {
    let room = (context.content_rect().size() - egui::Vec2::splat(2.0 * PADDING + MARGIN)).max(vec2(40.0, 40.0));
    Modal::new(Id::unique(name)).frame(theme::card(context).inner_margin(PADDING)).show(context, |ui| {
        // A bar that shows only under the pointer would not tell that there is more.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let area = ScrollArea::both().max_width(room.x).max_height(room.y);
        area.min_scrolled_width(room.x).min_scrolled_height(room.y).show(ui, contents);
    })
}

fn unanswered_sensor(session: &Session) -> Option<Sensor> {
    let mut sensors = session.pipeline.iter().flat_map(|pipeline| pipeline.sensors()).map(|((sensor, _), _)| sensor);
    sensors.find(|&sensor| !session.parameters.has_answered(sensor))
}

impl Chrome {
    pub fn shows_dialog(&self, session: &Session) -> bool {
        self.gallery.is_some()
            || self.keys_open
            || self.export_open
            || self.leaving.is_some()
            || unanswered_sensor(session).is_some()
    }
}

impl Interface<'_> {
    pub(super) fn dialogs(&mut self, context: &Context, picture: Rect) {
        if self.chrome.keys_open {
            self.keys(context);
        }
        if self.chrome.leaving.is_some() {
            self.unsaved(context);
        }
        self.ask_for_sensor(context);
        self.export_dialog(context);
        self.export_progress(context, picture);
        let now = Instant::now();
        self.chrome.flash.take_if(|(_, until)| *until <= now);
        if let Some((message, until)) = &self.chrome.flash {
            context.request_repaint_after(*until - now);
            banner(context, picture, message);
        } else if let Some((slot, _)) = self.session.parameters.learning() {
            banner(context, picture, &format!("Move a MIDI control for {slot}, or press Escape"));
        } else if context.input(|input| !input.raw.hovered_files.is_empty()) {
            banner(context, picture, "Drop to open");
        }
    }

    /// Only a click can allow a sensor, so that a stray key never does.
    fn ask_for_sensor(&mut self, context: &Context) {
        let session = &mut *self.session;
        let Some(sensor) = unanswered_sensor(session) else { return };
        modal(context, "sensor", |ui| {
            lay_out_question(ui);
            ui.heading(format!("Turn on the {}?", sensor.name()));
            ui.label(dim(format!(
                "{} asks for it. Starting with --allow {} answers this beforehand.",
                session.name(),
                sensor.name()
            )));
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                if ui.add(Button::new("Turn on").fill(theme::SELECTED).sense(egui::Sense::CLICK)).clicked() {
                    session.apply(Command::Allow(sensor));
                }
                if ui.button("Leave off").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
                    session.apply(Command::Decline(sensor));
                }
            });
        });
    }

    fn keys(&mut self, context: &Context) {
        let shown = modal(context, "keys", |ui| {
            ui.heading("Keys");
            ui.add_space(8.0);
            let names = |keys: &[_]| {
                let names = keys.iter().map(|key| context.format_shortcut(key).replace("Questionmark", "?"));
                names.collect::<Vec<_>>().join(", ")
            };
            let keys = BINDINGS.iter().map(|binding| (names(binding.keys), binding.meaning));
            let rows: Vec<_> = keys.chain(GESTURES.map(|(gesture, meaning)| (gesture.to_owned(), meaning))).collect();
            let columns = if context.content_rect().width() >= WIDTH_FOR_TWO_COLUMNS { 2 } else { 1 };
            let height = rows.len().div_ceil(columns);
            Grid::new(("bindings", columns)).spacing(vec2(28.0, 0.0)).show(ui, |ui| {
                for line in 0..height {
                    for (input, meaning) in rows.iter().skip(line).step_by(height) {
                        ui.label(RichText::new(input).monospace().color(theme::ACCENT));
                        ui.label(*meaning);
                    }
                    ui.end_row();
                }
            });
            ui.add_space(8.0);
            ui.label(dim("Drop a shader or a project on the window to open it."));
            ui.label(dim("If a shader reads the keyboard, hold Alt or point at the panel."));
        });
        self.chrome.keys_open = !shown.backdrop_response.clicked();
    }

    fn unsaved(&mut self, context: &Context) {
        let values = self.session.parameters.tuning().unsaved().into_iter().map(|edit| edit.slot);
        let unsaved: Vec<_> =
            values.chain(self.session.tuned_constants().map(|(_, control)| control.slot.clone())).collect();
        let mut names: Vec<_> = unsaved.iter().take(NAMES_LISTED).map(Slot::to_string).collect();
        let file = |slot: &Slot| match &slot.table {
            Table::Constants(shader) => shader.clone(),
            _ => self.session.project_paths.project.display().to_string(),
        };
        let mut files: Vec<_> = unsaved.iter().map(file).collect();
        files.dedup();
        if unsaved.len() > NAMES_LISTED {
            names.push("…".into());
        }
        let next = if self.chrome.leaving == Some(Leaving::Quit) { "quitting" } else { "opening another file" };
        modal(context, "unsaved", |ui| {
            lay_out_question(ui);
            ui.heading(format!("Save {} before {next}?", plural(unsaved.len(), "tuned value")));
            ui.label(RichText::new(names.join(", ")).monospace().color(theme::ACCENT));
            ui.label(dim(format!("Saving writes to {}.", files.join(", "))));
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let enter = self.chrome.focus == Focus::None && ui.input(|input| input.key_pressed(Key::Enter));
                let answers = [
                    (ui.add(Button::new("Save").fill(theme::SELECTED)).clicked() || enter, Action::SaveAndLeave),
                    (ui.button("Cancel").clicked(), Action::Escape),
                    (ui.button("Discard").clicked(), Action::DiscardAndLeave),
                ];
                self.actions.extend(answers.into_iter().filter_map(|(chosen, action)| chosen.then_some(action)));
            });
        });
    }
}

fn lay_out_question(ui: &mut egui::Ui) {
    ui.set_width(400.0);
    ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
    ui.spacing_mut().button_padding = vec2(14.0, 5.0);
}

fn banner(context: &Context, picture: Rect, message: &str) {
    let area = egui::Area::new(Id::unique(("banner", message)))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(picture.center_top() + vec2(0.0, MARGIN));
    area.interactable(false)
        .show(context, |ui| theme::card(context).inner_margin(vec2(MARGIN, 7.0)).show(ui, |ui| ui.label(message)));
}
