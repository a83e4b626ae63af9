//! Sorts a file's text into kinds, for showing in colour.

use std::ops::Range;

use super::port::is_value_type;
use super::tokens::{is_name, tokens};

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
    let (mut start, mut in_comment) = (0, false);
    let pieces = |line: &str| {
        let (mut pieces, mut at, mut before) = (Vec::new(), 0, "");
        while at < line.len() {
            let rest = &line[at..];
            let (length, hue) = match tokens(rest).next() {
                _ if in_comment || rest.starts_with("/*") => {
                    let opening = if in_comment { 0 } else { 2 };
                    let end = rest[opening..].find("*/").map(|end| opening + end + 2);
                    in_comment = end.is_none();
                    (end.unwrap_or(rest.len()), Hue::Comment)
                }
                _ if rest.starts_with("//") => (rest.len(), Hue::Comment),
                Some((0, token)) => {
                    (token.len(), hue(token, std::mem::replace(&mut before, token), &rest[token.len()..]))
                }
                blank => (blank.map_or(rest.len(), |(length, _)| length), Hue::Plain),
            };
            pieces.push((start + at..start + at + length, hue));
            at += length;
        }
        start += line.len() + 1;
        pieces
    };
    text.split('\n').map(pieces).collect()
}

fn hue(token: &str, before: &str, after: &str) -> Hue {
    match token {
        "true" | "false" => Hue::Literal,
        _ if token == "#" || before == "#" || KEYWORDS.split(' ').any(|keyword| keyword == token) => Hue::Keyword,
        _ if is_value_type(token) || token == "void" || token.starts_with("sampler") => Hue::Type,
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
