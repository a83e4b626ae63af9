//! The timeline under the picture: a ruler, and a row of keys for each control that has any.

use egui::{
    Align, Align2, Button, Color32, CursorIcon, FontId, Key, Label, Layout, Popup, Pos2, Rangef, Rect, RichText,
    ScrollArea, Sense, Shape, Stroke, Ui, pos2, vec2,
};

use super::theme::{self, GAP, MARGIN, ROW, dim};
use super::{Interface, labelled, within};
use crate::app::action::{Action, Focus};
use crate::app::session::Session;
use crate::playground::{Command, key_time};
use crate::project::{Animated, Ease, Slot, Track};
use crate::render::Control;

const RULER: f32 = 30.0;
const PADDING: f32 = 6.0;
/// More rows than this scroll.
const MOST_ROWS: usize = 5;
/// The column of names takes a quarter of the width, within these limits.
const NAMES: Rangef = Rangef { min: 170.0, max: 230.0 };
/// How far it reaches at least, in seconds, if the project has no duration.
const LEAST_SPAN: f64 = 10.0;
const KEY_RADIUS: f32 = 5.0;

#[derive(Default)]
pub struct State {
    /// A control and the index of one of its keys.
    selected: Option<(Slot, usize)>,
    /// The span, which must not change under a drag.
    span: f64,
}

/// In points. It is 0 while the project has neither keyframes nor a duration.
pub fn height(session: &Session) -> f32 {
    let Some(pipeline) = &session.pipeline else { return 0.0 };
    let rows =
        pipeline.controls.iter().filter_map(|control| session.parameters.tuning().track(control)).take(MOST_ROWS);
    match rows.count() {
        0 if pipeline.duration.is_none() => 0.0,
        rows => RULER + rows as f32 * ROW + PADDING,
    }
}

fn diamond(centre: Pos2, radius: f32, fill: Color32, outline: Color32) -> Shape {
    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
    Shape::convex_polygon(corners.map(|corner| centre + radius * corner).into(), fill, Stroke::new(1.0, outline))
}

/// It is filled on a key, and amber while a tuned value hides the keys.
pub fn key_button(line: &mut Ui, control: &Control, session: &mut Session) {
    let (rect, button) = line.allocate_exact_size(vec2(14.0, 16.0), Sense::CLICK);
    if control.momentary {
        return;
    }
    let (tuning, key) = (session.parameters.tuning(), session.parameters.key_now(control));
    let (is_held, is_keyed) = (tuning.held(control).is_some(), tuning.track(control).is_some());
    let (fill, outline, hint, command) = match key {
        _ if is_held => {
            (theme::WARNING, theme::WARNING, "Key this value, or it is dropped when the clock is moved", None)
        }
        Some(index) => {
            (theme::ACCENT, theme::ACCENT, "Delete this key", Some(Command::RemoveKey(control.slot.clone(), index)))
        }
        None if is_keyed => (Color32::TRANSPARENT, theme::ACCENT, "Add a key", None),
        None if button.hovered() => (Color32::TRANSPARENT, theme::TEXT, "Add a key", None),
        None => (Color32::TRANSPARENT, theme::DIM.gamma_multiply(0.6), "Add a key", None),
    };
    line.painter().add(diamond(rect.center(), 4.0, fill, outline));
    if labelled(button, || format!("Key {}", control.slot)).on_hover_text(hint).clicked() {
        session.apply(command.unwrap_or(Command::AddKey(control.slot.clone())));
    }
}

/// Maps times to places across the timeline.
#[derive(Clone, Copy)]
struct Scale {
    across: Rangef,
    span: f64,
    fps: f64,
}

impl Scale {
    fn x(self, time: f64) -> f32 {
        self.across.min + (time / self.span).clamp(0.0, 1.0) as f32 * self.across.span()
    }

    /// That of the nearest frame.
    fn time(self, x: f32) -> f64 {
        let time = f64::from((x - self.across.min) / self.across.span()) * self.span;
        ((time * self.fps).round() / self.fps).clamp(0.0, self.span)
    }

    /// 1, 2 or 5 times a power of ten, so that labels have room.
    fn tick(self) -> f64 {
        let least = self.span * 56.0 / f64::from(self.across.span());
        let power = 10f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&tick| tick >= least).unwrap_or(10.0 * power)
    }
}

impl Interface<'_> {
    pub(super) fn timeline(&mut self, root: &mut Ui, rect: Rect) {
        let Some(pipeline) = self.session.pipeline.clone() else { return };
        if self.view.timeline_points == 0.0 || rect.width() < 100.0 {
            return;
        }
        let tuning = self.session.parameters.tuning();
        let keyed: Vec<_> =
            pipeline.controls.iter().filter_map(|control| Some((control, tuning.track(control)?.clone()))).collect();
        let clock = self.session.parameters.clock();
        let (last_key, state) =
            (keyed.iter().map(|(_, track)| track.end()).fold(0.0, f64::max), &mut self.chrome.timeline);
        if state.span == 0.0 || root.ctx().dragged_id().is_none() {
            state.span = match pipeline.duration {
                Some(duration) => duration.max(last_key),
                None => LEAST_SPAN * ((1.1 * last_key).max(clock.time()) / LEAST_SPAN).max(1.0).log2().ceil().exp2(),
            };
        }
        let left = rect.left() + NAMES.clamp(0.25 * rect.width()).min(0.4 * rect.width()) + MARGIN;
        let scale =
            Scale { across: Rangef::new(left, rect.right() - 2.0 * MARGIN), span: state.span, fps: clock.fps() };

        let ui = &mut within(root, "timeline", rect, Layout::top_down(Align::Min));
        ui.set_clip_rect(rect);
        ui.painter().hline(rect.x_range(), rect.top() + 0.5, Stroke::new(1.0, theme::RULE));
        if let Some(duration) = pipeline.duration.filter(|&duration| duration < scale.span) {
            let never_played = rect.with_min_x(scale.x(duration)).with_min_y(rect.top() + 1.0);
            ui.painter().rect_filled(never_played, 0.0, theme::BACKDROP);
        }
        let (top, below) = rect.split_top_bottom_at_y(rect.top() + RULER);
        self.ruler(ui, top, scale);
        if pipeline.main_camera().is_some() {
            let corner = top.with_min_x(top.left() + MARGIN).with_max_x(left);
            let button = within(ui, "corner", corner, Layout::left_to_right(Align::Center)).button("Key the view");
            self.bind(button, Action::KeyView);
        }
        let rows = &mut within(ui, "rows", below.with_max_y(below.bottom() - PADDING), Layout::top_down(Align::Min));
        rows.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(rows, |ui| {
            for (control, track) in &keyed {
                let (_, row) = ui.allocate_space(vec2(ui.available_width(), ROW));
                if ui.is_rect_visible(row) {
                    let ui = &mut within(ui, &control.slot, row, Layout::top_down(Align::Min));
                    self.track_heading(ui, control, track, scale);
                    self.track_keys(ui, &control.slot, track, scale);
                }
            }
        });

        let x = scale.x(self.session.parameters.clock().time());
        ui.painter().vline(x, top.bottom() - 8.0..=rect.bottom() - PADDING, Stroke::new(1.0, theme::TEXT));
        let head = [vec2(-4.0, -10.0), vec2(4.0, -10.0), vec2(0.0, -4.0)].map(|corner| pos2(x, top.bottom()) + corner);
        ui.painter().add(Shape::convex_polygon(head.into(), theme::TEXT, Stroke::NONE));

        let is_deleting = ui.input(|input| input.key_pressed(Key::Delete) || input.key_pressed(Key::Backspace));
        if is_deleting
            && self.chrome.focus != Focus::Typing
            && let Some((slot, index)) = self.chrome.timeline.selected.take()
        {
            self.session.apply(Command::RemoveKey(slot, index));
        }
        // Delete must not hit a key that was selected long ago, or that has a new index since.
        let is_elsewhere = ui.input(|input| {
            input.pointer.any_pressed() && input.pointer.interact_pos().is_some_and(|at| !below.contains(at))
        });
        if is_elsewhere
            || self.actions.iter().any(|action| matches!(action, Action::Undo | Action::Redo | Action::KeyView))
        {
            self.chrome.timeline.selected = None;
        }
    }

    fn ruler(&mut self, ui: &Ui, rect: Rect, scale: Scale) {
        let (painter, tick) = (ui.painter(), scale.tick());
        let decimals = (-tick.log10().floor()).max(0.0) as usize;
        for time in (0..).map(|nth| f64::from(nth) * tick).take_while(|&time| time <= scale.span * (1.0 + 1e-9)) {
            let x = scale.x(time).round();
            painter.vline(
                x,
                rect.bottom() - 8.0..=rect.bottom() - 2.0,
                Stroke::new(1.0, theme::DIM.gamma_multiply(0.6)),
            );
            let text = format!("{time:.decimals$}");
            painter.text(pos2(x, rect.top() + 6.0), Align2::CENTER_TOP, text, FontId::monospace(10.0), theme::DIM);
        }
        // It reaches a little beyond both ends, which makes them easy to hit.
        let grip = Rect::from_x_y_ranges(scale.across, rect.y_range());
        let response =
            ui.interact(grip.expand2(vec2(GAP, 0.0)), ui.scope_id().with("ruler"), Sense::CLICK | Sense::DRAG);
        if let Some(pointer) = labelled(response, || "Timeline".into()).interact_pointer_pos() {
            self.pause_at(scale.time(pointer.x));
        }
    }

    /// It stops at the duration, where the clock would wrap round to another place than the one that was clicked.
    fn pause_at(&mut self, time: f64) {
        let end = self.session.parameters.clock().duration().unwrap_or(f64::MAX);
        self.session.apply(Command::SetPlaying(false));
        self.session.apply(Command::Seek(time.min(end)));
    }

    /// Its name, which is amber while a tuned value hides its keys, and a menu for how it moves.
    fn track_heading(&mut self, ui: &mut Ui, control: &Control, track: &Track, scale: Scale) {
        let (slot, row) = (&control.slot, ui.max_rect());
        let color = if self.session.parameters.tuning().held(control).is_some() { theme::WARNING } else { theme::TEXT };
        let column = row.with_min_x(row.left() + MARGIN).with_max_x(scale.across.min - MARGIN);
        let line = &mut within(ui, "heading", column, Layout::right_to_left(Align::Center));
        let text = format!("{}{}", track.ease.name(), if track.looped { ", loop" } else { "" });
        let button = labelled(line.add(Button::new(dim(text).small()).small().frame_when_inactive(false)), || {
            format!("Ease of {slot}")
        });
        let name = Label::new(RichText::new(slot.to_string()).monospace().color(color)).truncate();
        line.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(name));
        let mut edited = track.clone();
        Popup::menu(&button.on_hover_text("How it moves between its keys")).show(|ui| {
            for ease in Ease::ALL {
                ui.selectable_value(&mut edited.ease, ease, ease.name());
            }
            ui.separator();
            ui.checkbox(&mut edited.looped, "Loop");
        });
        if edited != *track {
            self.session.apply(Command::Assign(slot.clone(), Animated::Keyed(edited)));
        }
    }

    fn track_keys(&mut self, ui: &Ui, slot: &Slot, track: &Track, scale: Scale) {
        let (y, keys) = (ui.max_rect().center().y, track.keyframes.rows());
        ui.painter().hline(scale.across, y, Stroke::new(1.0, theme::RULE));
        ui.painter().hline(scale.x(keys[0][0])..=scale.x(track.end()), y, Stroke::new(2.0, theme::SELECTED));
        for (index, key) in keys.iter().enumerate() {
            // The two keys of a jump stand side by side, so that each can be taken.
            let is_at_same_time = |other: Option<&Vec<f64>>| f32::from(other.is_some_and(|other| other[0] == key[0]));
            let aside = is_at_same_time(keys[..index].last()) - is_at_same_time(keys.get(index + 1));
            let (centre, own) = (pos2(scale.x(key[0]) + aside * KEY_RADIUS, y), Some((slot.clone(), index)));
            let grip = Rect::from_center_size(centre, vec2(2.0 * KEY_RADIUS + GAP, ROW));
            let response = ui.interact(grip, ui.scope_id().with(index), Sense::CLICK | Sense::DRAG);
            let response = labelled(response, || format!("Key {} of {slot}", index + 1))
                .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal)
                .on_hover_text(format!("{} s. Drag it, or click it and press Delete", key[0]));
            if response.clicked() || response.drag_started() {
                self.chrome.timeline.selected.clone_from(&own);
            }
            if response.clicked() {
                self.pause_at(key[0]);
            }
            if (response.dragged_by(egui::PointerButton::Primary)
                || response.drag_stopped_by(egui::PointerButton::Primary))
                && let Some(pointer) = response.interact_pointer_pos()
            {
                let mut moved = track.clone();
                moved.move_key(index, key_time(scale.time(pointer.x)));
                self.session.apply(Command::Assign(slot.clone(), Animated::Keyed(moved)));
            }
            response.context_menu(|ui| {
                if ui.button("Delete the key").clicked() {
                    self.chrome.timeline.selected = None;
                    self.session.apply(Command::RemoveKey(slot.clone(), index));
                }
            });
            let fill = if self.chrome.timeline.selected == own { Color32::WHITE } else { theme::ACCENT };
            let radius = if response.hovered() { KEY_RADIUS + 1.0 } else { KEY_RADIUS };
            ui.painter().add(diamond(centre, radius, fill, theme::PANEL));
        }
    }
}
