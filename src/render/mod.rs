//! Builds a project into a pipeline, and draws frames of it. It knows nothing of windows.
//!
//! Each folder uses only those before it: `resources`, `scene`, `program`, `bindings`, `pipeline`, `build`, `frame`,
//! `execute`, `capture`, `renderer`. The first six make a [`Pipeline`], and the others turn a [`Request`] into a
//! [`Frame`]. The frame graph itself is in `crate::graph`.

mod bindings;
mod build;
mod capture;
mod execute;
mod frame;
mod pipeline;
mod program;
mod renderer;
mod resources;
mod scene;

pub use bindings::{MacroSwitch, is_engines_uniform};
pub use build::Builder;
pub use frame::{
    Counts, DebugImage, DebugQuery, DebugRecording, DebugResult, DebugSubject, Frame, Picked, Readback,
    ReadbackRequest, Request, THUMBNAIL_SIDE,
};
pub use pipeline::{Canvas, Pipeline};
pub use program::stages::lower as lower_stages;
pub use program::{FullScreenShader, PreviewPolicy, ProgramVariant};
pub use renderer::{BackgroundSimulation, Checkpoint, Failure, Renderer};
pub use scene::{BuiltinUniform, Control, Precedence, SceneCamera, SceneMesh, Tracks, UniformSource, ValuesAt};

// The parts of a pipeline that `share` reads.
pub(crate) use bindings::{Feed, Provider, TextureBinding};
pub(crate) use pipeline::{Draw, Work};
pub(crate) use program::defaults::is_default as is_default_stage;
pub(crate) use resources::GpuTexture;
pub(crate) use scene::builtins::value as builtin_value;
pub(crate) use scene::expression::{Expression, Operation};
