//! `shaderpad render`.

use std::time::Duration;

use super::arguments::{Moment, Render};
use super::{Status, cannot_write};
use crate::diagnostic::Diagnostic;
use crate::gl::Headless;
use crate::input::Inputs;
use crate::playground::Playground;
use crate::project::DEFAULT_SIZE;
use crate::render::{Renderer, Request};
use crate::{export, files};

/// Well under the two seconds after which a system may reset the GPU.
const SLICE_TIME: Duration = Duration::from_millis(250);

pub fn run(arguments: &Render) -> Result<Status, Diagnostic> {
    let headless = Headless::new()?;
    let (build, _) = Playground::new(&headless.gl, arguments.loading.options(&arguments.file)).build()?;
    build.diagnostics.iter().for_each(Diagnostic::print);
    let Some(pipeline) = build.pipeline.clone() else { return Ok(Status::of(&build)) };

    let Moment { size, time, fps, mouse } = arguments.moment;
    let size = size.or(build.size).unwrap_or(DEFAULT_SIZE);
    let mut renderer = Renderer::new(&headless.gl, SLICE_TIME)?;
    let frame = renderer.draw(Request::untuned(pipeline, Inputs::offline(size, time, fps, mouse)))?;
    let path = &arguments.output;
    export::png(size, &renderer.read(&frame.picture))
        .and_then(|png| files::replace(path, &png))
        .map_err(|error| cannot_write(path, error))?;
    Ok(Status::Success)
}
