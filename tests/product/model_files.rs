//! Model files as exporters really write them.

use image::ImageEncoder;
use serde_json::{Value, json};

use crate::folder::*;

/// A square that fills the picture, with no light.
fn project(file: &str) -> String {
    format!(
        "size = [8, 8]\ncamera.main = {{ kind = '2d', zoom = 4 }}\nmesh.m = {{ kind = 'model', file = '{file}' }}\n\
         [[pass]]\ndraw = ['m']\nfragment = 'a.frag'"
    )
}

/// The square's data, and an image that is white at its stored top left, and asks for a quarter turn.
fn square() -> Folder {
    let color = "step(0.5, texture(uTexture, vUv).rgb)";
    let folder = Folder::with(&[("a.frag", &shader("uniform sampler2D uTexture; in vec2 vUv;", color))]);
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0f32]];
    let positions = corners.map(|[x, y]| [x, y, 0.0]);
    let uvs = corners.map(|[x, y]| [(1.0 + x) / 2.0, (1.0 - y) / 2.0]);
    folder.write("a.bin", bytemuck::cast_slice::<f32, u8>(&[positions.as_flattened(), uvs.as_flattened()].concat()));
    let file = std::fs::File::create(folder.path("a.jpg")).unwrap();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(file, 100);
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    let pixel = |x, y| [if x < 8 && y < 8 { 255 } else { 0 }; 3].into();
    image::RgbImage::from_fn(16, 16, pixel).write_with_encoder(encoder).unwrap();
    folder
}

fn gltf() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "a.jpg" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "buffers": [{ "byteLength": 80, "uri": "a.bin" }],
    })
}

#[track_caller]
fn assert_white_at_top_left(folder: &Folder, file: &str) {
    folder.draw(&project(file), &[]).assert_from_top(|x, y| [if x < 4 && y < 4 { 255 } else { 0 }; 3]);
}

#[test]
fn uvs_address_the_stored_pixels_whatever_exif_says() {
    let folder = square();
    folder.write("a.gltf", gltf().to_string());
    folder.write("a.mtl", "newmtl m\nmap_Kd a.jpg\n");
    let corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl m\n{corners}f 1/1 2/2 3/3 4/4\n"));
    assert_white_at_top_left(&folder, "a.gltf");
    assert_white_at_top_left(&folder, "a.obj");
}

#[test]
fn what_a_gltf_holds_besides_its_picture_does_no_harm() {
    let folder = square();
    let primitive = "/meshes/0/primitives/0";
    let attributes = &format!("{primitive}/attributes")[..];
    let pointer = json!({ "sampler": 0, "target": { "path": "pointer" } });
    for (place, key, value) in [
        (attributes, "_BATCHID", json!(1)),
        (attributes, "BINORMAL", json!(0)),
        (attributes, "COLOR_1", json!(1)),
        (attributes, "TEXCOORD_1", json!(0)),
        (primitive, "targets", json!([{ "TEXCOORD_0": 1, "POSITION": -1 }])),
        (primitive, "indices", json!(null)),
        (primitive, "mode", json!(5.0)),
        ("", "animations", json!([{ "channels": [pointer], "samplers": [{ "input": 0, "output": 1 }] }])),
        ("", "cameras", json!([{ "type": "perspective" }])),
        ("", "skins", json!([{ "joints": [0], "skeleton": -1 }])),
        ("", "textures", json!([{ "source": 0 }, { "extensions": { "MSFT_texture_dds": { "source": 0 } } }])),
        ("", "meshes", json!([gltf()["meshes"][0], { "primitives": [{ "attributes": {} }] }, {}])),
        (attributes, "TANGENT", json!(0)),
        (
            "",
            "accessors",
            json!([gltf()["accessors"][0], gltf()["accessors"][1], { "componentType": 5124, "count": 0 }]),
        ),
        ("", "buffers", json!([gltf()["buffers"][0], { "byteLength": 4, "uri": "animations.bin" }])),
        ("/nodes/0", "name", json!(7)),
        ("/materials/0", "normalTexture", json!({ "index": -1 })),
        ("/accessors/0", "min", json!(null)),
        ("/bufferViews/0", "byteStride", json!(0)),
        ("/bufferViews/0", "target", json!(0)),
    ] {
        let mut document = gltf();
        document.pointer_mut(place).unwrap()[key] = value;
        folder.write("a.gltf", document.to_string());
        assert_white_at_top_left(&folder, "a.gltf");
    }
}

#[test]
fn a_mangled_ply_declaration_is_an_error_and_a_remark_is_not() {
    let folder = Folder::with(&[("a.frag", &shader("in vec4 vColor;", "vColor.rgb"))]);
    let vertices: String = ["-1 -1", "1 -1", "1 1", "-1 1"].map(|xy| format!("{xy} 0 255 0 0\n")).concat();
    let ply = format!(
        "ply\nformat ascii 1.0\nCreated by version 3\ncomment end_header comes later\nelement vertex 4\nproperty float x\n\
         property float y\nproperty float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
         element face 1\nproperty list uchar int vertex_indices\nend_header\n{vertices}4 0 1 2 3\n"
    );
    folder.write("a.ply", &ply);
    folder.draw(&project("a.ply"), &[]).assert_is(|_, _| [255, 0, 0]);
    for (line, whole, mangled) in [
        (8, "property float z", "roperty float z"),
        (8, "property float z", "float z"),
        (8, "property float z", "propertyfloat z"),
        (9, "property uchar red", "#property uchar red"),
        (12, "element face", "Element face"),
        (12, "element face", "\u{1}\u{2}ment face"),
        (13, "property list", "prop erty list"),
    ] {
        folder.write("a.ply", ply.replace(whole, mangled));
        folder.assert_refused(&project("a.ply"), "a.toml:3:", &format!("line {line} of its header is damaged"));
    }
    folder.write("a.ply", ply.replace("vertex 4", "vertex 30000001"));
    folder.assert_refused(&project("a.ply"), "a.toml:3:", "limit of 30000000 vertices");
}
