//! Paints what lies behind the panel's widgets: the picture, or the texture that is inspected.

use std::time::{Duration, Instant};

use glam::{UVec2, uvec2};

use super::Viewer;
use crate::app::debugging::Frozen;
use crate::app::ui;
use crate::gl::{self, Rect};
use crate::glsl::Scalar;
use crate::project::{Filter, Sampling};
use crate::render::FullScreenShader;

const SAMPLE_PERIOD: Duration = Duration::from_millis(200);

fn texture(gl: &gl::Context, size: UVec2, rgba: &[u8]) -> Result<gl::Texture, gl::Error> {
    gl::Texture::picture(gl, size).inspect(|texture| texture.write(rgba))
}

impl Viewer {
    pub(super) fn shows_picture(&self) -> bool {
        self.session.readbacks.inspection.is_none() && self.chrome.gallery.is_none()
    }

    /// Clearing is far cheaper than blending on a software driver.
    pub(super) fn paint_picture(&mut self) -> Result<(), gl::Error> {
        let (gl, area) = (&self.context.gl, self.view.area());
        let whole_area = self.view.in_window(Rect { size: area, ..Rect::default() });
        let fill = |x: u32, size: UVec2, color: egui::Color32| {
            gl.draw_into_window(Rect { min: uvec2(x, 0).as_ivec2(), size });
            gl.clear(color.to_normalized_gamma_f32());
        };
        if self.chrome.gallery.is_some() {
            fill(0, self.view.window, ui::BACKDROP);
            return Ok(());
        }
        fill(area.x, self.view.window - uvec2(area.x, 0), ui::PANEL);
        fill(0, uvec2(area.x, self.view.timeline_pixels()), ui::PANEL);
        let inspected = self.frames.shown.as_ref().and_then(|frame| self.session.readbacks.inspected(frame));
        if let Some(((bits, spec), inspection)) = inspected.zip(self.session.readbacks.inspection.as_ref()) {
            let screen = self
                .inspecting
                .take()
                .map_or_else(|| FullScreenShader::with_shader(gl, include_str!("inspect.frag")), Ok)?;
            let (corner, zoom) = inspection.window(bits.size(), area.as_vec2());
            gl.draw_into_window(whole_area);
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
        let picture = self.frames.shown.as_ref().zip(self.view.placement().map(|place| self.view.in_window(place)));
        if picture.is_none_or(|(_, place)| place.size != area) {
            gl.draw_into_window(whole_area);
            gl.clear(ui::BACKDROP.to_normalized_gamma_f32());
        }
        let (Some((frame, place)), state) = (picture, &mut self.session.debugging) else { return Ok(()) };
        if std::mem::take(&mut state.repainted) {
            let image = state.result.as_ref().and_then(|result| result.image.as_ref());
            self.lens = image
                .zip(state.painting.as_ref())
                .map(|(image, painting)| texture(gl, image.size, &painting.bytes))
                .transpose()?;
        }
        match (self.lens.as_ref(), &state.frozen) {
            (None, Some(frozen)) if state.is_open => {
                let made = self
                    .comparing
                    .take()
                    .map_or_else(|| FullScreenShader::with_shader(gl, include_str!("compare.frag")), Ok)?;
                gl.draw_into_window(place);
                gl.set_blending(None);
                made.bind(&[("uFrozen", &[1.0]), ("uWipe", &[frozen.wipe.unwrap_or(-1.0).into()])]);
                frozen.picture.bind(1, Sampling::default());
                frame.picture.bind(0, Sampling::default());
                self.comparing.insert(made).draw();
            }
            (lens, _) => self.screen.show(lens.unwrap_or(&frame.picture), place),
        }
        Ok(())
    }

    pub(super) fn freeze(&mut self) -> Result<(), gl::Error> {
        let Some(frame) = &self.frames.shown else { return Ok(()) };
        let size = frame.picture.size();
        let picture =
            texture(&self.context.gl, size, &self.framebuffer.read(&frame.picture, Rect { size, ..Rect::default() }))?;
        self.session.debugging.frozen = Some(Frozen { picture, time: self.frames.draw_time, wipe: Some(0.5) });
        Ok(())
    }

    /// Reading a pixel waits for the GPU, so a moving picture is read only as often as the numbers can be followed.
    pub(super) fn sample(&mut self) -> Option<ui::Sample> {
        if !self.shows_picture() {
            return None;
        }
        let pixel = self.pointer.pixel(&self.view, self.egui.egui_ctx())?;
        let picture = &self.frames.shown.as_ref()?.picture;
        if let Some((sample, read_at)) = self.sampled
            && sample.pixel == pixel.as_uvec2()
            && self.frames.is_flowing(&self.session)
            && self.session.is_animating()
            && read_at.elapsed() < SAMPLE_PERIOD
        {
            return Some(sample);
        }
        let texel = (pixel + 0.5) / self.view.picture_size()?.as_vec2() * picture.size().as_vec2();
        let color = self.framebuffer.read(picture, Rect { min: texel.as_ivec2(), size: UVec2::ONE });
        let sample = ui::Sample { pixel: pixel.as_uvec2(), color: [color[0], color[1], color[2]] };
        self.sampled = Some((sample, Instant::now()));
        Some(sample)
    }
}
