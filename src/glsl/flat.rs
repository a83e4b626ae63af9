//! A stage's code as tokens, with its macros expanded, and the way from edited tokens back to lines.

use std::collections::BTreeMap;
use std::ops::Range;

use super::macros::Token;
use super::macros::expand::{MacroExpander, Piece};
use super::stage::{SourceLine, Stage};
use super::syntax::Expression;
use super::tokens::ASSIGNMENTS;
use crate::diagnostic::{Diagnostic, Source, Span};

#[derive(Clone)]
pub struct Flat {
    pub tokens: Vec<Token>,
    /// The stage's, as they were written.
    pub(super) lines: Vec<SourceLine>,
    /// Those of `lines` that are directives for the driver.
    pub(super) directives: Vec<usize>,
}

/// Text to put among tokens. Several pieces at one place keep the order in which they were given.
#[derive(Clone, Default)]
pub struct Edits {
    before: BTreeMap<usize, String>,
    after: BTreeMap<usize, String>,
    instead: BTreeMap<usize, String>,
}

impl Edits {
    pub fn before(&mut self, token: usize, text: &str) {
        self.before.entry(token).or_default().push_str(text);
    }

    pub fn after(&mut self, token: usize, text: &str) {
        self.after.entry(token).or_default().push_str(text);
    }

    /// Around these tokens, and around what has been put at their ends so far.
    pub fn outside(&mut self, tokens: Range<usize>, opening: &str, closing: &str) {
        self.before.entry(tokens.start).or_default().insert_str(0, opening);
        self.after(tokens.end - 1, closing);
    }

    pub fn replace(&mut self, token: usize, text: &str) {
        self.instead.insert(token, text.into());
    }
}

impl Flat {
    /// `trailer` is code that follows the stage's own, and sees its macros. It is returned expanded.
    pub fn of(stage: &Stage, trailer: &str) -> Result<(Self, String), Diagnostic> {
        let mut flat = Self { tokens: Vec::new(), lines: stage.lines.clone(), directives: Vec::new() };
        let mut expander = MacroExpander::new(stage.version, &stage.lines);
        expander.run(|piece| match piece {
            Piece::Plain(index) => flat.tokens.extend(Token::of(&stage.lines[index].line.text, index)),
            Piece::Expanded(tokens) => flat.tokens.extend(tokens),
            Piece::Directive(index) => flat.directives.push(index),
        })?;
        for (_, rest) in stage.definitions.iter().filter_map(|line| line.line.directive()) {
            expander.macros.define(rest);
        }
        let trailer = expander.expand(Token::of(trailer, stage.lines.len()).collect())?;
        Ok((flat, trailer.iter().map(|token| format!("{} ", token.text)).collect()))
    }

    /// Empty past the end.
    pub fn text(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &token.text)
    }

    pub fn joined(&self, tokens: Range<usize>) -> String {
        tokens.map(|token| self.text(token)).collect::<Vec<_>>().join(" ")
    }

    /// Whether it assigns, or calls one of these functions.
    pub fn has_effects(&self, expression: &Expression, is_impure: impl Fn(&str) -> bool) -> bool {
        let changes = |word: &str| matches!(word, "++" | "--") || ASSIGNMENTS.contains(&word);
        expression
            .tokens
            .clone()
            .any(|at| changes(self.text(at)) || self.text(at + 1) == "(" && is_impure(self.text(at)))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.text == word)
    }

    /// The line that holds a token, or the last.
    pub fn span(&self, token: usize) -> Option<Span> {
        Some(self.lines[self.tokens.get(token).or(self.tokens.last())?.line].span())
    }

    /// Whether it is the first token of its line.
    pub fn starts_line(&self, token: usize) -> bool {
        let line = |token: usize| self.tokens.get(token).map(|token| token.line);
        token == 0 || line(token) != line(token - 1)
    }

    /// The width of the blanks that begin the source line of a token, with tab stops every four columns.
    pub fn indent(&self, token: usize) -> usize {
        let Some(line) = self.tokens.get(token).and_then(|token| self.lines.get(token.line)) else { return 0 };
        let before = &line.source.text[..line.line.start];
        let blanks = before[before.rfind('\n').map_or(0, |at| at + 1)..].chars().take_while(|c| c.is_whitespace());
        blanks.fold(0, |width, blank| if blank == '\t' { width / 4 * 4 + 4 } else { width + 1 })
    }

    /// The code with `edits`, each token on the line that it came from.
    pub(super) fn edited_lines(&self, edits: &Edits) -> Vec<SourceLine> {
        let (mut texts, mut reached, mut apart) = (BTreeMap::<usize, String>::new(), 0, false);
        for (index, token) in self.tokens.iter().enumerate() {
            // A macro may use its arguments out of order.
            reached = token.line.max(reached);
            let pieces = [
                edits.before.get(&index),
                Some(edits.instead.get(&index).unwrap_or(&token.text)),
                edits.after.get(&index),
            ];
            let (text, edited) = (
                texts.entry(reached).or_default(),
                pieces[0].or(pieces[2]).is_some() || edits.instead.contains_key(&index),
            );
            for piece in pieces.into_iter().flatten().filter(|piece| !piece.is_empty()) {
                text.extend((!text.is_empty() && (token.spaced || edited || apart)).then_some(' '));
                text.push_str(piece);
            }
            apart = edited;
        }
        let line = |(index, text): (usize, String)| self.lines[index].with_text(text);
        texts.into_iter().filter(|(_, text)| !text.is_empty()).map(line).collect()
    }
}

/// Lines of our own, whose faults are told at the start of `stage`'s file.
pub(super) fn added_lines(text: &str, stage: &Stage) -> Vec<SourceLine> {
    let source = Source::added_to(&stage.sources[0], "added", text);
    let lines = super::lines::split(text).unwrap_or_default();
    lines.into_iter().map(|line| SourceLine { source: source.clone(), line, active: true, rewritten: false }).collect()
}
