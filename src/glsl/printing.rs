//! `printf` and `assert`, which only the debugger compiles.

use std::borrow::Cow;

use super::stage::SourceLine;
use super::tokens::{is_name, tokens};

const NAMES: [&str; 2] = ["printf", "assert"];

/// Those of the two that the code uses and does not define for itself.
pub(super) fn ours(lines: &[SourceLine]) -> Vec<&'static str> {
    let is_ours = |name: &&str| {
        let mut holders = lines.iter().filter(|line| line.active && line.line.text.contains(*name)).peekable();
        holders.peek().is_some()
            && holders.all(|line| {
                let words: Vec<_> = tokens(&line.line.text).map(|(_, token)| token).collect();
                let in_macro = |at: usize| words[0] == "#" && at > 1;
                let declares = |at: usize| is_name(words[at]) && !matches!(words[at], "else" | "do") && !in_macro(at);
                !(1..words.len()).any(|at| words[at] == *name && declares(at - 1))
            })
    };
    NAMES.into_iter().filter(is_ours).collect()
}

/// The lines without those calls.
pub(super) fn stripped(lines: &[SourceLine]) -> Cow<'_, [SourceLine]> {
    let (names, mut depth) = (ours(lines), None);
    if names.is_empty() {
        return lines.into();
    }
    let strip = |line: &SourceLine| {
        let (mut line, written, before) = (line.clone(), &line.line.text, depth);
        for (at, token) in tokens(written).filter(|_| line.active) {
            let begins = names.contains(&token) && written[at + token.len()..].trim_start().starts_with('(');
            let Some(open) = depth.or(begins.then_some(0)) else { continue };
            // A call that is never closed is an error here, and must not take the rest of the file with it.
            if token == ";" {
                line.line.text.insert(at, '(');
                depth = None;
                break;
            }
            line.line.text.replace_range(at..at + token.len(), &" ".repeat(token.len()));
            depth = Some(open + i32::from(token == "(") - i32::from(token == ")")).filter(|&open| open > 0 || begins);
        }
        depth = if written.starts_with('#') { before } else { depth };
        line
    };
    lines.iter().map(strip).collect()
}
