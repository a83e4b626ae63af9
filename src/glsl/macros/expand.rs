//! Follows a stage's `#define`s, to give its code as the compiler sees it.

use super::{Macros, Token};
use crate::diagnostic::Diagnostic;
use crate::glsl::lines::Line;
use crate::glsl::stage::{SourceLine, Version};
use crate::glsl::tokens::{tokens, words};

/// A part of a stage's active text. Each index is into its lines.
pub(in crate::glsl) enum Piece {
    /// A line of code that names no macro.
    Plain(usize),
    /// What a line expands to, with the next ones if a macro's call spans them.
    Expanded(Vec<Token>),
    /// A directive for the driver, such as `#extension`.
    Directive(usize),
}

pub(in crate::glsl) struct MacroExpander<'a> {
    lines: &'a [SourceLine],
    pub macros: Macros<'a>,
    spent: usize,
}

impl<'a> MacroExpander<'a> {
    pub fn new(version: Version, lines: &'a [SourceLine]) -> Self {
        let mut macros = Macros::new(&|_| false);
        macros.set_version(version);
        Self { lines, macros, spent: 0 }
    }

    /// Gives `take` the pieces in order.
    pub fn run(&mut self, mut take: impl FnMut(Piece)) -> Result<(), Diagnostic> {
        let (mut pending, mut open) = (Vec::new(), 0);
        // A macro that leaves a parenthesis open may begin a call that ends on any later line.
        let mut has_open_macro = false;
        for (index, here) in self.lines.iter().enumerate().filter(|(_, here)| here.active) {
            let text = &here.line.text;
            match here.line.directive() {
                None => {
                    if open == 0 && !text.starts_with('(') && !has_open_macro {
                        self.flush(&mut pending, &mut take)?;
                    }
                    if pending.is_empty() && !words(text).any(|word| self.macros.is_defined(word)) {
                        take(Piece::Plain(index));
                    } else {
                        pending.extend(Token::of(text, index));
                        open = here.parentheses_after(open);
                    }
                }
                Some((name @ ("define" | "undef"), rest)) => {
                    self.flush(&mut pending, &mut take)?;
                    open = 0;
                    if name == "define" {
                        self.macros.define(rest);
                        has_open_macro |= rest.matches('(').count() > rest.matches(')').count();
                    } else {
                        self.macros.undefine(tokens(rest).next().unwrap_or_default().1);
                    }
                }
                Some(("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "", _)) => {}
                Some(_) => take(Piece::Directive(index)),
            }
        }
        self.flush(&mut pending, &mut take)
    }

    fn flush(&mut self, pending: &mut Vec<Token>, take: &mut impl FnMut(Piece)) -> Result<(), Diagnostic> {
        if !pending.is_empty() {
            take(Piece::Expanded(self.expand(std::mem::take(pending))?));
        }
        Ok(())
    }

    /// With the macros that are defined so far.
    pub fn expand(&mut self, code: Vec<Token>) -> Result<Vec<Token>, Diagnostic> {
        self.macros.expand_code(code, self.lines, &mut self.spent).map_err(|(error, line)| {
            match self.lines.get(line).or(self.lines.last()) {
                Some(here) => here.span().error(error),
                None => Diagnostic::error(error),
            }
        })
    }
}

/// The active lines with their macros expanded, and without the directives that this has carried out.
pub(in crate::glsl) fn expanded_lines(version: Version, lines: &[SourceLine]) -> Result<Vec<SourceLine>, Diagnostic> {
    let mut texts = Vec::<(usize, String)>::new();
    MacroExpander::new(version, lines).run(|piece| match piece {
        Piece::Plain(index) | Piece::Directive(index) => texts.push((index, lines[index].line.text.clone())),
        Piece::Expanded(tokens) => {
            let first = texts.len();
            for token in tokens {
                match texts[first..].last_mut() {
                    // A macro may use its arguments out of order.
                    Some((index, text)) if *index >= token.line => {
                        text.extend(token.spaced.then_some(' '));
                        text.push_str(&token.text);
                    }
                    _ => texts.push((token.line, token.text)),
                }
            }
        }
    })?;
    Ok(texts.into_iter().map(|(index, text)| lines[index].with_text(text)).collect())
}

impl SourceLine {
    pub fn with_text(&self, text: String) -> Self {
        let Line { start, numbering, .. } = self.line;
        Self {
            source: self.source.clone(),
            active: self.active,
            rewritten: self.rewritten || text != self.line.text,
            line: Line { text, start, comment: self.line.comment.clone(), numbering },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glsl::Stage;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn expanding_line_by_line_equals_expanding_all_at_once(code in "([AFGOx(),;] |\n){0,30}", open in any::<bool>()) {
            let definitions = format!("#define A F\n#define F(a) [a]\n#define G(a, b) b a\n#define O {}\n", if open { "F(" } else { "1" });
            let stage = Stage::of_texts(&[("m", &(definitions + &code))]);
            let mut whole = MacroExpander::new(stage.version, &stage.lines);
            whole.run(drop).unwrap();
            let written = stage.lines.iter().skip(4).flat_map(|line| Token::of(&line.line.text, 0)).collect();
            let expected: Vec<_> = whole.expand(written).unwrap().into_iter().map(|token| token.text).collect();
            let lines = expanded_lines(stage.version, &stage.lines).unwrap();
            let found: Vec<_> = lines.iter().flat_map(|line| tokens(&line.line.text)).map(|(_, token)| token).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
