//! Prepares a pass's stages, compiles them, and keeps programs from build to build.
//!
//! - Programs are cached by their source text, so unchanged text is not compiled again.
//! - A program is used only in the context that compiled it.
//! - Errors and warnings never come from a preview shader's own log.

mod cache;
mod compiled;
pub mod defaults;
mod full_screen;
mod mapping;
mod preview;
pub mod stages;

pub use cache::ProgramCache;
pub use compiled::{Program, ProgramVariant, Texts, exact_texts, mapped_texts};
pub use defaults::FACE_FUNCTION;
pub use full_screen::FullScreenShader;
pub use mapping::Mapping;
pub use preview::PreviewPolicy;
pub use stages::root;
