//! Dims the branches of conditionals that no pass takes.

use gen_lsp_types as lsp;

use super::diagnostics::new_diagnostic;
use super::positions;
use crate::diagnostic::Source;
use crate::glsl::Stage;
use crate::ide;
use crate::workspace::is_same_file;

pub fn diagnostics<'a>(source: &Source, stages: impl Iterator<Item = &'a Stage>) -> Vec<lsp::Diagnostic> {
    let users =
        stages.filter_map(|stage| Some((stage, &**stage.sources.iter().find(|own| is_same_file(own, source))?)));
    let dimmed = |bytes| lsp::Diagnostic {
        tags: Some(vec![lsp::DiagnosticTag::Unnecessary]),
        ..new_diagnostic(positions::range(source, bytes), lsp::DiagnosticSeverity::Hint, "inactive code".into())
    };
    ide::inactive_branches(source, users).into_iter().map(dimmed).collect()
}
