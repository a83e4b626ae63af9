//! The adapter's state, and the answer to each request.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::UVec2;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::breakpoints::{Breakpoints, Checking};
use super::client::Client;
use super::debuggee::{DebugTarget, Debuggee};
use super::host::Selection;
use super::inspecting::Handle;
use super::protocol::{
    InitializeArguments, Request, SetBreakpointsArguments, SetExceptionBreakpointsArguments, SourceArguments, THREAD,
};
use super::sources::Sources;
use crate::debug::{DebugSession, FaultStops, State, StepKind};
use crate::gl::{self, Headless};

/// Each exception filter's name, its label, and whether it is on at first.
const FILTERS: [(&str, &str, bool); 3] = [
    ("nan", "NaN and infinity", false),
    ("undefined", "Undefined operations", false),
    ("assert", "Failed asserts", true),
];

/// What a request leaves to be done after its response, which the protocol wants before the events.
pub enum Next {
    Initialized,
    /// Begin a run, if both the program and the breakpoints are known.
    Begin,
    Go(StepKind, bool),
    Terminate,
}

pub struct Adapter {
    pub client: Client,
    pub sources: Sources,
    pub breakpoints: Breakpoints,
    pub fault_stops: FaultStops,
    /// Whether the editor has sent its breakpoints.
    pub is_configured: bool,
    /// Helix ignores the frame of its first stop.
    pub repeats_next_stop: bool,
    pub arguments: Option<Arguments>,
    /// In a window: a context that shares its objects.
    pub window: Option<gl::Context>,
    /// The pixel that is selected in the window's picture, and the pass that is chosen there.
    pub selected: Option<(UVec2, Option<String>)>,
    /// What `session` follows.
    pub target: Option<DebugTarget>,
    /// Whether the editor has been told of a stop, and has not gone on from it.
    pub is_stopped: bool,
    /// Each has its index plus 1 as its reference, until the next stop.
    pub handles: Vec<Handle>,
    pub session: DebugSession,
    pub debuggee: Option<Debuggee>,
    /// It is last, so that it outlives all that was made with it.
    pub headless: Option<Headless>,
}

impl Adapter {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            sources: Sources::default(),
            breakpoints: Breakpoints::default(),
            fault_stops: FaultStops::default(),
            is_configured: false,
            repeats_next_stop: false,
            arguments: None,
            window: None,
            selected: None,
            target: None,
            is_stopped: false,
            handles: Vec::new(),
            session: DebugSession::default(),
            debuggee: None,
            headless: None,
        }
    }

    pub fn in_window(client: Client, gl: &gl::Context) -> Self {
        Self { window: Some(gl.clone()), ..Self::new(client) }
    }

    /// In a window, `attach` and `restart` come with a `selection`.
    pub fn answer(&mut self, request: &Request, selection: Option<Selection>) {
        let mut next = None;
        let outcome = self.unwinding(|adapter| adapter.handle(request, selection, &mut next)).flatten();
        let succeeded = outcome.is_ok();
        self.client.respond(request, outcome);
        match next {
            _ if !succeeded => {}
            Some(Next::Initialized) => self.client.event("initialized", Value::Null),
            Some(Next::Begin) => self.run(Self::begin),
            Some(Next::Go(step_kind, forwards)) => self.run(|adapter| adapter.go(step_kind, forwards)),
            Some(Next::Terminate) => self.terminate(),
            None => {}
        }
    }

    /// Turns a panic into an error. The editor would otherwise wait for ever.
    fn unwinding<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, String> {
        catch_unwind(AssertUnwindSafe(|| work(self)))
            .map_err(|_| "the debugger has failed; this is a bug in shaderpad".into())
    }

    /// For work that must end in a stop, or in the end of the run.
    pub fn run(&mut self, work: impl FnOnce(&mut Self)) {
        if let Err(cause) = self.unwinding(work) {
            self.fail(&cause);
        }
    }

    fn handle(
        &mut self,
        request: &Request,
        selection: Option<Selection>,
        next: &mut Option<Next>,
    ) -> Result<Value, String> {
        if let Some((step_kind, forwards)) = movement(&request.command) {
            self.require_stop()?;
            *next = Some(Next::Go(step_kind, forwards));
            return Ok(if request.command == "continue" {
                json!({ "allThreadsContinued": true })
            } else {
                Value::Null
            });
        }
        match request.command.as_str() {
            "initialize" => {
                *next = Some(Next::Initialized);
                return Ok(self.initialize(&request.arguments()?));
            }
            "setBreakpoints" => return self.set_breakpoints(request.arguments()?),
            "setExceptionBreakpoints" => return Ok(self.set_fault_stops(&request.arguments()?)),
            "threads" => {
                let name = self.target.map_or("shader".into(), DebugTarget::title);
                return Ok(json!({ "threads": [{ "id": THREAD, "name": name }] }));
            }
            "stackTrace" => return self.stack_trace(&request.arguments()?),
            "scopes" => return self.scopes(&request.arguments()?),
            "variables" => return self.variables(&request.arguments()?),
            "evaluate" => return self.evaluate(&request.arguments()?),
            "exceptionInfo" => return self.exception_info(),
            "loadedSources" => return Ok(self.loaded_sources()),
            "source" => return self.source(request.arguments()?),
            "pause" if self.window.is_some() && !self.is_stopped => {
                return Err("click a pixel in the shaderpad window to stop there".into());
            }
            "pause" | "disconnect" => return Ok(Value::Null),
            "terminate" => {
                *next = Some(Next::Terminate);
                return Ok(Value::Null);
            }
            "launch" | "attach" if self.arguments.is_some() => return Err("a program is being debugged already".into()),
            "launch" => self.launch(&request.arguments)?,
            "attach" => self.attach(&request.arguments, selection)?,
            "restart" => self.restart(&request.arguments["arguments"], selection)?,
            "configurationDone" if self.is_configured => return Ok(Value::Null),
            "configurationDone" => self.is_configured = true,
            other => return Err(format!("shaderpad does not take the request `{other}`")),
        }
        *next = Some(Next::Begin);
        Ok(Value::Null)
    }

    pub fn require_stop(&self) -> Result<(), String> {
        match (self.is_stopped, &self.window) {
            (true, _) => Ok(()),
            (false, Some(_)) => Err("no pixel is being debugged; click one in the shaderpad window".into()),
            (false, None) => Err("the shader is not stopped".into()),
        }
    }

    fn initialize(&mut self, arguments: &InitializeArguments) -> Value {
        self.sources = Sources::new(arguments);
        self.repeats_next_stop = arguments.client_id.as_deref() == Some("hx");
        let filters =
            FILTERS.map(|(filter, label, is_on)| json!({ "filter": filter, "label": label, "default": is_on }));
        json!({
            "supportsConfigurationDoneRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsHitConditionalBreakpoints": true,
            "supportsLogPoints": true,
            "supportsEvaluateForHovers": true,
            "supportsStepBack": true,
            "supportsRestartRequest": true,
            "supportsExceptionInfoRequest": true,
            "supportsLoadedSourcesRequest": true,
            "exceptionBreakpointFilters": filters,
        })
    }

    fn set_breakpoints(&mut self, arguments: SetBreakpointsArguments) -> Result<Value, String> {
        self.breakpoints.set(arguments, &mut self.sources)?;
        if self.is_stopped
            && let Some((debuggee, target)) = self.debuggee.as_ref().zip(self.target)
        {
            self.breakpoints.give_to(&mut self.session, debuggee.pipeline(), target.pass);
        } else {
            // The pass may follow from the breakpoints. If it cannot be chosen, the run will say why.
            let _ = self.aim();
        }
        self.check_breakpoints(true);
        Ok(json!({ "breakpoints": self.breakpoints.last_set() }))
    }

    /// See [`Breakpoints::check`].
    pub fn check_breakpoints(&mut self, awaits_response: bool) {
        let Some((debuggee, target)) = self.debuggee.as_ref().zip(self.target) else { return };
        if matches!(self.session.state(), State::Failed(_)) {
            return;
        }
        let subject = target.title();
        let run =
            Checking { pipeline: debuggee.pipeline(), pass: target.pass, session: &self.session, subject: &subject };
        self.breakpoints.check(run, &mut self.sources, &self.client, awaits_response);
    }

    fn set_fault_stops(&mut self, arguments: &SetExceptionBreakpointsArguments) -> Value {
        let [not_finite, undefined, assert] =
            FILTERS.map(|(name, ..)| arguments.filters.iter().any(|filter| filter == name));
        self.fault_stops = FaultStops { not_finite, undefined, assert };
        self.session.set_fault_stops(self.fault_stops);
        let checked = |filter: &String| {
            if FILTERS.iter().any(|(name, ..)| name == filter) {
                json!({ "verified": true })
            } else {
                json!({ "verified": false, "message": format!("there is no filter named `{filter}`") })
            }
        };
        json!({ "breakpoints": arguments.filters.iter().map(checked).collect::<Vec<_>>() })
    }

    fn loaded_sources(&mut self) -> Value {
        let mut listed = Vec::new();
        for pipeline in self.debuggee.iter().map(Debuggee::pipeline) {
            for source in pipeline.all_sources() {
                let described = self.sources.describe(&source);
                if !listed.contains(&described) {
                    listed.push(described);
                }
            }
        }
        json!({ "sources": listed })
    }

    fn source(&self, arguments: SourceArguments) -> Result<Value, String> {
        let reference = arguments.source.and_then(|source| source.source_reference).or(arguments.source_reference);
        Ok(json!({ "content": self.sources.referenced(reference.unwrap_or(0))?.text, "mimeType": "text/x-glsl" }))
    }
}

/// How far a request moves, and whether forwards. The protocol has no step back into or out of a call.
fn movement(command: &str) -> Option<(StepKind, bool)> {
    Some(match command {
        "continue" => (StepKind::Run, true),
        "next" => (StepKind::Over, true),
        "stepIn" => (StepKind::In, true),
        "stepOut" => (StepKind::Out, true),
        "stepBack" => (StepKind::Over, false),
        "reverseContinue" => (StepKind::Run, false),
        _ => return None,
    })
}
