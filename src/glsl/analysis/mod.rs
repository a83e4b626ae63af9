//! What is known of a stage's code: its declarations, names and types. It needs no GL context and reads no file.

mod access;
mod code;
mod declarations;

pub use access::{Access, access};
pub use code::Analysis;
pub use declarations::{Global, UniformDeclaration};
