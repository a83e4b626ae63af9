//! The clock's controls.

use egui::{DragValue, Slider, SliderClamping, Ui, vec2};

use super::icons::{self, Icon};
use super::theme::{GAP, dim};
use super::{Interface, labelled};
use crate::app::action::Action;
use crate::playground::{Command, SPEEDS};

const HEIGHT: f32 = 24.0;

impl Interface<'_> {
    pub(super) fn transport(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let play = if self.session.parameters.clock().playing { Icon::Pause } else { Icon::Play };
            for (icon, action) in [
                (Icon::Restart, Action::Restart),
                (Icon::StepBack, Action::Step(-1)),
                (play, Action::PlayOrPause),
                (Icon::StepForward, Action::Step(1)),
            ] {
                self.bind(icons::button(ui, icon, vec2(30.0, HEIGHT)), action);
            }
            let mut time = self.session.parameters.clock().time();
            let field = DragValue::new(&mut time)
                .speed(0.02)
                .fixed_decimals(2)
                .update_while_editing(false)
                .suffix(" s")
                .range(0.0..=1e9)
                .clamp_existing_to_range(false);
            if ui
                .add_sized(vec2((ui.available_width() - 64.0 - GAP).max(0.0), HEIGHT), field)
                .on_hover_text("Time")
                .changed()
            {
                self.session.apply(Command::Seek(time));
            }
            let mut speed = self.session.parameters.clock().speed;
            let field = DragValue::new(&mut speed).speed(0.01).range(SPEEDS).suffix("×");
            if ui.add_sized(vec2(64.0, HEIGHT), field).on_hover_text("Speed").changed() {
                self.session.apply(Command::SetSpeed(speed));
            }
        });
        if self.session.pipeline.is_some() && !self.session.moves() {
            ui.horizontal(|ui| ui.label(dim("The picture does not depend on time.")));
        } else {
            self.scrubber(ui);
        }
        let clock = self.session.parameters.clock();
        if clock.playing && self.session.keeps_state() && self.session.recorder.is_behind(clock.frame()) {
            ui.label(dim("Replaying. Paint or tune to take over."));
        }
    }

    fn scrubber(&mut self, ui: &mut Ui) {
        let mut time = self.session.parameters.clock().time();
        // The scale doubles as time runs past its end, and must not do so under a drag.
        let id = egui::Id::unique("scrubbed span");
        let grown =
            self.session.parameters.clock().duration().unwrap_or(30.0 * (time / 30.0).max(1.0).log2().ceil().exp2());
        let end = ui.data(|data| data.get_temp(id)).unwrap_or(grown);
        ui.spacing_mut().slider_width = ui.available_width();
        let response = ui
            .add(Slider::new(&mut time, 0.0..=end).show_value(false).smart_aim(false).clamping(SliderClamping::Never));
        let response = labelled(response, || "Time slider".into());
        let held = response.is_pointer_button_down_on();
        ui.data_mut(|data| if held { _ = data.insert_temp(id, end) } else { data.remove::<f64>(id) });
        if held || response.changed() {
            self.session.apply(Command::Seek(time));
        }
    }
}
