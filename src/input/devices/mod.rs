//! The speaker, the microphone and MIDI controllers, which come with the `devices` feature.

#[cfg(not(feature = "devices"))]
mod absent;
#[cfg(feature = "devices")]
mod present;

#[cfg(not(feature = "devices"))]
pub use absent::{Microphone, Midi, Speaker};
#[cfg(feature = "devices")]
pub use present::{Microphone, Midi, Speaker};

/// Why `what` cannot be used, if this build lacks it.
pub fn check(what: &str) -> Result<(), String> {
    let how = "install it with `cargo install --path . --features devices` (on Debian, after `apt install libasound2-dev pkg-config`)";
    cfg!(feature = "devices").then_some(()).ok_or(format!("{what} needs shaderpad's `devices` feature; {how}"))
}
