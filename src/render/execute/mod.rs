//! The parts of drawing a frame: the resource pool, each draw's list of calls, and binding its values.
//!
//! - A graph resource keeps its contents across builds for as long as its identity and its format stay the same.
//! - A target gets a second texture only if a pass samples it while writing it.
//! - A steady frame allocates nothing, unless vertices move or a video plays.

mod context;
mod plan;
mod pool;
mod scheduling;

pub use context::{FrameContext, Run};
pub use plan::{DrawCall, DrawPlan};
pub use pool::{ResourcePool, Saved, StateCopy};
