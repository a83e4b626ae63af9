//! Runs the picker before each pass that a request's pick or outline concerns.

use std::time::Instant;

use super::Renderer;
use crate::diagnostic::Diagnostic;
use crate::gl;
use crate::render::capture::{CapturedPass, Picker};
use crate::render::execute::FrameContext;
use crate::render::frame::Frame;

impl Renderer {
    /// The pass has been begun. Whatever its shaders write meanwhile is restored.
    pub(super) fn pick(&mut self, index: usize, frame: &mut Frame) -> Result<(), gl::Error> {
        let request = &frame.request;
        let started = Instant::now();
        let pass = &request.pipeline.passes[index];
        let wanted = &request.readback;
        if let Some(picker) = &mut self.picker
            && pass.is_on_screen()
            && pass.clear.is_some()
        {
            picker.clear_screen();
            frame.readback.picked = picker.picked();
        }
        if !request.picks_from(index) {
            return Ok(());
        }
        self.note_running(index);
        let picker = self.picker.take().map_or_else(|| Picker::new(&self.gl), Ok)?;
        let picker = self.picker.insert(picker);
        let context = FrameContext { request, inputs: &self.inputs };
        let captured = CapturedPass { context, pool: &self.pool, plans: &self.plans, pass, run: self.cursor.run };
        for draw in captured.draws() {
            frame.uploads += request.pipeline.draws[draw].gpu.refresh(context.moment_of(pass));
        }
        let saved = self.pool.save_written(pass)?;
        let mut outcome = Ok::<_, Diagnostic>(());
        if let Some(pixel) = wanted.pick {
            outcome = picker.pick(captured, self.output_size, (pixel + 0.5) / request.inputs.size.as_vec2());
            frame.readback.picked = picker.picked();
            self.pool.restore_written(pass, &saved);
        }
        if let Some((draw, picked)) = request.outlined_draw().zip(wanted.outline.as_ref())
            && pass.draws.contains(&draw)
            && picked.instance < self.plans[draw].instances
        {
            let outline = picker.outline(captured, &request.pipeline.draws[draw], picked);
            frame.readback.outline = outline.unwrap_or_else(|_| vec![picked.place]);
            self.pool.restore_written(pass, &saved);
        }
        // What the driver says of rewritten code is no fault of the user's.
        self.gl.take_messages();
        self.gl.check_reset()?;
        self.pool.bind_outputs(pass, pass.layers.map(|_| 0))?;
        self.gl.set_scissor(None);
        self.overhead += started.elapsed();
        if let Err(error) = outcome {
            let note =
                pass.place.warning(format!("nothing can be picked in the pass `{}`: {}", pass.name, error.message));
            frame.note(note);
        }
        Ok(())
    }
}
