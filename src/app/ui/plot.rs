//! A small line plot.

use egui::{Align2, Color32, FontId, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::controls::short;
use super::theme;

const COLORS: [Color32; 4] = [theme::ERROR, theme::GOOD, theme::ACCENT, theme::TEXT];

/// Each series runs across the whole width. `from_zero` keeps zero in view.
pub fn plot(ui: &mut Ui, series: &[Vec<f64>], height: f32, from_zero: bool) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, theme::BACKDROP);
    let numbers = series.iter().flatten().copied().chain(from_zero.then_some(0.0));
    let Some([low, high]) = crate::debug::finite_range(numbers) else {
        return;
    };
    let inner = rect.shrink(3.0);
    for (values, color) in series.iter().zip(if series.len() == 1 { &COLORS[2..] } else { &COLORS }) {
        let point = |(index, value): (usize, &f64)| {
            let share = if high > low { ((value - low) / (high - low)) as f32 } else { 0.5 };
            pos2(
                inner.left() + inner.width() * index as f32 / (values.len().max(2) - 1) as f32,
                inner.bottom() - inner.height() * share,
            )
        };
        let shown = values.iter().enumerate().step_by(values.len() / 600 + 1).filter(|(_, value)| value.is_finite());
        painter.add(Shape::line(shown.map(point).collect(), Stroke::new(1.2, *color)));
    }
    for (corner, align, value) in
        [(inner.right_top(), Align2::RIGHT_TOP, high), (inner.right_bottom(), Align2::RIGHT_BOTTOM, low)]
    {
        if !from_zero {
            painter.text(corner, align, short(value), FontId::monospace(10.0), theme::DIM);
        }
    }
}
