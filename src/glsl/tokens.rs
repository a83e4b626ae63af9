//! Splits a cleaned line into preprocessing tokens.

const PAIRS: [&str; 9] = ["&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "##"];

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| is_word_char(c) && !c.is_ascii_digit())
}

/// Each token of `text` with its byte offset.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let first = rest.chars().next()?;
        let length = if is_word_char(first) {
            rest.find(|c| !(is_word_char(c) || c == '.' && first.is_ascii_digit())).unwrap_or(rest.len())
        } else if first == '"' {
            rest[1..].find('"').map_or(1, |inside| inside + 2)
        } else if PAIRS.iter().any(|pair| rest.starts_with(pair)) {
            2
        } else {
            first.len_utf8()
        };
        let start = text.len() - rest.len();
        at = start + length;
        Some((start, &rest[..length]))
    })
}

/// The names in any text, comments included.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| is_name(word))
}
