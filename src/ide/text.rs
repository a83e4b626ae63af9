//! A file's tokens as they are written, for what must work before any analysis.

use std::ops::Range;

use crate::glsl::scanner::{Scanner, TokenKind};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    /// The offset of the `#` of the directive that holds it.
    pub directive: Option<usize>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Name
    }

    /// How it changes the depth of parentheses and square brackets.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" => 1,
            ")" | "]" => -1,
            _ => 0,
        }
    }
}

/// With comments, and with the ends of lines that are not continued.
pub fn scan(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut directive, mut starts_line, mut is_continued) = (None, true, false);
    Scanner::new(text).filter_map(move |(kind, bytes)| {
        let (start, token) = (bytes.start, &text[bytes]);
        let was_continued = std::mem::replace(&mut is_continued, token == "\\");
        if is_continued || was_continued && kind == TokenKind::LineEnd {
            return None;
        }
        if kind == TokenKind::LineEnd {
            directive = None;
            starts_line = true;
        } else if kind.is_code() {
            if starts_line && token == "#" {
                directive = Some(start);
            }
            starts_line = false;
        }
        Some(Token { kind, text: token, start, directive })
    })
}

pub fn code_tokens(text: &str) -> Vec<Token<'_>> {
    scan(text).filter(|token| token.kind.is_code()).collect()
}

/// The tokens of each argument, and the index of the closing bracket, for the bracket at `open`.
pub fn arguments<'t, 'a>(tokens: &'t [Token<'a>], open: usize) -> Option<(Vec<&'t [Token<'a>]>, usize)> {
    // This keeps a file of brackets that are never closed from taking quadratic time.
    const REACH: usize = 1000;
    let (mut found, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (index, token) in tokens.iter().enumerate().skip(open).take(REACH) {
        depth += token.nesting();
        if depth == 0 {
            found.extend(tokens.get(start..index).filter(|last| !last.is_empty()));
            return Some((found, index));
        }
        if depth == 1 && token.text == "," {
            found.push(&tokens[start..index]);
            start = index + 1;
        }
    }
    None
}

/// The indices of the parentheses that are still open after these tokens, innermost first.
pub fn open_parentheses(tokens: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => open.push(index),
            ")" => drop(open.pop()),
            _ => {}
        }
    }
    open.reverse();
    open
}

pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}

/// Whether a name has the letters of `typed` in order, in any case. Editors match names in this way.
pub fn has_letters(name: &str, typed: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

/// How many bytes two texts have in common at their start.
pub fn shared_start(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

/// How many they have in common at their end, among those from `start` on.
pub fn shared_end(a: &str, b: &str, start: usize) -> usize {
    a.bytes().skip(start).rev().zip(b.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count()
}

/// At most so many bytes of it, with an ellipsis if it is cut.
pub fn shortened(mut text: String, most: usize) -> String {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
    text
}
