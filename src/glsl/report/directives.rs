//! Adds the mistakes in a stage's code to those in its directives, where they cannot follow from them.

use std::collections::HashSet;

use super::{in_users_names, own_problems};
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::NO_MAIN;
use crate::glsl::{Stage, words};

impl Stage {
    /// Like [`Stage::check_directives`], with the independent errors of the code.
    pub fn directive_report(&self) -> Result<(), Vec<Diagnostic>> {
        let Err(mut errors) = self.check_directives() else { return Ok(()) };
        let Some(spoilt) = errors.iter().map(spoilt_macro).collect::<Option<HashSet<_>>>() else { return Err(errors) };
        let problems = own_problems(self);
        let of_code = problems.iter().filter(|problem| problem.is_error() && problem.message != NO_MAIN);
        let is_independent = |error: &Diagnostic| {
            let mut lines = std::iter::once(error).chain(&error.notes).filter_map(|message| message.place.as_ref());
            !lines.any(|place| words(place.excerpt().0).any(|word| spoilt.contains(word)))
        };
        let independent: Vec<_> =
            of_code.map(|problem| in_users_names(problem.diagnostic(self.code()))).filter(is_independent).collect();
        errors.extend(independent);
        Err(errors)
    }
}

/// The macro whose uses may be wrong because of this error. `None` if any code may be missing or extra.
fn spoilt_macro(error: &Diagnostic) -> Option<&str> {
    let (line, marked) = error.place.as_ref()?.excerpt();
    if !line.trim_start().starts_with('#') {
        // A call with no closing bracket takes all that follows it.
        let call = &line[marked.start..];
        let is_closed = call.matches('(').count() <= call.matches(')').count() && call.contains(')');
        return if is_closed { words(call).next() } else { None };
    }
    let mut words = words(line);
    let is_definition = strsim::damerau_levenshtein(words.next()?, "define") <= 2;
    if is_definition { words.next() } else { None }
}
