//! Shows a shader's value in few digits. Hovering shows all of them, and a click copies them.

use egui::{Label, Response, RichText, Sense, TextWrapMode, Ui};
use serde_json::Value;

use super::debug::code;
use super::theme::dim;
use crate::debug;

/// As in `name = value`. `overflow` is what happens if that does not fit on one row.
pub fn label(ui: &mut Ui, name: &str, value: &Value, overflow: TextWrapMode) -> Response {
    add(ui, Label::new(code(format!("{name} = {}", debug::brief(value)))).wrap_mode(overflow), value)
}

/// One row, on which `text` stands for the value.
pub fn show(ui: &mut Ui, text: RichText, value: &Value) -> Response {
    add(ui, Label::new(text).truncate(), value)
}

fn add(ui: &mut Ui, label: Label, value: &Value) -> Response {
    let label = label.show_tooltip_when_elided(false).selectable(false).sense(Sense::click());
    let response = ui.add(label).on_hover_ui(|ui| {
        ui.label(code(debug::text(value)));
        ui.label(dim("Click to copy"));
    });
    if response.clicked() {
        ui.ctx().copy_text(debug::text(value));
    }
    response
}
