//! A glazed urn with hammered copper bands and glowing slits, on a plinth. It has every kind of map.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};
use image::{DynamicImage, RgbImage};
use serde_json::{Value, json};

use crate::glb::Glb;

const SIDES: u16 = 48;
const RINGS: u16 = 48;
/// The maps repeat this many times around.
const REPEATS: f32 = 4.0;
const MAP_SIZE: Vec2 = vec2(128.0, 256.0);
/// The middle and half the width of each copper band, along v.
const BANDS: [[f32; 2]; 3] = [[0.0, 0.1], [0.47, 0.085], [1.0, 0.17]];

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let share = ((x - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// How far outside the nearest band it is.
fn band_distance(uv: Vec2) -> f32 {
    BANDS.iter().map(|[middle, reach]| (uv.y - middle).abs() - reach).fold(1.0, f32::min)
}

fn copper(uv: Vec2) -> f32 {
    smoothstep(0.003, -0.003, band_distance(uv))
}

fn slit(uv: Vec2) -> f32 {
    let place = vec2(((3.0 * uv.x).rem_euclid(1.0) - 0.5) / 6.0, ((uv.y - 0.67).abs() - 0.03).max(0.0));
    smoothstep(0.016, 0.011, place.length())
}

/// In units of v.
fn height(uv: Vec2) -> f32 {
    let row = (uv.y * 22.0).floor();
    let dent = (vec2(uv.x * 9.0 + row / 2.0, uv.y * 22.0).rem_euclid(Vec2::ONE) - 0.5).length_squared().min(0.25);
    let flutes = (uv.x * 6.0 * TAU).cos() * smoothstep(0.4, 0.3, uv.y);
    copper(uv) * (0.004 + 0.012 * dent) + (1.0 - copper(uv)) * 0.003 * flutes - 0.004 * slit(uv)
}

fn paint(color: impl Fn(Vec2) -> Vec3) -> DynamicImage {
    let pixel = |x: u32, y: u32| {
        let uv = vec2(x as f32 + 0.5, MAP_SIZE.y - y as f32 - 0.5) / MAP_SIZE;
        image::Rgb(color(uv).to_array().map(|channel| (255.0 * channel).round() as u8))
    };
    RgbImage::from_fn(MAP_SIZE.x as u32, MAP_SIZE.y as u32, pixel).into()
}

/// The base colour; normals; occlusion, roughness and metalness; and the glow.
pub fn maps() -> [DynamicImage; 4] {
    let normal = |uv: Vec2| {
        let slope = |step: Vec2| (height(uv + step) - height(uv - step)) * MAP_SIZE.y / 2.0;
        vec3(-slope(Vec2::X / MAP_SIZE), -slope(Vec2::Y / MAP_SIZE), 1.0).normalize() / 2.0 + 0.5
    };
    let occlusion = |uv: Vec2| 1.0 - 0.6 * smoothstep(0.025, 0.0, band_distance(uv)) * (1.0 - copper(uv));
    [
        paint(|uv| vec3(0.04, 0.3, 0.42).lerp(vec3(0.97, 0.72, 0.55), copper(uv)) * (1.0 - slit(uv))),
        paint(normal),
        paint(|uv| vec3(occlusion(uv), 0.1 + 0.18 * copper(uv), copper(uv))),
        paint(|uv| Vec3::splat(slit(uv))),
    ]
}

/// Turns `profile`, a radius and a height for each v from 0 to 1, about Y. Returns the mesh's index.
fn lathe(file: &mut Glb, profile: impl Fn(f32) -> Vec2, rings: u16, material: Value) -> usize {
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for ring in 0..=rings {
        let v = f32::from(ring) / f32::from(rings);
        let normal = -(profile(v + 0.001) - profile(v - 0.001)).normalize().perp();
        for side in 0..=SIDES {
            let u = f32::from(side) / f32::from(SIDES);
            let turned = |flat: Vec2| vec3(-flat.x * (u * TAU).sin(), flat.y, -flat.x * (u * TAU).cos());
            positions.push(turned(profile(v)));
            normals.push(turned(normal));
            uvs.push(vec2(REPEATS * u, 1.0 - v));
            if side < SIDES && ring < rings {
                indices.extend([0, 1, SIDES + 2, SIDES + 2, SIDES + 1, 0].map(|step| ring * (SIDES + 1) + side + step));
            }
        }
    }
    let attributes = json!({ "POSITION": file.floats(&positions), "NORMAL": file.floats(&normals), "TEXCOORD_0": file.floats(&uvs) });
    let primitive = json!({ "attributes": attributes, "indices": file.indices(&indices), "material": file.add("materials", material) });
    file.add("meshes", json!({ "primitives": [primitive] }))
}

/// `pngs` are those of [`maps`].
pub fn glb(pngs: &[Vec<u8>]) -> Vec<u8> {
    let mut file = Glb::default();
    let sampler = file.add("samplers", json!({ "wrapT": 33071 }));
    for png in pngs {
        let view = file.view(png);
        let source = file.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        file.add("textures", json!({ "source": source, "sampler": sampler }));
    }
    let glaze = json!({
        "name": "Glaze",
        "doubleSided": true,
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicRoughnessTexture": { "index": 2 } },
        "normalTexture": { "index": 1 },
        "occlusionTexture": { "index": 2 },
        "emissiveTexture": { "index": 3 },
        "emissiveFactor": [1, 0.55, 0.15],
    });
    let plain = |name: &str, [r, g, b]: [f64; 3], metallic: f64, roughness: f64| {
        let factors =
            json!({ "baseColorFactor": [r, g, b, 1], "metallicFactor": metallic, "roughnessFactor": roughness });
        json!({ "name": name, "pbrMetallicRoughness": factors })
    };
    let body = |v: f32| {
        let belly = 0.52 * (-((v - 0.48) / 0.27).powi(2)).exp();
        vec2(0.22 + belly + 0.2 * smoothstep(0.14, -0.06, v) + 0.25 * smoothstep(0.84, 1.1, v), 2.0 * v)
    };
    let round = |v: f32| vec2((v * PI).sin().max(0.0), -(v * PI).cos());
    let urn = lathe(&mut file, body, RINGS, glaze);
    let slab = |v: f32| vec2(1.7, 0.1) * round(v).signum() * round(v).abs().powf(0.3);
    let plinth = lathe(&mut file, slab, 16, plain("Stone", [0.16, 0.15, 0.14], 0.0, 0.75));
    let gold = lathe(&mut file, round, 20, plain("Gold", [1.0, 0.77, 0.34], 1.0, 0.12));
    let rubber = lathe(&mut file, round, 20, plain("Rubber", [0.55, 0.04, 0.03], 0.0, 0.55));
    file.document["nodes"] = json!([
        { "name": "Urn", "mesh": urn },
        { "name": "Plinth", "mesh": plinth, "translation": [0, -0.1, 0] },
        { "name": "GoldBall", "mesh": gold, "translation": [1.15, 0.36, 0.2], "scale": [0.36, 0.36, 0.36] },
        { "name": "RubberBall", "mesh": rubber, "translation": [-0.95, 0.28, 0.7], "scale": [0.28, 0.28, 0.28] },
    ]);
    file.add("scenes", json!({ "nodes": [0, 1, 2, 3] }));
    file.bytes()
}
