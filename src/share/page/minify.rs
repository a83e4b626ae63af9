//! Makes the player's JavaScript small, with no tool but this: comments and spacing go, and variables get short names.
//!
//! It is not for any JavaScript. The player has no classes, labels, `switch`, templates or regular expressions, ends
//! each statement with a semicolon, and reaches each global whose name begins in lower case through `window`. Its
//! linter holds it to that.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Keywords, and the one global that is not reached through another.
const KEPT: &str = "async await break catch const continue delete else false finally for function if in \
    instanceof let new null of return throw true try typeof undefined while self";
/// After any other token, a brace opens an object or a pattern.
const BEFORE_BLOCK: [&str; 10] = ["", ")", "=>", ";", "{", "}", "else", "try", "catch", "finally"];
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn tokens(code: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while let Some(first) = rest.chars().next() {
        let through =
            |closing: &str, from: usize| rest[from..].find(closing).map_or(rest.len(), |at| from + at + closing.len());
        let (length, is_code) = match first {
            '/' if rest.starts_with("//") => (through("\n", 2), false),
            '/' if rest.starts_with("/*") => (through("*/", 2), false),
            '"' => (through("\"", 1), true),
            '.' if rest.starts_with("...") => (3, true),
            '=' if rest.starts_with("=>") => (2, true),
            _ if is_word_character(first) => (rest.find(|next| !is_word_character(next)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), true),
        };
        if is_code {
            tokens.push(&rest[..length]);
        }
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Whether a name that is no property is one of the player's own. The browser's begin with a capital, and have no `_`.
fn is_variable(name: &str) -> bool {
    let is_own = name.starts_with(|first: char| first.is_ascii_lowercase())
        || name.starts_with(|first: char| first.is_ascii_uppercase() || first == '_') && name.contains('_');
    is_own && !KEPT.split(' ').any(|kept| kept == name)
}

enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

fn pieces<'a>(tokens: &[&'a str]) -> Vec<Piece<'a>> {
    // For each bracket that is open, whether it is an object's.
    let (mut pieces, mut open) = (Vec::new(), Vec::new());
    let is_lone_parameter = |index: usize| matches!(tokens.get(index.saturating_sub(1)..), Some(["(", name, ")", "=>", ..]) if is_variable(name));
    for (index, &token) in tokens.iter().enumerate() {
        let before = tokens.get(index.wrapping_sub(1)).copied().unwrap_or("");
        let after = tokens.get(index + 1).copied().unwrap_or("");
        let is_key = open.last() == Some(&true) && matches!(before, "{" | ",");
        match token {
            "{" | "(" | "[" => open.push(token == "{" && !BEFORE_BLOCK.contains(&before)),
            "}" | ")" | "]" => open.truncate(open.len().saturating_sub(1)),
            _ => {}
        }
        match token {
            "," if matches!(after, "}" | ")" | "]") => {}
            ";" if after == "}" => {}
            "(" if is_lone_parameter(index + 1) => {}
            ")" if is_lone_parameter(index.wrapping_sub(1)) => {}
            "true" => pieces.push(Piece::Text("!0")),
            "false" => pieces.push(Piece::Text("!1")),
            "const" => pieces.push(Piece::Text("let")),
            _ if before == "." || is_key && after == ":" || !is_variable(token) => pieces.push(Piece::Text(token)),
            _ if is_key => pieces.extend([Piece::Text(token), Piece::Text(":"), Piece::Variable(token)]),
            _ => pieces.push(Piece::Variable(token)),
        }
    }
    pieces
}

pub fn script(code: &str) -> String {
    let pieces = pieces(&tokens(code));
    let mut counts = HashMap::<_, usize>::new();
    for piece in &pieces {
        if let Piece::Variable(name) = piece {
            *counts.entry(*name).or_default() += 1;
        }
    }
    let mut by_use: Vec<_> = counts.into_iter().collect();
    by_use.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    let short_name = |rank: usize| match (&LETTERS[rank % LETTERS.len()..][..1], rank / LETTERS.len()) {
        (letter, 0) => letter.to_owned(),
        (letter, round) => format!("{letter}{round}"),
    };
    let names: HashMap<_, _> = by_use.iter().enumerate().map(|(rank, (name, _))| (*name, short_name(rank))).collect();
    let mut script = String::new();
    for piece in &pieces {
        let text = match piece {
            Piece::Text(text) => *text,
            Piece::Variable(name) => &names[name],
        };
        if script.ends_with(is_word_character) && text.starts_with(is_word_character) {
            script.push(' ');
        }
        script += text;
    }
    script
}

pub fn style(code: &str) -> String {
    static SPACING: LazyLock<Regex> = LazyLock::new(|| crate::regex(r"(?s)/\*.*?\*/\s*|\s*([{};,>])\s*|(:)\s+"));
    SPACING.replace_all(code, "$1$2").replace(";}", "}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_are_renamed_and_keys_properties_and_strings_are_not() {
        let code = "/** @type {X} */ const size = { size: 1, other, }; // size\n\
            if (size) { const { other = 2 } = size.size; f(...other, \"a // b\", Math.PI, size ? (size) => 1 : 0); }";
        assert_eq!(
            super::script(code),
            "let a={size:1,other:b};if(a){let{other:b=2}=a.size;c(...b,\"a // b\",Math.PI,a?a=>1:0)}"
        );
    }
}
