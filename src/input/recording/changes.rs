//! One input over time, as the frames at which it changes.

#[derive(Clone)]
pub struct Changes<T> {
    /// In order of frame.
    changes: Vec<(i64, T)>,
    /// The last frame that is recorded. Later ones hold its value.
    end: i64,
    /// Whether the clock has stayed at `end` since that was recorded, so that it still follows the live input.
    is_open: bool,
}

/// A frame that is about to be drawn.
#[derive(Clone, Copy)]
pub struct Visit {
    pub frame: i64,
    /// The one that was drawn before it.
    pub previous: i64,
    /// Whether the live input replaces what is recorded from here on.
    pub takes_over: bool,
}

impl<T> Default for Changes<T> {
    fn default() -> Self {
        Self { changes: Vec::new(), end: -1, is_open: false }
    }
}

impl<T: Clone + PartialEq> Changes<T> {
    pub fn all(&self) -> &[(i64, T)] {
        &self.changes
    }

    pub fn at(&self, frame: i64) -> Option<&T> {
        let index = self.changes.partition_point(|(first, _)| *first <= frame);
        self.changes.get(index.saturating_sub(1)).map(|(_, value)| value)
    }

    pub fn end(&self) -> i64 {
        self.end
    }

    pub fn covers(&self, frame: i64) -> bool {
        frame <= self.end
    }

    pub fn extend_to(&mut self, frame: i64) {
        self.end = self.end.max(frame);
    }

    pub fn cut_after(&mut self, frame: i64) {
        self.changes.truncate(self.changes.partition_point(|(first, _)| *first <= frame));
        self.end = self.end.min(frame);
        self.is_open = false;
    }

    /// Gives this frame and all later ones a value. Says whether that changed any.
    pub fn write(&mut self, frame: i64, value: T) -> bool {
        self.end = frame;
        if self.changes.last().is_some_and(|(first, last)| *first <= frame && *last == value) {
            return false;
        }
        self.changes.truncate(self.changes.partition_point(|(first, _)| *first < frame));
        if self.changes.last().is_none_or(|(_, last)| *last != value) {
            self.changes.push((frame, value));
        }
        true
    }

    /// Writes `live`, unless the frame is being replayed. Frames that the clock has jumped over get `on_the_way`.
    /// Returns the first frame that had another value before.
    pub fn record(&mut self, Visit { frame, previous, takes_over }: Visit, live: &T, on_the_way: &T) -> Option<i64> {
        self.is_open = takes_over || frame > self.end || frame == self.end && self.is_open;
        if !self.is_open {
            return None;
        }
        let is_new = self.changes.is_empty();
        let first = if is_new { 0 } else { self.end.max(previous).saturating_add(1) };
        let changed_gap = first < frame && self.write(first, on_the_way.clone());
        let changed = self.write(frame, live.clone());
        if is_new {
            None
        } else if changed_gap {
            Some(first)
        } else {
            changed.then_some(frame)
        }
    }
}
