//! Makes room for the timeline when it is needed. The window grows if it can, so that the picture keeps its size.

use std::time::{Duration, Instant};

use super::Viewer;
use crate::app::ui;

impl Viewer {
    /// While the window is being resized, returns until when to wait. A frame at the size in between would disturb a
    /// simulation.
    pub(super) fn fit_timeline(&mut self, now: Instant) -> Option<Instant> {
        let points = ui::timeline_height(&self.session);
        if points != self.view.timeline_points {
            // A project may bring a new size along with its keys.
            let is_resizing = self.resizing_until.is_some_and(|until| until > now);
            let area = if is_resizing { self.sizing.asked } else { self.view.area() };
            let window = &self.context.window;
            let had_room = window.current_monitor().is_none_or(|monitor| self.view.window.y < monitor.size().height);
            self.view.timeline_points = points;
            let wanted = self.view.window_for(area);
            let has_room = window.current_monitor().is_none_or(|monitor| wanted.y <= monitor.size().height);
            if let Some(picture) = self.view.kept_picture() {
                self.fit_window(picture);
            } else if had_room && has_room && !self.view.fullscreen && !window.is_maximized() {
                self.fit_window(area);
            }
            self.repaint_after(Duration::ZERO);
        }
        self.resizing_until.filter(|&until| until > now)
    }
}
