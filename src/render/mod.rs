//! A built pipeline and a frame's inputs in, a picture out.

mod attributes;
mod bind;
mod build;
mod control;
mod defaults;
mod frame;
mod layers;
mod pick;
mod pipeline;
mod plan;
mod program;
mod resources;
mod scene;
mod screen;
mod slices;
mod sources;
mod unused;

pub use build::Builder;
pub use control::{Control, Shown};
pub use frame::{Frame, Renderer, Request};
pub use pick::Picked;
pub use pipeline::Pipeline;
pub use plan::Counts;
pub use scene::{Placed, Rig};
pub use screen::Screen;
