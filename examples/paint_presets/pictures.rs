//! Sprite sheets and textures.

use glam::{Vec2, Vec3, vec2};
use image::{RgbImage, RgbaImage};

use crate::island::{hash, noise};

const CLEAR: [u8; 4] = [0; 4];

fn shade(rgb: u32, light: f32) -> [u8; 4] {
    let [_, r, g, b] = rgb.to_be_bytes().map(|byte| (f32::from(byte) * light) as u8);
    [r, g, b, 255]
}

fn near_segment(p: Vec2, a: Vec2, b: Vec2, radius: f32) -> bool {
    p.distance(a.lerp(b, ((p - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))) < radius
}

/// Six frames of 24x32, walking right.
pub fn walker() -> RgbaImage {
    RgbaImage::from_fn(6 * 24, 32, |x, y| {
        let (p, phase) = (vec2((x % 24) as f32, y as f32) + 0.5, (x / 24) as f32 / 6.0 * std::f32::consts::TAU);
        let body = p - vec2(0.0, phase.sin().abs().round());
        let foot = |phase: f32| vec2(12.0 + 5.0 * phase.sin(), 30.5 - 2.0 * phase.cos().max(0.0));
        let leg = |phase: f32| near_segment(p, vec2(12.0, 21.0), foot(phase), 1.6);
        let boot = |phase: f32| near_segment(p, foot(phase), foot(phase) + vec2(2.0, 0.0), 1.5);
        let (hand, other) = (vec2(12.0 - 4.0 * phase.sin(), 20.0), phase + std::f32::consts::PI);
        let front_to_back = [
            (
                near_segment(body, vec2(7.0, 5.5), vec2(18.0, 5.5), 0.9)
                    || near_segment(body, vec2(11.0, 3.5), vec2(14.0, 3.5), 2.4),
                shade(0xf2c14e, 1.0),
            ),
            (body.distance(vec2(14.5, 7.5)) < 0.8, shade(0x2b2233, 1.0)),
            (body.distance(vec2(12.5, 8.0)) < 3.8 || body.distance(hand) < 1.5, shade(0xf5c9a0, 1.0)),
            (near_segment(body, vec2(12.0, 13.5), hand, 1.4), shade(0xd9483b, 0.78)),
            (near_segment(body, vec2(12.0, 14.0), vec2(12.0, 19.0), 3.3), shade(0xd9483b, 1.0)),
            (near_segment(body, vec2(7.5, 14.0), vec2(7.5, 18.0), 2.5), shade(0x8a5a36, 1.0)),
            (boot(phase), shade(0x4a3226, 1.0)),
            (leg(phase), shade(0x3a5a9a, 1.0)),
            (boot(other), shade(0x4a3226, 0.7)),
            (leg(other), shade(0x3a5a9a, 0.7)),
        ];
        front_to_back.into_iter().find(|(inside, _)| *inside).map_or(CLEAR, |(_, color)| color).into()
    })
}

pub fn scenery() -> RgbaImage {
    RgbaImage::from_fn(256, 120, |x, y| {
        let (p, grain) = (vec2(x as f32, y as f32) + 0.5, hash(x as i32, y as i32, 1));
        let within = |circles: &[[f32; 3]]| {
            circles.iter().map(|&circle| Vec3::from(circle)).find(|circle| p.distance(circle.truncate()) < circle.z)
        };
        let color = match (x, y) {
            (..32, ..48) => {
                match within(&[[16.0, 10.0, 9.0], [9.0, 21.0, 8.5], [23.0, 21.0, 8.5], [16.0, 25.0, 9.0]]) {
                    Some(crown) => Some(shade(
                        0x4c9a4a,
                        1.0 + 0.16 * ((p - crown.truncate()).dot(vec2(0.1, -0.14)) + 0.6 * grain - 0.5).round(),
                    )),
                    None => (y > 28 && (p.x - 16.0).abs() < 2.0 + f32::from(y > 45))
                        .then(|| shade(0x7a5236, if x < 16 { 0.8 } else { 1.0 })),
                }
            }
            (32..40, ..8) => match within(&[[35.5, 2.5, 0.8], [35.5, 2.5, 2.3]]) {
                Some(circle) => Some(shade(if circle.z < 1.0 { 0xf2b630 } else { 0xffffff }, 1.0)),
                None => (x == 35).then(|| shade(0x2f7a3a, 1.0)),
            },
            (128..176, ..18) => {
                within(&[[138.0, 13.0, 7.0], [149.0, 10.0, 9.5], [160.0, 12.0, 7.5], [168.0, 15.0, 5.0]])
                    .map(|_| shade(if y > 14 { 0xdde8f8 } else { 0xffffff }, 1.0))
            }
            (176..208, ..32) => {
                let from = p - vec2(192.0, 16.0);
                let ray = (12.0..15.5).contains(&from.length()) && (8.0 * from.to_angle()).cos() > 0.5;
                (from.length() < 10.0 || ray).then(|| shade(if ray { 0xffd866 } else { 0xfff0a0 }, 1.0))
            }
            (_, 48..96) => {
                let depth = p.y - 50.0 - 26.0 * noise(vec2(p.x / 34.0, 0.5), 3) - 5.0 * noise(vec2(p.x / 9.0, 0.5), 4);
                (depth > 0.0).then(|| shade(0xffffff, if depth < 1.5 + grain { 1.0 } else { 0.9 }))
            }
            (_, 96..) if p.y < 103.0 + 2.5 * hash(x as i32, 0, 2) => {
                Some(shade(0x66b04c, if y < 98 { 1.15 } else { 0.95 + 0.08 * grain }))
            }
            (_, 96..) => Some(shade(0x8a5f3c, if grain > 0.95 { 1.2 } else { 1.0 - (p.y - 103.0) / 60.0 })),
            _ => None,
        };
        color.unwrap_or(CLEAR).into()
    })
}

pub fn spark() -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, y| {
        let p = ((vec2(x as f32, y as f32) - 15.5) / 16.0).abs();
        let glow = (1.0 - p.length()).max(0.0);
        [255, 255, 255, (255.0 * (1.6 * glow * glow + glow * (1.0 - 9.0 * p.min_element()).max(0.0))) as u8].into()
    })
}

fn opaque([r, g, b, _]: [u8; 4]) -> image::Rgb<u8> {
    [r, g, b].into()
}

pub fn tiles() -> RgbImage {
    RgbImage::from_fn(64, 64, |x, y| {
        let p = (vec2((x % 32) as f32, (y % 32) as f32) - 15.5).abs();
        let (ground, figure) = if (x / 32 + y / 32) % 2 == 0 { (0xf3ead8, 0x1f6f8b) } else { (0x1d3557, 0xf2a65a) };
        let marked = p.x + p.y < 5.0 || (9.0..12.0).contains(&p.length()) || p.x + p.y > 26.0;
        opaque(shade(if marked { figure } else { ground }, 1.0))
    })
}

pub fn ground() -> RgbImage {
    RgbImage::from_fn(8, 8, |x, y| {
        opaque(shade(0xffffff, 0.84 + 0.16 * hash(x as i32, y as i32, 7) - 0.07 * f32::from(x == 0 || y == 0)))
    })
}

pub fn water() -> RgbImage {
    RgbImage::from_fn(8, 8, |x, y| opaque(shade(0xffffff, if (x + 3 * y) % 8 < 3 && y % 3 == 0 { 1.0 } else { 0.86 })))
}

/// The lighthouse's stripes, windows and door.
pub fn tower() -> RgbImage {
    RgbImage::from_fn(256, 256, |x, y| {
        let p = vec2((x as f32 - 127.5).abs(), y as f32);
        let opening = |top: f32, bottom: f32, radius: f32| near_segment(p, vec2(0.0, top), vec2(0.0, bottom), radius);
        let wall = if y * 5 / 256 % 2 == 0 { 0xf4f0e6 } else { 0xd6453a };
        opaque(shade(
            if opening(22.0, 30.0, 6.0) || opening(124.0, 132.0, 6.0) || opening(226.0, 260.0, 9.0) {
                0x2c3550
            } else {
                wall
            },
            1.0,
        ))
    })
}
