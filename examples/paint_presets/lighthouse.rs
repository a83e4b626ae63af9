//! A GLB of turned shapes in a tree of nodes. It has no normals: the loader makes them.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::glb::Glb;

impl Glb {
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
        let attributes = json!({ "POSITION": self.floats(&positions), "TEXCOORD_0": self.floats(&uvs) });
        let material = self.add("materials", json!({ "pbrMetallicRoughness": material }));
        let primitive = json!({ "attributes": attributes, "indices": self.indices(&indices), "material": material });
        self.add("meshes", json!({ "primitives": [primitive] }))
    }
}

pub fn glb(tower_png: &[u8]) -> Vec<u8> {
    let mut file = Glb::default();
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
    file.document["nodes"] = nodes;
    file.add("scenes", json!({ "nodes": [0, 1, 2, 3] }));
    file.add("images", json!({ "bufferView": image, "mimeType": "image/png" }));
    file.add("textures", json!({ "source": 0 }));
    file.bytes()
}
