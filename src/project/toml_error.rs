//! Reads TOML into our types, with errors in users' words at users' lines.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;

use crate::diagnostic::suggestion;

pub struct TomlError {
    pub range: Range<usize>,
    pub message: String,
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, TomlError> {
    toml::from_str(text).map_err(|error| TomlError::of(error, text))
}

/// One of an enum's choices, by the name that a project file has for it.
pub fn parse_choice<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    T::deserialize(StrDeserializer::<serde::de::value::Error>::new(name)).map_err(|error| reword(&error.to_string()))
}

impl TomlError {
    fn of(error: toml::de::Error, text: &str) -> Self {
        let range = error.span().unwrap_or(0..0);
        // Characters pasted from web pages and word processors look right, so the message must name them.
        let here = text.get(text.floor_char_boundary(range.start.saturating_sub(1))..).unwrap_or_default();
        let lookalike = here.chars().take(2).find(|&c| !c.is_ascii() && c.is_whitespace() || "“”‘’−".contains(c));
        let cause = lookalike.map(|c| format!("; `{c}` (U+{:04X}) is not the plain character", u32::from(c)));
        Self { range, message: reword(error.message()) + &cause.unwrap_or_default() }
    }
}

/// serde lists the keys that it knows only inside its message.
fn reword(message: &str) -> String {
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match (message.split(" `").next(), &quoted[..]) {
        (Some("unknown field"), [typed, known @ ..]) => format!("unknown key `{typed}`{}", suggestion(typed, known)),
        (Some("unknown variant"), [typed, known @ ..]) => {
            format!("unknown choice `{typed}`{}", suggestion(typed, known))
        }
        (Some("missing field"), [key]) => format!("this needs a `{key}` key"),
        _ if message.starts_with("missing escaped value") || message.starts_with("too few unicode value digits") => {
            format!("{message}; write a path with `/`, or in single quotes")
        }
        _ => [
            ("sequence", "list"),
            ("map", "table"),
            ("an array", "a list"),
            ("f32", "a number"),
            ("f64", "a number"),
            ("i64", "an integer"),
            ("u32", "an integer from 0"),
            ("u8", "an integer from 0 to 255"),
            ("u64", "an integer from 0"),
            ("usize", "an integer from 0"),
        ]
        .iter()
        .fold(message.to_owned(), |message, (serde, ours)| message.replace(&format!(" {serde}"), &format!(" {ours}"))),
    }
}
