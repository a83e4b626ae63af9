//! The stretches of a file that an editor can fold away.

use std::ops::RangeInclusive;

use super::text::{self, Token};
use crate::glsl::scanner::TokenKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FoldKind {
    Block,
    Branch,
    Comment,
    Includes,
}

/// Lines count from 0. The first of each stays visible, and a closing brace or directive is not among them.
pub fn folds(text: &str) -> Vec<(RangeInclusive<usize>, FoldKind)> {
    let mut found = Vec::new();
    let (mut braces, mut branches) = (Vec::new(), Vec::new());
    // Lines of comments or includes that follow one another.
    let mut run: Option<(RangeInclusive<usize>, FoldKind)> = None;
    let (mut line, mut counted) = (0, 0);
    let mut previous: Option<Token> = None;
    for token in text::scan(text) {
        line += text[counted..token.start].matches('\n').count();
        counted = token.start;
        let before = previous.replace(token);
        let starts_line = before.is_none_or(|before| before.kind == TokenKind::LineEnd);
        let names_directive = before.is_some_and(|before| token.directive == Some(before.start));
        let mut continues = None;
        match token.text {
            comment if comment.starts_with("/*") => {
                found.push((line..=line + comment.matches('\n').count(), FoldKind::Comment))
            }
            comment if comment.starts_with("//") && starts_line => continues = Some(FoldKind::Comment),
            "include" if names_directive => continues = Some(FoldKind::Includes),
            "if" | "ifdef" | "ifndef" if names_directive => branches.push(line),
            "elif" | "else" | "endif" if names_directive => {
                found.extend(branches.pop().map(|start| (start..=line.saturating_sub(1), FoldKind::Branch)));
                if token.text != "endif" {
                    branches.push(line);
                }
            }
            "{" => braces.push(line),
            "}" => found.extend(braces.pop().map(|start| (start..=line.saturating_sub(1), FoldKind::Block))),
            _ => {}
        }
        match (continues, &mut run) {
            (Some(kind), Some((lines, same))) if kind == *same && *lines.end() + 1 == line => {
                *lines = *lines.start()..=line
            }
            (Some(kind), _) => found.extend(run.replace((line..=line, kind))),
            (None, _) => {}
        }
    }
    found.extend(run);
    found.retain(|(lines, _)| lines.start() < lines.end());
    found.sort_by_key(|(lines, _)| *lines.start());
    found
}
