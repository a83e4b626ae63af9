//! SHADERed's built-in geometry, as lists of triangles.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

/// The attributes of each vertex, in order, with their counts of floats.
pub const LAYOUT: [(&str, usize); 6] =
    [("aPosition", 3), ("aNormal", 3), ("aUv", 2), ("aColor", 4), ("aTangent", 3), ("aBitangent", 3)];

/// A position, a normal and a uv.
type Corner = (Vec3, Vec3, Vec2);

/// The uvs of two triangles, in the order in which they are drawn.
type Quad = [[(f32, f32); 3]; 2];

const FRONT: Quad = [[(0., 0.), (1., 0.), (1., 1.)], [(0., 0.), (1., 1.), (0., 1.)]];
const BACK: Quad = [[(1., 1.), (1., 0.), (0., 0.)], [(0., 1.), (1., 1.), (0., 0.)]];
const SPHERE_CELL: Quad = [[(0., 1.), (1., 0.), (0., 0.)], [(1., 0.), (0., 1.), (1., 1.)]];

/// `None` for a shape that it does not have.
pub fn bytes(shape: &str, size: Vec3) -> Option<Vec<u8>> {
    let quad = |corners: Quad, at: &dyn Fn(Vec2) -> Corner| corners.map(|triangle| triangle.map(|uv| at(uv.into())));
    let sheet =
        |corners, size: Vec2, normal| quad(corners, &|uv| (((uv - 0.5) * size).extend(0.0), normal, uv)).to_vec();
    let triangles: Vec<[Corner; 3]> = match shape {
        "Plane" => sheet(BACK, size.truncate(), Vec3::NEG_Z),
        "ScreenQuad" => sheet(BACK, Vec2::ONE, Vec3::NEG_Z),
        "ScreenQuadNDC" => sheet(FRONT, Vec2::splat(2.0), Vec3::Z),
        // Opposite faces have the same uvs, so three of them show a texture mirrored.
        "Cube" => [(Vec3::Z, Vec3::Y), (Vec3::X, Vec3::Y), (Vec3::Y, Vec3::NEG_Z)]
            .into_iter()
            .flat_map(|(axis, up)| {
                [(FRONT, axis), (BACK, -axis)].map(|(corners, normal)| {
                    quad(corners, &|uv| {
                        ((normal / 2.0 + up.cross(axis) * (uv.x - 0.5) + up * (uv.y - 0.5)) * size, normal, uv)
                    })
                })
            })
            .flatten()
            .collect(),
        "Sphere" => (0..400)
            .flat_map(|cell| {
                quad(SPHERE_CELL, &|within| {
                    let uv = (vec2((cell % 20) as f32, (cell / 20) as f32) + within) / 20.0;
                    let normal = (Vec2::from_angle(TAU * uv.x) * (PI * uv.y).sin()).extend((PI * uv.y).cos());
                    (normal * size.x, normal, uv)
                })
            })
            .collect(),
        "Circle" => (0..32)
            .map(|wedge| {
                let rim = |step: u32| Vec2::from((TAU * step as f32 / 32.0).sin_cos());
                [Vec2::ZERO, rim(wedge), rim(wedge + 1)]
                    .map(|way| ((way * size.truncate()).extend(0.0), Vec3::NEG_Z, 0.5 + way / 2.0))
            })
            .collect(),
        "Triangle" => vec![
            [(-1.0, -1.0, 1.0), (1.0, -1.0, 0.0), (0.0, 1.0, 0.5)]
                .map(|(x, y, u)| (vec3(x * 3f32.sqrt(), y, 0.0) * size.x, Vec3::Z, vec2(u, 0.5 + y / 2.0))),
        ],
        _ => return None,
    };
    let mut floats = Vec::new();
    for [a, b, c] in triangles {
        let ((side, other), (step, other_step)) = ((b.0 - a.0, c.0 - a.0), (b.2 - a.2, c.2 - a.2));
        let area = step.perp_dot(other_step);
        let along_u = (side * other_step.y - other * step.y) / area;
        // It is left as long as one unit of v.
        let bitangent = (other * step.x - side * other_step.x) / area;
        for (position, normal, uv) in [a, b, c] {
            // SHADERed turns a tangent round where the texture is mirrored.
            let mut tangent = along_u.reject_from_normalized(normal).normalize_or_zero();
            if normal.cross(tangent).dot(bitangent) < 0.0 {
                tangent = -tangent;
            }
            floats.extend(
                [
                    &position.to_array()[..],
                    &normal.to_array(),
                    &uv.to_array(),
                    &[1.0; 4],
                    &tangent.to_array(),
                    &bitangent.to_array(),
                ]
                .concat(),
            );
        }
    }
    Some(floats.into_iter().flat_map(f32::to_le_bytes).collect())
}
