//! A project, built and ready to draw.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::attributes::Attributes;
use super::bind::{Feed, PictureFeed};
use super::control::{Control, Shown};
use super::defaults::State;
use super::program::Program;
use super::resources::GpuMesh;
use super::scene::{Rig, Scene, Transforms};
use super::sources;
use crate::input::Inputs;
use crate::mesh::Kind;
use crate::project::{Builtin, MAIN_CAMERA, Value};

pub struct Pipeline {
    pub passes: Vec<Pass>,
    /// Those of all passes, in order.
    pub(super) draws: Vec<Draw>,
    pub scene: Scene,
    pub controls: Vec<Control>,
    pub shown: Vec<Shown>,
}

pub struct Pass {
    pub name: String,
    pub(super) clear: Option<Vec4>,
}

/// One mesh in one pass.
pub(super) struct Draw {
    pub pass: usize,
    /// An index into the scene. `None` for the full-screen triangle.
    pub placed: Option<usize>,
    pub gpu: Arc<GpuMesh>,
    pub camera: Option<usize>,
    pub program: Arc<Program>,
    pub attributes: Attributes,
    pub state: State,
    /// One for each of the shader's uniforms.
    pub feeds: Vec<Feed>,
    /// One for each texture unit.
    pub pictures: Vec<PictureFeed>,
    /// Whether vertices land where the mesh says, which a user's vertex stage need not respect.
    pub predictable: bool,
}

impl Pipeline {
    /// Whether the picture changes with the clock.
    pub fn moves(&self) -> bool {
        self.shown.iter().any(|shown| shown.source.moves()) || self.meshes_move()
    }

    pub(super) fn uses_depth(&self) -> bool {
        self.draws.iter().any(|draw| draw.state.depth)
    }

    fn meshes_move(&self) -> bool {
        self.draws.iter().any(|draw| draw.gpu.mesh.moves())
    }

    /// Whether these two give the same picture.
    pub fn same_inputs(&self, a: &Inputs, b: &Inputs) -> bool {
        let value = |shown: &Shown, inputs| sources::value(shown.source, shown.kind, inputs, &Transforms::default());
        a.size == b.size
            && (a.time == b.time || !self.meshes_move())
            && self.shown.iter().all(|shown| value(shown, a) == value(shown, b))
    }

    /// The camera that the mouse moves, if that would change the picture.
    pub fn main_camera(&self) -> Option<&Rig> {
        let main = self.scene.camera_named(MAIN_CAMERA)?;
        let reads = |draw: &Draw, feed: &Feed| matches!(*feed, Feed::Source(Builtin::View | Builtin::Projection | Builtin::Mvp | Builtin::Eye, named) if named.or(draw.camera) == Some(main));
        self.draws.iter().any(|draw| draw.feeds.iter().any(|feed| reads(draw, feed))).then(|| &self.scene.cameras[main])
    }

    /// As a draw sees them, through its own camera or through the one `named`.
    pub(super) fn transforms(&self, draw: &Draw, named: Option<usize>, values: &[Value], size: UVec2) -> Transforms {
        self.scene.transforms(
            draw.placed,
            named.or(draw.camera),
            named.is_none() && draw.gpu.mesh.kind == Kind::Pixels,
            values,
            size,
        )
    }

    /// The value that a built-in uniform has in the first draw that reads it.
    pub fn shown_value(&self, shown: &Shown, inputs: &Inputs, values: &[Value]) -> Value {
        let transforms = self.transforms(&self.draws[shown.draw], shown.camera, values, inputs.size);
        sources::value(shown.source, shown.kind, inputs, &transforms)[..shown.kind.components()].to_vec()
    }
}
