//! GLSL, from users' files to the text that a driver compiles, and from its log back to those files.
//!
//! The folders are the stages, and each uses only those before it: `preprocess`, `syntax`, `analysis`, `stage`,
//! `transform`, `report`. None of them needs a GL context.

mod added_names;
pub mod analysis;
mod frontend;
mod highlight;
mod preprocess;
pub mod problem;
mod report;
mod stage;
pub mod syntax;
mod transform;
mod types;

pub use crate::project::StageKind;
pub use analysis::{Access, Global, UniformDeclaration};
pub use frontend::{Frontend, StageRequest};
pub use highlight::{KEYWORDS, Pieces, TokenClass, highlight};
pub use preprocess::{
    Directive, Environment, INCLUDE_ONCE, MacroDefinition, TokenStream, Tolerance, Version, code_start, scanner,
    search_order, words,
};
pub use report::{compile_diagnostics, compile_report, link_report};
pub use stage::{DIRECTIVES, Edits, Rewrite, Stage, StageCache};
pub use stage::{KeptMacros, Section};
pub use transform::{Compiler, Constant, Lifted, NUMBERS, Numbers, TO_PART, TO_PICTURE, instrument, lower, port};
pub use transform::{to_es, webgl_name, webgl_program};
pub use types::{Opaque, Scalar, Type, Usage};
