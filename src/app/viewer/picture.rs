//! Paints what lies behind the panel's widgets: the picture, or the texture that is inspected.

use glam::{UVec2, uvec2};

use super::Viewer;
use crate::app::ui;
use crate::gl::{self, Rect};
use crate::glsl::Scalar;
use crate::project::{Filter, Sampling};
use crate::render::Screen;

impl Viewer {
    pub(super) fn shows_picture(&self) -> bool {
        self.session.inspection.is_none() && self.chrome.gallery.is_none()
    }

    /// Clearing is far cheaper than blending on a software driver.
    pub(super) fn paint_picture(&mut self) -> Result<(), gl::Error> {
        let (gl, area) = (&self.context.gl, self.view.area());
        let fill = |x: u32, size: UVec2, color: egui::Color32| {
            gl.draw_into_window(Rect { min: uvec2(x, 0).as_ivec2(), size });
            gl.clear(color.to_normalized_gamma_f32());
        };
        if self.chrome.gallery.is_some() {
            fill(0, self.view.window, ui::BACKDROP);
            return Ok(());
        }
        fill(area.x, self.view.window - uvec2(area.x, 0), ui::PANEL);
        let inspected = self.frames.shown.as_ref().and_then(|frame| self.session.inspected(frame));
        if let Some(((bits, spec), inspection)) = inspected.zip(self.session.inspection.as_ref()) {
            let screen = self
                .inspecting
                .take()
                .map_or_else(|| Screen::with_shader(gl, include_str!("../../../shaders/inspect.frag")), Ok)?;
            let (corner, zoom) = inspection.window(bits.size(), area.as_vec2());
            gl.draw_into_window(Rect { size: area, ..Rect::default() });
            gl.set_blending(None);
            screen.bind(&[
                ("uWindow", &glam::Vec4::from((corner, area.as_vec2() / zoom)).as_dvec4().to_array()),
                ("uRange", &inspection.range.unwrap_or([0.0, 1.0])),
                ("uScalar", &[f64::from(Scalar::of(spec.format) as u8)]),
                ("uChannel", &[inspection.channel.map_or(-1.0, |channel| channel as f64)]),
                ("uBackdrop", &ui::BACKDROP.to_normalized_gamma_f32().map(f64::from)),
            ]);
            bits.bind(0, Sampling { filter: Filter::Nearest, ..Sampling::default() });
            self.inspecting.insert(screen).draw();
            return Ok(());
        }
        let picture = self.frames.shown.as_ref().zip(self.view.placement());
        if picture.is_none_or(|(_, place)| place.size != area) {
            fill(0, area, ui::BACKDROP);
        }
        if let Some((frame, place)) = picture {
            self.screen.show(&frame.picture, place);
        }
        Ok(())
    }

    pub(super) fn sample(&self) -> Option<ui::Sample> {
        let pixel = self.pointer.pixel(&self.view, self.egui.egui_ctx()).filter(|_| self.shows_picture())?;
        let picture = &self.frames.shown.as_ref()?.picture;
        let texel = (pixel + 0.5) / self.view.picture_size()?.as_vec2() * picture.size().as_vec2();
        let color = self.framebuffer.read(picture, Rect { min: texel.as_ivec2(), size: UVec2::ONE });
        Some(ui::Sample { pixel: pixel.as_uvec2(), color: [color[0], color[1], color[2]] })
    }
}
