//! How a stage's files test macros, in all branches, whether taken or not.

use std::collections::HashSet;
use std::sync::Arc;

use super::Stage;
use crate::diagnostic::{Source, Span};
use crate::glsl::preprocess::scanner::{Scanner, TokenKind, is_name};

pub struct MacroTest {
    pub name: String,
    pub span: Span,
    /// Whether its value counts, and not only that it is defined.
    pub reads_value: bool,
    /// The value that the next line gives it, as after `#ifndef QUALITY`.
    pub default: Option<String>,
}

/// A token, and the byte at which it starts.
type Token<'a> = (&'a str, usize);

/// The tokens after the `#` of each directive.
pub fn directive_lines(text: &str) -> Vec<Vec<Token<'_>>> {
    let mut lines: Vec<Vec<Token>> = Vec::new();
    let mut starts_line = true;
    let mut is_in_directive = false;
    for (kind, bytes) in Scanner::new(text) {
        let token = &text[bytes.clone()];
        if kind == TokenKind::LineEnd && !text[..bytes.start].ends_with('\\') {
            starts_line = true;
        } else if kind.is_code() && std::mem::take(&mut starts_line) {
            is_in_directive = token == "#";
            lines.extend(is_in_directive.then(Vec::new));
        } else if kind.is_code()
            && is_in_directive
            && let Some(line) = lines.last_mut()
        {
            line.push((token, bytes.start));
        }
    }
    lines
}

/// The names whose values a condition reads.
fn values_read<'a>(line: &[Token<'a>]) -> Vec<&'a str> {
    if !matches!(line.first(), Some(("if" | "elif", _))) {
        return Vec::new();
    }
    let is_operand =
        |at: usize| line[at - 1].0 == "defined" || at > 1 && line[at - 2].0 == "defined" && line[at - 1].0 == "(";
    (1..line.len()).filter(|&at| !is_operand(at)).map(|at| line[at].0).collect()
}

/// Adds the file's tests, and the macros that it defines other than as a default.
fn read<'a>(source: &'a Arc<Source>, tests: &mut Vec<MacroTest>, own: &mut HashSet<&'a str>) {
    let text = source.text.as_str();
    let lines = directive_lines(text);
    let mut default_at = None;
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1).map_or(&[][..], Vec::as_slice);
        match &line[..] {
            [("define", _), (name, _), ..] if default_at != Some(index) => _ = own.insert(name),
            [(directive @ ("if" | "elif" | "ifdef" | "ifndef"), _), condition @ ..] => {
                let read = [values_read(line), values_read(next)].concat();
                let is_negated = *directive == "ifndef" || matches!(condition, [("!", _), ("defined", _), ..]);
                for &(name, start) in condition.iter().filter(|(name, _)| is_name(name) && *name != "defined") {
                    let default = match next {
                        // With no blank before its value, the macro takes arguments.
                        [("define", _), (defined, at), (_, value), ..]
                            if is_negated && *defined == name && *value > at + name.len() =>
                        {
                            default_at = Some(index + 1);
                            next.last().map(|(last, start)| text[*value..start + last.len()].to_owned())
                        }
                        _ => None,
                    };
                    let reads_value = default.is_some() || read.contains(&name);
                    let span = Span::new(source, start..start + name.len());
                    tests.push(MacroTest { name: name.into(), span, reads_value, default });
                }
            }
            _ => {}
        }
    }
}

impl Stage {
    /// Its tests in the order written, and the macros that its files define for themselves, such as include guards.
    pub fn macro_tests(&self) -> (Vec<MacroTest>, HashSet<&str>) {
        let mut tests = Vec::new();
        let mut own = HashSet::new();
        for source in self.sources.iter().filter(|source| !source.is_added()) {
            read(source, &mut tests, &mut own);
        }
        (tests, own)
    }

    /// Whether the pass or the dialect defined this macro before the first line.
    pub fn is_given_macro(&self, name: &str) -> bool {
        self.given_macros.iter().any(|given| given == name)
    }

    /// Whether a `#define` of this macro is in a branch that is taken.
    pub fn defines_macro(&self, name: &str) -> bool {
        self.preprocessed.macro_names.contains(name)
    }
}
