//! Builds a project into a pipeline, doing again only what a change has touched.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::pass_usage::{self, UsageAnalysis};
use crate::diagnostic::Diagnostic;
use crate::files::Reader;
use crate::gl::{self, Cell, Column, Feature, Limit};
use crate::glsl::{Constant, Environment, Frontend, Scalar, Stage, StageKind, Type};
use crate::graph::{GraphResources, Pass, mark_shifted};
use crate::project::{self, DEFAULT_SIZE, Dimension, Override, Project};
use crate::render::bindings::{
    Attributes, BindingScope, Constants, DrawBindings, LinkedDraw, MacroSwitches, Provider, SizeUniforms,
    check_defines, feeds, find_constants, unused,
};
use crate::render::pipeline::{Draw, NamedResource, Pipeline, Work};
use crate::render::program::defaults::DefaultShader;
use crate::render::program::{PreviewPolicy, Program, ProgramCache, defaults, stages};
use crate::render::resources::{LoadedResources, Placeholders, ResourceLoader};
use crate::render::scene::{Scene, control};

pub struct Builder {
    gl: gl::Context,
    programs: ProgramCache,
    resources: ResourceLoader,
    /// Whether an override that names no uniform is an error. It is turned off by the first good build, since the
    /// user may then edit that uniform away.
    pub checks_overrides: bool,
    pub preview_policy: PreviewPolicy,
    /// For samplers with no texture, which are otherwise errors.
    placeholders: Option<Placeholders>,
    /// Whether an editor's unsaved text is made safe to run. Set it if the pipeline will be drawn.
    pub guards_unsaved: bool,
    /// Whether the last good build keeps state, or has a pass that runs once.
    has_history: bool,
}

/// A pass's stages, and what the driver made of them.
type Prepared = (Arc<[Stage]>, Arc<Program>);

/// What the stages of a build are made of.
#[derive(Clone, Copy)]
struct Input<'a> {
    project: &'a Project,
    loaded: &'a LoadedResources,
    folders: &'a [PathBuf],
}

impl Builder {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            programs: ProgramCache::default(),
            resources: ResourceLoader::new(gl)?,
            checks_overrides: true,
            preview_policy: PreviewPolicy::None,
            placeholders: None,
            guards_unsaved: false,
            has_history: true,
        })
    }

    /// From now on, a sampler with no texture gets a placeholder and a warning.
    pub fn use_placeholders(&mut self) {
        self.placeholders = Some(Placeholders::new(&self.gl));
    }

    pub fn compiled_texts(&self) -> impl Iterator<Item = (StageKind, &str)> {
        self.programs.texts()
    }

    /// Whether the last build used a preview shader.
    pub fn used_preview(&self) -> bool {
        self.programs.used_preview()
    }

    /// How many programs have been compiled, and how many textures, buffers and meshes made.
    pub fn work_done(&self) -> (usize, usize) {
        (self.programs.compile_count, self.resources.made())
    }

    /// The pipeline, if there was no error, and all messages.
    pub fn build(
        &mut self,
        project: &Project,
        folders: &[PathBuf],
        overrides: &[Override],
        frontend: &mut dyn Frontend,
        reader: &mut Reader,
    ) -> Result<(Option<Pipeline>, Vec<Diagnostic>), gl::Error> {
        let mut diagnostics = Vec::new();
        let mut pipeline = match self.resources.load(project, &mut reader.blobs, &mut diagnostics) {
            Some(loaded) => {
                let input = Input { project, loaded: &loaded, folders };
                let mut constants = self.constants(input, frontend, reader);
                let mut messages = Vec::new();
                let mut prepared = self.compile(input, &constants, frontend, reader, &mut messages)?;
                // Errors must be those of the code as it is written.
                if prepared.is_none() && !constants.is_empty() {
                    constants.clear();
                    messages.clear();
                    prepared = self.compile(input, &[], frontend, reader, &mut messages)?;
                }
                diagnostics.extend(messages);
                prepared.and_then(|prepared| {
                    self.assemble(project, &loaded, &prepared, constants, overrides, &mut diagnostics)
                })
            }
            None => None,
        };
        // Passes that share a file share its messages.
        let mut seen = HashSet::new();
        diagnostics.retain(|diagnostic| seen.insert(Diagnostic { notes: Vec::new(), ..diagnostic.clone() }));
        if diagnostics.iter().any(Diagnostic::is_error) {
            pipeline = None;
        }
        self.programs.end_build(pipeline.is_some(), project.variant());
        self.resources.end_build(project, pipeline.is_some());
        if let Some(built) = &pipeline {
            self.checks_overrides = false;
            self.has_history = has_history(built.keeps_state, &built.passes);
        }
        Ok((pipeline, diagnostics))
    }

    fn fallbacks(
        &self,
        Input { project, loaded, .. }: Input,
        pass: &project::Pass,
        mesh: Option<&String>,
    ) -> [DefaultShader; 2] {
        let into_cube = pass.targets.iter().any(|name| project.targets[name].dimension == Dimension::Cube);
        defaults::stages(mesh.map_or(&self.resources.triangle, |name| &loaded.meshes[name]).mesh.kind, into_cube)
    }

    /// A pass's stages, as this driver can take them.
    fn stages(
        &self,
        Input { project, folders, .. }: Input,
        pass: &project::Pass,
        fallbacks: [DefaultShader; 2],
        frontend: &mut dyn Frontend,
        reader: &mut Reader,
    ) -> Result<Vec<Stage>, Vec<Diagnostic>> {
        let has_extension = &|version, name: &str| self.gl.defines_extension(version, name);
        let environment = Environment { folders, defines: &[], has_extension };
        let mut stages =
            stages::lower(&self.gl, stages::prepare((project, pass), fallbacks, environment, frontend, reader)?)?;
        if self.guards_unsaved {
            stages::guard_unsaved(&mut stages, (project, pass), &reader.overlay)?;
        }
        stages::check_features(&self.gl, &stages)?;
        Ok(stages)
    }

    /// Those that are to become controls. Passes share files, so all must be read before any is compiled.
    fn constants(&self, input: Input, frontend: &mut dyn Frontend, reader: &mut Reader) -> Vec<Constant> {
        if !input.project.lifts_constants {
            return Vec::new();
        }
        let mut passes = HashSet::new();
        let mut all = Vec::new();
        for (_, pass, mesh) in draws(input.project).filter(|(index, ..)| passes.insert(*index)) {
            match self.stages(input, pass, self.fallbacks(input, pass, mesh), frontend, reader) {
                Ok(stages) => all.extend(stages),
                Err(_) => return Vec::new(),
            }
        }
        find_constants(all.iter())
    }

    /// One for each draw, unless a shader has an error. The `constants` become uniforms.
    fn compile(
        &mut self,
        input: Input,
        constants: &[Constant],
        frontend: &mut dyn Frontend,
        reader: &mut Reader,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<Vec<Prepared>>, gl::Error> {
        let mut known = HashMap::new();
        let mut all = Vec::new();
        for (index, pass, mesh) in draws(input.project) {
            let fallbacks = self.fallbacks(input, pass, mesh);
            let key = (index, fallbacks.map(|(name, _)| name));
            let place = (index, fallbacks[0].0);
            if let Entry::Vacant(entry) = known.entry(key) {
                let stages = self.stages(input, pass, fallbacks, frontend, reader).and_then(|stages| {
                    let lift = |stage: Stage| Constant::lift(constants, &stage).unwrap_or(stage);
                    let stages: Vec<_> = stages.into_iter().map(lift).collect();
                    if !self.programs.knows(&stages, place) {
                        stages.iter().try_for_each(Stage::check_limits)?;
                    }
                    Ok(stages)
                });
                let prepared = match stages {
                    Ok(stages) => {
                        let stages: Arc<[Stage]> = stages.into();
                        let policy = match self.preview_policy {
                            _ if !allows_preview(pass, &stages, self.has_history) => PreviewPolicy::None,
                            PreviewPolicy::Always if !pass.targets.is_empty() || mesh.is_some() => {
                                PreviewPolicy::Numbers
                            }
                            policy => policy,
                        };
                        let program = self.programs.compile(&self.gl, &stages, place, policy)?;
                        diagnostics.extend(stages::messages(&program.compiled, &stages, &pass.place));
                        program.compiled.shader.is_some().then_some((stages, program))
                    }
                    Err(errors) => {
                        diagnostics.extend(errors);
                        None
                    }
                };
                entry.insert(prepared);
            }
            all.push(known[&key].clone());
        }
        Ok(all.into_iter().collect())
    }

    fn assemble(
        &self,
        project: &Project,
        loaded: &LoadedResources,
        prepared: &[Prepared],
        constants: Vec<Constant>,
        overrides: &[Override],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Pipeline> {
        let mut controls = Vec::new();
        let mut scene = Scene::new(project, loaded, &mut controls, diagnostics);
        let link = |((index, pass, mesh), (stages, program)): (_, &'_ Prepared)| {
            (index, pass, mesh, stages.clone(), program.clone())
        };
        let parts: Vec<_> = draws(project).zip(prepared).map(link).collect();
        let mut linked = Vec::new();
        for (index, pass, mesh, stages, program) in &parts {
            let gpu = mesh.map_or(&self.resources.triangle, |name: &String| &loaded.meshes[name]);
            let mesh = mesh.map(|name| (name.as_str(), &project.meshes[name]));
            linked.push(LinkedDraw {
                index: *index,
                pass,
                mesh,
                gpu,
                stages,
                program,
                shader: program.compiled.shader.as_deref()?,
            });
        }
        let graph_resources = &mut graph_resources(project, &linked);
        let scope = BindingScope {
            project,
            overrides,
            scene: &scene,
            textures: &loaded.textures,
            buffers: &loaded.buffers,
            graph_resources,
            draws: &linked,
            all_uniforms: Default::default(),
            white: &self.resources.white,
            placeholders: self.placeholders.as_ref(),
            units: self.gl.limit(Limit::TextureUnits) as usize,
            storage_bytes: if self.gl.has(Feature::STORAGE) { self.gl.limit(Limit::StorageBytes) as usize } else { 0 },
        };
        let feeds::Bindings { draws: mut bound, builtin_uniforms, sources } =
            feeds::bind(&scope, &mut controls, diagnostics);
        let size_uniforms = SizeUniforms::bind(&scope, &linked, &mut controls, diagnostics);
        diagnostics.extend(unused::check_entries(&scope, &linked));
        diagnostics.extend(check_defines(&linked));
        diagnostics.extend(linked.iter().flat_map(LinkedDraw::misplaced_attributes));
        if self.checks_overrides {
            diagnostics.extend(unused::check_overrides(project, overrides, &linked));
        }
        let mut constants = Constants::bind(constants, &linked, &mut bound, &mut controls);
        constants.are_refused = project.lifts_constants && constants.first_control.is_none();
        let knobs = control::knobs(project, &controls, diagnostics);
        let untuned: Arc<[_]> = controls.iter().map(|control| control.base.clone()).collect();
        for resource in &graph_resources.all {
            let spec = size_uniforms.spec(resource, project.size.unwrap_or(DEFAULT_SIZE), &untuned);
            diagnostics.extend(
                spec.and_then(|spec| self.gl.check_texture(&spec).err()).map(|error| resource.place.error(error)),
            );
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }
        let analysis = UsageAnalysis { gl: &self.gl, project, graph_resources, buffers: &loaded.buffers };
        let draws = linked.iter().zip(bound).map(|(linked, bound)| self.draw(linked, bound, &scene, &analysis));
        let mut draws = all_or_errors(draws, diagnostics)?;
        let passes = project.passes.iter().enumerate().map(|(index, pass)| {
            let own = draws.partition_point(|draw| draw.pass < index)..draws.partition_point(|draw| draw.pass <= index);
            analysis.pass(pass, &linked[own.clone()], &draws[own.clone()], own)
        });
        let mut passes: Vec<Pass> = all_or_errors(passes, diagnostics)?;
        for draw in draws.iter().rev().filter(|draw| draw.placed.is_some()) {
            if let Some(camera) = draw.camera {
                scene.cameras[camera].first_pass = Some(draw.pass);
            }
        }
        let keeps_a_stream =
            draws.iter().any(|draw| passes[draw.pass].once && draw.textures().any(|texture| texture.changes_ever()));
        let streams = loaded.textures.iter().filter(|(_, texture)| texture.changes_ever());
        let keeps_state = graph_resources.find_state(&passes) || keeps_a_stream;
        let has_history = has_history(keeps_state, &passes);
        for (draw, linked) in draws.iter_mut().zip(&linked) {
            draw.allows_preview = allows_preview(linked.pass, linked.stages, has_history);
        }
        mark_shifted(&mut passes, &graph_resources.all);
        Some(Pipeline {
            keeps_state,
            streams: streams
                .map(|(name, texture)| (texture.clone(), project.origin.span(&project.textures[name].content)))
                .collect(),
            resources: resources(loaded, graph_resources, &linked, &draws),
            graph_resources: std::mem::take(&mut graph_resources.all),
            buffers: project.buffers.keys().map(|name| loaded.buffers[name].clone()).collect(),
            size_uniforms,
            untuned,
            tracks: control::Control::tracks(&controls),
            duration: project.duration,
            snapshots: project.snapshots.clone(),
            passes,
            draws,
            scene,
            controls,
            knobs,
            builtin_uniforms,
            sources,
            switches: MacroSwitches::of(&linked),
            constants,
        })
    }

    fn draw(
        &self,
        linked: &LinkedDraw,
        bound: DrawBindings,
        scene: &Scene,
        analysis: &UsageAnalysis,
    ) -> Result<Draw, Diagnostic> {
        let kind = linked.gpu.mesh.kind;
        let vertex = &linked.stages[0];
        let origin = &analysis.project.origin;
        let owner = linked.mesh.map_or("the full-screen triangle".into(), |(name, _)| format!("the mesh `{name}`"));
        let error =
            |message| linked.mesh.map_or_else(|| vertex.start(), |(_, mesh)| origin.span(&mesh.shape)).error(message);
        let inputs = if vertex.kind == StageKind::Vertex { &linked.shader.inputs[..] } else { &[] };
        let mut draw = Draw {
            pass: linked.index,
            placed: linked
                .mesh
                .and_then(|(name, _)| scene.meshes.binary_search_by_key(&name, |placed| &placed.name).ok()),
            gpu: linked.gpu.clone(),
            work: Work::Mesh,
            camera: scene.camera_for(kind, linked.pass.camera.as_deref()),
            program: linked.program.clone(),
            attributes: Attributes::connect(
                &self.gl,
                (linked.gpu, linked.mesh.and_then(|(_, mesh)| mesh.locations.as_deref())),
                &owner,
                vertex,
                inputs,
                error,
            )?,
            state: defaults::state(linked.pass, kind),
            patch: linked.patch(),
            predictable: linked.has_plain_geometry() && !bound.moves_matrices,
            can_be_tiled: linked.stages.len() == 2 && !LinkedDraw::writes_storage(vertex),
            allows_preview: false,
            stages: linked.stages.clone(),
            locations: linked.mesh.and_then(|(_, mesh)| mesh.locations.clone()),
            inactive: bound.inactive,
            inactive_resources: bound.inactive_resources,
            feeds: bound.feeds,
            texture_bindings: bound.texture_bindings,
            blocks: bound.blocks,
        };
        draw.work = analysis.work(linked, pass_usage::first_written_image(&draw))?;
        draw.can_be_tiled &= draw.work.is_direct();
        Ok(draw)
    }
}

fn graph_resources(project: &Project, linked: &[LinkedDraw]) -> GraphResources {
    let mut graph_resources = GraphResources::new(project);
    for linked in linked.iter().filter(|linked| defaults::state(linked.pass, linked.gpu.mesh.kind).needs_depth_buffer())
    {
        let outputs = pass_usage::named_outputs(linked.pass, &graph_resources);
        let has_depth = outputs.iter().any(|&resource| graph_resources.is_depth(resource));
        if !has_depth && let Some(&color) = outputs.first() {
            graph_resources.add_shared_depth(color);
        }
    }
    graph_resources
}

fn has_history(keeps_state: bool, passes: &[Pass]) -> bool {
    keeps_state || passes.iter().any(|pass| pass.once)
}

/// A preview shader may round differently from the exact one, so it must not write anything that later frames read.
fn allows_preview(pass: &project::Pass, stages: &[Stage], has_history: bool) -> bool {
    let is_odd = |stage: &Stage| {
        stage.kind == StageKind::Compute || LinkedDraw::writes_storage(stage) || stage.counts_from_top()
    };
    (pass.targets.is_empty() || !has_history) && !stages.iter().all(defaults::is_default) && !stages.iter().any(is_odd)
}

fn all_or_errors<T>(
    outcomes: impl ExactSizeIterator<Item = Result<T, Diagnostic>>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<T>> {
    let count = outcomes.len();
    let mut made = Vec::with_capacity(count);
    for outcome in outcomes {
        match outcome {
            Ok(value) => made.push(value),
            Err(error) => diagnostics.push(error),
        }
    }
    (made.len() == count).then_some(made)
}

/// Each pass with its index, once for each of its meshes. No mesh stands for the full-screen triangle, or a dispatch.
fn draws(project: &Project) -> impl Iterator<Item = (usize, &project::Pass, Option<&String>)> {
    project.passes.iter().enumerate().flat_map(|(index, pass)| {
        let meshes = pass.draw.iter().flatten().map(Some);
        meshes.chain(pass.draw.is_none().then_some(None)).map(move |mesh| (index, pass, mesh))
    })
}

fn resources(
    loaded: &LoadedResources,
    graph_resources: &GraphResources,
    linked: &[LinkedDraw],
    draws: &[Draw],
) -> Vec<NamedResource> {
    let fed = linked.iter().zip(draws).flat_map(|(linked, draw)| draw.blocks.iter().zip(&linked.shader.blocks));
    let mut columns = HashMap::<_, &[Column]>::new();
    for (resource, block) in fed.filter_map(|(resource, block)| Some(((*resource)?, block))) {
        let known = columns.entry(resource).or_default();
        if known.len() < block.columns.len() {
            *known = &block.columns;
        }
    }
    // With no block to go by, each word is shown both ways.
    let raw = [("as float", Scalar::Float), ("as int", Scalar::Int)].map(|(name, scalar)| {
        let first = Cell { kind: Type::vector(scalar, 1), offset: 0, matrix_stride: 0, row_major: false };
        Column { name: name.into(), first, stride: 4, rows: None }
    });
    let stored = (1..=graph_resources.named.len()).map(|resource| NamedResource {
        name: graph_resources.all[resource].id.name().unwrap_or_default().to_owned(),
        from: Provider::Graph(resource),
        columns: columns.get(&resource).copied().filter(|columns| !columns.is_empty()).unwrap_or(&raw).to_vec(),
    });
    let textures = loaded.textures.iter().map(|(name, texture)| NamedResource {
        name: name.clone(),
        from: Provider::Texture(texture.clone()),
        columns: Vec::new(),
    });
    stored.chain(textures).collect()
}
