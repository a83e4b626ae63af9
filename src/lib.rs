//! A live GLSL playground. `docs/architecture.md` shows how these modules fit together.
#![deny(unsafe_code)]

pub mod app;
pub mod asset;
pub mod cli;
pub mod debug;
pub mod diagnostic;
pub mod dialect;
pub mod export;
pub mod files;
pub mod gl;
pub mod glsl;
pub mod input;
pub mod mesh;
pub mod playground;
pub mod project;
pub mod render;
pub mod watch;

fn regex(pattern: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(pattern).expect("the pattern is a tested constant")
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
