//! GLSL as text: includes, the map back to users' files, declarations, and drivers' logs.

mod condition;
mod declare;
mod flat;
mod frontend;
mod globals;
mod highlight;
mod include;
pub mod instrument;
mod lenient;
mod lines;
mod log;
mod macros;
mod numbers;
pub mod port;
mod printing;
mod rewrite;
mod stage;
pub mod syntax;
mod tokens;
mod types;
pub mod typing;
mod zero;

pub use crate::project::StageKind;
pub use declare::Declaration;
pub use flat::{Edits, Flat};
pub use frontend::{Frontend, StageRequest};
pub use globals::{Access, Global};
pub use highlight::{Hue, Pieces, highlight};
pub use include::Environment;
pub use log::{compile_diagnostics, link_diagnostics};
pub use numbers::{NUMBERS, Numbers, differ_only_in_numbers};
pub use rewrite::{TO_PART, TO_PICTURE};
pub use stage::{Stage, Version};
pub use tokens::words;
pub use types::{Opaque, Scalar, Type, Usage};
