//! A debug session: breakpoints, a position in one run of a shader, and the values there.
//!
//! It records only the functions that the user is in or about to enter, and asks for another recording when a step
//! leads beyond those. It draws nothing itself: it gives a [query](DebugSession::query) and is told the result.
//! A run is the same each time, so a position in one recording can be found in the next.

mod breakpoints;
mod faults;
mod motion;
mod run;
mod values;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::glsl::instrument::{CallPath, Checks, Focus, Goal, Outline, Plan, Spot};
use crate::glsl::{Stage, StageKind};
use crate::render::{DebugQuery, DebugResult, DebugSubject, Pipeline};
pub use breakpoints::Breakpoint;
use breakpoints::Breakpoints;
pub use faults::FaultStops;
pub use motion::StepKind;
use motion::{Motion, Outcome};
use run::{Place, Position, Run};
use values::Readings;
pub use values::{LineValues, Variable, VariableScope, line_values, line_values_goal};

/// A plan records at least this many points if there are any that the user may step into next.
const LEAST_POINTS: usize = 24;
/// A larger shader takes longer to compile anyway, so a plan may record one in this many of its inlined points.
const SHARE_OF_POINTS: usize = 50;
/// A step in compiles anyway, so it records this many points beyond those that it needs, to save the next compile.
const SPARE_POINTS: usize = 12;

/// Where a new run first stops.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// At the first statement.
    Entry,
    /// At a breakpoint or a fault stop.
    Run,
    /// At the cause of the worst fault.
    Fault,
    /// At the first fault on this line.
    FaultAt { source: PathBuf, line: usize },
    /// Where the last run was, if this one gets there.
    Resume,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Idle,
    /// For a recording.
    Waiting,
    Stopped(StopReason),
    /// Past the last statement. It can still go backwards.
    Ended,
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum StopReason {
    Entry,
    Step,
    Breakpoint,
    Fault(String),
}

pub struct StackFrame {
    pub function: String,
    pub spot: Spot,
}

/// A line for the console.
pub struct Output {
    pub spot: Option<Spot>,
    pub text: String,
}

/// What is being debugged.
struct TargetStage {
    pass: usize,
    subject: DebugSubject,
    stage: Stage,
    outline: Outline,
}

#[derive(Default)]
pub struct DebugSession {
    breakpoints: Breakpoints,
    fault_stops: FaultStops,
    target: Option<TargetStage>,
    run: Option<Run>,
    position: Position,
    /// The move that waits for a recording, and the plan of that.
    waiting: Option<(Motion, Plan)>,
    /// How many recordings the latest move has taken.
    recordings_of_move: usize,
    /// It is turned on when the user first looks at the global variables.
    follows_globals: bool,
    readings: Readings,
    state: State,
    output: Vec<Output>,
    revision: u64,
}

impl DebugSession {
    /// Begins a new run. The breakpoints are kept.
    pub fn start(&mut self, pipeline: &Arc<Pipeline>, pass: usize, subject: DebugSubject, start: Start) {
        self.follow_edits(pipeline);
        let (earlier, position) = (self.target.take(), self.position);
        let earlier_plan = self.waiting.take().map(|(_, plan)| plan).or(self.run.take().map(|run| run.plan));
        self.end();
        let target = match TargetStage::new(pipeline, pass, subject) {
            Ok(target) => target,
            Err(cause) => {
                self.state = State::Failed(cause);
                return;
            }
        };
        self.breakpoints.resolve(&target);
        let motion = match start {
            Start::Entry => Motion::Enter,
            Start::Run => Motion::Go(StepKind::Run, true),
            Start::Fault => Motion::FindFault(Checks::None),
            Start::FaultAt { source, line } => Motion::FindFault(Checks::Line(source, line)),
            Start::Resume => Motion::Resume,
        };
        let mut plan = None;
        if let (Motion::Resume, Some(earlier), Position::At(place)) = (&motion, &earlier, position) {
            self.position = place.follow(earlier, &target).map_or(Position::Start, Position::At);
            // The same plan needs no compile.
            if earlier.stage.text == target.stage.text && self.position == position {
                plan = earlier_plan;
            }
        }
        let plan = plan.unwrap_or_else(|| self.plan(&target, &motion, &[], &BTreeSet::new()));
        self.target = Some(target);
        self.waiting = Some((motion, plan));
        self.state = State::Waiting;
    }

    /// Forgets the run.
    pub fn end(&mut self) {
        let (breakpoints, output) = (std::mem::take(&mut self.breakpoints), std::mem::take(&mut self.output));
        let Self { fault_stops, follows_globals, revision, .. } = *self;
        *self = Self { breakpoints, fault_stops, follows_globals, output, revision: revision + 1, ..Self::default() };
    }

    /// Moves the breakpoints with their lines, if this pipeline was built from newer text.
    pub fn follow_edits(&mut self, pipeline: &Pipeline) {
        self.breakpoints.follow_edits(pipeline);
    }

    /// Replaces those of one source.
    pub fn set_breakpoints(&mut self, source: &Path, breakpoints: Vec<Breakpoint>) {
        self.breakpoints.set(source, breakpoints);
        if let Some(target) = &self.target {
            self.breakpoints.resolve(target);
        }
        self.plan_again();
    }

    /// Before the first recording, this saves a second one.
    fn plan_again(&mut self) {
        self.revision += 1;
        if let (Some(target), None, Some((motion, _))) = (&self.target, &self.run, &self.waiting) {
            self.waiting = Some((motion.clone(), self.plan(target, motion, &[], &BTreeSet::new())));
        }
    }

    pub fn breakpoints(&self, source: &Path) -> &[Breakpoint] {
        self.breakpoints.of(source)
    }

    /// The line at which it would stop, or why it cannot. Nothing is drawn.
    pub fn check_breakpoint(&self, source: &Path, breakpoint: &Breakpoint) -> Result<usize, String> {
        let target = self.target.as_ref().ok_or("no shader is being debugged")?;
        let resolved = breakpoint.resolve(source, target)?;
        Ok(target.outline.points[resolved.trigger.point].spot.line)
    }

    /// Those that the whole run never hits, as far as the recording can tell.
    pub fn unreached_breakpoints(&self) -> Vec<(PathBuf, usize)> {
        self.run.as_ref().map_or_else(Vec::new, |run| self.breakpoints.unreached(run))
    }

    pub fn set_fault_stops(&mut self, stops: FaultStops) {
        self.fault_stops = stops;
        self.plan_again();
    }

    pub fn fault_stops(&self) -> FaultStops {
        self.fault_stops
    }

    /// It does nothing while an earlier move is waiting.
    pub fn go(&mut self, step_kind: StepKind, forwards: bool) {
        if self.run.is_some() && self.state != State::Waiting {
            self.waiting = None;
            self.recordings_of_move = 0;
            self.advance(Motion::Go(step_kind, forwards), Vec::new());
        }
    }

    /// The index of the current stop among those of its call, and their number.
    pub fn progress(&self) -> Option<(usize, usize)> {
        let (run, stop) = self.stop()?;
        let stops = run.stops_of_call(stop);
        Some((stops.partition_point(|&other| other < stop), stops.len()))
    }

    /// Goes to one of the stops that [`Self::progress`] counts.
    pub fn seek(&mut self, index: usize) {
        if self.waiting.is_some() {
            return;
        }
        let Some((run, stop)) = self.stop() else { return };
        if let Some(&wanted) = run.stops_of_call(stop).get(index) {
            self.position = Position::At(run.place(wanted));
            self.revision += 1;
            self.state = State::Stopped(StopReason::Step);
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// It changes whenever the stop, a value or a breakpoint may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What has been printed on the way since the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.output)
    }

    /// Innermost first.
    pub fn stack(&self) -> Vec<StackFrame> {
        let Some((run, stop)) = self.stop() else { return Vec::new() };
        let frame = |stop: usize| {
            let point = run.point(stop);
            StackFrame { function: run.outline().functions[point.function].name.clone(), spot: point.spot.clone() }
        };
        run.stack(stop).map(frame).collect()
    }

    /// What must be recorded before it can go on.
    pub fn query(&self) -> Option<DebugQuery> {
        let target = self.target.as_ref()?;
        let focus = self.wanted()?;
        Some(DebugQuery {
            pass: target.pass,
            subject: Some(target.subject),
            recorded: vec![Goal::Focus(focus.into())],
            ..DebugQuery::default()
        })
    }

    /// The goal of the steps that it has, or is waiting for. A caller whose frames change can record it in each, and
    /// so [resume](Start::Resume) at once.
    pub fn steps_goal(&self) -> Option<Goal> {
        let plan = self.waiting.as_ref().map(|(_, plan)| plan).or(self.run.as_ref().map(|run| &run.plan))?;
        Some(Goal::Focus(Focus::Steps(plan.clone()).into()))
    }

    /// The goal of an image that has a value where a pixel reaches a breakpoint and meets its condition. `None` if there
    /// are no breakpoints.
    pub fn hits_goal(&self) -> Option<Goal> {
        let triggers: Vec<_> = self.breakpoints.stopping().map(|breakpoint| breakpoint.trigger.clone()).collect();
        (!triggers.is_empty()).then(|| Goal::Focus(Focus::Hits(triggers).into()))
    }

    fn wanted(&self) -> Option<Focus> {
        match &self.waiting {
            Some((_, plan)) => Some(Focus::Steps(plan.clone())),
            None => self.readings.wanted.first().cloned(),
        }
    }

    /// Takes the result of [`Self::query`].
    pub fn take_in(&mut self, result: &DebugResult) {
        let (Some(target), Some(focus)) = (&self.target, self.wanted()) else { return };
        let recording = result.recording(&Goal::Focus(focus.into())).filter(|recording| !recording.records.is_empty());
        let recording = recording.cloned().ok_or_else(|| target.why_unrecorded(result));
        self.revision += 1;
        match (self.waiting.take(), recording) {
            (None, recording) => self.readings.take_in(recording),
            (Some(_), Err(cause)) => self.fail(cause),
            (Some((motion, plan)), Ok(recording)) => match Run::new(recording, plan) {
                Some(run) => self.adopt(run, motion),
                None => self.fail("the recording holds no steps".into()),
            },
        }
    }

    /// Asks for recordings until it needs no more. If `ask` fails, so does whatever was waiting.
    pub fn settle(
        &mut self,
        mut ask: impl FnMut(DebugQuery) -> Result<Arc<DebugResult>, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        while let Some(query) = self.query() {
            match ask(query) {
                Ok(result) => self.take_in(&result),
                Err(error) => {
                    self.take_in(&DebugResult { notes: vec![error.clone()], ..DebugResult::default() });
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn stop(&self) -> Option<(&Run, usize)> {
        let run = self.run.as_ref()?;
        Some((run, run.find(self.position)?))
    }

    fn say(&mut self, text: impl Into<String>) {
        self.output.push(Output { spot: None, text: text.into() });
    }

    /// With an earlier recording it stays where it is, so that the user can mend the cause and go on.
    fn fail(&mut self, cause: String) {
        if self.stop().is_none() {
            self.state = State::Failed(cause);
            return;
        }
        self.say(cause);
        self.follows_globals = false;
        self.readings.is_failing = true;
        self.state = State::Stopped(StopReason::Step);
    }

    fn adopt(&mut self, run: Run, motion: Motion) {
        let Some(mut target) = self.target.take() else { return };
        let needed = run.plan.recorded.iter().copied().collect();
        // The pass's meshes may have different shaders, and only a recording tells which of them draws the pixel.
        if run.stepping().stage.text != target.stage.text
            && let Some(outline) = Outline::of(&run.stepping().stage, false)
        {
            target = TargetStage { stage: run.stepping().stage.clone(), outline, ..target };
            self.breakpoints.resolve(&target);
            self.position = Position::Start;
            self.run = None;
            let plan = self.plan(&target, &motion, &[], &BTreeSet::new());
            self.waiting = Some((motion, plan));
            self.target = Some(target);
            return;
        }
        self.target = Some(target);
        self.run = Some(run);
        self.recordings_of_move += 1;
        self.advance(motion, needed);
    }

    /// Makes a move, or asks for the recording that it needs. `kept` are paths that this move has needed so far.
    fn advance(&mut self, motion: Motion, kept: Vec<CallPath>) {
        let (Some(target), Some(run)) = (&self.target, &self.run) else { return };
        let is_enough = match motion {
            Motion::Enter | Motion::Resume => true,
            Motion::Stay => run.plan.follows_globals,
            _ => {
                self.breakpoints.are_reported_by(run)
                    && [&Checks::None, &run.plan.checks].contains(&&self.checks(&motion))
            }
        };
        let outcome = if is_enough { self.outcome(run, &motion) } else { Outcome::Needs(Vec::new()) };
        match outcome {
            Outcome::Needs(paths) => {
                let mut plan = self.plan(target, &motion, &paths, &run.plan.recorded);
                // Without the `kept` paths, a move could alternate between two plans forever.
                plan.recorded.extend(kept);
                plan.triggers = self.breakpoints.triggers(&target.outline, &plan.recorded);
                if motion != Motion::Stay {
                    self.state = State::Waiting;
                }
                self.waiting = Some((motion, plan));
            }
            Outcome::Instead(other) => self.advance(other, kept),
            Outcome::Stays => {}
            Outcome::Stops(stop, reason) => {
                let position = Position::At(run.place(stop));
                self.move_to(position, motion != Motion::Resume);
                self.state = State::Stopped(reason);
            }
            Outcome::Ends => {
                self.move_to(Position::End, true);
                self.state = State::Ended;
            }
        }
    }

    fn move_to(&mut self, position: Position, prints: bool) {
        if let Some(run) = &self.run
            && prints
        {
            let passed = run.time_of(self.position)..run.time_of(position);
            let mut lines = run.printed(passed.clone());
            lines.extend(self.breakpoints.logged(run, passed));
            lines.sort_by_key(|(time, _)| *time);
            self.output.extend(lines.into_iter().map(|(_, output)| output));
        }
        self.readings.is_failing = false;
        self.position = position;
        self.revision += 1;
    }

    fn checks(&self, motion: &Motion) -> Checks {
        match motion {
            Motion::FindFault(checks) => checks.clone(),
            _ if self.fault_stops.undefined || self.fault_stops.not_finite => Checks::All,
            _ => Checks::None,
        }
    }

    /// It records the current call and the `needed` paths. As far as that costs little, it adds the ways to the
    /// breakpoints, the functions that may be stepped into next, and what was recorded `earlier`.
    fn plan(&self, target: &TargetStage, motion: &Motion, needed: &[CallPath], earlier: &BTreeSet<CallPath>) -> Plan {
        let outline = &target.outline;
        let most = LEAST_POINTS.max(outline.inlined_points() / SHARE_OF_POINTS);
        let current = if let Position::At(Place { path, .. }) = self.position { path } else { 0 };
        let mut recorded = BTreeSet::new();
        for &path in needed.iter().chain(&[current]) {
            outline.record(&mut recorded, path);
        }
        let is_stepping_in = matches!(motion, Motion::Go(StepKind::In, _));
        let most_ahead = if is_stepping_in { most.max(outline.point_count(&recorded) + SPARE_POINTS) } else { most };
        if *motion == Motion::Go(StepKind::Run, true) && earlier.is_empty() {
            // The first call in the code is the likeliest to be hit first.
            let first_hit = self.breakpoints.stopping_functions(outline);
            let first_hit = first_hit.filter_map(|function| outline.paths_to(function, 0).next()).min();
            outline.record(&mut recorded, first_hit.unwrap_or(0));
        }
        for function in self.breakpoints.stopping_functions(outline) {
            for path in outline.paths_to(function, 0) {
                if !outline.record_within(&mut recorded, path, most) {
                    break;
                }
            }
        }
        let deepest = needed.iter().chain(&[current]).map(|&path| outline.loops_around(path)).fold(1, usize::max);
        for &path in needed.iter().chain(&[current]) {
            outline.record_ahead(&mut recorded, path, most_ahead, deepest);
        }
        for &path in earlier {
            outline.record_within(&mut recorded, path, most);
        }
        Plan {
            triggers: self.breakpoints.triggers(outline, &recorded),
            recorded,
            follows_globals: self.follows_globals,
            checks: self.checks(motion),
            prints: target.stage.prints(),
        }
    }
}

impl TargetStage {
    fn new(pipeline: &Pipeline, pass: usize, subject: DebugSubject) -> Result<Self, String> {
        let kind = match subject {
            DebugSubject::Pixel(_) => StageKind::Fragment,
            DebugSubject::Vertex(_) => StageKind::Vertex,
            DebugSubject::Invocation(_) => StageKind::Compute,
        };
        let own = pipeline.passes.get(pass).ok_or("the project has no pass to debug")?;
        let mut stages = pipeline.draws[own.draws.clone()].iter().flat_map(|draw| draw.stages.iter());
        let stage = stages.find(|stage| stage.kind == kind).ok_or_else(|| {
            let advice = if pipeline.computes(pass) { "an invocation" } else { "a pixel or a vertex" };
            format!("the pass `{}` has no {} stage; choose {advice}", own.name, kind.name())
        })?;
        if stage.is_translated {
            return Err("the debugger follows GLSL for OpenGL only".into());
        }
        let outline = Outline::of(stage, false).ok_or("the debugger cannot parse this shader")?;
        if outline.inlined_points() == 0 {
            return Err("the shader has no line to stop at, as all its code is in a macro".into());
        }
        Ok(Self { pass, subject, stage: stage.clone(), outline })
    }

    fn why_unrecorded(&self, result: &DebugResult) -> String {
        if let Some(error) = result.notes.iter().find(|note| note.is_error()) {
            return error.message.clone();
        }
        match self.subject {
            _ if !result.captured => "the pass does not run in this frame".into(),
            DebugSubject::Pixel(pixel) => format!("the pass draws nothing at pixel ({}, {})", pixel.x, pixel.y),
            DebugSubject::Vertex(id) => format!("the pass does not run vertex {} of instance {}", id.x, id.y),
            DebugSubject::Invocation(id) => format!("the pass does not run invocation ({}, {}, {})", id.x, id.y, id.z),
        }
    }
}
