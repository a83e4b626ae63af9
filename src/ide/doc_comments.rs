//! The comment that describes a declaration, as Markdown.

use super::is_users;
use super::text::{line_start, shortened};
use crate::diagnostic::Span;
use crate::glsl::scanner::trailing_comment;
use crate::glsl::syntax::Function;
use crate::glsl::{Stage, words};

/// A longer line is minified code, which has no comments worth a search for each of its names.
const MAX_LINE_BYTES: usize = 400;
const MAX_COMMENT_BYTES: usize = 4000;
/// LYGIA's header follows a file's includes.
const HEADER_REACH: usize = 1500;

pub fn of_function(stage: &Stage, function: &Function) -> Option<String> {
    let name = stage.code().span(function.name)?;
    let own = above(&stage.code().span(function.tokens.start)?);
    own.or_else(|| header(&name)).or_else(|| {
        let is_one_line = stage.code().line_of(function.name) == stage.code().line_of(function.tokens.end - 1);
        if is_one_line { beside(&name) } else { None }
    })
}

pub fn of_variable(name: &Span) -> Option<String> {
    beside(name).or_else(|| above(name))
}

pub fn of_macro(name: &Span) -> Option<String> {
    if name.range.is_empty() { None } else { of_variable(name).or_else(|| header(name)) }
}

/// The text before a place on its line, unless something else is declared there first.
fn start_of_own_line(place: &Span) -> Option<usize> {
    let text = &place.source.text;
    let reach = text.floor_char_boundary(place.range.start.saturating_sub(MAX_LINE_BYTES));
    let start = reach + line_start(&text[reach..], place.range.start - reach);
    let before = &text[start..place.range.start];
    let is_in_parentheses = before.matches('(').count() > before.matches(')').count();
    let is_first = (start > reach || reach == 0) && !before.contains([';', '{', '}']) && !is_in_parentheses;
    (is_first && is_users(&place.source)).then_some(start)
}

fn beside(place: &Span) -> Option<String> {
    start_of_own_line(place)?;
    let text = &place.source.text;
    let near = &text[..text.floor_char_boundary(place.range.end + MAX_LINE_BYTES)];
    markdown(&near[trailing_comment(near, place.range.start)?])
}

fn above(place: &Span) -> Option<String> {
    let before = &place.source.text[..start_of_own_line(place)?.checked_sub(1)?];
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(MAX_COMMENT_BYTES))..];
    if let Some(inside) = before.trim_end_matches([' ', '\t']).strip_suffix("*/") {
        let start = inside.rfind("/*")?;
        let stands_alone = inside[line_start(inside, start)..start].trim().is_empty();
        return if stands_alone { markdown(&inside[start + 2..]) } else { None };
    }
    let mut lines: Vec<_> = before.rsplit('\n').map_while(|line| line.trim_start().strip_prefix("//")).collect();
    lines.reverse();
    markdown(&lines.join("\n"))
}

/// LYGIA describes a file's function once, at the top, before the include guard and all the overloads.
fn header(name: &Span) -> Option<String> {
    let text = &name.source.text;
    let key = text[..text.floor_char_boundary(name.range.start.min(HEADER_REACH))].find("description:")?;
    let start = text[..key].rfind("/*")? + 2;
    let inside = &text[start..start + text[start..].find("*/")?];
    let name_text = &text[name.range.clone()];
    let is_named = crate::files::stem(&name.source.path).eq_ignore_ascii_case(name_text)
        || section(inside, "use").is_some_and(|usage| words(&usage).any(|word| word == name_text));
    if is_named { markdown(inside) } else { None }
}

/// What follows `key:` up to the next key, without its indentation.
fn section(comment: &str, key: &str) -> Option<String> {
    let is_key = |line: &str| {
        let (word, _) = line.split_once(':').unwrap_or(("", ""));
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let mut lines = comment.lines().skip_while(|line| line.split_once(':').is_none_or(|(word, _)| word != key));
    let first = lines.next()?[key.len() + 1..].trim().trim_start_matches(['|', '>']);
    let all: Vec<_> = std::iter::once(first).chain(lines.take_while(|line| !is_key(line))).map(str::trim).collect();
    Some(all.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

fn markdown(comment: &str) -> Option<String> {
    if comment.is_empty() {
        return None;
    }
    if let Some(description) = section(comment, "description") {
        let mut parts = vec![escaped(&description)];
        parts.extend(section(comment, "use").map(|usage| format!("Use:\n```text\n{}\n```", usage.replace('`', "'"))));
        parts.extend(section(comment, "options").map(|options| format!("Options:\n{}", escaped(&options))));
        return Some(shortened(parts.join("\n\n"), MAX_COMMENT_BYTES));
    }
    let lines = comment.lines().map(|line| line.trim().trim_start_matches(['/', '*', '!']).trim());
    // Rules of dashes and stars only decorate.
    let lines: Vec<_> = lines.filter(|line| line.is_empty() || line.contains(char::is_alphanumeric)).collect();
    let text = lines.join("\n");
    Some(escaped(text.trim())).filter(|text| !text.is_empty())
}

/// Keeps formulas from being read as emphasis, tags or images. Code in backticks stays code.
fn escaped(text: &str) -> String {
    let (mut plain, mut in_code) = (String::with_capacity(text.len()), false);
    let mut previous = ' ';
    for character in text.chars() {
        in_code ^= character == '`';
        if !in_code && (matches!(character, '*' | '<' | '\\') || character == '[' && previous == '!') {
            plain.push('\\');
        }
        plain.push(character);
        previous = character;
    }
    plain
}
