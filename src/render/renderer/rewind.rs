//! Takes a simulation to any frame of its recording, from the nearest checkpoint.
//!
//! - A checkpoint is the state that a frame starts from. It is dropped when the recording of an earlier frame is
//!   rewritten, or when a build would simulate differently.
//! - Keeping one allocates nothing but the driver's memory.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Failure, Renderer};
use crate::budget;
use crate::graph::{StateProgress, is_checkpoint_due, least_useful_checkpoint};
use crate::input::Inputs;
use crate::project::Value;
use crate::render::execute::StateCopy;
use crate::render::frame::{Frame, Request};
use crate::render::pipeline::Pipeline;
use crate::render::scene::Tracks;

const MOST_CHECKPOINTS: usize = 64;

struct Kept {
    frame: i64,
    bytes: u64,
    copies: VecDeque<StateCopy>,
}

#[derive(Default)]
pub struct Rewind {
    /// In order of frame.
    kept: Vec<Kept>,
    /// Empty lists with room for all of the state.
    lists: Vec<VecDeque<StateCopy>>,
    /// In bytes. `None` for the usual.
    budget: Option<u64>,
    /// How many of the recording's rewrites the state and the checkpoints allow for.
    rewrites_seen: usize,
    /// Whether the state may owe something to earlier code, so that a rerun would not give it.
    is_mixed: bool,
    tracks: Tracks,
    set_aside: Option<SetAside>,
}

/// What a request had of its own, while it holds that of a frame on the way.
struct SetAside {
    values: Arc<[Value]>,
    tracks: Tracks,
    held_tracks: Tracks,
    skipped: Vec<usize>,
}

impl Rewind {
    fn drop_after(&mut self, frame: i64) {
        while let Some(Kept { mut copies, .. }) = self.kept.pop_if(|kept| kept.frame > frame) {
            copies.clear();
            self.lists.push(copies);
        }
    }

    /// The last frame up to this one that has a checkpoint.
    pub fn latest(&self, frame: i64) -> Option<i64> {
        self.kept.iter().map(|kept| kept.frame).rfind(|&kept| kept <= frame)
    }

    /// Call when a new request is begun.
    pub fn begin(&mut self, request: &Request) {
        self.set_aside = None;
        // Keyframes hold for all frames, so they are not recorded.
        let tracks = request.all_tracks();
        if self.tracks != tracks {
            self.tracks = tracks;
            self.forget();
        }
    }

    /// Call when the state goes on under another pipeline.
    pub fn follow_build(&mut self, earlier: &Pipeline, now: &Pipeline) {
        if self.kept.is_empty() || !earlier.shares_simulation_with(now) {
            self.forget();
            self.lists.clear();
        }
    }

    /// Call when the frames so far would now give another state.
    fn forget(&mut self) {
        self.drop_after(-1);
        self.is_mixed = true;
    }

    /// Call when the state has been replaced by one that is up to date with this request's recording.
    pub fn state_loaded(&mut self, request: &Request) {
        self.forget();
        self.rewrites_seen = request.recording.as_ref().map_or(0, |recording| recording.lock().rewrites().len());
    }

    /// Call when the state is cleared for frame 0.
    pub fn restarted(&mut self) {
        if std::mem::take(&mut self.is_mixed) {
            self.drop_after(-1);
        }
    }
}

impl Renderer {
    /// The bytes that checkpoints may take.
    pub fn set_checkpoint_budget(&mut self, bytes: u64) {
        self.rewind.budget = Some(bytes);
    }

    /// The bytes that they take now.
    pub fn checkpoint_bytes(&self) -> u64 {
        self.rewind.kept.iter().map(|kept| kept.bytes).sum()
    }

    /// Drops all that was simulated from inputs which have since been replaced.
    pub(super) fn follow_rewrites(&mut self, request: &Request) {
        let Some(recording) = &request.recording else { return };
        let recording = recording.lock();
        let seen = std::mem::replace(&mut self.rewind.rewrites_seen, recording.rewrites().len());
        let Some(&first) = recording.rewrites().iter().skip(seen).min() else { return };
        self.rewind.drop_after(first);
        if self.progress.reached().is_some_and(|(frame, _)| frame > first) {
            self.progress = StateProgress::default();
        }
    }

    /// The inputs of a frame on the way to `frame`, or of that itself. The request gets the values that go with them.
    pub(super) fn take_inputs(&mut self, frame: &mut Frame, number: i64) -> Result<Inputs, Failure> {
        let (wanted, request) = (frame.request.inputs, &mut frame.request);
        let was_on_the_way = self.rewind.set_aside.is_some();
        if let Some(SetAside { values, tracks, held_tracks, skipped }) = self.rewind.set_aside.take() {
            request.tracks = tracks;
            request.held_tracks = held_tracks;
            request.values = values;
            request.skipped = skipped;
        }
        if number == wanted.frame {
            if was_on_the_way {
                self.pool.fit(request, &frame.picture)?;
            }
            return Ok(wanted);
        }
        let Some(recording) = request.recording.clone() else { return Ok(wanted.at_frame(number)) };
        self.rewind.set_aside = Some(SetAside {
            values: request.values.clone(),
            tracks: request.tracks.clone(),
            held_tracks: request.held_tracks.clone(),
            skipped: request.skipped.clone(),
        });
        request.replay(&recording.lock(), number);
        // The window, or a value that sizes a target, may have been different then.
        let fitted = self.pool.fit(request, &frame.picture);
        let inputs = std::mem::replace(&mut request.inputs, wanted);
        fitted?;
        Ok(inputs)
    }

    pub(super) fn restore_checkpoint(&mut self, pipeline: &Pipeline, frame: i64) {
        if let Some(kept) = self.rewind.kept.iter().find(|kept| kept.frame == frame) {
            self.pool.restore_state(pipeline, &kept.copies);
        }
    }

    /// Call before a frame changes the state. If the driver has no room for a copy, going back only takes longer.
    pub(super) fn keep_checkpoint(&mut self, request: &Request, frame: i64) {
        let (rewind, pipeline) = (&mut self.rewind, &request.pipeline);
        if request.recording.is_none() || rewind.budget == Some(0) {
            return;
        }
        if rewind.kept.is_empty() && rewind.lists.is_empty() {
            rewind.budget.get_or_insert_with(budget::for_checkpoints);
            rewind.kept.reserve(MOST_CHECKPOINTS);
            rewind.lists.resize_with(MOST_CHECKPOINTS, || VecDeque::with_capacity(pipeline.state().count()));
        }
        let paused_at = request.repeatable.then_some(request.inputs.frame);
        if !is_checkpoint_due(frame, rewind.latest(frame).unwrap_or(0), paused_at) {
            return;
        }
        let bytes = self.pool.state_bytes(pipeline);
        let Some(room) = rewind.budget.and_then(|budget| budget.checked_sub(bytes)) else { return };
        while rewind.lists.is_empty() || rewind.kept.iter().map(|kept| kept.bytes).sum::<u64>() > room {
            let kept = &rewind.kept;
            let Some(index) = least_useful_checkpoint(kept.len(), |index| kept[index].frame, frame) else { return };
            // Only the last one that is given up keeps its textures, for the new copy to use.
            if let Some(copies) = rewind.lists.last_mut() {
                copies.clear();
            }
            rewind.lists.push(rewind.kept.remove(index).copies);
        }
        let Some(mut copies) = rewind.lists.pop() else { return };
        if self.pool.save_state(pipeline, &mut copies).is_ok() {
            let index = rewind.kept.partition_point(|kept| kept.frame < frame);
            rewind.kept.insert(index, Kept { frame, bytes, copies });
        } else {
            copies.clear();
            rewind.lists.push(copies);
            rewind.budget = Some(rewind.kept.iter().map(|kept| kept.bytes).sum::<u64>() / 2);
        }
    }
}
