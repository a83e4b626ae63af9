//! Records a pixel by drawing it once for each record.
//!
//! llvmpipe compiles each word that a shader stores as a loop, which takes three times as long as keeping the word in
//! a variable. So each draw keeps one record, and stores it at the end. A pixel is so quick to draw that this wins for
//! all but long runs.

use std::time::{Duration, Instant};

use glam::UVec2;

use super::{ANY_DEPTH, BITS, CapturedPass, DebugCapture, Mode, dot};
use crate::diagnostic::Diagnostic;
use crate::gl::Feature;
use crate::glsl::StageKind;
use crate::glsl::instrument::{Goal, Recorder};
use crate::render::frame::DebugRecording;

/// So many draws are timed, to tell how long all would take.
const TIMED_DRAWS: u32 = 32;
/// The draws may take this long, or as long as the program took to compile. Giving up would cost another compile.
const LEAST_PATIENCE: Duration = Duration::from_millis(200);

impl DebugCapture {
    /// For a pass that is one full-screen draw. `None` if it is to be recorded in the usual way.
    pub(super) fn replay(
        &mut self,
        captured: CapturedPass,
        pixel: UVec2,
        goal: &Goal,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Option<DebugRecording>, Diagnostic> {
        let pass = captured.pass;
        // Each draw would see what the last had written to a buffer or an image.
        let writes_storage = pass.uses.iter().any(|used| used.access.writes && !pass.outputs.contains(&used.resource));
        let suits = matches!(goal, Goal::Focus(_)) && self.gl.is_software() && self.gl.has(Feature::STORAGE);
        if !suits || writes_storage {
            return Ok(None);
        }
        let Some(index) = captured.draws().next() else { return Ok(None) };

        let started = Instant::now();
        let instrumented = self.instrumented_with(captured, index, StageKind::Fragment, goal, Recorder::Replay)?;
        let texture = self.texture(captured.size(), BITS, 0)?;
        let _framebuffer = self.bind_outputs(captured, std::slice::from_ref(&texture), Some(dot(pixel)))?;
        let _attributes = self.bind(captured, index, &instrumented, Mode::Record, notes)?;
        let (Some(buffer), capacity) = (&self.records, self.capacity()) else { return Ok(None) };
        // Returns the index after the run's last record.
        let draw = |records: std::ops::Range<u32>| {
            for record in records {
                instrumented.choose(pixel.extend(0), Mode::Record as u32, [ANY_DEPTH, record, capacity]);
                captured.make_calls(&self.gl, index);
            }
            self.gl.barrier();
            bytemuck::pod_read_unaligned::<u32>(&buffer.read(0..4)).clamp(1, capacity)
        };
        buffer.reset(&[], 16);
        let end = draw(1..2);
        let patience = *instrumented.compile_time.get_or_init(|| started.elapsed());

        let (timed_end, started) = (end.min(2 + TIMED_DRAWS), Instant::now());
        draw(2..timed_end);
        if started.elapsed() * (end - timed_end) / TIMED_DRAWS > patience.max(LEAST_PATIENCE) {
            return Ok(None);
        }
        draw(timed_end..end);
        let bytes = if end > 1 { buffer.read(16..16 * end as usize) } else { Vec::new() };
        let records = bytemuck::pod_collect_to_vec(&bytes);
        Ok(Some(DebugRecording { code: instrumented.code.clone(), records, is_cut: end == capacity }))
    }
}
