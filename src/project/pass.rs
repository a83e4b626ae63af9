//! `[[pass]]`.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec3, Vec4};
use schemars::JsonSchema;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::read::ProjectFile;
use super::uniforms::{Numbers, UniformsTable};
use super::{
    Blend, BlendValue, Comparison, Cull, Define, Key, MAIN_CAMERA, Origin, Sampler, Spanned, Stencil, StencilTable,
    Uniforms,
};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{self, Reader};

const MAX_REPEAT: u32 = 100_000;

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum StageKind {
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    Fragment,
    Compute,
}

impl StageKind {
    /// The ending that glslang knows it by.
    pub fn extension(self) -> &'static str {
        ["vert", "tesc", "tese", "geom", "frag", "comp"][self as usize]
    }

    /// Its key in a pass.
    pub fn name(self) -> &'static str {
        ["vertex", "tess_control", "tess_eval", "geometry", "fragment", "compute"][self as usize]
    }
}

/// A stage or a state that is left out is the default of each mesh that is drawn.
#[derive(Debug)]
pub struct Pass {
    pub name: String,
    pub place: Span,
    pub stages: BTreeMap<StageKind, Arc<Source>>,
    /// The function at which an HLSL stage starts, by the stage's key, if that is not `main`.
    pub entries: BTreeMap<String, String>,
    /// Each as it follows `#define`.
    pub defines: Vec<(String, Span)>,
    /// The names among `defines` that were given as `false`.
    pub false_defines: Vec<String>,
    /// Meshes. `None` for one full-screen triangle.
    pub draw: Option<Vec<String>>,
    /// Of the models among them, only the parts with these materials, and under these nodes.
    pub materials: Key<Names>,
    pub nodes: Key<Names>,
    /// Empty for the screen.
    pub targets: Vec<String>,
    pub camera: Option<String>,
    pub uniforms: Uniforms,
    /// By the name of a sampler, or of what it reads.
    pub samplers: BTreeMap<String, Spanned<Sampler>>,
    pub repeat: Option<u32>,
    pub once: bool,
    pub groups: Option<Spanned<Groups>>,
    /// Vertices in a patch.
    pub patch: Option<u32>,
    pub clear: Option<Vec4>,
    pub blend: Option<Blend>,
    pub depth: Option<bool>,
    pub depth_func: Option<Comparison>,
    pub depth_write: Option<bool>,
    pub depth_clamp: bool,
    pub color_write: bool,
    pub stencil: Option<[Stencil; 2]>,
    pub cull: Option<Cull>,
    pub wireframe: bool,
}

#[derive(Clone, Debug)]
pub enum Groups {
    Count(UVec3),
    /// Enough to cover this target, or as many as this buffer says.
    Of(String),
}

impl Pass {
    pub fn has(&self, stage: StageKind) -> bool {
        self.stages.contains_key(&stage)
    }

    /// The fragment stage is read first, since the others may take its version.
    pub fn reading_order(&self) -> Vec<StageKind> {
        let mut kinds: Vec<_> = self.stages.keys().copied().collect();
        kinds.sort_by_key(|&kind| kind != StageKind::Fragment);
        kinds
    }
}

/// One name, or a list of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Names(pub Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Names {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a name, or a list of names")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self, E> {
        Ok(Self(vec![name.into()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Self)
    }
}

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [name] => name.serialize(serializer),
            names => names.serialize(serializer),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a pass")]
pub struct PassTable {
    pub name: Key<String>,
    pub fragment: Key<String>,
    pub vertex: Key<String>,
    pub geometry: Key<String>,
    pub tess_control: Key<String>,
    pub tess_eval: Key<String>,
    pub compute: Key<String>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub defines: BTreeMap<Spanned<String>, toml::Value>,
    /// The function at which each HLSL stage starts.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub entry: BTreeMap<Spanned<String>, Spanned<String>>,
    /// Meshes. Left out, one full-screen triangle.
    pub draw: Key<Vec<Spanned<String>>>,
    /// Draws only the parts of models that have one of these materials.
    pub materials: Key<Names>,
    /// Draws only these nodes of models, with their descendants.
    pub nodes: Key<Names>,
    /// One or several. Left out, the screen.
    pub target: Key<Names>,
    pub camera: Key<String>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub uniforms: UniformsTable,
    /// How this pass samples a texture, by the sampler's name.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub samplers: BTreeMap<Spanned<String>, Sampler>,
    /// How many times it runs in a frame.
    pub repeat: Key<u32>,
    /// Whether it runs only at the start.
    pub once: Key<bool>,
    /// A compute pass's work groups: `[x, y, z]`, a target to cover, or a buffer that holds them.
    #[schemars(with = "Option<serde_json::Value>")]
    pub groups: Key<toml::Value>,
    /// Vertices in a patch.
    pub patch: Key<u32>,
    /// A colour to fill with first. Depth and stencil are reset too.
    pub clear: Key<Numbers>,
    pub blend: Key<BlendValue>,
    pub depth: Key<bool>,
    pub depth_func: Key<Comparison>,
    pub depth_write: Key<bool>,
    pub depth_clamp: Key<bool>,
    pub color_write: Key<bool>,
    pub stencil: Key<StencilTable>,
    pub stencil_back: Key<StencilTable>,
    pub cull: Key<Cull>,
    pub wireframe: Key<bool>,
}

impl PassTable {
    /// Its fragment or compute shader's name, else its first mesh's.
    pub fn default_name(&self) -> Option<String> {
        let shader = self.fragment.as_ref().or(self.compute.as_ref());
        let shader = shader.map(|name| files::stem(&files::typed_path(name.get_ref())));
        let mesh = |meshes: &Spanned<Vec<Spanned<String>>>| {
            meshes.get_ref().first().map_or("pass".into(), |mesh| mesh.get_ref().clone())
        };
        shader.or_else(|| self.draw.as_ref().map(mesh))
    }

    pub(super) fn resolve(
        &self,
        (name, place): (String, Span),
        file: &ProjectFile,
        origin: &Origin,
        reader: &mut Reader,
    ) -> Result<Pass, Diagnostic> {
        use super::given;
        self.check_keys(origin)?;
        let mut stages = BTreeMap::new();
        for (kind, name) in [
            (StageKind::Fragment, &self.fragment),
            (StageKind::Vertex, &self.vertex),
            (StageKind::TessControl, &self.tess_control),
            (StageKind::TessEval, &self.tess_eval),
            (StageKind::Geometry, &self.geometry),
            (StageKind::Compute, &self.compute),
        ] {
            let Some(name) = name else { continue };
            stages.insert(kind, reader.find(&[origin.path(name)?]).map_err(|error| origin.unreadable(name, error))?);
        }
        let camera = |name: &Spanned<String>| {
            if name.get_ref() == MAIN_CAMERA {
                Ok(MAIN_CAMERA.into())
            } else {
                origin.known(name, "camera", &file.camera)
            }
        };
        let meshes = |names: &Spanned<Vec<_>>| {
            names.get_ref().iter().map(|name| origin.known(name, "mesh", &file.mesh)).collect()
        };
        let sampler = |(name, sampler): (&Spanned<String>, &Sampler)| {
            (name.get_ref().clone(), Spanned::new(name.location(), *sampler))
        };
        let entry = |(stage, function): (&Spanned<String>, &Spanned<String>)| {
            if !stages.keys().any(|kind| kind.name() == stage.get_ref()) {
                return Err(origin.error(stage, format!("this pass has no `{stage}` stage")));
            }
            if !is_identifier(function.get_ref()) {
                return Err(origin.error(function, "expected the name of a function"));
            }
            Ok((stage.get_ref().clone(), function.get_ref().clone()))
        };
        let entries = self.entry.iter().map(entry).collect::<Result<_, _>>()?;
        let front = given(&self.stencil).map(StencilTable::resolve);
        let back = given(&self.stencil_back).map(StencilTable::resolve);
        let mut pass = Pass {
            name,
            place,
            stages,
            entries,
            defines: Vec::new(),
            false_defines: Vec::new(),
            draw: self.draw.as_ref().map(meshes).transpose()?,
            materials: self.materials.clone(),
            nodes: self.nodes.clone(),
            targets: self.targets(file, origin)?,
            camera: self.camera.as_ref().map(camera).transpose()?,
            uniforms: Uniforms::of_table(&self.uniforms, origin),
            samplers: self.samplers.iter().map(sampler).collect(),
            repeat: origin.within(&self.repeat, 1, MAX_REPEAT)?,
            once: given(&self.once).unwrap_or(false),
            groups: self.groups.as_ref().map(|key| groups(key, file, origin)).transpose()?,
            patch: origin.within(&self.patch, 1, 32)?,
            clear: origin.color(&self.clear)?,
            blend: self.blend.as_ref().map(|blend| blend.get_ref().resolve()),
            depth: given(&self.depth),
            depth_func: given(&self.depth_func),
            depth_write: given(&self.depth_write),
            depth_clamp: given(&self.depth_clamp).unwrap_or(false),
            color_write: given(&self.color_write).unwrap_or(true),
            stencil: front.or(back).map(|either| [front.unwrap_or_default(), back.unwrap_or(either)]),
            cull: given(&self.cull),
            wireframe: given(&self.wireframe).unwrap_or(false),
        };
        for (name, value) in &self.defines {
            let define = Define::new(name.get_ref(), value.clone()).map_err(|cause| origin.error(name, cause))?;
            pass.add_define(&define, origin.span(name));
        }
        Ok(pass)
    }

    fn check_keys(&self, origin: &Origin) -> Result<(), Diagnostic> {
        macro_rules! first_of {
            ($($key:ident),+) => {
                None$(.or(self.$key.as_ref().map(|key| (stringify!($key), key.location()))))+
            };
        }
        let drawing = first_of!(fragment, vertex, geometry, tess_control, tess_eval, draw, patch, clear, blend).or(
            first_of!(depth, depth_func, depth_write, depth_clamp, color_write, stencil, stencil_back, cull, wireframe),
        );
        let compute = self.compute.is_some();
        let on_screen = !compute && self.target.is_none();
        let faults = [
            (drawing, compute, "is for a pass that draws, and this one has `compute`"),
            (
                first_of!(target),
                compute,
                "is for a pass that draws; a compute shader writes a target as an `image2D` of the same name",
            ),
            (first_of!(materials, nodes), self.draw.is_none(), "is for a pass that has a model in its `draw`"),
            (first_of!(groups), !compute, "is for a pass with `compute`"),
            (first_of!(tess_control, patch), self.tess_eval.is_none(), "needs a `tess_eval` stage beside it"),
            (
                first_of!(once),
                on_screen && super::given(&self.once) == Some(true),
                "needs a `target`, as the screen starts each frame black",
            ),
        ];
        for (key, is_wrong, fault) in faults {
            if is_wrong && let Some((key, location)) = key {
                return Err(origin.error(&location.with(()), format!("`{key}` {fault}")));
            }
        }
        Ok(())
    }

    /// They must all be drawn into at once.
    fn targets(&self, file: &ProjectFile, origin: &Origin) -> Result<Vec<String>, Diagnostic> {
        let Some(key) = &self.target else { return Ok(Vec::new()) };
        let mut earlier = Vec::<(&String, super::Target)>::new();
        for name in &key.get_ref().0 {
            let placed = Spanned::new(key.location(), name.clone());
            if file.texture.contains_key(&placed) {
                return Err(
                    origin.error(key, format!("`{name}` is a texture; to draw into it, make it `[target.{name}]`"))
                );
            }
            origin.known(&placed, "target", &file.target)?;
            let target = file.target[&placed].resolve(&placed, origin)?;
            for (other_name, other) in &earlier {
                let fault = match () {
                    () if *other_name == name => format!("`{name}` is listed twice"),
                    () if target.format.is_depth() && other.format.is_depth() => {
                        format!("`{other_name}` and `{name}` both hold depth, and a pass has one depth buffer")
                    }
                    () if (other.dimension, &other.extent) != (target.dimension, &target.extent) => format!(
                        "`{other_name}` is {} of {}, and `{name}` is {} of {}; give them the same `size` or `scale`",
                        other.dimension.noun(),
                        other.extent,
                        target.dimension.noun(),
                        target.extent
                    ),
                    () if other.samples != target.samples => {
                        format!("give `{other_name}` and `{name}` the same number of `samples`")
                    }
                    () => continue,
                };
                return Err(origin.error(key, fault));
            }
            earlier.push((name, target));
        }
        if earlier.is_empty() {
            return Err(origin.error(key, "name a target, or leave this out to draw on the screen"));
        }
        Ok(key.get_ref().0.clone())
    }
}

pub fn is_identifier(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && text.starts_with(|c: char| !c.is_ascii_digit())
}

fn groups(key: &Spanned<toml::Value>, file: &ProjectFile, origin: &Origin) -> Result<Spanned<Groups>, Diagnostic> {
    let counts = match key.get_ref() {
        toml::Value::String(name) => {
            if !file.buffer.contains_key(name.as_str()) {
                origin.known(&Spanned::new(key.location(), name.clone()), "target", &file.target)?;
            }
            return Ok(Spanned::new(key.location(), Groups::Of(name.clone())));
        }
        toml::Value::Array(list) => &list[..],
        single => std::slice::from_ref(single),
    };
    let counts: Option<Vec<u32>> = counts.iter().map(|count| count.as_integer()?.try_into().ok()).collect();
    let counts = counts.filter(|counts| (1..=3).contains(&counts.len()));
    let counts = counts
        .ok_or_else(|| origin.error(key, "expected [x, y, z] in integers, or the name of a target or a buffer"))?;
    let count = std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(1));
    Ok(Spanned::new(key.location(), Groups::Count(UVec3::from(count))))
}
