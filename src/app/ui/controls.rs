//! The widget that suits each uniform.

mod color;
mod direction;

use egui::{Align, ComboBox, DragValue, Layout, Sense, Slider, SliderClamping, Stroke, Ui, pos2, remap_clamp, vec2};

use super::theme::{self, GAP, ROW};
use super::{labelled, within};
use crate::glsl::{Scalar, Type};
use crate::project::{Slot, Table};
use crate::render::Control;

const NUMBER_WIDTH: f32 = 66.0;
const PAD_ROWS: usize = 3;
const DOT_REACH: f32 = 7.0;
const GRAB_SLACK: f32 = 2.0;
/// The ends of an intensity's slider, if no range is given.
const INTENSITIES: [f64; 2] = [0.01, 100.0];

enum Widget {
    Button,
    Dropdown,
    Checkboxes,
    Direction,
    Color,
    Pad,
    Sliders([f64; 2]),
    /// A row of numbers, or a matrix's grid of them.
    Drags,
}

fn widget(control: &Control) -> Widget {
    match control.range {
        _ if control.momentary => Widget::Button,
        _ if !control.appearance.options.is_empty() => Widget::Dropdown,
        _ if control.appearance.direction => Widget::Direction,
        _ if control.kind.scalar == Scalar::Bool => Widget::Checkboxes,
        _ if control.color => Widget::Color,
        _ if control.appearance.log => Widget::Sliders(control.log_range()),
        _ if control.kind == Type::vector(Scalar::Float, 2) && control.slot.table.holds_uniforms() => Widget::Pad,
        Some(range) if !control.kind.is_matrix() => Widget::Sliders(range),
        _ => Widget::Drags,
    }
}

/// The name that the panel shows.
pub fn title(control: &Control) -> String {
    if control.slot.table.holds_uniforms() { control.slot.to_string() } else { control.slot.name.clone() }
}

/// A matrix's components are counted column by column.
fn component_title(control: &Control, index: usize) -> String {
    if control.kind.components() == 1 { title(control) } else { format!("{}[{index}]", title(control)) }
}

fn rows_height(rows: usize) -> f32 {
    rows as f32 * (ROW + GAP) - GAP
}

pub fn height(control: &Control) -> f32 {
    rows_height(match widget(control) {
        Widget::Pad | Widget::Direction => PAD_ROWS,
        Widget::Color if control.appearance.intensity => 2,
        Widget::Sliders(_) => control.kind.rows,
        Widget::Drags if control.kind.is_matrix() => control.kind.rows,
        _ => 1,
    })
}

/// Says whether the user changed `value`.
pub fn edit(ui: &mut Ui, control: &Control, value: &mut [f64]) -> bool {
    let Type { columns, rows, .. } = control.kind;
    let mut changed = false;
    match widget(control) {
        Widget::Button => {
            let button = ui.add_sized(vec2(ui.available_width(), ROW), egui::Button::new("Trigger"));
            changed = labelled(button, || format!("Trigger {}", title(control))).clicked();
            value[0] = changed.into();
        }
        Widget::Checkboxes => drop(ui.horizontal(|ui| {
            for (index, (component, axis)) in value.iter_mut().zip(["x", "y", "z", "w"]).enumerate() {
                let mut on = *component != 0.0;
                let label = if rows > 1 {
                    axis
                } else if on {
                    "true"
                } else {
                    "false"
                };
                let checkbox = ui.checkbox(&mut on, egui::RichText::new(label).monospace());
                changed |= labelled(checkbox, || component_title(control, index)).changed();
                *component = on.into();
                ui.add_space(2.0 * GAP);
            }
        })),
        Widget::Dropdown => changed = dropdown(ui, control, &mut value[0]),
        Widget::Direction => {
            let (surface, fields) = ui.max_rect().split_left_right_at_x(ui.max_rect().right() - NUMBER_WIDTH);
            let ball = egui::Rect::from_min_size(surface.min, egui::Vec2::splat(rows_height(PAD_ROWS)));
            changed = direction::ball(ui, ball, control, value);
            if let Some(z) = value.get_mut(2) {
                let beside = surface.with_min_x(ball.right() + 3.0 * GAP);
                let ui = &mut within(ui, "side", beside, Layout::left_to_right(Align::Center));
                changed |= direction::side_switch(ui, control, z);
            }
            let ui = &mut within(ui, "fields", fields, Layout::top_down(Align::Min));
            (0..rows).for_each(|index| changed |= numbers(ui, control, value, index..=index));
        }
        Widget::Color => {
            ui.horizontal(|ui| changed = color::swatch(ui, control, value) | numbers(ui, control, value, 0..rows));
            if control.appearance.intensity {
                ui.horizontal(|ui| changed |= intensity(ui, control, &mut value[..3]));
            }
        }
        Widget::Pad => {
            let (surface, fields) = ui.max_rect().split_left_right_at_x(ui.max_rect().right() - NUMBER_WIDTH);
            changed = pad(ui, surface.with_max_x(surface.right() - 2.0 * GAP), control, value);
            let ui = &mut within(ui, "fields", fields, Layout::top_down(Align::Min));
            (0..2).for_each(|index| changed |= numbers(ui, control, value, index..=index));
        }
        Widget::Sliders(range) => {
            for index in 0..rows {
                ui.horizontal(|ui| {
                    let slider = slider(ui, &mut value[index], range, control.appearance.log);
                    let slider = ui.add(if control.kind.scalar == Scalar::Float { slider } else { slider.integer() });
                    changed |= labelled(slider, || format!("{} slider", component_title(control, index))).changed();
                    ui.add_space(GAP);
                    changed |= numbers(ui, control, value, index..=index);
                });
            }
        }
        Widget::Drags if columns > 1 => {
            for row in 0..rows {
                ui.horizontal(|ui| changed |= numbers(ui, control, value, (row..columns * rows).step_by(rows)));
            }
        }
        Widget::Drags => drop(ui.horizontal(|ui| changed = numbers(ui, control, value, 0..rows))),
    }
    changed
}

/// It leaves room for a number at its right.
fn slider<'a>(ui: &mut Ui, number: &'a mut f64, [low, high]: [f64; 2], is_logarithmic: bool) -> Slider<'a> {
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - 2.0 * GAP).max(ROW);
    // A value outside the range is shown as it is, not pulled into it.
    let slider = Slider::new(number, low..=high).show_value(false).clamping(SliderClamping::Never);
    slider.logarithmic(is_logarithmic).smallest_positive(low.abs().max(high.abs()) / Control::LOG_SPAN)
}

fn dropdown(ui: &mut Ui, control: &Control, number: &mut f64) -> bool {
    let (options, current) = (&control.appearance.options, *number);
    let is_current = |value: f64| Control::nearest(control.kind, value) == current;
    let label =
        options.iter().find(|(_, value)| is_current(*value)).map_or_else(|| short(current), |(label, _)| label.clone());
    let menu = ComboBox::from_id_salt("options").width(ui.available_width()).height(14.0 * ROW).truncate();
    let menu = menu.selected_text(label).show_ui(ui, |ui| {
        for (label, value) in options {
            if ui.selectable_label(is_current(*value), label.as_str()).clicked() {
                *number = *value;
            }
        }
    });
    labelled(menu.response, || format!("{} options", title(control)));
    *number != current
}

/// Scales a colour. Its intensity is its largest component.
fn intensity(ui: &mut Ui, control: &Control, color: &mut [f64]) -> bool {
    let before = color.iter().copied().fold(0.0, f64::max);
    let mut after = before;
    ui.label(theme::dim("Intensity"));
    ui.add_space(GAP);
    // At zero the hue would be lost.
    let [low, high] = control.range.filter(|[_, high]| *high > 0.0).unwrap_or(INTENSITIES);
    let slider = slider(ui, &mut after, [if low > 0.0 { low } else { high / 1e4 }, high], true);
    labelled(ui.add(slider), || format!("{} intensity slider", title(control)));
    ui.add_space(GAP);
    let field = ui.add_sized(vec2(ui.available_width(), ROW), float_field(&mut after, before.max(0.01)));
    let field = labelled(field, || format!("{} intensity", title(control)));
    if after == before || after < 0.0 || after == 0.0 && field.dragged() {
        return false;
    }
    for component in color {
        *component = if before > 0.0 { *component / before * after } else { after };
    }
    true
}

/// A drag across the panel changes it by about `scale`.
fn float_field(number: &mut f64, scale: f64) -> DragValue<'_> {
    // A field that is entered and left again must not round its value to the digits shown.
    let exact = *number;
    let parse =
        move |text: &str| if text == short(exact) { Some(exact) } else { text.trim().replace(',', ".").parse().ok() };
    field(number).speed(scale / 250.0).custom_formatter(|number, _| short(number)).custom_parser(parse)
}

fn field(number: &mut f64) -> DragValue<'_> {
    DragValue::new(number).clip_text(true).update_while_editing(false)
}

/// Fields to drag or type in, sharing the width that is left.
fn numbers(ui: &mut Ui, control: &Control, value: &mut [f64], indices: impl Iterator<Item = usize> + Clone) -> bool {
    let width = ((ui.available_width() + GAP) / indices.clone().count() as f32 - GAP).max(ROW);
    let (mut changed, degrees) =
        (false, matches!(&control.slot, Slot { table: Table::Mesh(_), name } if name == "rotation"));
    for index in indices {
        // Fine steps near zero, coarse ones for large numbers.
        let scale = match control.range {
            _ if control.appearance.log => value[index].abs().clamp(1e-6, 1e30),
            Some([low, high]) if !control.appearance.intensity => high - low,
            _ => value[index].abs().clamp(if degrees { 100.0 } else { 1.0 }, 1e30),
        };
        let field = match control.kind.scalar {
            Scalar::Float => float_field(&mut value[index], scale),
            _ => field(&mut value[index]).speed((scale / 250.0).max(0.1)).max_decimals(0),
        };
        changed |= labelled(ui.add_sized(vec2(width, ROW), field), || component_title(control, index)).changed();
    }
    changed
}

/// A field that shows `current` until it is typed in. Returns the new text when Enter is pressed.
pub fn text_field(ui: &mut Ui, label: &str, current: &str, hint: &str, size: egui::Vec2) -> Option<String> {
    let id = ui.scope_id().with(label);
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| current.to_owned());
    let field = egui::TextEdit::singleline(&mut text)
        .font(egui::TextStyle::Monospace)
        .hint_text(hint)
        .align(egui::Align2::LEFT_CENTER);
    let field = labelled(ui.add_sized(size, field), || label.into());
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    (is_entered && text.trim() != current).then(|| text.trim().to_owned())
}

/// Few enough digits to fit a field.
pub fn short(number: f64) -> String {
    let exact = number.to_string();
    match number.abs() {
        _ if exact.len() <= 7 => exact,
        size @ 0.001..1e6 => format!("{number:.*}", 4usize.saturating_sub(size.log10().max(0.0) as usize)),
        _ => format!("{number:.1e}"),
    }
}

/// A press on a pad. If it is on the dot, an axis keeps its value until the pointer has moved along it.
#[derive(Clone, Copy)]
struct Grab {
    from: egui::Pos2,
    moved: [bool; 2],
}

fn pad(ui: &mut Ui, rect: egui::Rect, control: &Control, value: &mut [f64]) -> bool {
    let rect = rect.with_max_y(rect.top() + rows_height(PAD_ROWS));
    let reach = control.base.iter().fold(1.0f64, |reach, number| reach.max(2.0 * number.abs())).min(1e30);
    let [low, high] = control.range.unwrap_or([-reach, reach]);
    let inner = rect.shrink(6.0);
    let axes = [f64::from(inner.left())..=inner.right().into(), f64::from(inner.bottom())..=inner.top().into()];
    let response = ui.interact(rect, ui.scope_id().with("pad"), Sense::click_and_drag());
    let response = labelled(response, || format!("{} pad", title(control)));
    let dot_at = |value: &[f64]| {
        let [x, y] = [0, 1].map(|index| remap_clamp(value[index], low..=high, axes[index].clone()) as f32);
        pos2(x, y)
    };
    let mut changed = false;
    match response.interact_pointer_pos() {
        None => ui.data_mut(|data| data.remove::<Grab>(response.id)),
        Some(pointer) => {
            let on_dot = dot_at(value).distance(pointer) <= DOT_REACH;
            let grab = ui.data(|data| data.get_temp(response.id));
            let mut grab = grab.unwrap_or(Grab { from: pointer, moved: [!on_dot; 2] });
            for (index, axis) in axes.iter().enumerate() {
                grab.moved[index] |= (pointer[index] - grab.from[index]).abs() > GRAB_SLACK;
                if grab.moved[index] {
                    let at = |offset: f64| remap_clamp(f64::from(pointer[index]) + offset, axis.clone(), low..=high);
                    value[index] = egui::emath::smart_aim::best_in_range_f64(at(-0.5), at(0.5));
                    changed = true;
                }
            }
            ui.data_mut(|data| data.insert_temp(response.id, grab));
        }
    }
    let (painter, dot, rule) = (ui.painter(), dot_at(value), Stroke::new(1.0, ui.visuals().widgets.active.bg_fill));
    painter.rect_filled(rect, 4.0, theme::WELL);
    painter.hline(rect.x_range(), dot.y, rule);
    painter.vline(dot.x, rect.y_range(), rule);
    painter.circle_filled(dot, 4.5, theme::ACCENT);
    changed
}
