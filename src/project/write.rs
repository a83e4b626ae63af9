//! Writes a whole project file, laid out as a person would.

use toml::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::ProjectFile;

/// A table with more entries than this, or with several tables in it, gets a heading of its own.
const MOST_INLINE: usize = 3;

impl ProjectFile {
    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        let mut document = DocumentMut::new();
        for (key, value) in &toml::Table::try_from(self)? {
            let item = match (key.as_str(), value) {
                ("pass" | "test", Value::Array(list)) => {
                    Item::ArrayOfTables(list.iter().map(table).collect::<ArrayOfTables>())
                }
                ("uniforms" | "midi", _) => Item::Table(one_entry_a_line(value)),
                (_, Value::Table(_)) => {
                    let mut named: Table =
                        entries(value).map(|(name, described)| (name, Item::Table(table(described)))).collect();
                    named.set_implicit(true);
                    Item::Table(named)
                }
                _ => Item::Value(inline(value)),
            };
            document.insert(key, item);
        }
        Ok(document.to_string())
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_table().into_iter().flatten()
}

fn one_entry_a_line(value: &Value) -> Table {
    entries(value).map(|(key, value)| (key, inline(value))).collect()
}

fn table(value: &Value) -> Table {
    let item = |value: &Value| {
        let is_large =
            entries(value).count() > MOST_INLINE || entries(value).filter(|(_, inner)| inner.is_table()).count() > 1;
        if is_large { Item::Table(one_entry_a_line(value)) } else { Item::Value(inline(value)) }
    };
    entries(value).map(|(key, value)| (key, item(value))).collect()
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::Integer(integer) => (*integer).into(),
        Value::Float(float) if f64::from(*float as f32) == *float => super::widen(*float as f32).into(),
        Value::Float(float) => (*float).into(),
        Value::Datetime(time) => (*time).into(),
        Value::String(text) => text.into(),
        Value::Array(list) => list.iter().map(inline).collect(),
        Value::Table(table) => table.iter().map(|(key, value)| (key, inline(value))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::Source;
    use crate::project::Origin;
    use crate::project::preset::PRESETS;

    #[test]
    fn a_written_project_reads_back_the_same() {
        let tables = |text: &str| Origin::of(Source::new("a.toml", text)).tables().unwrap();
        let presets = PRESETS.iter().map(|preset| String::from_utf8(preset.files().swap_remove(0).1).unwrap());
        let rare = "[target.empty]\n[[pass]]\ndraw = []\nstencil = {}\nuniforms.k.keyframes = [[0, 1], [2, 0.5]]";
        for text in presets.chain([rare.to_owned()]) {
            let original = tables(&text);
            assert_eq!(tables(&original.to_toml().unwrap()), original);
        }
    }
}
