//! Keeps unsaved text from harming a simulation. Code that is half typed often compiles, and would spoil the state.
//!
//! While the picture comes from unsaved code that can change the state, the saved code runs on in the background.
//! Each new version of the text starts from that state, and so does the saved code when it is shown again.
//! Saving the text keeps the state that is on the screen.

use std::sync::Arc;

use crate::render::{BackgroundSimulation, Failure, Pipeline, Renderer, Request};

#[derive(Default)]
pub struct SavedState {
    /// The last pipeline that had no unsaved text, if it keeps state.
    saved: Option<Arc<Pipeline>>,
    /// The last frame that was drawn, while there is such a pipeline.
    last: Option<Request>,
    /// With the pipeline that is shown in its place.
    background: Option<(BackgroundSimulation, Arc<Pipeline>)>,
}

impl SavedState {
    /// Call before `renderer` first draws this pipeline. If there is no room for a copy of the state, the unsaved text
    /// runs on the state itself.
    pub fn adopt(&mut self, pipeline: &Arc<Pipeline>, is_unsaved: bool, renderer: &mut Renderer) {
        let _ = self.switch_state(pipeline, is_unsaved, renderer);
        if !is_unsaved {
            self.saved = pipeline.keeps_state.then(|| pipeline.clone());
        }
    }

    fn switch_state(
        &mut self,
        pipeline: &Arc<Pipeline>,
        is_unsaved: bool,
        renderer: &mut Renderer,
    ) -> Result<(), Failure> {
        let differs_from_saved = is_unsaved && self.saved.as_ref().is_some_and(|saved| !saved.simulates_like(pipeline));
        let mut background = None;
        if let Some((mut running, shown)) = self.background.take() {
            if !shown.simulates_like(pipeline) {
                running.copy_into(renderer)?;
            }
            background = Some(running);
        } else if differs_from_saved && let Some((saved, last)) = self.saved.as_ref().zip(self.last.as_ref()) {
            background.insert(BackgroundSimulation::start(renderer, last, saved)?).copy_into(renderer)?;
        }
        if differs_from_saved {
            self.background = background.map(|running| (running, pipeline.clone()));
        }
        Ok(())
    }

    /// Whether the saved project is a simulation.
    pub fn is_active(&self) -> bool {
        self.saved.is_some()
    }

    /// Whether the state on the screen is not the saved code's.
    pub fn runs_in_background(&self) -> bool {
        self.background.is_some()
    }

    /// Call after each frame, with its request if this [is active](Self::is_active).
    pub fn follow(&mut self, drawn: Option<Request>) {
        if let Some(drawn) = &drawn {
            self.background.take_if(|(running, _)| running.follow(drawn).is_err());
        }
        self.last = drawn;
    }
}
