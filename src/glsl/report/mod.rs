//! Makes one report of what we and the driver find in a stage.
//!
//! The driver decides whether the stage is valid. If it is, our errors are withdrawn. If not, they stand in place of
//! the driver's, which stay only where they are clearly about something else.

mod directives;
mod driver_log;
mod macros;

pub use driver_log::compile_diagnostics;

use std::collections::HashSet;

use self::driver_log::Entry;
use crate::glsl::analysis::{NO_MAIN, UNPORTABLE, as_written};
use crate::glsl::preprocess::is_name;

use crate::diagnostic::{Diagnostic, Severity};
use crate::glsl::problem::Problem;
use crate::glsl::syntax::{Item, Tokens};
use crate::glsl::{Stage, words};

/// The messages for a stage whose compile gave this log. There is an error among them if it `failed`.
pub fn compile_report(log: &str, stage: &Stage, failed: bool) -> Vec<Diagnostic> {
    let mut problems = own_problems(stage);
    let mut entries = driver_log::entries(log);
    if failed {
        // What only some drivers accept is an error on this one.
        let refused: HashSet<_> =
            entries.iter().filter(|entry| entry.is_error()).filter_map(|entry| line(stage, entry)).collect();
        let mut explained: HashSet<_> = problems
            .iter()
            .filter(|problem| problem.is_error())
            .flat_map(|problem| lines(stage, &problem.tokens))
            .collect();
        for problem in &mut problems {
            if lines(stage, &problem.tokens).any(|line| refused.contains(&line) && explained.insert(line)) {
                problem.severity = Severity::Error;
                problem.message = problem.message.trim_end_matches(UNPORTABLE).to_owned();
            }
        }
    } else {
        problems.retain(|problem| !problem.is_error());
    }
    let errors: Vec<_> = problems.iter().filter(|problem| problem.is_error()).collect();
    let mut messages: Vec<_> = problems.iter().map(|problem| problem.diagnostic(stage.code())).collect();
    if errors.is_empty() {
        messages.extend(driver_log::diagnostics(&entries, &[stage], failed.then_some("compile")));
    } else {
        let faults = Faults::of(stage, &errors);
        entries.retain(|entry| faults.is_independent(entry));
        messages.extend(driver_log::diagnostics(&entries, &[stage], None));
    }
    // Ours and the driver's come in the order of each file.
    let mut files = Vec::new();
    for message in &messages {
        if !files.contains(&message.file) {
            files.push(message.file.clone());
        }
    }
    let order = |message: &Diagnostic| {
        let place = message.place.as_ref().map_or((usize::MAX, 0), |place| (place.line, place.column));
        (files.iter().position(|file| *file == message.file), place)
    };
    if !problems.is_empty() {
        messages.sort_by_key(order);
    }
    messages.into_iter().map(in_users_names).collect()
}

impl Stage {
    /// The messages that we give before the driver has seen the stage.
    pub fn own_report(&self) -> Vec<Diagnostic> {
        own_problems(self).iter().map(|problem| in_users_names(problem.diagnostic(self.code()))).collect()
    }
}

/// Drivers find some mistakes only at the link, such as recursion and a function that has no body.
pub fn link_report(log: &str, stages: &[&Stage], failed: bool) -> Vec<Diagnostic> {
    let (mut entries, mut messages) = (driver_log::entries(log), Vec::new());
    if failed {
        let named: HashSet<_> = entries.iter().flat_map(|entry| words(&entry.text)).map(str::to_owned).collect();
        for stage in stages {
            for problem in own_problems(stage).iter().filter(|problem| problem.is_error()) {
                let is_misspelt_main = problem.message == NO_MAIN && !problem.tokens.is_empty();
                let name = if is_misspelt_main { "main" } else { stage.code().text(problem.tokens.start) };
                if named.contains(name) {
                    messages.push(problem.diagnostic(stage.code()));
                    entries.retain(|entry| !words(&entry.text).any(|word| word == name));
                }
            }
        }
    }
    let is_unexplained = failed && messages.is_empty();
    messages.extend(driver_log::diagnostics(&entries, stages, is_unexplained.then_some("link")));
    messages.into_iter().map(in_users_names).collect()
}

/// Porting renames some things.
fn in_users_names(message: Diagnostic) -> Diagnostic {
    let notes = message.notes.into_iter().map(in_users_names).collect();
    Diagnostic { message: as_written(&message.message), notes, ..message }
}

/// Syntax errors, and those problems of names and types that do not follow from one.
fn own_problems(stage: &Stage) -> Vec<Problem> {
    if stage.is_translated {
        return Vec::new();
    }
    let (code, unit, checked) = (stage.code(), stage.unit(), stage.checked());
    let damaged: HashSet<_> =
        unit.damaged.iter().filter(|tokens| !tokens.is_empty()).flat_map(|tokens| lines(stage, tokens)).collect();
    let is_sound = |problem: &&Problem| {
        // Porting mends what the warnings are about, but only in code that has no syntax error.
        let may_be_mended = !problem.is_error() && !unit.errors.is_empty();
        !may_be_mended && !lines(stage, &problem.tokens).any(|line| damaged.contains(&line))
    };
    let mut problems = macros::syntax_errors(stage);
    problems.extend(checked.problems.iter().filter(is_sound).cloned());

    // Code that we add is wrong only if the user's is.
    let is_added = |problem: &Problem| code.span(problem.token()).is_none_or(|span| span.source.is_added());
    let is_explained = problems.iter().any(|problem| problem.is_error() && !is_added(problem));
    problems.retain(|problem| !is_added(problem) || problem.is_error() && !is_explained);

    // A mistake in a macro's body is met at each call.
    let mut told = HashSet::new();
    problems.retain(|problem| match problem.place_in_macro(code) {
        Some(span) => told.insert((span.source.path.clone(), span.range, problem.message.clone())),
        None => true,
    });
    problems
}

/// The lines of the stage's code that hold these tokens, or the token before a gap.
fn lines(stage: &Stage, tokens: &Tokens) -> impl Iterator<Item = usize> + use<> {
    let code = stage.code();
    let line = |token: usize| if token < code.tokens.len() { code.line_of(token) } else { 0 };
    let last = tokens.end.saturating_sub(1);
    line(tokens.start.min(last))..=line(last)
}

fn line(stage: &Stage, entry: &Entry) -> Option<usize> {
    Some(stage.code().line_of(entry.token(stage)?))
}

/// Where our errors are, and what they may have spoilt.
struct Faults<'a> {
    stage: &'a Stage,
    /// The functions and declarations that have one.
    items: Vec<Tokens>,
    /// What those declare, and the names that are underlined or that a note points to.
    names: HashSet<&'a str>,
    /// From there on, the driver reads the code otherwise than we do.
    first_syntax_error: usize,
}

impl<'a> Faults<'a> {
    fn of(stage: &'a Stage, errors: &[&Problem]) -> Self {
        let (code, unit) = (stage.code(), stage.unit());
        let mut names: HashSet<_> =
            errors.iter().filter(|error| error.tokens.len() == 1).map(|error| code.text(error.token())).collect();
        let noted = errors.iter().flat_map(|error| &error.notes).filter_map(|(place, _)| place.as_ref());
        names.extend(noted.map(|place| code.text(place.start)).filter(|text| is_name(text)));
        let mut items: Vec<_> = errors.iter().map(|error| error.token()..error.token() + 1).collect();
        for item in unit.items.iter().filter(|item| errors.iter().any(|error| item.tokens().contains(&error.token()))) {
            items.push(item.tokens().clone());
            match item {
                Item::Function(function) => names.extend([code.text(function.name)]),
                Item::Declaration(declaration) => {
                    names.extend(declaration.names.iter().map(|declarator| code.text(declarator.name)));
                    if declaration.kind.members.is_some() {
                        names.extend(
                            declaration
                                .tokens
                                .clone()
                                .map(|token| code.text(token))
                                .filter(|text| words(text).next().is_some()),
                        );
                    }
                }
            }
        }
        let first_syntax_error = unit.damaged.iter().map(|tokens| tokens.start.saturating_sub(1)).min();
        Self { stage, items, names, first_syntax_error: first_syntax_error.unwrap_or(usize::MAX) }
    }

    fn is_independent(&self, entry: &Entry) -> bool {
        let code = self.stage.code();
        let Some(token) = entry.token(self.stage) else {
            // It is about a directive, or it is a line that we cannot read.
            return entry.line.is_some_and(|line| line > 0) || entry.severity.is_none();
        };
        let line = code.tokens_on(code.line_of(token));
        line.end <= self.first_syntax_error
            && !self.items.iter().any(|item| item.start < line.end && line.start < item.end)
            && !line.clone().any(|token| self.names.contains(code.text(token)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_errors_are_withdrawn_if_the_driver_accepts_the_stage() {
        let stage = Stage::of_texts(&[("m", "float f(float x) { return x.x; }\nvoid main() { unknown(); }")]);
        let severities = |log, failed| -> Vec<_> {
            compile_report(log, &stage, failed).iter().map(|message| message.severity).collect()
        };
        assert_eq!(severities("", false), [Severity::Warning]);
        assert_eq!(severities("0:3(15): error: no such function", true), [Severity::Warning, Severity::Error]);
        assert_eq!(severities("0:2(27): error: invalid swizzle", true), [Severity::Error, Severity::Error]);
    }
}
