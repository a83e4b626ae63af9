//! Decides what feeds each uniform: a built-in value, an expression, a texture, or a control with its initial value.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::expressions::AllUniforms;
use super::inactive::{self, InactiveResources};
use super::material::load_maps;
use super::uniforms::{Resolved, UniformResolver};
use crate::diagnostic::Diagnostic;
use crate::gl::{Shader, Uniform};
use crate::glsl::{Access, Stage, Type, Usage};
use crate::graph::GraphResources;
use crate::input::Playback;
use crate::mesh::{MaterialFactor, MaterialMap};
use crate::project::{self, Builtin, Override, Pass, Project, Sampler, Slot, Table, Track, Value};
use crate::render::program::{Program, defaults, root};
use crate::render::resources::{GpuBuffer, GpuMesh, GpuTexture, Placeholders};
use crate::render::scene::expression::Expression;
use crate::render::scene::{BuiltinUniform, Control, Scene, UniformSource};

#[derive(Clone)]
pub enum Feed {
    /// With the camera, if one is named.
    Source(Builtin, Option<usize>),
    /// An index into the pipeline's controls.
    Control(usize),
    /// A constant that describes the mesh, or a sampler's texture unit.
    Constant(Value),
    /// The keyframes of a uniform that the driver has dropped, and that is therefore no control.
    Track(Track),
    Size(Provider),
    Playback(GpuTexture, Playback),
    /// The pass's current iteration.
    Iteration,
    /// The face or layer that the pass is drawing.
    Layer,
    /// A factor of the material, and how many of its components are used. It is set for each part of a model.
    Material(MaterialFactor, usize),
    /// None of its variables is an expression.
    Expression(Expression<Self>),
}

impl Feed {
    /// The variables of an expression, or else the feed itself.
    pub fn leaves(&self) -> impl Iterator<Item = &Self> {
        let expression = if let Self::Expression(expression) = self { Some(expression) } else { None };
        let variables = expression.into_iter().flat_map(Expression::variables).map(|(feed, _)| feed);
        variables.chain(expression.is_none().then_some(self))
    }

    /// `control` makes the feed of each control in it. A texture has no value.
    pub(super) fn of(resolved: Resolved, control: &mut impl FnMut(Control) -> Self) -> Self {
        match resolved {
            Resolved::Source(source, camera) => Self::Source(source, camera),
            Resolved::Texture(_) => Self::Constant(Vec::new()),
            Resolved::Fed(feed) => feed,
            Resolved::Control(found) => control(*found),
            Resolved::Expression(expression) => {
                Self::Expression(expression.map(|variable| Self::of(variable, control)))
            }
        }
    }

    /// What the files give a control, for where it cannot be tuned.
    pub(super) fn untuned(control: Control) -> Self {
        control.track.map_or(Self::Constant(control.base), Self::Track)
    }

    fn renumber_controls(self, indices: &[usize]) -> Self {
        match self {
            Self::Control(index) => Self::Control(indices[index]),
            Self::Expression(expression) => Self::Expression(expression.map(|feed| feed.renumber_controls(indices))),
            other => other,
        }
    }
}

/// A texture that was loaded, or the index of a graph resource.
#[derive(Clone)]
pub enum Provider {
    Texture(GpuTexture),
    Graph(usize),
}

impl Provider {
    pub fn texture(&self) -> Option<&GpuTexture> {
        if let Self::Texture(texture) = self { Some(texture) } else { None }
    }

    pub fn graph_resource(&self) -> Option<usize> {
        if let Self::Graph(resource) = self { Some(*resource) } else { None }
    }
}

/// What a sampler or an image is given.
#[derive(Clone)]
pub struct TextureBinding {
    pub from: Provider,
    /// Whether a part of the mesh that has a texture of its own uses that instead.
    pub by_part: bool,
    /// The map of each part's material that is used instead, where there is one.
    pub map: Option<MaterialMap>,
    pub sampler: Sampler,
    pub usage: Usage,
    pub access: Access,
    pub unit: u32,
}

impl TextureBinding {
    /// The first unit that these leave free for it. Images and samplers are counted apart.
    pub(super) fn unit_after(&self, others: &[Self]) -> usize {
        others.iter().filter(|other| (other.usage == Usage::Image) == (self.usage == Usage::Image)).count()
    }
}

/// A draw whose shaders linked.
pub struct LinkedDraw<'a> {
    /// The index of its pass.
    pub index: usize,
    pub program: &'a Arc<Program>,
    pub pass: &'a Pass,
    pub mesh: Option<(&'a str, &'a project::Mesh)>,
    pub gpu: &'a Arc<GpuMesh>,
    pub stages: &'a Arc<[Stage]>,
    pub shader: &'a Shader,
}

/// All that a uniform could be fed from.
pub struct BindingScope<'a> {
    pub project: &'a Project,
    pub overrides: &'a [Override],
    pub scene: &'a Scene,
    pub textures: &'a BTreeMap<String, GpuTexture>,
    pub buffers: &'a BTreeMap<String, Arc<GpuBuffer>>,
    pub graph_resources: &'a GraphResources,
    pub draws: &'a [LinkedDraw<'a>],
    pub all_uniforms: AllUniforms,
    pub white: &'a GpuTexture,
    /// `None` if a sampler with no texture is an error.
    pub placeholders: Option<&'a Placeholders>,
    /// How many textures a draw may read.
    pub units: usize,
    pub storage_bytes: usize,
}

#[derive(Default)]
pub struct DrawBindings {
    pub feeds: Vec<Feed>,
    pub texture_bindings: Vec<TextureBinding>,
    pub blocks: Vec<Option<usize>>,
    pub inactive: Vec<(String, Feed)>,
    pub inactive_resources: InactiveResources,
    /// Whether the project feeds a matrix of the default shaders from elsewhere.
    pub moves_matrices: bool,
}

pub struct Bindings {
    pub draws: Vec<DrawBindings>,
    pub builtin_uniforms: Vec<BuiltinUniform>,
    pub sources: Vec<UniformSource>,
}

/// Adds to `controls`, and returns the feeds of each draw.
pub fn bind(scope: &BindingScope, controls: &mut Vec<Control>, diagnostics: &mut Vec<Diagnostic>) -> Bindings {
    let mut draws = Vec::new();
    let mut sources = Vec::new();
    // Each control as one draw sees it, with the index of that draw. Feeds refer to this list at first.
    let mut wanted = Vec::new();
    let mut declared = HashMap::new();
    for (draw, linked) in scope.draws.iter().enumerate() {
        let resolver = UniformResolver::new(scope, linked, diagnostics);
        let mut add_control = |control| {
            wanted.push((control, draw));
            Feed::Control(wanted.len() - 1)
        };
        let (mut bound, listed) = bind_draw(&resolver, &mut add_control, diagnostics);
        sources.extend(listed.into_iter().map(|uniform| source(&resolver, draw, uniform)));
        let declared =
            declared.entry(linked.stages.as_ptr()).or_insert_with(|| inactive::declared_uniforms(linked.stages));
        inactive::bind(&resolver, declared, &mut bound);
        draws.push(bound);
    }
    diagnostics.extend(load_maps(scope, &draws));
    let indices = share_controls(scope, wanted, controls);
    for bound in &mut draws {
        bound.feeds = bound.feeds.drain(..).map(|feed| feed.renumber_controls(&indices)).collect();
    }
    for source in &mut sources {
        if let Feed::Control(control) = draws[source.draw].feeds[source.uniform] {
            source.control = Some(control);
            if source.slot.table == Table::Uniforms {
                source.slot = controls[control].slot.clone();
            }
        }
        source.written = scope.table(&source.slot.table).written(&source.slot.name, source.kind.components());
    }
    let mut seen = HashSet::new();
    sources.retain(|source| seen.insert((source.slot.clone(), source.kind, source.text.clone())));
    Bindings { builtin_uniforms: builtin_uniforms(scope, &draws), draws, sources }
}

/// Also returns the indices of the uniforms that the panel lists, in the order of declaration.
fn bind_draw(
    resolver: &UniformResolver,
    add_control: &mut impl FnMut(Control) -> Feed,
    diagnostics: &mut Vec<Diagnostic>,
) -> (DrawBindings, Vec<usize>) {
    let linked = resolver.linked;
    let mut bound = DrawBindings {
        feeds: vec![Feed::Constant(Vec::new()); linked.shader.uniforms.len()],
        ..DrawBindings::default()
    };
    let buffer = |block| {
        resolver.buffer(block).unwrap_or_else(|error| {
            diagnostics.push(error);
            None
        })
    };
    bound.blocks = linked.shader.blocks.iter().map(buffer).collect();
    let needs_value = |uniform: &Uniform| uniform.block().is_none_or(|block| bound.blocks[block].is_none());
    let mut in_order: Vec<_> =
        linked.shader.uniforms.iter().enumerate().filter(|(_, uniform)| needs_value(uniform)).collect();
    in_order.sort_by_key(|(_, uniform)| resolver.order(&uniform.name));
    let mut listed = Vec::new();
    for (index, uniform) in in_order {
        if let Some(value) = linked.program.own_value(&uniform.name) {
            bound.feeds[index] = Feed::Constant(value);
            continue;
        }
        let resolved = match resolver.resolve(uniform) {
            Ok(resolved) => resolved,
            Err(error) => {
                let Some((texture, warning)) = resolver.placeholder(uniform, &error) else {
                    diagnostics.push(error);
                    continue;
                };
                diagnostics.push(warning);
                Resolved::Texture(texture)
            }
        };
        let usual = Builtin::matching(&uniform.name);
        bound.moves_matrices |=
            usual.is_some() && !matches!(resolved, Resolved::Source(source, None) if Some(source) == usual);
        if let Resolved::Control(control) = &resolved {
            diagnostics.extend(resolver.zero_matrix(uniform, control));
        }
        bound.feeds[index] = if let Resolved::Texture(texture) = resolved {
            let unit = texture.unit_after(&bound.texture_bindings);
            if unit == resolver.scope.units {
                let message = format!("this driver lets a pass read at most {unit} textures");
                diagnostics.push(resolver.place(&uniform.name).error(message));
            }
            bound.texture_bindings.push(TextureBinding { unit: unit as u32, ..texture });
            Feed::Constant(vec![unit as f64])
        } else {
            Feed::of(resolved, add_control)
        };
        let mut own = linked.stages.iter().filter(|stage| !defaults::is_default(stage));
        if own.any(|stage| stage.mentions(root(&uniform.name))) {
            listed.push(index);
        }
    }
    (bound, listed)
}

/// Of the tables that have an entry for it, its slot is in the one that takes precedence, so a saved value takes
/// effect.
fn source(resolver: &UniformResolver, draw: usize, index: usize) -> UniformSource {
    let uniform = &resolver.linked.shader.uniforms[index];
    let mut speaking = resolver.ranked_entries().filter(|(entries, _)| entries.about(&uniform.name).next().is_some());
    let table = speaking.find_map(|(_, table)| table).unwrap_or(Table::Uniforms);
    UniformSource {
        slot: Slot { table, name: uniform.name.clone() },
        kind: uniform.kind,
        opaque: uniform.opaque,
        text: resolver.source_text(uniform),
        written: None,
        is_placeholder: uniform.opaque.is_some() && resolver.resolve(uniform).is_err(),
        control: None,
        draw,
        uniform: index,
    }
}

/// Passes share a control unless they disagree about it, when one saved value could not serve both. Returns the index
/// in `controls` of each that is `wanted`.
fn share_controls(scope: &BindingScope, wanted: Vec<(Control, usize)>, controls: &mut Vec<Control>) -> Vec<usize> {
    let mut agreed = HashMap::new();
    for (control, _) in &wanted {
        let (first, same) = agreed.entry(control.slot.clone()).or_insert(((control.kind, control.untuned()), true));
        *same &= first.0 == control.kind && first.1 == control.untuned();
    }
    let mut indices = HashMap::new();
    let share = |(mut control, draw): (Control, usize)| {
        let pass = scope.draws[draw].pass;
        if !agreed[&control.slot].1 && control.slot.table == Table::Uniforms {
            control.slot.table = Table::PassUniforms(pass.name.clone());
        }
        let shared = *indices.entry((control.slot.clone(), control.kind)).or_insert_with(|| {
            control.written = scope.table(&control.slot.table).written(&control.slot.name, control.kind.components());
            controls.push(control);
            controls.len() - 1
        });
        if controls[shared].passes.last() != Some(&pass.name) {
            controls[shared].passes.push(pass.name.clone());
        }
        shared
    };
    wanted.into_iter().map(share).collect()
}

fn builtin_uniforms(scope: &BindingScope, draws: &[DrawBindings]) -> Vec<BuiltinUniform> {
    let mut all = Vec::new();
    let mut add = |feed: &Feed, kind: Type| {
        if let Feed::Source(source, _) = *feed
            && !all.contains(&BuiltinUniform { kind, source })
        {
            all.push(BuiltinUniform { kind, source });
        }
    };
    for (bound, linked) in draws.iter().zip(scope.draws) {
        for (feed, uniform) in bound.feeds.iter().zip(&linked.shader.uniforms) {
            match feed {
                Feed::Expression(expression) => expression.variables().for_each(|(feed, kind)| add(feed, kind)),
                _ => add(feed, uniform.kind),
            }
        }
    }
    all
}
