//! Resolves a uniform from the command line, the project and the shader's comments, in that order of precedence.

use std::collections::HashMap;

use glam::Vec4;

use super::expressions::{self, Written};
use super::feeds::{BindingScope, Feed, LinkedDraw, TextureBinding};
use super::{engines, unused};
use crate::diagnostic::{Diagnostic, Span, suggestion};
use crate::gl::Uniform;
use crate::glsl::{Scalar, Type, UniformDeclaration};
use crate::project::{
    Builtin, Dimension, Entry, Hints, OptionList, Setting, Shape, Slot, Table, Uniforms, Value, split_element,
};
use crate::render::program::root;
use crate::render::scene::control::{Appearance, is_named_as_color};
use crate::render::scene::expression::Expression;
use crate::render::scene::{Control, Precedence, builtins};

pub enum Resolved {
    /// With the camera, if one is named.
    Source(Builtin, Option<usize>),
    Texture(TextureBinding),
    Fed(Feed),
    Control(Box<Control>),
    Expression(Expression<Self>),
}

/// What is to feed a uniform, before an expression is read.
pub enum Selected {
    Resolved(Resolved),
    Expression(Written),
}

pub struct UniformResolver<'a> {
    pub scope: &'a BindingScope<'a>,
    pub linked: &'a LinkedDraw<'a>,
    set_for_pass: Uniforms,
    set_for_all: Uniforms,
    /// The sources that were chosen in the panel for the mesh, for the pass and for all passes.
    chosen: [Uniforms; 3],
    comments: Uniforms,
    /// Variables whose hint comments could not be parsed.
    bad_comments: Vec<&'a str>,
    /// Each declaration, with its place in the order.
    declarations: HashMap<&'a str, (usize, &'a UniformDeclaration)>,
}

impl BindingScope<'_> {
    /// The built-in value of this name, with the camera if one is named.
    pub(super) fn builtin(&self, name: &str) -> Option<(Builtin, Option<usize>)> {
        if let Some(source) = Builtin::named(name) {
            return Some((source, None));
        }
        let (camera, source) = name.rsplit_once('.')?;
        let source = Builtin::named(source).filter(|source| source.follows_camera())?;
        Some((source, Some(self.scene.camera_named(camera)?)))
    }

    /// Whether this names a source or a resource. Any other string is an expression.
    pub(super) fn knows(&self, name: &str) -> bool {
        self.resource(name).or_else(|| self.measured(name)).is_some()
            || self.playback(name).is_some()
            || self.builtin(name).is_some()
    }

    /// The built-in value that a name in the project stands for, with the camera if one is named. `None` for a
    /// resource.
    pub fn named(&self, name: &str) -> Result<Option<(Builtin, Option<usize>)>, String> {
        if !self.knows(name) {
            let known = self.source_names();
            let advice = suggestion(name, &known.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(format!("there is no source, texture, target or buffer named `{name}`{advice}"));
        }
        Ok(if self.resource(name).is_some() { None } else { self.builtin(name) })
    }

    /// What the project file has in this table of uniforms.
    pub(super) fn table(&self, table: &Table) -> &Uniforms {
        let project = self.project;
        let own = match table {
            Table::PassUniforms(name) => {
                project.passes.iter().find(|pass| pass.name == *name).map(|pass| &pass.uniforms)
            }
            Table::MeshUniforms(name) => project.meshes.get(name).map(|mesh| &mesh.uniforms),
            _ => None,
        };
        own.unwrap_or(&project.uniforms)
    }
}

impl<'a> UniformResolver<'a> {
    pub fn new(scope: &'a BindingScope<'a>, linked: &'a LinkedDraw<'a>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let set_for = |table: &Table, is_chosen: bool| {
            let sets = scope.overrides.iter().filter(|set| set.slot.table == *table && set.is_chosen == is_chosen);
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
        let of_mesh = Table::MeshUniforms(linked.mesh.map_or("", |(name, _)| name).into());
        let of_pass = Table::PassUniforms(linked.pass.name.clone());
        let set_for_pass = set_for(&of_pass, false);
        let set_for_all = set_for(&Table::Uniforms, false);
        let chosen = [of_mesh, of_pass, Table::Uniforms].map(|table| set_for(&table, true));
        Self { scope, linked, set_for_pass, set_for_all, chosen, comments, bad_comments, declarations }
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
        let [chosen_for_mesh, chosen_for_pass, chosen_for_all] = &self.chosen;
        let of_mesh = mesh.iter().flat_map(move |&(name, mesh)| {
            [chosen_for_mesh, &mesh.uniforms].map(|entries| (entries, Some(Table::MeshUniforms(name.into()))))
        });
        [(&self.set_for_pass, of_pass()), (&self.set_for_all, None)].into_iter().chain(of_mesh).chain([
            (chosen_for_pass, of_pass()),
            (&pass.uniforms, of_pass()),
            (chosen_for_all, None),
            (&self.scope.project.uniforms, None),
        ])
    }

    /// The entry for `name` with the highest precedence, with the element's index if it is for the whole array.
    pub(super) fn entry(&self, name: &str) -> Option<(&Entry, Option<usize>)> {
        self.ranked_entries().find_map(|(entries, _)| entries.about(name).next())
    }

    pub fn resolve(&self, uniform: &Uniform) -> Result<Resolved, Diagnostic> {
        match self.select(uniform)? {
            Selected::Resolved(resolved) => Ok(resolved),
            Selected::Expression(written) => {
                expressions::compile(self, &uniform.name, Some(uniform.kind), &written).map(Resolved::Expression)
            }
        }
    }

    pub(super) fn select(&self, uniform: &Uniform) -> Result<Selected, Diagnostic> {
        let entry = self.entry(&uniform.name);
        if let Some(opaque) = uniform.opaque {
            let texture = self.texture(&uniform.name, opaque, entry.map(|(entry, _)| entry))?;
            return Ok(Selected::Resolved(Resolved::Texture(texture)));
        }
        let resolved = match entry {
            Some((entry @ Entry { setting: Setting::Name(text), .. }, element)) => {
                let is_column = element.is_some() && uniform.kind == Type::vector(Scalar::Float, 4);
                let is_matrix = |(source, _)| builtins::usual_type(source).is_matrix();
                if !self.scope.knows(text) || is_column && self.scope.builtin(text).is_some_and(is_matrix) {
                    return Ok(Selected::Expression(Written { text: text.clone(), entry: entry.clone(), element }));
                }
                self.named(text, uniform).map_err(|message| entry.error(message))?
            }
            Some(_) => self.control(uniform)?,
            None => match self.automatic(uniform) {
                Some(selected) => return Ok(selected),
                None => self.control(uniform)?,
            },
        };
        Ok(Selected::Resolved(resolved))
    }

    /// What a uniform gets by its name, if the project says nothing of it.
    fn automatic(&self, uniform: &Uniform) -> Option<Selected> {
        let Uniform { name, kind, .. } = uniform;
        let source = Builtin::matching(own_name(uniform));
        if let Some(source) = source.filter(|&source| builtins::type_mismatch(source, *kind).is_none()) {
            return Some(Selected::Resolved(Resolved::Source(source, None)));
        }
        let feed = self.count(uniform).or_else(|| self.channel_time(uniform));
        let feed = feed.or_else(|| self.material_factor(uniform));
        if let Some(feed) = feed.or_else(|| self.mesh_constant(name).map(Feed::Constant)) {
            return Some(Selected::Resolved(Resolved::Fed(feed)));
        }
        let (text, element) = self.engine_source(uniform)?;
        if self.is_given(uniform) {
            return None;
        }
        Some(match (Builtin::named(text), element) {
            (Some(source), None) => Selected::Resolved(Resolved::Source(source, None)),
            _ => {
                let entry = Entry { setting: Setting::Name(text.into()), span: Some(self.place(name)) };
                Selected::Expression(Written { text: text.into(), entry, element })
            }
        })
    }

    /// The source or the expression that an engine's name stands for, with the column if the uniform is only one.
    fn engine_source(&self, uniform: &Uniform) -> Option<(&'static str, Option<usize>)> {
        let (name, kind) = (own_name(uniform), uniform.kind);
        // A member of an array of lights, say, is not about the camera.
        if uniform.name.contains("].") {
            return None;
        }
        if let Some((matrix, column)) = engines::unity_column(name, kind) {
            return Some((engines::matrix(matrix)?, Some(column)));
        }
        if builtins::type_mismatch(Builtin::Model, kind).is_some() {
            return Some((engines::vector(name, kind, self.linked.mesh.is_some())?, None));
        }
        // LearnOpenGL, which has `model` and no product of it with the view, lights in world space.
        let has_model_view = || self.declarations.keys().any(|name| engines::matrix(name) == Some("model_view"));
        if name == "normalMatrix" && self.declarations.contains_key("model") && !has_model_view() {
            return Some((Builtin::ModelNormalMatrix.name(), None));
        }
        Some((engines::matrix(name)?, None))
    }

    /// Whether the user has made it a control outside `uniforms`: by a comment, an initialiser or a MIDI mapping.
    pub fn is_given(&self, uniform: &Uniform) -> bool {
        let name = &uniform.name;
        self.comments.about(name).next().is_some()
            || self.bad_comments.contains(&root(name))
            || self.scope.project.midi.0.contains_key(name)
            || self.has_initialiser(uniform)
    }

    pub(super) fn has_initialiser(&self, uniform: &Uniform) -> bool {
        uniform.initial.iter().any(|&number| number != 0.0) || self.initialiser(root(&uniform.name)).is_some()
    }

    fn initialiser(&self, variable: &str) -> Option<String> {
        self.linked.stages.iter().filter(|stage| stage.mentions(variable)).find_map(|stage| {
            let code = stage.code();
            let uniforms = stage.unit().globals().filter(|global| global.kind.has(code, &["uniform"]));
            let declarator =
                uniforms.flat_map(|global| &global.names).find(|found| code.text(found.name) == variable)?;
            Some(code.joined(declarator.value.as_ref()?.tokens.clone()))
        })
    }

    /// The driver tells nothing of a uniform that it has optimised out, though an expression may still use it.
    pub(super) fn read_initialiser(&self, uniform: &mut Uniform) {
        if uniform.initial.iter().all(|&number| number == 0.0)
            && let Some(text) = self.initialiser(&uniform.name)
            && let Some(value) = expressions::constant(&text, uniform.kind)
        {
            uniform.initial = value;
        }
    }

    /// Its source as a project would name it.
    pub(super) fn source_text(&self, uniform: &Uniform) -> Option<String> {
        match self.entry(&uniform.name) {
            Some((Entry { setting: Setting::Name(text), .. }, _)) => Some(text.clone()),
            Some(_) => None,
            None if uniform.opaque.is_some() => self.scope.resource(&uniform.name).map(|_| uniform.name.clone()),
            None => match self.automatic(uniform)? {
                Selected::Resolved(Resolved::Source(source, _)) => Some(source.name().into()),
                Selected::Resolved(_) => None,
                Selected::Expression(Written { text, element: Some(column), .. }) => Some(format!("{text}[{column}]")),
                Selected::Expression(written) => Some(written.text),
            },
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
        let resource = match self.entry(&sampler).map(|(entry, _)| &entry.setting) {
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
        let mut track = None;
        for (entries, table) in self.ranked_entries().chain([(&self.comments, None)]) {
            for (entry, element) in entries.about(name) {
                let Setting::Control(hints) = &entry.setting else { continue };
                if merged.value.is_none()
                    && let Some(keyed) = hints.track()
                {
                    if keyed.keyframes.components() != kind.components() || element.is_some() || hints.value.is_some() {
                        let count = kind.components();
                        return Err(entry.error(format!("`{name}` has type {kind}, so each keyframe is a time and {count} more, and there is no `value`")));
                    }
                    merged.value = Some(keyed.value_at(0.0));
                    precedence.winner = Some(entry.clone());
                    track = Some(keyed);
                }
                match &hints.value {
                    Some(value) if merged.value.is_none() => {
                        merged.value = self.fit(value, uniform, element).map_err(|message| entry.error(message))?;
                        precedence.winner = merged.value.is_some().then(|| entry.clone());
                    }
                    Some(value) => precedence.overridden.extend(self.fit(value, uniform, element).ok().flatten()),
                    None => {}
                }
                if project_paths.is_none() && (hints.value.is_some() || hints.keyframes.is_some()) {
                    project_paths = table.clone();
                }
                merged.range = merged.range.or(hints.range);
                merged.color = merged.color.or(hints.color);
                merged.momentary = merged.momentary.or(hints.momentary);
                if let Some(mismatch) = Appearance::mismatch(hints, *kind) {
                    return Err(entry.error(format!("`{name}` has type {kind}, but {mismatch}")));
                }
                merged.options = merged.options.or_else(|| hints.options.clone());
                merged.group = merged.group.or_else(|| hints.group.clone());
                merged.log = merged.log.or(hints.log);
                merged.direction = merged.direction.or(hints.direction);
                merged.intensity = merged.intensity.or(hints.intensity);
            }
        }
        precedence.overridden.push(uniform.initial.clone());
        let usual = engines::initial_value(own_name(uniform), *kind).or_else(|| self.default_factor(uniform));
        let initial = match &usual {
            Some(usual) if !self.has_initialiser(uniform) => usual,
            _ => &uniform.initial,
        };
        let appearance = Appearance::of(&merged);
        let can_be_color = [3, 4].map(|rows| Type::vector(Scalar::Float, rows)).contains(kind);
        Ok(Resolved::Control(Box::new(Control {
            slot: Slot { table: project_paths.unwrap_or(Table::Uniforms), name: name.clone() },
            kind: *kind,
            base: merged
                .value
                .as_ref()
                .unwrap_or(initial)
                .iter()
                .map(|&number| Control::nearest(*kind, number))
                .collect(),
            range: merged.range.or_else(|| merged.options.as_ref().and_then(OptionList::range)),
            track,
            color: appearance.intensity || can_be_color && merged.color.unwrap_or(is_named_as_color(name)),
            appearance,
            momentary: *kind == Type::vector(Scalar::Bool, 1) && merged.momentary == Some(true),
            written: None,
            precedence,
            derived: merged.value.is_none() && self.bad_comments.contains(&root(name)),
            passes: Vec::new(),
        })))
    }

    /// As it is declared. The driver's own count leaves out unused elements at the end.
    pub(super) fn array_length(&self, array: &str) -> Option<usize> {
        self.declarations.get(array).and_then(|(_, declaration)| declaration.length)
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
        let length = self.array_length(array);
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

/// A member of a block is matched by its own name, whatever the block's.
pub(super) fn own_name(uniform: &Uniform) -> &str {
    let name = &uniform.name;
    if uniform.block().is_some() { name.rsplit('.').next().unwrap_or(name) } else { name }
}
