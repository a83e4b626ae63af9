//! A glTF file's JSON and buffers.
//!
//! The JSON is read where it is used, and not through the `gltf` crate's types. Those refuse a whole file for one
//! unused value that they do not know, and cannot read compressed or quantised data.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use base64::Engine;
use serde_json::Value;

use super::meshopt;
use crate::budget::Budget;
use crate::files;
use crate::mesh::model::Beside;

const UNDERSTOOD: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

pub struct Document<'a> {
    pub root: Value,
    /// One that cannot be read matters only if it is used.
    buffers: Vec<Result<Cow<'a, [u8]>, String>>,
    /// For each buffer view, what it holds if it is compressed.
    decompressed: Vec<OnceCell<Result<Vec<u8>, String>>>,
    /// A small file can describe much data.
    budget: Cell<Budget>,
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the glTF data is damaged or not version 2 ({error})")
}

/// Some exporters write 3.0 for 3.
pub fn integer(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| (0.0..1e15).contains(number) && number.fract() == 0.0).map(|number| number as usize)
}

pub fn float(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

pub fn floats<const N: usize>(value: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|index| float(&value[index], default[index]))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Something with no name goes by its number.
pub fn name_of(object: &Value, index: usize) -> String {
    object["name"].as_str().filter(|name| !name.is_empty()).map_or_else(|| index.to_string(), String::from)
}

pub fn fetch(uri: &str, beside: &mut Beside) -> Result<Vec<u8>, String> {
    match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD_NO_PAD
            .decode(data.trim_end_matches('='))
            .map_err(|error| format!("data inside it is damaged ({error})")),
        None => beside.read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], beside: &mut Beside) -> Result<Self, String> {
        let (text, mut blob) = if bytes.starts_with(b"glTF") {
            // The library subtracts the header's length from this field unchecked.
            bytes
                .get(8..)
                .and_then(|rest| rest.first_chunk())
                .filter(|&&length| u32::from_le_bytes(length) >= 12)
                .ok_or_else(|| damaged("it is cut short"))?;
            let glb = ::gltf::Glb::from_slice(bytes).map_err(damaged)?;
            (String::from_utf8_lossy(&glb.json).trim_end_matches('\0').to_owned(), glb.bin)
        } else {
            (files::decode(bytes).map_err(damaged)?, None)
        };
        let root: Value = serde_json::from_str(&text).map_err(damaged)?;
        if root["asset"].is_null() || root["meshes"].is_object() {
            return Err(damaged("it lacks `asset`, or `meshes` is not a list"));
        }
        let required = items(&root["extensionsRequired"]).iter().filter_map(Value::as_str);
        let unknown = required.filter(|name| !UNDERSTOOD.contains(name));
        beside.warnings.extend(unknown.map(|name| format!("drawn without the extension {name}")));

        let mut buffers = Vec::new();
        for buffer in items(&root["buffers"]) {
            buffers.push(match buffer["uri"].as_str() {
                _ if meshopt::extension(buffer).is_some_and(|own| own["fallback"] == true) => {
                    Err("a buffer view that is not compressed lies in a fallback buffer".into())
                }
                Some(uri) => fetch(uri, beside).map(Cow::Owned),
                None => blob.take().ok_or("its binary part is missing".into()),
            });
        }
        let decompressed = vec![OnceCell::new(); items(&root["bufferViews"]).len()];
        Ok(Self { root, buffers, decompressed, budget: Cell::default() })
    }

    /// The item of a top-level list that `reference` names, with its index.
    pub fn get(&self, list: &str, reference: &Value) -> Result<(usize, &Value), String> {
        let found = integer(reference).and_then(|index| Some((index, self.root[list].get(index)?)));
        found.ok_or_else(|| format!("it refers to item {reference} of `{list}`, which it does not have"))
    }

    pub fn declares(&self, extension: &str) -> bool {
        let mut all = items(&self.root["extensionsUsed"]).iter().chain(items(&self.root["extensionsRequired"]));
        all.any(|name| name == extension)
    }

    /// Call before decoding this many bytes.
    pub fn spend(&self, bytes: usize) -> Result<(), String> {
        let mut budget = self.budget.get();
        budget.spend(bytes as u64)?;
        self.budget.set(budget);
        Ok(())
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, reference: &Value) -> Result<(&[u8], Option<usize>), String> {
        let (index, view) = self.get("bufferViews", reference)?;
        let stored = |range: &Value| -> Result<&[u8], String> {
            let buffer = self.buffers[self.get("buffers", &range["buffer"])?.0].as_ref()?;
            let rest = buffer.get(integer(&range["byteOffset"]).unwrap_or(0)..);
            let bytes = rest.zip(integer(&range["byteLength"])).and_then(|(rest, length)| rest.get(..length));
            bytes.ok_or_else(|| format!("buffer view {index} reaches past its buffer"))
        };
        let bytes = match meshopt::extension(view) {
            Some(compression) => {
                let decode = || {
                    meshopt::decode(stored(compression)?, compression, |bytes| self.spend(bytes))
                        .map_err(|cause| format!("buffer view {index}: {cause}"))
                };
                self.decompressed[index].get_or_init(decode).as_ref()?.as_slice()
            }
            None => stored(view)?,
        };
        // Zero once meant that the values are packed.
        Ok((bytes, integer(&view["byteStride"]).filter(|&stride| stride > 0)))
    }
}
