//! What can be picked, and what a pick gives. The `Picker` does the drawing.

use glam::{Vec2, Vec3};

use super::request::Request;
use crate::mesh::{Primitive, Ray};
use crate::project::{Extent, MAIN_CAMERA};
use crate::render::pipeline::Draw;

#[derive(Clone, Debug, PartialEq)]
pub struct Picked {
    /// The name of its mesh.
    pub mesh: String,
    /// The index of the draw that showed it.
    pub(crate) draw: usize,
    /// Its `gl_PrimitiveID`, before any geometry stage.
    pub number: u32,
    pub instance: u32,
    /// `None` if only the GPU knows which vertices are drawn.
    pub primitive: Option<Primitive>,
    pub is_patch: bool,
    /// Where it was clicked, as a fraction of the picture from its bottom left.
    pub place: Vec2,
}

impl Picked {
    pub fn vertices(&self) -> &[u32] {
        self.primitive.as_ref().map_or(&[], |primitive| &primitive.vertices)
    }
}

impl Request {
    /// Whether a pass's meshes line up with the picture: it draws on the screen, or through the main camera into a
    /// target that scales with the picture.
    pub(crate) fn is_seen(&self, index: usize) -> bool {
        let pipeline = &self.pipeline;
        let pass = &self.pipeline.passes[index];
        let follows_picture = pass
            .sized_by
            .and_then(|resource| pipeline.graph_resources[resource].target())
            .is_some_and(|target| matches!(target.extent, Extent::Scaled(_)));
        let main = |draw: &Draw| draw.camera.is_none_or(|camera| pipeline.scene.cameras[camera].name == MAIN_CAMERA);
        !self.skipped.contains(&index)
            && (pass.is_on_screen() || follows_picture && pipeline.draws[pass.draws.clone()].iter().all(main))
    }

    /// The draw whose pick is to be outlined. After a rebuild, that is the last which shows the same mesh.
    pub(crate) fn outlined_draw(&self) -> Option<usize> {
        let picked = self.readback.outline.as_ref()?;
        let draws = &self.pipeline.draws;
        let shows_it = |&index: &usize| {
            let mesh = draws.get(index).and_then(|draw| draw.placed);
            mesh.is_some_and(|mesh| self.pipeline.scene.meshes[mesh].name == picked.mesh)
                && self.is_seen(draws[index].pass)
        };
        std::iter::once(picked.draw).chain((0..draws.len()).rev()).find(shows_it)
    }

    /// Whether a pick or an outline needs this pass to be run, though its targets are up to date.
    pub(crate) fn picks_from(&self, index: usize) -> bool {
        let pipeline = &self.pipeline;
        let pass = &self.pipeline.passes[index];
        let has_meshes = || pipeline.draws[pass.draws.clone()].iter().any(|draw| draw.placed.is_some());
        let is_asked = self.readback.pick.is_some() && has_meshes() && self.is_seen(index)
            || self.outlined_draw().is_some_and(|draw| pass.draws.contains(&draw));
        // Such a pass may have read state that has moved on since.
        is_asked && !(pass.once && pipeline.keeps_state)
    }

    /// The nearest surface in the middle of the picture, in world space. It is found at once, with no drawing, so
    /// meshes are taken to lie where the default vertex stage would put them.
    pub fn surface_ahead(&self) -> Option<Vec3> {
        let seen = self.pipeline.draws.iter().filter(|draw| draw.gpu.mesh.bounds.is_some() && self.is_seen(draw.pass));
        let hits = seen.filter_map(|draw| {
            let values = self.values_at(self.inputs.time);
            draw.placed.filter(|&mesh| self.pipeline.scene.meshes[mesh].instances(values) > 0)?;
            let transforms = self.pipeline.transforms(draw, None, values, self.inputs.size);
            let to_clip = transforms.to_clip().as_dmat4();
            let point = draw.gpu.mesh.cast(Ray::through(glam::DVec2::ZERO, to_clip), self.moment())?;
            Some((to_clip.project_point3(point).z, transforms.model.transform_point3(point.as_vec3())))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    }
}
