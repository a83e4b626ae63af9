//! The place reached in a long table. Only the rows in view are read, so its length costs nothing.

use std::ops::Range;

use egui::{DragValue, Slider, Ui, vec2};

use super::grouped;
use super::theme::{self, dim};

const ROWS: usize = 8;

#[derive(Default)]
pub struct Rows {
    first: usize,
    /// Scrolling that has not yet made a whole row.
    scrolled: f32,
}

impl Rows {
    pub fn from(first: usize) -> Self {
        Self { first, scrolled: 0.0 }
    }

    /// Shows the controls that move through `count` rows, and returns those in view.
    pub fn choose(&mut self, ui: &mut Ui, count: usize) -> Range<usize> {
        if ui.rect_contains_pointer(ui.max_rect().with_max_y(ui.max_rect().top() + 300.0)) {
            self.scrolled -= ui.input(|input| input.smooth_scroll_delta.y) / 16.0;
            self.first = self.first.saturating_add_signed(self.scrolled as isize);
            self.scrolled = self.scrolled.fract();
        }
        let last = count.saturating_sub(ROWS);
        self.first = self.first.min(last);
        if last > 0 {
            ui.horizontal(|ui| {
                ui.label(dim("From row"));
                ui.add_sized(vec2(80.0, theme::ROW), DragValue::new(&mut self.first).range(0..=last));
                ui.label(dim(format!("of {} ", grouped(count))));
                ui.spacing_mut().slider_width = ui.available_width();
                ui.add(Slider::new(&mut self.first, 0..=last).show_value(false).smart_aim(false));
            });
        }
        self.first..(self.first + ROWS).min(count)
    }
}
