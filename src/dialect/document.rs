//! Writes a project as a person would lay it out.

use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

/// A table with more entries than this, or with tables in it, gets a heading of its own.
const MOST_INLINE: usize = 3;

/// A null stands for a key that is left out.
pub fn write(project: &Value) -> String {
    let mut document = DocumentMut::new();
    for (key, value) in entries(project) {
        let item = match (key.as_str(), value) {
            ("pass", Value::Array(passes)) => Item::ArrayOfTables(passes.iter().map(table).collect::<ArrayOfTables>()),
            ("uniforms" | "midi", _) => {
                Item::Table(entries(value).filter_map(|(key, value)| Some((key, inline(value)?))).collect())
            }
            (_, Value::Object(_)) => {
                let mut named: Table =
                    entries(value).map(|(name, described)| (name, Item::Table(table(described)))).collect();
                named.set_implicit(true);
                Item::Table(named)
            }
            _ => inline(value).map_or(Item::None, Item::Value),
        };
        document.insert(key, item);
    }
    document.to_string()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let is_empty = |value: &Value| value.is_null() || value.as_object().is_some_and(|object| object.is_empty());
    value.as_object().into_iter().flatten().filter(move |(_, value)| !is_empty(value))
}

fn table(value: &Value) -> Table {
    let item = |value: &Value| {
        let is_large =
            entries(value).count() > MOST_INLINE || entries(value).filter(|(_, inner)| inner.is_object()).count() > 1;
        let own_heading =
            || Item::Table(entries(value).filter_map(|(key, value)| Some((key, inline(value)?))).collect());
        if is_large { own_heading() } else { inline(value).map_or(Item::None, Item::Value) }
    };
    entries(value).map(|(key, value)| (key, item(value))).collect()
}

fn inline(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match (number.as_i64(), number.as_f64()?) {
            (Some(whole), _) => whole.into(),
            // The digits that an f32 gains by being widened are noise.
            (_, real) if f64::from(real as f32) == real => (real as f32).to_string().parse().unwrap_or(real).into(),
            (_, real) => real.into(),
        },
        Value::String(text) => text.into(),
        Value::Array(list) => list.iter().filter_map(inline).collect(),
        Value::Object(_) => entries(value).filter_map(|(key, value)| Some((key, inline(value)?))).collect(),
    })
}
