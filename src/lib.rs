//! Draws shaderpad's projects and shaders from your own program, with no window.
//!
//! ```no_run
#![doc = include_str!("../examples/pixels.rs")]
//! ```
#![deny(unsafe_code)]

mod budget;
mod graph;
#[cfg(test)]
mod layering;
mod programs;
mod sketch;

pub use sketch::{Error, Sketch};

// These serve the program, its tests and its benchmarks, and change freely. See `docs/architecture.md`.
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod asset;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod debug;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod dialect;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod gl;
#[doc(hidden)]
pub mod glsl;
#[doc(hidden)]
pub mod ide;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod mesh;
#[doc(hidden)]
pub mod playground;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod server;
#[doc(hidden)]
pub mod share;
#[doc(hidden)]
pub mod watch;
#[doc(hidden)]
pub mod workspace;

fn regex(pattern: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(pattern).expect("the pattern is a tested constant")
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
