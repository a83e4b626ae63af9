//! Built-in shapes. Each reaches from -1 to 1.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3, Vec4, uvec2};

use super::surface::{self, Surface};
use super::{Mesh, quads};
use crate::project::Primitive;

const TUBE_RADIUS: f32 = 0.3;

pub fn build(primitive: Primitive, segments: Option<u32>, color: Vec4) -> Result<Mesh, String> {
    let (mut surface, cells) = (Surface::default(), primitive.cells(segments));
    let mut flat = |normal: Vec3, distance: f32| {
        let v = if normal.y == 0.0 { Vec3::Y } else { -normal.y * Vec3::Z };
        let u = v.cross(normal);
        let point = |uv: Vec2| [normal * distance + u * (2.0 * uv.x - 1.0) + v * (2.0 * uv.y - 1.0), normal, u];
        add_patch(&mut surface, cells, point);
    };
    // The seam is at the back, and u rises to the right as seen from outside.
    let around = |u: f32| Vec3::new(-(u.fract() * TAU).sin(), 0.0, -(u.fract() * TAU).cos());
    match primitive {
        Primitive::Quad => flat(Vec3::Z, 0.0),
        Primitive::Plane => flat(Vec3::Y, 0.0),
        Primitive::Cube => Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).for_each(|normal| flat(normal, 1.0)),
        Primitive::Sphere => add_patch(&mut surface, cells, |uv| {
            let normal = around(uv.x) * (uv.y * PI).sin().max(0.0) - Vec3::Y * (uv.y * PI).cos();
            [normal, normal, Vec3::Y.cross(around(uv.x))]
        }),
        Primitive::Torus => add_patch(&mut surface, cells, |uv| {
            let normal = -around(uv.x) * (uv.y.fract() * TAU).cos() - Vec3::Y * (uv.y.fract() * TAU).sin();
            [around(uv.x) * (1.0 - TUBE_RADIUS) + normal * TUBE_RADIUS, normal, Vec3::Y.cross(around(uv.x))]
        }),
    }
    surface::join(vec![surface], color, !matches!(primitive, Primitive::Quad | Primitive::Plane))
}

/// A grid over uv from 0 to 1. `point` gives a position, a normal and a tangent.
fn add_patch(surface: &mut Surface, cells: UVec2, point: impl Fn(Vec2) -> [Vec3; 3]) {
    let (first, row) = (surface.positions.len() as u32, cells.x + 1);
    for at in (0..=cells.y).flat_map(|y| (0..=cells.x).map(move |x| uvec2(x, y))) {
        let uv = at.as_vec2() / cells.as_vec2();
        let [position, normal, tangent] = point(uv);
        surface.positions.push(position);
        surface.normals.push(normal);
        surface.tangents.push(tangent.extend(1.0));
        surface.uvs.push(uv);
        if at.cmplt(cells).all() {
            let corner = first + at.y * row + at.x;
            surface
                .indices
                .extend(quads::CORNERS.map(|nth| [corner, corner + 1, corner + row + 1, corner + row][nth as usize]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Moment, NORMAL, POSITION};

    #[test]
    fn closed_shapes_face_outwards_and_hold_their_volume() {
        let torus = 2.0 * PI * PI * (1.0 - TUBE_RADIUS) * TUBE_RADIUS * TUBE_RADIUS;
        for (primitive, expected) in
            [(Primitive::Cube, 8.0), (Primitive::Sphere, 4.0 / 3.0 * PI), (Primitive::Torus, torus)]
        {
            let mesh = build(primitive, Some(64), Vec4::ONE).unwrap();
            let [positions, normals] = [POSITION, NORMAL].map(|name| mesh.column(name, Moment::default()).unwrap());
            let mut volume = 0.0;
            for vertices in (0..mesh.triangles() as u32).map(|nth| mesh.triangle(&mesh.parts[0], nth)) {
                let [a, b, c] = vertices.map(|vertex| positions.get(vertex));
                assert!((b - a).cross(c - a).dot(normals.get(vertices[0])) > -1e-9);
                volume += a.dot(b.cross(c)) / 6.0;
            }
            assert!((volume / expected - 1.0f32).abs() < 0.01, "{primitive:?}: {volume}");
        }
    }
}
