//! Finds what is drawn at a pixel.

use glam::{Vec2, Vec3};

use super::frame::Request;
use super::pipeline::Draw;
use crate::mesh::{Hit, Ray};
use crate::project::{Extent, MAIN_CAMERA};

#[derive(Clone, Copy, Debug)]
pub struct Picked {
    /// An index into the scene's meshes.
    pub mesh: usize,
    pub hit: Hit,
    pub in_world: Vec3,
}

impl Request {
    /// Whether a pass's meshes lie on the picture as they are drawn: on the screen, or in a target of the same shape through the same camera.
    fn is_seen(&self, index: usize) -> bool {
        let (pipeline, pass) = (&self.pipeline, &self.pipeline.passes[index]);
        let follows_picture = pass
            .sized_by
            .and_then(|store| pipeline.stores[store].target())
            .is_some_and(|target| matches!(target.extent, Extent::Scaled(_)));
        let main = |draw: &Draw| draw.camera.is_none_or(|camera| pipeline.scene.cameras[camera].name == MAIN_CAMERA);
        !self.skipped.contains(&index)
            && (pass.is_on_screen() || follows_picture && pipeline.draws[pass.draws.clone()].iter().all(main))
    }

    /// The corners of a picked triangle, or of its sprite, as shares of the picture from its bottom left.
    pub fn outline(&self, mesh: usize, hit: &Hit) -> Option<Vec<Vec2>> {
        let draw =
            self.pipeline.draws.iter().rev().find(|draw| draw.placed == Some(mesh) && self.is_seen(draw.pass))?;
        let to_clip = self.pipeline.transforms(draw, None, &self.values, self.inputs.size).to_clip();
        let corners = draw.gpu.mesh.corners(hit, self.moment())?.into_iter().map(|corner| to_clip * corner.extend(1.0));
        corners.map(|clip| (clip.w > 0.0).then(|| Vec2::new(clip.x, clip.y) / clip.w / 2.0 + 0.5)).collect()
    }

    /// Meshes are taken to lie where the default vertex stage would put them.
    pub fn pick(&self, pixel: Vec2) -> Option<Picked> {
        let (pipeline, size) = (&self.pipeline, self.inputs.size);
        let point = (pixel.as_dvec2() + 0.5) / size.as_dvec2() * 2.0 - 1.0;
        let (mut picked, mut depth, mut picked_on_screen) = (None, f64::INFINITY, true);
        for (index, pass) in pipeline.passes.iter().enumerate().filter(|(index, _)| self.is_seen(*index)) {
            if pass.clear.is_some() && pass.is_on_screen() && picked_on_screen {
                (picked, depth) = (None, f64::INFINITY);
            }
            for draw in pipeline.draws.iter().filter(|draw| draw.pass == index) {
                let Some(mesh) = draw.placed.filter(|&mesh| pipeline.scene.meshes[mesh].instances(&self.values) > 0)
                else {
                    continue;
                };
                let transforms = pipeline.transforms(draw, None, &self.values, size);
                let to_clip = transforms.to_clip().as_dmat4();
                let Some(hit) = draw.gpu.mesh.pick(Ray::through(point, to_clip), self.moment(), draw.state.depth)
                else {
                    continue;
                };
                let own_depth = to_clip.project_point3(hit.point).z;
                if draw.state.depth && own_depth > depth {
                    continue;
                }
                picked_on_screen = pass.is_on_screen();
                (picked, depth) = (
                    Some(Picked { mesh, hit, in_world: transforms.model.transform_point3(hit.point.as_vec3()) }),
                    if draw.state.depth { own_depth } else { depth },
                );
            }
        }
        picked
    }
}
