//! What the user has asked of the debugger, and where they are in its answer.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::{UVec2, UVec3, Vec2};

use crate::debug::{self, Condition, Painting, Trace};
use crate::gl::Texture;
use crate::glsl::instrument::{Goal, Probe};
use crate::project::Value;
use crate::render::{DebugQuery, DebugResult, DebugSubject, Frame, Pipeline};

const TIMES_KEPT: usize = 120;

/// What takes the picture's place.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Lens {
    #[default]
    Picture,
    Faults,
    Heat,
    Probe,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Follows {
    #[default]
    Pixel,
    Vertex,
    Invocation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stride {
    In,
    Over,
    Out,
    /// To a breakpoint, or else the end.
    Run,
}

/// A picture to compare later ones with.
pub struct Frozen {
    pub picture: Texture,
    pub time: Duration,
    /// The share of the width that shows it. `None` shows the difference.
    pub wipe: Option<f32>,
}

#[derive(Default)]
pub struct Debugging {
    /// Whether the Debug page is shown. Nothing is recorded otherwise.
    pub is_open: bool,
    pub pass: Option<String>,
    pub follows: Follows,
    /// The selected pixel, in the picture's coordinates even if the pass draws into a target of another size.
    pub pinned: Option<UVec2>,
    /// The selected vertex and instance, or the selected compute invocation.
    pub id: UVec3,
    pub lens: Lens,
    pub probe: Option<Probe>,
    /// The probe's expression, as it is being typed.
    pub typed: String,
    pub shows_source: bool,
    /// Whether the source view records a run.
    pub steps: bool,
    /// Each with its condition.
    pub breakpoints: BTreeMap<(PathBuf, usize), String>,
    pub step: usize,
    /// Whether the source view should move to the step.
    pub stepped: bool,
    /// Whether to go to the first fault of the next trace.
    pub seeks_fault: bool,
    pub frozen: Option<Frozen>,
    /// Each pass's milliseconds, in the last frames.
    pub times: HashMap<String, VecDeque<f64>>,

    pub answer: Option<Arc<DebugResult>>,
    pub trace: Option<Trace>,
    pub probed: Option<Trace>,
    pub painting: Option<Painting>,
    /// Whether `painting` has changed since it was uploaded.
    pub repainted: bool,
}

impl Debugging {
    pub fn pass_in(&self, pipeline: &Pipeline) -> usize {
        let chosen = pipeline.passes.iter().position(|pass| Some(&pass.name) == self.pass.as_ref());
        chosen.unwrap_or_else(|| debug::usual_pass(pipeline))
    }

    pub fn question(&self, pipeline: &Pipeline, size: UVec2, values: &[Value]) -> Option<DebugQuery> {
        let pass = Some(self.pass_in(pipeline)).filter(|&pass| self.is_open && pass < pipeline.passes.len())?;
        let scale = pipeline.pass_size(pass, size, values).as_vec2() / size.as_vec2();
        let subject = match self.follows {
            _ if pipeline.computes(pass) => Some(DebugSubject::Invocation(self.id)),
            Follows::Vertex => Some(DebugSubject::Vertex(self.id.truncate())),
            _ => self
                .pinned
                .filter(|pixel| pixel.cmplt(size).all())
                .map(|pixel| DebugSubject::Pixel(((pixel.as_vec2() + 0.5) * scale).as_uvec2())),
        };
        let probe = self.probe.clone().filter(|probe| !probe.expression.trim().is_empty()).map(Goal::Probe);
        let picture = match self.lens {
            _ if pipeline.computes(pass) => None,
            Lens::Picture => None,
            Lens::Faults => Some(Goal::Faults),
            Lens::Heat => Some(Goal::Heat),
            Lens::Probe => probe.clone(),
        };
        let traces = self.shows_source && self.steps || pipeline.prints(pass);
        let recorded = traces.then_some(Goal::Trace).into_iter().chain(probe).collect();
        (subject.is_some() || picture.is_some()).then_some(DebugQuery {
            pass,
            subject,
            every_pass: true,
            recorded,
            image: picture,
        })
    }

    pub fn take_in(&mut self, frame: &Frame) {
        if frame.request.readback.times {
            for (pass, time) in frame.request.pipeline.passes.iter().zip(&frame.pass_times) {
                let times = self.times.entry(pass.name.clone()).or_default();
                times.push_back(time.as_secs_f64() * 1000.0);
                times.drain(..times.len().saturating_sub(TIMES_KEPT));
            }
        }
        self.answer = frame.readback.debug_result.clone();
        let followed = |is_trace: bool| {
            let mut recordings = self.answer.iter().flat_map(|answer| &answer.recordings);
            recordings
                .find(|(goal, _)| (*goal == Goal::Trace) == is_trace)
                .map(|(_, recording)| Trace::new(recording.clone()))
        };
        let was_tracing = self.trace.is_some();
        self.trace = followed(true).filter(|trace| !trace.steps.is_empty());
        self.probed = followed(false);
        self.painting = self.answer.as_ref().and_then(|answer| answer.image.as_ref()).map(debug::paint);
        self.repainted = true;
        if let Some(trace) = &self.trace {
            let seeks = std::mem::take(&mut self.seeks_fault);
            let fault = || trace.first_not_finite().or(trace.faults().first().map(|(step, _)| *step));
            self.step = seeks.then(fault).flatten().unwrap_or(self.step).min(trace.steps.len() - 1);
            self.stepped |= seeks || !was_tracing;
        }
    }

    /// Pins the first pixel that the Faults lens marks, and steps to its cause.
    pub fn go_to_fault(&mut self, size: UVec2) {
        let field = self.answer.as_ref().and_then(|answer| answer.image.as_ref());
        let place = field.and_then(|field| Some((debug::first_fault(field)?.as_vec2() + 0.5) / field.size.as_vec2()));
        self.pinned = place.map(|share: Vec2| (share * size.as_vec2()).as_uvec2()).or(self.pinned);
        self.follows = Follows::Pixel;
        self.shows_source = true;
        self.steps = true;
        self.seeks_fault = true;
    }

    pub fn stride(&mut self, stride: Stride, forwards: bool) {
        let Some(trace) = &self.trace else { return };
        let depth = trace.steps[self.step].depth;
        let conditions: Vec<_> =
            self.breakpoints.iter().filter_map(|(place, text)| Some((place, Condition::parse(text).ok()?))).collect();
        let breaks = |step: usize| {
            let spot = &trace.site(step).spot;
            let holds = |condition: &Condition| condition.holds(|name| trace.variable(step, name));
            conditions
                .iter()
                .any(|((path, line), condition)| *line == spot.line && *path == spot.source.path && holds(condition))
        };
        let found = match stride {
            Stride::In => trace.seek(self.step, forwards, usize::MAX, |_| true),
            Stride::Over => trace.seek(self.step, forwards, depth, |_| true),
            Stride::Out => trace.seek(self.step, forwards, depth.saturating_sub(1), |_| true),
            Stride::Run => trace.seek(self.step, forwards, usize::MAX, breaks),
        };
        self.step = found.unwrap_or(if forwards { trace.steps.len() - 1 } else { 0 });
        self.stepped = true;
    }

    /// Moves the probe and the breakpoints with their lines.
    pub fn follow_edits(&mut self, old: &Pipeline, new: &Pipeline) {
        let text = |pipeline: &Pipeline, path: &PathBuf| {
            (0..pipeline.passes.len()).flat_map(|pass| pipeline.sources(pass)).find(|source| source.path == *path)
        };
        let follow = |path: &PathBuf, line| {
            text(old, path)
                .zip(text(new, path))
                .map_or(line, |(old, new)| debug::follow_line(&old.text, &new.text, line))
        };
        self.probe.iter_mut().for_each(|probe| probe.line = follow(&probe.path, probe.line));
        let breakpoints = std::mem::take(&mut self.breakpoints).into_iter();
        self.breakpoints =
            breakpoints.map(|((path, line), condition)| ((path.clone(), follow(&path, line)), condition)).collect();
    }
}
