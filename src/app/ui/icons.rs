//! Buttons with drawn symbols, which need no font.

use egui::{Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::theme::{ACCENT, TEXT};

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Play,
    Pause,
    StepForward,
    StepBack,
    Restart,
    /// Has no background until it is pointed at.
    Reset,
}

pub fn button(ui: &mut Ui, icon: Icon, size: Vec2) -> Response {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    let (painter, visuals) = (ui.painter(), ui.style().interact(&response));
    if icon != Icon::Reset || response.hovered() {
        painter.rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
    }
    let color = if icon == Icon::Reset { ACCENT } else { TEXT };
    let at = |x: f32, y: f32| rect.center().round() + vec2(x, y);
    let polygon = |points: Vec<Pos2>| _ = painter.add(Shape::convex_polygon(points, color, Stroke::NONE));
    let arrow = |base: f32, tip: f32, half: f32| polygon(vec![at(base, -half), at(tip, 0.0), at(base, half)]);
    let bar = |left: f32, right: f32, half: f32| {
        _ = painter.rect_filled(Rect::from_min_max(at(left, -half), at(right, half)), 0.0, color)
    };
    match icon {
        Icon::Play => arrow(-4.0, 6.0, 6.0),
        Icon::Pause => [-4.0, 1.0].into_iter().for_each(|left| bar(left, left + 3.0, 6.0)),
        Icon::StepForward => {
            arrow(-5.0, 2.0, 5.0);
            bar(3.0, 5.0, 5.0);
        }
        Icon::StepBack => {
            arrow(5.0, -2.0, 5.0);
            bar(-5.0, -3.0, 5.0);
        }
        Icon::Restart | Icon::Reset => {
            let arc = (0..=16).map(|step| at(0.0, 0.5) + 4.5 * Vec2::angled(-1.6 + 0.31 * step as f32));
            painter.add(Shape::line(arc.collect(), Stroke::new(1.5, color)));
            polygon(vec![at(0.5, -7.2), at(0.5, -0.8), at(-3.8, -4.0)]);
        }
    }
    response
}
