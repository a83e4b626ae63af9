//! Works out a frame's draw calls before any is made.

use std::ops::Range;

use glam::{UVec3, Vec4};

use super::memory::Memory;
use super::pipeline::{Draw, Work};
use super::values::{Run, Setting};
use crate::gl::{self, Elements};
use crate::mesh::{Indices, Part, quads};
use crate::project::{Cull, Topology};

/// Long lists are cut too, so that a slow frame has places to pause. Whole triangles and lines.
const LIST_BATCH: u32 = 6 * 32_768;

pub struct Call {
    /// Of the mesh's vertices, quads or indices.
    pub run: Range<u32>,
    /// The part whose topology and picture it uses.
    pub part: usize,
}

#[derive(Default)]
pub struct Plan {
    /// The parts that are drawn.
    order: Vec<usize>,
    pub instances: u32,
    pub calls: Vec<Call>,
    /// In all instances together.
    pub triangles: usize,
}

/// What a pass drew in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub draw_calls: usize,
    pub triangles: usize,
}

impl Plan {
    /// Keeps its memory. A draw that is not `run` gets no calls.
    pub fn make(&mut self, draw: &Draw, setting: Setting, run: bool) {
        let (pipeline, mesh) = (&setting.request.pipeline, &draw.gpu.mesh);
        self.instances =
            draw.placed.map_or(1, |placed| pipeline.scene.meshes[placed].instances(&setting.request.values));
        self.calls.clear();
        self.triangles = 0;
        if !run || self.instances == 0 {
            return;
        }
        if !draw.work.is_direct() {
            return self.calls.push(Call { run: 0..0, part: 0 });
        }
        let (transforms, instances) = (setting.transforms(draw, None, Run::default()), self.instances);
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
        let nearness = |index: usize| {
            mesh.parts[index]
                .blended_at
                .map_or(f32::NEG_INFINITY, |centre| (transforms.view * transforms.model).transform_point3(centre).z)
        };
        self.order.clear();
        self.order.extend((0..mesh.parts.len()).filter(|&index| !unseen(&mesh.parts[index])));
        self.order.sort_unstable_by(|&a, &b| nearness(a).total_cmp(&nearness(b)).then(a.cmp(&b)));
        let length = |part: usize| match (&mesh.indices, draw.patch) {
            (Indices::Quads, _) => quads::BATCH,
            // Cutting would change the order of instances, and restart gl_PrimitiveID more than it must.
            (_, None) if is_list(mesh.parts[part].topology) && instances == 1 => LIST_BATCH,
            _ => u32::MAX,
        };
        let joined = |&a: &usize, &b: &usize| {
            let (a, b, picture) =
                (&mesh.parts[a], &mesh.parts[b], |part: &Part| part.picture.as_ref().map(std::sync::Arc::as_ptr));
            a.range.end == b.range.start && is_list(a.topology) && a.topology == b.topology && picture(a) == picture(b)
        };
        for parts in self.order.chunk_by(joined) {
            let (part, run) =
                (parts[0], mesh.parts[parts[0]].range.start..mesh.parts[parts[parts.len() - 1]].range.end);
            self.triangles += mesh.triangles_in(mesh.parts[part].topology, run.len()) * instances as usize;
            self.calls.extend(quads::batches(run, length(part)).map(|run| Call { run, part }));
        }
    }
}

fn is_list(topology: Topology) -> bool {
    matches!(topology, Topology::Triangles | Topology::Lines | Topology::Points)
}

impl Call {
    /// The draw's shader and attributes must be bound.
    pub fn make(&self, gl: &gl::Context, draw: &Draw, instances: u32, setting: Setting, memory: &Memory) {
        let own = draw.gpu.mesh.parts.get(self.part).map_or(Topology::Points, |part| part.topology);
        self.make_as(if draw.patch.is_some() { Topology::Patches } else { own }, gl, draw, instances, setting, memory);
    }

    pub fn make_as(
        &self,
        topology: Topology,
        gl: &gl::Context,
        draw: &Draw,
        instances: u32,
        setting: Setting,
        memory: &Memory,
    ) {
        let mesh = &draw.gpu.mesh;
        setting.bind_pictures(draw, self.part, memory);
        let elements = match (&draw.work, &mesh.indices) {
            (Work::Dispatch(groups), _) => return gl.dispatch(*groups),
            (Work::IndirectDispatch(command), _) => return command.buffer.dispatch(),
            (Work::Cover(store, group), _) => {
                let size = memory.read(*store).map_or(UVec3::ZERO, |texture| texture.spec.size);
                return gl.dispatch((size + *group - 1) / *group);
            }
            (Work::IndirectMesh(command), indices) => {
                Elements::Indirect { command: &command.buffer, indexed: !matches!(indices, Indices::None) }
            }
            (_, Indices::None) => Elements::Vertices(self.run.clone()),
            (_, Indices::List(_)) => Elements::Indices(self.run.clone()),
            (_, Indices::Quads) => Elements::Batch { count: 6 * self.run.len() as u32, base: 4 * self.run.start },
        };
        draw.attributes.array.draw(topology, elements, instances);
    }
}
