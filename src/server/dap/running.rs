//! Begins, moves and ends runs, and tells the editor where they stop.

use glam::UVec2;
use serde_json::{Value, json};

use super::adapter::Adapter;
use super::arguments::{Arguments, misspellings};
use super::debuggee::{DebugTarget, Debuggee};
use super::host::Selection;
use super::protocol::THREAD;
use crate::debug::{DebugSession, Start, State, StepKind, StopReason};
use crate::diagnostic::Diagnostic;
use crate::files::TextSnapshot;
use crate::gl::{self, Headless};
use crate::playground::Options;
use crate::render::DebugSubject;

impl Adapter {
    fn parse(&mut self, arguments: &Value) -> Result<Arguments, String> {
        misspellings(arguments).into_iter().for_each(|warning| self.client.warn(warning));
        Arguments::parse(arguments)
    }

    fn gl(&mut self) -> Result<gl::Context, Diagnostic> {
        if let Some(gl) = &self.window {
            return Ok(gl.clone());
        }
        let headless = self.headless.take().map_or_else(Headless::new, Ok)?;
        Ok(self.headless.insert(headless).gl.clone())
    }

    pub fn launch(&mut self, arguments: &Value) -> Result<(), String> {
        let arguments = self.parse(arguments)?;
        self.load(arguments)
    }

    pub fn attach(&mut self, arguments: &Value, selection: Option<Selection>) -> Result<(), String> {
        self.arguments = Some(Arguments { subject: None, always_stop: true, ..self.parse(arguments)? });
        // A window that has no picture yet may have one by the time of a click.
        if let Some(selection) = selection {
            let texts = selection.snapshot.texts.clone();
            self.load_selection(selection, Some(&texts))?;
        }
        if self.selected.is_none() {
            self.client.say("Click a pixel in the shaderpad window to debug it.");
        }
        Ok(())
    }

    pub fn restart(&mut self, arguments: &Value, selection: Option<Selection>) -> Result<(), String> {
        let earlier = self.arguments.clone().ok_or("nothing has been launched")?;
        if self.window.is_some() {
            // The window may not have seen the last save yet, so the files are read.
            return self.load_selection(selection.ok_or("the window has no picture")?, None);
        }
        let arguments = if arguments["program"].is_null() { earlier } else { self.parse(arguments)? };
        self.load(arguments)
    }

    /// Takes a click in the window.
    pub fn follow(&mut self, selection: Selection) {
        let texts = selection.snapshot.texts.clone();
        match self.load_selection(selection, Some(&texts)) {
            Ok(()) => self.begin(),
            Err(cause) => self.client.warn(cause),
        }
    }

    /// Builds the program, and readies a run of it.
    fn load(&mut self, arguments: Arguments) -> Result<(), String> {
        self.build(arguments.options.clone(), None)?.set_moment(&arguments);
        let earlier = self.arguments.replace(arguments);
        self.aim().inspect_err(|_| self.arguments = earlier)
    }

    fn load_selection(&mut self, selection: Selection, texts: Option<&TextSnapshot>) -> Result<(), String> {
        let Selection { pixel, pass, snapshot } = selection;
        // Only the window's own builds may tell it which unsaved text is drawn.
        let options = Options { unsaved: Default::default(), ..snapshot.options.clone() };
        self.build(options, texts)?.show(snapshot).map_err(|error| error.to_string())?;
        self.selected = pixel.map(|pixel| (pixel, pass));
        self.aim()
    }

    /// From `texts`, or else from the files. It ends the run, unless there is a compile error.
    fn build(&mut self, options: Options, texts: Option<&TextSnapshot>) -> Result<&mut Debuggee, String> {
        let gl = self.gl().map_err(|error| error.headline())?;
        let built = match &mut self.debuggee {
            Some(debuggee) => debuggee.rebuild(&gl, options, texts, &self.client),
            None => Debuggee::open(&gl, options, texts, &self.client).map(|debuggee| self.debuggee = Some(debuggee)),
        };
        built.map_err(|error| error.headline())?;
        self.target = None;
        if std::mem::take(&mut self.is_stopped) {
            self.announce_continued();
        }
        let debuggee = self.debuggee.as_mut().expect("it was just built");
        self.breakpoints.follow_edits(debuggee.pipeline());
        Ok(debuggee)
    }

    /// Chooses what to follow, and readies a run of it. That draws nothing yet.
    pub fn aim(&mut self) -> Result<(), String> {
        let Some((debuggee, arguments)) = self.debuggee.as_ref().zip(self.arguments.as_ref()) else { return Ok(()) };
        let mut arguments = arguments.clone();
        if let Some((pixel, pass)) = &self.selected {
            arguments.pass = arguments.pass.or(pass.clone());
            arguments.subject = Some(DebugSubject::Pixel(*pixel));
            let pass = debuggee.pass(&arguments, &self.breakpoints)?;
            arguments.subject = Some(DebugSubject::Pixel(debuggee.pixel_in_pass(*pixel, pass)));
        }
        let target = debuggee.target(&arguments, &self.breakpoints)?;
        let start = if arguments.stop_on_entry && !arguments.no_debug { Start::Entry } else { Start::Run };
        self.ready(target, start);
        Ok(())
    }

    fn ready(&mut self, target: DebugTarget, start: Start) {
        let Some(debuggee) = &self.debuggee else { return };
        // The editor moves its breakpoints itself, so they are given anew rather than kept by the session.
        self.session = DebugSession::default();
        if !self.arguments.as_ref().is_some_and(|arguments| arguments.no_debug) {
            self.breakpoints.give_to(&mut self.session, debuggee.pipeline(), target.pass);
            self.session.set_fault_stops(self.fault_stops);
        }
        self.session.start(debuggee.pipeline(), target.pass, target.subject, start);
        self.target = Some(target);
    }

    /// Draws what the session waits for.
    pub fn settle(&mut self) -> Result<(), String> {
        let Some(debuggee) = &mut self.debuggee else { return Ok(()) };
        self.session.settle(|query| debuggee.capture(query)).map_err(|error| error.headline())
    }

    pub fn begin(&mut self) {
        if !self.is_configured || self.arguments.is_none() {
            return;
        }
        if self.window.is_some() && self.selected.is_none() {
            return self.check_breakpoints(false);
        }
        let outcome = self.run_to_first_stop();
        self.report(outcome);
    }

    fn run_to_first_stop(&mut self) -> Result<(), String> {
        self.aim()?;
        self.settle()?;
        let Some(mut target) = self.target else { return Ok(()) };
        if !matches!(self.session.state(), State::Stopped(_))
            && let Some(pixel) = self.better_pixel(target)
        {
            target.subject = DebugSubject::Pixel(pixel);
            self.ready(target, Start::Run);
            self.settle()?;
        }
        self.announce_target();
        if *self.session.state() == State::Ended && self.arguments.as_ref().is_some_and(|given| given.always_stop) {
            self.check_breakpoints(false);
            self.ready(target, Start::Entry);
            self.settle()?;
        }
        Ok(())
    }

    /// If the user has named no pixel, and the centre has not stopped: one that will.
    fn better_pixel(&mut self, target: DebugTarget) -> Option<UVec2> {
        let debuggee = self.debuggee.as_mut()?;
        let arguments = self.arguments.as_ref()?;
        let is_named = arguments.subject.is_some() || self.selected.is_some();
        if is_named || arguments.no_debug || !matches!(target.subject, DebugSubject::Pixel(_)) {
            return None;
        }
        if let Some(pixel) = self.session.hits_goal().and_then(|goal| debuggee.pixel_with_value(target.pass, goal)) {
            return Some(pixel);
        }
        let stops = self.fault_stops;
        let may_stop = stops.not_finite || stops.undefined || stops.assert && debuggee.pipeline().prints(target.pass);
        if may_stop { debuggee.pixel_with_fault(target.pass) } else { None }
    }

    fn announce_target(&self) {
        let Some((debuggee, target)) = self.debuggee.as_ref().zip(self.target) else { return };
        let (pipeline, size) = (debuggee.pipeline(), debuggee.pass_size(target.pass));
        let mut text = format!("Debugging {}", target.title());
        if let DebugSubject::Pixel(_) = target.subject {
            text += &format!(" of {}x{}", size.x, size.y);
        }
        if pipeline.passes.len() > 1 {
            text += &format!(", in the pass `{}`", pipeline.passes[target.pass].name);
        }
        self.client.say(text + ".");
    }

    pub fn go(&mut self, step_kind: StepKind, forwards: bool) {
        self.session.go(step_kind, forwards);
        let outcome = self.settle();
        self.report(outcome);
    }

    /// Tells the editor what the run has printed, and where it now is.
    fn report(&mut self, outcome: Result<(), String>) {
        self.handles.clear();
        self.is_stopped = false;
        for output in self.session.take_output() {
            let mut body = json!({ "category": "stdout", "output": output.text + "\n" });
            if let Some(spot) = output.spot {
                body["source"] = json!(self.sources.describe(&spot.source));
                body["line"] = self.sources.line_for_editor(spot.line).into();
            }
            self.client.event("output", body);
        }
        self.check_breakpoints(false);
        match (outcome, self.session.state()) {
            (Err(cause), _) => self.fail(&cause),
            (_, State::Failed(cause)) => self.fail(&cause.clone()),
            (_, State::Stopped(reason)) => self.announce_stop(stopped_event(reason)),
            _ => {
                self.announce_color();
                self.end_run(0);
            }
        }
    }

    fn announce_stop(&mut self, body: Value) {
        self.is_stopped = true;
        if std::mem::take(&mut self.repeats_next_stop) {
            self.client.event("stopped", body.clone());
        }
        self.client.event("stopped", body);
    }

    fn announce_continued(&self) {
        self.client.event("continued", json!({ "threadId": THREAD, "allThreadsContinued": true }));
    }

    fn announce_color(&mut self) {
        let Some((debuggee, target)) = self.debuggee.as_mut().zip(self.target) else { return };
        if let Some(color) = debuggee.color(target) {
            self.client.say(format!("{}: {color}", target.title()));
        }
    }

    pub fn fail(&mut self, cause: &str) {
        self.is_stopped = false;
        self.client.event("output", json!({ "category": "important", "output": format!("{cause}\n") }));
        self.end_run(1);
    }

    /// While it is attached, the adapter waits for the next click.
    fn end_run(&mut self, exit_code: u8) {
        if self.window.is_some() {
            return self.announce_continued();
        }
        self.client.event("exited", json!({ "exitCode": exit_code }));
        self.terminate();
    }

    pub fn terminate(&mut self) {
        self.is_stopped = false;
        self.client.event("terminated", Value::Null);
    }
}

fn stopped_event(reason: &StopReason) -> Value {
    let mut body = json!({ "threadId": THREAD, "allThreadsStopped": true });
    body["reason"] = match reason {
        StopReason::Entry => "entry",
        StopReason::Step => "step",
        StopReason::Breakpoint => "breakpoint",
        StopReason::Fault(message) => {
            body["text"] = message.as_str().into();
            "exception"
        }
    }
    .into();
    body
}
