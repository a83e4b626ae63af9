//! The panel's third page: targets, buffers and textures, with live thumbnails.

use std::collections::HashMap;

use egui::{Align2, Color32, ColorImage, FontId, Rect, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2};
use glam::UVec2;

use super::theme::{self, dim};
use super::{Interface, grouped, labelled};
use crate::app::inspection::{Inspection, usual_range};
use crate::glsl::Scalar;
use crate::project::{Dimension, Format};
use crate::render::{Frame, Pipeline};

const THUMBNAIL: egui::Vec2 = vec2(96.0, 64.0);

/// By name, each with the number of the frame that it shows.
#[derive(Default)]
pub struct Thumbnails(HashMap<String, (u64, TextureHandle)>);

impl Thumbnails {
    fn update(&mut self, ui: &Ui, frame: &Frame, number: u64) {
        let (pipeline, look) = (&frame.request.pipeline, &frame.request.readback);
        self.0.retain(|name, _| pipeline.resource_named(name).is_some());
        for (&resource, (size, bits)) in look.thumbnails.iter().zip(&frame.readback.thumbnails) {
            let name = &pipeline.resources[resource].name;
            if self.0.get(name).is_some_and(|known| known.0 == number) {
                continue;
            }
            let Some(spec) = pipeline.spec(resource, *size, &frame.request.values) else { continue };
            let image = image(*size, bits, spec.format);
            let options = if size.max_element() < 64 { TextureOptions::NEAREST } else { TextureOptions::LINEAR };
            self.0.insert(name.clone(), (number, ui.ctx().load_texture(name, image, options)));
        }
    }
}

fn image(size: UVec2, bits: &[u32], format: Format) -> ColorImage {
    let [low, high] = usual_range(bits, format);
    let color = |pixel: &[u32]| {
        let byte = |channel: usize| {
            let value = Scalar::of(format).of_bits(pixel[if format.channels == 1 { 0 } else { channel }]);
            if channel < format.channels || format.channels == 1 {
                (255.0 * (value - low) / (high - low)).round() as u8
            } else {
                0
            }
        };
        Color32::from_rgb(byte(0), byte(1), byte(2))
    };
    let rows = bits.chunks(4 * size.x as usize).rev();
    ColorImage::new([size.x as usize, size.y as usize], rows.flat_map(|row| row.chunks(4).map(color)).collect())
}

impl Interface<'_> {
    pub(super) fn resources(&mut self, ui: &mut Ui, pipeline: &Pipeline) {
        if pipeline.resources.is_empty() {
            ui.label(dim("A project's targets, buffers and textures are shown here. This one has none."));
        }
        self.frame.inspect(|frame| self.chrome.thumbnails.update(ui, frame, self.frame_number));
        (0..pipeline.resources.len()).for_each(|resource| self.resource(ui, pipeline, resource));
    }

    fn resource(&mut self, ui: &mut Ui, pipeline: &Pipeline, resource: usize) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), THUMBNAIL.y + 8.0), Sense::click());
        if !ui.is_rect_visible(rect) {
            return;
        }
        let (name, session) = (&pipeline.resources[resource].name, &mut *self.session);
        let response = labelled(response, || name.clone());
        let spec = pipeline.spec(resource, self.view.picture_size().unwrap_or(UVec2::ONE), &session.values(pipeline));
        let open = session.readbacks.inspection.as_ref().is_some_and(|open| open.name == *name)
            || session.readbacks.rows.as_ref().is_some_and(|open| open.0 == *name);
        let painter = ui.painter_at(rect);
        if open || response.hovered() {
            painter.rect_filled(rect, 4.0, if open { theme::SELECTED } else { theme::WELL });
        }
        let well = Rect::from_min_size(rect.min + vec2(4.0, 4.0), THUMBNAIL);
        painter.rect_filled(well, 2.0, theme::BACKDROP);
        let mut kind = if pipeline.is_texture(resource) {
            "texture"
        } else if spec.is_some() {
            "target"
        } else {
            "buffer"
        }
        .to_owned();
        kind += if pipeline.is_state(resource) { ", keeps state" } else { "" };
        let detail = if let Some(spec) = spec {
            session.readbacks.thumbnails.push(name.clone());
            if let Some((_, texture)) = self.chrome.thumbnails.0.get(name) {
                let size = texture.resolution_vec2() * (THUMBNAIL / texture.resolution_vec2()).min_elem();
                // A spectrum is two pixels high.
                let place = Rect::from_center_size(well.center(), size.max(vec2(16.0, 16.0)));
                painter.image(texture.id(), place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
            }
            let layers = match spec.dimension {
                Dimension::Flat if spec.samples > 1 => format!(", {} samples", spec.samples),
                Dimension::Flat | Dimension::Line => String::new(),
                Dimension::Cube => " cube".into(),
                Dimension::Volume | Dimension::Array => format!(" × {}", spec.size.z),
            };
            kind = format!("{} {kind}", spec.format);
            format!("{} × {}{layers}", spec.size.x, spec.size.y)
        } else {
            for (column, row) in (0..3).flat_map(|column| (0..4).map(move |row| (column as f32, row as f32))) {
                let cell =
                    Rect::from_min_size(well.min + vec2(11.0 + 26.0 * column, 12.0 + 11.0 * row), vec2(22.0, 7.0));
                painter.rect_filled(cell, 1.0, if row == 0.0 { theme::ACCENT } else { theme::RULE });
            }
            format!("{} bytes", grouped(pipeline.buffer(resource).map_or(0, |buffer| buffer.length)))
        };
        let faint = if open { theme::TEXT } else { theme::DIM };
        let lines = [
            (name, FontId::monospace(12.0), Color32::WHITE),
            (&detail, FontId::proportional(12.0), faint),
            (&kind, FontId::proportional(12.0), faint),
        ];
        for ((text, font, color), line) in lines.into_iter().zip([-18.0, 0.0, 17.0]) {
            painter.text(well.right_center() + vec2(10.0, line), Align2::LEFT_CENTER, text, font, color);
        }
        if response.clicked() {
            match spec {
                Some(spec) => {
                    session.readbacks.inspection =
                        (!open).then(|| Inspection::of(name, spec.format, spec.middle_layer()))
                }
                None => {
                    session.readbacks.rows = (!open).then(|| (name.clone(), 0..0));
                    self.chrome.buffer_rows = Default::default();
                }
            }
        }
    }
}
