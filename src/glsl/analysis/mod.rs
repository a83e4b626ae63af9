//! What is known of a stage's code: its declarations, names and types. It needs no GL context and reads no file.

mod access;
pub mod builtins;
mod check;
mod code;
mod constructors;
mod declarations;
mod expressions;
mod functions;
mod hints;
pub(super) mod inlining;
mod language;
mod names;
mod operators;
mod overloads;
mod position;
mod reachability;
mod recovery;
mod referents;
mod report;
mod scope;
mod signature;
mod statements;
#[cfg(test)]
mod tests;
mod types;
mod variables;

pub use access::{Access, access};
pub use builtins::is_built_in_function;
pub use check::{Call, Checked, CheckedFunction, check};
pub use code::Analysis;
pub use constructors::member_type;
pub use declarations::{Global, UniformDeclaration};
pub use expressions::SWIZZLE_SETS;
pub use language::Options;
pub use reachability::{reached_from, reached_overloads};
pub use referents::{NameKind, Referent, Referents, referents};
pub use report::{NO_MAIN, UNPORTABLE, as_written};
pub use scope::{Scope, Storage, Symbol};
pub use signature::Signature;
pub use types::{Component, DataType, Field, Numeric, value_type};
pub use variables::is_reserved;
