//! The Debug page's list of the picture's faults, by line.

use egui::{Align, Button, Color32, Label, Layout, RichText, ScrollArea, Sense, Ui};

use super::theme::{self, dim};
use super::{grouped, labelled};
use crate::app::action::Action;
use crate::app::debugging::Debugging;
use crate::debug::{FaultMark, LineFault};

const MAX_HEIGHT: f32 = 230.0;

pub(super) fn color(mark: FaultMark) -> Color32 {
    let [r, g, b] = mark.color();
    Color32::from_rgb(r, g, b)
}

pub(super) fn pixels(count: usize) -> String {
    format!("{} pixel{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(super) fn list(ui: &mut Ui, state: &mut Debugging, actions: &mut Vec<Action>) {
    let Some(painting) = &state.painting else { return };
    if painting.faults.is_empty() {
        ui.colored_label(theme::GOOD, "No pixel has a fault");
        return;
    }
    let mut toggled = None;
    ScrollArea::vertical().id_salt("faults").max_height(MAX_HEIGHT).auto_shrink([false, true]).show(ui, |ui| {
        for fault in &painting.faults {
            if row(ui, fault, state.muted_faults.contains(&fault.id), actions) {
                toggled = Some(fault.id.clone());
            }
        }
    });
    let first = painting.faults.iter().find(|fault| !state.muted_faults.contains(&fault.id));
    if ui.add_enabled(first.is_some(), Button::new("Go to the first")).clicked() {
        actions.extend(first.map(|fault| Action::GoToFault(fault.id.clone())));
    }
    if let Some(id) = toggled {
        state.toggle_mute(id);
        ui.ctx().request_repaint();
    }
}

/// Says whether its Mute button was pressed.
fn row(ui: &mut Ui, fault: &LineFault, is_muted: bool, actions: &mut Vec<Action>) -> bool {
    let title = fault.place().unwrap_or_else(|| fault.id.message.into());
    let color = if is_muted { theme::DIM } else { color(fault.mark) };
    let mut is_toggled = false;
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = ui.add(Button::new("Mute").selected(is_muted)).on_hover_text("Do not mark this fault");
                is_toggled = labelled(button, || format!("Mute {title}")).clicked();
                ui.label(dim(pixels(fault.pixels)));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let link = Label::new(RichText::new(&title).color(color).underline()).truncate().selectable(false);
                    if ui.add(link.sense(Sense::click())).on_hover_text("Step to this fault").clicked() {
                        actions.push(Action::GoToFault(fault.id.clone()));
                    }
                });
            });
        });
        if fault.spot.is_some() {
            ui.label(RichText::new(fault.id.message).color(if is_muted { theme::DIM } else { theme::TEXT }));
            if fault.spoiled > 0 {
                ui.label(dim(format!("reaches the output: {} in {}", fault.mark.name(), pixels(fault.spoiled))));
            }
        }
    });
    is_toggled
}
