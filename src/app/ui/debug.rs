//! The panel's Debug page.

use egui::{
    Align, Button, Color32, ComboBox, DragValue, Label, Layout, Rect, RichText, Slider, Stroke, TextEdit, Ui, pos2,
};

use super::controls::short;
use super::plot::plot;
use super::theme::{self, dim, section};
use super::{Interface, faults, grouped, value};
use crate::app::action::Action;
use crate::app::debugging::{DebugView, Debugging, Follows};
use crate::debug::{self, FaultMark};
use crate::glsl::instrument::Event;
use crate::playground::Command;
use crate::render::Pipeline;

const LENSES: [(DebugView, &str, &str); 4] = [
    (DebugView::Picture, "Picture", "The picture as it is"),
    (DebugView::Faults, "Faults", "NaN, infinity, failed asserts and undefined operations"),
    (DebugView::Heat, "Heat", "How many steps each pixel takes"),
    (DebugView::Probe, "Probe", "The probe's last value at each pixel. Hatched pixels never reach its line."),
];
/// The most faults, and the most printed lines, that are listed. `shaderpad probe` gives all.
const MOST_LINES: usize = 50;

pub(super) fn code(text: impl Into<String>) -> RichText {
    RichText::new(text).monospace()
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(section(title));
}

impl Interface<'_> {
    pub(super) fn debug(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        let state = &mut self.session.debugging;
        let pass = state.pass_in(pipeline);
        let Some(current) = pipeline.passes.get(pass) else { return };
        if pipeline.passes.len() > 1 {
            ComboBox::from_id_salt("pass").width(ui.available_width()).selected_text(&current.name).show_ui(ui, |ui| {
                for other in pipeline
                    .passes
                    .iter()
                    .filter(|other| ui.selectable_label(other.name == current.name, &other.name).clicked())
                {
                    state.pass = Some(other.name.clone());
                    state.probe = None;
                }
            });
        }
        lenses(ui, state, self.actions);
        subject(ui, state, pipeline, pass);
        let mut pauses = false;
        ui.horizontal(|ui| {
            if ui.button("Step through").on_hover_text("Record this run, and walk through it").clicked() {
                state.step_from(debug::Start::Entry);
                pauses = true;
            }
            if ui.button("Probe a line").on_hover_text("Show the source; click a line or a name in it").clicked() {
                state.records_run &= state.shows_source;
                state.shows_source = true;
            }
        });
        messages(ui, state);
        probe(ui, state);
        if pauses {
            self.session.apply(Command::SetPlaying(false));
        }
        self.profile(ui, pipeline);
    }

    fn profile(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        let state = &mut self.session.debugging;
        heading(ui, "Compare");
        ui.horizontal(|ui| {
            self.actions.extend(
                ui.button("Freeze")
                    .on_hover_text("Keep this picture, to compare with the next edit")
                    .clicked()
                    .then_some(Action::Freeze),
            );
            let Some(frozen) = &mut state.frozen else { return };
            for (title, wipe) in [("Wipe", Some(0.5)), ("Difference", None)] {
                if ui.selectable_label(frozen.wipe.is_some() == wipe.is_some(), title).clicked() {
                    frozen.wipe = wipe;
                }
            }
            if ui.button("Drop").clicked() {
                state.frozen = None;
            }
        });
        if let Some(frozen) = &mut state.frozen {
            ui.spacing_mut().slider_width = ui.available_width();
            if let Some(share) = &mut frozen.wipe {
                ui.add(Slider::new(share, 0.0..=1.0).show_value(false));
            }
            let [then, now] = [frozen.time, self.frame_time].map(|time| time.as_secs_f64() * 1000.0);
            ui.label(code(format!("frozen {then:.2} ms, now {now:.2} ms")));
        }
        heading(ui, "Time on the GPU");
        for (pass, times) in pipeline.passes.iter().filter_map(|pass| Some((pass, state.times.get(&pass.name)?))) {
            ui.horizontal(|ui| {
                ui.allocate_ui_with_layout(egui::vec2(90.0, theme::ROW), Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_width(90.0);
                    ui.add(Label::new(&pass.name).truncate())
                });
                ui.label(code(format!("{:7.2} ms", times.back().unwrap_or(&0.0))));
                plot(ui, &[times.iter().copied().collect()], theme::ROW, true);
            });
        }
    }

    /// Marks the selected pixel.
    pub(super) fn pin(&self, root: &Ui, picture: Rect) {
        let state = &self.session.debugging;
        if !state.is_open || self.session.readbacks.inspection.is_some() {
            return;
        }
        let Some(((pixel, place), size)) =
            state.selected_pixel.zip(self.view.placement()).zip(self.view.picture_size())
        else {
            return;
        };
        let at = (place.min.as_vec2() + (pixel.as_vec2() + 0.5) / size.as_vec2() * place.size.as_vec2())
            / self.view.pixels_per_point;
        for (width, color) in [(3.5, Color32::BLACK), (1.5, Color32::WHITE)] {
            root.painter_at(picture).circle_stroke(pos2(at.x, picture.bottom() - at.y), 7.0, Stroke::new(width, color));
        }
    }
}

fn lenses(ui: &mut Ui, state: &mut Debugging, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        for (lens, title, hint) in LENSES {
            let button = Button::selectable(state.lens == lens, title);
            let response =
                ui.add_enabled(lens != DebugView::Probe || state.probe.is_some(), button).on_hover_text(hint);
            state.lens =
                if response.on_disabled_hover_text("Probe a line first").clicked() { lens } else { state.lens };
        }
    });
    let Some(painting) = &state.painting else { return };
    if let Some([low, high]) = painting.range {
        let unit = if state.lens == DebugView::Heat { " steps" } else { "" };
        ui.label(dim(format!("darkest {}, brightest {}{unit}", short(low.into()), short(high.into()))));
    }
    if state.lens == DebugView::Faults {
        return faults::list(ui, state, actions);
    }
    for (mark, count) in FaultMark::ALL.into_iter().zip(painting.marked).filter(|(_, count)| *count > 0) {
        ui.colored_label(faults::color(mark), format!("{}: {}", mark.name(), faults::pixels(count)));
    }
}

fn subject(ui: &mut Ui, state: &mut Debugging, pipeline: &Pipeline, pass: usize) {
    heading(ui, "Follow");
    state.follows = match state.follows {
        _ if pipeline.computes(pass) => Follows::Invocation,
        Follows::Invocation => Follows::Pixel,
        follows => follows,
    };
    ui.horizontal(|ui| {
        if state.follows == Follows::Invocation {
            ui.label("Invocation");
        } else {
            ui.selectable_value(&mut state.follows, Follows::Pixel, "Pixel");
            ui.selectable_value(&mut state.follows, Follows::Vertex, "Vertex");
        }
        let (numbers, names): (&mut [u32], _) = match (state.follows, &mut state.selected_pixel) {
            (Follows::Pixel, None) => return drop(ui.label(dim("click the picture"))),
            (Follows::Pixel, Some(pixel)) => (&mut pixel.as_mut()[..], ["x ", "y ", ""]),
            (Follows::Vertex, _) => (&mut state.id.as_mut()[..2], ["", "instance ", ""]),
            (Follows::Invocation, _) => (&mut state.id.as_mut()[..], ["x ", "y ", "z "]),
        };
        numbers
            .iter_mut()
            .zip(names)
            .for_each(|(number, name)| _ = ui.add(DragValue::new(number).range(0..=i32::MAX).prefix(name)));
    });
    for (index, color) in state.result.iter().flat_map(|result| &result.colors) {
        let Some(written) = pipeline.passes.get(*index) else { continue };
        let text = color.as_ref().map_or("nothing is written".into(), debug::brief);
        ui.horizontal_wrapped(|ui| {
            ui.label(dim(&written.name));
            let text = code(text).color(if *index == pass { Color32::WHITE } else { theme::DIM });
            match color {
                Some(color) => value::show(ui, text, color),
                None => ui.label(text),
            };
        });
    }
}

/// Why there is no answer, and what the run printed.
fn messages(ui: &mut Ui, state: &Debugging) {
    if state.result.as_ref().is_some_and(|result| !result.captured) {
        ui.colored_label(theme::WARNING, "The pass does not run in this frame. Restart, or switch it on.");
    }
    for note in state.result.iter().flat_map(|result| &result.notes) {
        ui.colored_label(if note.is_error() { theme::ERROR } else { theme::WARNING }, &note.message);
    }
    let Some(trace) = &state.trace else { return };
    for (_, check) in trace.faults().into_iter().take(MOST_LINES) {
        ui.colored_label(
            theme::WARNING,
            format!("{}:{}  {}", debug::title(&check.spot.source), check.spot.line, check.fault),
        );
    }
    for text in (0..trace.steps.len()).filter_map(|step| trace.printed(step)).take(MOST_LINES) {
        ui.label(code(text));
    }
}

fn probe(ui: &mut Ui, state: &mut Debugging) {
    let Some(probe) = &mut state.probe else { return };
    heading(ui, &format!("Probe after line {}", probe.line));
    let dropped = ui.horizontal(|ui| {
        let field = TextEdit::singleline(&mut state.typed)
            .code_editor()
            .hint_text("an expression, then Enter")
            .lock_focus(false);
        if ui.add(field.desired_width(ui.available_width() - 56.0)).lost_focus() {
            probe.expression.clone_from(&state.typed);
        }
        ui.button("Drop").clicked()
    });
    if dropped.inner {
        state.probe = None;
        if state.lens == DebugView::Probe {
            state.lens = DebugView::Picture;
        }
    }
    let Some(trace) = &state.probed else { return };
    let steps: Vec<_> = trace.all(Event::Probe).collect();
    let cut = if trace.recording.is_cut { ", and then there was no more room" } else { "" };
    ui.label(dim(match steps.len() {
        0 => "The line is not reached".into(),
        1 => "The line ran once".into(),
        count => format!("The line ran {} times{cut}", grouped(count)),
    }));
    if steps.len() > 1 {
        let rows: Vec<_> =
            steps.iter().step_by(steps.len() / 600 + 1).map(|&step| debug::numbers(&trace.value(step))).collect();
        let series: Vec<_> = (0..rows[0].len().min(4)).map(|at| rows.iter().map(|row| row[at]).collect()).collect();
        plot(ui, &series, 70.0, false);
    }
    egui::ScrollArea::vertical().id_salt("values").max_height(130.0).auto_shrink([false, true]).show_rows(
        ui,
        14.0,
        steps.len(),
        |ui, rows| {
            for nth in rows {
                let probed = trace.value(steps[nth]);
                value::show(ui, code(format!("{:>4}  {}", nth + 1, debug::brief(&probed))), &probed);
            }
        },
    );
}
