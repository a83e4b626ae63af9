//! JSON as people type it and as other tools' parsers take it: with comments, trailing commas, bare or single-quoted
//! keys, numbers such as `.4` and `1.`, and line breaks within strings. Each value knows where it stands.

use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::Arc;

use serde::de::IgnoredAny;

use crate::diagnostic::{Source, Span};
use crate::project::{Location, Spanned};

const MAX_DEPTH: usize = 100;

/// What a missing key gives.
pub static NULL: Json = Json { location: Location::Generated, value: JsonValue::Null };

#[derive(Clone, Debug)]
pub struct Json {
    pub location: Location,
    pub value: JsonValue,
}

#[derive(Clone, Debug)]
pub enum JsonValue {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<Json>),
    /// Each member has its position, as the order matters.
    Object(BTreeMap<Spanned<String>, (usize, Json)>),
}

impl Json {
    pub fn get(&self, key: &str) -> Option<&Self> {
        let JsonValue::Object(members) = &self.value else { return None };
        members.get(key).map(|(_, member)| member)
    }

    /// An object's, in the order written.
    pub fn members(&self) -> Vec<(&Spanned<String>, &Self)> {
        let JsonValue::Object(members) = &self.value else { return Vec::new() };
        let mut members: Vec<_> = members.iter().collect();
        members.sort_by_key(|(_, (position, _))| *position);
        members.into_iter().map(|(key, (_, member))| (key, member)).collect()
    }

    /// An array's.
    pub fn items(&self) -> &[Self] {
        if let JsonValue::Array(items) = &self.value { items } else { &[] }
    }

    /// An array's items, or a single null if there are none.
    pub fn items_or_null(&self) -> &[Self] {
        if self.items().is_empty() { std::slice::from_ref(&NULL) } else { self.items() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, JsonValue::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self.value, JsonValue::Bool(true))
    }

    pub fn as_f64(&self) -> Option<f64> {
        if let JsonValue::Number(number) = self.value { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let JsonValue::String(text) = &self.value { Some(text) } else { None }
    }

    pub fn spanned_string(&self) -> Option<Spanned<String>> {
        self.as_str().map(|text| self.location.with(text.into()))
    }

    /// A string, or a number written as one.
    pub fn string_or_number(&self) -> Option<String> {
        self.as_str().map(String::from).or(self.as_f64().map(|number| number.to_string()))
    }
}

impl Index<&str> for Json {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&NULL)
    }
}

#[derive(Debug)]
pub struct Error {
    pub span: Span,
    pub cause: String,
}

/// The first value in this part of a file. What follows it is ignored.
pub fn parse(file: &Arc<Source>, range: Range<usize>) -> Result<Json, Error> {
    Parser { file, text: &file.text[..range.end], at: range.start, is_json5: false }.value(0)
}

/// Like [`parse`], for JSON5. The `json5` crate checks it and decodes its strings and numbers, but gives no positions.
pub fn parse_json5(file: &Arc<Source>, range: Range<usize>) -> Result<Json, Error> {
    let text = &file.text[range.clone()];
    if let Err(error) = json5::from_str::<IgnoredAny>(text) {
        let offset = error.position().map_or(0, |position| super::offset_of(text, position.line, position.column));
        let at = range.start + offset;
        let cause = error.to_string().split(" at line ").next().unwrap_or_default().into();
        return Err(Error { span: Span::new(file, at..at + 1), cause });
    }
    Parser { file, text: &file.text[..range.end], at: range.start, is_json5: true }.value(0)
}

struct Parser<'a> {
    file: &'a Arc<Source>,
    /// The file's text, up to the end of the JSON.
    text: &'a str,
    at: usize,
    is_json5: bool,
}

impl<'a> Parser<'a> {
    fn error(&self, cause: &str) -> Error {
        Error { span: Span::new(self.file, self.at..self.at + 1), cause: cause.into() }
    }

    /// Reads something, and notes where it stood.
    fn spanned<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<Spanned<T>, Error> {
        self.rest();
        let start = self.at;
        let value = read(self)?;
        Ok(Location::Imported(Span::new(self.file, start..self.at)).with(value))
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

    fn value(&mut self, depth: usize) -> Result<Json, Error> {
        let read = self.spanned(|parser| parser.bare_value(depth))?;
        Ok(Json { location: read.location(), value: read.into_inner() })
    }

    fn bare_value(&mut self, depth: usize) -> Result<JsonValue, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error("it is nested too deeply"));
        }
        if self.take('[') {
            let mut list = Vec::new();
            while !self.take(']') {
                list.push(self.value(depth + 1)?);
                self.separator(']', "expected `,` or `]`")?;
            }
            return Ok(JsonValue::Array(list));
        }
        if self.take('{') {
            let mut table = BTreeMap::new();
            while !self.take('}') {
                let key = self.spanned(Self::key)?;
                if !self.take(':') {
                    return Err(self.error("expected `:`"));
                }
                table.insert(key, (self.at, self.value(depth + 1)?));
                self.separator('}', "expected `,` or `}`")?;
            }
            return Ok(JsonValue::Object(table));
        }
        if let Some(text) = self.string()? {
            return Ok(JsonValue::String(text));
        }
        let word = self.word();
        let value = match word {
            "true" | "false" => JsonValue::Bool(word == "true"),
            "null" => JsonValue::Null,
            _ if self.is_json5 => finite(json5::from_str(word).ok()).unwrap_or(JsonValue::Null),
            _ => finite(word.parse().ok()).ok_or_else(|| self.error("expected a value"))?,
        };
        self.at += word.len();
        Ok(value)
    }

    fn separator(&mut self, end: char, cause: &str) -> Result<(), Error> {
        if self.take(',') || self.rest().starts_with(end) { Ok(()) } else { Err(self.error(cause)) }
    }

    fn key(&mut self) -> Result<String, Error> {
        if let Some(key) = self.string()? {
            return Ok(key);
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.error("expected a key"));
        }
        self.at += word.len();
        Ok(word.into())
    }

    /// `None` if no string begins here.
    fn string(&mut self) -> Result<Option<String>, Error> {
        let mut rest = self.rest().chars();
        let Some(quote @ ('"' | '\'')) = rest.next() else { return Ok(None) };
        // An escape may give half of a surrogate pair.
        let mut units = Vec::new();
        while let Some(mut character) = rest.next() {
            if character == quote {
                let start = self.at;
                self.at = self.text.len() - rest.as_str().len();
                if self.is_json5
                    && let Ok(decoded) = json5::from_str(&self.text[start..self.at])
                {
                    return Ok(Some(decoded));
                }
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

fn finite(number: Option<f64>) -> Option<JsonValue> {
    number.filter(|number| number.is_finite()).map(JsonValue::Number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn strict(json: &Json) -> serde_json::Value {
        match &json.value {
            JsonValue::Null => json!(null),
            JsonValue::Bool(flag) => json!(flag),
            JsonValue::Number(number) => json!(number),
            JsonValue::String(text) => json!(text),
            JsonValue::Array(items) => items.iter().map(strict).collect(),
            JsonValue::Object(_) => {
                json.members().into_iter().map(|(key, member)| (key.as_str(), strict(member))).collect()
            }
        }
    }

    /// An error is its byte and its cause.
    fn read(text: &str) -> Result<serde_json::Value, (usize, String)> {
        let parsed = parse(&Source::new("a", text), 0..text.len());
        parsed.as_ref().map(strict).map_err(|error| (error.span.range.start, error.cause.clone()))
    }

    #[test]
    fn an_error_has_its_place() {
        assert_eq!(read("{ 'é': 1 'b': 2 }"), Err((10, "expected `,` or `}`".into())));
        assert_eq!(read("[nan]"), Err((1, "expected a value".into())));
        assert_eq!(read(&"[".repeat(100_000)).unwrap_err().1, "it is nested too deeply");
    }

    #[test]
    fn escapes_may_be_pairs_or_plain_backslashes() {
        assert_eq!(read(r#""\ud83d\ude00 images\a.png""#), Ok(json!("😀 images\\a.png")));
    }

    #[test]
    fn json5_has_its_own_numbers_and_escapes_and_values_know_their_bytes() {
        let text = r"/*{ z: [0x10, Infinity, '\x41\q'], a: /* 2 */ 2 }*/";
        let json = parse_json5(&Source::new("a", text), 2..text.len() - 2).unwrap();
        assert_eq!(strict(&json).to_string(), r#"{"z":[16.0,null,"Aq"],"a":2.0}"#);
        let Location::Imported(span) = &json["a"].location else { panic!("it has no span") };
        assert_eq!(span.range, text.len() - 5..text.len() - 4);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn strict_json_means_the_same(key in "(?s).{0,8}", text in "(?s).{0,8}", number in -1e30..1e30f64, flag: bool) {
            let value = json!({ key: [text, number, flag, null, {}, []] });
            prop_assert_eq!(read(&format!("{value:#}")), Ok(value));
        }

        #[test]
        fn any_error_is_within_the_text(text in r#"[\[\]{}:,"'\\/*ué1. \n]{0,24}"#) {
            if let Err((at, _)) = read(&text) {
                prop_assert!(text.is_char_boundary(at));
            }
        }
    }
}
