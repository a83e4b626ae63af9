//! Runs a viewer on a private X display and reads its pixels. The window tests and the benchmark share it.
#![allow(dead_code, unused_imports, reason = "each user takes a part")]

mod display;
mod lsp;
mod messages;
mod process;
pub mod samples;
mod saves;

use std::time::{Duration, Instant};

pub use display::{Color, Display, Point, near};
pub use lsp::LanguageClient;
pub use process::Process;
pub use saves::Save;

/// Polls until `probe` gives something, and says how long that took.
pub fn wait_for<T>(patience: Duration, pause: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<(T, Duration)> {
    let start = Instant::now();
    while start.elapsed() < patience {
        if let Some(found) = probe() {
            return Some((found, start.elapsed()));
        }
        std::thread::sleep(pause);
    }
    None
}

pub fn random(below: u64) -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % below
}

pub fn sleep_ms(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

/// A colour as a GLSL expression.
pub fn vec3(color: Color) -> String {
    let [r, g, b] = color.map(|byte| f32::from(byte) / 255.0);
    format!("vec3({r:.6}, {g:.6}, {b:.6})")
}
