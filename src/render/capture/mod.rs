//! Gets data out of a frame: debugger recordings, picks, thumbnails and buffer rows.
//!
//! - Nothing is compiled, drawn or read unless the request asks for it.
//! - A capture never changes the picture or the state. It draws into scratch textures, and what its shaders write to
//!   buffers and images is restored.

mod debugger;
mod instrumented;
mod pass;
mod picker;
mod reader;

pub use debugger::DebugCapture;
pub use pass::CapturedPass;
pub use picker::Picker;
pub use reader::ResourceReader;
