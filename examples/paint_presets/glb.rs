//! Writes GLB files. Tests and benchmarks make their models with it too.

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Glb {
    pub document: Value,
    pub binary: Vec<u8>,
}

impl Default for Glb {
    fn default() -> Self {
        Self { document: json!({ "asset": { "version": "2.0" }, "buffers": [{}] }), binary: Vec::new() }
    }
}

impl Glb {
    /// Appends to one of the document's lists, and returns the item's index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.document[list].as_array().cloned().unwrap_or_default();
        let index = items.len();
        items.push(item);
        self.document[list] = items.into();
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// `accessor` gives the type and the component type.
    pub fn accessor<T: bytemuck::NoUninit>(&mut self, items: &[T], mut accessor: Value) -> usize {
        accessor["bufferView"] = self.view(bytemuck::cast_slice(items)).into();
        accessor["count"] = items.len().into();
        self.add("accessors", accessor)
    }

    /// `T` is a float, or a vector or a matrix of them.
    pub fn floats<T: bytemuck::NoUninit>(&mut self, items: &[T]) -> usize {
        let count = size_of::<T>() / 4;
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][count.min(5) - 1];
        let numbers: &[f32] = bytemuck::cast_slice(items);
        let [min, max] = [f32::min, f32::max].map(|pick| {
            (0..count).map(|axis| numbers.iter().skip(axis).step_by(count).copied().reduce(pick)).collect::<Vec<_>>()
        });
        self.accessor(items, json!({ "type": kind, "componentType": 5126, "min": min, "max": max }))
    }

    pub fn indices(&mut self, indices: &[u16]) -> usize {
        self.accessor(indices, json!({ "type": "SCALAR", "componentType": 5123 }))
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut file = self.clone();
        file.document["buffers"][0]["byteLength"] = self.binary.len().into();
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = file.document.to_string().into_bytes().into();
        gltf::Glb { header, json, bin: Some(file.binary.into()) }.to_vec().expect("writing to memory")
    }
}
