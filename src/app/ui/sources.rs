//! The uniforms that are not controls, and the menu that chooses any uniform's source.

use std::sync::Arc;

use egui::{Align, Button, Label, Layout, Popup, PopupCloseBehavior, RichText, ScrollArea, Shape, Stroke, Ui, vec2};

use super::controls::{short, text_field};
use super::folding::Search;
use super::theme::{self, GAP, ROW, dim, section};
use super::uniforms::{HEADING, name_with_reset};
use super::{Interface, labelled, within};
use crate::app::session::Session;
use crate::playground::Command;
use crate::project::{Hints, Setting};
use crate::render::{Control, Pipeline, Request, UniformSource};

const MENU_WIDTH: f32 = 250.0;
const ARROW_WIDTH: f32 = 10.0;

impl Interface<'_> {
    /// Says whether it showed any.
    pub(super) fn sources(&mut self, ui: &mut Ui, pipeline: &Arc<Pipeline>, search: &Search) -> bool {
        let mut listed = pipeline
            .sources
            .iter()
            .filter(|source| source.control.is_none() && search.finds(|| source.slot.to_string()))
            .peekable();
        if listed.peek().is_none() {
            return false;
        }
        ui.separator();
        ui.label(section("Sources"));
        let request = request(self.session, pipeline);
        for source in listed {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 2.0 * HEADING + 3.0));
            if ui.is_rect_visible(rect) {
                let ui = &mut within(ui, (&source.slot, &source.text), rect, Layout::top_down(Align::Min));
                row(ui, source, &request, self.session);
            }
        }
        true
    }
}

fn request(session: &Session, pipeline: &Arc<Pipeline>) -> Request {
    let request = Request::untuned(pipeline.clone(), session.inputs(session.shown_size));
    let tracks = session.parameters.tuning().tracks(&pipeline.controls);
    Request { values: session.values(pipeline).into(), tracks, ..request }
}

/// Whether its source is one that was chosen here, and is not saved yet.
pub fn is_chosen(source: &UniformSource, session: &Session) -> bool {
    session.parameters.tuning().choices().sources.contains_key(&source.slot)
}

fn has_keyframes(source: &UniformSource) -> bool {
    matches!(&source.written, Some(Setting::Control(Hints { keyframes: Some(_), .. })))
}

fn row(ui: &mut Ui, source: &UniformSource, request: &Request, session: &mut Session) {
    let (heading, body) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().top() + HEADING + 2.0);
    let line = &mut within(ui, "heading", heading, Layout::right_to_left(Align::Center));
    menu(line, source, session);
    if name_with_reset(line, &source.slot.to_string(), is_chosen(source, session)) {
        session.apply(Command::ResetSource(source.slot.clone()));
    }

    let text = match &source.text {
        Some(text) => format!("= {text}"),
        None if source.is_placeholder => "no texture".into(),
        None => "automatic".into(),
    };
    let mut body = within(ui, "body", body, Layout::left_to_right(Align::Center));
    if source.opaque.is_some() {
        let color = if source.is_placeholder { theme::WARNING } else { theme::DIM };
        body.add(Label::new(RichText::new(text).monospace().color(color)).truncate());
        return;
    }
    let value = request.value_of(source);
    let (columns, rows) = (source.kind.columns, source.kind.rows);
    let numbers = |row: usize, between: &str, width: usize| {
        let stride = if columns > 1 { rows } else { 1 };
        let numbers = value.iter().skip(row).step_by(stride).map(|&number| format!("{:>width$}", brief(number)));
        numbers.collect::<Vec<_>>().join(between)
    };
    if columns > 1 {
        let grid = (0..rows).map(|row| numbers(row, " ", 7)).collect::<Vec<_>>().join("\n");
        let label = Label::new(dim(text).monospace()).truncate().show_tooltip_when_elided(false);
        body.add(label).on_hover_text(RichText::new(grid).monospace());
        return;
    }
    body.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.label(RichText::new(numbers(0, ", ", 0)).monospace());
        ui.add_space(GAP);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(dim(text).monospace()).truncate()));
    });
}

/// With three decimals at most, so that a changing value keeps its width.
fn brief(number: f64) -> String {
    if number.fract() == 0.0 || number.abs() >= 1e4 { short(number) } else { format!("{number:.3}") }
}

/// A button with the uniform's type. Its menu has a field for an expression, and the sources that fit.
pub fn menu(ui: &mut Ui, source: &UniformSource, session: &mut Session) {
    let kind = source.opaque.map_or(source.kind.to_string(), |opaque| opaque.to_string());
    let (_, arrow) = ui.allocate_space(vec2(ARROW_WIDTH, HEADING));
    let label = ui.label(dim(kind).monospace());
    let button = ui.interact(label.rect.union(arrow), ui.scope_id().with("source"), egui::Sense::click());
    let button = labelled(button, || format!("Source of {}", source.slot));
    let color = if button.hovered() { theme::TEXT } else { theme::DIM };
    let corners = [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)].map(|corner| arrow.center() + corner);
    ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    let button = button.on_hover_text("Choose its source");

    let Some(pipeline) = session.pipeline.clone() else { return };
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(MENU_WIDTH);
        if let Some(setting) = choose(ui, source, &pipeline, session) {
            session.apply(Command::SetSource(source.slot.clone(), setting));
            ui.close();
        }
    });
}

fn choose(ui: &mut Ui, source: &UniformSource, pipeline: &Arc<Pipeline>, session: &Session) -> Option<Setting> {
    let mut chosen = None;
    // An expression that did not build is shown again, to be mended.
    let current = match session.parameters.tuning().choices().sources.get(&source.slot).map(|chosen| &chosen.setting) {
        Some(Setting::Name(text)) => text.as_str(),
        _ => source.text.as_deref().unwrap_or_default(),
    };
    if source.opaque.is_none() {
        ui.label(section("Expression"));
        let typed = text_field(ui, "Expression field", current, "time * 2 + 1", vec2(MENU_WIDTH, ROW));
        chosen = typed.filter(|text| !text.is_empty()).map(Setting::Name);
        ui.add_space(GAP);
    }
    if source.opaque.is_none() && !has_keyframes(source) {
        let is_control = source.control.is_some();
        if ui.add(Button::selectable(is_control, "Tune by hand")).clicked() && !is_control {
            let value = request(session, pipeline).value_of(source);
            let storable = |number: f64| if number.is_finite() { Control::nearest(source.kind, number) } else { 0.0 };
            chosen = Some(value.into_iter().map(storable).collect::<Vec<_>>().into());
        }
    }
    let names = pipeline.sources_for(source);
    if names.is_empty() && source.opaque.is_some() {
        ui.label(dim("The project has no texture or target that fits."));
    }
    ScrollArea::vertical().max_height(14.0 * ROW).show(ui, |ui| {
        for name in names {
            let button = ui.add(Button::selectable(name == current, RichText::new(&name).monospace()));
            if labelled(button, || format!("Use {name}")).clicked() {
                chosen = Some(Setting::Name(name));
            }
        }
    });
    chosen
}
