//! Works out what each pass does with each graph resource, and checks that its shaders, meshes and targets agree.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::UVec3;

use super::selection;
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Feature, MAX_OUTPUTS};
use crate::glsl::{Scalar, Stage, StageKind, Usage};
use crate::graph::{GraphResources, Pass, PassUsage, SCREEN};
use crate::mesh::{Indices, MeshClass};
use crate::project::{self, Blend, Cull, Dimension, Extent, Groups, Project, Topology};
use crate::render::bindings::LinkedDraw;
use crate::render::pipeline::{Draw, Work, check_groups};
use crate::render::program::{defaults, root};
use crate::render::resources::GpuBuffer;

pub struct UsageAnalysis<'a> {
    pub gl: &'a gl::Context,
    pub project: &'a Project,
    pub graph_resources: &'a GraphResources,
    pub buffers: &'a BTreeMap<String, Arc<GpuBuffer>>,
}

impl LinkedDraw<'_> {
    pub fn stage(&self, kind: StageKind) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.kind == kind)
    }

    /// Whether the default vertex stage alone decides where vertices land.
    pub fn has_plain_geometry(&self) -> bool {
        self.stages.len() == 2 && defaults::is_default(&self.stages[0])
    }

    /// Whether a stage may write a buffer or an image.
    pub fn writes_storage(stage: &Stage) -> bool {
        stage
            .globals()
            .iter()
            .any(|global| (global.is_image() || global.is_storage_block()) && stage.access(global).writes)
    }

    /// Vertices in a patch, if it is tessellated.
    pub fn patch(&self) -> Option<u32> {
        let usual = match self.gpu.mesh.parts.first().map(|part| part.topology) {
            Some(Topology::Points) => 1,
            Some(Topology::Lines) => 2,
            Some(Topology::LinesAdjacency) => 4,
            _ => 3,
        };
        self.pass.has(StageKind::TessEval).then(|| self.pass.patch.unwrap_or(usual))
    }
}

/// The graph resources that a pass names, else the screen. None for a compute pass.
pub fn named_outputs(pass: &project::Pass, graph_resources: &GraphResources) -> Vec<usize> {
    let screen = (pass.targets.is_empty() && !pass.has(StageKind::Compute)).then_some(SCREEN);
    pass.targets.iter().map(|name| graph_resources.named[name]).chain(screen).collect()
}

impl UsageAnalysis<'_> {
    pub fn work(&self, linked: &LinkedDraw, first_image: Option<usize>) -> Result<Work, Diagnostic> {
        let origin = &self.project.origin;
        let command = |name: &str, words: usize, meaning: &str| {
            let buffer = self.buffers.get(name).filter(|buffer| buffer.length >= 4 * words);
            buffer.cloned().ok_or(format!("`{name}` must hold at least {} bytes: {meaning}", 4 * words))
        };
        if let Some(name) = linked.mesh.and_then(|(_, mesh)| mesh.indirect.as_ref()) {
            let mesh = &linked.gpu.mesh;
            let buffer = self.gl.require(Feature::INDIRECT, 0).and_then(|()| match mesh.indices {
                _ if mesh.parts.len() != 1 => {
                    Err("an indirect draw needs a mesh of one part, with one material".into())
                }
                Indices::Quads => Err("sprites, lines and terrain cannot be drawn indirectly".into()),
                Indices::List(_) => {
                    command(name.get_ref(), 5, "count, instances, first index, base vertex, base instance")
                }
                Indices::None => command(name.get_ref(), 4, "count, instances, first vertex, base instance"),
            });
            return buffer.map(Work::IndirectMesh).map_err(|cause| origin.error(name, cause));
        }
        if !linked.pass.has(StageKind::Compute) {
            return Ok(selection::of(linked).map_or(Work::Mesh, Work::Parts));
        }
        let cover = |resource| Work::Cover(resource, linked.shader.group_size());
        let Some(groups) = &linked.pass.groups else {
            let advice = "this pass writes no image to take its size from; add `groups = [x, y, z]`";
            return first_image.map(cover).ok_or_else(|| linked.pass.place.error(advice));
        };
        let work = match groups.get_ref() {
            Groups::Count(count) => check_groups(self.gl, *count).map(|()| Work::Dispatch(*count)),
            Groups::Of(name) if self.project.targets.contains_key(name) => Ok(cover(self.graph_resources.named[name])),
            Groups::Of(name) => command(name, 3, "the groups along x, y and z").map(Work::IndirectDispatch),
        };
        work.map_err(|cause| origin.error(groups, cause))
    }

    /// `linked` and `draws` are the pass's own, and `range` is where they stand among all.
    pub fn pass(
        &self,
        pass: &project::Pass,
        linked: &[LinkedDraw],
        draws: &[Draw],
        range: Range<usize>,
    ) -> Result<Pass, Diagnostic> {
        selection::check(linked, &self.project.origin)?;
        let mut outputs = named_outputs(pass, self.graph_resources);
        let (depths, colors): (Vec<usize>, Vec<usize>) =
            outputs.iter().partition(|&&resource| self.graph_resources.is_depth(resource));
        if colors.len() > MAX_OUTPUTS {
            return Err(pass.place.error(format!("a pass may draw into at most {MAX_OUTPUTS} colour targets")));
        }
        let tests_depth = draws.iter().any(|draw| draw.state.needs_depth_buffer());
        if depths.is_empty() && (tests_depth || pass.clear.is_some()) {
            outputs.extend(colors.first().and_then(|&color| self.graph_resources.shared_depth(color)));
        }
        let mut uses = Vec::new();
        for (linked, draw) in linked.iter().zip(draws) {
            self.check_outputs(linked, draw, &colors)?;
            check_primitives(linked)?;
            self.add_uses(linked, draw, &outputs, &mut uses)?;
        }
        let covers = linked.iter().zip(draws).next().is_some_and(|(linked, draw)| covers(linked, draw));
        let blends = pass.clear.is_none() && draws.iter().any(|draw| draw.state.blend != Blend::NONE);
        for &resource in &outputs {
            let is_color = colors.contains(&resource);
            let covered = pass.clear.is_some() || covers && is_color;
            PassUsage { covered, ..PassUsage::new(resource, blends && is_color, true) }.add_to(&mut uses);
        }
        let target = |resource: &usize| self.graph_resources.all[*resource].target();
        let first = outputs.first().and_then(target);
        let layers = first.map_or(1, |target| if let Extent::Fixed(UVec3 { z, .. }) = target.extent { z } else { 1 });
        let chooses_layers = linked
            .iter()
            .flat_map(|linked| linked.stages.iter())
            .any(|stage| stage.kind != StageKind::Fragment && stage.mentions("gl_Layer"));
        let covered =
            draws.iter().find_map(|draw| if let Work::Cover(resource, _) = draw.work { Some(resource) } else { None });
        Ok(Pass {
            name: pass.name.clone(),
            place: pass.place.clone(),
            clear: pass.clear,
            once: pass.once,
            repeat: pass.repeat.unwrap_or(1),
            layers: (!chooses_layers).then_some(layers),
            draws: range,
            sized_by: outputs.first().copied().or(covered).or(draws.first().and_then(first_written_image)),
            into_cube: first.is_some_and(|target| target.dimension == Dimension::Cube),
            is_shifted: false,
            writes_storage: linked.iter().flat_map(|linked| linked.stages.iter()).any(LinkedDraw::writes_storage),
            outputs,
            uses,
        })
    }

    fn add_uses(
        &self,
        linked: &LinkedDraw,
        draw: &Draw,
        outputs: &[usize],
        uses: &mut Vec<PassUsage>,
    ) -> Result<(), Diagnostic> {
        for (feed, resource) in
            draw.texture_bindings.iter().filter_map(|feed| Some((feed, feed.from.graph_resource()?)))
        {
            if feed.usage == Usage::Image && outputs.contains(&resource) {
                let name = &self.graph_resources.all[resource].id;
                return Err(linked.pass.place.error(format!(
                    "this draws into {name}, so it cannot also use it as an image; read it with a sampler"
                )));
            }
            PassUsage { resource, access: feed.access, sampled: feed.usage != Usage::Image, covered: false }
                .add_to(uses);
        }
        for (block, resource) in
            linked.shader.blocks.iter().zip(&draw.blocks).filter_map(|(block, resource)| Some((block, (*resource)?)))
        {
            let access = linked.access(root(&block.name));
            PassUsage::new(resource, access.reads || !block.storage, access.writes && block.storage).add_to(uses);
        }
        let vertices = linked.gpu.mesh.buffers.iter().filter_map(|buffer| buffer.from.as_ref());
        let indirect = linked.mesh.and_then(|(_, mesh)| mesh.indirect.as_ref()).map(|name| name.get_ref());
        let groups = match linked.pass.groups.as_ref().map(|groups| groups.get_ref()) {
            Some(Groups::Of(name)) => self.project.buffers.get_key_value(name).map(|(name, _)| name),
            _ => None,
        };
        vertices
            .chain(indirect)
            .chain(groups)
            .for_each(|name| PassUsage::new(self.graph_resources.named[name], true, false).add_to(uses));
        Ok(())
    }

    /// Each colour target needs an output of its own type.
    fn check_outputs(&self, linked: &LinkedDraw, draw: &Draw, colors: &[usize]) -> Result<(), Diagnostic> {
        if !draw.state.color_write {
            return Ok(());
        }
        let Some(fragment) = linked.stage(StageKind::Fragment) else { return Ok(()) };
        let declared: Vec<_> = fragment.outputs().collect();
        let place = |name: &str| match fragment.find(name) {
            Some(span) if !defaults::is_default(fragment) => span,
            _ => linked.pass.place.clone(),
        };
        let locations = |name: &str| {
            let elements =
                (1..MAX_OUTPUTS).map_while(|index| linked.shader.output_location(&format!("{name}[{index}]")));
            linked.shader.output_location(name).into_iter().chain(elements).collect::<Vec<_>>()
        };
        let all_placed = !declared.is_empty() && declared.iter().all(|output| !locations(&output.name).is_empty());
        for (location, resource) in colors.iter().map(|&resource| &self.graph_resources.all[resource]).enumerate() {
            let Some(format) = resource.target().map(|target| target.format) else { continue };
            let name = &resource.id;
            let needed = format!("{}vec4", Scalar::of(format).prefix());
            if format.is_integer() && draw.state.blend != Blend::NONE {
                return Err(linked
                    .pass
                    .place
                    .error(format!("{name} is {format}, and integers cannot be blended; set `blend = \"none\"`")));
            }
            match declared.iter().find(|output| locations(&output.name).contains(&location)) {
                Some(output)
                    if Scalar::of_type(output.type_name()).is_some_and(|scalar| scalar != Scalar::of(format)) =>
                {
                    let own = &output.name;
                    let kind = output.type_name();
                    let cure = if resource.on_screen { "" } else { ", or change the target's `format`" };
                    return Err(place(own).error(format!(
                        "`{own}` has type {kind}, but {name} is {format}; declare it as `{needed}`{cure}"
                    )));
                }
                None if all_placed && !resource.on_screen => {
                    let cure = format!("add `layout(location = {location}) out {needed} NAME;` to the fragment shader");
                    return Err(linked.pass.place.error(format!("nothing is written to {name}; {cure}")));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn first_written_image(draw: &Draw) -> Option<usize> {
    draw.texture_bindings.iter().filter(|feed| feed.access.writes).find_map(|feed| feed.from.graph_resource())
}

/// Whether it is sure to replace every pixel.
fn covers(linked: &LinkedDraw, draw: &Draw) -> bool {
    let state = &draw.state;
    let writes_all = |stage: &Stage| {
        let unwritten = stage.outputs().any(|output| linked.shader.output_location(&output.name).is_none());
        !stage.mentions("discard") && !stage.mentions("gl_SampleMask") && stage.outputs().next().is_some() && !unwritten
    };
    linked.gpu.mesh.kind == MeshClass::FullScreen
        && linked.has_plain_geometry()
        && state.blend == Blend::NONE
        && state.color_write
        && !(state.needs_depth_buffer() || state.wireframe || state.cull == Cull::Front)
        && linked.stage(StageKind::Fragment).is_some_and(writes_all)
}

/// A driver would refuse the draw, and some would not say why.
fn check_primitives(linked: &LinkedDraw) -> Result<(), Diagnostic> {
    use Topology::*;
    let mesh = linked.mesh.map_or("the full-screen triangle".into(), |(name, _)| format!("the mesh `{name}`"));
    for topology in linked.gpu.mesh.parts.iter().map(|part| part.topology) {
        let (given, is_list) = match topology {
            Points => ("points", true),
            Lines | LineStrip | LineLoop => ("lines", topology == Lines),
            Triangles | TriangleStrip | TriangleFan => ("triangles", topology == Triangles),
            LinesAdjacency | LineStripAdjacency => ("lines_adjacency", topology == LinesAdjacency),
            TrianglesAdjacency | TriangleStripAdjacency => ("triangles_adjacency", topology == TrianglesAdjacency),
            Patches => ("patches", true),
        };
        let fault = |message: String| Err(linked.pass.place.error(message));
        match (linked.patch(), linked.stage(StageKind::Geometry)) {
            (Some(_), _) if !is_list => {
                return fault(format!(
                    "{mesh} is a strip, a loop or a fan, which cannot be cut into patches; make it a list"
                ));
            }
            (None, _) if topology == Patches => {
                return fault(format!("{mesh} is made of patches, so the pass needs a `tess_eval` stage"));
            }
            (None, Some(stage)) => {
                let layouts = stage.globals().iter().filter(|global| global.name.is_empty() && global.has("in"));
                let mut words = layouts.flat_map(|layout| layout.words());
                let taken =
                    words.find(|word| ["points", "lines", "triangles"].contains(&word.trim_end_matches("_adjacency")));
                if let Some(taken) = taken.filter(|taken| *taken != given) {
                    let message =
                        format!("this takes {taken}, but {mesh} is made of {given}; write `layout({given}) in;`");
                    return Err(stage.find(taken).unwrap_or(stage.start()).error(message));
                }
            }
            _ => {}
        }
    }
    Ok(())
}
