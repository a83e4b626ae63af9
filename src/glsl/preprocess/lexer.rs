//! Turns a file into tokens that know their place in it, with continued lines joined and comments dropped.

use std::ops::Range;
use std::sync::Arc;

use super::scanner::{Scanner, TokenKind};
use crate::diagnostic::{Diagnostic, Source, Span};

/// Characters that come along unseen from web pages.
const INVISIBLE: [char; 8] =
    ['\u{200b}', '\u{200c}', '\u{200d}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}', '\u{ad}'];

const MAX_FORGIVEN: usize = 50;

/// A run of bytes in one of a table of sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub source: u32,
    /// From 1.
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

impl Site {
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a token's characters are, in [`Texts`].
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    text: u32,
    start: u32,
    end: u32,
}

/// A token on its way through the preprocessor.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: TokenKind,
    pub spelling: Spelling,
    /// Where the user sees it. For what a macro's body gives, that is the macro's call.
    pub site: Site,
    /// Where it stands in a macro's body, if it comes from one.
    pub definition: Option<Site>,
    pub starts_line: bool,
    /// It named a macro within that macro's own body, so it never expands.
    pub frozen: bool,
}

impl Lexeme {
    /// Whether nothing stood between the two.
    pub fn touches(&self, next: &Self) -> bool {
        self.spelling.text == next.spelling.text && self.spelling.end == next.spelling.start
    }
}

/// What lexemes point into.
#[derive(Clone, Default)]
pub struct Texts {
    texts: Vec<Arc<str>>,
    pub sources: Vec<Arc<Source>>,
    /// The errors that were passed over. `None` if each ends the reading.
    pub forgiven: Option<Vec<Diagnostic>>,
}

/// How much has been taken out of a text before an offset of what is left.
#[derive(Clone, Copy, Default)]
struct Removed {
    offset: usize,
    bytes: usize,
    lines: usize,
}

/// In Shift-JIS, GBK and Big5, the second byte of a character can be that of a backslash. Such a line is not UTF-8,
/// so decoding has left a replacement character in it.
fn is_part_of_a_character(before_backslash: &str) -> bool {
    before_backslash.ends_with(|c: char| !c.is_ascii())
        && before_backslash.rsplit('\n').next().is_some_and(|line| line.contains(char::REPLACEMENT_CHARACTER))
}

/// Of the backslash between these two texts and its line end, if it continues the line.
fn continuation_length(before: &str, after: &str) -> Option<usize> {
    let blanks = after.len() - after.trim_start_matches([' ', '\t']).len();
    if !after[blanks..].starts_with('\n') || is_part_of_a_character(before) {
        return None;
    }
    // Mesa forgives blanks after the backslash. In a comment, that would swallow the next line.
    let is_in_comment = || before.rsplit('\n').next().is_some_and(|line| line.contains("//"));
    if blanks > 0 && is_in_comment() { None } else { Some(blanks + 2) }
}

/// The text without line continuations and invisible characters.
fn join_lines(text: &str) -> (Arc<str>, Vec<Removed>) {
    if text.is_ascii() && !text.contains('\\') {
        return (text.into(), Vec::new());
    }
    let (mut joined, mut removals) = (String::with_capacity(text.len()), Vec::new());
    let (mut copied, mut lines) = (0, 0);
    for (at, found) in text.match_indices(|c| c == '\\' || INVISIBLE.contains(&c)) {
        let length = if found == "\\" { continuation_length(&text[..at], &text[at + 1..]) } else { Some(found.len()) };
        let Some(length) = length else { continue };
        joined += &text[copied..at];
        copied = at + length;
        lines += usize::from(found == "\\");
        removals.push(Removed { offset: joined.len(), bytes: copied - joined.len(), lines });
    }
    ((joined + &text[copied..]).into(), removals)
}

/// The character that ends a file's name, if `token` begins one on a line that so far has these tokens.
fn closing_quote(token: &str, line: &[Lexeme], text: &str) -> Option<char> {
    let word = |index: usize| line.get(index).map_or("", |lexeme| &text[lexeme.spelling.bytes()]);
    let includes = word(1) == "include" || word(1) == "pragma" && word(2) == "include";
    match token {
        "<" if word(0) == "#" && includes => Some('>'),
        // glsl-canvas and VS Code's Shader Toy extension take single quotes.
        "'" if word(0) == "#" && (includes || word(1).starts_with("iChannel") || word(1) == "iVertex") => Some('\''),
        _ => None,
    }
}

impl Spelling {
    fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Texts {
    /// Fails, unless the reading is a forgiving one.
    pub fn fail(&mut self, error: Diagnostic) -> Result<(), Diagnostic> {
        let Some(forgiven) = &mut self.forgiven else { return Err(error) };
        if forgiven.len() < MAX_FORGIVEN {
            forgiven.push(error);
        }
        Ok(())
    }

    pub fn text(&self, lexeme: &Lexeme) -> &str {
        &self.texts[lexeme.spelling.text as usize][lexeme.spelling.bytes()]
    }

    /// As they were written, with one space for each run of blanks.
    pub fn joined(&self, lexemes: &[Lexeme]) -> String {
        let mut joined = String::new();
        for (index, lexeme) in lexemes.iter().enumerate() {
            if index > 0 && !lexemes[index - 1].touches(lexeme) {
                joined.push(' ');
            }
            joined += self.text(lexeme);
        }
        joined
    }

    pub fn span(&self, site: Site) -> Span {
        Span::new(&self.sources[site.source as usize], site.bytes())
    }

    /// From the first to the last of some lexemes of one line.
    pub fn span_of(&self, lexemes: &[Lexeme]) -> Span {
        let end = lexemes.last().map_or(0, |last| last.site.end);
        self.span(Site { end, ..lexemes[0].site })
    }

    pub fn site_of(&mut self, span: &Span) -> Site {
        let known = self.sources.iter().position(|source| Arc::ptr_eq(source, &span.source));
        let source = known.unwrap_or_else(|| {
            self.sources.push(span.source.clone());
            self.sources.len() - 1
        });
        Site {
            source: source as u32,
            line: span.line() as u32,
            start: span.range.start as u32,
            end: span.range.end as u32,
        }
    }

    /// The tokens of text that is in no file. Each is taken to stand at `site`.
    pub fn lex_at(&mut self, text: &str, site: Site) -> Vec<Lexeme> {
        let index = self.texts.len() as u32;
        self.texts.push(text.into());
        let lexeme = |(kind, bytes): (TokenKind, Range<usize>)| Lexeme {
            kind,
            spelling: Spelling { text: index, start: bytes.start as u32, end: bytes.end as u32 },
            site,
            definition: None,
            starts_line: false,
            frozen: false,
        };
        Scanner::new(text).filter(|(kind, _)| kind.is_code()).map(lexeme).collect()
    }

    /// Some drivers expand macros as text, so that `N.` is a float and `OP=` an assignment. Apart, those are never valid.
    pub fn join_split_tokens(&mut self, mut lexemes: Vec<Lexeme>) -> Vec<Lexeme> {
        let mut kept = 0;
        for index in 0..lexemes.len() {
            let next = lexemes[index];
            let after = lexemes.get(index + 1).copied();
            if kept > 0
                && let Some(joined) = self.joined_token(lexemes[kept - 1], next, after)
            {
                lexemes[kept - 1] = joined;
            } else {
                lexemes[kept] = next;
                kept += 1;
            }
        }
        lexemes.truncate(kept);
        lexemes
    }

    fn joined_token(&mut self, first: Lexeme, second: Lexeme, after: Option<Lexeme>) -> Option<Lexeme> {
        if first.definition.is_none() && second.definition.is_none() || first.touches(&second) {
            return None;
        }
        let (left, right) = (self.text(&first), self.text(&second));
        let is_split = match (first.kind, second.kind) {
            // With a name after it, the dot begins a swizzle.
            (TokenKind::Number, TokenKind::Punctuation) => {
                right == "." && after.is_none_or(|after| after.kind != TokenKind::Name)
            }
            (TokenKind::Number, TokenKind::Number) => right.starts_with('.'),
            (TokenKind::Punctuation, TokenKind::Number) => left == ".",
            (TokenKind::Punctuation, TokenKind::Punctuation) => {
                // After `#define PI = 3.14`, `x = PI` must not pass as a comparison.
                let begins_call = second.definition.is_some() && first.site.end <= second.site.start;
                let written_before = &self.texts[second.spelling.text as usize][..second.spelling.start as usize];
                let is_apart = written_before.ends_with(char::is_whitespace);
                right == "=" && !begins_call && !is_apart && !matches!(left, ")" | "]" | "=")
            }
            _ => false,
        };
        if !is_split {
            return None;
        }
        let text = format!("{left}{right}");
        let [joined] = self.lex_at(&text, first.site)[..] else { return None };
        Some(Lexeme { definition: first.definition, ..joined })
    }

    pub fn lex(&mut self, source: &Arc<Source>) -> Result<Vec<Lexeme>, Diagnostic> {
        let (text, removals) = join_lines(&source.text);
        let (text_index, source_index) = (self.texts.len() as u32, self.sources.len() as u32);
        self.texts.push(text.clone());
        self.sources.push(source.clone());
        let removed_before = |offset: usize| {
            let count = removals.partition_point(|removed| removed.offset <= offset);
            count.checked_sub(1).map(|last| removals[last]).unwrap_or_default()
        };
        let (mut lexemes, mut scanner) = (Vec::<Lexeme>::with_capacity(text.len() / 4), Scanner::new(&text));
        // The line's number among those that are left, and the index of its first lexeme.
        let (mut line, mut line_start) = (1, 0);
        while let Some((mut kind, mut bytes)) = scanner.next() {
            match kind {
                TokenKind::LineEnd => {
                    line += 1;
                    line_start = lexemes.len();
                    continue;
                }
                TokenKind::Comment => {
                    let line_ends = text[bytes].matches('\n').count();
                    line += line_ends;
                    let in_directive = lexemes.get(line_start).is_some_and(|first| self.text(first) == "#");
                    if line_ends > 0 && !in_directive {
                        line_start = lexemes.len();
                    }
                    continue;
                }
                TokenKind::OpenComment => {
                    let start = bytes.start + removed_before(bytes.start).bytes;
                    self.fail(Span::new(source, start..start + 1).error("this comment is never closed"))?;
                    break;
                }
                TokenKind::Punctuation if matches!(text.as_bytes()[bytes.start], b'<' | b'\'') => {
                    let closing = closing_quote(&text[bytes.clone()], &lexemes[line_start..], &text);
                    if let Some(end) = closing.and_then(|closing| scanner.extend_to(closing)) {
                        kind = TokenKind::String;
                        bytes.end = end;
                    }
                }
                _ => {}
            }
            let removed = removed_before(bytes.start);
            lexemes.push(Lexeme {
                kind,
                spelling: Spelling { text: text_index, start: bytes.start as u32, end: bytes.end as u32 },
                site: Site {
                    source: source_index,
                    line: (line + removed.lines) as u32,
                    start: (bytes.start + removed.bytes) as u32,
                    end: (bytes.end + removed_before(bytes.end - 1).bytes) as u32,
                },
                definition: None,
                starts_line: lexemes.len() == line_start,
                frozen: false,
            });
        }
        Ok(lexemes)
    }
}

/// The lines of a file's lexemes. None is empty.
pub fn lines(lexemes: &[Lexeme]) -> impl Iterator<Item = &[Lexeme]> {
    lexemes.chunk_by(|_, next| !next.starts_line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn texts(text: &str) -> Vec<String> {
        let mut texts = Texts::default();
        let lexemes = texts.lex(&Source::new("f", text)).unwrap();
        lines(&lexemes).map(|line| texts.joined(line)).collect()
    }

    #[test]
    fn comments_and_blanks_become_one_space() {
        assert_eq!(texts("  a\u{a0}\t/* é */b // c\n\nfl\u{200b}oat"), ["a b", "float"]);
    }

    #[test]
    fn a_backslash_continues_directives_words_and_comments() {
        assert_eq!(texts("#define A \\\n  1 /*\n*/ + 2\nve\\\nc3 // x \\\n y\nz"), ["#define A 1 + 2", "vec3", "z"]);
    }

    #[test]
    fn blanks_after_a_backslash_are_forgiven_except_in_a_comment() {
        assert_eq!(texts("#define A \\ \t\n 1\n// x \\ \ny"), ["#define A 1", "y"]);
    }

    #[test]
    fn a_file_name_is_kept_as_written() {
        let names = ["#include \"a//b  c\"", "#include <a//b  c>", "#iChannel0 'file://a'"];
        assert_eq!(texts(&names.join(" // note\n")), names);
    }

    #[test]
    fn an_open_comment_is_found() {
        let error = Texts::default().lex(&Source::new("f", "a\n /*/ b")).unwrap_err();
        assert_eq!(error.location().unwrap(), "f:2:2");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn every_token_maps_back_to_itself(text in "([a#é \t\n\\\\/*\"<>\u{a0}\u{200b}]|#include){0,60}") {
            // Blanks after a backslash have a test of their own.
            let text = text.replace("\\ ", "\\a").replace("\\\t", "\\a");
            let mut texts = Texts::default();
            for lexeme in texts.lex(&Source::new("f", &*text)).unwrap_or_default() {
                let written = text[lexeme.site.bytes()].replace("\\\n", "").replace('\u{200b}', "");
                prop_assert_eq!(written, texts.text(&lexeme));
                prop_assert_eq!(lexeme.site.line as usize, texts.span(lexeme.site).line());
            }
        }
    }
}
