//! Keeps the window large enough for the panel and for dialogs, without changing the picture's size.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec2, vec2};

use super::{Viewer, physical};
use crate::app::view::{Enlarged, View};

/// The height is that of the default picture at display scale 2.
const POINTS_FOR_PANEL: Vec2 = vec2(500.0, 360.0);
/// The export dialog fits without scrolling.
const POINTS_FOR_DIALOG: Vec2 = vec2(500.0, 480.0);
/// A window manager that has not answered by then has refused.
const RESIZE_WAIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Sizing {
    /// The size of the monitor, which the minimum never exceeds.
    room: Option<UVec2>,
    minimum: Option<UVec2>,
    /// What the picture had before the last input.
    area: UVec2,
    /// The picture that the window was last asked to fit.
    pub asked: UVec2,
}

impl Sizing {
    pub fn new(room: Option<UVec2>, area: UVec2) -> Self {
        Self { room, minimum: None, area, asked: area }
    }

    pub fn minimum(&self) -> Option<UVec2> {
        self.minimum
    }

    /// Says whether the minimum has changed.
    pub fn update(&mut self, view: &View, shows_dialog: bool) -> bool {
        let points = if shows_dialog { POINTS_FOR_DIALOG } else { POINTS_FOR_PANEL };
        let pixels = (points * view.pixels_per_point).round().as_uvec2();
        let minimum = (view.panel || shows_dialog).then(|| pixels.min(self.room.unwrap_or(pixels)));
        std::mem::replace(&mut self.minimum, minimum) != minimum
    }

    /// The window for a picture of this size. `view` remembers the picture's size if the window has to be larger.
    pub fn fit(&self, view: &mut View, picture: UVec2) -> UVec2 {
        let exact = view.window_for(picture);
        let window = exact.max(self.minimum.unwrap_or(exact));
        view.enlarged = (window != exact).then_some(Enlarged { picture, window });
        window
    }
}

impl Viewer {
    pub(super) fn fit_window(&mut self, picture: UVec2) {
        self.sizing.asked = picture;
        let window = self.sizing.fit(&mut self.view, picture);
        if window != self.view.window {
            self.resizing_until = Some(Instant::now() + RESIZE_WAIT);
        }
        if self.context.window.request_inner_size(physical(window)).is_some() {
            self.measure();
        }
    }

    /// Grows the window when the panel or a dialog appears, and shrinks it back afterwards. A size that the user or a
    /// tiling window manager gives it meanwhile is left alone.
    pub(super) fn follow_minimum_size(&mut self) {
        if self.sizing.update(&self.view, self.chrome.shows_dialog(&self.session)) {
            self.context.window.set_min_inner_size(self.sizing.minimum.map(physical));
            let is_too_small = self.sizing.minimum.is_some_and(|minimum| self.view.window.cmplt(minimum).any());
            if let Some(picture) = self.view.kept_picture() {
                self.fit_window(picture);
            } else if is_too_small && !self.view.fullscreen {
                self.fit_window(self.sizing.area.max(UVec2::ONE));
            }
        }
        self.sizing.area = self.view.area();
    }
}
