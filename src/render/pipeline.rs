//! Builds a project into something that can be drawn, compiling only the text that is new.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::bind::{self, Feed, Linked};
use super::control::{Control, Shown};
use super::program::{Program, Texts};
use super::unused;
use crate::diagnostic::{Diagnostic, Source};
use crate::files::Reader;
use crate::gl::{self, Compiled, VertexArray};
use crate::glsl::{self, Environment, Stage, StageKind, Version};
use crate::input::Inputs;
use crate::project::{self, Blend, Override, Project};

pub(super) const FULL_SCREEN_VERTEX: &str = include_str!("../../shaders/fullscreen.vert");
const FULL_SCREEN_NAME: &str = "(built in) fullscreen.vert";

pub struct Pipeline {
    pub(super) passes: Vec<Pass>,
    pub controls: Vec<Control>,
    pub shown: Vec<Shown>,
}

pub(super) struct Pass {
    pub program: Arc<Program>,
    pub feeds: Vec<Feed>,
    pub clear: Option<[f32; 4]>,
    pub blend: Blend,
}

impl Pipeline {
    /// Whether the picture changes with the clock.
    pub fn moves(&self) -> bool {
        self.shown.iter().any(|shown| shown.source.moves())
    }

    /// Whether these two give the same picture.
    pub fn same_inputs(&self, a: &Inputs, b: &Inputs) -> bool {
        a.size == b.size && self.shown.iter().all(|shown| shown.value(a) == shown.value(b))
    }
}

/// The driver's work on the last build and on the last good one, by the text that it was given.
pub struct Programs {
    gl: gl::Context,
    latest: HashMap<Texts, Arc<Program>>,
    last_good: HashMap<Texts, Arc<Program>>,
    /// How many programs the driver has been asked for.
    pub compile_count: usize,
}

impl Programs {
    pub fn new(gl: &gl::Context) -> Self {
        gl.delete_retired_programs();
        Self { gl: gl.clone(), latest: HashMap::new(), last_good: HashMap::new(), compile_count: 0 }
    }

    /// The pipeline, if there was no error, and all messages.
    pub fn build(
        &mut self,
        project: &Project,
        folders: &[PathBuf],
        overrides: &[Override],
        reader: &mut Reader,
    ) -> Result<(Option<Pipeline>, Vec<Diagnostic>), gl::Error> {
        let earlier = std::mem::take(&mut self.latest);
        let gl = self.gl.clone();
        let environment = Environment { folders, has_extension: &|name| gl.has_extension(name) };
        let (mut built, mut diagnostics) = (Vec::new(), Vec::new());
        for pass in &project.passes {
            match prepare(pass, environment, reader) {
                Ok(stages) => {
                    let program = self.compile(&stages, &earlier)?;
                    diagnostics.extend(messages(&program.compiled, &stages));
                    built.extend(program.compiled.shader.clone().map(|shader| (pass, stages, shader, program)));
                }
                Err(error) => diagnostics.push(error),
            }
        }

        let linked: Vec<_> =
            built.iter().map(|(pass, stages, shader, _)| Linked { pass, stages, uniforms: &shader.uniforms }).collect();
        let bindings = bind::bind(project, &linked, overrides, &mut diagnostics);
        if linked.len() == project.passes.len() {
            diagnostics.extend(unused::check_entries(project, &linked));
            // Later, a uniform that `--set` named may be edited away like any other.
            if self.last_good.is_empty() {
                diagnostics.extend(unused::check_overrides(overrides, &linked));
            }
        }
        // Passes that share a file share its messages.
        let mut seen = HashSet::new();
        diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Ok((None, diagnostics));
        }

        self.last_good = self.latest.clone();
        let passes = built.into_iter().zip(bindings.feeds);
        let passes = passes
            .map(|((pass, .., program), feeds)| Pass { program, feeds, clear: pass.clear, blend: pass.blend })
            .collect();
        Ok((Some(Pipeline { passes, controls: bindings.controls, shown: bindings.shown }), diagnostics))
    }

    fn compile(&mut self, stages: &[Stage], earlier: &HashMap<Texts, Arc<Program>>) -> Result<Arc<Program>, gl::Error> {
        let texts: Texts = stages.iter().map(|stage| (stage.kind, stage.text.clone())).collect();
        let compiled = match [&self.latest, earlier, &self.last_good].iter().find_map(|known| known.get(&texts)) {
            Some(known) => known.clone(),
            None => {
                self.compile_count += 1;
                Arc::new(Program::compile(&self.gl, stages, &texts)?)
            }
        };
        self.latest.insert(texts, compiled.clone());
        Ok(compiled)
    }
}

fn prepare(pass: &project::Pass, environment: Environment, reader: &mut Reader) -> Result<Vec<Stage>, Diagnostic> {
    let fragment = Stage::prepare(StageKind::Fragment, &pass.fragment, Version::DEFAULT, environment, reader)?;
    let built_in = || Source::new(FULL_SCREEN_NAME, FULL_SCREEN_VERTEX);
    let vertex = pass.vertex.clone().unwrap_or_else(built_in);
    Ok(vec![Stage::prepare(StageKind::Vertex, &vertex, fragment.version, environment, reader)?, fragment])
}

fn messages(compiled: &Compiled, stages: &[Stage]) -> Vec<Diagnostic> {
    let mut messages = Vec::new();
    let fragment_failed = compiled.stage_logs.last().is_some_and(|log| log.failed);
    for (log, stage) in compiled.stage_logs.iter().zip(stages) {
        // A borrowed `#version` that is at fault is reported where the user wrote it.
        if !(fragment_failed && stage.sources[0].path.starts_with(FULL_SCREEN_NAME)) {
            messages.extend(glsl::compile_diagnostics(&log.text, stage, log.failed));
        }
    }
    if let Some(log) = &compiled.link_log {
        messages.extend(glsl::link_diagnostics(&log.text, &stages.iter().collect::<Vec<_>>(), log.failed));
    }
    let Some(shader) = &compiled.shader else { return messages };
    let place = |name: &str| {
        stages.iter().find_map(|stage| stage.find(bind::root(name))).unwrap_or_else(|| stages[stages.len() - 1].start())
    };
    for name in &shader.resources {
        messages.push(place(name).error(format!("nothing can feed `{name}`: a uniform must be a bool, int, uint or float, or be made of them, outside any block")));
    }
    for (name, location) in &shader.attributes {
        if !VertexArray::TRIANGLE_ATTRIBUTES.iter().any(|(_, known)| known == location) {
            messages.push(
                place(name).error(format!("the full-screen triangle has no `{name}`; it has `aPosition` and `aUv`")),
            );
        }
    }
    messages
}
