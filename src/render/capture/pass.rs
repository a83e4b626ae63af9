//! A pass that is ready to be drawn, as the debugger and the picker see it.

use glam::UVec2;

use crate::gl;
use crate::graph::Pass;
use crate::project::Topology;
use crate::render::execute::{DrawPlan, FrameContext, ResourcePool, Run};

/// A pass that is about to be drawn.
#[derive(Clone, Copy)]
pub struct CapturedPass<'a> {
    pub context: FrameContext<'a>,
    pub pool: &'a ResourcePool,
    pub plans: &'a [DrawPlan],
    pub pass: &'a Pass,
    pub run: Run,
}

impl CapturedPass<'_> {
    pub fn size(self) -> UVec2 {
        self.context.inputs_of(self.pass).size
    }

    pub fn draws(self) -> impl DoubleEndedIterator<Item = usize> {
        self.pass.draws.clone().filter(move |&index| !self.plans[index].calls.is_empty())
    }

    pub fn make_calls(self, gl: &gl::Context, index: usize) {
        let draw = &self.context.request.pipeline.draws[index];
        let plan = &self.plans[index];
        for call in &plan.calls {
            self.context.bind_some_textures(&draw.inactive_resources.textures, draw, call.part, self.pool);
            call.make(gl, draw, plan.instances, self.context, self.pool);
        }
    }

    pub fn make_points(self, gl: &gl::Context, index: usize) {
        let draw = &self.context.request.pipeline.draws[index];
        let plan = &self.plans[index];
        for call in &plan.calls {
            self.context.bind_some_textures(&draw.inactive_resources.textures, draw, call.part, self.pool);
            call.make_as(Topology::Points, gl, draw, plan.instances, self.context, self.pool);
        }
    }
}
