//! A project, built for a command that draws it with no window.

use super::Status;
use super::arguments::{DEFAULT_FPS, Machine, Moment};
use super::supervise::Supervisor;
use crate::diagnostic::Diagnostic;
use crate::export::OfflineRenderer;
use crate::gl::Headless;
use crate::playground::{Options, Playground};

pub struct Offline {
    pub renderer: OfflineRenderer,
    pub supervisor: Supervisor,
    pub playground: Playground,
    _headless: Headless,
}

impl Offline {
    /// Prints the build's messages, and gives a status if it failed.
    pub fn open(options: Options, moment: &Moment, machine: &Machine) -> Result<Result<Self, Status>, Diagnostic> {
        let supervisor = Supervisor::start(machine.timeout);
        let headless = Headless::on(machine.device.as_deref())?;
        let mut playground = Playground::new(&headless.gl, options)?;
        supervisor.begin_file(playground.options.project_paths.opened());
        let (build, _) = playground.build()?;
        build.diagnostics.iter().for_each(Diagnostic::print);
        if build.pipeline.is_none() {
            return Ok(Err(Status::of(&build)));
        }
        let mut renderer = OfflineRenderer::new(&headless.gl, &playground, &build, OfflineRenderer::SLICE_TIME)?;
        supervisor.watch(&mut renderer);
        renderer.set_inputs(moment.size, moment.fps.unwrap_or(DEFAULT_FPS), moment.mouse);
        renderer.allow(moment.consent())?;
        Ok(Ok(Self { renderer, supervisor, playground, _headless: headless }))
    }
}
