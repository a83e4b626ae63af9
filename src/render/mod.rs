//! A built pipeline and a frame's inputs in, a picture out.

mod bind;
mod control;
mod frame;
mod pipeline;
mod program;
mod screen;
mod slices;
mod sources;
mod unused;

pub use control::{Control, Shown};
pub use frame::{Frame, Renderer, Request};
pub use pipeline::{Pipeline, Programs};
pub use screen::Screen;
