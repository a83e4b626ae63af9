//! Sorts a file's text into kinds, for showing in colour.

use std::ops::Range;

use super::analysis::DataType;
use super::tokens::{Scanner, TokenKind, is_name};

const KEYWORDS: &str = "attribute break buffer case const continue default discard do else flat for highp if in inout layout \
    lowp mediump out precision return shared struct switch uniform varying while";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hue {
    Comment,
    Keyword,
    Type,
    Function,
    Literal,
    Name,
    Plain,
}

/// They cover a line.
pub type Pieces = Vec<(Range<usize>, Hue)>;

pub fn highlight(text: &str) -> Vec<Pieces> {
    let (mut lines, mut covered, mut before) = (vec![Pieces::new()], 0, "");
    let mut cover = |end: usize, hue: Hue| {
        for (index, piece) in text[covered..end].split('\n').enumerate() {
            if index > 0 {
                lines.push(Pieces::new());
                covered += 1;
            }
            if let Some(line) = lines.last_mut().filter(|_| !piece.is_empty()) {
                line.push((covered..covered + piece.len(), hue));
            }
            covered += piece.len();
        }
    };
    for (kind, bytes) in Scanner::new(text) {
        cover(bytes.start, Hue::Plain);
        let token = &text[bytes.clone()];
        let class = match kind {
            TokenKind::Comment | TokenKind::OpenComment => Hue::Comment,
            _ => hue(token, std::mem::replace(&mut before, token), &text[bytes.end..]),
        };
        cover(bytes.end, class);
    }
    cover(text.len(), Hue::Plain);
    lines
}

fn hue(token: &str, before: &str, after: &str) -> Hue {
    match token {
        "true" | "false" => Hue::Literal,
        _ if token == "#" || before == "#" || KEYWORDS.split(' ').any(|keyword| keyword == token) => Hue::Keyword,
        _ if DataType::named(token).is_some() => Hue::Type,
        _ if is_name(token) && after.trim_start().starts_with('(') => Hue::Function,
        _ if is_name(token) && before != "." => Hue::Name,
        _ if token.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit() || c == '"') => Hue::Literal,
        _ => Hue::Plain,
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
