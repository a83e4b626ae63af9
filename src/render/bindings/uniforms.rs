//! Resolves a uniform from the command line, the project and the shader's comments, in that order of precedence.

use std::collections::HashMap;

use glam::Vec4;

use super::feeds::{BindingScope, Feed, LinkedDraw, TextureBinding};
use super::unused;
use crate::diagnostic::{Diagnostic, Span, suggestion};
use crate::gl::Uniform;
use crate::glsl::{Scalar, Type, UniformDeclaration};
use crate::project::{
    Builtin, Dimension, Entry, Hints, Setting, Shape, Slot, Table, Track, Uniforms, Value, split_element,
};
use crate::render::program::root;
use crate::render::scene::{Control, Precedence, builtins};

pub enum Resolved {
    /// With the camera, if one is named.
    Source(Builtin, Option<usize>),
    Texture(TextureBinding),
    Fed(Feed),
    Control(Box<Control>),
}

pub struct UniformResolver<'a> {
    pub scope: &'a BindingScope<'a>,
    pub linked: &'a LinkedDraw<'a>,
    set_for_pass: Uniforms,
    set_for_all: Uniforms,
    comments: Uniforms,
    /// Variables whose hint comments could not be parsed.
    bad_comments: Vec<&'a str>,
    /// Each declaration, with its place in the order.
    declarations: HashMap<&'a str, (usize, &'a UniformDeclaration)>,
}

impl BindingScope<'_> {
    /// The built-in value that a string in the project stands for, with the camera if one is named. `None` for a
    /// resource.
    pub fn named(&self, name: &str) -> Result<Option<(Builtin, Option<usize>)>, String> {
        let of_camera = || {
            let (camera, source) = name.rsplit_once('.')?;
            let source = Builtin::named(source).filter(|source| source.follows_camera())?;
            Some(Some((source, Some(self.scene.camera_named(camera)?))))
        };
        self.resource(name)
            .or_else(|| self.measured(name))
            .map(|_| None)
            .or_else(|| self.playback(name).map(|_| None))
            .or_else(|| Builtin::named(name).map(|source| Some((source, None))))
            .or_else(of_camera)
            .ok_or_else(|| {
                let cameras: Vec<_> = self
                    .scene
                    .cameras
                    .iter()
                    .flat_map(|rig| ["view", "projection", "eye"].map(|source| format!("{}.{source}", rig.name)))
                    .collect();
                let known: Vec<_> = self
                    .texture_names()
                    .chain(self.project.buffers.keys().chain(&cameras).map(String::as_str))
                    .chain(Builtin::names().map(|name| -> &str { name }))
                    .collect();
                let advice = if name.parse::<f64>().is_ok() {
                    "; write a number without quotes".into()
                } else {
                    suggestion(name, &known)
                };
                format!("there is no source, texture, target or buffer named `{name}`{advice}")
            })
    }
}

impl<'a> UniformResolver<'a> {
    pub fn new(scope: &'a BindingScope<'a>, linked: &'a LinkedDraw<'a>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let set_for = |table: Table| {
            let sets = scope.overrides.iter().filter(|set| set.slot.table == table);
            Uniforms(sets.map(|set| (set.slot.name.clone(), set.entry())).collect())
        };
        let mut comments = Uniforms::default();
        let mut bad_comments = Vec::new();
        let mut declarations = HashMap::new();
        for (order, declaration) in linked.stages.iter().flat_map(|stage| stage.uniforms()).enumerate() {
            declarations.entry(declaration.name.as_str()).or_insert((order, declaration));
            let hints = match &declaration.comment {
                Some(comment) => Hints::from_comment(comment),
                None => Ok(declaration.hints.clone()),
            };
            match hints {
                Ok(None) => {}
                Ok(Some(hints)) => {
                    let entry = Entry { setting: Setting::Control(hints), span: Some(declaration.span.clone()) };
                    diagnostics.extend(
                        unused::wrong_shape(&declaration.name, std::slice::from_ref(linked))
                            .map(|message| entry.error(message)),
                    );
                    comments.0.insert(declaration.name.clone(), entry);
                }
                Err(warning) => {
                    diagnostics.push(warning);
                    bad_comments.push(declaration.name.as_str());
                }
            }
        }
        let set_for_pass = set_for(Table::PassUniforms(linked.pass.name.clone()));
        let set_for_all = set_for(Table::Uniforms);
        Self { scope, linked, set_for_pass, set_for_all, comments, bad_comments, declarations }
    }

    pub fn order(&self, name: &str) -> usize {
        self.declarations.get(name).or(self.declarations.get(root(name))).map_or(usize::MAX, |found| found.0)
    }

    pub fn place(&self, name: &str) -> Span {
        self.linked
            .stages
            .iter()
            .find_map(|stage| stage.find(root(name)))
            .unwrap_or_else(|| self.scope.project.origin.start())
    }

    /// The entries of the command line and the project, highest precedence first, each with the table in which a value
    /// from it is saved.
    pub fn ranked_entries(&self) -> impl Iterator<Item = (&Uniforms, Option<Table>)> {
        let LinkedDraw { pass, mesh, .. } = self.linked;
        let of_pass = || Some(Table::PassUniforms(pass.name.clone()));
        let of_mesh = mesh.map(|(name, mesh)| (&mesh.uniforms, Some(Table::MeshUniforms(name.into()))));
        [(&self.set_for_pass, of_pass()), (&self.set_for_all, None)]
            .into_iter()
            .chain(of_mesh)
            .chain([(&pass.uniforms, of_pass()), (&self.scope.project.uniforms, None)])
    }

    pub fn resolve(&self, uniform: &Uniform) -> Result<Resolved, Diagnostic> {
        let Uniform { name, kind, .. } = uniform;
        let entry = self.ranked_entries().find_map(|(entries, _)| entries.about(name).next()).map(|(entry, _)| entry);
        if let Some(opaque) = uniform.opaque {
            return self.texture(name, opaque, entry).map(Resolved::Texture);
        }
        match entry {
            Some(entry @ Entry { setting: Setting::Name(source), .. }) => {
                self.named(source, uniform).map_err(|message| entry.error(message))
            }
            Some(_) => self.control(uniform),
            None => {
                let own_name = if uniform.block().is_some() { name.rsplit('.').next().unwrap_or(name) } else { name };
                let source =
                    Builtin::matching(own_name).filter(|&source| builtins::type_mismatch(source, *kind).is_none());
                let fed = || {
                    let feed = self.count(uniform).or_else(|| self.channel_time(uniform));
                    feed.or_else(|| self.mesh_constant(name).map(Feed::Constant)).map(Resolved::Fed)
                };
                source
                    .map(|source| Resolved::Source(source, None))
                    .or_else(fed)
                    .map_or_else(|| self.control(uniform), Ok)
            }
        }
    }

    fn named(&self, source: &str, Uniform { name, kind, .. }: &Uniform) -> Result<Resolved, String> {
        let type_mismatch = |wanted| format!("`{name}` has type {kind}, but `{source}` needs {wanted}");
        if let Some(provider) = self.scope.measured(source) {
            return builtins::type_mismatch(Builtin::Resolution, *kind)
                .map_or(Ok(Resolved::Fed(Feed::Size(provider))), |wanted| Err(type_mismatch(wanted)));
        }
        if let Some(feed) = self.scope.playback(source) {
            return builtins::type_mismatch(Builtin::Frame, *kind)
                .map_or(Ok(Resolved::Fed(feed)), |wanted| Err(type_mismatch(wanted)));
        }
        match self.scope.named(source)? {
            Some((builtin, camera)) => builtins::type_mismatch(builtin, *kind)
                .map_or(Ok(Resolved::Source(builtin, camera)), |wanted| Err(type_mismatch(wanted))),
            None => Err(type_mismatch(if self.scope.project.buffers.contains_key(source) {
                "a block"
            } else {
                "a sampler2D"
            })),
        }
    }

    /// `uIteration` or `uLayer`, in a pass that is drawn several times.
    fn count(&self, Uniform { name, kind, .. }: &Uniform) -> Option<Feed> {
        let pass = self.linked.pass;
        let layered = || pass.targets.iter().any(|name| self.scope.project.targets[name].dimension != Dimension::Flat);
        match name.as_str() {
            "uIteration" if kind.components() == 1 && pass.repeat.is_some() => Some(Feed::Iteration),
            "uLayer" if kind.components() == 1 && layered() => Some(Feed::Layer),
            _ => None,
        }
    }

    /// Shadertoy's `iChannelTime[n]` is the time of whatever `iChanneln` reads.
    fn channel_time(&self, Uniform { name, kind, .. }: &Uniform) -> Option<Feed> {
        let (array, index) = split_element(name)?;
        if array != "iChannelTime" || kind.components() != 1 {
            return None;
        }
        let sampler = format!("iChannel{index}");
        let entry = self.ranked_entries().find_map(|(entries, _)| entries.about(&sampler).next());
        let resource = match entry.map(|(entry, _)| &entry.setting) {
            Some(Setting::Name(resource)) => resource,
            _ => &sampler,
        };
        Some(self.scope.playback(&format!("{resource}.time")).unwrap_or(Feed::Constant(vec![0.0])))
    }

    /// The value of a uniform that describes the mesh, such as `uPointCount`.
    fn mesh_constant(&self, name: &str) -> Option<Value> {
        let (_, mesh) = self.linked.mesh?;
        let color = |color: Vec4| color.as_dvec4().to_array().to_vec();
        Some(match (name, mesh.shape.get_ref()) {
            ("uPointCount", Shape::Points(count)) => vec![(*count).into()],
            ("uMeshColor", Shape::Points(_)) => color(mesh.color.unwrap_or(Vec4::ONE)),
            ("uSeaLevel", Shape::Terrain(terrain)) => vec![terrain.sea_level.into()],
            ("uPeak", Shape::Terrain(_)) => vec![self.linked.gpu.mesh.bounds?.max.y.into()],
            ("uTextureMean" | "uSeaTextureMean", Shape::Terrain(_)) => color(
                self.mesh_texture(name.trim_end_matches("Mean"))
                    .and_then(|name| self.scope.textures.get(name))
                    .map_or(Vec4::ONE, |texture| texture.image.mean()),
            ),
            _ => return None,
        })
    }

    fn control(&self, uniform: &Uniform) -> Result<Resolved, Diagnostic> {
        let Uniform { name, kind, .. } = uniform;
        let mut merged = Hints::default();
        let mut project_paths = None;
        let mut precedence = Precedence::default();
        for (entries, table) in self.ranked_entries().chain([(&self.comments, None)]) {
            for (entry, element) in entries.about(name) {
                let Setting::Control(hints) = &entry.setting else { continue };
                if merged.value.is_none()
                    && let Some(keyframes) = hints.keyframes.clone()
                {
                    if keyframes.components() != kind.components() || element.is_some() || hints.value.is_some() {
                        let count = kind.components();
                        return Err(entry.error(format!("`{name}` has type {kind}, so each keyframe is a time and {count} more, and there is no `value`")));
                    }
                    let ease = hints.ease.unwrap_or_default();
                    let looped = hints.looped.unwrap_or(false);
                    return Ok(Resolved::Fed(Feed::Track(Track { keyframes, ease, looped })));
                }
                match &hints.value {
                    Some(value) if merged.value.is_none() => {
                        merged.value = self.fit(value, uniform, element).map_err(|message| entry.error(message))?;
                        precedence.winner = merged.value.is_some().then(|| entry.clone());
                    }
                    Some(value) => precedence.overridden.extend(self.fit(value, uniform, element).ok().flatten()),
                    None => {}
                }
                if project_paths.is_none() && hints.value.is_some() {
                    project_paths = table.clone();
                }
                merged.range = merged.range.or(hints.range);
                merged.color = merged.color.or(hints.color);
                merged.momentary = merged.momentary.or(hints.momentary);
            }
        }
        precedence.overridden.push(uniform.initial.clone());
        let named_as_color =
            ["color", "colour", "tint", "albedo"].iter().any(|word| name.to_lowercase().contains(word));
        let can_be_color = [3, 4].map(|rows| Type::vector(Scalar::Float, rows)).contains(kind);
        Ok(Resolved::Control(Box::new(Control {
            slot: Slot { table: project_paths.unwrap_or(Table::Uniforms), name: name.clone() },
            kind: *kind,
            base: merged
                .value
                .as_ref()
                .unwrap_or(&uniform.initial)
                .iter()
                .map(|&number| Control::nearest(*kind, number))
                .collect(),
            range: merged.range,
            color: can_be_color && merged.color.unwrap_or(named_as_color),
            momentary: *kind == Type::vector(Scalar::Bool, 1) && merged.momentary == Some(true),
            written: None,
            precedence,
            derived: merged.value.is_none() && self.bad_comments.contains(&root(name)),
            passes: Vec::new(),
        })))
    }

    /// The uniform's part of `value`, which is for its whole array if `element` is given. A list may stop short.
    fn fit(
        &self,
        value: &[f64],
        Uniform { name, kind, .. }: &Uniform,
        element: Option<usize>,
    ) -> Result<Option<Value>, String> {
        let count = kind.components();
        let given = value.len();
        let numbers = if count == 1 { "1 number".into() } else { format!("{count} numbers") };
        let array = split_element(name).map_or("", |(array, _)| array);
        // The driver's own count leaves out unused elements at the end.
        let length = self.declarations.get(array).and_then(|(_, declaration)| declaration.length);
        match (element, length) {
            (None, _) if given != count => {
                return Err(format!("`{name}` has type {kind}, which takes {numbers}, not {given}"));
            }
            (Some(_), _) if !given.is_multiple_of(count) => {
                return Err(format!(
                    "`{array}` is an array of {kind}, which takes {numbers} for each element, not {given} in all"
                ));
            }
            (Some(_), Some(length)) if given / count > length => {
                return Err(format!("`{array}` has {length} elements, not {}", given / count));
            }
            _ => {}
        }
        let Some(part) = value.chunks(count).nth(element.unwrap_or(0)) else { return Ok(None) };
        match part.iter().find(|&&number| kind.scalar != Scalar::Float && Control::nearest(*kind, number) != number) {
            Some(number) => Err(format!("`{name}` has type {kind}, which cannot hold {number}")),
            None => Ok(Some(part.to_vec())),
        }
    }
}
