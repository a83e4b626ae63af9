//! A read-only view of a pass's source, in which the user steps through a run and sets probes.

mod side;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{
    Align, Align2, Color32, Context, FontId, Label, Layout, Rect, ScrollArea, Sense, Slider, TextFormat, Ui, vec2,
};

use super::theme::{self, MARGIN, dim};
use super::{Interface, grouped, labelled};
use crate::app::action::Action;
use crate::app::debugging::Debugging;
use crate::debug::{self, Breakpoint, DebugSession, StackFrame, State, StepKind, Variable};
use crate::diagnostic::Source;
use crate::glsl::instrument::Probe;
use crate::glsl::{Pieces, TokenClass, highlight};
use side::Side;

const LINE: f32 = 16.0;
const GUTTER: f32 = 96.0;
/// The least and the most width of the column beside the source. The most fits a named `vec3`.
const SIDE: (f32, f32) = (230.0, 330.0);
const STEPS: [(&str, StepKind); 4] =
    [("In", StepKind::In), ("Over", StepKind::Over), ("Out", StepKind::Out), ("Run", StepKind::Run)];

/// What is worked out once for a file or a step, rather than at each paint.
#[derive(Default)]
pub struct SourceView {
    chosen: Option<PathBuf>,
    coloured: Option<(Arc<Source>, Vec<Pieces>)>,
    /// The stepper's revision and the file that `lines` is of.
    known: Option<(u64, PathBuf)>,
    /// How often each line runs, and what it last did.
    lines: BTreeMap<usize, (usize, String)>,
    progress: Option<(usize, usize)>,
    /// The source and the line that were last brought into view.
    revealed: Option<(PathBuf, usize)>,
    side: Side,
}

fn color(class: TokenClass) -> Color32 {
    match class {
        TokenClass::Comment => Color32::from_rgb(118, 128, 146),
        TokenClass::Keyword => Color32::from_rgb(206, 150, 250),
        TokenClass::Type => theme::ACCENT,
        TokenClass::Function => Color32::from_rgb(110, 214, 206),
        TokenClass::Literal => Color32::from_rgb(240, 170, 120),
        TokenClass::Name | TokenClass::Plain => theme::TEXT,
    }
}

impl Interface<'_> {
    pub(super) fn source(&mut self, context: &Context, picture: Rect) {
        let (state, view) = (&mut self.session.debugging, &mut self.chrome.source);
        let Some(pipeline) = self
            .session
            .pipeline
            .as_ref()
            .filter(|pipeline| state.is_open && state.shows_source && !pipeline.passes.is_empty())
        else {
            return;
        };
        if let Some(frame) = self.frame.filter(|frame| Arc::ptr_eq(&frame.request.pipeline, pipeline)) {
            state.step_through(frame);
        }
        let mut sources = pipeline.sources(state.pass_in(pipeline));
        view.side.refresh(&mut state.stepper);
        let here = view.side.frame().map(|StackFrame { spot, .. }| spot.clone());
        if let Some(here) = &here {
            state.scrolls_to_stop |= view.revealed != Some((here.source.path.clone(), here.line));
            if state.scrolls_to_stop {
                view.chosen = Some(here.source.path.clone());
            }
            sources.extend(sources.iter().all(|source| source.path != here.source.path).then(|| here.source.clone()));
        }
        let chosen =
            sources.iter().find(|source| Some(&source.path) == view.chosen.as_ref()).or(sources.last()).cloned();
        let size =
            vec2(picture.width() - 4.0 * MARGIN - 2.0, 0.5 * picture.height() - 2.0 * MARGIN).max(vec2(320.0, 140.0));
        // It keeps out of the selected pixel's way.
        let is_low =
            state.selected_pixel.zip(self.view.picture_size()).is_some_and(|(pixel, size)| pixel.y < size.y / 2);
        let contents = |ui: &mut Ui| {
            ui.set_min_size(size);
            ui.set_max_size(size);
            ui.horizontal(|ui| {
                let title = chosen.as_deref().map_or("no source".into(), debug::title);
                egui::ComboBox::from_id_salt("source").selected_text(title).show_ui(ui, |ui| {
                    sources.iter().for_each(|source| {
                        _ = ui.selectable_value(&mut view.chosen, Some(source.path.clone()), debug::title(source))
                    });
                });
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    state.shows_source = !ui.button("Close").clicked();
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| view.toolbar(ui, state, self.actions));
                });
            });
            let Some(source) = &chosen else { return };
            view.refresh(&state.stepper, source);
            let has_side = state.records_run && *state.stepper.state() != State::Idle;
            let room = ui.available_rect_before_wrap();
            let side_width = if has_side { (0.4 * room.width()).clamp(SIDE.0, SIDE.1) } else { 0.0 };
            let (left, right) = room.split_left_right_at_x(room.right() - side_width);
            let column = Layout::top_down(Align::Min);
            let current = here.as_ref().filter(|here| here.source.path == source.path).map(|here| here.line);
            view.lines(&mut super::within(ui, "lines", left, column), state, source, current);
            if has_side {
                let mut ui = super::within(ui, "side", right.with_min_x(right.left() + MARGIN), column);
                view.side.show(&mut ui, &mut state.stepper, &sources);
            }
        };

        let (pivot, place) = if is_low {
            (Align2::LEFT_TOP, picture.left_top() + vec2(MARGIN, MARGIN))
        } else {
            (Align2::LEFT_BOTTOM, picture.left_bottom() + vec2(MARGIN, -MARGIN))
        };
        egui::Area::new(egui::Id::unique("source"))
            .pivot(pivot)
            .fixed_pos(place)
            .show(context, |ui| theme::card(context).show(ui, contents));
        if view.known.as_ref().is_some_and(|(revision, _)| *revision != state.stepper.revision()) {
            context.request_repaint();
        }
    }
}

/// What a line did, as in `t = 1.5` or `return 2.0`.
fn describe(variable: &Variable) -> String {
    let sign = if variable.name == "return" { "" } else { " =" };
    format!("{}{sign} {}", variable.name, debug::brief(&variable.value))
}

impl SourceView {
    fn toolbar(&self, ui: &mut Ui, state: &mut Debugging, actions: &mut Vec<Action>) {
        let hint = match state.stepper.state() {
            _ if !state.records_run => Some("Click a name to probe it, or a line to type an expression"),
            State::Idle => Some("Click the picture to choose a pixel"),
            _ => None,
        };
        if let Some(hint) = hint {
            ui.label(dim(hint));
            return;
        }
        for (forwards, direction) in [(false, "Back"), (true, "Forward")] {
            ui.add_space(6.0);
            ui.label(dim(direction));
            for (title, step_kind) in STEPS {
                let action = Action::DebugStep(step_kind, forwards);
                actions.extend(ui.button(title).on_hover_text(action.hint(ui.ctx())).clicked().then_some(action));
            }
        }
        if *state.stepper.state() == State::Waiting {
            ui.add(Label::new(dim("Compiling…")).truncate());
        } else if let Some((mut index, count)) = self.progress {
            ui.spacing_mut().slider_width = (ui.available_width() - 110.0).max(20.0);
            let slider = ui.add(Slider::new(&mut index, 0..=count - 1).show_value(false));
            if slider.on_hover_text("The steps of this call").changed() {
                state.stepper.seek(index);
            }
            ui.add(Label::new(dim(format!("{} of {}", grouped(index + 1), grouped(count)))).truncate());
        }
    }

    fn refresh(&mut self, stepper: &DebugSession, source: &Arc<Source>) {
        if self.coloured.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, source)) {
            self.coloured = Some((source.clone(), highlight(&source.text)));
        }
        let wanted = Some((stepper.revision(), source.path.clone()));
        if self.known != wanted {
            self.known = wanted;
            self.progress = stepper.progress();
            self.lines.clear();
            for (line, did) in stepper.lines(&source.path) {
                let values: Vec<_> = did.values.iter().map(describe).collect();
                self.lines.insert(line, (did.count, values.join(", ")));
            }
        }
    }

    fn lines(&mut self, ui: &mut Ui, state: &mut Debugging, source: &Source, current: Option<usize>) {
        let Some((_, coloured)) = &self.coloured else { return };
        let (font, mut area) = (FontId::monospace(12.0), ScrollArea::both().auto_shrink(false));
        if let Some(line) = current
            && state.scrolls_to_stop
        {
            area = area.vertical_scroll_offset((line as f32 * LINE - ui.available_height() / 2.0).max(0.0));
            // The first pass of a new area is not shown, and what it scrolls to is forgotten.
            if ui.is_sizing_pass() || !ui.is_visible() {
                ui.ctx().request_repaint();
            } else if *state.stepper.state() != State::Waiting {
                state.scrolls_to_stop = false;
                self.revealed = Some((source.path.clone(), line));
            }
        }
        ui.painter().rect_filled(ui.max_rect(), 3.0, theme::BACKDROP);
        ui.spacing_mut().item_spacing.y = 0.0;
        let width = ui.available_width();
        area.show_rows(ui, LINE, coloured.len(), |ui, rows| {
            for (pieces, line) in coloured[rows.clone()].iter().zip(rows.start + 1..) {
                let (mut job, facts) = (LayoutJob::default(), self.lines.get(&line));
                pieces.iter().for_each(|(bytes, class)| {
                    job.append(&source.text[bytes.clone()], 0.0, TextFormat::simple(font.clone(), color(*class)))
                });
                facts.inspect(|(_, did)| job.append(did, 24.0, TextFormat::simple(font.clone(), theme::GOOD)));
                let galley = ui.painter().layout_job(job);
                let (rect, response) =
                    ui.allocate_exact_size(vec2(width.max(GUTTER + galley.size().x), LINE), Sense::CLICK);
                let response = labelled(response, || format!("Line {line}"));
                let is_probed =
                    state.probe.as_ref().is_some_and(|probe| probe.line == line && probe.path == source.path);
                let fills = [
                    (current == Some(line), Color32::from_rgb(36, 62, 104)),
                    (is_probed, Color32::from_rgb(70, 58, 26)),
                    (response.hovered(), theme::PANEL),
                ];
                let painter = ui.painter();
                fills.iter().find(|(holds, _)| *holds).inspect(|(_, fill)| _ = painter.rect_filled(rect, 0.0, *fill));
                if state.stepper.breakpoints(&source.path).iter().any(|breakpoint| breakpoint.line == line) {
                    painter.circle_filled(rect.left_center() + vec2(8.0, 0.0), 4.5, theme::ERROR);
                }
                painter.text(
                    rect.left_center() + vec2(44.0, 0.0),
                    Align2::RIGHT_CENTER,
                    line,
                    font.clone(),
                    theme::DIM,
                );
                let count = facts.map(|(count, _)| format!("{count}×")).unwrap_or_default();
                painter.text(
                    rect.left_center() + vec2(GUTTER - 8.0, 0.0),
                    Align2::RIGHT_CENTER,
                    count,
                    FontId::monospace(10.0),
                    theme::WARNING,
                );
                let origin = rect.left_top() + vec2(GUTTER, 1.0);
                painter.galley(origin, galley.clone(), theme::TEXT);
                if !response.clicked() {
                    continue;
                }
                match response.interact_pointer_pos() {
                    Some(pointer) if pointer.x < origin.x => toggle_breakpoint(&mut state.stepper, source, line),
                    Some(pointer) => {
                        let (column, mut reached) = (usize::from(galley.cursor_from_pos(pointer - origin).index), 0);
                        let touched = pieces.iter().find(|(bytes, class)| {
                            let start = reached;
                            reached += source.text[bytes.clone()].chars().count();
                            *class == TokenClass::Name && (start..=reached).contains(&column)
                        });
                        let first =
                            || pieces.iter().find(|(_, class)| *class == TokenClass::Name && state.typed.is_empty());
                        touched.or_else(first).inspect(|(bytes, _)| state.typed = source.text[bytes.clone()].into());
                        state.probe = Some(Probe { path: source.path.clone(), line, expression: state.typed.clone() });
                    }
                    None => {}
                }
            }
        });
    }
}

fn toggle_breakpoint(stepper: &mut DebugSession, source: &Source, line: usize) {
    let (here, mut others): (Vec<_>, Vec<_>) =
        stepper.breakpoints(&source.path).iter().cloned().partition(|breakpoint| breakpoint.line == line);
    if here.is_empty() {
        others.push(Breakpoint { line, ..Breakpoint::default() });
        others.sort_by_key(|breakpoint| breakpoint.line);
    }
    stepper.set_breakpoints(&source.path, others);
}
