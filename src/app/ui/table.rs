//! The open mesh's data as a table, read back through its layout.

use egui::{Align, Align2, Button, Context, Grid, Layout, Rect, RichText, Stroke, Ui, pos2, vec2};

use super::controls::short;
use super::rows::Rows;
use super::theme::{self, MARGIN, dim};
use super::{Interface, grouped};
use crate::mesh::{Indices, Mesh, Moment};
use crate::project::{Rate, Table};
use crate::render::Picked;

#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Vertices,
    Instances,
    Indices,
}

#[derive(Default)]
pub struct Page {
    content: Content,
    rows: Rows,
}

impl Page {
    pub fn showing(hit: Option<&Picked>) -> Self {
        Self {
            rows: Rows::from(hit.and_then(|hit| hit.vertices().iter().copied().min()).unwrap_or(0) as usize),
            ..Self::default()
        }
    }
}

pub fn describe(mesh: &Mesh, picked: &Picked) -> String {
    let number = picked.number as usize;
    let noun = match picked.vertices().len() {
        _ if picked.is_patch => "Patch",
        1 => "Point",
        2 => "Line",
        3 => "Triangle",
        _ => "Primitive",
    };
    let what = match mesh.sprite_of(number / 2) {
        Some(sprite) => format!("Sprite {sprite}, quad {}", grouped(number / 2)),
        None => format!("{noun} {}", grouped(number)),
    };
    if picked.instance == 0 { what } else { format!("{what}, instance {}", grouped(picked.instance as usize)) }
}

impl Interface<'_> {
    pub(super) fn table(&mut self, context: &Context, picture: Rect) {
        let (Some(Table::Mesh(name)), Some(frame)) = (&self.chrome.opened, self.frame) else { return };
        let Some(index) = frame.request.pipeline.scene.meshes.iter().position(|placed| placed.name == *name) else {
            return;
        };
        let (mesh, hit) = (
            frame.request.pipeline.scene.meshes[index].mesh(),
            self.session.readbacks.picked.as_ref().filter(|picked| picked.mesh == *name),
        );
        if let Some(place) = self.view.placement()
            && hit.is_some()
            && hit == frame.request.readback.outline.as_ref()
        {
            let on_screen =
                |share: glam::Vec2| (place.min.as_vec2() + share * place.size.as_vec2()) / self.view.pixels_per_point;
            let points: Vec<_> = frame
                .readback
                .outline
                .iter()
                .copied()
                .map(on_screen)
                .map(|point| pos2(point.x, picture.bottom() - point.y))
                .collect();
            let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(picture);
            for stroke in [Stroke::new(4.0, theme::BACKDROP), Stroke::new(2.0, theme::WARNING)] {
                if let [point] = points[..] {
                    painter.circle_stroke(point, 7.0, stroke);
                    continue;
                }
                points
                    .iter()
                    .zip(points.iter().cycle().skip(1))
                    .for_each(|(&from, &to)| _ = painter.line_segment([from, to], stroke));
            }
        }

        let Some(page) = &mut self.chrome.table else { return };
        let mut close = false;
        egui::Area::new(egui::Id::unique("table"))
            .pivot(Align2::LEFT_TOP)
            .default_pos(picture.min + vec2(MARGIN, MARGIN))
            .constrain_to(picture)
            .show(context, |ui| {
                theme::card(context).show(ui, |ui| {
                    ui.set_width(
                        (picture.width() - 4.0 * MARGIN - 2.0)
                            .clamp(200.0, 170.0 * mesh.attributes().count().max(3) as f32 + 140.0),
                    );
                    close = page.header(ui, name, mesh);
                    let rows = page.rows.choose(ui, Page::count(mesh, page.content).unwrap_or(0));
                    egui::ScrollArea::horizontal()
                        .show(ui, |ui| page.rows(ui, rows, mesh, frame.request.moment(), hit));
                });
            });
        if close {
            self.chrome.table = None;
        }
    }
}

impl Page {
    fn count(mesh: &Mesh, content: Content) -> Option<usize> {
        match (content, &mesh.indices) {
            (Content::Vertices, _) => mesh.row_count(Rate::Vertex),
            (Content::Instances, _) => mesh.row_count(Rate::Instance),
            (Content::Indices, Indices::List(list)) => Some(list.len().div_ceil(3)),
            (Content::Indices, _) => None,
        }
    }

    /// Says whether the user closed the table.
    fn header(&mut self, ui: &mut Ui, name: &str, mesh: &Mesh) -> bool {
        let close = ui.horizontal(|ui| {
            ui.label(RichText::new(format!("{name} ")).monospace().color(egui::Color32::WHITE));
            for (content, title) in
                [(Content::Vertices, "Vertices"), (Content::Instances, "Instances"), (Content::Indices, "Indices")]
            {
                if Self::count(mesh, content).is_some()
                    && ui.add(Button::new(title).selected(self.content == content)).clicked()
                {
                    *self = Self { content, ..Self::default() };
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close").clicked()).inner
        });
        close.inner
    }

    fn rows(&self, ui: &mut Ui, rows: std::ops::Range<usize>, mesh: &Mesh, moment: Moment, hit: Option<&Picked>) {
        let rate = if self.content == Content::Instances { Rate::Instance } else { Rate::Vertex };
        let columns: Vec<_> = mesh
            .attributes()
            .filter(|(buffer, _)| self.content != Content::Indices && mesh.buffers[*buffer].layout.rate == rate)
            .collect();
        Grid::new(("rows", self.content as u8)).spacing(vec2(16.0, 0.0)).min_row_height(17.0).show(ui, |ui| {
            ui.label("");
            for (_, attribute) in &columns {
                let stored = format!(
                    "{} × {}{}",
                    attribute.count,
                    attribute.component.name(),
                    if attribute.normalized { " normalized" } else { "" }
                );
                ui.label(RichText::new(format!("{}\n{stored}", attribute.name)).monospace().color(theme::ACCENT));
            }
            ui.end_row();
            for row in rows {
                let picked =
                    hit.is_some_and(|hit| self.content == Content::Vertices && hit.vertices().contains(&(row as u32)));
                let cell = |numbers: &mut dyn Iterator<Item = f64>| {
                    let text: String = numbers
                        .map(|number| format!("{:<7} ", short(if number.abs() < 1e-6 { 0.0 } else { number })))
                        .collect();
                    RichText::new(text).monospace().color(if picked { theme::WARNING } else { theme::TEXT })
                };
                ui.label(dim(row.to_string()).monospace());
                if let (Content::Indices, Indices::List(list)) = (self.content, &mesh.indices) {
                    ui.monospace(
                        list.iter().skip(3 * row).take(3).map(|index| format!("{index:<9}")).collect::<String>(),
                    );
                }
                for &(buffer, attribute) in &columns {
                    match &mesh.buffers[buffer].from {
                        Some(name) => ui.label(dim(format!("see {name}, under Resources"))),
                        None => ui.label(cell(&mut attribute.read(&mesh.row(buffer, row, moment)))),
                    };
                }
                ui.end_row();
            }
        });
    }
}
