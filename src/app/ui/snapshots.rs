//! The list of snapshots, under the uniforms.

use egui::{Align, Button, Key, Layout, TextEdit, Ui, vec2};

use super::theme::{ROW, section};
use super::{Interface, labelled};
use crate::playground::Command;
use crate::render::Pipeline;

impl Interface<'_> {
    pub(super) fn snapshots(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        let names: Vec<_> =
            self.session.parameters.tuning().snapshots(pipeline).into_keys().map(str::to_owned).collect();
        if names.is_empty() && pipeline.controls.is_empty() {
            return;
        }
        ui.separator();
        ui.label(section("Snapshots"));
        let row = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
            ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), Layout::right_to_left(Align::Center), contents);
        };
        for name in &names {
            row(ui, &mut |ui| {
                let mut offer = |button: egui::Response, verb: &str, hint: &str, command: Command| {
                    if labelled(button, || format!("{verb} {name}")).on_hover_text(hint).clicked() {
                        self.session.apply(command);
                    }
                };
                offer(ui.button("×"), "Delete", "Delete it", Command::SetSnapshot(name.clone(), None));
                offer(ui.button("Update"), "Update", "Give it the current values", Command::TakeSnapshot(name.clone()));
                let recall = Button::new(name.as_str()).truncate().min_size(vec2(ui.available_width(), ROW));
                offer(ui.add(recall), "Recall", "Go back to these values", Command::RecallSnapshot(name.clone()));
            });
        }
        let id = egui::Id::unique("snapshot name");
        let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        row(ui, &mut |ui| {
            let take = labelled(ui.button("Take"), || "Take a snapshot".into());
            let is_clicked = take.on_hover_text("Keep all values under this name").clicked();
            let field = TextEdit::singleline(&mut typed)
                .id(id.with("field"))
                .hint_text("Name")
                .desired_width(ui.available_width());
            let field = labelled(ui.add(field), || "Snapshot name".into());
            if is_clicked || field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                let free = (1..).map(|number| format!("snapshot-{number}")).find(|name| !names.contains(name));
                let name = if typed.trim().is_empty() { free.unwrap_or_default() } else { typed.trim().to_owned() };
                self.session.apply(Command::TakeSnapshot(name));
                typed.clear();
            }
        });
        ui.data_mut(|data| _ = data.insert_temp(id, typed));
    }
}
