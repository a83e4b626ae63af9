//! What goes into the renderer and what comes out: requests, frames, readbacks, debug queries and picks.
//!
//! - A frame is a function of its request and of the state that the frame before it left.
//! - These types only describe. Nothing here calls GL.

mod debug;
mod pick;
mod readback;
mod replay;
mod request;

pub use debug::{DebugImage, DebugQuery, DebugRecording, DebugResult, DebugSubject};
pub use pick::Picked;
pub use readback::{Readback, ReadbackRequest, THUMBNAIL_SIDE};
pub use request::{Counts, Frame, Request};
