//! A built project: the frame graph, with the programs, meshes and bindings of its draws.
//!
//! - Its structure never changes after the build. A save makes a new pipeline.
//! - It holds no targets and no tuned values, so a new pipeline can carry on with those of the old one.

mod built;
mod canvas;
mod draw;
mod needs;
mod precompile;
mod simulation;
mod snapshot;

pub use built::{NamedResource, Pipeline};
pub use canvas::Canvas;
pub use draw::{Draw, Work, check_groups};
