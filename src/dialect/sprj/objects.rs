//! SHADERed's textures, render textures, images and buffers, and which sampler or block each one feeds.

use std::collections::BTreeMap;

use super::xml::Element;
use super::{Translator, resource_name};
use crate::dialect::hlsl::{is_hlsl, is_vulkan};
use crate::dialect::tables::key;
use crate::files;
use crate::glsl::{Global, Stage, words};
use crate::project::{
    Buffer, Dimension, Filter, Location, MagFilter, MinFilter, Numbers, Sampler, Spanned, TargetTable, TextureSource,
    TextureTable, UniformsTable, Wrap,
};

const FACES: [&str; 6] = ["right", "left", "top", "bottom", "back", "front"];

pub fn name(object: Element) -> Spanned<String> {
    resource_name(object.spanned(if object.text("name").is_empty() { "path" } else { "name" }))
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

impl Translator<'_, '_> {
    fn exists(&mut self, path: &str) -> bool {
        self.input.has_media(&self.out.beside("").join(files::typed_path(path)))
    }

    /// A file, or else this placeholder.
    fn file_or(&mut self, element: Element, attribute: &str, source: TextureSource) -> TextureTable {
        let path = element.text(attribute);
        if self.exists(path) {
            return TextureTable::of_file(element.path(attribute));
        }
        let cure = "there is no such file";
        self.out.placeholder(&element.location_of(attribute), &format!("`{path}`"), source, cure)
    }

    pub(super) fn object(&mut self, object: Element) {
        let name = name(object);
        match object.text("type") {
            "texture" => {
                let texture = self.texture(object);
                self.out.set_texture(name, texture);
            }
            "audio" => {
                let sound = self.file_or(object, "path", TextureSource::Beat);
                self.out.set_texture(name, TextureTable { red_only: true, filter: Some(Filter::Crisp), ..sound });
            }
            "rendertexture" => {
                if object.text("format").starts_with("SR") {
                    let message = format!("`{name}` is sampled as it is stored, not as sRGB");
                    self.out.warn(&object.location_of("format"), message);
                }
                self.out.set_target(name, render_texture(object));
            }
            "image" => self.out.set_target(name, image(object, 2)),
            "image3d" => self.out.set_target(name, image(object, 3)),
            "buffer" => {
                let buffer = self.buffer(object);
                self.out.project.buffer.insert(name, buffer);
            }
            other => {
                let message = format!("`{name}` is left out, as it is of the type `{other}`");
                self.out.warn(&object.location_of("type"), message);
            }
        }
    }

    fn texture(&mut self, object: Element) -> TextureTable {
        if object.flag("keyboard_texture", false) {
            return TextureTable {
                red_only: true,
                ..TextureTable::of_source(&object.location(), TextureSource::Keyboard)
            };
        }
        if object.flag("cube", false) {
            let texture = match FACES.into_iter().find(|face| !self.exists(object.text(face))) {
                Some(missing) => self.file_or(object, missing, TextureSource::Sky),
                None => TextureTable {
                    // SHADERed turns every DDS image over, and leaves other faces as they are.
                    flip: FACES.iter().all(|face| object.text(face).ends_with(".dds")),
                    ..TextureTable::of_files(&object.location(), FACES.map(|face| object.path(face)).into())
                },
            };
            return TextureTable { kind: key(Dimension::Cube), ..texture };
        }
        let is_volume = object.flag("is_3d", false);
        let [wrap, wrap_v] = ["wrap_s", "wrap_t"].map(|axis| match object.text(axis) {
            "ClampToEdge" => Wrap::Clamp,
            "MirroredRepeat" => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        TextureTable {
            filter: Some(if object.text("mag_filter") == "Linear" { Filter::Linear } else { Filter::Crisp }),
            wrap: Some(wrap),
            wrap_v: (wrap_v != wrap).then_some(wrap_v),
            flip: object.flag("vflip", false),
            kind: if is_volume { key(Dimension::Volume) } else { None },
            ..self.file_or(object, "path", if is_volume { TextureSource::Noise } else { TextureSource::TestCard })
        }
    }

    fn buffer(&mut self, object: Element) -> Buffer {
        let mut buffer = Buffer { keep: true, ..Buffer::default() };
        let mut bytes = object.text("size").parse::<u64>().unwrap_or(0).max(4);
        let file = format!("buffers/{}.buf", object.text("name"));
        if self.exists(&file) {
            bytes = bytes.max(self.out.beside(&file).metadata().map_or(0, |stored| stored.len()));
            buffer.file = object.location_of("name").key(file);
        }
        buffer.bytes = object.location_of("size").key(u32::try_from(bytes).unwrap_or(u32::MAX));
        buffer
    }

    /// The filters of those of a pass's textures that are not shrunk linearly.
    pub(super) fn samplers(&self, uniforms: &UniformsTable) -> BTreeMap<Spanned<String>, Sampler> {
        let mut samplers = BTreeMap::new();
        for object in self.root.child("objects").all("object") {
            let min_filter = match object.text("min_filter") {
                "Nearest" => MinFilter::Nearest,
                "Nearest_MipmapNearest" => MinFilter::NearestMipmapNearest,
                "Nearest_MipmapLinear" => MinFilter::NearestMipmapLinear,
                "Linear_MipmapNearest" => MinFilter::LinearMipmapNearest,
                "Linear_MipmapLinear" => MinFilter::LinearMipmapLinear,
                _ => continue,
            };
            let name = name(object).into_inner();
            if object.flag("cube", false) || !uniforms.values().any(|value| value.name() == Some(&name)) {
                continue;
            }
            let mag_filter = if object.text("mag_filter") == "Linear" { MagFilter::Linear } else { MagFilter::Nearest };
            let sampler = Sampler { min_filter: Some(min_filter), mag_filter: Some(mag_filter), ..Sampler::default() };
            samplers.insert(object.location_of("min_filter").with(name), sampler);
        }
        samplers
    }

    /// The objects that are bound to a pass, in order of slot, by the names that its stages have for them.
    pub(super) fn bindings(&mut self, pass: Element, stages: &[Stage], uniforms: &mut UniformsTable) {
        let is_compute = pass.text("type") == "compute";
        let mut bound: Vec<_> = self
            .root
            .child("objects")
            .all("object")
            .filter_map(|object| {
                let bind = object.all("bind").find(|bind| bind.text("name") == pass.text("name"))?;
                let stores = object.text("type") == "buffer"
                    || object.text("type").starts_with("image") && bind.flag("uav", is_compute);
                Some((bind.number("slot", 0.0) as usize, stores, bind.location().with(name(object).into_inner())))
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
                if uniforms.contains_key(&*name) {
                    continue;
                }
                match fitting {
                    Some(object) => uniforms.insert(object.location().with(name), object.as_str().into()),
                    None => uniforms.insert(pass.location().with(name), self.nothing(&kind).into()),
                };
            }
            for (nth, (_, name, binding)) in stores.into_iter().enumerate() {
                uniforms.remove(&*name);
                if let Some(object) = stored.get(binding.unwrap_or(nth)) {
                    uniforms.insert(object.location().with(name), object.as_str().into());
                }
            }
        }
    }

    /// What a sampler of this type reads when nothing is bound.
    fn nothing(&mut self, kind: &str) -> &'static str {
        let (name, dimension) = if kind.contains("Cube") {
            ("nothing-cube", Dimension::Cube)
        } else if kind.contains("3D") {
            ("nothing-volume", Dimension::Volume)
        } else {
            ("nothing-2d", Dimension::Flat)
        };
        let black = TextureTable::of_source(&Location::Generated, TextureSource::Black);
        self.out.set_texture(name, TextureTable { kind: key(dimension), ..black });
        name
    }
}

/// It has a size in pixels, `fsize`, or a share of the window's, `rsize`.
fn render_texture(object: Element) -> TargetTable {
    let pair = |name| {
        let (x, y) = object.text(name).split_once(',')?;
        Some([x.trim().parse::<f64>().ok()?, y.trim().parse().ok()?])
    };
    let mut target = TargetTable {
        format: object.location_of("format").key(format(object.text("format"))),
        wrap: Some(Wrap::Repeat),
        keep: (!object.flag("clear", true)).then_some(true),
        ..TargetTable::default()
    };
    if let Some(size) = pair("fsize").filter(|size| size[0] > 0.0) {
        target.size = object.location_of("fsize").key(size);
    } else if let Some([x, y]) = pair("rsize").filter(|share| *share != [1.0; 2]) {
        target.width = object.location_of("rsize").key(format!("width * {x}"));
        target.height = object.location_of("rsize").key(format!("height * {y}"));
    }
    target
}

fn image(object: Element, dimensions: usize) -> TargetTable {
    let size = object.numbers(["width", "height", "depth"], 1.0).map(f64::from);
    let format = format(object.text("format"));
    TargetTable {
        filter: key(if format.ends_with('i') { Filter::Nearest } else { Filter::Crisp }),
        format: object.location_of("format").key(format),
        size: object.location_of("width").key(Numbers(size[..dimensions].into())),
        wrap: Some(Wrap::Repeat),
        keep: Some(true),
        ..TargetTable::default()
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
        let Some((&kind, &name)) = code.first().zip(code.last()) else { continue };
        if declaration.contains(['(', '{']) {
            continue;
        }
        let slot = words(register).next().and_then(|slot| slot[1..].parse().ok());
        let stores = kind.starts_with("RW") || kind.ends_with("StructuredBuffer");
        if stores || kind.starts_with("Texture") {
            lists[usize::from(stores)].push((kind.into(), name.into(), slot));
        }
    }
    lists
}
