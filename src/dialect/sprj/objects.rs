//! SHADERed's textures, render textures, images and buffers, and which sampler or block each one feeds.

use serde_json::{Value, json};

use super::xml::{Element, snake};
use super::{Builder, resource_name};
use crate::dialect::hlsl::{is_hlsl, is_vulkan};
use crate::dialect::media::with;
use crate::files;
use crate::glsl::{Global, Stage, words};

const FACES: [&str; 6] = ["right", "left", "top", "bottom", "back", "front"];
const MIN_FILTERS: [&str; 5] =
    ["Nearest", "Nearest_MipmapNearest", "Nearest_MipmapLinear", "Linear_MipmapNearest", "Linear_MipmapLinear"];

pub fn name(object: Element) -> String {
    resource_name(Some(object.text("name")).filter(|name| !name.is_empty()).unwrap_or(object.text("path")))
}

/// `R32G32B32_FLOAT` as `rgba32f`.
fn format(written: &str) -> String {
    let (channels, kind) = written.split_once('_').unwrap_or((written, ""));
    let count = channels.matches(char::is_alphabetic).count();
    let bits = [("32", "32"), ("16", "16"), ("12", "16"), ("10", "16")]
        .into_iter()
        .find_map(|(written, stored)| channels.contains(written).then_some(stored));
    let (bits, ending) = match (kind, bits) {
        ("FLOAT", _) => (bits.unwrap_or("16"), "f"),
        ("UINT", _) => (bits.unwrap_or("8"), "ui"),
        ("INT", _) => (bits.unwrap_or("8"), "i"),
        ("SNORM", _) => ("16", "f"),
        (_, None) => ("8", ""),
        _ => ("16", ""),
    };
    format!("{}{bits}{ending}", ["rgba", "r", "rg"].get(count).unwrap_or(&"rgba"))
}

/// Whether a render texture has three channels that can be blended. It gets a fourth, which must read as 1.
pub fn lacks_alpha(texture: Element) -> bool {
    let written = texture.text("format");
    written.contains('B') && !written.split('_').next().unwrap_or(written).contains('A') && !written.ends_with("INT")
}

impl Builder<'_, '_> {
    fn exists(&mut self, path: &str) -> bool {
        self.input.has_media(&self.out.beside("").join(files::typed_path(path)))
    }

    /// A file, or else this stand-in.
    fn file_or(&mut self, path: &str, source: &str) -> Value {
        match self.exists(path) && !path.to_lowercase().ends_with(".dds") {
            true => json!({ "file": path.replace('\\', "/") }),
            false => self.out.stand_in(
                path,
                &format!("`{path}`"),
                json!({ "source": source }),
                "it is missing, or is a DDS file",
            ),
        }
    }

    pub(super) fn object(&mut self, object: Element) {
        let (name, path) = (name(object), object.text("path"));
        let pair = |key| {
            object
                .text(key)
                .split_once(',')
                .and_then(|(x, y)| Some([x.trim().parse::<f64>().ok()?, y.trim().parse().ok()?]))
        };
        match object.text("type") {
            "texture" if object.flag("keyboard_texture", false) => {
                self.out.set("texture", &name, json!({ "source": "keyboard", "red_only": true }))
            }
            "texture" if object.flag("cube", false) => {
                let faces = FACES.map(|face| object.text(face).replace('\\', "/"));
                let missing = faces.iter().find(|face| !self.exists(face));
                let texture = missing.map_or(json!({ "files": faces }), |face| self.file_or(face, "sky"));
                self.out.set("texture", &name, with(texture, json!({ "kind": "cube" })));
            }
            "texture" => {
                let is_volume = object.flag("is_3d", false);
                let filter = if object.text("mag_filter") == "Linear" { "linear" } else { "crisp" };
                let [wrap, wrap_v] = ["wrap_s", "wrap_t"].map(|key| match object.text(key) {
                    "ClampToEdge" => "clamp",
                    "MirroredRepeat" => "mirror",
                    _ => "repeat",
                });
                let keys = json!({ "filter": filter, "wrap": wrap, "wrap_v": (wrap_v != wrap).then_some(wrap_v), "flip": object.flag("vflip", false).then_some(true), "kind": is_volume.then_some("volume") });
                let texture = self.file_or(path, if is_volume { "noise" } else { "test_card" });
                self.out.set("texture", &name, with(texture, keys));
            }
            "audio" => {
                let sound = self.file_or(path, "beat");
                self.out.set("texture", &name, with(sound, json!({ "red_only": true, "filter": "crisp" })));
            }
            "rendertexture" => {
                let size = pair("fsize").filter(|size| size[0] > 0.0);
                let [width, height] = pair("rsize")
                    .filter(|share| size.is_none() && *share != [1.0; 2])
                    .map_or([None, None], |[x, y]| [Some(format!("width * {x}")), Some(format!("height * {y}"))]);
                if object.text("format").starts_with("SR") {
                    self.out.warn(object.text("format"), format!("`{name}` is sampled as it is stored, not as sRGB"));
                }
                let keep = (!object.flag("clear", true)).then_some(true);
                self.out.set("target", &name, json!({ "format": format(object.text("format")), "size": size, "width": width, "height": height, "wrap": "repeat", "keep": keep }));
            }
            kind @ ("image" | "image3d") => {
                let size = &object.numbers(["width", "height", "depth"], 1.0)[..if kind == "image" { 2 } else { 3 }];
                let format = format(object.text("format"));
                let filter = if format.ends_with('i') { "nearest" } else { "crisp" };
                self.out.set(
                    "target",
                    &name,
                    json!({ "format": format, "size": size, "filter": filter, "wrap": "repeat", "keep": true }),
                );
            }
            "buffer" => {
                let file = Some(format!("buffers/{}.buf", object.text("name"))).filter(|file| self.exists(file));
                let stored =
                    file.as_ref().and_then(|file| self.out.beside(file).metadata().ok()).map_or(0, |file| file.len());
                let bytes = object.text("size").parse().unwrap_or(0).max(stored).max(4);
                self.out.set("buffer", &name, json!({ "bytes": bytes, "file": file, "keep": true }));
            }
            other => self.out.warn(&name, format!("`{name}` is left out, as it is of the type `{other}`")),
        }
    }

    /// The filters of those of a pass's textures that are not shrunk linearly.
    pub(super) fn samplers(&self, uniforms: &Value) -> Value {
        let mut samplers = json!({});
        for object in self.root.child("objects").all("object") {
            let shrunk = object.text("min_filter");
            let is_read = || uniforms.as_object().is_some_and(|all| all.values().any(|value| *value == name(object)));
            if MIN_FILTERS.contains(&shrunk) && !object.flag("cube", false) && is_read() {
                let enlarged = if object.text("mag_filter") == "Linear" { "linear" } else { "nearest" };
                samplers[name(object)] =
                    json!({ "min_filter": snake(&shrunk.replace('_', "")), "mag_filter": enlarged });
            }
        }
        samplers
    }

    /// The objects that are bound to a pass, in order of slot, by the names that its stages have for them.
    pub(super) fn bindings(&mut self, pass: Element, stages: &[Stage], uniforms: &mut Value) {
        let is_compute = pass.text("type") == "compute";
        let mut bound: Vec<_> = self
            .root
            .child("objects")
            .all("object")
            .filter_map(|object| {
                let bind = object.all("bind").find(|bind| bind.text("name") == pass.text("name"))?;
                let stores = object.text("type") == "buffer"
                    || object.text("type").starts_with("image") && bind.flag("uav", is_compute);
                Some((bind.number("slot", 0.0) as usize, stores, name(object)))
            })
            .collect();
        bound.sort_by_key(|(slot, ..)| *slot);
        let [sampled, stored] = [false, true].map(|wanted| {
            bound.iter().filter(|(_, stores, _)| *stores == wanted).map(|(.., name)| name).collect::<Vec<_>>()
        });
        // Only the last stage's samplers are given units. Any other's has the one that it asks for, or 0.
        for (stage, is_last) in stages.iter().rev().zip(std::iter::once(true).chain(std::iter::repeat(false))) {
            let [samplers, stores] = declared(stage);
            let by_order = is_last && !is_hlsl(&stage.sources[0].path) && !is_vulkan(&stage.sources[0].path);
            for (nth, (kind, name, binding)) in samplers.into_iter().enumerate() {
                let fitting = sampled.get(if by_order { nth } else { binding.unwrap_or(nth) }).copied();
                if uniforms.get(&name).is_none() {
                    uniforms[&name] = fitting.cloned().unwrap_or_else(|| self.nothing(&kind)).into();
                }
            }
            for (nth, (_, name, binding)) in stores.into_iter().enumerate() {
                uniforms[&name] = stored.get(binding.unwrap_or(nth)).copied().cloned().into();
            }
        }
    }

    /// What a sampler of this type reads when nothing is bound.
    fn nothing(&mut self, kind: &str) -> String {
        let shape = [("Cube", "cube"), ("3D", "volume")]
            .into_iter()
            .find(|(ending, _)| kind.contains(ending))
            .map_or("2d", |(_, shape)| shape);
        self.out.set("texture", &format!("nothing-{shape}"), json!({ "source": "black", "kind": shape }));
        format!("nothing-{shape}")
    }
}

/// Its samplers, and its images and storage blocks: each one's type, name and binding.
fn declared(stage: &Stage) -> [Vec<(String, String, Option<usize>)>; 2] {
    if !is_hlsl(&stage.sources[0].path) {
        let entry = |global: &Global| (global.type_name().into(), global.name.clone(), global.binding);
        let stores =
            stage.globals().iter().filter(|global| global.is_image() || global.is_storage_block()).map(entry).collect();
        // SHADERed counts samplers in the text, comments and all.
        let statements = stage
            .sources
            .iter()
            .flat_map(|source| source.text.split("uniform").skip(1))
            .map(|rest| words(rest).take(2).collect::<Vec<_>>());
        let samplers = statements.filter(|words| words.len() == 2 && words[0].contains("sampler")).map(|words| {
            (
                words[0].into(),
                words[1].into(),
                stage.globals().iter().find(|global| global.name == words[1]).and_then(|global| global.binding),
            )
        });
        return [samplers.collect(), stores];
    }
    let mut lists: [Vec<_>; 2] = Default::default();
    for statement in stage.text.split([';', '}']) {
        let (declaration, register) = statement.split_once("register").unwrap_or((statement, ""));
        let code = declaration.lines().filter(|line| !line.starts_with('#')).flat_map(words).collect::<Vec<_>>();
        let Some((&kind, &name)) = code.first().zip(code.last()).filter(|_| !declaration.contains(['(', '{'])) else {
            continue;
        };
        let slot = words(register).next().and_then(|slot| slot[1..].parse().ok());
        let stores = kind.starts_with("RW") || kind.ends_with("StructuredBuffer");
        lists[usize::from(stores)]
            .extend((stores || kind.starts_with("Texture")).then(|| (kind.into(), name.into(), slot)));
    }
    lists
}
