//! The panel's second page: passes, meshes and cameras.

use egui::style::ScrollAnimation;
use egui::{Align, Button, Label, Layout, RichText, Ui};

use super::theme::{self, dim, section};
use super::uniforms::control_row;
use super::{Interface, grouped};
use crate::app::action::Action;
use crate::playground::Command;
use crate::project::{CameraKind, MAIN_CAMERA, Table};
use crate::render::{Pipeline, SceneCamera, SceneMesh};

/// About how high a mesh's row is with its controls.
const OPEN_HEIGHT: f32 = 225.0;

/// A name at the left, and what `right` adds at the right.
fn line(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            right(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                left(ui);
            });
        });
    });
}

impl Interface<'_> {
    pub(super) fn scene(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        self.passes(ui, pipeline);
        if !pipeline.scene.meshes.is_empty() {
            ui.separator();
            ui.label(section("Meshes"));
            pipeline.scene.meshes.iter().for_each(|placed| self.mesh(ui, pipeline, placed));
        }
        if !pipeline.scene.cameras.is_empty() {
            ui.separator();
            ui.label(section("Cameras"));
            pipeline.scene.cameras.iter().for_each(|rig| self.camera(ui, pipeline, rig));
        }
    }

    fn passes(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        let columns = |calls: &str, triangles: &str| RichText::new(format!("{calls:>6}{triangles:>12}")).monospace();
        line(
            ui,
            |ui| _ = ui.label(section("Passes")),
            |ui| _ = ui.label(columns("calls", "triangles").color(theme::DIM)),
        );
        let frame = self.frame.filter(|frame| frame.counts.len() == pipeline.passes.len());
        for (index, pass) in pipeline.passes.iter().enumerate() {
            let was_on = !self.session.parameters.skipped().contains(&pass.name);
            let mut on = was_on;
            let counts = frame.map(|frame| frame.counts[index]).unwrap_or_default();
            let counts = columns(&grouped(counts.draw_calls), &grouped(counts.triangles));
            line(ui, |ui| _ = ui.checkbox(&mut on, RichText::new(&pass.name).monospace()), |ui| _ = ui.label(counts));
            if on != was_on {
                self.session.apply(Command::SkipPass { name: pass.name.clone(), skipped: !on });
            }
        }
    }

    /// A row that opens to show its owner's controls. One is open at a time. Says whether this one is.
    fn heading(&mut self, ui: &mut Ui, table: Table, name: &str, detail: String) -> bool {
        let open = self.chrome.opened.as_ref() == Some(&table);
        let button = Button::new(RichText::new(name).monospace())
            .right_text(if open { RichText::new(detail) } else { dim(detail) })
            .selected(open)
            .truncate()
            .min_size(egui::vec2(ui.available_width(), 22.0));
        let response = ui.add(button);
        if open && std::mem::take(&mut self.chrome.reveal) {
            ui.scroll_to_rect_animation(
                response.rect.with_max_y(response.rect.top() + OPEN_HEIGHT),
                None,
                ScrollAnimation::none(),
            );
        }
        if response.clicked() {
            self.chrome.opened = (!open).then_some(table);
        }
        open
    }

    fn mesh(&mut self, ui: &mut Ui, pipeline: &Pipeline, placed: &SceneMesh) {
        let detail = match placed.mesh().triangles() {
            0 => format!("{} vertices", grouped(placed.mesh().parts.iter().map(|part| part.range.len()).sum())),
            1 => "1 triangle".into(),
            triangles => format!("{} triangles", grouped(triangles)),
        };
        if !self.heading(ui, Table::Mesh(placed.name.clone()), &placed.name, detail) {
            return;
        }
        let picked = self.session.readbacks.picked.as_ref().filter(|picked| picked.mesh == placed.name);
        let words = picked.map_or(dim("Click the picture to pick."), |picked| {
            RichText::new(super::table::describe(placed.mesh(), picked)).color(theme::WARNING)
        });
        let mut toggled = false;
        let table = Button::new("Vertices").selected(self.chrome.table.is_some());
        line(
            ui,
            |ui| _ = ui.add(Label::new(words)),
            |ui| toggled = ui.add_enabled(!placed.mesh().buffers.is_empty(), table).clicked(),
        );
        if toggled {
            self.chrome.table = self.chrome.table.is_none().then(|| super::table::Page::showing(picked));
        }
        placed.controls.iter().for_each(|&control| control_row(ui, &pipeline.controls[control], self.session));
        let instances = &pipeline.controls[placed.controls[3]];
        let tuning = self.session.parameters.tuning();
        if tuning.track(instances).is_none() && tuning.value(instances)[0] > placed.max_instances().into() {
            self.session.apply(Command::Set(instances.slot.clone(), vec![placed.max_instances().into()]));
        }
    }

    fn camera(&mut self, ui: &mut Ui, pipeline: &Pipeline, rig: &SceneCamera) {
        let (kind, mouse) = match rig.kind() {
            CameraKind::Flat => ("2d", "Drag to pan, scroll to zoom."),
            CameraKind::Perspective => ("perspective", "Drag to orbit; F1 has more."),
            CameraKind::Orthographic => ("orthographic", "Drag to orbit; F1 has more."),
        };
        if !self.heading(ui, Table::Camera(rig.name.clone()), &rig.name, kind.into()) {
            return;
        }
        if rig.name == MAIN_CAMERA {
            let buttons = |ui: &mut Ui| {
                self.bind(ui.button("Reset"), Action::ResetCamera);
                self.bind(super::labelled(ui.button("Key"), || "Key the camera".into()), Action::KeyView);
            };
            line(ui, |ui| _ = ui.label(dim(mouse)), buttons);
        }
        rig.controls
            .iter()
            .chain(&rig.lens)
            .flatten()
            .for_each(|&control| control_row(ui, &pipeline.controls[control], self.session));
    }
}
