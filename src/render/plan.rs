//! Works out a frame's draw calls before any is made.

use std::ops::Range;

use glam::Vec4;

use super::frame::Request;
use super::pipeline::Draw;
use super::resources::GpuPicture;
use super::scene::Transforms;
use crate::gl::Elements;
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

pub struct Plan {
    pub transforms: Transforms,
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
    pub fn new(draw: &Draw, request: &Request) -> Self {
        let (pipeline, mesh) = (&request.pipeline, &draw.gpu.mesh);
        let transforms = pipeline.transforms(draw, None, &request.values, request.inputs.size);
        let instances = draw.placed.map_or(1, |placed| pipeline.scene.meshes[placed].instances(&request.values));
        let to_clip = transforms.to_clip();
        // The one point, perhaps at infinity, that all lines of sight pass through.
        let viewer = to_clip.as_dmat4().inverse().mul_vec4(-Vec4::Z.as_dvec4()).as_vec4();
        let unseen = |part: &Part| {
            let backwards = |bounds| {
                draw.state.cull == Cull::Back
                    && part.facing.is_some_and(|normal| crate::mesh::Bounds::faces_away(bounds, normal, viewer))
            };
            draw.predictable && part.bounds.is_some_and(|bounds| backwards(bounds) || bounds.is_outside(to_clip))
        };
        let drawn = instances > 0 && !request.skipped.contains(&draw.pass);

        let mut runs = Vec::<Call>::new();
        let mut parts: Vec<_> = mesh.parts.iter().enumerate().filter(|(_, part)| drawn && !unseen(part)).collect();
        let nearness = |part: &Part| {
            part.blended_at
                .map_or(f32::NEG_INFINITY, |centre| (transforms.view * transforms.model).transform_point3(centre).z)
        };
        parts.sort_by(|a, b| nearness(a.1).total_cmp(&nearness(b.1)));
        for (index, part) in parts {
            let picture = |part: &Part| part.picture.as_ref().map(std::sync::Arc::as_ptr);
            let alike = |other: &Part| {
                is_list(part.topology) && other.topology == part.topology && picture(other) == picture(part)
            };
            match runs.last_mut().filter(|last| last.run.end == part.range.start && alike(&mesh.parts[last.part])) {
                Some(last) => last.run.end = part.range.end,
                None => runs.push(Call { run: part.range.clone(), part: index }),
            }
        }
        let length = |part: usize| match mesh.indices {
            Indices::Quads => quads::BATCH,
            // Cutting would change the order of instances, and restart gl_PrimitiveID more than it must.
            _ if is_list(mesh.parts[part].topology) && instances == 1 => LIST_BATCH,
            _ => u32::MAX,
        };
        let calls: Vec<_> = runs
            .into_iter()
            .flat_map(|Call { run, part }| quads::batches(run, length(part)).map(move |run| Call { run, part }))
            .collect();
        let each: usize =
            calls.iter().map(|call| mesh.triangles_in(mesh.parts[call.part].topology, call.run.len())).sum();
        Self { transforms, instances, calls, triangles: each * instances as usize }
    }
}

fn is_list(topology: Topology) -> bool {
    matches!(topology, Topology::Triangles | Topology::Lines | Topology::Points)
}

impl Call {
    /// The draw's shader and attributes must be bound.
    pub fn make(&self, draw: &Draw, instances: u32) {
        let mesh = &draw.gpu.mesh;
        for (unit, feed) in (0..).zip(&draw.pictures) {
            let picture: &GpuPicture =
                draw.gpu.pictures[self.part].as_ref().filter(|_| feed.by_part).unwrap_or(&feed.picture);
            picture.bind(unit, |sampling| crate::project::Sampling {
                wrap: feed.wrap.map_or(sampling.wrap, |wrap| [wrap; 2]),
                ..sampling
            });
        }
        let elements = match mesh.indices {
            Indices::None => Elements::Vertices(self.run.clone()),
            Indices::List(_) => Elements::Indices(self.run.clone()),
            Indices::Quads => Elements::Batch { count: 6 * self.run.len() as u32, base: 4 * self.run.start },
        };
        draw.attributes.array.draw(mesh.parts[self.part].topology, elements, instances);
    }
}
