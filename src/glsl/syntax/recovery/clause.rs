//! Finds the bounds of things in code that the grammar cannot read.

use std::ops::Range;

use super::Site;
use crate::glsl::syntax::symbol::Kind;

impl Site<'_> {
    pub(super) fn find_clause(&self) -> Range<usize> {
        let start = self.clause_start();
        let end = if self.kind(start).is_control() { self.head_end(start) } else { self.statement_end(start) };
        let is_brace = matches!(self.kind(self.failure.at), Kind::OpenBrace | Kind::CloseBrace);
        let least = if is_brace && start < self.failure.at { self.failure.at } else { self.failure.at + 1 };
        start..end.max(least).min(self.end())
    }

    fn clause_start(&self) -> usize {
        let (mut start, mut at) = (self.restart, self.restart);
        while at < self.failure.at {
            match self.kind(at) {
                kind if kind.is_control() => match self.closing(at + 1) {
                    Some(close) if close < self.failure.at => {
                        at = close;
                        start = close + 1;
                    }
                    _ => return at,
                },
                Kind::OpenBrace if self.kind_before(at) == Kind::Equals => at = self.closing(at).unwrap_or(self.end()),
                Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::Else | Kind::Do => start = at + 1,
                Kind::Colon if matches!(self.kind(start), Kind::Case | Kind::Default) => start = at + 1,
                _ => {}
            }
            at += 1;
        }
        start
    }

    /// After the semicolon, or before a brace or a line that clearly begins something else.
    fn statement_end(&self, start: usize) -> usize {
        let mut at = start;
        loop {
            match self.kind(at) {
                Kind::OpenBrace if self.kind_before(at) == Kind::Equals => at = self.closing(at).unwrap_or(at),
                Kind::End => return at,
                _ if at < self.failure.at => {}
                Kind::Semicolon => return at + 1,
                Kind::OpenBrace | Kind::CloseBrace => return at,
                _ if at > start && self.starts_line(at) && self.begins_statement(at) => return at,
                _ => {}
            }
            at += 1;
        }
    }

    /// Of `if (…)` and the like, whose parentheses may be wrong.
    fn head_end(&self, keyword: usize) -> usize {
        let mut at = self.failure.at.max(keyword + 1);
        if let Some(close) = self.closing(keyword + 1).filter(|&close| close >= at) {
            return close + 1;
        }
        let has_semicolons = self.kind(keyword) == Kind::For;
        loop {
            match self.kind(at) {
                Kind::OpenBrace | Kind::CloseBrace | Kind::End => return at,
                Kind::Semicolon if !has_semicolons => return at + 1,
                _ if self.starts_line(at) && (self.kind_before(at).ends_value() || self.begins_statement(at)) => {
                    return at;
                }
                _ if self.starts_line(at) && self.kind_before(at) == Kind::Semicolon => return at,
                _ => at += 1,
            }
        }
    }

    /// Whether what stands there can be no part of an expression or of a list of parameters.
    pub(super) fn begins_statement(&self, at: usize) -> bool {
        match self.kind(at) {
            Kind::Else | Kind::Do | Kind::Return | Kind::Jump | Kind::Case | Kind::Struct | Kind::Layout => true,
            Kind::Qualifier | Kind::Type | Kind::Void | Kind::Name => {
                let is_declaration = self.kind(at) == Kind::Qualifier || self.kind(at + 1) == Kind::Name;
                is_declaration && !matches!(self.kind_before(at), Kind::Comma | Kind::OpenParen)
            }
            kind => kind.is_control(),
        }
    }

    /// The bracket that closes the one at `open`. Parentheses cannot hold braces.
    pub(super) fn closing(&self, open: usize) -> Option<usize> {
        let opening = self.kind(open);
        let closing = opening.closing()?;
        let mut depth = 0;
        for at in open..self.end() {
            match self.kind(at) {
                kind if kind == opening => depth += 1,
                kind if kind == closing && depth == 1 => return Some(at),
                kind if kind == closing => depth -= 1,
                Kind::OpenBrace | Kind::CloseBrace => return None,
                _ => {}
            }
        }
        None
    }

    /// Whether a function's definition seems to begin there.
    pub(super) fn begins_function(&self, start: usize) -> bool {
        let may_follow = match self.kind_before(start) {
            Kind::Semicolon | Kind::CloseBrace | Kind::End => true,
            Kind::Qualifier => false,
            _ => self.starts_line(start),
        };
        let qualifiers = (start..start + 3).take_while(|&at| self.kind(at) == Kind::Qualifier).count();
        let mut name = start + qualifiers + 1;
        if !may_follow || !self.kind(name - 1).is_word() {
            return false;
        }
        if self.kind(name) == Kind::OpenBracket {
            name += (name..name + 4).take_while(|&at| self.kind(at) != Kind::CloseBracket).count() + 1;
        }
        if self.kind(name) != Kind::Name || self.kind(name + 1) != Kind::OpenParen {
            return false;
        }
        let has_parameters = match self.kind(name + 2) {
            Kind::CloseParen | Kind::Void | Kind::Qualifier => true,
            first => first.is_word() && matches!(self.kind(name + 3), Kind::Name | Kind::OpenBracket),
        };
        let after = (name + 2..).map(|at| (at, self.kind(at))).find(|(_, kind)| {
            matches!(kind, Kind::OpenParen | Kind::CloseParen | Kind::OpenBrace | Kind::Semicolon | Kind::End)
        });
        let is_prototype =
            after.is_some_and(|(at, kind)| kind == Kind::CloseParen && self.kind(at + 1) == Kind::Semicolon);
        has_parameters && !is_prototype
    }

    /// The start of the next function's definition, or the end of the code.
    pub(super) fn next_function(&self, after: usize) -> usize {
        (after + 1..self.end()).find(|&at| self.begins_function(at)).unwrap_or(self.end())
    }
}
