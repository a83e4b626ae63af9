//! Sorts a file's text into kinds, for showing in colour.

use std::ops::Range;

use crate::glsl::analysis::DataType;
use crate::glsl::preprocess::scanner::{Scanner, TokenKind, is_name};

pub const KEYWORDS: &str = "attribute break buffer case const continue default discard do else flat for highp if in inout layout \
    lowp mediump out precision return shared struct switch uniform varying while";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenClass {
    Comment,
    Keyword,
    Type,
    Function,
    Literal,
    Name,
    Plain,
}

/// They cover a line.
pub type Pieces = Vec<(Range<usize>, TokenClass)>;

pub fn highlight(text: &str) -> Vec<Pieces> {
    let (mut lines, mut covered, mut before) = (vec![Pieces::new()], 0, "");
    let mut cover = |end: usize, class: TokenClass| {
        for (index, piece) in text[covered..end].split('\n').enumerate() {
            if index > 0 {
                lines.push(Pieces::new());
                covered += 1;
            }
            if !piece.is_empty()
                && let Some(line) = lines.last_mut()
            {
                line.push((covered..covered + piece.len(), class));
            }
            covered += piece.len();
        }
    };
    for (kind, bytes) in Scanner::new(text) {
        cover(bytes.start, TokenClass::Plain);
        let token = &text[bytes.clone()];
        let class = match kind {
            TokenKind::Comment | TokenKind::OpenComment => TokenClass::Comment,
            _ => class(token, std::mem::replace(&mut before, token), &text[bytes.end..]),
        };
        cover(bytes.end, class);
    }
    cover(text.len(), TokenClass::Plain);
    lines
}

fn class(token: &str, before: &str, after: &str) -> TokenClass {
    match token {
        "true" | "false" => TokenClass::Literal,
        _ if token == "#" || before == "#" || KEYWORDS.split(' ').any(|keyword| keyword == token) => {
            TokenClass::Keyword
        }
        _ if DataType::named(token).is_some() => TokenClass::Type,
        _ if is_name(token) && after.trim_start().starts_with('(') => TokenClass::Function,
        _ if is_name(token) && before != "." => TokenClass::Name,
        _ if token.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit() || c == '"') => TokenClass::Literal,
        _ => TokenClass::Plain,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn the_pieces_are_the_text(text in "[a-cé1 .(\"#/*\n]{0,40}") {
            let lines: Vec<String> = super::highlight(&text).into_iter().map(|line| line.into_iter().map(|(bytes, _)| &text[bytes]).collect()).collect();
            prop_assert_eq!(lines.join("\n"), text);
        }
    }
}
