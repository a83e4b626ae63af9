//! The code that the preprocessor skips in every stage that reads a file.

use std::ops::Range;

use crate::diagnostic::Source;
use crate::glsl::Stage;

/// The bytes of each line, in order. `users` are the stages that read the file, each with its own `Source` for it.
pub(super) fn inactive_lines<'a>(users: impl Iterator<Item = (&'a Stage, &'a Source)>) -> Vec<Range<usize>> {
    let skipped_by_all = users.map(|(stage, own)| skipped_lines(stage, own)).reduce(|mut lines, others| {
        lines.retain(|line| others.binary_search_by_key(&line.start, |other| other.start).is_ok());
        lines
    });
    skipped_by_all.unwrap_or_default()
}

/// The same, with the lines of each branch joined.
pub fn inactive_branches<'a>(
    source: &Source,
    users: impl Iterator<Item = (&'a Stage, &'a Source)>,
) -> Vec<Range<usize>> {
    let mut branches = Vec::<Range<usize>>::new();
    for line in inactive_lines(users) {
        // Only a directive can end a branch.
        let continues =
            |last: &Range<usize>| source.text.get(last.end..line.start).is_some_and(|gap| !gap.contains('#'));
        match branches.last_mut() {
            Some(last) if continues(last) => last.end = line.end,
            _ => branches.push(line),
        }
    }
    branches
}

/// In order.
fn skipped_lines(stage: &Stage, source: &Source) -> Vec<Range<usize>> {
    let own = stage.skipped().iter().filter(|line| line.source.path == source.path);
    let mut lines: Vec<_> = own.map(|line| line.range.clone()).collect();
    lines.sort_by_key(|line| line.start);
    lines.dedup();
    // A file that is included twice may take a branch only once.
    if !lines.is_empty() && stage.includes().iter().any(|(_, file)| file.path == source.path) {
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
