//! Keeps a syntax error from causing errors of names and types.

use super::report::Report;
use super::scope::{Scope, Storage};
use super::types::DataType;
use crate::glsl::syntax::Tokens;

impl Scope<'_> {
    pub(super) fn has_syntax_error(&self, tokens: Tokens) -> bool {
        let errors = &self.unit.errors;
        let first = errors.partition_point(|error| error.tokens.start < tokens.start);
        errors.get(first).is_some_and(|error| error.tokens.start < tokens.end)
    }

    /// Whether code that is not in the tree may have declared this name.
    pub(super) fn is_unsure(&self, name: &str) -> bool {
        !self.unit.unsure_names.is_empty() && self.unit.unsure_names.contains(name)
    }

    /// From here on, the name at this token can be used in any way.
    pub(super) fn add_unchecked(&mut self, token: usize) {
        self.add(token, DataType::Unknown, Storage::Unchecked, None);
    }

    /// Passes over a statement that has no tree. What it declares would hide outer names.
    pub(super) fn skip(&mut self, tokens: Tokens, report: &mut Report) {
        report.doubts += 1;
        self.checker(report).assume_calls(tokens.clone());
        for token in tokens {
            if self.is_unsure(self.code.text(token)) && self.is_type(self.code.text(token.wrapping_sub(1))) {
                self.add_unchecked(token);
            }
        }
    }
}
