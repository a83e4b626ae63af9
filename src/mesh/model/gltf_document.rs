//! Parses a glTF or GLB file into a document that the library can be trusted with.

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
    simplify(&mut value);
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

/// Fills in what the library insists on, and moves what extensions give to where it looks.
fn simplify(root: &mut Value) {
    let mut each = |list: &str, key: &str, default: &dyn Fn(&Value) -> Option<Value>| {
        for item in root.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some((value, object)) = default(item).zip(item.as_object_mut()) {
                object.entry(key).or_insert(value);
            }
        }
    };
    each("scenes", "nodes", &|_| Some(json!([])));
    each("images", "mimeType", &|_| Some("image/png".into()));
    each("textures", "source", &|texture| texture.pointer("/extensions/EXT_texture_webp/source").cloned());
    each("materials", "pbrMetallicRoughness", &|material| {
        let old = material.pointer("/extensions/KHR_materials_pbrSpecularGlossiness")?;
        let keys = [("diffuseFactor", "baseColorFactor"), ("diffuseTexture", "baseColorTexture")];
        Some(keys.into_iter().filter_map(|(from, to)| Some((to, old.get(from)?.clone()))).collect())
    });
}
