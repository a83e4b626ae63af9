//! At which frames to keep a copy of the state, and which copy to give up when there is no room.

/// A copy into new memory costs up to about a frame, so this bounds what checkpoints add to playback.
const LEAST_INTERVAL: i64 = 48;
/// At frame N, checkpoints are at least N divided by this apart.
const RERUN_SHARE: i64 = 48;
const LEAST_STEPS_SAVED: i64 = 4;

/// `latest` is the nearest checkpoint before `frame`, or 0. `paused_at` is where a paused clock waits for the state.
pub fn is_checkpoint_due(frame: i64, latest: i64, paused_at: Option<i64>) -> bool {
    let gap = frame - latest;
    // One step back is often followed by more, so each half of the way that is left gets a checkpoint.
    let is_halfway = paused_at.is_some_and(|goal| (LEAST_STEPS_SAVED..=gap).contains(&(goal - frame)));
    is_halfway || gap >= LEAST_INTERVAL.max(frame / RERUN_SHARE)
}

/// The index of the checkpoint to give up for one at `now`. What is left thins out with the distance from `now`.
pub fn least_useful_checkpoint(count: usize, frame_of: impl Fn(usize) -> i64, now: i64) -> Option<usize> {
    let worth = |index: usize| {
        let frame = frame_of(index);
        let before = index.checked_sub(1).map_or(0, &frame_of);
        let after = if index + 1 < count { frame_of(index + 1) } else { i64::MAX };
        let gap = if frame < now { after.min(now) - before } else { after - before.max(now) };
        gap as f64 / (frame.abs_diff(now) + 1) as f64
    };
    (0..count).min_by(|&a, &b| worth(a).total_cmp(&worth(b)))
}
