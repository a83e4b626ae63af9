//! OpenGL behind safe types. All of the crate's `unsafe` is here.
//!
//! Every call needs a current context. [`Headless`], [`WindowContext`] and [`Worker`] each keep one
//! current on their thread, and are the only sources of a [`Context`]. Textures and fences may
//! move between the threads of one window. All else is used where it was made, but may be dropped anywhere.
//!
//! An `unsafe` block with no comment relies only on that current context.
#![allow(unsafe_code)]

mod block;
mod block_values;
mod buffer;
mod context;
mod create;
mod exit;
mod framebuffer;
mod headless;
mod limits;
mod messages;
mod object;
mod offscreen;
mod overlay;
mod shader;
mod state;
mod texture;
mod timer;
mod uniform;
mod vertex_array;
mod window;
#[cfg(windows)]
mod windows;

pub use block::{Block, Cell, Column};
pub use buffer::Buffer;
pub use context::{Context, Fence};
pub use create::avoid_llvmpipe_shortcut;
pub use exit::{clean_up, exit_now, on_foreign_exit, survive_file_size_limit};
#[cfg(windows)]
pub use exit::{encoders, is_alone_in_console, on_console_close};
pub use framebuffer::{Copier, Framebuffer, MAX_OUTPUTS};
pub use headless::Headless;
pub use limits::{Feature, Limit};
pub use messages::Message;
pub use object::object_count;
pub use overlay::Overlay;
pub use shader::{Compiled, Input, Log, Shader};
pub use state::Rect;
pub use texture::{Texture, TextureSpec};
pub use timer::Timer;
pub use uniform::Uniform;
pub use vertex_array::{Connection, Elements, VertexArray};
pub use window::{SecondWindow, WindowContext, Worker};

/// For a thread that compiles. Drivers' compilers recurse deeply, and so does our parser.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot get an OpenGL 3.3 context: {0}\n{DRIVER_ADVICE}")]
    NoContext(String),
    #[error("there is no device `{0}`; these are here: {1}")]
    NoDevice(String, String),
    #[error("{0}")]
    TooLarge(String),
    #[error("the driver is out of memory")]
    OutOfMemory,
    #[error("the driver reset the GPU, as it does when a shader runs too long; look for an endless loop")]
    Lost,
    #[error("the driver refused a call: {0}")]
    Refused(String),
    #[error("the thread that draws has failed, which is a fault in shaderpad")]
    WorkerPanicked,
}

const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "Install your GPU's driver, or Mesa, which also runs with no GPU. On Debian or Ubuntu: \
     apt install libegl1 libegl-mesa0 libgl1 libglx-mesa0 libgl1-mesa-dri"
} else {
    "Install the current driver for your GPU."
};

impl From<glutin::error::Error> for Error {
    fn from(error: glutin::error::Error) -> Self {
        Self::NoContext(error.to_string())
    }
}

impl From<Error> for crate::diagnostic::Diagnostic {
    fn from(error: Error) -> Self {
        Self::error(error)
    }
}
