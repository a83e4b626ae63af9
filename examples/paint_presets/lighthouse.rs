//! A GLB of turned shapes in a tree of nodes. It has no normals: the loader makes them.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

#[derive(Default)]
struct File {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
    materials: Vec<Value>,
}

impl File {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: bytemuck::NoUninit>(&mut self, items: &[T], mut accessor: Value) -> usize {
        (accessor["bufferView"], accessor["count"]) =
            (self.view(bytemuck::cast_slice(items)).into(), items.len().into());
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// Turns a profile of radii and heights, bottom first, about Y. Returns the mesh's index.
    fn lathe(&mut self, profile: &[[f32; 2]], sides: u16, material: Value) -> usize {
        let (mut positions, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for (ring, &[radius, height]) in (0..).zip(profile) {
            for side in 0..=sides {
                let (u, first) = (f32::from(side) / f32::from(sides), ring * (sides + 1) + side);
                let around = -radius * Vec2::from_angle(u * std::f32::consts::TAU);
                positions.push(Vec3::new(around.y, height, around.x));
                uvs.push(Vec2::new(u, 1.0 - f32::from(ring) / (profile.len() - 1) as f32));
                if side < sides && usize::from(ring) + 1 < profile.len() {
                    indices.extend([0, 1, sides + 2, sides + 2, sides + 1, 0].map(|step| first + step));
                }
            }
        }
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick));
        let attributes = json!({
            "POSITION": self.accessor(&positions, json!({ "type": "VEC3", "componentType": 5126, "min": min, "max": max })),
            "TEXCOORD_0": self.accessor(&uvs, json!({ "type": "VEC2", "componentType": 5126 })),
        });
        let indices = self.accessor(&indices, json!({ "type": "SCALAR", "componentType": 5123 }));
        self.materials.push(json!({ "pbrMetallicRoughness": material }));
        self.meshes.push(
            json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": self.meshes.len() }] }),
        );
        self.meshes.len() - 1
    }
}

pub fn glb(tower_png: &[u8]) -> Vec<u8> {
    let mut file = File::default();
    let plain = |[r, g, b]: [f32; 3]| json!({ "baseColorFactor": [r, g, b, 1] });
    let wall: Vec<_> = (0..=10).map(|ring| ring as f32 / 10.0).map(|t| [0.95 - 0.37 * t, 4.0 * t]).collect();
    let rock = file.lathe(&[[0.0, 0.0], [1.0, 0.0], [0.92, 0.45], [0.7, 0.85], [0.0, 1.0]], 7, plain([0.2, 0.2, 0.23]));
    let tower = file.lathe(&wall, 32, json!({ "baseColorTexture": { "index": 0 } }));
    let gallery = file.lathe(
        &[[0.58, -0.2], [0.9, 0.0], [0.9, 0.28], [0.84, 0.28], [0.84, 0.06], [0.0, 0.06]],
        16,
        plain([0.04, 0.05, 0.09]),
    );
    let lamp = file.lathe(&[[0.44, 0.0], [0.44, 0.85]], 8, plain([1.0, 0.75, 0.15]));
    let roof =
        file.lathe(&[[0.0, 0.0], [0.66, 0.0], [0.08, 0.55], [0.11, 0.66], [0.0, 0.8]], 8, plain([0.6, 0.06, 0.04]));
    let hut = file.lathe(&[[0.62, 0.0], [0.62, 0.75]], 4, plain([0.88, 0.85, 0.76]));
    let nodes = json!([
        { "mesh": rock, "scale": [2.3, 0.7, 2.0] },
        { "mesh": rock, "translation": [-1.9, 0, 1.1], "scale": [0.7, 0.55, 0.6] },
        { "mesh": rock, "translation": [1.3, 0, 1.9], "scale": [0.45, 0.3, 0.5] },
        { "mesh": tower, "translation": [-0.35, 0.6, 0], "children": [4, 7] },
        { "mesh": gallery, "translation": [0, 4, 0], "children": [5] },
        { "mesh": lamp, "children": [6] },
        { "mesh": roof, "translation": [0, 0.85, 0] },
        { "mesh": hut, "translation": [1.25, -0.05, 0], "rotation": [0, 0.382_683, 0, 0.923_880], "children": [8] },
        { "mesh": roof, "translation": [0, 0.75, 0], "scale": [1.1, 0.7, 1.1] },
    ]);
    let image = file.view(tower_png);
    let document = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0, 1, 2, 3] }],
        "nodes": nodes,
        "meshes": file.meshes,
        "materials": file.materials,
        "textures": [{ "source": 0 }],
        "images": [{ "bufferView": image, "mimeType": "image/png" }],
        "accessors": file.accessors,
        "bufferViews": file.views,
        "buffers": [{ "byteLength": file.binary.len() }],
    });
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(file.binary.into()) }
        .to_vec()
        .expect("writing to memory")
}
