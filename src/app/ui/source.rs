//! A read-only view of a pass's source, in which a recorded run is walked and probes are set.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{
    Align, Align2, Color32, Context, FontId, Label, Layout, Rect, ScrollArea, Sense, Slider, TextEdit, TextFormat, Ui,
    vec2,
};

use super::debug::code;
use super::theme::{self, MARGIN, dim, section};
use super::{Interface, grouped, labelled};
use crate::app::action::Action;
use crate::app::debugging::{Debugging, Stride};
use crate::debug::{self, Condition, Trace};
use crate::diagnostic::Source;
use crate::glsl::instrument::Probe;
use crate::glsl::{Pieces, TokenClass, highlight};

const LINE: f32 = 16.0;
const GUTTER: f32 = 96.0;
const SIDE: f32 = 230.0;
const STRIDES: [(&str, Stride); 4] =
    [("In", Stride::In), ("Over", Stride::Over), ("Out", Stride::Out), ("Run", Stride::Run)];

/// What is worked out once for a file or a step, rather than at each paint.
#[derive(Default)]
pub struct SourceView {
    chosen: Option<PathBuf>,
    coloured: Option<(Arc<Source>, Vec<Pieces>)>,
    /// The recording, the step and the file that `facts` is of.
    known: Option<(std::sync::Weak<crate::render::Recording>, usize, PathBuf)>,
    facts: Facts,
}

#[derive(Default)]
struct Facts {
    /// How often each line ran, and what it last did.
    lines: HashMap<usize, (usize, String)>,
    variables: Vec<String>,
    /// Each call's title, and its last step.
    stack: Vec<(String, usize)>,
    functions: Vec<String>,
    faults: Vec<(String, usize)>,
}

impl Facts {
    fn of(trace: &Trace, step: usize, source: &Source) -> Self {
        let line = |(line, (count, last)): (usize, (usize, Option<usize>))| {
            (line, (count, last.map(|last| trace.describe(last)).unwrap_or_default()))
        };
        let not_finite = trace
            .first_not_finite()
            .map(|step| (format!("line {}: first NaN or infinity", trace.site(step).spot.line), step));
        let failed = trace
            .faults()
            .into_iter()
            .map(|(step, check)| (format!("line {}: {}", check.spot.line, check.fault), step));
        Self {
            lines: trace.lines(&source.path, step).into_iter().map(line).collect(),
            variables: trace.variables(step).into_iter().map(|step| trace.describe(step)).collect(),
            stack: trace
                .stack(step)
                .iter()
                .map(|call| (format!("{}, line {}", call.function, call.spot.line), call.step))
                .collect(),
            functions: trace
                .functions()
                .iter()
                .map(|(name, calls, steps)| format!("{name}  {}×, {} steps", grouped(*calls), grouped(*steps)))
                .collect(),
            faults: not_finite.into_iter().chain(failed).collect(),
        }
    }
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
        let mut sources = pipeline.sources(state.pass_in(pipeline));
        let here = stepped_trace(&state.trace, state.steps).map(|trace| trace.site(state.step).spot.clone());
        if let Some(here) = &here {
            view.chosen = if state.stepped { Some(here.source.path.clone()) } else { view.chosen.take() };
            sources.extend(sources.iter().all(|source| source.path != here.source.path).then(|| here.source.clone()));
        }
        let chosen =
            sources.iter().find(|source| Some(&source.path) == view.chosen.as_ref()).or(sources.last()).cloned();
        let size =
            vec2(picture.width() - 4.0 * MARGIN - 2.0, 0.5 * picture.height() - 2.0 * MARGIN).max(vec2(320.0, 140.0));
        // It keeps out of the pinned pixel's way.
        let is_low = state.pinned.zip(self.view.picture_size()).is_some_and(|(pixel, size)| pixel.y < size.y / 2);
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
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| toolbar(ui, state, self.actions));
                });
            });
            let Some(source) = &chosen else { return };
            view.refresh(state, source);
            let room = ui.available_rect_before_wrap();
            let (left, right) = room.split_left_right_at_x(room.right() - if here.is_some() { SIDE } else { 0.0 });
            let column = Layout::top_down(Align::Min);
            let current = here.as_ref().filter(|here| here.source.path == source.path).map(|here| here.line);
            view.lines(&mut super::within(ui, "lines", left, column), state, source, current);
            if here.is_some() {
                view.side(&mut super::within(ui, "side", right.with_min_x(right.left() + MARGIN), column), state);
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
    }
}

/// The trace, if the user is stepping through it.
fn stepped_trace(trace: &Option<Trace>, steps: bool) -> Option<&Trace> {
    if steps { trace.as_ref() } else { None }
}

fn toolbar(ui: &mut Ui, state: &mut Debugging, actions: &mut Vec<Action>) {
    let Some(trace) = stepped_trace(&state.trace, state.steps) else {
        let waits = state.steps && state.pinned.is_none();
        ui.label(dim(if waits {
            "Click the picture to choose a pixel"
        } else {
            "Click a name to probe it, or a line to type an expression"
        }));
        return;
    };
    for (forwards, direction) in [(false, "Back"), (true, "Forward")] {
        ui.add_space(6.0);
        ui.label(dim(direction));
        for (title, stride) in STRIDES {
            let action = Action::Stride(stride, forwards);
            actions.extend(ui.button(title).on_hover_text(action.hint(ui.ctx())).clicked().then_some(action));
        }
    }
    let cut = if trace.recording.is_cut { ", cut" } else { "" };
    let count = format!("{} of {}{cut}", grouped(state.step + 1), grouped(trace.steps.len()));
    ui.spacing_mut().slider_width = (ui.available_width() - 150.0).max(20.0);
    state.stepped |= ui.add(Slider::new(&mut state.step, 0..=trace.steps.len() - 1).show_value(false)).changed();
    ui.add(Label::new(dim(count)).truncate());
}

impl SourceView {
    fn refresh(&mut self, state: &Debugging, source: &Arc<Source>) {
        if self.coloured.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, source)) {
            self.coloured = Some((source.clone(), highlight(&source.text)));
        }
        match stepped_trace(&state.trace, state.steps) {
            None => {
                self.known = None;
                self.facts = Facts::default();
            }
            Some(trace) => {
                let recording = Arc::downgrade(&trace.recording);
                if self.known.as_ref().is_none_or(|(known, step, path)| {
                    !known.ptr_eq(&recording) || *step != state.step || *path != source.path
                }) {
                    self.known = Some((recording, state.step, source.path.clone()));
                    self.facts = Facts::of(trace, state.step, source);
                }
            }
        }
    }

    fn lines(&self, ui: &mut Ui, state: &mut Debugging, source: &Source, current: Option<usize>) {
        let Some((_, coloured)) = &self.coloured else { return };
        let (font, mut area) = (FontId::monospace(12.0), ScrollArea::both().auto_shrink(false));
        if let Some(line) = current
            && std::mem::take(&mut state.stepped)
        {
            area = area.vertical_scroll_offset((line as f32 * LINE - ui.available_height() / 2.0).max(0.0));
        }
        ui.painter().rect_filled(ui.max_rect(), 3.0, theme::BACKDROP);
        ui.spacing_mut().item_spacing.y = 0.0;
        let width = ui.available_width();
        area.show_rows(ui, LINE, coloured.len(), |ui, rows| {
            for (pieces, line) in coloured[rows.clone()].iter().zip(rows.start + 1..) {
                let (mut job, facts) = (LayoutJob::default(), self.facts.lines.get(&line));
                pieces.iter().for_each(|(bytes, class)| {
                    job.append(&source.text[bytes.clone()], 0.0, TextFormat::simple(font.clone(), color(*class)))
                });
                facts.inspect(|(_, did)| job.append(did, 24.0, TextFormat::simple(font.clone(), theme::GOOD)));
                let galley = ui.painter().layout_job(job);
                let (rect, response) =
                    ui.allocate_exact_size(vec2(width.max(GUTTER + galley.size().x), LINE), Sense::CLICK);
                let response = labelled(response, || format!("Line {line}"));
                let place = (source.path.clone(), line);
                let is_probed =
                    state.probe.as_ref().is_some_and(|probe| probe.line == line && probe.path == source.path);
                let fills = [
                    (current == Some(line), Color32::from_rgb(36, 62, 104)),
                    (is_probed, Color32::from_rgb(70, 58, 26)),
                    (response.hovered(), theme::PANEL),
                ];
                let painter = ui.painter();
                fills.iter().find(|(holds, _)| *holds).inspect(|(_, fill)| _ = painter.rect_filled(rect, 0.0, *fill));
                if state.breakpoints.contains_key(&place) {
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
                    Some(pointer) if pointer.x < origin.x => {
                        let was_set = state.breakpoints.remove(&place).is_some();
                        state.breakpoints.extend((!was_set).then_some((place, String::new())));
                    }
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
                        state.probe = Some(Probe { path: place.0, line, expression: state.typed.clone() });
                    }
                    None => {}
                }
            }
        });
    }

    fn side(&self, ui: &mut Ui, state: &mut Debugging) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let title = |ui: &mut Ui, title, count: usize| {
                if count > 0 {
                    ui.add_space(4.0);
                    ui.label(section(title));
                }
            };
            for (name, links, color) in
                [("Faults", &self.facts.faults, theme::WARNING), ("Calls", &self.facts.stack, theme::TEXT)]
            {
                title(ui, name, links.len());
                for (_, step) in
                    links.iter().filter(|(text, _)| ui.link(egui::RichText::new(text).color(color)).clicked())
                {
                    state.step = *step;
                    state.stepped = true;
                }
            }
            title(ui, "Variables", self.facts.variables.len());
            self.facts.variables.iter().for_each(|text| _ = ui.add(Label::new(code(text)).truncate()));
            title(ui, "Breakpoints", state.breakpoints.len());
            for ((_, line), condition) in &mut state.breakpoints {
                ui.horizontal(|ui| {
                    ui.label(dim(format!("line {line} if")));
                    ui.add(TextEdit::singleline(condition).code_editor().lock_focus(false).hint_text("always"));
                });
                Condition::parse(condition)
                    .err()
                    .into_iter()
                    .for_each(|advice| _ = ui.colored_label(theme::ERROR, advice));
            }
            title(ui, "Work", self.facts.functions.len());
            self.facts.functions.iter().for_each(|text| _ = ui.add(Label::new(dim(text)).truncate()));
        });
        if state.stepped {
            ui.ctx().request_repaint();
        }
    }
}
