//! Finds where a ray meets a mesh, reading vertices through their layout.

use std::borrow::Cow;

use glam::{DMat4, DVec2, DVec3, Vec3};

use super::{Attribute, Bounds, Mesh, Moment, POSITION};
use crate::project::Rate;

/// From the near plane at 0 to the far plane at 1.
#[derive(Clone, Copy)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
}

/// One attribute of every vertex.
pub(super) struct Column<'a> {
    pub attribute: &'a Attribute,
    bytes: Cow<'a, [u8]>,
    stride: usize,
}

impl Column<'_> {
    pub fn get(&self, vertex: u32) -> Vec3 {
        let mut components = self.attribute.read(&self.bytes[vertex as usize * self.stride..]);
        Vec3::from(std::array::from_fn(|_| components.next().unwrap_or(0.0) as f32))
    }
}

impl Ray {
    /// Through a point of clip space, in the coordinates that `to_clip` starts from.
    pub fn through(point: DVec2, to_clip: DMat4) -> Self {
        let [origin, end] = [-1.0, 1.0].map(|depth| to_clip.inverse().project_point3(point.extend(depth)));
        Self { origin, direction: end - origin }
    }

    fn meets(&self, bounds: Bounds) -> bool {
        let [a, b] =
            [bounds.min - 0.01, bounds.max + 0.01].map(|side| (side.as_dvec3() - self.origin) / self.direction);
        a.min(b).max_element() <= a.max(b).min_element()
    }

    /// How far along the ray it meets the triangle, and each corner's share of that point.
    fn crosses(&self, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
        let normal = (b - a).cross(c - a);
        let (to_corner, slope) = (a - self.origin, normal.dot(self.direction));
        let sweep = to_corner.cross(self.direction);
        let (second, third) = (sweep.dot(c - a) / slope, -sweep.dot(b - a) / slope);
        let (along, shares) = (normal.dot(to_corner) / slope, DVec3::new(1.0 - second - third, second, third));
        (shares.cmpge(DVec3::splat(-1e-9)).all() && (0.0..=1.0).contains(&along)).then_some((along, shares))
    }
}

impl Mesh {
    /// The per-vertex attribute that a default shader would get under this name, and its buffer.
    fn standard(&self, name: &str) -> Option<(usize, &Attribute)> {
        let per_vertex = || self.attributes().filter(|(buffer, _)| self.buffers[*buffer].layout.rate == Rate::Vertex);
        let placed = || per_vertex().find(|(_, attribute)| name == POSITION && attribute.location == Some(0));
        let found = per_vertex().find(|(_, attribute)| attribute.name == name).or_else(placed);
        found.filter(|(buffer, _)| self.buffers[*buffer].from.is_none())
    }

    pub(super) fn column(&self, name: &str, moment: Moment) -> Option<Column<'_>> {
        let (buffer, attribute) = self.standard(name)?;
        Some(Column { attribute, bytes: self.bytes(buffer, moment), stride: self.buffers[buffer].layout.stride })
    }

    /// Whether a ray is cast within about a frame.
    pub fn is_quick_to_cast(&self) -> bool {
        let unbounded = self.parts.iter().filter(|part| part.bounds.is_none());
        unbounded.map(|part| self.triangles_in(part.topology, part.range.len())).sum::<usize>() < 300_000
    }

    /// The nearest point of its triangles on the ray.
    pub fn cast(&self, ray: Ray, moment: Moment) -> Option<DVec3> {
        let positions = self.column(POSITION, moment)?;
        let parts = self.parts.iter().filter(|part| part.bounds.is_none_or(|bounds| ray.meets(bounds)));
        let triangles = parts.flat_map(|part| {
            (0..self.triangles_in(part.topology, part.range.len())).map(move |nth| self.triangle(part, nth as u32))
        });
        let crossings =
            triangles.filter_map(|vertices| ray.crosses(vertices.map(|vertex| positions.get(vertex).as_dvec3())));
        crossings.map(|(along, _)| along).min_by(f64::total_cmp).map(|along| ray.origin + along * ray.direction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_ray_aimed_at_a_point_finds_its_shares(corners in prop::array::uniform4(prop::array::uniform3(-9.0..9.0f64)), second in -0.5..1.0f64, third in -0.5..1.0f64) {
            let [a, b, c, origin] = corners.map(DVec3::from);
            let shares = DVec3::new(1.0 - second - third, second, third);
            let ray = Ray { origin, direction: 4.0 * (a * shares.x + b * shares.y + c * shares.z - origin) };
            match ray.crosses([a, b, c]) {
                Some((along, found)) => prop_assert!((along - 0.25).abs() < 1e-6 && found.abs_diff_eq(shares, 1e-6)),
                None => prop_assert!(shares.min_element() < 0.0),
            }
        }
    }
}
