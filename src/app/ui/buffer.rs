//! A buffer as a table, laid out by the block that it feeds.

use egui::{Align, Align2, Context, Grid, Layout, Rect, RichText, Ui, vec2};

use super::Interface;
use super::theme::{self, MARGIN, dim};
use crate::gl::Column;
use crate::glsl::Scalar;
use crate::project::Value;

fn cell(column: &Column, value: &[f64]) -> RichText {
    let number = |&number: &f64| match column.first.kind.scalar {
        Scalar::Float => format!("{:<12}", format!("{:?} ", number as f32)),
        _ => format!("{:<7}", format!("{number} ")),
    };
    RichText::new(value.iter().map(number).collect::<String>()).monospace()
}

impl Interface<'_> {
    pub(super) fn buffer(&mut self, context: &Context, picture: Rect) {
        let Some(((name, wanted), frame)) = self.session.readbacks.rows.as_mut().zip(self.frame) else { return };
        let pipeline = &frame.request.pipeline;
        let Some((resource, buffer)) =
            pipeline.resource_named(name).and_then(|index| Some((index, pipeline.buffer(index)?)))
        else {
            return;
        };
        let columns = &pipeline.resources[resource].columns;
        let count = columns.iter().map(|column| column.row_count(buffer.length)).max().unwrap_or(0);
        let read =
            frame.request.readback.rows.clone().filter(|(read, _)| *read == resource).map_or(0..0, |(_, rows)| rows);
        let values: &[_] = if read.is_empty() { &[] } else { &frame.readback.columns };
        let (singles, arrays): (Vec<(&Column, &Vec<Value>)>, Vec<_>) =
            columns.iter().zip(values).partition(|(column, _)| column.stride == 0);
        let mut close = false;
        let contents = |ui: &mut Ui| {
            let numbers: usize =
                columns.iter().filter(|column| column.stride > 0).map(|column| column.first.kind.components()).sum();
            ui.set_width(
                (picture.width() - 4.0 * MARGIN - 2.0)
                    .clamp(200.0, 92.0 * numbers.max(4) as f32 + 16.0 * columns.len() as f32 + 90.0),
            );
            ui.horizontal(|ui| {
                ui.label(RichText::new(&*name).monospace().color(egui::Color32::WHITE));
                close = ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close").clicked()).inner;
            });
            for (column, values) in singles {
                ui.horizontal_wrapped(|ui| {
                    ui.label(
                        RichText::new(format!("{} {} ", column.first.kind, column.name))
                            .monospace()
                            .color(theme::ACCENT),
                    );
                    values.iter().for_each(|value| _ = ui.label(cell(column, value)));
                });
            }
            *wanted = self.chrome.buffer_rows.choose(ui, count);
            egui::ScrollArea::horizontal().show(ui, |ui| {
                Grid::new("buffer").spacing(vec2(16.0, 0.0)).min_row_height(17.0).show(ui, |ui| {
                    ui.label("");
                    let array_of = |column: &Column| column.name.split_once("[].").map(|(array, _)| array.len() + 3);
                    let one_array = arrays
                        .windows(2)
                        .all(|pair| pair[0].0.name.split('[').next() == pair[1].0.name.split('[').next());
                    for (column, _) in &arrays {
                        let prefix = if one_array { array_of(column).unwrap_or(0) } else { 0 };
                        let name = &column.name[prefix..];
                        ui.label(
                            RichText::new(format!("{} {name}", column.first.kind)).monospace().color(theme::ACCENT),
                        );
                    }
                    ui.end_row();
                    if arrays.is_empty() {
                        return;
                    }
                    for (nth, row) in read.clone().enumerate() {
                        ui.label(dim(row.to_string()).monospace());
                        for (column, values) in &arrays {
                            ui.label(cell(column, values.get(nth).map_or(&[], Vec::as_slice)));
                        }
                        ui.end_row();
                    }
                });
            });
        };
        egui::Area::new(egui::Id::unique("buffer"))
            .pivot(Align2::LEFT_BOTTOM)
            .default_pos(picture.left_bottom() + vec2(MARGIN, -MARGIN))
            .constrain_to(picture)
            .show(context, |ui| theme::card(context).show(ui, contents));
        if close {
            self.session.readbacks.rows = None;
        }
    }
}
