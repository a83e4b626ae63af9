//! The log, over the bottom of the picture, and the mark that takes its place while the panel is hidden.

use egui::text::LayoutJob;
use egui::{
    Align, Align2, Color32, Context, CursorIcon, FontId, Label, Layout, Rect, Sense, Stroke, TextFormat, Ui, vec2,
};

use super::theme::{self, MARGIN, dim, section};
use super::{Chrome, Interface, labelled};
use crate::app::action::Action;
use crate::diagnostic::{Diagnostic, Severity};

/// The height assumed for a message that has not been in view yet.
const UNSEEN_HEIGHT: f32 = 36.0;
/// Characters of a long source line that are shown before the marked place.
const LEAD: usize = 100;

impl Chrome {
    pub fn shows_log(&self, shows_panel: bool) -> bool {
        self.log_open && (shows_panel || self.log_replaces_mark)
    }
}

impl Interface<'_> {
    fn error_mark(&mut self, context: &Context, picture: Rect) {
        let area = egui::Area::new(egui::Id::unique("error mark"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(picture.left_bottom() + vec2(4.0, -4.0));
        area.show(context, |ui| {
            let (rect, response) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::click());
            // The dark ring keeps it visible on a red picture.
            ui.painter().circle(rect.center(), 5.0, theme::ERROR, Stroke::new(2.0, theme::BACKDROP));
            let response = labelled(response, || "Errors".into()).on_hover_cursor(CursorIcon::PointingHand);
            self.bind(response, Action::ToggleLog);
        });
    }

    pub(super) fn log(&mut self, context: &Context, picture: Rect) {
        self.chrome.log_replaces_mark &= self.chrome.log_open;
        if !self.chrome.shows_log(self.view.panel) || self.session.diagnostics().is_empty() {
            if !self.view.panel && self.session.has_errors() {
                self.error_mark(context, picture);
            }
            return;
        }
        let room = picture.shrink(2.0 * MARGIN);
        let area = egui::Area::new(egui::Id::unique("log"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(picture.left_bottom() + vec2(MARGIN, -MARGIN));
        area.show(context, |ui| {
            theme::card(context).show(ui, |ui| {
                ui.set_width((room.width() - 2.0).max(120.0));
                ui.horizontal(|ui| {
                    ui.label(section("Log"));
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        self.bind(ui.button("Hide"), Action::ToggleLog);
                        ui.add(Label::new(dim("Click a message to open your editor there  ")).truncate());
                    });
                });
                let height = (0.3 * room.height()).max(50.0);
                egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                    for (index, diagnostic) in self.session.diagnostics().iter().enumerate() {
                        if message(ui, index, diagnostic) {
                            self.actions.push(Action::Edit(diagnostic.clone()));
                        }
                    }
                });
            });
        });
    }
}

/// Says whether it was clicked.
fn message(ui: &mut Ui, index: usize, diagnostic: &Diagnostic) -> bool {
    let id = ui.scope_id().with(index);
    let size = vec2(ui.available_width(), ui.data(|data| data.get_temp(id)).unwrap_or(UNSEEN_HEIGHT));
    if index > 0 && !ui.is_rect_visible(Rect::from_min_size(ui.cursor().min, size)) {
        ui.allocate_space(size);
        return false;
    }
    let color = match diagnostic.severity {
        Severity::Error => theme::ERROR,
        Severity::Warning => theme::WARNING,
        Severity::Note => theme::DIM,
    };
    let mut job = LayoutJob::default();
    job.wrap.max_width = size.x - 16.0;
    if let Some(location) = diagnostic.location() {
        job.append(&format!("{location}: "), 0.0, format(theme::ACCENT));
    }
    job.append(&format!("{}: ", diagnostic.severity.word()), 0.0, format(color));
    job.append(&diagnostic.message, 0.0, format(Color32::WHITE));
    excerpt(&mut job, diagnostic, color);
    for note in &diagnostic.notes {
        job.append("\n  note: ", 0.0, format(theme::DIM));
        job.append(&note.message, 0.0, format(theme::TEXT));
        if let Some(location) = note.location() {
            job.append(&format!(" ({location})"), 0.0, format(theme::DIM));
        }
        excerpt(&mut job, note, theme::ACCENT);
    }

    let galley = ui.painter().layout_job(job);
    let (rect, response) = ui.allocate_exact_size(vec2(size.x, galley.size().y + 8.0), Sense::click());
    let response = labelled(response, || format!("Message {}", index + 1));
    ui.data_mut(|data| data.insert_temp(id, rect.height()));
    if response.hovered() && diagnostic.file.is_some() {
        ui.painter().rect_filled(rect, 4.0, theme::WELL);
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 0.0, color);
    ui.painter().galley(rect.min + vec2(12.0, 5.0), galley, theme::TEXT);
    response.context_menu(|ui| {
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(diagnostic.to_string());
        }
    });
    response.clicked()
}

fn format(color: Color32) -> TextFormat {
    TextFormat { line_height: Some(17.0), ..TextFormat::simple(FontId::monospace(12.5), color) }
}

/// Adds the source line, with its marked place in `color`.
fn excerpt(job: &mut LayoutJob, diagnostic: &Diagnostic, color: Color32) {
    let Some((line, marked)) = diagnostic.place.as_ref().map(|place| place.excerpt()) else { return };
    if line.trim().is_empty() {
        return;
    }
    let before = line[..marked.start].trim_start();
    let lead = &before[before.char_indices().rev().nth(LEAD).map_or(0, |(at, _)| at)..];
    job.append(&format!("\n    {lead}"), 0.0, format(theme::DIM));
    // Where something is missing there is no text to underline.
    let is_gap = marked.is_empty() && !before.is_empty();
    let text = if is_gap { "_" } else { &line[marked.clone()] };
    job.append(text, 0.0, TextFormat { underline: Stroke::new(1.5, color), ..format(color) });
    job.append(&line[marked.end..], 0.0, format(theme::DIM));
}
