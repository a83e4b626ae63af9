//! The shaders' `#define` and `const` numbers. Unfolding them builds shaders that have them as uniforms.

use egui::{Align, Button, Layout, Ui, vec2};

use super::folding::{Fold, Search, section_title};
use super::theme::dim;
use super::uniforms::{HEADING, name_with_reset, separate};
use super::{Interface, controls, labelled, within};
use crate::diagnostic::print_line;
use crate::glsl::Constant;
use crate::playground::Command;
use crate::render::{Control, Pipeline};

impl Interface<'_> {
    /// Says whether it showed any.
    pub(super) fn constants(&mut self, ui: &mut Ui, pipeline: &Pipeline, search: &Search) -> bool {
        let all = pipeline.constants.all();
        let is_found = |constant: &Constant| search.finds(|| constant.name.clone());
        let count = all.iter().filter(|constant| is_found(constant)).count();
        let fold = Fold::new(ui, "constants", false);
        self.chrome.shows_constants = fold.is_open && !all.is_empty();
        if count == 0 {
            return false;
        }
        separate(ui);
        let title = section_title("Constants", self.session.tuned_constants().next().is_some());
        fold.heading(ui, "Constants", title, count.to_string());
        if !fold.is_open {
            return true;
        }
        if pipeline.constants.are_refused {
            ui.label(dim("This driver needs them to stay constant."));
        } else if pipeline.constants.first_control.is_none() {
            ui.label(dim(if self.session.has_errors() { "Waiting for a fix" } else { "Compiling" }));
        }
        let mut shown_owner = None;
        let has_several_files = all.first().map(Constant::owner) != all.last().map(Constant::owner);
        for (constant, control) in pipeline.constants.with_controls(&pipeline.controls) {
            if !is_found(constant) {
                continue;
            }
            if has_several_files && shown_owner.replace(&control.slot.table) != Some(&control.slot.table) {
                ui.label(dim(constant.owner()).small());
            }
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEADING + controls::height(control) + 3.0));
            if ui.is_rect_visible(rect) {
                self.constant(&mut within(ui, &control.slot, rect, Layout::top_down(Align::Min)), constant, control);
            }
        }
        true
    }

    fn constant(&mut self, ui: &mut Ui, constant: &Constant, control: &Control) {
        let mut value = self.session.parameters.tuning().value(control).clone();
        let is_tuned = self.session.parameters.tuning().is_changed(control);
        let (heading, body) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().top() + HEADING + 2.0);
        let line = &mut within(ui, "heading", heading, Layout::right_to_left(Align::Center));
        line.label(dim(control.kind.to_string()).monospace());
        if self.session.is_unwritten(constant, control) {
            let button = labelled(line.add(Button::new("Write").small()), || format!("Write {}", constant.name));
            if button.on_hover_text(format!("Put this value into {}", constant.owner())).clicked() {
                self.write_constant(constant, control);
            }
        }
        if name_with_reset(line, &constant.name, is_tuned) {
            self.session.apply(Command::Reset(control.slot.clone()));
        }
        if controls::edit(&mut within(ui, "body", body, Layout::top_down(Align::Min)), control, &mut value) {
            self.session.apply(Command::Set(control.slot.clone(), value));
        }
    }

    fn write_constant(&mut self, constant: &Constant, control: &Control) {
        match self.session.write_constant(constant, control) {
            Ok(()) => {
                let message = format!("Wrote {} into {}", constant.name, constant.owner());
                print_line(message.replace(char::is_control, " "));
                self.chrome.flash(message);
            }
            Err(error) => {
                error.print();
                self.chrome.flash(format!("{}: {}", constant.owner(), error.message));
            }
        }
    }
}
