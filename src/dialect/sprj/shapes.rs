//! SHADERed's built-in geometry, as lists of triangles.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

/// The attributes of each vertex, in order, with their counts of floats.
pub const LAYOUT: [(&str, usize); 6] =
    [("aPosition", 3), ("aNormal", 3), ("aUv", 2), ("aColor", 4), ("aTangent", 3), ("aBitangent", 3)];

/// A position, a normal and a uv.
type Corner = (Vec3, Vec3, Vec2);

/// `None` for a shape that it does not have.
pub fn bytes(shape: &str, size: Vec3) -> Option<Vec<u8>> {
    let quad = |at: &dyn Fn(Vec2) -> Corner| {
        [[(0., 0.), (1., 0.), (1., 1.)], [(0., 0.), (1., 1.), (0., 1.)]]
            .map(|corners| corners.map(|(u, v)| at(vec2(u, v))))
    };
    let sheet = |size: Vec2, normal: Vec3| quad(&|uv| (((uv - 0.5) * size).extend(0.0), normal, uv)).to_vec();
    let triangles: Vec<[Corner; 3]> = match shape {
        "Plane" => sheet(size.truncate(), Vec3::NEG_Z),
        "ScreenQuad" => sheet(Vec2::ONE, Vec3::NEG_Z),
        "ScreenQuadNDC" => sheet(Vec2::splat(2.0), Vec3::Z),
        "Cube" => Vec3::AXES
            .iter()
            .flat_map(|&axis| [axis, -axis])
            .flat_map(|normal| {
                let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
                quad(&|uv| ((normal / 2.0 + up.cross(normal) * (uv.x - 0.5) + up * (uv.y - 0.5)) * size, normal, uv))
            })
            .collect(),
        "Sphere" => (0..400)
            .flat_map(|cell| {
                quad(&|within| {
                    let uv = (vec2((cell % 20) as f32, (cell / 20) as f32) + within) / 20.0;
                    let normal = (Vec2::from_angle(TAU * uv.x) * (PI * uv.y).sin()).extend((PI * uv.y).cos());
                    (normal * size.x, normal, uv)
                })
            })
            .collect(),
        "Circle" => (0..32)
            .map(|wedge| {
                let rim = |step: u32| Vec2::from_angle(TAU * step as f32 / 32.0);
                [Vec2::ZERO, rim(wedge), rim(wedge + 1)]
                    .map(|way| ((way * size.truncate()).extend(0.0), Vec3::NEG_Z, 0.5 + way / 2.0))
            })
            .collect(),
        "Triangle" => vec![
            [(0.0, 1.0, 0.5), (-1.732, -1.0, 1.0), (1.732, -1.0, 0.0)]
                .map(|(x, y, u)| (vec3(x, y, 0.0) * size.x, Vec3::Z, vec2(u, 0.5 + y / 2.0))),
        ],
        _ => return None,
    };
    let mut floats = Vec::new();
    for [a, mut b, mut c] in triangles {
        if (b.0 - a.0).cross(c.0 - a.0).dot(a.1 + b.1 + c.1) < 0.0 {
            (b, c) = (c, b);
        }
        let ((side, other), (step, other_step)) = ((b.0 - a.0, c.0 - a.0), (b.2 - a.2, c.2 - a.2));
        let along = |first: f32, second: f32| {
            ((side * second - other * first) * step.perp_dot(other_step).signum()).normalize_or_zero()
        };
        let (tangent, bitangent) = (along(step.y, other_step.y), -along(step.x, other_step.x));
        for (position, normal, uv) in [a, b, c] {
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
