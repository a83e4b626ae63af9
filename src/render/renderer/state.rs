//! Keeps the state whole when a frame is abandoned, and hands it to another renderer or to a file.

use super::Renderer;
use crate::diagnostic::Diagnostic;
use crate::gl;
use crate::graph::{ALL_PASSES, Pass, ResourceId, StateProgress};
use crate::input::Inputs;
use crate::render::execute::{FrameContext, Saved};
use crate::render::frame::{Frame, Request};
use crate::render::pipeline::Pipeline;

/// A copy of the state that a frame starts from. Any context of the same share group can read it.
pub struct Checkpoint {
    /// The inputs of that frame.
    pub inputs: Inputs,
    passes_done: usize,
    copies: Vec<(ResourceId, Saved)>,
}

impl Renderer {
    /// Call before a pass is begun. One that could be left with its state half written gets a backup.
    pub(super) fn back_up_state(&mut self, pipeline: &Pipeline, index: usize) -> Result<(), gl::Error> {
        let pass = &pipeline.passes[index];
        // A dispatch is never sliced, and a target's second texture takes its place only when it is whole.
        let writes_in_one_step = || {
            pass.runs() == 1
                && (pass.outputs.is_empty() || pipeline.state_written_by(pass).all(|used| used.ping_pongs()))
        };
        if self.abandons_frames && pipeline.keeps_state && !self.is_one_slice && !writes_in_one_step() {
            self.pool.back_up(pipeline, pass)?;
            self.backed_up = Some(index);
        }
        Ok(())
    }

    pub(super) fn roll_back_unfinished_pass(&mut self) {
        if let Some((index, pipeline)) = self.backed_up.take().zip(self.pipeline.as_ref()) {
            self.pool.roll_back(pipeline, &pipeline.passes[index]);
        }
    }

    /// A build may add or remove passes among those that an abandoned frame has run.
    pub(super) fn follow_passes(&mut self, earlier: &Pipeline, now: &Pipeline) {
        let Some((frame, done)) = self.progress.reached() else { return };
        if done != ALL_PASSES {
            self.progress.reach(frame, passes_done(earlier, done, now));
        }
    }

    /// Call between frames. It leads to the last frame if that can be drawn again, and otherwise to the next.
    /// `None` if there is nothing to copy, as at frame 0.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>, gl::Error> {
        self.roll_back_unfinished_pass();
        let Some((pipeline, (frame, done))) = self.pipeline.as_ref().zip(self.progress.reached()) else {
            return Ok(None);
        };
        if !pipeline.keeps_state || frame == 0 {
            return Ok(None);
        }
        let has_frame_start = self.progress.repeatable_frame == Some(frame);
        let (inputs, passes_done) = match done {
            _ if has_frame_start => (self.inputs, 0),
            ALL_PASSES => (self.inputs.at_frame(frame + 1), 0),
            _ => (self.inputs, done),
        };
        let copies = self.pool.copy_state(pipeline, has_frame_start)?;
        self.gl.finish()?;
        Ok(Some(Checkpoint { inputs, passes_done, copies }))
    }

    /// The next frame starts from this, rather than from frame 0.
    pub fn start_from(&mut self, checkpoint: Checkpoint) {
        self.checkpoint = Some(checkpoint);
    }

    /// Whether anything would be lost if a new renderer took its place.
    pub fn holds_state(&self) -> bool {
        self.checkpoint.is_some() || self.pipeline.as_ref().is_some_and(|pipeline| pipeline.keeps_state)
    }

    /// Goes on from the state of a renderer of another context, whose draws are complete.
    pub fn take_over(&mut self, mut earlier: Self) -> Result<(), gl::Error> {
        earlier.pool.copy_with(&self.gl)?;
        self.checkpoint = match earlier.checkpoint.take() {
            Some(unused) => Some(unused),
            None => earlier.checkpoint()?,
        };
        Ok(())
    }

    pub(super) fn load_checkpoint(&mut self, request: &Request) {
        let Some(Checkpoint { inputs, passes_done, copies }) = self.checkpoint.take() else { return };
        self.pool.load_state(&request.pipeline, &copies);
        self.schedule.mark_seeded(&FrameContext { request, inputs: &inputs }, &mut self.pool);
        self.progress.reach(inputs.frame, passes_done);
        self.rewind.state_loaded(request);
    }

    /// The first frame that the state has not been through.
    pub fn next_frame(&self) -> i64 {
        self.progress.reached().map_or(0, |(frame, done)| frame + i64::from(done == ALL_PASSES))
    }

    /// Call between frames. It gives the name and the bytes of each resource of the state.
    pub fn read_state(&self) -> Result<Vec<(String, Vec<u8>)>, Diagnostic> {
        let Some(pipeline) = &self.pipeline else { return Ok(Vec::new()) };
        let parts = self.pool.read_state(pipeline)?;
        self.gl.finish()?;
        Ok(parts)
    }

    /// Goes on from what [`Self::read_state`] gave after the frame of `request`. `last` is the last frame that this
    /// renderer drew, which has the same pipeline.
    pub fn write_state(
        &mut self,
        last: &Frame,
        request: &Request,
        parts: &[(String, Vec<u8>)],
    ) -> Result<(), Diagnostic> {
        self.pool.fit(request, &last.picture)?;
        self.pool.write_state(&request.pipeline, parts)?;
        self.schedule.mark_seeded(&FrameContext { request, inputs: &request.inputs }, &mut self.pool);
        self.inputs = request.inputs;
        self.progress = StateProgress::default();
        self.progress.reach(request.inputs.frame, ALL_PASSES);
        Ok(())
    }
}

/// How many passes of `now` count as run, when the first `done` of `earlier` have run.
fn passes_done(earlier: &Pipeline, done: usize, now: &Pipeline) -> usize {
    let index_in = |pipeline: &Pipeline, pass: &Pass| pipeline.passes.iter().position(|other| other.name == pass.name);
    let writes_same_state = |old: &Pass, new: &Pass| {
        earlier.state_written_by(old).any(|before| {
            let id = &earlier.graph_resources[before.resource].id;
            now.state_written_by(new).any(|after| now.graph_resources[after.resource].id == *id)
        })
    };
    let mut gone: Vec<_> = earlier.passes.iter().take(done).filter(|pass| index_in(now, pass).is_none()).collect();
    let mut count = 0;
    for (index, pass) in now.passes.iter().enumerate() {
        if let Some(earlier_index) = index_in(earlier, pass) {
            if earlier_index < done {
                count = index + 1;
            }
        } else if let Some(renamed) = gone.iter().position(|old| writes_same_state(old, pass)) {
            // Each finished pass stands for one renamed pass, since several may write the same state.
            gone.remove(renamed);
            count = index + 1;
        }
    }
    count
}
