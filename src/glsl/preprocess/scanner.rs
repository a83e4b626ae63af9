//! Cuts text into tokens, comments and line ends. Everything that reads GLSL does so through this.

use std::ops::Range;

pub const ASSIGNMENTS: [&str; 11] = ["<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "="];
/// Binary operators, from the loosest.
pub const RANKS: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    Number,
    /// The format of a `printf`, or a file's name in a directive.
    String,
    Punctuation,
    /// A character that GLSL allows only in comments.
    Invalid,
    Comment,
    /// A `/*` with no end, and the rest of the text.
    OpenComment,
    LineEnd,
}

impl TokenKind {
    pub fn is_code(self) -> bool {
        !matches!(self, Self::Comment | Self::OpenComment | Self::LineEnd)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_name(token: &str) -> bool {
    token.bytes().next().is_some_and(|byte| is_word_byte(byte) && !byte.is_ascii_digit())
}

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::starting_at(text, 0)
    }

    pub fn starting_at(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    /// Makes the token that was returned last reach to the next `closing` on its line. Returns its new end.
    pub fn extend_to(&mut self, closing: char) -> Option<usize> {
        let rest = &self.text[self.at..];
        let length = rest.find([closing, '\n']).filter(|&length| rest[length..].starts_with(closing))?;
        self.at += length + 1;
        Some(self.at)
    }
}

impl Iterator for Scanner<'_> {
    type Item = (TokenKind, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let (kind, length) = match rest.as_bytes() {
                [b' ' | b'\t', ..] => {
                    self.at += 1;
                    continue;
                }
                bytes @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                    (TokenKind::Name, bytes.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(bytes.len()))
                }
                bytes @ ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => (TokenKind::Number, number_length(bytes)),
                [b'\n', ..] => (TokenKind::LineEnd, 1),
                [b'/', b'/', ..] => (TokenKind::Comment, rest.find('\n').unwrap_or(rest.len())),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(inside) => (TokenKind::Comment, inside + 4),
                    None => (TokenKind::OpenComment, rest.len()),
                },
                [b'"', ..] => {
                    self.at += 1;
                    return Some(match self.extend_to('"') {
                        Some(end) => (TokenKind::String, start..end),
                        None => (TokenKind::Punctuation, start..start + 1),
                    });
                }
                [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (TokenKind::Punctuation, 3),
                [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'=' | b'!' | b'<' | b'>', b'=', ..] => {
                    (TokenKind::Punctuation, 2)
                }
                [first @ (b'&' | b'|' | b'^' | b'<' | b'>' | b'+' | b'-' | b'#'), second, ..] if first == second => {
                    (TokenKind::Punctuation, 2)
                }
                [b'!'..=b'~', ..] => (TokenKind::Punctuation, 1),
                _ => {
                    let character = rest.chars().next()?;
                    if character.is_whitespace() {
                        self.at += character.len_utf8();
                        continue;
                    }
                    (TokenKind::Invalid, character.len_utf8())
                }
            };
            self.at += length;
            return Some((kind, start..self.at));
        }
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let is_exponent_sign = |at: usize| !is_hex && matches!(bytes[at - 1..=at], [b'e' | b'E', b'+' | b'-']);
    // As in `0.5.xxx`.
    let is_swizzle = |at: usize| matches!(bytes[at..], [b'.', b'x' | b'r' | b's', ..]) && bytes[..at].contains(&b'.');
    (1..bytes.len())
        .find(|&at| !(is_word_byte(bytes[at]) || bytes[at] == b'.' || is_exponent_sign(at)) || is_swizzle(at))
        .unwrap_or(bytes.len())
}

/// The tokens of `text`, without its comments.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    Scanner::new(text).filter(|(kind, _)| kind.is_code()).map(|(_, bytes)| &text[bytes])
}

/// The names in any text, comments included.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !u8::try_from(c).is_ok_and(is_word_byte)).filter(|word| is_name(word))
}

/// The offset of the first character that is in no comment and no directive.
pub fn code_start(text: &str) -> Option<usize> {
    let mut in_directive = false;
    for (kind, bytes) in Scanner::new(text) {
        if kind == TokenKind::LineEnd {
            in_directive &= text[..bytes.start].ends_with('\\');
        } else if kind.is_code() && !in_directive {
            if &text[bytes.clone()] != "#" {
                return Some(bytes.start);
            }
            in_directive = true;
        }
    }
    None
}

/// The inside of the comment that ends the line which holds the token at `start`.
pub fn trailing_comment(text: &str, start: usize) -> Option<Range<usize>> {
    let mut last = None;
    for (kind, bytes) in Scanner::starting_at(text, start).take_while(|(kind, _)| *kind != TokenKind::LineEnd) {
        let closing = if text[bytes.clone()].starts_with("/*") { 2 } else { 0 };
        last = (kind == TokenKind::Comment).then(|| bytes.start + 2..bytes.end - closing);
        if text[bytes].contains('\n') {
            break;
        }
    }
    last
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn each_operator_is_one_token() {
        for operator in RANKS.concat().into_iter().chain(ASSIGNMENTS).chain(["++", "--", "##"]) {
            assert_eq!(tokens(&format!("a{operator}1.5e-3")).collect::<Vec<_>>(), ["a", operator, "1.5e-3"]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn only_blanks_lie_between_tokens(text in "[a1e.+#é \t\n\\\\/*\"<>\u{a0}]{0,60}") {
            let kept: String = Scanner::new(&text).map(|(_, bytes)| &text[bytes]).collect();
            prop_assert_eq!(kept.replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
        }
    }
}
