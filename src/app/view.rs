//! Where the picture lies in the window, and at what size. All lengths are physical pixels unless named points.

use glam::{DVec2, UVec2, Vec2, uvec2};

use crate::gl::Rect;

pub const PANEL_POINTS: f32 = 320.0;

/// Where the output window is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputPlace {
    /// An ordinary window, which other programs can capture.
    Window,
    /// Fullscreen on the monitor of this index.
    Monitor(usize),
}

/// A window that was made larger than its picture needs, to reach the minimum size.
#[derive(Clone, Copy)]
pub struct Enlarged {
    pub picture: UVec2,
    pub window: UVec2,
}

pub struct View {
    pub window: UVec2,
    pub pixels_per_point: f32,
    pub panel: bool,
    pub panel_points: f32,
    /// The height of the timeline under the picture, which is shown only with the panel.
    pub timeline_points: f32,
    /// `None` while the picture fills what the panel leaves.
    pub fixed: Option<UVec2>,
    pub scale: f32,
    pub fullscreen: bool,
    pub on_top: bool,
    /// The size of the output window, which the picture then fills.
    pub output: Option<UVec2>,
    pub enlarged: Option<Enlarged>,
}

impl View {
    pub fn panel_pixels(&self) -> u32 {
        if self.panel { (self.panel_points * self.pixels_per_point).round() as u32 } else { 0 }
    }

    pub fn timeline_pixels(&self) -> u32 {
        if self.panel { (self.timeline_points * self.pixels_per_point).round() as u32 } else { 0 }
    }

    /// The part of the window that the panel and the timeline leave.
    pub fn area(&self) -> UVec2 {
        self.window.saturating_sub(uvec2(self.panel_pixels(), self.timeline_pixels()))
    }

    /// The window that leaves exactly this area.
    pub fn window_for(&self, area: UVec2) -> UVec2 {
        area + uvec2(self.panel_pixels(), self.timeline_pixels())
    }

    /// The size that the picture keeps in an enlarged window, until the user resizes that.
    pub fn kept_picture(&self) -> Option<UVec2> {
        self.enlarged.filter(|enlarged| enlarged.window == self.window).map(|enlarged| enlarged.picture)
    }

    /// `None` if no part of the picture can be seen.
    pub fn picture_size(&self) -> Option<UVec2> {
        let own = (self.area().min_element() > 0).then(|| self.kept_picture().unwrap_or(self.area()));
        self.output.or(own).map(|size| self.fixed.unwrap_or(size))
    }

    /// A part of the area, counted from the window's bottom left instead of the area's.
    pub fn in_window(&self, part: Rect) -> Rect {
        Rect { min: part.min + uvec2(0, self.timeline_pixels()).as_ivec2(), ..part }
    }

    /// Where the picture lies in the area. A fixed picture is centred, and shrunk if it must be. In an enlarged window it stays at the top left.
    pub fn placement(&self) -> Option<Rect> {
        let (picture, area) = (self.picture_size()?.as_dvec2(), self.area());
        if area.min_element() == 0 {
            return None;
        }
        let size =
            (picture * (area.as_dvec2() / picture).min_element().min(1.0)).round().as_uvec2().clamp(UVec2::ONE, area);
        let is_kept = self.kept_picture().is_some() && self.output.is_none();
        let corner = if is_kept { uvec2(0, area.y - size.y) } else { (area - size) / 2 };
        Some(Rect { min: corner.as_ivec2(), size })
    }

    /// The picture's pixel nearest to a place in the window, and whether the place is on the picture.
    pub fn pixel_at(&self, pointer: DVec2) -> Option<(Vec2, bool)> {
        let (picture, Rect { min, size }) = (self.picture_size()?.as_dvec2(), self.placement()?);
        let centre = DVec2::new(pointer.x.floor() + 0.5, f64::from(self.area().y) - pointer.y.floor() - 0.5);
        let pixel = ((centre - min.as_dvec2()) / size.as_dvec2() * picture).floor();
        let inside = pixel.clamp(DVec2::ZERO, picture - 1.0);
        Some((inside.as_vec2(), inside == pixel))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{dvec2, ivec2, vec2};

    fn view(fixed: Option<UVec2>) -> View {
        let (window, panel_points) = (uvec2(880, 300), PANEL_POINTS);
        View {
            window,
            pixels_per_point: 1.5,
            panel: true,
            panel_points,
            timeline_points: 0.0,
            fixed,
            scale: 1.0,
            fullscreen: false,
            on_top: false,
            output: None,
            enlarged: None,
        }
    }

    #[test]
    fn the_pointer_counts_the_pictures_pixels_from_the_bottom_left() {
        assert_eq!(view(None).pixel_at(dvec2(0.0, 299.0)), Some((vec2(0.0, 0.0), true)));
        assert_eq!(view(None).pixel_at(dvec2(400.0, 0.0)), Some((vec2(399.0, 299.0), false)));
        let shrunk = view(Some(uvec2(800, 400)));
        assert_eq!(shrunk.placement(), Some(Rect { min: ivec2(0, 50), size: uvec2(400, 200) }));
        assert_eq!(shrunk.pixel_at(dvec2(10.0, 249.0)), Some((vec2(21.0, 1.0), true)));
    }
}
