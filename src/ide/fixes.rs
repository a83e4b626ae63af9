//! Quick fixes: the edits that our messages suggest. They are found by the messages' wording.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::diagnostic::{Diagnostic, Source};
use crate::glsl::code_start;

#[derive(Clone, Copy)]
enum Remedy {
    /// The suggestion replaces the name that the message quotes.
    Rename,
    /// It replaces all that is marked.
    Replace,
    /// It goes into the gap that is marked.
    Insert,
    Remove,
    /// It is a line to put before the code.
    Declare,
}

/// The wordings of suggestions. Each captures the code that it suggests.
const REMEDIES: [(&str, Remedy); 7] = [
    ("(?:did you mean|GLSL calls it) `([^`]+)`", Remedy::Rename),
    (r"write `(\d[\d.]*u?)`$", Remedy::Replace),
    ("^this `[^`]+` should be a `([^`]+)`", Remedy::Replace),
    ("^`([^`]+)` is missing$", Remedy::Insert),
    ("^this `([^`]+)` is extra", Remedy::Remove),
    ("(?:declare|add) `((?:uniform|const|out) [^`]+;)`$", Remedy::Declare),
    ("^for `bool`s, write `([^`]+)`", Remedy::Replace),
];

pub struct Fix {
    pub title: String,
    pub bytes: Range<usize>,
    pub text: String,
}

/// `source` is the file that the message is in.
pub fn quick_fix(message: &Diagnostic, source: &Source) -> Option<Fix> {
    static PATTERNS: LazyLock<[(Regex, Remedy); REMEDIES.len()]> =
        LazyLock::new(|| REMEDIES.map(|(pattern, remedy)| (crate::regex(pattern), remedy)));
    let mut texts = std::iter::once(message).chain(&message.notes).map(|part| &part.message);
    let (code, remedy) = texts.find_map(|text| {
        PATTERNS.iter().find_map(|(pattern, remedy)| Some((pattern.captures(text)?[1].to_owned(), *remedy)))
    })?;
    let marked = || {
        // A mistake in a macro is marked at the call, and is to be mended in the body.
        let wrong = message.notes.iter().find(|note| note.message.ends_with("in this macro")).unwrap_or(message);
        if wrong.file != message.file {
            return None;
        }
        Some((wrong.place.as_ref()?.bytes_in(source), !std::ptr::eq(wrong, message)))
    };
    match (remedy, marked()) {
        (Remedy::Declare, _) => {
            let start = declaration_place(&source.text);
            Some(Fix { title: format!("Add `{code}`"), bytes: start..start, text: format!("{code}\n") })
        }
        (Remedy::Rename, Some((marked, _))) => {
            let code = code.trim_start_matches('#');
            let quoted = message.message.split('`').skip(1).step_by(2).map(|name| name.trim_start_matches('#'));
            let bytes = quoted.filter(|name| !name.is_empty() && *name != code).find_map(|name| {
                let start = marked.start + source.text[marked.clone()].find(name)?;
                Some(start..start + name.len())
            })?;
            Some(Fix { title: format!("Change to `{code}`"), bytes, text: code.into() })
        }
        (Remedy::Replace, Some((bytes, _))) => Some(Fix { title: format!("Change to `{code}`"), bytes, text: code }),
        (Remedy::Insert, Some((bytes, false))) if bytes.is_empty() => {
            Some(Fix { title: format!("Insert `{code}`"), bytes, text: code })
        }
        (Remedy::Remove, Some((bytes, _))) if source.text[bytes.clone()] == code => {
            Some(Fix { title: format!("Remove `{code}`"), bytes, text: String::new() })
        }
        _ => None,
    }
}

/// The start of the first line after any opening comment and the lines that must come first.
fn declaration_place(text: &str) -> usize {
    let mut start = 0;
    let mut place = None;
    for line in text.split_inclusive('\n') {
        start += line.len();
        let leads = ["#version", "#extension", "precision "].iter().any(|word| line.starts_with(word));
        // The line after a `precision` is often the `#endif` of `#ifdef GL_ES`.
        if leads || place == Some(start - line.len()) && line.starts_with("#endif") {
            place = Some(start);
        }
    }
    place.or_else(|| code_start(text)).unwrap_or(0)
}
