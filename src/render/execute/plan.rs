//! Works out a frame's draw calls before any is made.

use std::ops::Range;

use glam::{UVec3, Vec4};

use super::context::{FrameContext, Run};
use super::pool::ResourcePool;
use crate::gl::{self, Elements};
use crate::glsl::Stage;
use crate::mesh::{Indices, MeshClass, Part, quads};
use crate::project::{Cull, Topology};
use crate::render::pipeline::{Draw, Work};

/// Long lists are drawn in batches, so that a slow frame has places to pause. A batch holds whole triangles and lines.
const LIST_BATCH: u32 = 6 * 32_768;
/// Vertices that llvmpipe takes in one piece.
const LLVMPIPE_PIECE: u32 = 1020;

pub struct DrawCall {
    /// A range of the mesh's vertices, quads or indices.
    pub run: Range<u32>,
    /// The part whose topology, texture and material it uses.
    pub part: usize,
}

#[derive(Default)]
pub struct DrawPlan {
    /// The parts that are drawn.
    order: Vec<usize>,
    pub instances: u32,
    pub calls: Vec<DrawCall>,
    /// In all instances together.
    pub triangles: usize,
}

impl DrawPlan {
    /// Reuses its vectors, so a steady frame allocates nothing. A draw that is not `run` gets no calls.
    pub fn make(&mut self, draw: &Draw, context: FrameContext, run: bool) {
        let pipeline = &context.request.pipeline;
        let mesh = &draw.gpu.mesh;
        self.instances =
            draw.placed.map_or(1, |placed| pipeline.scene.meshes[placed].instances(context.controls_for(draw)));
        self.calls.clear();
        self.triangles = 0;
        if !run || self.instances == 0 {
            return;
        }
        if !draw.work.is_direct() {
            return self.calls.push(DrawCall { run: 0..0, part: 0 });
        }
        let transforms = context.transforms(draw, None, Run::default());
        let instances = self.instances;
        // One plan serves all faces of a cube map.
        let predictable = draw.predictable && !pipeline.passes[draw.pass].into_cube;
        let to_clip = transforms.to_clip();
        // The one point, perhaps at infinity, that all lines of sight pass through.
        let viewer = to_clip.as_dmat4().inverse().mul_vec4(-Vec4::Z.as_dvec4()).as_vec4();
        let unseen = |part: &Part| {
            let backwards = |bounds| {
                draw.state.cull == Cull::Back
                    && part.facing.is_some_and(|normal| crate::mesh::Bounds::faces_away(bounds, normal, viewer))
            };
            predictable && part.bounds.is_some_and(|bounds| backwards(bounds) || bounds.is_outside(to_clip))
        };
        let blends = matches!(mesh.kind, MeshClass::Solid { translucent: true, .. });
        let time = || context.moment_of(&pipeline.passes[draw.pass]).time;
        let posed_centres = if blends { mesh.rig().map(|rig| rig.centres(time())) } else { None };
        let nearness = |index: usize| {
            let Some(centre) = mesh.parts[index].blended_at else { return f32::NEG_INFINITY };
            let centre = posed_centres.as_ref().map_or(centre, |centres| centres[index]);
            (transforms.view * transforms.model).transform_point3(centre).z
        };
        self.order.clear();
        self.order.extend((0..mesh.parts.len()).filter(|&index| !unseen(&mesh.parts[index])));
        self.order.sort_unstable_by(|&a, &b| nearness(a).total_cmp(&nearness(b)).then(a.cmp(&b)));
        let length = |part: usize| match (&mesh.indices, draw.patch) {
            // Cutting would change the order of instances, which shows where they blend.
            (Indices::Quads, _) if instances > 1 && mesh.kind == MeshClass::Pixels => u32::MAX,
            (Indices::Quads, _) => quads::BATCH,
            (_, None) if is_list(mesh.parts[part].topology) && instances == 1 => LIST_BATCH,
            _ => u32::MAX,
        };
        let mut add = |part: usize, run: Range<u32>| {
            self.triangles += mesh.triangles_in(mesh.parts[part].topology, run.len()) * instances as usize;
            self.calls.extend(quads::batches(run, length(part)).map(|run| DrawCall { run, part }));
        };
        if let Work::Parts(selection) = &draw.work {
            for &part in &self.order {
                selection[part].iter().for_each(|run| add(part, run.clone()));
            }
            return;
        }
        let by_material = mesh.is_model() && draw.reads_material();
        let joined = |&a: &usize, &b: &usize| {
            let a = &mesh.parts[a];
            let b = &mesh.parts[b];
            let texture = |part: &Part| part.texels.as_ref().map(std::sync::Arc::as_ptr);
            let material = |part: &Part| part.material.as_ref().map(std::sync::Arc::as_ptr);
            let look_alike = texture(a) == texture(b) && (!by_material || material(a) == material(b));
            a.range.end == b.range.start && is_list(a.topology) && a.topology == b.topology && look_alike
        };
        for parts in self.order.chunk_by(joined) {
            add(parts[0], mesh.parts[parts[0]].range.start..mesh.parts[parts[parts.len() - 1]].range.end);
        }
    }
}

fn is_list(topology: Topology) -> bool {
    matches!(topology, Topology::Triangles | Topology::Lines | Topology::Points)
}

impl DrawCall {
    /// The draw's shader and attributes must be bound.
    pub fn make(&self, gl: &gl::Context, draw: &Draw, instances: u32, context: FrameContext, pool: &ResourcePool) {
        self.make_as(self.topology(draw), gl, draw, instances, context, pool);
    }

    pub fn topology(&self, draw: &Draw) -> Topology {
        let own = draw.gpu.mesh.parts.get(self.part).map_or(Topology::Points, |part| part.topology);
        if draw.patch.is_some() { Topology::Patches } else { own }
    }

    pub fn make_as(
        &self,
        topology: Topology,
        gl: &gl::Context,
        draw: &Draw,
        instances: u32,
        context: FrameContext,
        pool: &ResourcePool,
    ) {
        context.bind_part(gl, draw, self.part, pool);
        self.issue(topology, gl, draw, instances, pool, draw.program.takes_offsets);
    }

    /// The textures must be bound too. `sets_offsets` says that the bound shader must be told where each call begins.
    pub fn issue(
        &self,
        topology: Topology,
        gl: &gl::Context,
        draw: &Draw,
        instances: u32,
        pool: &ResourcePool,
        sets_offsets: bool,
    ) {
        let mesh = &draw.gpu.mesh;
        let issue = |elements: Elements, start: u32, instances: Range<u32>| {
            if sets_offsets {
                gl.set_bound_int(Stage::FIRST_PRIMITIVE, mesh.primitives_before(self.part, start, draw.patch));
                gl.set_bound_int(Stage::FIRST_INSTANCE, instances.start);
            }
            draw.attributes.array.draw(topology, elements, instances.len() as u32);
        };
        // llvmpipe cuts a long call up by itself, and in Mesa 22 it counts patches from 0 in each piece.
        let whole_patches = |elements_each: u32| {
            let patch = draw.patch?;
            (sets_offsets && gl.is_software()).then(|| (LLVMPIPE_PIECE / (elements_each * patch)).max(1) * patch)
        };
        match (&draw.work, &mesh.indices) {
            (Work::Dispatch(groups), _) => gl.dispatch(*groups),
            (Work::IndirectDispatch(command), _) => command.buffer.dispatch(),
            (Work::Cover(resource, group), _) => {
                let size = pool.read(*resource).map_or(UVec3::ZERO, |texture| texture.spec.size);
                gl.dispatch((size + *group - 1) / *group);
            }
            (Work::IndirectMesh(command), indices) => {
                let indexed = !matches!(indices, Indices::None);
                issue(Elements::Indirect { command: &command.buffer, indexed }, 0, 0..instances);
            }
            (_, Indices::Quads) => {
                // Where sprites need several calls, each instance is finished before the next is begun.
                let at_once = if self.run.len() > quads::BATCH as usize { 1 } else { instances.max(1) };
                for instances in quads::batches(0..instances, at_once) {
                    for run in quads::batches(self.run.clone(), whole_patches(6).unwrap_or(quads::BATCH)) {
                        let elements = Elements::Batch { count: 6 * run.len() as u32, base: 4 * run.start };
                        issue(elements, run.start, instances.clone());
                    }
                }
            }
            (_, indices) => {
                let elements = if matches!(indices, Indices::None) { Elements::Vertices } else { Elements::Indices };
                for run in quads::batches(self.run.clone(), whole_patches(1).unwrap_or(u32::MAX)) {
                    issue(elements(run.clone()), run.start, 0..instances);
                }
            }
        }
    }
}
