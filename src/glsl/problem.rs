//! A mistake that our own analysis has found, placed by tokens.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::glsl::TokenStream;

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

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The first that is underlined, or the one before the gap.
    pub fn token(&self) -> usize {
        if self.tokens.is_empty() { self.tokens.start.saturating_sub(1) } else { self.tokens.start }
    }

    /// Where it is in a macro's body, if it comes from one.
    pub fn place_in_macro(&self, code: &TokenStream) -> Option<Span> {
        // A bracket that a macro leaves open is missed only after the call.
        code.definition(self.other_bracket().unwrap_or(self.token()))
    }

    /// The partner of a bracket that is missing.
    fn other_bracket(&self) -> Option<usize> {
        let (place, _) = self.notes.first()?;
        if self.tokens.is_empty() { Some(place.as_ref()?.start) } else { None }
    }

    pub fn diagnostic(&self, code: &TokenStream) -> Diagnostic {
        let placed = |severity, text: &str, span: Option<Span>| {
            let diagnostic = Diagnostic::new(severity, text);
            match span {
                Some(span) => diagnostic.at(&span),
                None => diagnostic,
            }
        };
        let mut diagnostic = placed(self.severity, &self.message, span(code, &self.tokens));
        let is_bracket_in_macro = self.other_bracket().is_some_and(|bracket| code.definition(bracket).is_some());
        if let Some(definition) = self.place_in_macro(code).filter(|span| !span.source.is_added()) {
            let text = if is_bracket_in_macro { "its other bracket is in this macro" } else { "in this macro" };
            diagnostic.notes.push(placed(Severity::Note, text, Some(definition)));
        }
        for (tokens, text) in self.notes.iter().skip(usize::from(is_bracket_in_macro)) {
            let span = tokens.as_ref().and_then(|tokens| span(code, tokens));
            if span.as_ref().is_none_or(|span| !span.source.is_added()) {
                diagnostic.notes.push(placed(Severity::Note, text, span));
            }
        }
        diagnostic
    }
}

fn span(code: &TokenStream, tokens: &Range<usize>) -> Option<Span> {
    if tokens.is_empty() && tokens.start > 0 {
        let before = code.span(tokens.start - 1)?;
        return Some(Span::new(&before.source, before.range.end..before.range.end));
    }
    code.span_of(tokens.clone())
}
