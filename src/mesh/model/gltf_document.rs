//! Parses a glTF or GLB file into a document that the library can be trusted with.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::files;

/// Extensions that change how geometry or images are stored. Those that only change looks can be passed over.
const UNREADABLE: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_mesh_quantization", "KHR_texture_basisu"];
const UNDERSTOOD: [&str; 3] = ["KHR_texture_transform", "EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"];

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the glTF data is damaged or not version 2 ({error})")
}

/// The document, and a GLB's binary part.
pub fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Result<(gltf::Document, Option<Vec<u8>>), String> {
    let (text, blob) = if bytes.starts_with(b"glTF") {
        // The library subtracts the header's length from this field unchecked.
        bytes
            .get(8..)
            .and_then(|rest| rest.first_chunk())
            .filter(|&&length| u32::from_le_bytes(length) >= 12)
            .ok_or_else(|| damaged("it is cut short"))?;
        let glb = gltf::Glb::from_slice(bytes).map_err(damaged)?;
        (String::from_utf8_lossy(&glb.json).trim_end_matches('\0').to_owned(), glb.bin.map(|bin| bin.into_owned()))
    } else {
        (files::decode(bytes).map_err(damaged)?, None)
    };
    let mut value: Value = serde_json::from_str(&text).map_err(damaged)?;
    drop_unused(&mut value);
    simplify(&mut value, warnings);
    let mut root: gltf::json::Root = serde_json::from_value(value).map_err(damaged)?;
    for name in std::mem::take(&mut root.extensions_required).iter().filter(|name| !UNDERSTOOD.contains(&name.as_str()))
    {
        if UNREADABLE.contains(&name.as_str()) {
            return Err(format!("it needs the extension {name}; export it without compression"));
        }
        warnings.push(format!("drawn without the extension {name}"));
    }
    // The library's own checks index with these before they check them.
    let mut accessors =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if accessors.any(|index| index.value() >= root.accessors.len())
        || root.images.iter().any(|image| image.uri.is_none() && image.buffer_view.is_none())
    {
        return Err("it refers to data that it does not have".into());
    }
    Ok((gltf::Document::from_json(root).map_err(damaged)?, blob))
}

fn items<'a>(parent: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    parent.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn keep_keys(object: &mut Value, keep: impl Fn(&str) -> bool) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, _| keep(key));
    }
}

/// Some exporters write `null` for what is absent, and 3.0 for 3.
fn normalise(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|key, value| !value.is_null() && key != "extras" && key != "name");
            object.values_mut().for_each(normalise);
        }
        Value::Array(list) => list.iter_mut().for_each(normalise),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                *value = json!(whole as i64);
            }
        }
        _ => {}
    }
}

/// Removes what the picture does not depend on. The library refuses a whole file for one value that it does not know.
fn drop_unused(root: &mut Value) {
    if !root.is_object() {
        return;
    }
    normalise(root);
    keep_keys(root, |key| !matches!(key, "animations" | "cameras" | "extensions" | "extensionsUsed"));
    items(root, "nodes").for_each(|node| keep_keys(node, |key| !matches!(key, "camera" | "weights" | "extensions")));
    items(root, "skins").for_each(|skin| *skin = json!({ "joints": [] }));
    items(root, "accessors").for_each(|accessor| keep_keys(accessor, |key| !matches!(key, "min" | "max")));
    for sampler in items(root, "samplers") {
        let is_known = sampler["minFilter"].as_u64().is_some_and(|filter| matches!(filter, 9728 | 9729 | 9984..=9987));
        keep_keys(sampler, |key| is_known || key != "minFilter");
    }
    for view in items(root, "bufferViews") {
        // Zero once meant that the values are packed.
        let is_packed = view["byteStride"] == 0;
        keep_keys(view, |key| key != "target" && !(is_packed && key == "byteStride"));
    }
    for material in items(root, "materials") {
        keep_keys(material, |key| matches!(key, "pbrMetallicRoughness" | "alphaMode" | "alphaCutoff" | "extensions"));
        if let Some(base) = material.get_mut("pbrMetallicRoughness") {
            keep_keys(base, |key| key.starts_with("baseColor"));
        }
    }
    let accessors: Vec<_> = items(root, "accessors").map(|accessor| accessor.clone()).collect();
    let accessor = |index: &Value| accessors.get(index.as_u64()? as usize);
    let mut used = BTreeSet::new();
    for mesh in items(root, "meshes") {
        keep_keys(mesh, |key| key == "primitives");
        if let Some(primitives) = mesh.get_mut("primitives").and_then(Value::as_array_mut) {
            let is_empty = |index: &Value| accessor(index).is_some_and(|accessor| accessor["count"] == 0);
            primitives.retain(|primitive| {
                let positions = &primitive["attributes"]["POSITION"];
                !positions.is_null() && !is_empty(positions) && !is_empty(&primitive["indices"])
            });
        }
        for primitive in items(mesh, "primitives") {
            keep_keys(primitive, |key| key != "targets");
            // Tangents with no sign are made again.
            let has_tangents =
                accessor(&primitive["attributes"]["TANGENT"]).is_some_and(|found| found["type"] == "VEC4");
            keep_keys(&mut primitive["attributes"], |name| {
                let is_uv = name.strip_prefix("TEXCOORD_").is_some_and(|set| set.parse::<u32>().is_ok());
                is_uv || matches!(name, "POSITION" | "NORMAL" | "COLOR_0") || (name == "TANGENT" && has_tangents)
            });
            let attributes = primitive["attributes"].as_object().into_iter().flat_map(|all| all.values());
            used.extend(attributes.chain(primitive.get("indices")).filter_map(Value::as_u64));
        }
    }
    // The others keep their numbers, and become one value that is never read.
    for (index, accessor) in (0..).zip(items(root, "accessors")) {
        if !used.contains(&index) {
            *accessor = json!({ "bufferView": 0, "componentType": 5121, "count": 1, "type": "SCALAR" });
        }
    }
}

/// Fills in what the library insists on, and moves what extensions give to where it looks.
fn simplify(root: &mut Value, warnings: &mut Vec<String>) {
    let mut each = |list: &str, key: &str, default: &dyn Fn(&Value) -> Option<Value>| {
        for item in items(root, list) {
            if let Some((value, object)) = default(item).zip(item.as_object_mut()) {
                object.entry(key).or_insert(value);
            }
        }
    };
    each("scenes", "nodes", &|_| Some(json!([])));
    each("meshes", "primitives", &|_| Some(json!([])));
    // Bounds are worked out from the positions.
    each("accessors", "min", &|_| Some(json!([0, 0, 0])));
    each("accessors", "max", &|_| Some(json!([0, 0, 0])));
    each("images", "mimeType", &|_| Some("image/png".into()));
    each("textures", "source", &|texture| texture.pointer("/extensions/EXT_texture_webp/source").cloned());
    each("materials", "pbrMetallicRoughness", &|material| {
        let old = material.pointer("/extensions/KHR_materials_pbrSpecularGlossiness")?;
        let keys = [("diffuseFactor", "baseColorFactor"), ("diffuseTexture", "baseColorTexture")];
        Some(keys.into_iter().filter_map(|(from, to)| Some((to, old.get(from)?.clone()))).collect())
    });
    // A texture in a format that only an extension knows has no image. That matters only if it is a base colour.
    let image_count = items(root, "images").count();
    let lacking: Vec<_> = items(root, "textures").map(|texture| texture.get("source").is_none()).collect();
    for base in items(root, "materials").filter_map(|material| material.get_mut("pbrMetallicRoughness")) {
        let index = base["baseColorTexture"]["index"].as_u64();
        if index.is_some_and(|index| lacking.get(index as usize) == Some(&true)) {
            keep_keys(base, |key| key != "baseColorTexture");
            warnings.push("drawn without a texture that has no PNG, JPEG or WebP image".into());
        }
    }
    if lacking.contains(&true) {
        let images = items(root, "images").map(Value::take).chain([json!({ "uri": "" })]).collect();
        root["images"] = images;
        let textures = items(root, "textures").filter(|texture| texture.get("source").is_none());
        textures.for_each(|texture| *texture = json!({ "source": image_count }));
    }
}
