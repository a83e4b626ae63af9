//! The list of snapshots, under the uniforms.

use egui::style::ScrollAnimation;
use egui::{Align, Button, Key, Layout, TextEdit, Ui, vec2};

use super::theme::{ROW, section};
use super::{Interface, labelled};
use crate::playground::Command;
use crate::render::Pipeline;

impl Interface<'_> {
    pub(super) fn snapshots(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        if self.snapshot_names(pipeline).is_empty() && pipeline.controls.is_empty() {
            return;
        }
        ui.separator();
        ui.label(section("Snapshots"));
        // Above the list, so that it stays in place as that grows.
        let taken = row(ui, |ui| self.new_snapshot(ui, pipeline)).inner;
        for name in self.snapshot_names(pipeline) {
            let line = row(ui, |ui| self.snapshot(ui, &name)).response;
            if taken.as_ref() == Some(&name) {
                line.scroll_to_me_animation(None, ScrollAnimation::none());
            }
        }
    }

    fn snapshot_names(&self, pipeline: &Pipeline) -> Vec<String> {
        self.session.parameters.tuning().snapshots(pipeline).into_keys().map(str::to_owned).collect()
    }

    /// Returns the name of the one that was just taken.
    fn new_snapshot(&mut self, ui: &mut Ui, pipeline: &Pipeline) -> Option<String> {
        let id = egui::Id::unique("snapshot name");
        let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let take = labelled(ui.button("Take"), || "Take a snapshot".into());
        let is_clicked = take.on_hover_text("Keep all values under this name").clicked();
        let field =
            TextEdit::singleline(&mut typed).id(id.with("field")).hint_text("Name").desired_width(ui.available_width());
        let field = labelled(ui.add(field), || "Snapshot name".into());
        let mut taken = None;
        if is_clicked || field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            let name = free_name(typed.trim(), &self.snapshot_names(pipeline));
            self.session.apply(Command::TakeSnapshot(name.clone()));
            taken = Some(name);
            typed.clear();
        }
        ui.data_mut(|data| _ = data.insert_temp(id, typed));
        taken
    }

    fn snapshot(&mut self, ui: &mut Ui, name: &str) {
        let mut offer = |button: egui::Response, verb: &str, hint: &str, command: Command| {
            if labelled(button, || format!("{verb} {name}")).on_hover_text(hint).clicked() {
                self.session.apply(command);
            }
        };
        let delete = ui.add_enabled(self.chrome.first_snapshot.as_deref() != Some(name), Button::new("×"));
        let delete = delete.on_disabled_hover_text("--snapshot is using it");
        offer(delete, "Delete", "Delete it", Command::SetSnapshot(name.into(), None));
        offer(ui.button("Update"), "Update", "Give it the current values", Command::TakeSnapshot(name.into()));
        // Text at the right keeps the name at the left.
        let recall = Button::new(name).right_text("").truncate().min_size(vec2(ui.available_width(), ROW));
        offer(ui.add(recall), "Recall", "Go back to these values", Command::RecallSnapshot(name.into()));
    }
}

fn row<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> egui::InnerResponse<T> {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), Layout::right_to_left(Align::Center), contents)
}

/// Only Update replaces a snapshot, so a name that is taken gets a number.
fn free_name(typed: &str, taken: &[String]) -> String {
    let stem = if typed.is_empty() { "snapshot" } else { typed };
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}
