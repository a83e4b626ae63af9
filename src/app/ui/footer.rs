//! The bottom of the panel: the picture's size and scale, the window's switches, and readings.

use egui::{Align, Button, Color32, ComboBox, DragValue, Layout, RichText, Ui, vec2};
use glam::{UVec2, uvec2};

use super::theme::{GAP, ROW, dim};
use super::{Interface, Sample, labelled};
use crate::app::action::Action;
use crate::app::view::OutputPlace;
use crate::project::MAX_SIDE;

pub const HEIGHT: f32 = 10.0 + 5.0 * (ROW + GAP);
const LABEL_WIDTH: f32 = 54.0;
const SIZES: [UVec2; 6] =
    [uvec2(640, 360), uvec2(1280, 720), uvec2(1920, 1080), uvec2(3840, 2160), uvec2(512, 512), uvec2(1080, 1080)];

#[derive(Default)]
pub struct OutputMenu {
    /// Where the user wants the output window.
    pub place: Option<OutputPlace>,
    /// As they were when the menu was last opened.
    pub monitors: Vec<String>,
}

fn row(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let used = ui.label(dim(label)).rect.width();
        ui.add_space(LABEL_WIDTH - used - GAP);
        contents(ui);
    });
}

impl Interface<'_> {
    pub(super) fn footer(&mut self, ui: &mut Ui) {
        ui.separator();
        row(ui, "Size", |ui| self.size(ui));
        row(ui, "Scale", |ui| {
            let width = (ui.available_width() + GAP) / 4.0 - GAP;
            for scale in [1.0, 0.5, 0.25, 0.125] {
                let button = Button::new(format!("{}%", scale * 100.0)).selected(self.view.scale == scale);
                if ui
                    .add_sized(vec2(width.max(0.0), ROW), button)
                    .on_hover_text("Draw fewer pixels, for speed")
                    .clicked()
                {
                    self.view.scale = scale;
                }
            }
        });
        row(ui, "Output", |ui| self.output(ui));
        row(ui, "Frame", |ui| {
            let Some(time) = self.frame.map(|_| self.frame_time) else { return };
            ui.monospace(format!("{:.1} ms", time.as_secs_f64() * 1000.0))
                .on_hover_text("The time to draw the picture");
            if self.session.moves() {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.label(dim(format!("no. {}", self.session.parameters.clock().frame())).monospace())
                });
            }
        });
        row(ui, "Pointer", |ui| match self.sample {
            None => drop(ui.label(dim("not on the picture"))),
            Some(Sample { pixel, color: [r, g, b] }) => {
                ui.monospace(format!("{}, {}", pixel.x, pixel.y));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let (_, swatch) = ui.allocate_space(vec2(14.0, 14.0));
                    ui.painter().rect(
                        swatch,
                        3.0,
                        Color32::from_rgb(r, g, b),
                        ui.visuals().window_stroke,
                        egui::StrokeKind::Outside,
                    );
                    ui.monospace([r, g, b].map(|byte| format!("{:.3}", f32::from(byte) / 255.0)).join(" "));
                });
            }
        });
    }

    pub(super) fn window_buttons(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 5.0;
            for (label, on, action) in [
                ("Export", false, Action::AskForExport),
                ("Fullscreen", self.view.fullscreen, Action::ToggleFullscreen),
                ("On top", self.view.on_top, Action::ToggleOnTop),
                ("Hide", false, Action::TogglePanel),
                ("Keys", self.chrome.keys_open, Action::ToggleKeys),
            ] {
                self.bind(ui.add(Button::new(RichText::new(label).size(12.0)).selected(on)), action);
            }
        });
    }

    fn output(&mut self, ui: &mut Ui) {
        let (place, monitors) = (&mut self.chrome.output.place, &self.chrome.output.monitors);
        let chosen: String = match *place {
            None => "This window only".into(),
            Some(OutputPlace::Window) => "A second window".into(),
            Some(OutputPlace::Monitor(index)) => format!("Fullscreen on monitor {}", index + 1),
        };
        let menu = ComboBox::from_id_salt("output").width(ui.available_width()).selected_text(chosen);
        let menu = menu.show_ui(ui, |ui| {
            ui.selectable_value(place, None, "This window only");
            ui.selectable_value(place, Some(OutputPlace::Window), "A second window");
            for (index, monitor) in monitors.iter().enumerate() {
                let item = ui.selectable_value(place, Some(OutputPlace::Monitor(index)), format!("Monitor {monitor}"));
                labelled(item, || format!("Monitor {}", index + 1));
            }
        });
        let hint = "Show the picture alone, for a projector or a stream  (O)";
        if labelled(menu.response, || "Output".into()).on_hover_text(hint).clicked() {
            self.actions.push(Action::ListMonitors);
        }
    }

    fn size(&mut self, ui: &mut Ui) {
        let current = self.view.picture_size().unwrap_or(UVec2::ONE);
        let fitted = if self.view.output.is_some() { "Fit output" } else { "Fit window" };
        let fixed = &mut self.view.fixed;
        ComboBox::from_id_salt("size")
            .width(100.0)
            .selected_text(if fixed.is_some() { "Fixed" } else { fitted })
            .show_ui(ui, |ui| {
                ui.selectable_value(fixed, None, fitted);
                for size in std::iter::once(current).filter(|size| !SIZES.contains(size)).chain(SIZES) {
                    ui.selectable_value(fixed, Some(size), format!("{} × {}", size.x, size.y));
                }
            });
        let (mut size, width) = (current, (ui.available_width() - GAP) / 2.0);
        for side in size.as_mut() {
            let field =
                DragValue::new(side).range(1..=MAX_SIDE).clamp_existing_to_range(false).update_while_editing(false);
            ui.add_sized(vec2(width.max(0.0), ROW), field).on_hover_text("Changing this fixes the size");
        }
        if size != current {
            *fixed = Some(size);
        }
    }
}
