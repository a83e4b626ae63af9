//! A grid of thin quads across the picture.

use std::ops::Range;

use glam::{UVec2, Vec4};

use super::{Attribute, Buffer, COLOR, Changing, Indices, Mesh, MeshClass, POSITION, Part, UV};
use crate::project::{Component, Lines};

pub struct Grid {
    lines: Lines,
    color: Vec4,
}

pub fn build(lines: Lines, color: Vec4) -> Mesh {
    let quads = lines.columns + lines.rows + 2;
    let attributes =
        [(POSITION, 2), (UV, 2), (COLOR, 4)].map(|(name, count)| Attribute::new(name, Component::F32, count));
    let buffer = Buffer::changing(attributes, 4 * quads as usize);
    let part = Part { range: 0..quads, ..Part::default() };
    Mesh {
        changing: Some(Changing::Lines(Grid { lines, color })),
        ..Mesh::new(MeshClass::Pixels, vec![buffer], Indices::Quads, vec![part])
    }
}

impl Grid {
    pub fn bytes(&self, quads: Range<usize>, size: UVec2) -> Vec<u8> {
        let (Lines { columns, rows, width }, size) = (self.lines, size.as_vec2());
        // On whole pixels, so that all are equally wide, and inside the picture at its edges.
        let span = |index: u32, cells: u32, length: f32| {
            let centre = (f64::from(index) * f64::from(length) / f64::from(cells)) as f32;
            let start =
                (centre - width / 2.0).round().min(length - width.ceil()).max(0.0) + (width.ceil() - width) / 2.0;
            (start, start + width)
        };
        let quad = |index: usize| {
            let ((left, right), (top, bottom)) = match (index as u32).checked_sub(columns + 1) {
                None => (span(index as u32, columns, size.x), (0.0, size.y)),
                Some(row) => ((0.0, size.x), span(row, rows, size.y)),
            };
            let [r, g, b, a] = self.color.to_array();
            [(left, bottom), (right, bottom), (right, top), (left, top)]
                .map(|(x, y)| [x, y, x / size.x.max(1.0), 1.0 - y / size.y.max(1.0), r, g, b, a])
        };
        bytemuck::cast_slice(&quads.map(quad).collect::<Vec<_>>()).to_vec()
    }
}
