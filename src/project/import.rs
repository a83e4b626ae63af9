//! A project that is made of another tool's file, and the user's own keys laid over it.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::pass::Names;
use super::{Origin, Spanned, toml_error};
use crate::diagnostic::{Diagnostic, Source, Span};

/// What a dialect made of a file.
#[derive(Debug)]
pub struct Imported {
    pub file: Arc<Source>,
    /// A project. Its paths are relative to `file`.
    pub text: String,
}

/// The keys that must be known before anything is imported.
#[derive(Default, Deserialize)]
pub struct Import {
    /// A file, and the others that go with it.
    pub import: Option<Spanned<Names>>,
    /// Which one, of a file that holds several.
    pub shader: Option<String>,
    #[serde(default)]
    pub include: Vec<Spanned<String>>,
}

impl Import {
    /// A fault is left to be found when the whole file is read.
    pub fn of(source: &Source) -> Self {
        source.text.contains("import").then(|| toml_error::parse(&source.text).ok()).flatten().unwrap_or_default()
    }
}

impl Imported {
    /// What the file itself says of each uniform.
    pub fn uniforms(&self) -> toml::Table {
        let project = self.text.parse::<toml::Table>().unwrap_or_default();
        project.get("uniforms").and_then(toml::Value::as_table).cloned().unwrap_or_default()
    }

    /// Where the file has what this part of the project was made from, as far as the same words can be found.
    pub(super) fn place(&self, range: Range<usize>) -> Span {
        let words = self.text.get(range).unwrap_or_default().trim_matches(['"', '\'']);
        let last_step = words.rsplit(['/', '\\']).next().unwrap_or(words);
        let found = [words, last_step]
            .into_iter()
            .filter(|words| words.len() > 2)
            .find_map(|words| self.file.text.find(words).map(|at| at..at + words.len()));
        Span::new(&self.file, found.unwrap_or(0..0))
    }
}

impl Origin {
    /// The user's keys over the imported ones, whose places follow the end of the user's text.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let fault = |error| {
            let toml_error::TomlError { range, message } = toml_error::TomlError::of(error, &self.own.text);
            self.error(&Spanned::new(range, ()), message)
        };
        let mut table = DeTable::parse(&self.own.text).map_err(fault)?;
        let padded = self.imported.as_ref().map(|imported| " ".repeat(self.own.text.len() + 1) + &imported.text);
        if let Some(padded) = &padded {
            let own = std::mem::replace(&mut table, DeTable::parse(padded).map_err(fault)?).into_inner();
            let own =
                own.into_iter().filter(|(key, _)| !matches!(key.get_ref().as_ref(), "import" | "shader")).collect();
            merge(table.get_mut(), own, false);
        }
        T::deserialize(toml::de::Deserializer::from(table)).map_err(fault)
    }
}

/// With `whole`, each entry replaces the one of its name rather than adds to it.
fn merge<'a>(base: &mut DeTable<'a>, over: DeTable<'a>, whole: bool) {
    for (key, value) in over {
        let (place, name) = (value.span(), key.get_ref().to_string());
        let merged = match (base.remove(&key).map(toml::Spanned::into_inner), value.into_inner()) {
            // The shaders still expect the same rows, whatever the sound.
            (Some(DeValue::Table(under)), DeValue::Table(over)) if whole => {
                DeValue::Table(under.into_iter().filter(|(key, _)| key.get_ref() == "spectrum").chain(over).collect())
            }
            (_, value) if whole => value,
            (Some(DeValue::Table(mut under)), DeValue::Table(over)) => {
                merge(&mut under, over, name == "texture" || name == "buffer");
                DeValue::Table(under)
            }
            // A value keeps the range that it was imported with.
            (Some(DeValue::Table(mut hints)), value) if !value.is_str() => {
                hints.insert(
                    toml::Spanned::new(place.clone(), "value".into()),
                    toml::Spanned::new(place.clone(), value),
                );
                DeValue::Table(hints)
            }
            (Some(DeValue::Array(under)), DeValue::Array(over)) if name == "pass" => {
                DeValue::Array(merge_passes(under, over))
            }
            (Some(DeValue::Array(under)), DeValue::Array(over)) if name == "include" => {
                DeValue::Array(over.into_iter().chain(under).collect())
            }
            (_, value) => value,
        };
        base.insert(key, toml::Spanned::new(place, merged));
    }
}

/// A pass adds to the imported one of its name, or else comes after them.
fn merge_passes<'a>(mut all: toml::de::DeArray<'a>, own: toml::de::DeArray<'a>) -> toml::de::DeArray<'a> {
    let name = |pass: &toml::Spanned<DeValue>| {
        pass.get_ref().get("name").and_then(|name| name.get_ref().as_str()).map(str::to_owned)
    };
    for pass in own {
        let namesake = all.iter_mut().find(|other| name(&pass).is_some() && name(other) == name(&pass));
        match (namesake.map(toml::Spanned::get_mut), pass.get_ref()) {
            (Some(DeValue::Table(under)), DeValue::Table(over)) => merge(under, over.clone(), false),
            _ => all.push(pass),
        }
    }
    all
}
