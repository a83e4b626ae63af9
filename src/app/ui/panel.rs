//! The side panel's layout, and its header.

use egui::{Align, Button, CursorIcon, Label, Layout, Rect, RichText, Sense, Ui, vec2};

use super::theme::{self, MARGIN, ROW, dim};
use super::{Interface, Tab, footer, plural, within};
use crate::app::action::Action;
use crate::diagnostic::Severity;

const WIDTHS: std::ops::RangeInclusive<f32> = 300.0..=700.0;
/// In a lower panel the footer scrolls with the uniforms, and only the buttons stay in view.
const ROOM_FOR_FOOTER: f32 = 480.0;

impl Interface<'_> {
    pub(super) fn panel(&mut self, root: &mut Ui, rect: Rect) {
        let column = Layout::top_down(Align::Min);
        let mut body = rect.shrink2(vec2(MARGIN, 10.0));
        let (above, buttons) = body.split_top_bottom_at_y(body.bottom() - ROW);
        self.window_buttons(&mut within(root, "buttons", buttons, column));
        body = above.with_max_y(above.bottom() - theme::GAP);
        let pinned_footer = rect.height() >= ROOM_FOR_FOOTER;
        if pinned_footer {
            let (above, below) = body.split_top_bottom_at_y(body.bottom() - footer::HEIGHT);
            self.footer(&mut within(root, "footer", below, column));
            body = above;
        }
        let ui = &mut within(root, "panel", body, column);
        self.header(ui);
        ui.separator();
        self.transport(ui);
        ui.separator();
        self.pages(ui);
        // The scroll bar floats in the margin.
        let list = ui.available_rect_before_wrap().with_max_x(rect.right() - 1.0);
        egui::ScrollArea::vertical().id_salt(self.chrome.tab).auto_shrink(false).show(
            // Each project has its own search text, folds and scroll position.
            &mut within(ui, ("list", self.session.project_paths.opened()), list, column),
            |ui| {
                ui.set_max_width(body.width().max(0.0));
                match (self.session.pipeline.clone(), self.chrome.tab) {
                    (Some(pipeline), Tab::Uniforms) => self.uniforms(ui, &pipeline),
                    (Some(pipeline), Tab::Scene) => self.scene(ui, &pipeline),
                    (Some(pipeline), Tab::Resources) => self.resources(ui, &pipeline),
                    (Some(pipeline), Tab::Debug) => self.debug(ui, &pipeline),
                    (None, _) => {}
                }
                if self.session.pipeline.is_none() {
                    self.files(ui);
                }
                if !pinned_footer {
                    self.footer(ui);
                }
            },
        );
        self.edge(root, rect);
    }

    fn pages(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 5.0;
            ui.spacing_mut().item_spacing.x = 1.0;
            for (tab, title) in [
                (Tab::Uniforms, "Uniforms"),
                (Tab::Scene, "Scene"),
                (Tab::Resources, "Resources"),
                (Tab::Debug, "Debug"),
            ] {
                let shown = self.chrome.tab == tab;
                let title = RichText::new(title).color(if shown { egui::Color32::WHITE } else { theme::DIM });
                if ui.add(Button::new(title).frame_when_inactive(shown)).clicked() {
                    self.chrome.tab = tab;
                }
            }
            let unsaved = self.session.parameters.tuning().unsaved().len();
            if unsaved > 0 {
                let save = Button::new(format!("Save {unsaved}")).fill(theme::SELECTED);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.bind(ui.add(save), Action::Save));
            }
        });
    }

    /// The left edge, which can be dragged.
    fn edge(&mut self, root: &Ui, rect: Rect) {
        let grip = root
            .interact(rect.with_max_x(rect.left() + 5.0), egui::Id::unique("edge"), Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if let Some(pointer) = grip.interact_pointer_pos()
            && grip.dragged()
        {
            self.view.panel_points = (rect.right() - pointer.x).round().clamp(*WIDTHS.start(), *WIDTHS.end());
        }
        let color = if grip.hovered() || grip.dragged() { theme::ACCENT } else { theme::RULE };
        root.painter_at(rect).rect_filled(rect.with_max_x(rect.left() + 1.0), 0.0, color);
    }

    /// It is there while an editor has unsaved changes to one of the project's files.
    fn unsaved_switch(&mut self, ui: &mut Ui) {
        let texts = &self.session.unsaved.texts;
        let mut is_drawn = texts.is_drawn();
        let hint = "Draw the editor's text as soon as it compiles. Until it is saved, very long loops are cut short.";
        if texts.concern_project() && ui.checkbox(&mut is_drawn, "Draw unsaved").on_hover_text(hint).changed() {
            self.actions.push(Action::DrawUnsaved(is_drawn));
        }
    }

    fn header(&mut self, ui: &mut Ui) {
        let title = Label::new(RichText::new(self.session.name()).heading().color(egui::Color32::WHITE)).truncate();
        ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), Layout::right_to_left(Align::Center), |ui| {
            self.open_menu(ui);
            self.unsaved_switch(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(title).on_hover_text(self.session.project_paths.opened().display().to_string())
            });
        });

        let count =
            |severity| self.session.diagnostics().iter().filter(|diagnostic| diagnostic.severity == severity).count();
        let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
        let (color, status) = match () {
            () if errors > 0 => (theme::ERROR, plural(errors, "error")),
            () if self.session.catching_up.is_some() => (theme::DIM, "Catching up".into()),
            () if self.session.pipeline.is_none() || self.session.is_reloading() => (theme::DIM, "Compiling".into()),
            () if self.session.unsaved.is_shown && warnings > 0 => {
                (theme::WARNING, format!("Unsaved text, {}", plural(warnings, "warning")))
            }
            () if self.session.unsaved.is_shown => (theme::ACCENT, "Unsaved text".into()),
            () if warnings > 0 => (theme::WARNING, plural(warnings, "warning")),
            () if count(Severity::Note) > 0 => (theme::GOOD, plural(count(Severity::Note), "note")),
            () => (theme::GOOD, "Up to date".into()),
        };
        let detail = match self.session.reload_time() {
            _ if errors > 0 && self.frame.is_some() => "showing the last good build".into(),
            _ if errors > 0 => "waiting for a fix".into(),
            _ if let Some(reached) = self.session.catching_up => {
                format!("frame {reached} of {}", self.session.parameters.clock().frame())
            }
            _ if self.session.unsaved.is_shown => self.session.unsaved_names().join(", "),
            Some(time) => format!("last reload {} ms", time.as_millis()),
            None => String::new(),
        };
        ui.horizontal(|ui| {
            let (_, dot) = ui.allocate_space(vec2(10.0, ROW));
            ui.painter().circle_filled(dot.center(), 4.0, color);
            let status = RichText::new(status).color(color);
            if self.session.diagnostics().is_empty() {
                ui.label(status);
            } else {
                let link = ui.add(Label::new(status.underline()).sense(Sense::click()));
                self.bind(link.on_hover_cursor(CursorIcon::PointingHand), Action::ToggleLog);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(Label::new(dim(detail)).truncate()));
        });
    }
}
