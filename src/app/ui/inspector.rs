//! What lies over an inspected texture: its bar of controls, and its values.

use egui::{Align2, Button, Color32, Context, DragValue, FontId, Rect, RichText, Sense, Slider, Ui, pos2, vec2};
use glam::{UVec2, Vec2};

use super::Interface;
use super::controls::short;
use super::theme::{self, MARGIN, dim};
use crate::app::inspection::{Inspection, exact, extremes, usual_range};
use crate::gl::{self, Texture, TextureSpec};
use crate::project::Dimension;

const CHANNELS: [(&str, Color32); 4] = [
    ("R", Color32::from_rgb(255, 140, 140)),
    ("G", Color32::from_rgb(130, 230, 150)),
    ("B", Color32::from_rgb(140, 185, 255)),
    ("A", Color32::from_rgb(225, 225, 225)),
];
const FACES: [&str; 6] = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"];
/// The side of a texel, in points, that has room for its numbers.
const LABELLED_FROM: f32 = 100.0;

impl Interface<'_> {
    pub(super) fn inspector(&mut self, root: &Ui, picture: Rect) {
        let Some((bits, spec)) = self.frame.and_then(|frame| self.session.readbacks.inspected(frame)) else { return };
        let Some(inspection) = &mut self.session.readbacks.inspection else { return };
        let read = |min: Vec2, size| self.framebuffer.read::<u32>(bits, gl::Rect { min: min.as_ivec2(), size });
        inspection.range.get_or_insert_with(|| usual_range(&read(Vec2::ZERO, bits.size()), spec.format));

        let (scale, view) = (self.view.pixels_per_point, self.view.area().as_vec2());
        let response = root.interact(picture, egui::Id::unique("inspected"), Sense::click_and_drag());
        let pointer = response.hover_pos().map(|at| Vec2::new(at.x, picture.bottom() - at.y) * scale);
        let factor = root.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 160.0).exp());
        let drag = Vec2::new(response.drag_delta().x, -response.drag_delta().y) * scale;
        if let Some(pointer) = pointer
            && (factor != 1.0 || drag != Vec2::ZERO)
        {
            inspection.adjust(bits.size(), view, drag, factor, pointer);
        }
        let (corner, zoom) = inspection.window(bits.size(), view);
        let size = bits.size().as_vec2();

        let (min, max) =
            (corner.floor().clamp(Vec2::ZERO, size), (corner + view / zoom).ceil().clamp(Vec2::ZERO, size));
        if zoom / scale >= LABELLED_FROM && min.cmplt(max).all() {
            let (seen, painter) = ((max - min).as_uvec2(), root.painter_at(picture));
            for (index, pixel) in (0..).zip(read(min, seen).chunks(4)) {
                let centre = (min + UVec2::new(index % seen.x, index / seen.x).as_vec2() + 0.5 - corner) * zoom / scale;
                let (centre, lines) = (pos2(centre.x, picture.bottom() - centre.y), spec.format.channels as f32);
                painter.rect_filled(
                    Rect::from_center_size(centre, vec2(94.0, 14.0 * lines + 6.0)),
                    3.0,
                    Color32::from_black_alpha(200),
                );
                for (channel, (_, color)) in CHANNELS.into_iter().enumerate().take(spec.format.channels) {
                    let place = centre + vec2(0.0, 14.0 * (channel as f32 - (lines - 1.0) / 2.0));
                    painter.text(
                        place,
                        Align2::CENTER_CENTER,
                        exact(pixel[channel], spec.format),
                        FontId::monospace(11.0),
                        color,
                    );
                }
            }
        }
        let texel = pointer.map(|pointer| (corner + pointer / zoom).floor());
        let texel = texel.filter(|texel| texel.cmpge(Vec2::ZERO).all() && texel.cmplt(size).all());
        let pointed = texel.map(|texel| (texel, read(texel, UVec2::ONE)));
        let bar = Bar { spec, bits, zoom, pointed, whole: &|| read(Vec2::ZERO, bits.size()) };
        if bar.show(root.ctx(), picture, inspection) {
            self.session.readbacks.inspection = None;
        }
    }
}

struct Bar<'a> {
    spec: TextureSpec,
    bits: &'a Texture,
    zoom: f32,
    pointed: Option<(Vec2, Vec<u32>)>,
    whole: &'a dyn Fn() -> Vec<u32>,
}

impl Bar<'_> {
    /// Says whether the user closed it.
    fn show(&self, context: &Context, picture: Rect, inspection: &mut Inspection) -> bool {
        let area = egui::Area::new(egui::Id::unique("inspector")).fixed_pos(picture.min + vec2(MARGIN, MARGIN));
        let contents = |ui: &mut Ui| {
            ui.set_width((picture.width() - 2.0 * MARGIN - 18.0).clamp(100.0, 640.0));
            let closed = ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(format!("{} ", inspection.name)).monospace().color(Color32::WHITE));
                self.controls(ui, inspection);
                ui.button("Close").on_hover_text("Back to the picture  (Escape)").clicked()
            });
            self.layers(ui, &mut inspection.layer);
            ui.horizontal_wrapped(|ui| self.reading(ui));
            closed.inner
        };
        area.show(context, |ui| theme::card(context).inner_margin(8.0).show(ui, contents).inner).inner
    }

    fn controls(&self, ui: &mut Ui, inspection: &mut Inspection) {
        let format = self.spec.format;
        let single = CHANNELS.iter().take(format.channels).zip(0..).map(|((name, _), channel)| (*name, Some(channel)));
        if format.channels > 1 {
            for (name, channel) in [("RGB", None)].into_iter().chain(single) {
                if ui.add(Button::new(name).selected(inspection.channel == channel)).clicked() {
                    inspection.channel = channel;
                }
            }
        }
        ui.label(dim("  Range"));
        let mut range = inspection.range.unwrap_or([0.0, 1.0]);
        let speed = (range[1] - range[0]).abs().max(1e-6) / 200.0;
        for end in &mut range {
            let field = DragValue::new(end)
                .speed(speed)
                .custom_formatter(|number, _| short(number))
                .update_while_editing(false);
            ui.add_sized(vec2(62.0, theme::ROW), field);
        }
        if ui.button("Auto").on_hover_text("From the least value to the greatest").clicked() {
            range = extremes(&(self.whole)(), format, inspection.channel);
        }
        inspection.range =
            Some(range).filter(|[low, high]| low != high && (high - low).is_finite()).or(inspection.range);
        ui.label(dim(format!("  {:.0}%", self.zoom * 100.0)));
        if ui.add(Button::new("Fit").selected(inspection.zoomed.is_none())).clicked() {
            inspection.zoomed = None;
        }
    }

    fn layers(&self, ui: &mut Ui, layer: &mut u32) {
        match self.spec.dimension {
            Dimension::Flat | Dimension::Line => {}
            Dimension::Cube => drop(ui.horizontal(|ui| {
                ui.label(dim("Face"));
                (0..).zip(FACES).for_each(|(face, name)| _ = ui.selectable_value(layer, face, name));
            })),
            Dimension::Volume | Dimension::Array => drop(ui.horizontal(|ui| {
                ui.label(dim("Layer"));
                ui.add(Slider::new(layer, 0..=self.spec.size.z - 1));
            })),
        }
    }

    fn reading(&self, ui: &mut Ui) {
        let Some((texel, pixel)) = &self.pointed else {
            let UVec2 { x, y } = self.bits.size();
            ui.label(dim(format!("{x} × {y} {}. Scroll to zoom, and drag to pan.", self.spec.format)));
            return;
        };
        ui.monospace(format!("{}, {} ", texel.x, texel.y));
        for (&bits, (_, color)) in pixel.iter().zip(CHANNELS).take(self.spec.format.channels) {
            ui.label(RichText::new(format!(" {}", exact(bits, self.spec.format))).monospace().color(color));
        }
    }
}
