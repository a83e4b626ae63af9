//! Headings that fold what is under them, and the search that opens them.

use egui::{Align, Align2, Id, Label, Layout, Rect, RichText, Sense, Shape, Stroke, TextEdit, Ui, vec2};

use super::theme::{self, ROW, dim};
use super::{labelled, within};

/// The room that a heading leaves for its arrow.
pub const ARROW_WIDTH: f32 = 14.0;

/// The words in the search box, in lower case.
#[derive(Default)]
pub struct Search(Vec<String>);

impl Search {
    /// Shows the box if it `is_needed` or has text.
    pub fn show(ui: &mut Ui, is_needed: bool) -> Self {
        let id = ui.scope_id().with("search");
        let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        if !is_needed && text.is_empty() {
            return Self::default();
        }
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW + 2.0));
        let line = &mut within(ui, "search", rect, Layout::right_to_left(Align::Center));
        if !text.is_empty() && labelled(line.button("Clear"), || "Clear the search".into()).clicked() {
            text.clear();
        }
        let field = TextEdit::singleline(&mut text).id(id.with("field")).hint_text("Search").align(Align2::LEFT_CENTER);
        labelled(line.add_sized(vec2(line.available_width(), ROW), field), || "Search".into());
        let words = text.split_whitespace().map(str::to_lowercase).collect();
        ui.data_mut(|data| _ = data.insert_temp(id, text));
        Self(words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether each word is in the text, which is made only if there are any.
    pub fn finds(&self, text: impl FnOnce() -> String) -> bool {
        if self.is_empty() {
            return true;
        }
        let text = text().to_lowercase();
        self.0.iter().all(|word| text.contains(word))
    }
}

/// Whether something is unfolded, by the user's last click or else as it starts.
pub struct Fold {
    id: Id,
    pub is_open: bool,
}

impl Fold {
    pub fn new(ui: &Ui, salt: impl egui::AsIdSalt, starts_open: bool) -> Self {
        let id = ui.scope_id().with(salt);
        Self { id, is_open: ui.data(|data| data.get_temp(id)).unwrap_or(starts_open) }
    }

    /// Draws the arrow at the left of `heading`. A click anywhere on that counts from the next repaint.
    pub fn arrow(&self, ui: &Ui, heading: Rect, name: &str) {
        let verb = if self.is_open { "Fold" } else { "Unfold" };
        let button = labelled(ui.interact(heading, self.id, Sense::click()), || format!("{verb} {name}"));
        if button.clicked() {
            ui.data_mut(|data| _ = data.insert_temp(self.id, !self.is_open));
            ui.ctx().request_repaint();
        }
        let corners = if self.is_open {
            [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)]
        } else {
            [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)]
        };
        let corners = corners.map(|corner| heading.left_center() + vec2(4.0, 0.0) + corner);
        let color = if button.hovered() { theme::TEXT } else { theme::DIM };
        ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    }

    /// A row with the arrow, the `title`, and a `detail` at the right.
    pub fn heading(&self, ui: &mut Ui, name: &str, title: RichText, detail: String) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
        if ui.is_rect_visible(rect) {
            self.arrow(ui, rect, name);
            let rest = rect.with_min_x(rect.left() + ARROW_WIDTH);
            let line = &mut within(ui, ("heading", name), rest, Layout::right_to_left(Align::Center));
            line.label(dim(detail).monospace());
            line.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(title).truncate()));
        }
    }
}

/// A section's title, which shows whether anything under it is tuned.
pub fn section_title(name: &str, is_changed: bool) -> RichText {
    theme::section(name).color(if is_changed { theme::ACCENT } else { theme::DIM })
}
