//! Decides what feeds each uniform: a built-in value, a texture, or a control with its initial value.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::idle::{self, IdleResources};
use super::uniforms::{Resolved, UniformResolver};
use crate::diagnostic::Diagnostic;
use crate::gl::{Shader, Uniform};
use crate::glsl::{Access, Stage, Usage};
use crate::graph::GraphResources;
use crate::input::Playback;
use crate::project::{self, Builtin, Override, Pass, Project, Sampler, Table, Track, Value};
use crate::render::program::{Program, defaults, root};
use crate::render::resources::{GpuBuffer, GpuMesh, GpuTexture};
use crate::render::scene::{BuiltinUniform, Control, Scene};

#[derive(Clone)]
pub enum Feed {
    /// With the camera, if one is named.
    Source(Builtin, Option<usize>),
    /// An index into the pipeline's controls.
    Control(usize),
    /// A constant that describes the mesh, or a sampler's texture unit.
    Constant(Value),
    Track(Track),
    Size(Provider),
    Playback(GpuTexture, Playback),
    /// The pass's current iteration.
    Iteration,
    /// The face or layer that the pass is drawing.
    Layer,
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
    pub white: &'a GpuTexture,
    /// How many textures a draw may read.
    pub units: usize,
    pub storage_bytes: usize,
}

#[derive(Default)]
pub struct DrawBindings {
    pub feeds: Vec<Feed>,
    pub texture_bindings: Vec<TextureBinding>,
    pub blocks: Vec<Option<usize>>,
    pub idle: Vec<(String, Feed)>,
    pub idle_resources: IdleResources,
    /// Whether the project feeds a matrix of the default shaders from elsewhere.
    pub moves_matrices: bool,
}

/// Adds to `controls`, and returns the feeds of each draw.
pub fn bind(
    scope: &BindingScope,
    draws: &[LinkedDraw],
    controls: &mut Vec<Control>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Vec<DrawBindings>, Vec<BuiltinUniform>) {
    let mut all = Vec::new();
    let mut shown = Vec::<BuiltinUniform>::new();
    // Each control as one draw sees it, with the indices of the draw and the uniform.
    let mut wanted = Vec::new();
    let mut declared = HashMap::new();
    for (draw, linked) in draws.iter().enumerate() {
        let resolver = UniformResolver::new(scope, linked, diagnostics);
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
        for (index, uniform) in in_order {
            let own = linked.program.own_value(&uniform.name).map(|value| Ok(Resolved::Fed(Feed::Constant(value))));
            let resolved = own.unwrap_or_else(|| resolver.resolve(uniform));
            let usual = Builtin::matching(&uniform.name);
            bound.moves_matrices |=
                usual.is_some() && !matches!(resolved, Ok(Resolved::Source(source, None)) if Some(source) == usual);
            match resolved {
                Ok(Resolved::Control(control)) => wanted.push((*control, draw, index)),
                Ok(Resolved::Fed(feed)) => bound.feeds[index] = feed,
                Ok(Resolved::Texture(texture)) => {
                    let unit = texture.unit_after(&bound.texture_bindings);
                    if unit == scope.units {
                        diagnostics.push(
                            resolver
                                .place(&uniform.name)
                                .error(format!("this driver lets a pass read at most {unit} textures")),
                        );
                    }
                    bound.feeds[index] = Feed::Constant(vec![unit as f64]);
                    bound.texture_bindings.push(TextureBinding { unit: unit as u32, ..texture });
                }
                Ok(Resolved::Source(source, camera)) => {
                    bound.feeds[index] = Feed::Source(source, camera);
                    let mut own = linked.stages.iter().filter(|stage| !defaults::is_default(stage));
                    let listed = own.any(|stage| stage.find(root(&uniform.name)).is_some());
                    let new =
                        BuiltinUniform { name: uniform.name.clone(), kind: uniform.kind, source, listed, camera, draw };
                    if !shown.iter().any(|known| *known == BuiltinUniform { draw: known.draw, ..new.clone() }) {
                        shown.push(new);
                    }
                }
                Err(error) => diagnostics.push(error),
            }
        }
        let declared = declared.entry(linked.stages.as_ptr()).or_insert_with(|| idle::declared_uniforms(linked.stages));
        idle::bind(&resolver, declared, &mut bound);
        all.push(bound);
    }

    // Passes share a control unless they disagree about it, when one saved value could not serve both.
    let mut agreed = HashMap::new();
    for (control, ..) in &wanted {
        let (first, same) = agreed.entry(control.slot.clone()).or_insert(((control.kind, control.base.clone()), true));
        *same &= first.0 == control.kind && first.1 == control.base;
    }
    let mut indices = HashMap::new();
    for (mut control, draw, index) in wanted {
        let LinkedDraw { pass, mesh, .. } = draws[draw];
        if !agreed[&control.slot].1 && control.slot.table == Table::Uniforms {
            control.slot.table = Table::PassUniforms(pass.name.clone());
        }
        let table = match (&control.slot.table, mesh) {
            (Table::PassUniforms(_), _) => &pass.uniforms,
            (Table::MeshUniforms(_), Some((_, mesh))) => &mesh.uniforms,
            _ => &scope.project.uniforms,
        };
        control.written = table.written(&control.slot.name, control.kind.components());
        let shared = *indices.entry((control.slot.clone(), control.kind)).or_insert_with(|| {
            controls.push(control);
            controls.len() - 1
        });
        if controls[shared].passes.last() != Some(&pass.name) {
            controls[shared].passes.push(pass.name.clone());
        }
        all[draw].feeds[index] = Feed::Control(shared);
    }
    (all, shown)
}
