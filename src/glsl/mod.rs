//! GLSL, from users' files to the text that a driver compiles, and from its log back to those files.

pub mod analysis;
mod frontend;
mod highlight;
mod inlining;
pub mod instrument;
mod lenient;
mod limits;
mod log;
mod lower;
mod numbers;
pub mod port;
mod precision;
mod preprocess;
pub mod problem;
mod report;
mod rewrite;
mod stage;
pub mod syntax;
mod types;
pub mod typing;
mod zero;

use preprocess::{condition, scanner as tokens};
mod flat {
    pub use super::{Edits, Flat};
}

pub use crate::project::StageKind;
pub use analysis::{Access, Global, UniformDeclaration};
pub use frontend::{Frontend, StageRequest};
pub use highlight::{Hue, Pieces, highlight};
pub use log::compile_diagnostics;
pub use lower::{Compiler, lower};
pub use numbers::{NUMBERS, Numbers, differ_only_in_numbers};
pub use preprocess::{
    Directive, Environment, INCLUDE_ONCE, TokenStream, TokenStream as Flat, Version, code_start, words,
};
pub use report::{compile_report, link_report};
pub use rewrite::{TO_PART, TO_PICTURE};
pub use stage::{Edits, Rewrite, Stage, StageCache};
pub use types::{Opaque, Scalar, Type, Usage};
