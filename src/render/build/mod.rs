//! Turns a project into a pipeline: loads, compiles, binds, and works out how each pass uses each graph resource.
//!
//! - A build gives a whole pipeline or none. It gives none if any diagnostic is an error.
//! - Whatever a preview shader draws is never kept for a later frame.

mod builder;
mod pass_usage;
mod selection;

pub use builder::Builder;
