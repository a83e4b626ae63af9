//! What the real driver makes of a program. Only this part of the module needs a GL context.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::program::{self, Opened};
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialects;
use crate::files::Reader;
use crate::gl::{self, Shader};
use crate::glsl::{self, Stage};
use crate::render::{Builder, lower_stages};

#[derive(Default, Deserialize, Serialize)]
pub struct Verdict {
    /// What `shaderpad check` would print.
    pub messages: Vec<Diagnostic>,
    /// Whether the shaders reached the driver. If so, these messages replace our own.
    pub is_compiled: bool,
    /// The paths of the images, models and the like that were looked for.
    pub assets: Vec<PathBuf>,
}

impl Verdict {
    pub fn of(root: &Path, gl: &gl::Context, builder: &mut Builder, reader: &mut Reader) -> Result<Self, gl::Error> {
        let mut dialects = Dialects::default();
        let Opened { project, notes, is_partial } = match program::open(root, &mut dialects, reader) {
            Ok(opened) => opened,
            Err(error) => return Ok(Self { messages: vec![error], ..Self::default() }),
        };
        let mut verdict = Self { messages: notes, ..Self::default() };
        let has_extension = |version, name: &str| gl.defines_extension(version, name);
        let stages = program::prepare_stages(&project, &has_extension, &mut dialects, reader, &mut Vec::new());
        let is_library = program::is_library(root, &stages);
        if is_partial || is_library {
            verdict.compile_unlinked(gl, stages)?;
        } else {
            let (_, messages) = builder.build(&project, &project.include, &[], &mut dialects, reader)?;
            verdict.messages.extend(messages);
            verdict.is_compiled = builder.compiled_texts().next().is_some();
        }
        if is_library {
            verdict.messages.retain(|message| !program::is_about_entry_point(message));
        }
        verdict.assets = reader.blobs.paths().map(Into::into).collect();
        Ok(verdict)
    }

    fn compile_unlinked(&mut self, gl: &gl::Context, stages: Vec<Stage>) -> Result<(), gl::Error> {
        for stage in stages.into_iter().filter(|stage| stage.check_directives().is_ok()) {
            // This driver may lack the version or the stage. The shader is not wrong for that.
            let Ok(lowered) = lower_stages(gl, vec![stage]) else { continue };
            let stage = &lowered[0];
            if let Err(error) = stage.check_limits() {
                self.messages.push(error);
                continue;
            }
            let compiled = Shader::compile(gl, &[(stage.kind, stage.text.clone())])?;
            let log = &compiled.stage_logs[0];
            self.messages.extend(glsl::compile_report(&log.text, stage, log.failed));
            self.is_compiled = true;
        }
        Ok(())
    }
}
