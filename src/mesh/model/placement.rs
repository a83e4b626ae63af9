//! Joins a model's surfaces into a mesh that is posed, centred and scaled.

use glam::{Affine3A, Vec3};

use super::Options;
use crate::mesh::pose::{Rig, RigPart, Skeleton};
use crate::mesh::surface::{self, Surface, Vertex};
use crate::mesh::{Bounds, Changing, Mesh};
use crate::project::Topology;

/// An animated model's bounds hold it at this many moments, so that a camera frames the whole motion.
const FRAMED_MOMENTS: u32 = 8;

fn bounds_of(vertices: &[u8]) -> Option<Bounds> {
    Bounds::around(Vertex::all(vertices).map(|vertex| vertex.position))
}

/// `origin` is what the reader took from every position.
pub fn place(mut surfaces: Vec<Surface>, skeleton: Skeleton, origin: Vec3, options: Options) -> Result<Mesh, String> {
    let rest = skeleton.pose(None);
    let mut parts = Vec::<RigPart>::new();
    for surface in &mut surfaces {
        if surface.topology == Topology::Triangles && surface.deformer.mirrors(&rest) {
            surface.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|face| face.swap(1, 2));
        }
        let start = parts.last().map_or(0, |last| last.vertices.end);
        let deformer = std::mem::take(&mut surface.deformer);
        parts.push(RigPart { vertices: start..start + surface.positions.len(), deformer, centre: Vec3::ZERO });
    }
    let mut mesh = surface::join(surfaces, options.color, false)?;
    for (posed, part) in parts.iter_mut().zip(&mesh.parts) {
        posed.centre = part.blended_at.unwrap_or_default();
    }
    mesh.nodes = skeleton.nodes.clone();

    let mut bytes = mesh.buffers[0].bytes.take().unwrap_or_default();
    let duration = skeleton.animation.as_ref().map(|animation| animation.duration);
    let unposed = if duration.is_some() { bytes.clone() } else { Vec::new() };
    let mut rig = Rig { skeleton, parts, unposed };
    rig.apply(&rest, 0, &mut bytes);
    let bounds = bounds_of(&bytes).ok_or("it holds nothing to draw")?;
    let reach = Some((bounds.max - bounds.center()).max_element()).filter(|&reach| reach > 0.0).unwrap_or(1.0);
    let (centre, reach) = if options.fit { (bounds.center(), reach) } else { (-origin, 1.0) };

    if let Some(duration) = duration {
        rig.skeleton.root = Affine3A::from_scale(Vec3::splat(1.0 / reach)) * Affine3A::from_translation(-centre);
        let times = (0..=FRAMED_MOMENTS).map(|nth| 0.999 * duration * f64::from(nth) / f64::from(FRAMED_MOMENTS));
        let boxes = times.filter_map(|time| bounds_of(&rig.bytes(0..mesh.buffers[0].rows, Some(time))));
        mesh.bounds = Some(Bounds::around(boxes.flat_map(|own| [own.min, own.max])).unwrap_or(Bounds::UNIT));
        mesh.changing = Some(Changing::Posed(Box::new(rig)));
        return Ok(mesh);
    }
    let fitted = |position: Vec3| (position - centre) / reach;
    const STRIDE: usize = size_of::<Vertex>();
    for row in bytes.as_chunks_mut::<STRIDE>().0 {
        let vertex: Vertex = bytemuck::cast(*row);
        *row = bytemuck::cast(Vertex { position: fitted(vertex.position), ..vertex });
    }
    for (part, posed) in mesh.parts.iter_mut().zip(&rig.parts).filter(|(part, _)| part.blended_at.is_some()) {
        let own = &bytes[posed.vertices.start * STRIDE..posed.vertices.end * STRIDE];
        part.blended_at = bounds_of(own).map(Bounds::center);
    }
    mesh.bounds = Some(Bounds { min: fitted(bounds.min), max: fitted(bounds.max) });
    mesh.buffers[0].bytes = Some(bytes);
    Ok(mesh)
}
