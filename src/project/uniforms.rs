//! What a project, a comment or `--set` says about a uniform.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Animated, Ease, Keyframes, OptionList, Origin, Spanned, toml_error};
use crate::diagnostic::{Diagnostic, Span, nearest};

/// Components in GLSL's order, matrices by column. An `f64` holds any bool, int, uint or float exactly.
pub type Value = Vec<f64>;

/// Where a control's value is saved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub table: Table,
    pub name: String,
}

/// A table of the project file, with the name of its owner.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Table {
    Uniforms,
    PassUniforms(String),
    MeshUniforms(String),
    Mesh(String),
    Camera(String),
    Midi,
    /// A pass's macros.
    Defines(String),
    /// The `#define` and `const` numbers of a shader's file. The project has them only in snapshots.
    Constants(String),
    /// Each of its entries is a whole snapshot.
    Snapshots,
}

impl Table {
    pub fn holds_uniforms(&self) -> bool {
        !matches!(
            self,
            Self::Mesh(_) | Self::Camera(_) | Self::Midi | Self::Defines(_) | Self::Constants(_) | Self::Snapshots
        )
    }
}

impl Slot {
    /// Its name in snapshots and recordings. A constant's is `FILE#NAME`, since several files may define one name.
    pub fn stored_name(&self) -> String {
        match &self.table {
            Table::Constants(file) => format!("{file}#{}", self.name),
            _ => self.to_string(),
        }
    }

    pub fn is_name_of_constant(stored_name: &str) -> bool {
        stored_name.rsplit_once('#').is_some_and(|(_, name)| super::is_identifier(name))
    }
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.table {
            Table::Uniforms | Table::Constants(_) => f.write_str(&self.name),
            Table::Snapshots => write!(f, "snapshot.{}", self.name),
            Table::Midi => write!(f, "midi.{}", self.name),
            Table::PassUniforms(owner) | Table::MeshUniforms(owner) | Table::Defines(owner) => {
                write!(f, "{owner}:{}", self.name)
            }
            Table::Mesh(owner) | Table::Camera(owner) => write!(f, "{owner}.{}", self.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// The name of a source or a resource, or else an expression. A list of expressions is one text, in brackets.
    Name(String),
    Control(Hints),
}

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

#[derive(Clone, Debug)]
pub struct Entry {
    pub setting: Setting,
    /// `None` for one from the command line.
    pub span: Option<Span>,
}

impl Entry {
    pub fn error(&self, message: String) -> Diagnostic {
        match &self.span {
            Some(span) => span.error(message),
            None => Diagnostic::error(format!("--set: {message}")),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Uniforms(pub BTreeMap<String, Entry>);

pub type UniformsTable = BTreeMap<Spanned<String>, UniformValue>;

/// A [`Setting`] in the form in which it is written. The form decides how a user's entry is laid over an imported one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum UniformValue {
    Name(String),
    Numbers(Numbers),
    Hints(Hints),
}

impl UniformValue {
    /// The source or the resource that it names.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Hints(hints) => hints.source.as_deref(),
            Self::Numbers(_) => None,
        }
    }

    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Name(_) => None,
            Self::Numbers(numbers) => Some(&numbers.0),
            Self::Hints(hints) => hints.value.as_deref(),
        }
    }
}

impl From<UniformValue> for Setting {
    fn from(value: UniformValue) -> Self {
        match value {
            UniformValue::Name(name) | UniformValue::Hints(Hints { source: Some(name), .. }) => Self::Name(name),
            UniformValue::Numbers(numbers) => numbers.0.into(),
            UniformValue::Hints(hints) => Self::Control(hints),
        }
    }
}

impl Uniforms {
    pub(super) fn of_table(table: &UniformsTable, origin: &Origin) -> Self {
        let entry = |(name, setting): (&Spanned<String>, &UniformValue)| {
            (name.get_ref().clone(), Entry { setting: setting.clone().into(), span: Some(origin.span(name)) })
        };
        Self(table.iter().map(entry).collect())
    }

    /// Keys of a mesh or a camera, which are tuned and saved as uniforms are.
    pub(super) fn of_keys<const N: usize>(keys: [(&str, &Option<Spanned<Animated>>); N]) -> Self {
        let entry = |(name, value): (&str, &Option<Spanned<Animated>>)| {
            Some((name.to_owned(), Entry { setting: value.as_ref()?.get_ref().clone().into(), span: None }))
        };
        Self(keys.into_iter().filter_map(entry).collect())
    }

    /// The entries that speak of `name`: its own, then its array's, which comes with the element's index.
    pub fn about(&self, name: &str) -> impl Iterator<Item = (&Entry, Option<usize>)> {
        let array = split_element(name).and_then(|(array, index)| Some((self.0.get(array)?, Some(index))));
        self.0.get(name).map(|entry| (entry, None)).into_iter().chain(array)
    }

    /// What is written here for `name`, which has so many components, short of hints.
    pub fn written(&self, name: &str, components: usize) -> Option<Setting> {
        self.about(name).find_map(|(entry, index)| match (&entry.setting, index) {
            (Setting::Name(_), _) => Some(entry.setting.clone()),
            (Setting::Control(hints), _) if hints.keyframes.is_some() => {
                hints.track().map(|track| Animated::Keyed(track).into())
            }
            (Setting::Control(hints), None) => hints.value.clone().map(Setting::from),
            (Setting::Control(hints), Some(index)) => {
                Some(hints.value.as_ref()?.chunks(components).nth(index)?.to_vec().into())
            }
        })
    }
}

/// `("weights", 2)` for `weights[2]`.
pub fn split_element(name: &str) -> Option<(&str, usize)> {
    let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

impl From<Value> for Setting {
    fn from(value: Value) -> Self {
        Self::Control(Hints { value: Some(value), ..Hints::default() })
    }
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

/// Numbers and bools, alone or in lists of any depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers(pub Value);

/// Converts without the noise digits of a cast, so that 0.1 stays 0.1.
pub fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = |&number: &f64| {
            let is_integer = number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX);
            if is_integer { toml::Value::Integer(number as i64) } else { toml::Value::Float(number) }
        };
        match &self.0[..] {
            [number] => written(number).serialize(serializer),
            numbers => serializer.collect_seq(numbers.iter().map(written)),
        }
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Setting::from(deserializer.deserialize_any(UniformVisitor { takes_expressions: false })?) {
            Setting::Control(Hints {
                value: Some(value),
                source: None,
                range: None,
                color: None,
                momentary: None,
                options: None,
                group: None,
                log: None,
                direction: None,
                intensity: None,
                keyframes: None,
                ease: None,
                looped: None,
            }) => Ok(Self(value)),
            _ => Err(D::Error::custom("expected a number, a bool or a list of them")),
        }
    }
}

impl<'de> Deserialize<'de> for UniformValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UniformVisitor { takes_expressions: true })
    }
}

/// An untagged enum would lose the places of errors.
struct UniformVisitor {
    takes_expressions: bool,
}

impl<'de> Visitor<'de> for UniformVisitor {
    type Value = UniformValue;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if self.takes_expressions {
            "a value, a source's name, an expression, or a table such as { value = 0.5, range = [0, 1] }"
        } else {
            "a number, a bool or a list of them"
        })
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<UniformValue, E> {
        self.visit_f64(flag.into())
    }

    fn visit_i64<E: Error>(self, whole: i64) -> Result<UniformValue, E> {
        self.visit_f64(whole as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<UniformValue, E> {
        if number.is_nan() {
            Err(E::custom("`nan` is not a value"))
        } else {
            Ok(UniformValue::Numbers(Numbers(vec![number])))
        }
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<UniformValue, E> {
        Ok(UniformValue::Name(name.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<UniformValue, A::Error> {
        let mut value = Value::new();
        if !self.takes_expressions {
            while let Some(Numbers(item)) = list.next_element()? {
                value.extend(item);
            }
            return Ok(UniformValue::Numbers(Numbers(value)));
        }
        // The items up to the last expression so far. `value` has the numbers after it.
        let mut texts = Vec::new();
        while let Some(item) = list.next_element()? {
            match item {
                UniformValue::Name(text) => {
                    texts.extend(value.drain(..).map(|number| number.to_string()).chain([text]))
                }
                UniformValue::Numbers(numbers) => value.extend(numbers.0),
                UniformValue::Hints(_) => return Err(A::Error::custom("expected a number, a bool or an expression")),
            }
        }
        if texts.is_empty() {
            return Ok(UniformValue::Numbers(Numbers(value)));
        }
        texts.extend(value.iter().map(f64::to_string));
        Ok(UniformValue::Name(format!("[{}]", texts.join(", "))))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<UniformValue, A::Error> {
        Hints::deserialize(MapAccessDeserializer::new(table)).map(UniformValue::Hints)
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

/// One `--set [PASS:]NAME=VALUE`, or a uniform of a picture test.
#[derive(Clone, Debug)]
pub struct Override {
    pub slot: Slot,
    pub setting: Setting,
    /// `None` for one from the command line.
    pub span: Option<Span>,
    /// Whether it was chosen in the panel. It then ranks as it will once it is saved in its slot.
    pub is_chosen: bool,
}

impl Override {
    /// `name` may begin with a pass's and a colon.
    pub fn new(name: &str, setting: Setting, span: Option<Span>) -> Self {
        let (table, name) = name
            .rsplit_once(':')
            .map_or((Table::Uniforms, name), |(pass, name)| (Table::PassUniforms(pass.to_owned()), name));
        Self { slot: Slot { table, name: name.trim().to_owned() }, setting, span, is_chosen: false }
    }

    pub fn entry(&self) -> Entry {
        Entry { setting: self.setting.clone(), span: self.span.clone() }
    }
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in uGain=0.5 or uTint=1,0.5,0")?;
        Ok(Self::new(name, value.parse()?, None))
    }
}

/// As it is typed on the command line or in the panel: numbers, or else a source or an expression.
impl FromStr for Setting {
    type Err = String;

    fn from_str(value: &str) -> Result<Self, String> {
        let number = |item: &str| match item.trim_matches(['[', ']', ' ']) {
            "true" => Ok(1.0),
            "false" => Ok(0.0),
            item => item
                .parse()
                .ok()
                .filter(|number: &f64| !number.is_nan())
                .ok_or(format!("`{item}` is not a number or a bool")),
        };
        let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let is_expression = value.contains(['(', '*', '/', '+', '-', '^', '%'])
            || value.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_name);
        match value.split(',').map(number).collect::<Result<Value, _>>() {
            Ok(value) => Ok(value.into()),
            // A list may be written as in a project, with quotation marks.
            Err(_) if is_expression => Ok(Self::Name(value.trim().replace('"', ""))),
            Err(message) => Err(message),
        }
    }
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

    #[test]
    fn overrides_take_passes_lists_bools_and_sources() {
        let parsed = |text: &str| text.parse::<Override>().map(|set| (set.slot.table, set.slot.name, set.setting));
        assert_eq!(
            parsed("blur:uR=.5, -2,true"),
            Ok((Table::PassUniforms("blur".into()), "uR".into(), vec![0.5, -2.0, 1.0].into()))
        );
        assert_eq!(parsed("uT=time"), Ok((Table::Uniforms, "uT".into(), Setting::Name("time".into()))));
        assert!(parsed("uT").is_err() && parsed("uT=1,,2").is_err());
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
