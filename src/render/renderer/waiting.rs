//! Waits for the driver: what a wait costs by itself, and which passes to blame if it ends in a GPU reset.

use std::time::{Duration, Instant};

use super::{Failure, Renderer};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Fence};
use crate::render::pipeline::Pipeline;

/// How long a measured latency is trusted, even when slices seem slow.
const LATENCY_LIFETIME: Duration = Duration::from_secs(1);

/// The time that a wait takes with nothing to wait for.
#[derive(Default)]
pub struct Latency {
    time: Duration,
    measured_at: Option<Instant>,
}

impl Renderer {
    /// Waits for all calls so far. The wait's own latency does not count as drawing.
    pub(super) fn finish(&mut self) -> Result<(), gl::Error> {
        let started = Instant::now();
        self.gl.finish()?;
        self.running.clear();
        self.is_drained = true;
        let waited = started.elapsed();
        let finished = Instant::now();
        let seems_slow = waited > self.latency.time + self.quick_time() / 2;
        if self.latency.measured_at.is_none_or(|then| seems_slow && then.elapsed() > LATENCY_LIFETIME) {
            // Another program's work can only lengthen a round trip, so the shorter measurement is the more accurate.
            let time = self.round_trip()?.min(self.round_trip()?);
            self.latency = Latency { time, measured_at: Some(Instant::now()) };
        }
        self.overhead += self.latency.time.min(waited) + finished.elapsed();
        Ok(())
    }

    pub(super) fn finish_fence(&mut self, fence: Fence) {
        let started = Instant::now();
        fence.finish();
        self.overhead += self.latency.time.min(started.elapsed());
    }

    fn round_trip(&self) -> Result<Duration, gl::Error> {
        let started = Instant::now();
        // The fence gives the GPU something to answer, where an idle context would return at once.
        let _fence = Fence::new(&self.gl)?;
        self.gl.finish()?;
        Ok(started.elapsed())
    }

    /// Call before a pass's shaders are run.
    pub(super) fn note_running(&mut self, pass: usize) {
        if self.running.last() != Some(&pass) {
            self.running.push(pass);
        }
    }

    /// After a reset any call may fail in any way, so the reset is the cause to give.
    pub(super) fn blame_reset(&self, failure: Failure, pipeline: &Pipeline) -> Failure {
        if !self.gl.is_lost() {
            return failure;
        }
        let running = pipeline.passes.iter().enumerate().filter(|(index, _)| self.running.contains(index));
        let passes: Vec<_> = running.map(|(_, pass)| pass).collect();
        let Some(first) = passes.first() else { return Failure::Reset(Diagnostic::error(gl::Error::Lost)) };
        let names: Vec<_> = passes.iter().map(|pass| format!("`{}`", pass.name)).collect();
        Failure::Reset(first.place.error(format!(
            "the driver reset the GPU while it drew {} {}; look for an endless loop",
            if names.len() == 1 { "the pass" } else { "one of the passes" },
            names.join(", ")
        )))
    }
}
