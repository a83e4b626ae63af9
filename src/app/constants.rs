//! Tuning the shaders' constants, and writing them back.

use super::session::Session;
use crate::diagnostic::{Diagnostic, Span};
use crate::files::{self, Roots};
use crate::glsl::Constant;
use crate::project::{self, Choices, Edit, Slot, Table};
use crate::render::Control;

impl Session {
    /// What the next build must be given. Constants are uniforms only while they are shown or may be given another
    /// value, since a shader is faster with them compiled in.
    pub fn choices(&self, shows_constants: bool) -> Choices {
        // The last build may have compiled a tuned constant in, or not used it at all.
        let is_constant = |edit: &Edit| matches!(edit.slot.table, Table::Constants(_));
        let has_tuned = self.parameters.tuning().unsaved_with_constants().iter().any(is_constant);
        let lifts_constants = shows_constants || has_tuned || self.has_stored_constants();
        Choices { lifts_constants, ..self.parameters.tuning().choices().clone() }
    }

    /// Whether a snapshot, or going back in a simulation, would change one.
    fn has_stored_constants(&self) -> bool {
        let Some(pipeline) = &self.pipeline else { return false };
        self.parameters.tuning().snapshots(pipeline).into_values().any(project::has_constants)
            || pipeline.keeps_state && self.recorder.recording().lock().tuned_names().any(Slot::is_name_of_constant)
    }

    /// Whether its value is not the one in its file. `--snapshot` can make it so with no tuning.
    pub fn is_unwritten(&self, constant: &Constant, control: &Control) -> bool {
        *self.parameters.tuning().value(control) != constant.value
    }

    /// Those that were tuned here, and are not written yet.
    pub fn tuned_constants(&self) -> impl Iterator<Item = (&Constant, &Control)> {
        let all = self.pipeline.iter().flat_map(|pipeline| pipeline.constants.with_controls(&pipeline.controls));
        all.filter(|(constant, control)| {
            self.parameters.tuning().is_changed(control) && self.is_unwritten(constant, control)
        })
    }

    /// Puts its tuned value in place of its literal.
    pub fn write_constant(&self, constant: &Constant, control: &Control) -> Result<(), Diagnostic> {
        let replacements = constant.replacements(self.parameters.tuning().value(control));
        files::patch(&Roots::around(self.project_paths.opened()), &replacements)
    }

    /// Does so for each that is tuned, with one write for each file.
    pub fn write_constants(&self) -> Result<(), Diagnostic> {
        let tuning = self.parameters.tuning();
        let mut replacements: Vec<_> = self
            .tuned_constants()
            .flat_map(|(constant, control)| constant.replacements(tuning.value(control)))
            .collect();
        let file = |span: &Span| span.in_file().source.path.clone();
        replacements.sort_by_cached_key(|(span, _)| (file(span), span.in_file().range.start));
        let roots = Roots::around(self.project_paths.opened());
        replacements.chunk_by(|a, b| file(&a.0) == file(&b.0)).try_for_each(|own| files::patch(&roots, own))
    }
}
