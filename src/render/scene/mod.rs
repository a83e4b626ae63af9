//! Controls, the placement of meshes and cameras, and the values of built-in uniforms.
//!
//! - All that the user can tune is a control, and its value is a list of numbers.
//! - Tuned values come with each request, so tuning never changes a scene. Nothing here calls GL.

pub mod builtins;
pub mod control;
pub mod expression;
mod placement;

pub use control::{BuiltinUniform, Control, Precedence, Tracks, UniformSource, ValuesAt};
pub use placement::{Scene, SceneCamera, SceneMesh, Transforms};
