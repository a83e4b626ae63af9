//! A mistake that our own analysis has found, placed by tokens.

use std::ops::Range;

use super::flat::Flat;
use crate::diagnostic::{Diagnostic, Severity, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    /// What is underlined. An empty range is the gap just after the token before it, where something is missing.
    pub tokens: Range<usize>,
    pub message: String,
    /// Candidates and suggestions, each with a place if it has one.
    pub notes: Vec<(Option<Range<usize>>, String)>,
}

impl Problem {
    pub fn error(tokens: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, tokens, message: message.into(), notes: Vec::new() }
    }

    pub fn warning(tokens: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(tokens, message) }
    }

    pub fn with_note(mut self, place: Option<Range<usize>>, text: impl Into<String>) -> Self {
        self.notes.push((place, text.into()));
        self
    }

    pub fn diagnostic(&self, flat: &Flat) -> Diagnostic {
        let placed = |diagnostic: Diagnostic, tokens: Option<&Range<usize>>| match tokens.and_then(|at| span(flat, at))
        {
            Some(span) => diagnostic.at(&span),
            None => diagnostic,
        };
        let mut diagnostic = placed(Diagnostic::new(self.severity, &self.message), Some(&self.tokens));
        for (tokens, text) in &self.notes {
            diagnostic.notes.push(placed(Diagnostic::new(Severity::Note, text), tokens.as_ref()));
        }
        diagnostic
    }
}

fn span(flat: &Flat, tokens: &Range<usize>) -> Option<Span> {
    if tokens.is_empty() && tokens.start > 0 {
        let before = flat.span(tokens.start - 1)?;
        return Some(Span::new(&before.source, before.range.end..before.range.end));
    }
    let mut span = flat.span(tokens.start)?;
    let last = flat.span(tokens.end.saturating_sub(1))?;
    if last.source.path == span.source.path {
        span.range.end = span.range.end.max(last.range.end);
    }
    Some(span)
}
