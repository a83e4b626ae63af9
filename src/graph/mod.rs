//! The frame graph as plain data: resources, the passes that use them, and which passes a frame has to run.
//!
//! - Nothing here names a GL type or needs a context. `render` owns the textures and buffers.
//! - Passes run in the project's order. Scheduling only leaves passes out.
//! - Within a build, a resource is known by its index, and the screen's is 0. Across builds it is known by its
//!   [`ResourceId`].
//! - No pass updates the state twice for one frame, even if the frame is abandoned and begun again.

mod checkpoints;
mod pass;
mod progress;
mod resource;
mod schedule;
mod state;
#[cfg(test)]
mod tests;

pub use checkpoints::{is_checkpoint_due, least_useful_checkpoint};
pub use pass::{Pass, PassUsage, mark_shifted};
pub use progress::{ALL_PASSES, Seek, StateProgress};
pub use resource::{GraphResource, GraphResources, ResourceId, SCREEN};
pub use schedule::{Contents, FrameInputs, Schedule, Versions, hash};

/// A view of a built graph.
#[derive(Clone, Copy)]
pub struct FrameGraph<'a> {
    pub resources: &'a [GraphResource],
    pub passes: &'a [Pass],
}

impl FrameGraph<'_> {
    /// The indices of the resources that are state.
    pub fn state(self) -> impl Iterator<Item = usize> {
        (0..self.resources.len()).filter(move |&index| self.resources[index].is_state)
    }

    fn writes_state(self, used: &PassUsage) -> bool {
        used.access.writes && self.resources[used.resource].is_state
    }

    fn writes_offscreen(self, used: &PassUsage) -> bool {
        used.access.writes && !self.resources[used.resource].on_screen
    }
}
