//! Finds and works the window's widgets by label. Each step waits until the window says that it has seen the input.

use std::path::PathBuf;

use serde::Deserialize;

use super::Running;
use crate::harness::Point;

/// A position in a widget, as shares of its width and height from its top left. It may lie outside.
pub type Share = (f64, f64);
pub const MIDDLE: Share = (0.5, 0.5);

/// Where the window lists its widgets. It is apart from the project, whose files tests count.
pub struct WidgetFile(tempfile::TempDir);

impl WidgetFile {
    pub const VARIABLE: &str = "SHADERPAD_WIDGET_LIST";

    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("widgets.json")
    }

    /// `None` before the first paint, and in the middle of a write.
    fn read(&self) -> Option<List> {
        serde_json::from_slice(&std::fs::read(self.path()).ok()?).ok()
    }
}

#[derive(Deserialize)]
struct List {
    widgets: Vec<Widget>,
    pointer: Option<(f64, f64)>,
    button_events: usize,
    is_typing: bool,
}

#[derive(Deserialize)]
struct Widget {
    label: String,
    bounds: [f64; 4],
}

impl Running {
    #[track_caller]
    fn list_where(&self, what: &str, holds: impl Fn(&List) -> bool) -> List {
        self.until(what, || self.widgets.read().filter(&holds))
    }

    /// Waits until just one enabled widget has this label.
    #[track_caller]
    pub fn point_in(&self, label: &str, (x, y): Share) -> Point {
        let [left, top, right, bottom] = self.until(&format!("one widget labelled `{label}`"), || {
            let found: Vec<_> =
                self.widgets.read()?.widgets.into_iter().filter(|widget| widget.label == label).collect();
            (found.len() == 1).then(|| found[0].bounds)
        });
        ((left + x * (right - left)) as u32, (top + y * (bottom - top)) as u32)
    }

    /// Waits until all of the `shown` labels are there, and none of the `hidden`.
    #[track_caller]
    pub fn has_widgets(&self, shown: &[&str], hidden: &[&str]) {
        self.list_where(&format!("{shown:?} without {hidden:?}"), |list| {
            let is_there = |label: &&str| list.widgets.iter().any(|widget| widget.label == *label);
            shown.iter().all(is_there) && !hidden.iter().any(is_there)
        });
    }

    #[track_caller]
    fn hover(&self, (x, y): Point) {
        self.display.xdotool(&format!("mousemove {x} {y}"));
        let is_there =
            |(at_x, at_y): (f64, f64)| (at_x - f64::from(x)).abs() < 1.0 && (at_y - f64::from(y)).abs() < 1.0;
        self.list_where("the pointer arrive", |list| list.pointer.is_some_and(is_there));
    }

    /// Follows the widget if a repaint moves it meanwhile.
    #[track_caller]
    fn hover_over(&self, label: &str, share: Share) {
        self.until_that("a widget stay in place", || {
            let point = self.point_in(label, share);
            self.hover(point);
            self.point_in(label, share) == point
        });
    }

    /// `command` is xdotool's, and makes this many presses and releases.
    #[track_caller]
    fn use_button(&self, command: &str, events: usize) {
        let before = self.list_where("the widgets", |_| true).button_events;
        self.display.xdotool(command);
        self.list_where(command, |list| list.button_events >= before + events);
    }

    #[track_caller]
    pub fn click_in(&self, label: &str, share: Share) {
        self.hover_over(label, share);
        self.use_button("click 1", 2);
    }

    #[track_caller]
    pub fn click_on(&self, label: &str) {
        self.click_in(label, MIDDLE);
    }

    #[track_caller]
    pub fn drag_in(&self, label: &str, from: Share, to: Share) {
        self.hover_over(label, from);
        let end = self.point_in(label, to);
        self.use_button("mousedown 1", 1);
        self.hover(end);
        self.use_button("mouseup 1", 1);
    }

    #[track_caller]
    pub fn drag_to_end(&self, slider: &str) {
        self.drag_in(slider, MIDDLE, (1.02, 0.5));
    }

    /// Replaces a field's text, and presses Enter.
    #[track_caller]
    pub fn type_into(&self, field: &str, text: &str) {
        self.click_on(field);
        self.list_where("the field take the keyboard", |list| list.is_typing);
        self.display.xdotool(&format!("key ctrl+a type -- {text}"));
        self.display.xdotool("key Return");
        self.list_where("the field give up the keyboard", |list| !list.is_typing);
    }
}
