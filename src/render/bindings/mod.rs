//! Decides what feeds each uniform, sampler, image, block and vertex input of a linked program.
//!
//! - Names are resolved and types are checked here, at build time. A frame only follows the result.
//! - The command line outranks the mesh, then the pass, the project, and the shader's own comments.

mod attributes;
mod constants;
mod engines;
mod expressions;
pub mod feeds;
mod inactive;
mod material;
mod misplaced;
mod missing;
mod resources;
mod sizes;
mod switches;
mod uniforms;
pub mod unused;

pub use attributes::Attributes;
pub use constants::{Constants, find_constants};
pub use engines::is_engines_uniform;
pub use feeds::{BindingScope, DrawBindings, Feed, LinkedDraw, Provider, TextureBinding};
pub use inactive::InactiveResources;
pub use sizes::SizeUniforms;
pub use switches::{MacroSwitch, MacroSwitches, check_defines};
