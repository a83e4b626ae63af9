//! Counts a mesh's points, lines, triangles or patches as `gl_PrimitiveID` does, and finds their vertices.

use super::{Indices, Mesh, Part, quads};
use crate::project::Topology;

/// A point, a line, a triangle or a patch.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    pub part: usize,
    /// Without those that are only adjacent.
    pub vertices: Vec<u32>,
}

/// How many elements lie between the starts of two primitives, and how many one spans.
fn step_and_span(topology: Topology) -> (u32, u32) {
    match topology {
        Topology::Points | Topology::Patches | Topology::LineLoop => (1, 1),
        Topology::Lines => (2, 2),
        Topology::LineStrip => (1, 2),
        Topology::Triangles => (3, 3),
        Topology::TriangleStrip | Topology::TriangleFan => (1, 3),
        Topology::LinesAdjacency => (4, 4),
        Topology::LineStripAdjacency => (1, 4),
        Topology::TrianglesAdjacency => (6, 6),
        Topology::TriangleStripAdjacency => (2, 6),
    }
}

/// The primitives that so many vertices or indices make.
pub(super) fn count(topology: Topology, elements: u32) -> u32 {
    let (step, span) = step_and_span(topology);
    (elements + step).saturating_sub(span) / step
}

impl Mesh {
    /// Those of the whole mesh that come before a call which begins at `start`, in or after this part.
    /// `patch` is the vertices in a patch, if it is tessellated.
    pub fn primitives_before(&self, part: usize, start: u32, patch: Option<u32>) -> u32 {
        let Part { range, topology, first_primitive, .. } = &self.parts[part];
        match (&self.indices, patch) {
            (Indices::Quads, patch) => 6 * start / patch.unwrap_or(3),
            (_, Some(patch)) => start / patch,
            _ => first_primitive + start.saturating_sub(range.start) / step_and_span(*topology).0,
        }
    }

    /// The one with this number in the whole mesh.
    pub fn primitive(&self, number: u32, patch: Option<u32>) -> Option<Primitive> {
        let first = |index: usize| self.primitives_before(index, self.parts[index].range.start, patch);
        let index = (0..self.parts.len()).rfind(|&index| first(index) <= number)?;
        let (part, nth) = (&self.parts[index], number - first(index));
        let length = part.range.len() as u32 * if matches!(self.indices, Indices::Quads) { 6 } else { 1 };
        let start = nth.checked_mul(patch.unwrap_or(step_and_span(part.topology).0)).filter(|&start| start < length)?;
        let elements = match (patch, part.topology) {
            (Some(patch), _) => (start..start + patch).collect(),
            (_, Topology::Points | Topology::Patches) => vec![start],
            (_, Topology::Lines | Topology::LineStrip | Topology::LineLoop) => vec![start, (start + 1) % length],
            (_, Topology::LinesAdjacency | Topology::LineStripAdjacency) => vec![start + 1, start + 2],
            (_, Topology::TrianglesAdjacency | Topology::TriangleStripAdjacency) => vec![start, start + 2, start + 4],
            _ => return Some(Primitive { part: index, vertices: self.triangle(part, nth).to_vec() }),
        };
        let vertices = elements.into_iter().filter(|&element| element < length);
        Some(Primitive { part: index, vertices: vertices.map(|element| self.vertex(part, element)).collect() })
    }

    /// The vertices of a part's `nth` triangle.
    pub(super) fn triangle(&self, part: &Part, nth: u32) -> [u32; 3] {
        let elements = match part.topology {
            Topology::TriangleStrip => [nth, nth + 1, nth + 2],
            Topology::TriangleFan => [0, nth + 1, nth + 2],
            _ => [3 * nth, 3 * nth + 1, 3 * nth + 2],
        };
        elements.map(|element| self.vertex(part, element))
    }

    fn vertex(&self, part: &Part, element: u32) -> u32 {
        let start = part.range.start;
        match &self.indices {
            Indices::None => start + element,
            Indices::Quads => 4 * (start + element / 6) + quads::CORNERS[element as usize % 6],
            Indices::List(list) => list.get((start + element) as usize).copied().unwrap_or(0),
        }
    }
}
