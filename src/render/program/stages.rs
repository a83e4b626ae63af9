//! Gathers a pass's stages, and puts what the driver says of them at users' lines.

use std::sync::Arc;

use super::defaults::{self, DefaultShader};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{Overlay, Reader};
use crate::gl::{self, Compiled, Feature};
use crate::glsl::{self, Environment, Frontend, Stage, StageKind, StageRequest, Version};
use crate::mesh::MeshClass;
use crate::project::{Pass, Project};

/// In the order in which they run. A stage with no `#version` takes that of the first of the user's that
/// was read, which is the fragment stage if there is one.
pub fn prepare(
    (project, pass): (&Project, &Pass),
    fallbacks: [DefaultShader; 2],
    environment: Environment,
    frontend: &mut dyn Frontend,
    reader: &mut Reader,
) -> Result<Vec<Stage>, Vec<Diagnostic>> {
    let mut stages = Vec::<Stage>::new();
    for kind in pass.reading_order() {
        let version = Version::following(kind, stages.first().map(|first| first.version));
        let environment = Environment { defines: &pass.defines, ..environment };
        stages.push(frontend.prepare(StageRequest { project, pass, kind, version, environment }, reader)?);
    }
    let version = stages.first().map_or(Version::DEFAULT, |first| first.version);
    for (kind, fallback) in [StageKind::Vertex, StageKind::Fragment].into_iter().zip(fallbacks) {
        if !pass.has(kind) && !pass.has(StageKind::Compute) {
            stages.push(Stage::prepare(kind, &defaults::source(fallback), version, environment, reader)?);
        }
    }
    stages.iter().try_for_each(Stage::directive_report)?;
    stages.sort_by_key(|stage| stage.kind);
    if pass.draw.is_some() {
        Stage::offset_counters(&mut stages, fallbacks == defaults::stages(MeshClass::Pixels, false));
    }
    Ok(stages)
}

/// Rewrites those whose version or extensions the driver lacks, and leaves out the unused part of a library.
pub fn lower(gl: &gl::Context, mut stages: Vec<Stage>) -> Result<Vec<Stage>, Diagnostic> {
    let compiler = glsl::Compiler {
        newest: gl.glsl_version(),
        accepts: &|version| gl.accepts(version),
        has_extension: &|name| gl.has_extension(name),
    };
    glsl::lower(&mut stages, compiler)?;
    stages.iter_mut().for_each(Stage::omit_unused_functions);
    Ok(stages)
}

/// Half-typed code may compile, and still never end or draw nothing. This guards its loops, and refuses it if it would
/// blank the picture.
pub fn guard_unsaved(
    stages: &mut [Stage],
    (project, pass): (&Project, &Pass),
    unsaved: &Overlay,
) -> Result<(), Diagnostic> {
    let is_unsaved = |source: &Arc<Source>| unsaved.get(source.file()).is_some();
    // A project file's macros and values can make any loop endless.
    let guards_all = is_unsaved(&project.origin.start().source);
    for stage in stages.iter_mut().filter(|stage| guards_all || stage.sources.iter().any(is_unsaved)) {
        if pass.targets.is_empty() && is_unsaved(&stage.sources[0]) && stage.writes_no_color() {
            return Err(stage.start().error("it writes no colour"));
        }
        stage.guard_loops();
    }
    Ok(())
}

/// Call before compiling, since the driver's own error would name neither the feature nor the version.
pub fn check_features(gl: &gl::Context, stages: &[Stage]) -> Result<(), Diagnostic> {
    for stage in stages {
        let of_kind = match stage.kind {
            StageKind::Compute => Some(Feature::COMPUTE),
            StageKind::TessControl | StageKind::TessEval => Some(Feature::TESSELLATION),
            _ => None,
        };
        let declared = stage.globals().iter().filter_map(|global| {
            let feature = global
                .is_storage_block()
                .then_some(Feature::STORAGE)
                .or(global.is_image().then_some(Feature::IMAGES))?;
            Some((feature, stage.find(&global.name)?))
        });
        for (feature, place) in of_kind.map(|feature| (feature, stage.start())).into_iter().chain(declared) {
            gl.require(feature, stage.version.number).map_err(|lack| place.error(lack))?;
        }
    }
    Ok(())
}

/// `place` is the pass's.
pub fn messages(compiled: &Compiled, stages: &[Stage], place: &Span) -> Vec<Diagnostic> {
    let own = stages.iter().rev().find(|stage| !defaults::is_default(stage));
    let blame = own.map_or_else(|| place.clone(), Stage::start);
    let logs = || compiled.stage_logs.iter().zip(stages);
    // A borrowed `#version` that is at fault is reported only where the user wrote it.
    let own_failed = logs().any(|(log, stage)| log.failed && !defaults::is_default(stage));
    let mut messages = Vec::new();
    for (log, stage) in logs().filter(|(_, stage)| !(own_failed && defaults::is_default(stage))) {
        messages.extend(glsl::compile_report(&log.text, stage, log.failed));
    }
    if compiled.shader.is_some() {
        messages.extend(stages.iter().filter_map(|stage| stage.warning.clone()));
    }
    if let Some(log) = &compiled.link_log {
        messages.extend(glsl::link_report(&log.text, &stages.iter().collect::<Vec<_>>(), log.failed));
    }
    // Users cannot open a default shader, so a mismatch between it and their stage is reported in their stage.
    for stage in stages.iter().filter(|stage| defaults::is_default(stage)) {
        let path = &stage.sources[0].path;
        for message in messages.iter_mut().filter(|message| message.file.as_ref() == Some(path)) {
            let name = path.file_name().unwrap_or_default().display();
            let text = format!("with the default {} shader, `{name}`: {}", stage.kind.name(), message.message);
            let declared =
                |word: &str| own.filter(|own| own.globals().iter().any(|global| global.name == word))?.find(word);
            let named = message.message.split(['`', '\'', '"']).skip(1).find_map(declared);
            *message = Diagnostic::new(message.severity, text).at(named.as_ref().unwrap_or(&blame));
        }
    }
    for name in compiled.shader.iter().flat_map(|shader| &shader.unsupported) {
        let place = stages.iter().find_map(|stage| stage.find(root(name))).unwrap_or(blame.clone());
        messages.push(place.error(format!(
            "nothing can feed `{name}`: it must be made of bools, ints, uints and floats, or be a 1D, 2D, cube, 3D or array sampler or image"
        )));
    }
    messages
}

/// The variable that a member or an element belongs to.
pub fn root(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}
