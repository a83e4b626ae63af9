//! Lets a save overtake a slow compile. No driver can cancel one, so the worker that is stuck in it is abandoned, and
//! a new worker with a new context takes over its jobs and the simulation's state.
//!
//! - A worker is abandoned only between [`Handover::begin`] and [`Handover::end`], and tells no one anything after it.
//! - It is abandoned only once it has been stuck for longer than a new worker should need to load the project.
//! - While [`MOST_ABANDONED`] are still compiling, a save waits for one of them to end.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use super::Options;
use crate::files::TextSnapshot;
use crate::gl::Fence;
use crate::render::{Pipeline, Renderer};

/// Each keeps a core and a copy of the project busy.
const MOST_ABANDONED: usize = 3;
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
const MOST_PATIENCE: Duration = Duration::from_secs(2);

/// Work in which the driver may compile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The build that a job asked for. If it is abandoned, that job gets no reply.
    Build,
    /// The build that replaces preview shaders.
    ExactBuild,
    /// Drivers leave much of a compile to the first draw.
    FirstDraw,
    /// Draws that do the same with no renderer.
    WarmUp,
}

/// A renderer with a simulation's state, set aside during a build. Its draws are complete once the fence is passed.
pub struct ParkedRenderer {
    pub renderer: Renderer,
    pub fence: Fence,
}

/// The pipeline that the window has, and what it was built from.
#[derive(Clone)]
pub struct LastGood {
    pub pipeline: Weak<Pipeline>,
    pub texts: TextSnapshot,
}

/// What a worker starts from.
#[derive(Default)]
pub struct Inheritance {
    pub options: Option<Options>,
    pub last_good: Option<LastGood>,
    pub parked: Option<ParkedRenderer>,
}

/// The worker has been abandoned.
pub struct Abandoned;

struct UnderWay {
    step: Step,
    worker: ThreadId,
    since: Instant,
}

#[derive(Default)]
struct State {
    inheritance: Inheritance,
    /// Of the project's first good build.
    load_time: Option<Duration>,
    under_way: Option<UnderWay>,
    abandoned: usize,
}

#[derive(Clone, Default)]
pub struct Handover(Arc<Mutex<State>>);

impl Handover {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn opened(&self, options: Options) {
        let mut state = self.lock();
        state.inheritance = Inheritance { options: Some(options), ..Inheritance::default() };
        state.load_time = None;
    }

    /// The open project's options have changed.
    pub fn update_options(&self, options: Options) {
        self.lock().inheritance.options = Some(options);
    }

    /// The files that the open project is sure to read.
    pub fn opened_paths(&self) -> Vec<PathBuf> {
        let state = self.lock();
        let paths = state.inheritance.options.iter().map(|options| &options.project_paths);
        paths.flat_map(|paths| paths.shader.iter().chain([&paths.project])).cloned().collect()
    }

    pub fn adopted(&self, last_good: LastGood, build_time: Duration) {
        let mut state = self.lock();
        state.inheritance.last_good = Some(last_good);
        state.load_time.get_or_insert(build_time);
    }

    pub fn begin(&self, step: Step, parked: Option<ParkedRenderer>) {
        let mut state = self.lock();
        state.under_way = Some(UnderWay { step, worker: std::thread::current().id(), since: Instant::now() });
        state.inheritance.parked = parked;
    }

    /// Gives back what [`Self::begin`] was given.
    pub fn end(&self) -> Result<Option<ParkedRenderer>, Abandoned> {
        let mut state = self.lock();
        if state.under_way.take_if(|under_way| under_way.worker == std::thread::current().id()).is_none() {
            state.abandoned -= 1;
            return Err(Abandoned);
        }
        Ok(state.inheritance.parked.take())
    }

    /// Abandons the worker if it is stuck in a step that an edit has made useless, and returns that step. The caller
    /// must then have a new worker started.
    pub fn overtake(&self, now: Instant, is_outdated: impl FnOnce(Step) -> bool) -> Option<Step> {
        let mut state = self.lock();
        let patience = state.load_time.unwrap_or(MOST_PATIENCE).clamp(LEAST_PATIENCE, MOST_PATIENCE);
        let UnderWay { step, since, .. } = *state.under_way.as_ref()?;
        if now < since + patience || state.abandoned == MOST_ABANDONED || !is_outdated(step) {
            return None;
        }
        // A new worker has no saved code to keep running, so unsaved text could spoil the only copy of the state.
        let Inheritance { options, parked, .. } = &state.inheritance;
        if parked.is_some() && options.as_ref().is_some_and(|options| options.unsaved.would_be_drawn()) {
            return None;
        }
        state.under_way = None;
        state.abandoned += 1;
        Some(step)
    }

    /// For a new worker.
    pub fn inherit(&self) -> Inheritance {
        let mut state = self.lock();
        let Inheritance { options, last_good, parked } = &mut state.inheritance;
        Inheritance { options: options.clone(), last_good: last_good.clone(), parked: parked.take() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_and_outdated_step_is_overtaken() {
        let handover = Handover::default();
        let late = || Instant::now() + MOST_PATIENCE;
        assert_eq!(handover.overtake(late(), |_| true), None);
        let start = Instant::now();
        handover.begin(Step::Build, None);
        assert_eq!(handover.overtake(start, |_| true), None);
        assert_eq!(handover.overtake(late(), |_| false), None);
        assert!(handover.end().is_ok());
        handover.begin(Step::FirstDraw, None);
        assert_eq!(handover.overtake(late(), |_| true), Some(Step::FirstDraw));
        assert!(handover.end().is_err());
    }

    #[test]
    fn abandoned_workers_do_not_pile_up() {
        let handover = Handover::default();
        let overtakes = || handover.overtake(Instant::now() + MOST_PATIENCE, |_| true).is_some();
        let begin_on_another_thread =
            || std::thread::scope(|scope| _ = scope.spawn(|| handover.begin(Step::Build, None)));
        handover.begin(Step::Build, None);
        for _ in 0..MOST_ABANDONED {
            assert!(overtakes());
            begin_on_another_thread();
        }
        assert!(!overtakes());
        assert!(handover.end().is_err());
        assert!(overtakes());
    }
}
