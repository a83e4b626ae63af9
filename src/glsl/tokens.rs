//! Splits a cleaned line into preprocessing tokens.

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
        let length = match rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number_length(rest),
            bytes @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                bytes.iter().take_while(|&&byte| is_word_char(byte.into())).count()
            }
            [b'"', ..] => rest[1..].find('"').map_or(1, |inside| inside + 2),
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
            [first @ (b'&' | b'|' | b'^' | b'<' | b'>' | b'+' | b'-' | b'#'), second, ..] if first == second => 2,
            _ => rest.chars().next()?.len_utf8(),
        };
        let start = text.len() - rest.len();
        at = start + length;
        Some((start, &rest[..length]))
    })
}

fn number_length(text: &str) -> usize {
    let (bytes, is_hex) = (text.as_bytes(), text.starts_with("0x") || text.starts_with("0X"));
    let is_exponent_sign = |at: usize| !is_hex && matches!(bytes[at - 1..=at], [b'e' | b'E', b'+' | b'-']);
    (1..bytes.len())
        .find(|&at| !(is_word_char(bytes[at].into()) || bytes[at] == b'.' || is_exponent_sign(at)))
        .unwrap_or(bytes.len())
}

/// The names in any text, comments included.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| is_name(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_is_one_token() {
        for operator in RANKS.concat().into_iter().chain(ASSIGNMENTS).chain(["++", "--", "##"]) {
            let text = format!("a{operator}1.5e-3");
            assert_eq!(tokens(&text).map(|(_, token)| token).collect::<Vec<_>>(), ["a", operator, "1.5e-3"]);
        }
    }
}
