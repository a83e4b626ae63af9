//! The project that is debugged: its build, and the choice of the pass and of the pixel to follow.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::{UVec2, UVec3};

use super::arguments::Arguments;
use super::breakpoints::Breakpoints;
use super::client::Client;
use crate::debug;
use crate::diagnostic::Diagnostic;
use crate::export::{Event, OfflineRenderer, WindowSnapshot};
use crate::files::{TextSnapshot, identity};
use crate::gl;
use crate::glsl::StageKind;
use crate::glsl::instrument::Goal;
use crate::playground::{Options, Playground};
use crate::project::DEFAULT_SIZE;
use crate::render::{DebugQuery, DebugResult, DebugSubject, Pipeline};

/// A window's panel waits behind each slice.
const SLICE_TIME: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub struct DebugTarget {
    pub pass: usize,
    pub subject: DebugSubject,
}

impl DebugTarget {
    /// Such as `pixel (3, 4)`.
    pub fn title(self) -> String {
        match self.subject {
            DebugSubject::Pixel(pixel) => format!("pixel ({}, {})", pixel.x, pixel.y),
            DebugSubject::Vertex(UVec2 { x, y: 0 }) => format!("vertex {x}"),
            DebugSubject::Vertex(vertex) => format!("vertex {} of instance {}", vertex.x, vertex.y),
            DebugSubject::Invocation(id) => format!("invocation ({}, {}, {})", id.x, id.y, id.z),
        }
    }
}

pub struct Debuggee {
    pub renderer: OfflineRenderer,
    time: f64,
    /// The size that the project asks for.
    own_size: UVec2,
    /// Of what `renderer` draws.
    fingerprint: u64,
    playground: Playground,
}

impl Debuggee {
    /// Builds from `texts`, or else from the files. The console gets the messages.
    pub fn open(
        gl: &gl::Context,
        options: Options,
        texts: Option<&TextSnapshot>,
        console: &Client,
    ) -> Result<Self, Diagnostic> {
        let mut playground = Playground::new(gl, options)?;
        let (renderer, own_size) = build(gl, &mut playground, texts, None, console)?;
        Ok(Self { renderer, time: 0.0, own_size, fingerprint: playground.fingerprint(), playground })
    }

    /// The same, again. If nothing has changed, what was compiled for the debugger is kept.
    pub fn rebuild(
        &mut self,
        gl: &gl::Context,
        options: Options,
        texts: Option<&TextSnapshot>,
        console: &Client,
    ) -> Result<(), Diagnostic> {
        self.playground.options = options;
        let (renderer, own_size) = build(gl, &mut self.playground, texts, Some(self.fingerprint), console)?;
        if self.playground.fingerprint() != self.fingerprint || self.pipeline().keeps_state {
            self.renderer = renderer;
            self.own_size = own_size;
            self.fingerprint = self.playground.fingerprint();
        }
        Ok(())
    }

    pub fn set_moment(&mut self, arguments: &Arguments) {
        self.time = arguments.time;
        self.renderer.set_inputs(arguments.size.or(Some(self.own_size)), arguments.fps, arguments.mouse);
    }

    /// Takes the window's moment.
    pub fn show(&mut self, snapshot: WindowSnapshot) -> Result<(), gl::Error> {
        self.renderer.is_live_moment = true;
        snapshot.apply_to(&mut self.renderer)
    }

    pub fn pipeline(&self) -> &Arc<Pipeline> {
        self.renderer.pipeline()
    }

    pub fn capture(&mut self, query: DebugQuery) -> Result<Arc<DebugResult>, Diagnostic> {
        self.renderer.capture(self.time, query)
    }

    /// What the plain shader writes, as text, if a pixel is followed.
    pub fn color(&mut self, DebugTarget { pass, subject }: DebugTarget) -> Option<String> {
        let DebugSubject::Pixel(_) = subject else { return None };
        let query = DebugQuery { pass, subject: Some(subject), ..DebugQuery::default() };
        let result = self.renderer.ask(self.time, query).ok()?;
        Some(result.color(pass).map_or("nothing is written".into(), debug::text))
    }

    pub fn pass_size(&self, pass: usize) -> UVec2 {
        let request = &self.renderer.request;
        self.pipeline().pass_size(pass, request.inputs.size, &request.values)
    }

    /// The pass's pixel at the same place as this one of the picture.
    pub fn pixel_in_pass(&self, pixel: UVec2, pass: usize) -> UVec2 {
        debug::pixel_in_pass(pixel, self.renderer.request.inputs.size, self.pass_size(pass))
    }

    /// What the arguments ask for. What they leave open follows from the breakpoints, else from the program's file.
    pub fn target(&self, arguments: &Arguments, breakpoints: &Breakpoints) -> Result<DebugTarget, String> {
        let pipeline = self.pipeline();
        let pass = self.pass(arguments, breakpoints)?;
        let (name, size) = (&pipeline.passes[pass].name, self.pass_size(pass));
        let is_only_in_vertex_stage = |file: &Path| {
            stage_reads(pipeline, pass, StageKind::Vertex, file)
                && !stage_reads(pipeline, pass, StageKind::Fragment, file)
        };
        let placed = breakpoints.in_pass(pipeline, pass);
        let follows_vertex = match &placed[..] {
            [] => is_only_in_vertex_stage(&arguments.program),
            placed => placed.iter().all(|(source, _)| is_only_in_vertex_stage(source.file())),
        };
        let subject = match (arguments.subject, pipeline.computes(pass)) {
            (None, true) => DebugSubject::Invocation(UVec3::ZERO),
            (None, false) if follows_vertex => DebugSubject::Vertex(UVec2::ZERO),
            (None, false) => DebugSubject::Pixel(size / 2),
            (Some(DebugSubject::Invocation(_)), false) => {
                return Err(format!("the pass `{name}` is not a compute pass; give `pixel` or `vertex`"));
            }
            (Some(DebugSubject::Pixel(_) | DebugSubject::Vertex(_)), true) => {
                return Err(format!("the pass `{name}` is a compute pass; give `invocation`"));
            }
            (Some(DebugSubject::Pixel(pixel)), _) if pixel.cmpge(size).any() => {
                return Err(format!(
                    "pixel ({}, {}) is outside the image: the pass `{name}` draws {}x{} pixels, counted from 0",
                    pixel.x, pixel.y, size.x, size.y
                ));
            }
            (Some(subject), _) => subject,
        };
        Ok(DebugTarget { pass, subject })
    }

    pub fn pass(&self, arguments: &Arguments, breakpoints: &Breakpoints) -> Result<usize, String> {
        let pipeline = self.pipeline();
        if let Some(name) = &arguments.pass {
            return pipeline.pass_named(name);
        }
        let program = identity(&arguments.program);
        let rank = |&pass: &usize| {
            let wants_compute = arguments.subject.map(|subject| matches!(subject, DebugSubject::Invocation(_)));
            let sources = pipeline.sources(pass);
            (
                wants_compute.is_none_or(|wanted| wanted == pipeline.computes(pass)),
                !breakpoints.in_pass(pipeline, pass).is_empty(),
                sources.iter().any(|source| identity(source.file()) == program),
                !sources.is_empty(),
            )
        };
        // Of equals, this gives the last.
        (0..pipeline.passes.len()).max_by_key(rank).ok_or_else(|| "the project has no pass".into())
    }

    /// Of the pixels that have a value in this goal's image, the nearest to the centre.
    pub fn pixel_with_value(&mut self, pass: usize, goal: Goal) -> Option<UVec2> {
        let result = self.capture(DebugQuery { pass, image: Some(goal), ..DebugQuery::default() }).ok()?;
        let image = result.image.as_ref()?;
        let reached = (0..).zip(&image.pixels).filter(|(_, pixel)| image.numbers(**pixel).is_some());
        reached
            .map(|(index, _): (u32, _)| UVec2::new(index % image.size.x, index / image.size.x))
            .min_by_key(|pixel| pixel.as_ivec2().distance_squared((image.size / 2).as_ivec2()))
    }

    pub fn pixel_with_fault(&mut self, pass: usize) -> Option<UVec2> {
        let result = self.capture(DebugQuery { pass, image: Some(Goal::Faults), ..DebugQuery::default() }).ok()?;
        debug::first_fault(result.image.as_ref()?)
    }
}

/// Also gives the size that the project asks for. Warnings are not told again of the build with the `known` fingerprint.
fn build(
    gl: &gl::Context,
    playground: &mut Playground,
    texts: Option<&TextSnapshot>,
    known: Option<u64>,
    console: &Client,
) -> Result<(OfflineRenderer, UVec2), Diagnostic> {
    let build = match texts {
        Some(texts) => playground.build_snapshot(texts)?,
        None => playground.build_with(playground.options.overrides.clone())?,
    };
    if known != Some(playground.fingerprint()) {
        build.diagnostics.iter().for_each(|diagnostic| console.warn(diagnostic));
    }
    let mut renderer = OfflineRenderer::new(gl, playground, &build, SLICE_TIME)?;
    let console = console.clone();
    renderer.watcher = Box::new(move |event| {
        if let Event::Note(note) = event {
            console.warn(note);
        }
        true
    });
    Ok((renderer, build.size.unwrap_or(DEFAULT_SIZE)))
}

fn stage_reads(pipeline: &Pipeline, pass: usize, kind: StageKind, file: &Path) -> bool {
    let file = identity(file);
    let stages = pipeline.draws[pipeline.passes[pass].draws.clone()].iter().take(1).flat_map(|draw| draw.stages.iter());
    stages
        .filter(|stage| stage.kind == kind)
        .flat_map(|stage| &stage.sources)
        .any(|source| !source.is_added() && identity(source.file()) == file)
}
