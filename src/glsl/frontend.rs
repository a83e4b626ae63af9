//! Where other languages join.

use crate::diagnostic::Diagnostic;
use crate::files::Reader;
use crate::glsl::{Environment, Stage, StageKind, Version};
use crate::project::{Pass, Project};

/// Turns a stage in whatever language it is written into plain GLSL.
pub trait Frontend {
    /// `version` holds unless the source gives its own.
    fn prepare(&mut self, request: StageRequest, reader: &mut Reader) -> Result<Stage, Diagnostic>;
}

#[derive(Clone, Copy)]
pub struct StageRequest<'a> {
    pub project: &'a Project,
    pub pass: &'a Pass,
    pub kind: StageKind,
    pub version: Version,
    pub environment: Environment<'a>,
}
