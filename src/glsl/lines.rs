//! Cuts a file into the lines that the driver gets: no comments, continuations or odd blanks.
//!
//! Drivers disagree about all three, and Mesa counts a run of blanks as one column. With each run
//! already one space, a column means the same everywhere and [`origins`] can map it back.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    /// Where in the file its first character is.
    pub start: usize,
    /// The inside of the comment that ends it.
    pub comment: Option<Range<usize>>,
    pub numbering: Numbering,
}

/// What the last `#line` before a line in its file asked for. Only `__LINE__` and `__FILE__` follow it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbering {
    /// Added to the line's real number.
    pub shift: i64,
    pub file: i64,
}

impl Line {
    /// The name of the directive and what follows it, if this is one.
    pub fn directive(&self) -> Option<(&str, &str)> {
        let body = self.text.strip_prefix('#')?.trim_start();
        let (name, rest) = body.split_at(body.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(body.len()));
        Some((name, rest.trim_start()))
    }
}

/// The offset of a `/*` that is never closed.
#[derive(Debug, PartialEq)]
pub struct OpenComment(pub usize);

pub fn split(text: &str) -> Result<Vec<Line>, OpenComment> {
    let mut scanner = Scanner { text, at: 0 };
    let mut lines = Vec::new();
    while scanner.at < text.len() {
        let line = scanner.line(|_| {})?;
        if !line.text.is_empty() {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// For each byte of the line that begins at `start`, its offset in the file.
pub fn origins(text: &str, start: usize) -> Vec<usize> {
    let mut origins = Vec::new();
    // The file has been split before, so no comment is left open.
    let _ = Scanner { text, at: start }.line(|at| origins.push(at));
    origins
}

/// The offset of the first character that is in no comment and no directive.
pub fn code_start(text: &str) -> Option<usize> {
    let mut scanner = Scanner { text, at: 0 };
    while scanner.at < text.len() {
        let line = scanner.line(|_| {}).ok()?;
        if !line.text.is_empty() && line.directive().is_none() {
            return Some(line.start);
        }
    }
    None
}

/// glsl-canvas and VS Code's Shader Toy extension take single quotes after these.
fn names_a_file(directive: &str) -> bool {
    matches!(directive, "include" | "iChannel" | "iVertex")
}

/// Whether a `//` comment goes on past the end of this text. In Shift-JIS, GBK and Big5, the second byte of a
/// character can be that of a backslash. Such a line is not UTF-8, so decoding has left a replacement character in it.
fn is_continued(comment: &str) -> bool {
    let Some(before) = comment.strip_suffix('\\') else { return false };
    let line = before.rsplit('\n').next().unwrap_or_default();
    !(line.ends_with(|c: char| !c.is_ascii()) && line.contains(char::REPLACEMENT_CHARACTER))
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl Scanner<'_> {
    fn line(&mut self, mut origin: impl FnMut(usize)) -> Result<Line, OpenComment> {
        let mut line = Line::default();
        let mut blank = None;
        let mut closing_quote = None;
        while let Some(c) = self.text[self.at..].chars().next() {
            let at = self.at;
            let rest = &self.text[at..];
            self.at += c.len_utf8();
            // A directive must stay on one line. Code may break where the file does, which keeps
            // the line numbers of drivers that give no column.
            let may_break = !line.text.is_empty() && !line.text.starts_with('#');
            match c {
                '\n' => break,
                '\\' if rest.starts_with("\\\n") => {
                    self.at += 1;
                    if may_break && (blank.is_some() || self.text[self.at..].starts_with([' ', '\t'])) {
                        break;
                    }
                }
                '/' if closing_quote.is_none() && rest.starts_with("//") => {
                    let end = rest.match_indices('\n').find(|&(end, _)| !is_continued(&rest[..end]));
                    self.at = at + end.map_or(rest.len(), |(end, _)| end);
                    line.comment = Some(at + 2..self.at);
                }
                '/' if closing_quote.is_none() && rest.starts_with("/*") => {
                    let inside = rest[2..].find("*/").ok_or(OpenComment(at))?;
                    self.at = at + inside + 4;
                    line.comment = Some(at + 2..self.at - 2);
                    blank.get_or_insert(at);
                    if may_break && self.text[at..self.at].contains('\n') {
                        break;
                    }
                }
                // Invisible characters that come along from web pages.
                '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {}
                _ if c.is_whitespace() && closing_quote.is_none() => drop(blank.get_or_insert(at)),
                _ => {
                    closing_quote = match (c, closing_quote) {
                        (_, Some(quote)) => (c != quote).then_some(quote),
                        ('"', None) => Some('"'),
                        ('<', None) if line.directive() == Some(("include", "")) => Some('>'),
                        ('\'', None) if line.directive().is_some_and(|(name, _)| names_a_file(name)) => Some('\''),
                        _ => None,
                    };
                    match blank.take() {
                        _ if line.text.is_empty() => line.start = at,
                        Some(blank) => {
                            line.text.push(' ');
                            origin(blank);
                        }
                        None => {}
                    }
                    line.text.push(c);
                    line.comment = None;
                    (at..self.at).for_each(&mut origin);
                }
            }
        }
        Ok(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn texts(text: &str) -> Vec<String> {
        split(text).unwrap().into_iter().map(|line| line.text).collect()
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
    fn a_file_name_is_kept_as_written() {
        let names = ["#include \"a//b  c\"", "#include <a//b  c>"];
        assert_eq!(texts(&names.join(" // note\n")), names);
    }

    #[test]
    fn an_open_comment_is_found() {
        assert_eq!(split("a\n/*/ b").unwrap_err(), OpenComment(2));
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn every_byte_maps_back_to_itself(text in "([a#é \t\n\\\\/*\"<>\u{a0}\u{200b}]|#include){0,60}") {
            for line in split(&text).unwrap_or_default() {
                let origins = origins(&text, line.start);
                prop_assert_eq!(origins.len(), line.text.len());
                for (byte, origin) in line.text.bytes().zip(origins) {
                    prop_assert!(byte == b' ' || byte == text.as_bytes()[origin]);
                }
            }
        }
    }
}
