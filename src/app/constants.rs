//! Tuning the shaders' constants, and writing them back.

use super::session::Session;
use crate::diagnostic::{Diagnostic, Span};
use crate::files::{self, Roots};
use crate::glsl::Constant;
use crate::project::{self, Choices, Slot};
use crate::render::Control;

impl Session {
    /// What the next build must be given. Constants are uniforms only while they are shown or may be given another
    /// value, since a shader is faster with them compiled in.
    pub fn choices(&self, shows_constants: bool) -> Choices {
        let lifts_constants = shows_constants || self.tuned_constants().next().is_some() || self.has_stored_constants();
        Choices { lifts_constants, ..self.parameters.tuning().choices().clone() }
    }

    /// Whether a snapshot, or going back in a simulation, would change one.
    fn has_stored_constants(&self) -> bool {
        let Some(pipeline) = &self.pipeline else { return false };
        self.parameters.tuning().snapshots(pipeline).into_values().any(project::has_constants)
            || pipeline.keeps_state && self.recorder.recording().lock().tuned_names().any(Slot::is_name_of_constant)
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

    /// Does so for each that is tuned, with one write for each file.
    pub fn write_constants(&self) -> Result<(), Diagnostic> {
        let (Some(pipeline), tuning) = (&self.pipeline, self.parameters.tuning()) else { return Ok(()) };
        let all = pipeline.constants.with_controls(&pipeline.controls);
        let mut replacements: Vec<_> = all
            .filter(|(_, control)| tuning.is_changed(control))
            .flat_map(|(constant, control)| constant.replacements(tuning.value(control)))
            .collect();
        let file = |span: &Span| span.in_file().source.path.clone();
        replacements.sort_by_cached_key(|(span, _)| (file(span), span.in_file().range.start));
        let roots = Roots::around(self.project_paths.opened());
        replacements.chunk_by(|a, b| file(&a.0) == file(&b.0)).try_for_each(|own| files::patch(&roots, own))
    }
}
