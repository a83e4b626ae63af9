//! The keys that describe a control, in a project's table or in the comment after a uniform.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Ease, Keyframes, Numbers, OptionList, UniformValue, Value, toml_error};
use crate::diagnostic::{Diagnostic, Span, nearest};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Hints {
    #[serde(
        default,
        deserialize_with = "value",
        serialize_with = "write_value",
        skip_serializing_if = "Option::is_none"
    )]
    #[schemars(with = "Option<Numbers>")]
    pub value: Option<Value>,
    /// A source or an expression, which takes the place of the value.
    pub source: Option<String>,
    /// The ends of its slider.
    #[serde(default, deserialize_with = "range")]
    pub range: Option<[f64; 2]>,
    /// Whether it gets a colour picker.
    #[serde(default, deserialize_with = "color")]
    pub color: Option<bool>,
    /// Whether a `bool` gets a button, which makes it true for one frame.
    pub momentary: Option<bool>,
    /// The choices of its dropdown: labels for 0, 1, 2 and so on, values, or a table of labels and values.
    pub options: Option<OptionList>,
    /// The heading that the panel lists it under.
    pub group: Option<String>,
    /// Whether its slider is logarithmic.
    pub log: Option<bool>,
    /// Whether a `vec2` or a `vec3` is tuned as a unit vector.
    pub direction: Option<bool>,
    /// Whether it is a colour with a slider for its brightness, which may be above 1.
    pub intensity: Option<bool>,
    /// Each is a time and a value.
    pub keyframes: Option<Keyframes>,
    pub ease: Option<Ease>,
    #[serde(rename = "loop")]
    pub looped: Option<bool>,
}

impl Hints {
    /// The hints in a declaration's comment. Prose gives none; what looks like a slip gives a warning.
    pub fn from_comment(comment: &Span) -> Result<Option<Self>, Diagnostic> {
        #[derive(Deserialize)]
        struct Wrapper {
            hints: Hints,
        }
        const OPENING: &str = "hints = {";
        let text = &comment.source.text[comment.range.clone()];
        if !begins_with_hint(text) {
            return Ok(None);
        }
        // Numbers may be written as in GLSL, and a remark may follow a second `//`.
        static PART: LazyLock<Regex> =
            LazyLock::new(|| crate::regex(r#""(?:[^"\\]|\\.)*"|'[^']*'|//.*|\d*\.\d*(?:[eE][-+]?\d+)?f?"#));
        let hints = text.replace('\u{a0}', "  ");
        let hints = PART.replace_all(&hints, |found: &Captures| match found[0].trim_end_matches('f').parse::<f64>() {
            Ok(number) => format!("{number:?}"),
            Err(_) if found[0].starts_with("//") => String::new(),
            Err(_) => found[0].to_owned(),
        });
        let wrapped = format!("{OPENING}{hints}\n}}");
        let Wrapper { hints } = toml_error::parse(&wrapped).map_err(|error| {
            let in_file = |at: usize| comment.range.start + at.saturating_sub(OPENING.len()).min(text.len());
            let span = Span::new(&comment.source, in_file(error.range.start)..in_file(error.range.end));
            span.warning(format!("this comment does not describe a control: {}", error.message))
        })?;
        match hints.source {
            Some(_) => Err(comment.warning("a comment cannot give a source; put it in the project's `[uniforms]`")),
            None => Ok(Some(hints)),
        }
    }
}

/// Some keys are common words of prose too, so they count only before a value of their kind.
fn begins_with_hint(comment: &str) -> bool {
    let Some((key, value)) = comment.split_once('=') else { return false };
    let value = value.trim_start();
    match key.trim() {
        "keyframes" => true,
        "options" => value.starts_with(['[', '{']),
        "group" => value.starts_with(['"', '\'']),
        "log" | "direction" | "intensity" => value.starts_with("true") || value.starts_with("false"),
        key => nearest(key, ["value", "range", "color", "momentary"]).is_some(),
    }
}

fn value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    match UniformValue::deserialize(deserializer)? {
        UniformValue::Numbers(numbers) => Ok(Some(numbers.0)),
        _ => Err(D::Error::custom("`value` takes numbers and bools; a source or an expression goes under `source`")),
    }
}

fn write_value<S: Serializer>(value: &Option<Value>, serializer: S) -> Result<S::Ok, S::Error> {
    value.clone().map(Numbers).serialize(serializer)
}

fn range<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<[f64; 2]>, D::Error> {
    match Numbers::deserialize(deserializer)?.0[..] {
        [low, high] if low < high && (high - low).is_finite() => Ok(Some([low, high])),
        _ => Err(D::Error::custom("a range is two numbers, the lower first, as in [0, 1]")),
    }
}

fn color<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    let advice = "`color` is true or false; a struct's member goes by its quoted name, as in \"uLight.color\"";
    bool::deserialize(deserializer).map(Some).map_err(|_| D::Error::custom(advice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Source;
    use proptest::prelude::*;

    fn hints(comment: &str) -> Result<Option<Hints>, Diagnostic> {
        Hints::from_comment(&Span::new(&Source::new("f", format!("//{comment}")), 2..2 + comment.len()))
    }

    #[test]
    fn a_comment_is_hints_prose_or_a_slip() {
        let full =
            Hints { value: Some(vec![1.0, 0.5]), range: Some([0.0, 2.0]), color: Some(false), ..Hints::default() };
        assert_eq!(hints(" value = [1, 0.5], range = [0, 2], color = false # why"), Ok(Some(full.clone())));
        assert_eq!(hints("value = [1.f, .5], range = [0., 2.0], color = false // why"), Ok(Some(full)));
        assert_eq!(hints(" x = time, y = delta"), Ok(None));
        assert_eq!(hints(" how bright"), Ok(None));
        let slip = hints(" value = 1, rnage = [0, 2]").unwrap_err();
        assert!(slip.message.ends_with("unknown key `rnage`; did you mean `range`?"), "{slip}");
        assert_eq!(slip.location().unwrap(), "f:1:15");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_faulty_comment_is_reported_on_its_own_line(rest in "[\\[\\]{}=,é\"#a1. \u{a0}]{0,20}") {
            if let Err(warning) = hints(&format!("value ={rest}")) {
                prop_assert_eq!(warning.place.unwrap().line, 1);
            }
        }
    }
}
