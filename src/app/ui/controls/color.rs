//! A colour's swatch and picker. Each part of the picker changes only its own property of the colour.
//!
//! Hue, saturation and value are those of the numbers themselves, which may lie below 0 or above 1.

use egui::{Color32, Mesh, Popup, PopupCloseBehavior, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use crate::app::ui::labelled;
use crate::app::ui::theme::{self, ROW, dim};
use crate::render::Control;

const SWATCH_WIDTH: f32 = 40.0;
const SQUARE: Vec2 = vec2(260.0, 220.0);
const BAR: Vec2 = vec2(260.0, 18.0);

/// What cannot always be worked out from the RGB numbers. It is kept until something else changes them.
#[derive(Clone, Copy)]
struct Picker {
    /// From 0 to 1. A grey has none of its own.
    hue: f64,
    /// The largest component at the top of the square. Above 1 for an HDR colour.
    intensity: f64,
}

/// The least and the largest of red, green and blue.
fn extremes(color: &[f64]) -> (f64, f64) {
    (color[0].min(color[1]).min(color[2]), color[0].max(color[1]).max(color[2]))
}

fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}

/// The colour of this hue whose least and largest components are exactly these.
fn of_hue(hue: f64, low: f64, high: f64) -> [f64; 3] {
    [0.0, 4.0, 2.0].map(|phase: f64| match ((hue * 6.0 + phase) % 6.0 - 3.0).abs() - 1.0 {
        ..=0.0 => low,
        1.0.. => high,
        share => rounded(low + share * (high - low)).max(low).min(high),
    })
}

impl Picker {
    fn of(color: &[f64]) -> Self {
        let (low, high) = extremes(color);
        let largest = (0..3).find(|&index| color[index] == high).unwrap_or(0);
        let lean = if high > low { (color[(largest + 1) % 3] - color[(largest + 2) % 3]) / (high - low) } else { 0.0 };
        Self { hue: ((2.0 * largest as f64 + lean) / 6.0).rem_euclid(1.0), intensity: high.max(1.0) }
    }

    fn set_hue(&mut self, color: &mut [f64], hue: f64) {
        let (low, high) = extremes(color);
        self.hue = hue;
        color[..3].copy_from_slice(&of_hue(hue, low, high));
    }

    fn set_shade(self, color: &mut [f64], saturation: f64, value: f64) {
        let high = rounded(value * self.intensity);
        color[..3].copy_from_slice(&of_hue(self.hue, rounded(high * (1.0 - saturation)), high));
    }

    /// Says whether the user touched it.
    fn show(&mut self, ui: &mut Ui, color: &mut [f64]) -> bool {
        let (hue, (low, high), shown) = (self.hue, extremes(color), on_screen(color));
        let saturation = if high > 0.0 { 1.0 - low / high } else { 0.0 };
        let shade =
            gradient(ui, "Saturation and value", SQUARE, [saturation, high / self.intensity], |saturation, value| {
                on_screen(&of_hue(hue, value * (1.0 - saturation), value))
            });
        if let Some([saturation, value]) = shade {
            self.set_shade(color, saturation, value);
        }
        let turned = gradient(ui, "Hue", BAR, [hue, 0.5], |hue, _| on_screen(&of_hue(hue, 0.0, 1.0)));
        if let Some([hue, _]) = turned {
            self.set_hue(color, hue);
        }
        let mut faded = None;
        if let Some(alpha) = color.get_mut(3) {
            faded =
                gradient(ui, "Alpha", BAR, [*alpha, 0.5], |alpha, _| theme::WELL.lerp_to_gamma(shown, alpha as f32));
            *alpha = faded.map_or(*alpha, |[alpha, _]| rounded(alpha));
        }
        if self.intensity > 1.0 {
            ui.label(dim(format!("HDR: the top of the square is {}", super::short(self.intensity))));
        }
        shade.or(turned).or(faded).is_some()
    }
}

/// An HDR colour is dimmed rather than clipped, so that it shows its hue.
fn on_screen(color: &[f64]) -> Color32 {
    let intensity = extremes(color).1.max(1.0);
    let [r, g, b] = [0, 1, 2].map(|index| (color[index] / intensity * 255.0).round() as u8);
    Color32::from_rgb(r, g, b)
}

/// An area of colours with a marker on it. Places go from 0 to 1, from its bottom left. Returns the one that is pressed.
fn gradient(
    ui: &mut Ui,
    label: &str,
    size: Vec2,
    marker: [f64; 2],
    color_at: impl Fn(f64, f64) -> Color32,
) -> Option<[f64; 2]> {
    const CELLS: u32 = 12;
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    let response = labelled(response, || label.into());
    let on_rect = |[x, y]: [f64; 2]| rect.lerp_inside(vec2(x.clamp(0.0, 1.0) as f32, 1.0 - y.clamp(0.0, 1.0) as f32));
    let mut mesh = Mesh::default();
    for (row, column) in (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (row, column))) {
        let [x, y] = [column, row].map(|step| f64::from(step) / f64::from(CELLS));
        let corner = mesh.vertices.len() as u32;
        mesh.colored_vertex(on_rect([x, y]), color_at(x, y));
        if row < CELLS && column < CELLS {
            mesh.add_triangle(corner, corner + 1, corner + CELLS + 1);
            mesh.add_triangle(corner + 1, corner + CELLS + 2, corner + CELLS + 1);
        }
    }
    ui.painter().add(mesh);
    for stroke in [Stroke::new(3.5, Color32::BLACK), Stroke::new(1.5, Color32::WHITE)] {
        ui.painter().circle_stroke(on_rect(marker), 5.5, stroke);
    }
    let share = (response.interact_pointer_pos()? - rect.min) / size;
    Some([share.x, 1.0 - share.y].map(|share| f64::from(share).clamp(0.0, 1.0)))
}

/// A button that opens the picker. Says whether the user changed `color`.
pub fn swatch(ui: &mut Ui, control: &Control, color: &mut [f64]) -> bool {
    let (rect, button) = ui.allocate_exact_size(vec2(SWATCH_WIDTH, ROW), Sense::click());
    let button = labelled(button, || format!("{} swatch", super::title(control)));
    ui.painter().rect_filled(rect, 3.0, on_screen(color));
    if let Some(alpha) = color.get(3) {
        let gauge = Rect::from_min_max(pos2(rect.left(), rect.bottom() - 3.0), rect.max);
        let filled = gauge.with_max_x(gauge.left() + gauge.width() * alpha.clamp(0.0, 1.0) as f32);
        ui.painter().rect_filled(gauge, 0.0, Color32::BLACK);
        ui.painter().rect_filled(filled, 0.0, Color32::WHITE);
    }
    let edge = Stroke::new(1.0, ui.style().interact(&button).bg_fill);
    ui.painter().rect_stroke(rect, 3.0, edge, StrokeKind::Outside);

    let (id, mut changed) = (button.id.with("picker"), false);
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let kept = ui.data(|data| data.get_temp::<(Picker, Vec<f64>)>(id)).filter(|(_, numbers)| numbers == color);
        let mut picker = kept.map_or_else(|| Picker::of(color), |(picker, _)| picker);
        ui.spacing_mut().item_spacing.y = 6.0;
        changed = picker.show(ui, color);
        if changed {
            let stored: Vec<_> = color.iter().map(|&number| Control::nearest(control.kind, number)).collect();
            ui.data_mut(|data| data.insert_temp(id, (picker, stored)));
        }
    });
    changed
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn an_hdr_colour_keeps_its_hue_and_its_intensity() {
        let mut color = [4.0, 1.0, 0.0, 2.5];
        let mut picker = Picker::of(&color);
        picker.set_shade(&mut color, 0.5, 0.125);
        assert_eq!(color, [0.5, 0.313, 0.25, 2.5]);
        picker.set_shade(&mut color, 1.0, 1.0);
        assert_eq!(color, [4.0, 1.0, 0.0, 2.5]);
        picker.set_hue(&mut color, 0.5);
        assert_eq!(color, [0.0, 4.0, 4.0, 2.5]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_hue_changes_neither_end_and_can_be_turned_back(start in prop::array::uniform3(-9.0..9.0f64), hue in 0.0..=1.0f64) {
            let (mut color, mut picker) = (start, Picker::of(&start));
            picker.set_hue(&mut color, hue);
            prop_assert_eq!(extremes(&color), extremes(&start));
            picker.set_hue(&mut color, Picker::of(&start).hue);
            prop_assert!(color.iter().zip(start).all(|(now, before)| (now - before).abs() < 0.001));
        }
    }
}
