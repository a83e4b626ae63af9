//! The speaker, the microphone and MIDI controllers.
//!
//! Sound goes through PulseAudio's protocol on Linux, which PipeWire also speaks, and through cpal elsewhere. cpal and
//! midir link ALSA on Linux, so there they come only with the `devices` feature.

mod microphone;
mod midi;
#[cfg(any(feature = "devices", windows, target_vendor = "apple"))]
mod native;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod pulse;
mod speaker;

use std::sync::{Arc, OnceLock};

pub use microphone::Microphone;
pub use midi::{Midi, check_midi};
pub use speaker::Speaker;

/// Of interleaved samples.
#[derive(Clone, Copy)]
struct Format {
    rate: u32,
    channels: usize,
}

/// Fills a buffer that will be heard in so many seconds.
type Fill = Box<dyn FnMut(&mut [f32], Format, f64) + Send>;
type Receive = Box<dyn FnMut(&[f32], Format) + Send>;
/// Why a stream has ended by itself.
type Failure = Arc<OnceLock<String>>;
/// It runs until it is dropped.
type Stream = Box<dyn Send>;

/// A way to the system's default speaker and microphone.
trait Backend {
    fn name(&self) -> String;
    fn play(self: Box<Self>, fill: Fill, failure: Failure) -> Result<Stream, String>;
    fn record(self: Box<Self>, receive: Receive, failure: Failure) -> Result<Stream, String>;
}

#[cfg(any(windows, target_vendor = "apple"))]
fn backend() -> Result<Box<dyn Backend>, String> {
    Ok(Box::new(native::Host))
}

#[cfg(all(unix, not(target_vendor = "apple")))]
fn backend() -> Result<Box<dyn Backend>, String> {
    match pulse::Server::connect() {
        Ok(server) => Ok(Box::new(server)),
        #[cfg(feature = "devices")]
        Err(_) => Ok(Box::new(native::Host)),
        #[cfg(not(feature = "devices"))]
        Err(cause) => {
            Err(format!("{cause}; start PulseAudio or PipeWire's pipewire-pulse, or for ALSA, {ADD_FEATURE}"))
        }
    }
}

#[cfg(not(any(feature = "devices", windows, target_vendor = "apple")))]
const ADD_FEATURE: &str =
    "build shaderpad with `--features devices` (on Debian, after `apt install libasound2-dev pkg-config`)";

/// What sound would go through, or why there can be none.
pub fn describe_sound() -> String {
    backend().map_or_else(|cause| cause, |backend| backend.name())
}
