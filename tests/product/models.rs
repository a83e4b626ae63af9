//! Model files in each format, written here.

use std::f64::consts::FRAC_1_SQRT_2;

use base64::Engine;
use serde_json::{Value, json};

use crate::folder::*;

const PROJECT: &str = "size = [16, 16]\ncamera.main = { kind = '2d', zoom = 8 }\n[[pass]]\ndraw = ['m']\nfragment = 'a.frag'\ncull = 'back'\n[mesh.m]\nkind = 'model'\n";
/// An L, far from the origin: 4 wide and 2 high, without its top right quarter.
const OUTLINE: [[f32; 3]; 6] =
    [[14.0, 21.0, 5.0], [12.0, 21.0, 5.0], [12.0, 22.0, 5.0], [10.0, 22.0, 5.0], [10.0, 20.0, 5.0], [14.0, 20.0, 5.0]];
const TRIANGLES: [[usize; 3]; 4] = [[1, 2, 3], [1, 3, 4], [1, 4, 5], [1, 5, 0]];

fn is_inside(x: u32, y: u32) -> bool {
    (4..8).contains(&y) || (8..12).contains(&y) && x < 8
}

fn lines(prefix: &str, corners: impl IntoIterator<Item = [f32; 3]>) -> String {
    corners.into_iter().map(|[x, y, z]| format!("{prefix}{x} {y} {z}\n")).collect()
}

/// Half the size, turned on its side and mirrored, under nodes that put that right.
fn gltf(buffer: &mut Vec<u8>) -> Value {
    let corners = TRIANGLES.as_flattened().iter().rev().map(|&corner| OUTLINE[corner]);
    buffer.extend(corners.clone().flat_map(|[x, y, z]| [y / 2.0, x / 2.0, z]).flat_map(f32::to_le_bytes));
    buffer.extend(corners.flat_map(|[x, y, _]| [(x - 10.0) / 4.0, (22.0 - y) / 2.0]).flat_map(f32::to_le_bytes));
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "rotation": [0, 0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2], "children": [1] }, { "scale": [-2, 2, 1], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{}],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3", "min": [10, 5, 5], "max": [11, 7, 5] },
            { "bufferView": 0, "byteOffset": 144, "componentType": 5126, "count": 12, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "byteLength": buffer.len() }],
    })
}

fn fbx() -> Vec<u8> {
    fn node(file: &mut Vec<u8>, name: &str, values: &[Vec<u8>], children: &dyn Fn(&mut Vec<u8>)) {
        let start = file.len();
        file.extend([0, values.len() as u32, values.concat().len() as u32].map(u32::to_le_bytes).as_flattened());
        file.extend([&[name.len() as u8], name.as_bytes(), &values.concat()].concat());
        children(file);
        file.extend(vec![0; if values.len() == 1 { 0 } else { 13 }]);
        let end = file.len() as u32;
        file[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
    let array = |kind: u8, count: u32, bytes: &[u8]| {
        [[&[kind], bytemuck::cast_slice(&[count, 0, bytes.len() as u32]), bytes].concat()]
    };
    let text = |text: &str| [&b"S"[..], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let identity = [[&b"L"[..], &1u64.to_le_bytes()].concat(), text("\0\x01Geometry"), text("Mesh")];
    let mut file = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400u32.to_le_bytes()].concat();
    node(&mut file, "Objects", &[], &|file| {
        node(file, "Geometry", &identity, &|file| {
            node(
                file,
                "Vertices",
                &array(b'd', 18, bytemuck::cast_slice(&OUTLINE.map(|corner| corner.map(f64::from)))),
                &|_| {},
            );
            node(file, "PolygonVertexIndex", &array(b'i', 6, bytemuck::cast_slice(&[0, 1, 2, 3, 4, !5])), &|_| {});
        })
    });
    [file, vec![0; 13]].concat()
}

fn glb(document: &Value, buffer: &[u8]) -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(buffer.into()) }.to_vec().unwrap()
}

fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    let faces = TRIANGLES.map(|face| face.map(|corner| OUTLINE[corner]));
    let obj = lines("v ", OUTLINE) + "f 1 2 3 4 5 6\n";
    let facets: String = faces
        .iter()
        .map(|&face| format!("facet normal -1.#IND00 0 0\nouter loop\n{}endloop\nendfacet\n", lines("vertex ", face)))
        .collect();
    let binary_faces = faces.iter().flat_map(|face| [&[0; 12], bytemuck::cast_slice(face), &[0; 2]].concat());
    let header = |format| {
        format!(
            "ply\nformat {format} 1.0\nMade by hand\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
        )
    };
    let mut buffer = Vec::new();
    let mut document = gltf(&mut buffer);
    let binary = glb(&document, &buffer);
    document["buffers"][0]["uri"] =
        format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(&buffer))
            .into();
    vec![
        ("a.obj", obj.clone().into()),
        (
            "windows.OBJ",
            format!("\u{feff}{}", obj.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("a.stl", format!("\u{feff}solid\r\n{facets}endsolid\r\n").into()),
        ("binary.stl", format!("{:80}\x04\0\0\0", "solid in name only\n").bytes().chain(binary_faces).collect()),
        (
            "a.ply",
            (header("ascii") + &lines("", OUTLINE).replace(" 5\n", " 5.\n") + "\n6 0 1 2 3 4 5\n")
                .replace('\n', "\r")
                .into(),
        ),
        (
            "binary.ply",
            [header("binary_little_endian").as_bytes(), bytemuck::cast_slice(&OUTLINE), &[6, 0, 1, 2, 3, 4, 5]]
                .concat(),
        ),
        ("a.fbx", fbx()),
        ("a.glb", binary),
        ("a.gltf", format!("\u{feff}{document}").into()),
    ]
}

#[test]
fn every_format_is_centred_fitted_and_given_normals() {
    let folder = Folder::with(&[("a.frag", &shader("in vec3 vNormal;", "0.5 + 0.5 * vNormal"))]);
    for (name, bytes) in every_format() {
        println!("{name}");
        folder.write(name, bytes);
        folder
            .draw(&format!("{PROJECT}file = '{name}'"), &[])
            .assert_is(|x, y| if is_inside(x, y) { [128, 128, 255] } else { [0; 3] });
        let placed = format!("{PROJECT}file = '{name}'\nfit = false\nscale = 0.5\nposition = [-6, -10.5, -2.5]");
        folder.draw(&placed, &[]).assert_is(|x, y| if is_inside(x, y) { [128, 128, 255] } else { [0; 3] });
    }
}

#[test]
fn base_colours_and_their_textures_are_upright() {
    let folder = Folder::with(&[(
        "a.frag",
        &shader("uniform sampler2D uTexture; in vec2 vUv; in vec4 vColor;", "(texture(uTexture, vUv) * vColor).rgb"),
    )]);
    let texel = |x: u32, y: u32| [10 + 15 * x as u8, 30 * y as u8, 200];
    folder.paint("my map.png", (16, 8), |x, y| opaque(texel(x, y)));
    let mut buffer = Vec::new();
    let mut document = gltf(&mut buffer);
    // A linear 0.214 is a half once it is encoded.
    document["materials"][0] =
        json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "baseColorFactor": [1, 1, 0.214, 1] } });
    (document["textures"], document["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "my%20map.png" }]));
    document["buffers"][0]["uri"] = "data.bin".into();
    folder.write("data.bin", buffer);
    folder.write("a.gltf", document.to_string());
    let uvs: String =
        OUTLINE.iter().map(|[x, y, _]| format!("vt {} {}\n", (x - 10.0) / 4.0, (y - 20.0) / 2.0)).collect();
    folder.write(
        "a.obj",
        format!("mtllib more\\a.mtl\nusemtl m\n{}{uvs}f 1/1 2/2 3/3 4/4 5/5 6/6\n", lines("v ", OUTLINE)),
    );
    folder.write("more/a.mtl", "newmtl m\nmap_Kd ..\\my map.png\n");
    for (name, blue) in [("a.gltf", 100), ("a.obj", 200)] {
        let picture = folder.draw(&format!("{PROJECT}file = '{name}'"), &[]);
        picture.assert_is(|x, y| if is_inside(x, y) { [texel(x, 0)[0], texel(0, 11 - y)[1], blue] } else { [0; 3] });
    }
}

#[test]
fn gltf_masks_are_cut_and_blended_parts_go_far_to_near() {
    let folder = Folder::with(&[]);
    let mut buffer = Vec::new();
    let mut document = gltf(&mut buffer);
    let material = |mode, color: [f64; 4]| json!({ "alphaMode": mode, "extensions": { "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": color } } });
    document["materials"] = json!([
        material("MASK", [0.0, 0.0, 1.0, 0.3]),
        material("BLEND", [0.0, 1.0, 0.0, 0.4]),
        material("BLEND", [1.0, 0.0, 0.0, 1.0])
    ]);
    document["meshes"] =
        (0..3).map(|index| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": index }] })).collect();
    document["nodes"] =
        (0..3).map(|index| json!({ "mesh": index, "translation": [0, 0, -0.2 * f64::from(index)] })).collect();
    document["scenes"] = json!([{ "nodes": [0, 1, 2] }, {}]);
    folder.write("a.glb", glb(&document, &buffer));
    folder.write(
        "a.frag",
        "#version 330\nin vec4 vColor; out vec4 c; void main() { c = vColor; if (c.a == 0.0) discard; }",
    );
    assert_near(
        folder.draw(&format!("{PROJECT}file = 'a.glb'").replace("cull = 'back'", ""), &[]).pixel(6, 4),
        [153, 102, 0],
    );
}

#[test]
fn an_objs_lines_are_not_filled() {
    let folder = Folder::with(&[
        ("a.frag", &flat(RED)),
        ("a.obj", &("usemtl\nv 12 21 5 1 0 0\n".to_owned() + &lines("v ", OUTLINE) + "l 2 3 4 5 6 7 2\n")),
    ]);
    let stats = folder.stats(&format!("{PROJECT}file = 'a.obj'\nscale = 0.8"));
    assert!(stats["meshes"][0]["triangles"] == 0 && Picture::read(&folder.path("out.png")).pixels().contains(&RED));
}

#[test]
fn a_model_with_no_camera_is_framed_whole_at_any_shape_of_picture() {
    let folder = Folder::with(&[("a.obj", &(lines("v ", OUTLINE) + "f 1 2 3 4 5 6\n"))]);
    for (width, height) in [(90, 40), (40, 90)] {
        let project =
            "mesh.m = { kind = 'model', file = 'a.obj', position = [70, 0, 9], scale = 30 }\n[[pass]]\ndraw = ['m']";
        let picture = folder.draw(project, &["--size", &format!("{width}x{height}")]);
        assert!(picture.pixels().iter().filter(|&&pixel| pixel != [0; 3]).count() > 200);
        picture.assert_is(|x, y| {
            if x == 0 || y == 0 || x == width - 1 || y == height - 1 { [0; 3] } else { picture.pixel(x, y) }
        });
    }
}

#[test]
fn a_damaged_model_is_an_error_at_its_name_and_never_a_crash() {
    let folder =
        Folder::with(&[("a.frag", &flat(RED)), ("index.obj", "v 0 0 0\nf 1 2 9\n"), ("empty.stl", ""), ("a.fbx", "")]);
    let mut buffer = Vec::new();
    let sound = gltf(&mut buffer);
    for (name, pointer, value) in [
        ("cycle.glb", "/nodes/0/children/0", 0),
        ("long.glb", "/accessors/0/count", 99),
        ("type.glb", "/accessors/0/componentType", 5121),
        ("gone.glb", "/meshes/0/primitives/0/attributes/POSITION", 7),
    ] {
        let mut document = sound.clone();
        *document.pointer_mut(pointer).unwrap() = value.into();
        folder.write(name, glb(&document, &buffer));
    }
    for name in ["missing.obj", "index.obj", "empty.stl", "a.fbx", "cycle.glb", "long.glb", "type.glb", "gone.glb"] {
        folder.assert_refused(&format!("{PROJECT}file = '{name}'"), "a.toml:9:8", &format!("cannot read `{name}`"));
    }

    // Each file, cut short or with one byte changed, at many places.
    let mut projects = Vec::new();
    for (name, bytes) in every_format() {
        for at in (0..bytes.len()).step_by(bytes.len() / 23) {
            let changed = [&bytes[..at], &[bytes[at] ^ [1, 8, 0xff][at % 3]], &bytes[at + 1..]].concat();
            for (way, bytes) in [("cut", &bytes[..at]), ("changed", &changed)] {
                let file = format!("{way}-{at}-{name}");
                folder.write(&file, bytes);
                projects.push(format!("{file}.toml"));
                folder.write(&format!("{file}.toml"), format!("{PROJECT}file = '{file}'"));
            }
        }
    }
    let outcome = folder.run(&std::iter::once("check").chain(projects.iter().map(String::as_str)).collect::<Vec<_>>());
    assert_eq!(
        (outcome.status, outcome.stdout.lines().count()),
        (1, projects.len()),
        "{}",
        outcome.stderr.lines().rev().take(4).collect::<String>()
    );
}
