//! Dims the branches of conditionals that no pass takes.

use std::ops::Range;

use gen_lsp_types as lsp;

use super::diagnostics::new_diagnostic;
use super::positions;
use crate::diagnostic::Source;
use crate::glsl::Stage;
use crate::workspace::is_same_file;

pub fn diagnostics<'a>(source: &Source, stages: impl Iterator<Item = &'a Stage>) -> Vec<lsp::Diagnostic> {
    let users = stages.filter_map(|stage| Some((stage, stage.sources.iter().find(|own| is_same_file(own, source))?)));
    let skipped_by_all = users.map(|(stage, own)| skipped_lines(stage, own)).reduce(|mut lines, others| {
        lines.retain(|line| others.binary_search_by_key(&line.start, |other| other.start).is_ok());
        lines
    });
    let mut branches = Vec::<Range<usize>>::new();
    for line in skipped_by_all.unwrap_or_default() {
        // Only a directive can end a branch.
        let continues =
            |last: &Range<usize>| source.text.get(last.end..line.start).is_some_and(|gap| !gap.contains('#'));
        match branches.last_mut() {
            Some(last) if continues(last) => last.end = line.end,
            _ => branches.push(line),
        }
    }
    let dimmed = |bytes| lsp::Diagnostic {
        tags: Some(vec![lsp::DiagnosticTag::Unnecessary]),
        ..new_diagnostic(positions::range(source, bytes), lsp::DiagnosticSeverity::Hint, "inactive code".into())
    };
    branches.into_iter().map(dimmed).collect()
}

/// In order.
fn skipped_lines(stage: &Stage, source: &Source) -> Vec<Range<usize>> {
    let own = stage.skipped().iter().filter(|line| line.source.path == source.path);
    let mut lines: Vec<_> = own.map(|line| line.range.clone()).collect();
    lines.sort_by_key(|line| line.start);
    lines.dedup();
    // A file that is included twice may take a branch only once.
    if !lines.is_empty() && stage.sources[0].path != source.path {
        let code = stage.code();
        let firsts =
            (0..code.tokens.len()).filter(|&token| code.starts_line(token)).filter_map(|token| code.span(token));
        let mut live: Vec<_> =
            firsts.filter(|span| span.source.path == source.path).map(|span| span.range.start).collect();
        live.sort_unstable();
        lines.retain(|line| {
            !live.get(live.partition_point(|&start| start < line.start)).is_some_and(|start| line.contains(start))
        });
    }
    lines
}
