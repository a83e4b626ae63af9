//! A project, built for a command that draws it with no window.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;

use super::Status;
use super::arguments::{Loading, Moment};
use crate::diagnostic::Diagnostic;
use crate::gl::Headless;
use crate::input::Inputs;
use crate::playground::Playground;
use crate::project::DEFAULT_SIZE;
use crate::render::{Pipeline, Renderer, Request};

/// Well under the two seconds after which a system may reset the GPU.
const SLICE_TIME: Duration = Duration::from_millis(250);

pub struct Offline {
    pub renderer: Renderer,
    pub pipeline: Arc<Pipeline>,
    pub playground: Playground,
    pub size: UVec2,
    /// The moment that was asked for. State moves on by whole frames, so it may be rounded.
    pub time: f64,
    moment: Moment,
    _headless: Headless,
}

impl Offline {
    /// Prints the build's messages, and gives a status if it failed.
    pub fn open(files: &[PathBuf], loading: &Loading, moment: &Moment) -> Result<Result<Self, Status>, Diagnostic> {
        let headless = Headless::new()?;
        let mut playground = Playground::new(&headless.gl, loading.options(files))?;
        let (build, _) = playground.build()?;
        build.diagnostics.iter().for_each(Diagnostic::print);
        let Some(pipeline) = build.pipeline.clone() else { return Ok(Err(Status::of(&build))) };
        for ((sensor, optional), place) in
            pipeline.sensors().filter(|((sensor, _), _)| !moment.consent().allows(*sensor))
        {
            if !optional {
                return Err(place
                    .error(format!("this would turn on the {0}; if you want that, add `--allow {0}`", sensor.name())));
            }
            place.note(format!("the {0} is left off; `--allow {0}` turns it on", sensor.name())).print();
        }
        Ok(Ok(Self {
            renderer: Renderer::new(&headless.gl, SLICE_TIME)?,
            time: if pipeline.keeps_state { (moment.time * moment.fps).round() / moment.fps } else { moment.time },
            size: moment.size.or(build.size).unwrap_or(DEFAULT_SIZE),
            pipeline,
            playground,
            moment: moment.clone(),
            _headless: headless,
        }))
    }

    pub fn request(&self, time: f64) -> Request {
        let inputs = Inputs::offline(self.size, time, self.moment.fps, self.moment.mouse);
        Request::untuned(self.pipeline.clone(), Inputs { consent: self.moment.consent(), ..inputs })
    }
}
