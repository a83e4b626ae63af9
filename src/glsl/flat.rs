//! A stage's code as tokens, with its macros expanded, and the way from edited tokens back to lines.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lines::Line;
use super::macros::{Macros, Token};
use super::stage::{SourceLine, Stage};
use super::syntax::Expression;
use super::tokens::{ASSIGNMENTS, tokens};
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
        let (mut macros, mut spent) = (Macros::new(&|_| false), 0);
        macros.define(&format!("__VERSION__ {}", stage.version.number));
        stage
            .version
            .macros()
            .iter()
            .filter(|(_, defined)| *defined)
            .for_each(|(name, _)| macros.define(&format!("{name} 1")));
        let mut flat = Self { tokens: Vec::new(), lines: stage.lines.clone(), directives: Vec::new() };
        let mut expand = |macros: &Macros, code: Vec<Token>| {
            let place = |line: usize| stage.lines.get(line).map_or_else(|| stage.start(), SourceLine::span);
            macros.expand_code(code, &mut spent).map_err(|(error, line)| place(line).error(error))
        };
        let mut pending = Vec::new();
        for (index, here) in stage.lines.iter().enumerate().filter(|(_, here)| here.active) {
            match here.line.directive() {
                None => pending.extend(Token::of(&here.line.text, index)),
                Some((name @ ("define" | "undef"), rest)) => {
                    flat.tokens.extend(expand(&macros, std::mem::take(&mut pending))?);
                    if name == "define" {
                        macros.define(rest)
                    } else {
                        macros.undefine(tokens(rest).next().unwrap_or_default().1)
                    }
                }
                Some(("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "", _)) => {}
                Some(_) => flat.directives.push(index),
            }
        }
        flat.tokens.extend(expand(&macros, pending)?);
        for token in flat.tokens.iter_mut().filter(|token| token.text == "__LINE__") {
            token.text = stage.lines[token.line].span().line().to_string();
        }
        stage.definitions.iter().filter_map(|line| line.line.directive()).for_each(|(_, rest)| macros.define(rest));
        let trailer = expand(&macros, Token::of(trailer, stage.lines.len()).collect())?;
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
        let line = |(index, text): (usize, String)| {
            let written = &self.lines[index];
            SourceLine {
                rewritten: text != written.line.text,
                line: Line { text, ..written.line.clone() },
                ..written.clone()
            }
        };
        texts.into_iter().filter(|(_, text)| !text.is_empty()).map(line).collect()
    }
}

/// Lines of our own, whose faults are told at the start of `stage`'s file.
pub(super) fn added_lines(text: &str, stage: &Stage) -> Vec<SourceLine> {
    let source = Source::added_to(&stage.sources[0], "added", text);
    let lines = super::lines::split(text).unwrap_or_default();
    lines.into_iter().map(|line| SourceLine { source: source.clone(), line, active: true, rewritten: false }).collect()
}
