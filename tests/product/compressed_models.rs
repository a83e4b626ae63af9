//! glTF that gltfpack and Draco's own encoder have quantised or compressed.

use std::process::Command;

use glam::Quat;
use serde_json::json;

use crate::folder::*;
use crate::model_kit::*;

const SHOWN: [&str; 2] = [
    "uniform sampler2D uNormalTexture; in vec2 vUv; in vec3 vNormal;",
    "vec4(texture(uNormalTexture, vUv).rg, vNormal.yz)",
];

fn run(folder: &Folder, line: &str) {
    let words: Vec<_> = line.split(' ').collect();
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

fn with_ramp() -> Folder {
    let folder = folder();
    folder.paint("a.png", (4, 4), |x, y| [51 * x as u8, 51 * y as u8, 255, 255]);
    folder.write("a.frag", shader4(SHOWN[0], SHOWN[1]));
    folder
}

/// Packs a rectangle that shows the right half of the ramp, and turns about X by 0.6 radians a second.
fn packed(options: &str) -> Folder {
    let (folder, mut file) = (with_ramp(), Glb::default());
    let mut primitive = rectangle(&mut file, [1.5, 1.0]);
    primitive["attributes"]["TEXCOORD_0"] =
        file.floats(&CORNERS.map(|[x, y]| [0.75 + x / 4.0, (1.0 - y) / 2.0])).into();
    let material = json!({ "normalTexture": texture(&mut file, "a.png", json!({ "magFilter": 9728 })) });
    primitive["material"] = file.add("materials", material).into();
    show(&mut file, primitive, json!({}));
    let turns = [Quat::IDENTITY, Quat::from_rotation_x(1.2)];
    let sampler = json!({ "input": file.floats(&[0.0, 2.0f32]), "output": file.floats(&turns) });
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "rotation" } });
    file.add("animations", json!({ "samplers": [sampler], "channels": [channel] }));
    folder.write("plain.glb", file.bytes());
    run(&folder, &format!("gltfpack -i plain.glb -o a.glb {options}"));
    folder
}

fn open(folder: &Folder, name: &str) -> Glb {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    let glb = gltf::Glb::from_slice(&bytes).unwrap();
    Glb { document: serde_json::from_slice(&glb.json).unwrap(), binary: glb.bin.unwrap().into() }
}

#[test]
fn quantised_and_meshopt_files_show_what_was_packed() {
    for (options, extension) in
        [("-vn 12", "KHR_mesh_quantization"), ("-vn 12 -c", "meshopt"), ("-vn 12 -cc", "meshopt")]
    {
        let folder = packed(options);
        assert!(open(&folder, "a.glb").document["extensionsRequired"].to_string().contains(extension));
        let view = View::of(&folder, &project("a.glb", "animation = 0", ""), 1.0);
        assert_eq!(view.extent(), [-1.5, -0.75, 1.5, 0.75]);
        assert_close(view.at(-1.0, 0.6), [0.4, 0.0, -0.6f32.sin(), 0.6f32.cos()]);
        assert_close(view.at(1.0, -0.7), [0.6, 0.6, -0.6f32.sin(), 0.6f32.cos()]);
    }
}

/// A rectangle that shows the ramp. `level` is the encoder's, from 0 to 10.
fn draco(folder: &Folder, level: u32) -> Glb {
    let corners = CORNERS.map(|[x, y]| format!("v {} {y} 0\nvt {} {}\n", 1.5 * x, (1.0 + x) / 2.0, (1.0 - y) / 2.0));
    folder.write("a.obj", corners.concat() + "vn 0 0.6 0.8\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1\n");
    run(folder, &format!("draco_encoder -i a.obj -o a.drc -qn 14 -cl {level}"));
    let mut file = Glb::default();
    let view = file.view(&std::fs::read(folder.path("a.drc")).unwrap());
    let [position, uv, normal, indices] =
        [("VEC3", 5126, 4), ("VEC2", 5126, 4), ("VEC3", 5126, 4), ("SCALAR", 5123, 6)].map(
            |(kind, component, count)| {
                file.add("accessors", json!({ "type": kind, "componentType": component, "count": count }))
            },
        );
    let material = json!({ "normalTexture": texture(&mut file, "a.png", json!({ "magFilter": 9728 })) });
    let compressed = json!({ "bufferView": view, "attributes": { "POSITION": 0, "TEXCOORD_0": 1, "NORMAL": 2 } });
    let primitive = json!({
        "attributes": { "POSITION": position, "TEXCOORD_0": uv, "NORMAL": normal },
        "indices": indices,
        "material": file.add("materials", material),
        "extensions": { "KHR_draco_mesh_compression": compressed },
    });
    show(&mut file, primitive, json!({}));
    file.document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

#[test]
fn draco_files_show_what_was_encoded() {
    let folder = with_ramp();
    for level in [0, 5, 10] {
        folder.write("a.glb", draco(&folder, level).bytes());
        let view = View::of(&folder, &project("a.glb", "", "cull = 'back'"), 0.0);
        assert_eq!(view.extent(), [-1.5, -1.0, 1.5, 1.0]);
        assert_close(view.at(1.3, 0.8), [0.6, 0.0, 0.6, 0.8]);
    }
}

#[test]
fn damaged_or_oversized_data_is_refused_with_its_cause() {
    let folder = packed("-cc");
    let (meshopt, draco) = (open(&folder, "a.glb"), draco(&folder, 7));
    let name = meshopt.document["bufferViews"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|view| view["extensions"].as_object()?.keys().next());
    let position = &meshopt.document["meshes"][0]["primitives"][0]["attributes"]["POSITION"];
    let view = &meshopt.document["accessors"][position.as_u64().unwrap() as usize]["bufferView"];
    let compression = format!("/bufferViews/{view}/extensions/{}", name.unwrap());
    for (sound, pointer, value, cause) in [
        (&meshopt, format!("{compression}/byteLength"), json!(9), "its meshopt data is damaged"),
        (&meshopt, format!("{compression}/count"), json!(1u64 << 40), "more than the limit of 2048 MiB"),
        (&meshopt, format!("{compression}/byteStride"), json!(7), "do not fit together"),
        (&meshopt, format!("/accessors/{position}/count"), json!(30_000_001), "limit of 30000000 vertices"),
        (&draco, "/bufferViews/0/byteLength".into(), json!(30), "its Draco data is damaged"),
        (&draco, "/accessors/3/count".into(), json!(4e9), "limit of 30000000 vertices"),
    ] {
        let mut file = sound.clone();
        *file.document.pointer_mut(&pointer).unwrap() = value;
        folder.write("a.glb", file.bytes());
        folder.assert_refused(&project("a.glb", "", ""), "a.toml:7:8", cause);
    }

    let mut projects = Vec::new();
    for (kind, sound) in [("meshopt", &meshopt), ("draco", &draco)] {
        for at in (0..sound.binary.len()).step_by(sound.binary.len() / 40 + 1) {
            let mut file = sound.clone();
            file.binary[at] ^= [1, 0x80, 0xff][at % 3];
            folder.write(&format!("{kind}-{at}.glb"), file.bytes());
            projects.push(format!("{kind}-{at}.glb"));
        }
    }
    let outcome = folder.run(&std::iter::once("check").chain(projects.iter().map(String::as_str)).collect::<Vec<_>>());
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (1, projects.len()));
    assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
}

#[test]
fn a_basis_texture_inside_a_model_is_upright() {
    let (folder, mut file) = (folder(), Glb::default());
    // Its right half is red, and its lower half green.
    let view = file.view(include_bytes!("compressed_textures/etc1s.ktx2"));
    let source = file.add("images", json!({ "bufferView": view, "mimeType": "image/ktx2" }));
    let index = file.add("textures", json!({ "extensions": { "KHR_texture_basisu": { "source": source } } }));
    let mut primitive = rectangle(&mut file, [2.0, 2.0]);
    let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index } } });
    primitive["material"] = file.add("materials", material).into();
    show(&mut file, primitive, json!({}));
    file.document["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    folder.write("a.glb", file.bytes());
    let declarations = "uniform sampler2D uTexture; in vec2 vUv;";
    let view = View::shaded(&folder, &project("a.glb", "", ""), declarations, "step(0.5, texture(uTexture, vUv).rgaa)");
    assert_eq!([view.at(1.0, 1.0), view.at(-1.0, -1.0)], [[1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0]]);
}
