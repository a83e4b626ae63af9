//! Shows a shader's value in few digits. Hovering shows all of them, and a click copies them.

use egui::{Label, Response, RichText, Sense, Ui};
use serde_json::Value;

use super::debug::code;
use super::theme::dim;
use crate::debug;

/// One row, as in `name = value`.
pub fn label(ui: &mut Ui, name: &str, value: &Value) -> Response {
    show(ui, code(format!("{name} = {}", debug::brief(value))), value)
}

/// `text` stands for the value.
pub fn show(ui: &mut Ui, text: RichText, value: &Value) -> Response {
    let label = Label::new(text).truncate().show_tooltip_when_elided(false).selectable(false).sense(Sense::click());
    let response = ui.add(label).on_hover_ui(|ui| {
        ui.label(code(debug::text(value)));
        ui.label(dim("Click to copy"));
    });
    if response.clicked() {
        ui.ctx().copy_text(debug::text(value));
    }
    response
}
