//! What the real driver makes of a shader set. Only this part of the module needs a GL context.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::shader_set::{self, Opened};
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialects;
use crate::files::{ReadError, Reader};
use crate::gl::{self, Shader};
use crate::glsl::{self, Stage};
use crate::render::{Builder, lower_stages};

#[derive(Default, Deserialize, Serialize)]
pub struct Verdict {
    /// What the window's log would show.
    pub messages: Vec<Diagnostic>,
    /// Whether the shaders reached the driver. If so, these messages replace our own.
    pub is_compiled: bool,
    pub assets: Vec<Asset>,
}

/// An image, a model or the like that was looked for.
#[derive(Clone, Deserialize, Serialize)]
pub struct Asset {
    pub path: PathBuf,
    pub was_missing: bool,
}

impl Verdict {
    pub fn of(root: &Path, gl: &gl::Context, builder: &mut Builder, reader: &mut Reader) -> Result<Self, gl::Error> {
        let mut dialects = Dialects::default();
        let Opened { project, notes, is_partial } = match shader_set::open(root, &mut dialects, reader) {
            Ok(opened) => opened,
            Err(error) => return Ok(Self { messages: vec![error], ..Self::default() }),
        };
        let mut verdict = Self { messages: notes, ..Self::default() };
        let has_extension = |version, name: &str| gl.defines_extension(version, name);
        let mut unreadable = Vec::new();
        let stages = shader_set::prepare_stages(&project, &has_extension, &mut dialects, reader, &mut unreadable);
        let is_library = shader_set::is_library(root, &stages);
        if !is_partial && !is_library {
            let (_, messages) = builder.build(&project, &project.include, &[], &mut dialects, reader)?;
            verdict.messages.extend(messages);
            verdict.is_compiled = builder.compiled_texts().next().is_some();
        }
        // A build also ends before its shaders if an image is missing.
        let is_in_code = |message: &Diagnostic| {
            message.is_error() && stages.iter().any(|stage| message.file.as_deref() == Some(stage.sources[0].file()))
        };
        if !verdict.is_compiled && !verdict.messages.iter().any(is_in_code) {
            verdict.messages.extend(unreadable);
            for stage in stages {
                verdict.messages.extend(compile_unlinked(gl, stage)?);
            }
            verdict.is_compiled = true;
        }
        if is_library {
            verdict.messages.retain(|message| !shader_set::is_about_entry_point(message));
        }
        for path in reader.blobs.paths().map(PathBuf::from).collect::<Vec<_>>() {
            let was_missing = reader.blobs.locate(&path) == Err(ReadError::Missing);
            verdict.assets.push(Asset { path, was_missing });
        }
        Ok(verdict)
    }
}

fn compile_unlinked(gl: &gl::Context, stage: Stage) -> Result<Vec<Diagnostic>, gl::Error> {
    if let Err(errors) = stage.directive_report() {
        return Ok(errors);
    }
    // This driver may lack the version. The shader is not wrong for that.
    let Ok(lowered) = lower_stages(gl, vec![stage.clone()]) else { return Ok(stage.own_report()) };
    let stage = &lowered[0];
    if let Err(error) = stage.check_limits() {
        return Ok(vec![error]);
    }
    let compiled = Shader::compile(gl, &[(stage.kind, stage.text.clone())])?;
    let log = &compiled.stage_logs[0];
    Ok(glsl::compile_report(&log.text, stage, log.failed))
}
