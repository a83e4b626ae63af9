//! What the user has asked of the debugger, and where they are in its answer.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use glam::{UVec2, UVec3};

use crate::debug::{self, DebugSession, FaultId, Painting, Start, State, StepKind, Trace};
use crate::gl::Texture;
use crate::glsl::instrument::{Focus, Goal, Plan, Probe};
use crate::input::Inputs;
use crate::project::Value;
use crate::render::{DebugQuery, DebugResult, DebugSubject, Frame, Pipeline, Request, Tracks};

const TIMES_KEPT: usize = 120;

/// What takes the picture's place.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DebugView {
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

/// All that the stepper's run depends on.
struct SteppedFrame {
    pipeline: Weak<Pipeline>,
    pass: usize,
    subject: DebugSubject,
    inputs: Inputs,
    values: Arc<[Value]>,
    tracks: Tracks,
    skipped: Vec<usize>,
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
    pub selected_pixel: Option<UVec2>,
    /// The selected vertex and instance, or the selected compute invocation.
    pub id: UVec3,
    pub lens: DebugView,
    pub probe: Option<Probe>,
    /// The probe's expression, as it is being typed.
    pub typed: String,
    pub shows_source: bool,
    /// Whether the source view records a run.
    pub records_run: bool,
    pub stepper: DebugSession,
    /// Where the next run is to stop, if not where the last one was.
    pub start: Option<Start>,
    stepped_frame: Option<SteppedFrame>,
    /// Whether the source view should move to the stop.
    pub scrolls_to_stop: bool,
    /// The pipeline of the last frame. A new one shows its picture before anything is recorded.
    shown: Weak<Pipeline>,
    pub muted_faults: Vec<FaultId>,
    pub frozen: Option<Frozen>,
    /// Each pass's milliseconds, in the last frames.
    pub times: HashMap<String, VecDeque<f64>>,

    pub result: Option<Arc<DebugResult>>,
    /// What the run printed, and the checks that failed.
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

    fn subject(&self, pipeline: &Pipeline, pass: usize, size: UVec2, values: &[Value]) -> Option<DebugSubject> {
        let pass_size = pipeline.pass_size(pass, size, values);
        match self.follows {
            _ if pipeline.computes(pass) => Some(DebugSubject::Invocation(self.id)),
            Follows::Vertex => Some(DebugSubject::Vertex(self.id.truncate())),
            _ => self
                .selected_pixel
                .filter(|pixel| pixel.cmplt(size).all())
                .map(|pixel| DebugSubject::Pixel(debug::pixel_in_pass(pixel, size, pass_size))),
        }
    }

    fn open_pass(&self, pipeline: &Pipeline) -> Option<usize> {
        Some(self.pass_in(pipeline)).filter(|&pass| self.is_open && pass < pipeline.passes.len())
    }

    pub fn is_stepping(&self) -> bool {
        self.is_open && self.shows_source && self.records_run
    }

    pub fn query(&self, pipeline: &Pipeline, size: UVec2, values: &[Value]) -> Option<DebugQuery> {
        let pass = self.open_pass(pipeline)?;
        let is_shown = std::ptr::eq(self.shown.as_ptr(), pipeline);
        let subject = if is_shown { self.subject(pipeline, pass, size, values) } else { None };
        let probe = self.probe.clone().filter(|probe| !probe.expression.trim().is_empty()).map(Goal::Probe);
        let picture = match self.lens {
            _ if pipeline.computes(pass) => None,
            DebugView::Picture => None,
            DebugView::Faults => Some(Goal::Faults),
            DebugView::Heat => Some(Goal::Heat),
            DebugView::Probe => probe.clone(),
        };
        let mut recorded = Vec::new();
        if self.is_stepping() && self.stepped_frame.as_ref().is_some_and(|stepped| stepped.pass == pass) {
            recorded.extend(self.stepper.steps_goal());
            recorded.extend(self.stepper.query().into_iter().flat_map(|query| query.recorded));
            recorded.dedup();
        } else if pipeline.prints(pass) {
            recorded.push(Goal::Focus(Focus::Steps(Plan { prints: true, ..Plan::default() }).into()));
        }
        recorded.extend(probe);
        (subject.is_some() || picture.is_some()).then_some(DebugQuery {
            pass,
            subject,
            every_pass: true,
            recorded,
            image: picture,
            skips_picture: false,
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
        self.result = frame.readback.debug_result.clone();
        self.shown = Arc::downgrade(&frame.request.pipeline);
        let followed = |is_wanted: fn(&Goal) -> bool| {
            let mut recordings = self.result.iter().flat_map(|result| &result.recordings);
            recordings.find(|(goal, _)| is_wanted(goal)).map(|(_, recording)| Trace::new(recording.clone()))
        };
        self.trace = followed(|goal| matches!(goal, Goal::Focus(focus) if matches!(**focus, Focus::Steps(_))));
        self.probed = followed(|goal| matches!(goal, Goal::Probe(_)));
        self.repaint();
        self.step_through(frame);
    }

    fn repaint(&mut self) {
        let image = self.result.as_ref().and_then(|result| result.image.as_ref());
        self.painting = image.map(|image| debug::paint(image, &self.muted_faults));
        self.repainted = true;
    }

    pub fn toggle_mute(&mut self, id: FaultId) {
        match self.muted_faults.iter().position(|muted| *muted == id) {
            Some(index) => drop(self.muted_faults.remove(index)),
            None => self.muted_faults.push(id),
        }
        self.repaint();
    }

    /// Keeps the stepper on the run that this frame shows, and gives it what the frame has recorded for it.
    pub fn step_through(&mut self, frame: &Frame) {
        let Request { pipeline, inputs, values, tracks, skipped, .. } = &frame.request;
        let pass = self.open_pass(pipeline);
        let subject = pass.and_then(|pass| self.subject(pipeline, pass, inputs.size, values));
        let (Some(pass), Some(subject), true) = (pass, subject, self.is_stepping()) else {
            // A look at another page does not lose the place.
            if self.is_open && self.stepped_frame.take().is_some() {
                self.stepper.end();
            }
            return;
        };
        let is_same = self.stepped_frame.as_ref().is_some_and(|known| {
            known.pipeline.as_ptr() == Arc::as_ptr(pipeline)
                && (known.pass, known.subject, &known.values, &known.skipped) == (pass, subject, values, skipped)
                && known.tracks == *tracks
                && (tracks.is_empty() || known.inputs.time == inputs.time)
                && pipeline.same_inputs(&known.inputs, inputs)
        });
        if !is_same {
            self.stepper.start(pipeline, pass, subject, self.start.clone().unwrap_or(Start::Resume));
            let (pipeline, values, skipped) = (Arc::downgrade(pipeline), values.clone(), skipped.clone());
            self.stepped_frame = Some(SteppedFrame {
                pipeline,
                pass,
                subject,
                inputs: *inputs,
                values,
                tracks: tracks.clone(),
                skipped,
            });
        }
        let Some((asked, result)) =
            frame.request.readback.debug_query.as_ref().zip(frame.readback.debug_result.as_ref())
        else {
            return;
        };
        while let Some(wanted) = self.stepper.query()
            && (wanted.pass, wanted.subject) == (asked.pass, asked.subject)
            && wanted.recorded.iter().all(|goal| asked.recorded.contains(goal))
        {
            self.stepper.take_in(result);
        }
        if *self.stepper.state() != State::Waiting {
            self.start = None;
        }
    }

    /// Opens the stepper on a new run.
    pub fn step_from(&mut self, start: Start) {
        self.shows_source = true;
        self.records_run = true;
        self.scrolls_to_stop = true;
        self.start = Some(start);
        self.stepped_frame = None;
    }

    /// Selects a pixel that has this fault, and steps to it.
    pub fn go_to_fault(&mut self, id: &FaultId, size: UVec2) {
        let fault = self.painting.iter().flat_map(|painting| &painting.faults).find(|fault| fault.id == *id);
        let image = self.result.as_ref().and_then(|result| result.image.as_ref());
        let Some((fault, image)) = fault.zip(image) else { return };
        self.selected_pixel = Some(((fault.first.as_vec2() + 0.5) / image.size.as_vec2() * size.as_vec2()).as_uvec2());
        self.follows = Follows::Pixel;
        self.step_from(id.place.clone().map_or(Start::Fault, |(source, line)| Start::FaultAt { source, line }));
    }

    pub fn step(&mut self, step_kind: StepKind, forwards: bool) {
        if self.is_stepping() {
            self.stepper.go(step_kind, forwards);
            self.scrolls_to_stop = true;
        }
    }

    /// Moves the probe and the breakpoints with their lines.
    pub fn follow_edits(&mut self, old: &Pipeline, new: &Pipeline) {
        let text = |pipeline: &Pipeline, path: &PathBuf| pipeline.all_sources().find(|source| source.path == *path);
        let follow = |path: &PathBuf, line| {
            text(old, path)
                .zip(text(new, path))
                .map_or(line, |(old, new)| debug::follow_line(&old.text, &new.text, line))
        };
        if let Some(probe) = &mut self.probe {
            probe.line = follow(&probe.path, probe.line);
        }
        for (path, line) in self.muted_faults.iter_mut().filter_map(|id| id.place.as_mut()) {
            *line = follow(path, *line);
        }
        self.stepper.follow_edits(old);
        self.stepper.follow_edits(new);
    }
}
