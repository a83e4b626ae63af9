//! A unit vector, shown on a ball that it lights: x is to the right, y up, and z towards the viewer.

use egui::{Color32, Mesh, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;

use crate::app::ui::labelled;
use crate::app::ui::theme;
use crate::render::Control;

const SEGMENTS: u32 = 32;
const RINGS: u32 = 8;

/// The direction for a point of the ball's picture, whose radius is 1. It stays on its side of the ball.
fn at_point(point: Vec2, rows: usize, is_behind: bool) -> Option<DVec3> {
    let flat = DVec3::new(point.x.into(), point.y.into(), 0.0);
    let depth = if rows == 2 { 0.0 } else { (1.0 - flat.length_squared()).max(0.0).sqrt() };
    flat.with_z(if is_behind { -depth } else { depth }).try_normalize()
}

/// Says whether the user changed `value`, which has two or three components.
pub fn ball(ui: &mut Ui, rect: Rect, control: &Control, value: &mut [f64]) -> bool {
    let (center, radius) = (rect.center(), rect.height() / 2.0 - 3.0);
    let response = ui.interact(rect, ui.scope_id().with("ball"), Sense::click_and_drag());
    let response = labelled(response, || format!("{} direction", super::title(control)));
    let on_screen = |point: Vec2| center + radius * vec2(point.x, -point.y);
    // At the rim z is zero, and its sign keeps the side.
    let is_behind = value.get(2).is_some_and(|z| z.is_sign_negative());
    let pressed = response.interact_pointer_pos().map(|pointer| (pointer - center) / radius);
    let chosen = pressed.and_then(|point| at_point(vec2(point.x, -point.y), value.len(), is_behind));
    if let Some(chosen) = chosen {
        for (component, number) in value.iter_mut().zip(chosen.to_array()) {
            *component = (number * 1e5).round() / 1e5;
        }
    }

    let light = DVec3::new(value[0], value[1], value.get(2).copied().unwrap_or(0.0)).normalize_or_zero();
    let painter = ui.painter();
    if value.len() == 2 {
        painter.circle_filled(center, radius, theme::WELL);
    } else {
        painter.add(lit_ball(light, on_screen));
    }
    painter.circle_stroke(center, radius, Stroke::new(1.0, ui.visuals().widgets.active.bg_fill));
    let tip = on_screen(vec2(light.x as f32, light.y as f32));
    painter.line_segment([center, tip], Stroke::new(1.5, theme::ACCENT));
    painter.circle(tip, 3.5, if is_behind { theme::PANEL } else { theme::ACCENT }, Stroke::new(1.5, theme::ACCENT));
    chosen.is_some()
}

fn lit_ball(light: DVec3, on_screen: impl Fn(Vec2) -> egui::Pos2) -> Mesh {
    let mut mesh = Mesh::default();
    for ring in 0..=RINGS {
        let distance = (ring as f32 / RINGS as f32 * std::f32::consts::FRAC_PI_2).sin();
        for segment in 0..=SEGMENTS {
            let point = distance * Vec2::angled(segment as f32 / SEGMENTS as f32 * std::f32::consts::TAU);
            let brightness = at_point(point, 3, false).unwrap_or_default().dot(light).max(0.0);
            let corner = mesh.vertices.len() as u32;
            mesh.colored_vertex(
                on_screen(point),
                theme::WELL.lerp_to_gamma(Color32::from_gray(170), brightness as f32),
            );
            if ring < RINGS && segment < SEGMENTS {
                mesh.add_triangle(corner, corner + 1, corner + SEGMENTS + 1);
                mesh.add_triangle(corner + 1, corner + SEGMENTS + 2, corner + SEGMENTS + 1);
            }
        }
    }
    mesh
}

/// Mirrors a `vec3` to the other side of the ball. Says whether it was clicked.
pub fn side_switch(ui: &mut Ui, control: &Control, z: &mut f64) -> bool {
    let switch = ui.checkbox(&mut z.is_sign_negative(), "Behind").on_hover_text("Point away from the viewer, to -z");
    let is_clicked = labelled(switch, || format!("{} behind", super::title(control))).changed();
    if is_clicked {
        *z = -*z;
    }
    is_clicked
}
