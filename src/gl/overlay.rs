//! Draws egui's output.

use glam::UVec2;

use super::{Context, Error};

pub struct Overlay(egui_glow::Painter);

impl Overlay {
    pub fn new(gl: &Context) -> Result<Self, Error> {
        let painter = egui_glow::Painter::new(gl.raw.clone(), "", None, false);
        painter.map(Self).map_err(|error| Error::Refused(error.to_string()))
    }

    /// Call while its context is still current, before another takes its place.
    pub fn destroy(&mut self) {
        self.0.destroy();
    }

    /// For a painter that takes the place of another. egui sends only the glyphs that it has not sent before.
    pub fn restore_fonts(&mut self, egui: &egui::Context) {
        let atlas = egui::epaint::ImageDelta::full(egui.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
        self.0.set_texture(egui::TextureId::default(), &atlas);
    }

    pub fn paint(
        &mut self,
        size: UVec2,
        pixels_per_point: f32,
        shapes: &[egui::ClippedPrimitive],
        textures: &mut egui::TexturesDelta,
    ) {
        // egui sets its filters on its textures, which a sampler would override.
        unsafe { glow::HasContext::bind_sampler(&**self.0.gl(), 0, None) };
        self.0.paint_and_update_textures(size.into(), pixels_per_point, shapes, textures);
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        self.destroy();
    }
}
