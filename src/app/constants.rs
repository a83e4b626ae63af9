//! Tuning the shaders' constants, and writing them back.

use super::session::Session;
use crate::diagnostic::Diagnostic;
use crate::files::{self, Roots};
use crate::glsl::Constant;
use crate::project::Choices;
use crate::render::Control;

impl Session {
    /// What the next build must be given. Constants are uniforms only while they are shown or tuned, since a shader is
    /// faster with them compiled in.
    pub fn choices(&self, shows_constants: bool) -> Choices {
        let lifts_constants = shows_constants || self.tuned_constants().next().is_some();
        Choices { lifts_constants, ..self.parameters.tuning().choices().clone() }
    }

    /// Those whose value is not the one in their file.
    pub fn tuned_constants(&self) -> impl Iterator<Item = &Control> {
        let all = self.pipeline.iter().flat_map(|pipeline| pipeline.constants.with_controls(&pipeline.controls));
        all.map(|(_, control)| control).filter(|control| self.parameters.tuning().is_changed(control))
    }

    /// Puts its tuned value in place of its literal.
    pub fn write_constant(&self, constant: &Constant, control: &Control) -> Result<(), Diagnostic> {
        let replacements = constant.replacements(self.parameters.tuning().value(control));
        files::patch(&Roots::around(self.project_paths.opened()), &replacements)
    }
}
