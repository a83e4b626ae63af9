//! JSON as people type it and as other tools' parsers take it: with comments, trailing commas, bare or single-quoted
//! keys, numbers such as `.4` and `1.`, and line breaks within strings.

use serde_json::{Map, Number, Value};

const MAX_DEPTH: usize = 100;

#[derive(Debug, PartialEq)]
pub struct Error {
    /// A byte of the text.
    pub at: usize,
    pub cause: &'static str,
}

/// The first value in `text`. What follows it is ignored.
pub fn parse(text: &str) -> Result<Value, Error> {
    Parser { text, at: 0 }.value(0)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn error(&self, cause: &'static str) -> Error {
        Error { at: self.at, cause }
    }

    /// Steps over blanks and comments, and returns the text after them.
    fn rest(&mut self) -> &'a str {
        loop {
            let rest = self.text[self.at..].trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
            self.at = self.text.len() - rest.len();
            let end = match rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return rest,
            };
            self.at += rest[2..].find(end).map_or(rest.len(), |length| 2 + length + end.len());
        }
    }

    fn take(&mut self, symbol: char) -> bool {
        let found = self.rest().starts_with(symbol);
        self.at += usize::from(found);
        found
    }

    /// A number or a name, which is not yet stepped over.
    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c: char| !c.is_alphanumeric() && !"_$.+-".contains(c)).unwrap_or(rest.len())]
    }

    fn value(&mut self, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error("it is nested too deeply"));
        }
        if self.take('[') {
            let mut list = Vec::new();
            while !self.take(']') {
                list.push(self.value(depth + 1)?);
                self.separator(']', "expected `,` or `]`")?;
            }
            return Ok(list.into());
        }
        if self.take('{') {
            let mut table = Map::new();
            while !self.take('}') {
                table.insert(self.key()?, self.value(depth + 1)?);
                self.separator('}', "expected `,` or `}`")?;
            }
            return Ok(table.into());
        }
        if let Some(text) = self.string()? {
            return Ok(text.into());
        }
        let word = self.word();
        let value = match word {
            "true" | "false" => Value::Bool(word == "true"),
            "null" => Value::Null,
            _ => word.parse().ok().and_then(Number::from_f64).ok_or(self.error("expected a value"))?.into(),
        };
        self.at += word.len();
        Ok(value)
    }

    fn separator(&mut self, end: char, cause: &'static str) -> Result<(), Error> {
        if self.take(',') || self.rest().starts_with(end) { Ok(()) } else { Err(self.error(cause)) }
    }

    /// With its colon.
    fn key(&mut self) -> Result<String, Error> {
        let key = match self.string()? {
            Some(key) => key,
            None if self.word().is_empty() => return Err(self.error("expected a key")),
            None => {
                let word = self.word();
                self.at += word.len();
                word.into()
            }
        };
        if self.take(':') { Ok(key) } else { Err(self.error("expected `:`")) }
    }

    /// `None` if no string begins here.
    fn string(&mut self) -> Result<Option<String>, Error> {
        let mut rest = self.rest().chars();
        let Some(quote @ ('"' | '\'')) = rest.next() else { return Ok(None) };
        // An escape may give half of a surrogate pair.
        let mut units = Vec::new();
        while let Some(mut character) = rest.next() {
            if character == quote {
                self.at = self.text.len() - rest.as_str().len();
                return Ok(Some(String::from_utf16_lossy(&units)));
            }
            if character == '\\' {
                let escape = rest.as_str();
                let digits = escape.strip_prefix('u').and_then(|digits| digits.get(..4));
                if let Some(unit) = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
                    units.push(unit);
                    rest = escape[5..].chars();
                    continue;
                }
                // Any other backslash stays, as in a Windows path.
                if let Some(known) = escape.chars().next().and_then(|letter| "\"'\\/bfnrt".find(letter)) {
                    character = b"\"'\\/\x08\x0c\n\r\t"[known].into();
                    rest.next();
                }
            }
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        Err(self.error("this string is not closed"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    #[test]
    fn an_error_has_its_place() {
        assert_eq!(parse("{ 'é': 1 'b': 2 }"), Err(Error { at: 10, cause: "expected `,` or `}`" }));
        assert_eq!(parse("[nan]"), Err(Error { at: 1, cause: "expected a value" }));
        assert_eq!(parse(&"[".repeat(100_000)).unwrap_err().cause, "it is nested too deeply");
    }

    #[test]
    fn escapes_may_be_pairs_or_plain_backslashes() {
        assert_eq!(parse(r#""\ud83d\ude00 images\a.png""#), Ok(json!("😀 images\\a.png")));
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn strict_json_means_the_same(key in "(?s).{0,8}", text in "(?s).{0,8}", number in -1e30..1e30f64, flag: bool) {
            let value = json!({ key: [text, number, flag, null, {}, []] });
            prop_assert_eq!(parse(&format!("{value:#}")), Ok(value));
        }

        #[test]
        fn any_error_is_within_the_text(text in r#"[\[\]{}:,"'\\/*ué1. \n]{0,24}"#) {
            if let Err(error) = parse(&text) {
                prop_assert!(text.is_char_boundary(error.at));
            }
        }
    }
}
