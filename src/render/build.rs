//! Builds a project into a pipeline, doing again only what a change has touched.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::attributes::Attributes;
use super::bind::{self, Linked};
use super::defaults::{self, Builtin};
use super::pipeline::{Draw, Pass, Pipeline};
use super::program::{Program, Programs};
use super::resources::{Loaded, Resources};
use super::scene::Scene;
use super::unused;
use crate::diagnostic::Diagnostic;
use crate::files::Reader;
use crate::gl::{self, Compiled};
use crate::glsl::{self, Environment, Stage, StageKind, Version};
use crate::project::{self, Override, Project};

pub struct Builder {
    gl: gl::Context,
    programs: Programs,
    resources: Resources,
    ever_built: bool,
}

/// A pass's stages, and what the driver made of them.
type Prepared = (Rc<[Stage; 2]>, Arc<Program>);

impl Builder {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self { gl: gl.clone(), programs: Programs::default(), resources: Resources::new(gl)?, ever_built: false })
    }

    /// How many programs have been compiled, and how many textures and meshes made.
    pub fn work_done(&self) -> (usize, usize) {
        (self.programs.compile_count, self.resources.made())
    }

    /// The pipeline, if there was no error, and all messages.
    pub fn build(
        &mut self,
        project: &Project,
        folders: &[PathBuf],
        overrides: &[Override],
        reader: &mut Reader,
    ) -> Result<(Option<Pipeline>, Vec<Diagnostic>), gl::Error> {
        let mut diagnostics = Vec::new();
        let pipeline = match self.resources.load(project, &mut reader.blobs, &mut diagnostics) {
            Some(loaded) => {
                let prepared = self.compile(project, &loaded, folders, reader, &mut diagnostics)?;
                prepared.map(|prepared| self.assemble(project, &loaded, &prepared, overrides, &mut diagnostics))
            }
            None => None,
        };
        // Passes that share a file share its messages.
        let mut seen = HashSet::new();
        diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        let pipeline = pipeline.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        self.programs.end_build(pipeline.is_some());
        self.ever_built |= pipeline.is_some();
        Ok((pipeline, diagnostics))
    }

    /// One for each draw, unless a shader has an error.
    fn compile(
        &mut self,
        project: &Project,
        loaded: &Loaded,
        folders: &[PathBuf],
        reader: &mut Reader,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<Vec<Prepared>>, gl::Error> {
        let environment = Environment { folders, has_extension: &|name| self.gl.has_extension(name) };
        let (mut known, mut all) = (HashMap::new(), Vec::new());
        for (index, pass, mesh) in draws(project) {
            let fallbacks =
                defaults::stages(mesh.map_or(&self.resources.triangle, |name| &loaded.meshes[name]).mesh.kind);
            let key = (index, fallbacks.map(|(name, _)| name));
            if let Entry::Vacant(entry) = known.entry(key) {
                let mut prepared = None;
                if let Ok(stages) =
                    prepare(pass, fallbacks, environment, reader).map_err(|error| diagnostics.push(error))
                {
                    let program = self.programs.compile(&self.gl, &stages)?;
                    diagnostics.extend(messages(&program.compiled, &stages, project));
                    prepared = program.compiled.shader.is_some().then(|| (Rc::new(stages), program));
                }
                entry.insert(prepared);
            }
            all.push(known[&key].clone());
        }
        Ok(all.into_iter().collect())
    }

    fn assemble(
        &self,
        project: &Project,
        loaded: &Loaded,
        prepared: &[Prepared],
        overrides: &[Override],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Pipeline {
        let mut controls = Vec::new();
        let scene = Scene::new(project, loaded, &mut controls, diagnostics);
        let mut linked = Vec::new();
        for ((_, pass, mesh), (stages, program)) in draws(project).zip(prepared) {
            let gpu = mesh.map_or(&self.resources.triangle, |name| &loaded.meshes[name]);
            let mesh = mesh.map(|name| (name.as_str(), &project.meshes[name]));
            linked.extend(program.compiled.shader.as_deref().map(|shader| Linked {
                pass,
                mesh,
                gpu,
                stages: &stages[..],
                shader,
            }));
        }
        let sources = bind::Sources {
            project,
            overrides,
            scene: &scene,
            textures: &loaded.textures,
            white: &self.resources.white,
            units: self.gl.texture_units(),
        };
        let (bound, shown) = bind::bind(&sources, &linked, &mut controls, diagnostics);
        diagnostics.extend(unused::check_entries(&sources, &linked));
        // Later, a uniform that `--set` named may be edited away like any other.
        if !self.ever_built {
            diagnostics.extend(unused::check_overrides(overrides, &linked));
        }

        let mut made = Vec::new();
        for (((pass, ..), (_, program)), (linked, bound)) in draws(project).zip(prepared).zip(linked.iter().zip(bound))
        {
            let (kind, vertex) = (linked.gpu.mesh.kind, &linked.stages[0]);
            let owner = linked.mesh.map_or("the full-screen triangle".into(), |(name, _)| format!("the mesh `{name}`"));
            let error = |message| {
                linked.mesh.map_or_else(|| vertex.start(), |(_, mesh)| project.origin.span(&mesh.shape)).error(message)
            };
            match Attributes::connect(&self.gl, linked.gpu, &owner, vertex, &linked.shader.inputs, error) {
                Err(error) => diagnostics.push(error),
                Ok(attributes) => made.push(Draw {
                    pass,
                    placed: linked
                        .mesh
                        .and_then(|(name, _)| scene.meshes.binary_search_by_key(&name, |placed| &placed.name).ok()),
                    gpu: linked.gpu.clone(),
                    camera: scene.heeded(kind, linked.pass.camera.as_deref()),
                    program: program.clone(),
                    attributes,
                    state: defaults::state(linked.pass, kind),
                    predictable: defaults::is_default(vertex) && !bound.moves_matrices,
                    feeds: bound.feeds,
                    pictures: bound.pictures,
                }),
            }
        }
        let passes = project.passes.iter().map(|pass| Pass { name: pass.name.clone(), clear: pass.clear }).collect();
        Pipeline { passes, draws: made, scene, controls, shown }
    }
}

/// Each pass with its index, once for each of its meshes. No mesh stands for the full-screen triangle.
fn draws(project: &Project) -> impl Iterator<Item = (usize, &project::Pass, Option<&String>)> {
    project.passes.iter().enumerate().flat_map(|(index, pass)| {
        let meshes = pass.draw.iter().flatten().map(Some);
        meshes.chain(pass.draw.is_none().then_some(None)).map(move |mesh| (index, pass, mesh))
    })
}

/// A stage with no `#version` takes that of the user's other stage.
fn prepare(
    pass: &project::Pass,
    [vertex, fragment]: [Builtin; 2],
    environment: Environment,
    reader: &mut Reader,
) -> Result<[Stage; 2], Diagnostic> {
    let mut stage = |kind, own: &Option<_>, fallback, version| {
        Stage::prepare(kind, &own.clone().unwrap_or_else(|| defaults::source(fallback)), version, environment, reader)
    };
    if pass.fragment.is_some() {
        let fragment = stage(StageKind::Fragment, &pass.fragment, fragment, Version::DEFAULT)?;
        Ok([stage(StageKind::Vertex, &pass.vertex, vertex, fragment.version)?, fragment])
    } else {
        let vertex = stage(StageKind::Vertex, &pass.vertex, vertex, Version::DEFAULT)?;
        let fragment = stage(StageKind::Fragment, &None, fragment, vertex.version)?;
        Ok([vertex, fragment])
    }
}

fn messages(compiled: &Compiled, stages: &[Stage; 2], project: &Project) -> Vec<Diagnostic> {
    let own = stages.iter().rev().find(|stage| !defaults::is_default(stage));
    let blame = own.map_or_else(|| project.origin.start(), Stage::start);
    let logs = || compiled.stage_logs.iter().zip(stages);
    // A borrowed `#version` that is at fault is reported only where the user wrote it.
    let own_failed = logs().any(|(log, stage)| log.failed && !defaults::is_default(stage));
    let mut messages = Vec::new();
    for (log, stage) in logs().filter(|(_, stage)| !(own_failed && defaults::is_default(stage))) {
        messages.extend(glsl::compile_diagnostics(&log.text, stage, log.failed));
    }
    if let Some(log) = &compiled.link_log {
        messages.extend(glsl::link_diagnostics(&log.text, &stages.each_ref(), log.failed));
    }
    // Users cannot open a default shader, so its quarrel with their stage is put at theirs.
    for stage in stages.iter().filter(|stage| defaults::is_default(stage)) {
        let path = &stage.sources[0].path;
        for message in messages.iter_mut().filter(|message| message.file.as_ref() == Some(path)) {
            let text = format!(
                "with the default {} shader, `{}`: {}",
                stage.kind.name(),
                path.file_name().unwrap_or_default().display(),
                message.message
            );
            *message = Diagnostic::new(message.severity, text).at(&blame);
        }
    }
    for name in compiled.shader.iter().flat_map(|shader| &shader.unsupported) {
        let place = stages.iter().find_map(|stage| stage.find(bind::root(name))).unwrap_or(blame.clone());
        messages.push(place.error(format!("nothing can feed `{name}`: it must be a sampler2D, or be made of bools, ints, uints and floats, outside any block")));
    }
    messages
}
