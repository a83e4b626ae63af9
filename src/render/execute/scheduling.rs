//! Tells the frame graph's scheduler about a request and the resource pool.

use std::sync::Arc;

use super::context::FrameContext;
use super::pool::ResourcePool;
use crate::graph::{Contents, FrameGraph, FrameInputs, GraphResource, Pass, Versions, hash};

impl FrameInputs for FrameContext<'_> {
    fn graph(&self) -> FrameGraph<'_> {
        self.request.pipeline.graph()
    }

    fn is_skipped(&self, pass: usize) -> bool {
        self.request.skipped.contains(&pass)
    }

    fn is_captured(&self, pass: usize) -> bool {
        self.request.readback.debug_query.as_ref().is_some_and(|query| query.concerns(pass))
            || self.request.picks_from(pass)
    }

    fn wants_sound(&self) -> bool {
        self.request.readback.sound
    }

    fn initial_data_hash(&self, resource: &GraphResource) -> u64 {
        hash(self.request.pipeline.gpu_buffer(resource).map(Arc::as_ptr))
    }

    fn layout_hash(&self, resource: &GraphResource) -> u64 {
        let spec = self.request.pipeline.target_spec(resource, self.inputs.size, &self.request.values);
        hash(spec.map(|spec| (spec.size, spec.format)))
    }

    fn pass_hash(&self, pass: &Pass) -> u64 {
        self.signature(pass, true)
    }

    fn edit_hash(&self, pass: &Pass) -> u64 {
        self.edits(pass)
    }
}

impl Contents for ResourcePool {
    fn versions(&mut self, resource: usize) -> &mut Versions {
        &mut self.allocations[resource].versions
    }

    fn clear(&mut self, resource: usize) {
        self.reset(resource);
    }
}
