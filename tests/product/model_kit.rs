//! What the tests of materials, poses and compressed models share.

use serde_json::{Value, json};

use crate::folder::*;
#[path = "../../examples/paint_presets/glb.rs"]
mod glb;

pub use glb::Glb;

pub const SIDE: u32 = 16;
pub const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// Draws `file` unfitted into the float target `out`, which shows from -2 to 2.
pub fn project(file: &str, mesh_keys: &str, pass_keys: &str) -> String {
    format!(
        "size = [{SIDE}, {SIDE}]\ncamera.main = {{ kind = '2d', zoom = 4 }}\ntarget.out.format = 'rgba32f'\n\
         [mesh.m]\nkind = 'model'\nfit = false\nfile = '{file}'\n{mesh_keys}\n\
         [[pass]]\ndraw = ['m']\nfragment = 'a.frag'\ntarget = 'out'\nclear = [0, 0, 0, 0]\n{pass_keys}\n\
         [[pass]]\nname = 'show'\nfragment = 'show.frag'"
    )
}

pub fn folder() -> Folder {
    Folder::with(&[("show.frag", &flat(RED)), ("a.frag", &shader4("", "vec4(1)"))])
}

/// What [`project`] draws.
pub struct View(pub Vec<[f32; 4]>);

impl View {
    pub fn of(folder: &Folder, project: &str, time: f64) -> Self {
        Self(folder.values(project, "out", &["--time", &time.to_string()]))
    }

    /// With a fragment shader that gives this `vec4`.
    pub fn shaded(folder: &Folder, project: &str, declarations: &str, value: &str) -> Self {
        folder.write("a.frag", shader4(declarations, value));
        Self::of(folder, project, 0.0)
    }

    /// The pixel that holds this point.
    pub fn at(&self, x: f32, y: f32) -> [f32; 4] {
        let [x, y] = [x, y].map(|coordinate| (4.0 * (coordinate + 2.0)) as usize);
        self.0[y * SIDE as usize + x]
    }

    /// The left, bottom, right and top edges of what is drawn.
    pub fn extent(&self) -> [f32; 4] {
        let drawn = || (0..SIDE * SIDE).filter(|&index| self.0[index as usize] != [0.0; 4]);
        let (columns, rows) = (|| drawn().map(|index| index % SIDE), || drawn().map(|index| index / SIDE));
        let edges = [columns().min(), rows().min(), columns().max().map(|x| x + 1), rows().max().map(|y| y + 1)];
        edges.map(|edge| edge.map_or(f32::NAN, |edge| edge as f32 / 4.0 - 2.0))
    }
}

#[track_caller]
pub fn assert_close(actual: [f32; 4], expected: [f32; 4]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002), "{actual:?}, not {expected:?}");
}

/// A primitive: a rectangle about the origin that faces +Z, with uvs that show an image upright.
pub fn rectangle(file: &mut Glb, [right, top]: [f32; 2]) -> Value {
    let attributes = json!({
        "POSITION": file.floats(&CORNERS.map(|[x, y]| [x * right, y * top, 0.0])),
        "NORMAL": file.floats(&[[0.0, 0.0, 1.0f32]; 4]),
        "TEXCOORD_0": file.floats(&CORNERS.map(|[x, y]| [(1.0 + x) / 2.0, (1.0 - y) / 2.0])),
    });
    json!({ "attributes": attributes, "indices": file.indices(&[0, 1, 2, 0, 2, 3]) })
}

/// Adds a mesh of one primitive and `node` for it, as a root of the scene. Returns the node's index.
pub fn show(file: &mut Glb, primitive: Value, mut node: Value) -> usize {
    node["mesh"] = file.add("meshes", json!({ "primitives": [primitive] })).into();
    add_root(file, node)
}

pub fn add_root(file: &mut Glb, node: Value) -> usize {
    let index = file.add("nodes", node);
    let mut roots = file.document["scenes"][0]["nodes"].as_array().cloned().unwrap_or_default();
    roots.push(index.into());
    file.document["scenes"] = json!([{ "nodes": roots }]);
    index
}

/// Adds a texture of an image beside the model, and returns a reference to it.
pub fn texture(file: &mut Glb, uri: &str, sampler: Value) -> Value {
    let texture =
        json!({ "source": file.add("images", json!({ "uri": uri })), "sampler": file.add("samplers", sampler) });
    json!({ "index": file.add("textures", texture) })
}

/// A text FBX file. Object 1 is a square from -0.5 to 0.5, with uvs and a colour set `paint`. Object 2 is its node,
/// `Card`, which has these `properties`.
pub fn fbx(properties: &str, objects: &str, connections: &[&str]) -> String {
    let layer = |kind: &str, name: &str, list: &str| {
        format!(
            "LayerElement{kind}: 0 {{\nName: \"{name}\"\nMappingInformationType: \"ByPolygonVertex\"\n\
             ReferenceInformationType: \"Direct\"\n{list}\n}}"
        )
    };
    let uvs = layer("UV", "map 1", "UV: *8 { a: 0,0,1,0,1,1,0,1 }");
    let colors = layer("Color", "paint", &format!("Colors: *16 {{ a: {} }}", ["0.2,0.4,0.6,1"; 4].join(",")));
    let all = ["\"OO\",2,0", "\"OO\",1,2"].iter().chain(connections);
    let connections: String = all.map(|connection| format!("C: {connection}\n")).collect();
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{\n\
         Geometry: 1, \"Geometry::\", \"Mesh\" {{\nVertices: *12 {{ a: -0.5,-0.5,0,0.5,-0.5,0,0.5,0.5,0,-0.5,0.5,0 }}\n\
         PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}\n{uvs}\n{colors}\n}}\n\
         Model: 2, \"Model::Card\", \"Mesh\" {{\nProperties70: {{\n{properties}\n}}\n}}\n{objects}\n}}\n\
         Connections: {{\n{connections}}}\n"
    )
}
