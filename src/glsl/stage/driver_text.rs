//! The text that the driver gets, and the way from a line of it back to the user's file.
//! It has the version, then one line for each directive, and then the code.

use std::fmt::Write;

use super::Stage;
use crate::diagnostic::Span;
use crate::glsl::preprocess::is_name;
use crate::glsl::syntax::Tokens;

/// Only the debugger compiles calls of these.
const PRINTING: [&str; 2] = ["printf", "assert"];

impl Stage {
    pub(super) fn driver_text(&self) -> String {
        let (code, mut text) = (self.code().whole_text(), format!("{}\n", self.version));
        for directive in &self.directives {
            let _ = writeln!(text, "#{} {}", directive.name, directive.rest);
        }
        // Blanks keep every other token at its line and column.
        let blank_out = |text: &mut String, removed: &str| {
            text.extend(removed.matches('\n'));
            text.extend(removed.rsplit('\n').next().unwrap_or_default().chars().map(|_| ' '));
        };
        let mut guards = self.loop_guards();
        let mut copied = 0;
        for bytes in self.compiled_tokens().into_iter().map(|tokens| self.code().bytes(tokens)) {
            blank_out(&mut text, &code[copied..bytes.start]);
            copied = bytes.end;
            guards.copy_code(code, bytes, &mut text);
        }
        blank_out(&mut text, &code[copied..]);
        text.push('\n');
        // Only strings and directives can still hold other characters, and drivers choke even there.
        if text.is_ascii() { text } else { text.replace(|c: char| !c.is_ascii(), "?") }
    }

    /// All that the guards of loops add to the text.
    pub(in crate::glsl) fn guard_code(&self) -> String {
        let (code, mut guards) = (self.code().whole_text(), String::new());
        self.loop_guards().copy_code(code, code.len()..code.len(), &mut guards);
        guards
    }

    /// The runs of tokens that the driver gets: all but the omitted functions and the calls of `printf` and `assert`.
    pub(in crate::glsl) fn compiled_tokens(&self) -> Vec<Tokens> {
        let mut left_out = [&self.printing_calls()[..], &self.omitted[..]].concat();
        left_out.sort_by_key(|tokens| tokens.start);
        let (mut runs, mut start) = (Vec::new(), 0);
        for tokens in left_out {
            runs.push(start..tokens.start);
            // A call of `printf` may lie in a function that is left out.
            start = start.max(tokens.end);
        }
        runs.push(start..self.code().tokens.len());
        runs.retain(|run| !run.is_empty());
        runs
    }

    /// Those of `printf` and `assert` that the code uses and does not define for itself.
    pub fn printing_functions(&self) -> Vec<&'static str> {
        let code = self.code();
        let declares = |token: usize| {
            let before = code.text(token.wrapping_sub(1));
            is_name(before) && !matches!(before, "else" | "do")
        };
        PRINTING.into_iter().filter(|name| code.mentions(name) && !code.occurrences(name).any(declares)).collect()
    }

    /// A call that is never closed is left for the driver to refuse.
    pub(in crate::glsl) fn printing_calls(&self) -> Vec<Tokens> {
        let (code, names, mut calls) = (self.code(), self.printing_functions(), Vec::new());
        if names.is_empty() {
            return calls;
        }
        // The call that is open, and how many of its parentheses are.
        let mut open: Option<(usize, usize)> = None;
        for (token, text) in code.texts().enumerate() {
            open = match (open, text) {
                (None, _) if names.contains(&text) && code.text(token + 1) == "(" => Some((token, 0)),
                (Some((start, depth)), "(") => Some((start, depth + 1)),
                (Some((start, 1)), ")") => {
                    calls.push(start..token + 1);
                    None
                }
                (Some((start, depth)), ")") => Some((start, depth - 1)),
                (_, ";") => None,
                (open, _) => open,
            };
        }
        calls
    }

    /// The token that a driver's message is about, unless that is about a directive. A name that the message quotes
    /// beats the driver's column, which most drivers leave out.
    pub(in crate::glsl) fn token_at(&self, line: usize, column: Option<usize>, quoted: &[&str]) -> Option<usize> {
        let code = self.code();
        let tokens = code.tokens_on(line.checked_sub(2 + self.directives.len())?);
        if tokens.is_empty() {
            return code.tokens.len().checked_sub(1);
        }
        let wanted = code.bytes(tokens.clone()).start.saturating_add(column.unwrap_or(1).saturating_sub(1));
        let distance = |token: &usize| {
            let bytes = code.bytes(*token..token + 1);
            bytes.start.saturating_sub(wanted) + wanted.saturating_sub(bytes.end - 1)
        };
        let nearest_named =
            |name: &&str| tokens.clone().filter(|&token| code.text(token) == *name).min_by_key(distance);
        quoted.iter().find_map(nearest_named).or_else(|| tokens.clone().min_by_key(distance))
    }

    /// The place of a driver's message.
    pub(in crate::glsl) fn place(&self, line: usize, column: Option<usize>, quoted: &[&str]) -> Span {
        let span = match (self.token_at(line, column, quoted), line.checked_sub(2)) {
            (Some(token), _) => self.code().span(token),
            (None, Some(index)) => self.directives.get(index).map(|directive| directive.span.clone()),
            (None, None) => self.preprocessed.version_line.clone(),
        };
        span.unwrap_or_else(|| self.start())
    }
}
