//! Each transform takes a stage and makes a new one, through edits of its tokens.

mod es;
pub mod instrument;
mod lenient;
mod lower;
mod mapping;
mod numbers;
mod offsets;
mod picking;
pub mod port;
mod precision;
mod unused;

pub use es::{to_es, webgl_name, webgl_program};
pub use lower::{Compiler, lower};
pub use mapping::{TO_PART, TO_PICTURE};
pub use numbers::{Constant, Lifted, NUMBERS, Numbers};
