//! Which frame the state has reached, and how to get from there to a frame that is asked for.

#[derive(Default)]
pub struct StateProgress {
    /// The frame that was begun last, and how many of its passes are done. `None` before the first.
    reached: Option<(i64, usize)>,
    /// The frame whose starting state is copied.
    pub repeatable_frame: Option<i64>,
}

/// Where drawing begins, on the way to a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seek {
    /// From zeros, at frame 0.
    Restart,
    /// The same frame again, from the copy of its starting state.
    Restore,
    /// At this frame, of which so many passes have already updated the state.
    Resume(i64, usize),
    /// At this frame, from its checkpoint.
    Load(i64),
}

impl Seek {
    /// Prefers the checkpoint of this frame, if that leaves fewer frames to run.
    pub fn or_load(self, checkpoint: Option<i64>) -> Self {
        match (self, checkpoint) {
            (Self::Restart, Some(frame)) => Self::Load(frame),
            (Self::Resume(next, _), Some(frame)) if frame > next => Self::Load(frame),
            _ => self,
        }
    }
}

/// Stands for every pass, however many a later build has.
pub const ALL_PASSES: usize = usize::MAX;

impl StateProgress {
    pub fn seek_to(&self, wanted: i64) -> Seek {
        match self.reached.filter(|&(frame, _)| frame <= wanted && wanted > 0) {
            None => Seek::Restart,
            Some((frame, _)) if frame == wanted && self.repeatable_frame == Some(frame) => Seek::Restore,
            Some((frame, ALL_PASSES)) if frame < wanted => Seek::Resume(frame + 1, 0),
            Some((frame, done)) => Seek::Resume(frame, done),
        }
    }

    pub fn reached(&self) -> Option<(i64, usize)> {
        self.reached
    }

    pub fn reach(&mut self, frame: i64, passes_done: usize) {
        self.reached = Some((frame, passes_done));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pass_moves_the_state_on_twice_for_one_frame() {
        let mut progress = StateProgress::default();
        assert_eq!(progress.seek_to(7), Seek::Restart);
        progress.reach(5, 2);
        assert_eq!(
            [4, 5, 9].map(|frame| progress.seek_to(frame)),
            [Seek::Restart, Seek::Resume(5, 2), Seek::Resume(5, 2)]
        );
        progress.reach(5, ALL_PASSES);
        assert_eq!([5, 9].map(|frame| progress.seek_to(frame)), [Seek::Resume(5, ALL_PASSES), Seek::Resume(6, 0)]);
        progress.repeatable_frame = Some(5);
        assert_eq!([0, 5].map(|frame| progress.seek_to(frame)), [Seek::Restart, Seek::Restore]);
    }
}
