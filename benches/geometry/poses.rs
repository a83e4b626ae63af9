//! A character of 50,000 vertices and 100 joints, in its rest pose and animated.

use std::f32::consts::TAU;
use std::path::Path;

use glam::{Mat4, Quat, Vec3, vec2, vec3};
use serde_json::json;
use shaderpad::gl::Context;

use crate::glb::Glb;
use crate::{Scene, race};

const JOINTS: u16 = 100;
const SIDES: u16 = 200;
const RINGS: u16 = 250;
const KEYS: u16 = 30;
const HEIGHT: f32 = 2.0;

/// A tube with a chain of joints, four to a vertex, that all turn.
fn character() -> Vec<u8> {
    let mut file = Glb::default();
    let (mut positions, mut normals, mut uvs, mut joints, mut indices) = (vec![], vec![], vec![], vec![], vec![]);
    for (ring, side) in (0..RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let uv = vec2(f32::from(side) / f32::from(SIDES - 1), f32::from(ring) / f32::from(RINGS - 1));
        let normal = vec3((uv.x * TAU).sin(), 0.0, (uv.x * TAU).cos());
        positions.push(0.3 * normal + HEIGHT * uv.y * Vec3::Y);
        normals.push(normal);
        uvs.push(uv);
        joints.push([0, 1, 2, 3].map(|nth| nth + (uv.y * f32::from(JOINTS - 4)) as u16));
        if ring + 1 < RINGS && side + 1 < SIDES {
            indices.extend([0, 1, SIDES + 1, SIDES + 1, SIDES, 0].map(|step| ring * SIDES + side + step));
        }
    }
    let attributes = json!({
        "POSITION": file.floats(&positions),
        "NORMAL": file.floats(&normals),
        "TEXCOORD_0": file.floats(&uvs),
        "JOINTS_0": file.accessor(&joints, json!({ "type": "VEC4", "componentType": 5123 })),
        "WEIGHTS_0": file.floats(&vec![[0.15, 0.35, 0.35, 0.15f32]; joints.len()]),
    });
    let primitive = json!({ "attributes": attributes, "indices": file.indices(&indices) });
    file.add("meshes", json!({ "primitives": [primitive] }));

    let step = HEIGHT / f32::from(JOINTS);
    let times: Vec<_> = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS)).collect();
    let input = file.floats(&times);
    let (mut samplers, mut channels, mut unbinds) = (vec![], vec![], vec![]);
    for joint in 0..JOINTS {
        let children = Vec::from_iter((joint + 1 < JOINTS).then_some(joint + 1));
        file.add("nodes", json!({ "translation": [0, step, 0], "children": children }));
        unbinds.push(Mat4::from_translation(-step * f32::from(joint + 1) * Vec3::Y));
        let turn = |time: &f32| Quat::from_rotation_z(0.02 * (TAU * time + 0.2 * f32::from(joint)).sin());
        samplers.push(json!({ "input": input, "output": file.floats(&times.iter().map(turn).collect::<Vec<_>>()) }));
        channels.push(json!({ "sampler": joint, "target": { "node": joint, "path": "rotation" } }));
    }
    let skin = json!({ "joints": Vec::from_iter(0..JOINTS), "inverseBindMatrices": file.floats(&unbinds) });
    file.add("skins", skin);
    file.add("animations", json!({ "samplers": samplers, "channels": channels }));
    let body = file.add("nodes", json!({ "mesh": 0, "skin": 0 }));
    file.add("scenes", json!({ "nodes": [0, body] }));
    file.bytes()
}

pub fn run(gl: &Context, folder: &Path) {
    std::fs::write(folder.join("character.glb"), character()).unwrap();
    let [mut still, mut posed] = ["", "animation = 0"].map(|key| {
        let mesh = format!("[mesh.m]\nkind = 'model'\nfile = 'character.glb'\n{key}");
        Scene::new(gl, folder, &format!("camera.main.eye = [0, 0, 3]\n[[pass]]\ndraw = ['m']\n{mesh}"))
    });
    let [still, posed] = race([&mut || still.draw(), &mut || posed.draw()]);
    println!("\nposes: a character of {} vertices and {JOINTS} joints", SIDES * RINGS);
    println!("{:>12}{:>12}{:>8}\n{still:>12.1}{posed:>12.1}{:>8.2}", "unposed ms", "posed ms", "ratio", posed / still);
}
