//! A project that is being made of another tool's file, with the files that it needs and that do not exist.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::files::{self, Reader};

/// A shader of ours, by its name in `shaders/dialects/`.
macro_rules! own_shader {
    ($translation:expr, $name:literal) => {
        $translation.add_code($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/dialects/", $name)))
    };
}
pub(super) use own_shader;

pub struct Translation {
    pub file: Arc<Source>,
    /// In the keys of a project file. Paths are relative to `file`.
    pub project: Value,
    /// They lie, as it were, beside `file`.
    pub texts: Vec<Arc<Source>>,
    pub blobs: Vec<(PathBuf, Vec<u8>)>,
    pub notes: Vec<Diagnostic>,
    /// Lines that say who made it.
    pub credit: Vec<String>,
    used: Vec<PathBuf>,
}

impl Translation {
    pub(super) fn new(file: &Arc<Source>) -> Self {
        let project =
            json!({ "uniforms": {}, "camera": {}, "texture": {}, "target": {}, "buffer": {}, "mesh": {}, "pass": [] });
        let (texts, blobs, notes, credit, used) = Default::default();
        Self { file: file.clone(), project, texts, blobs, notes, credit, used }
    }

    /// Whether it is no more than a pass of the file itself.
    pub fn is_plain(&self) -> bool {
        let keys = |value: &Value| {
            value
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null() && **value != json!({}))
                .count()
        };
        keys(&self.project) == 1
            && self.texts.is_empty()
            && self.project["pass"][1].is_null()
            && keys(&self.project["pass"][0]) == 2
    }

    pub fn provide(&self, reader: &mut Reader) {
        self.texts.iter().for_each(|source| reader.provide(source.clone()));
        reader.blobs.provided.extend(self.blobs.iter().cloned());
    }

    pub(super) fn has(&self, section: &str, name: &str) -> bool {
        self.project[section].get(name).is_some()
    }

    /// Whether a texture or a target has this name.
    pub(super) fn has_picture(&self, name: &str) -> bool {
        self.has("texture", name) || self.has("target", name)
    }

    pub(super) fn set(&mut self, section: &str, name: &str, value: Value) {
        self.project[section][name] = value;
    }

    /// Its name is numbered if it is taken.
    pub(super) fn add_pass(&mut self, mut pass: Value) {
        let Some(passes) = self.project["pass"].as_array_mut() else { return };
        let stem = pass["name"].as_str().unwrap_or("pass").to_owned();
        let mut names = std::iter::once(stem.clone())
            .chain((passes.len().min(2)..).map(|number| format!("{stem}-{}", number.max(2))));
        pass["name"] = names.find(|name| passes.iter().all(|other| other["name"] != **name)).into();
        passes.push(pass);
    }

    /// A pass that puts a target on the screen.
    pub(super) fn show(&mut self, target: &str) {
        let fragment = own_shader!(self, "show.frag");
        self.add_pass(json!({ "name": "show", "fragment": fragment, "uniforms": { "uShown": target } }));
    }

    /// What to draw where a user's vertex stage counts on the screen's four corners.
    pub(super) fn canvas(&mut self) -> Value {
        let attributes = [("aPosition", 2), ("aUv", 2), ("aNormal", 3), ("aColor", 4)];
        let layout = attributes.map(|(name, count)| json!({ "name": name, "count": count }));
        let data = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[u, v]| [2 * u - 1, 2 * v - 1, u, v, 0, 0, 1, 1, 1, 1, 1]);
        self.set(
            "mesh",
            "canvas",
            json!({ "kind": "vertices", "topology": "triangle_strip", "layout": layout, "data": data }),
        );
        json!(["canvas"])
    }

    pub(super) fn beside(&self, name: &str) -> PathBuf {
        files::folder_of(&self.file.path).join(name)
    }

    /// `name`, or a name like it if a file of the user's has that.
    pub(super) fn free_name(&self, name: &str) -> String {
        let mut names = (0..).map(|count| format!("{}{name}", "_".repeat(count)));
        names.find(|name| self.beside(name).symlink_metadata().is_err()).unwrap_or_default()
    }

    /// Code of ours. Returns the name by which the project can ask for it.
    pub(super) fn add_code(&mut self, name: &str, text: &str) -> String {
        let name = self.free_name(name);
        if !self.texts.iter().any(|known| known.path.ends_with(&name)) {
            self.texts.push(Source::added_to(&self.file, &name, text));
        }
        name
    }

    pub(super) fn add_bytes(&mut self, name: &str, bytes: Vec<u8>) -> String {
        let name = self.free_name(name);
        self.blobs.push((self.beside(&name), bytes));
        name
    }

    /// How the project names one of the files that were given with this one.
    pub(super) fn use_file(&mut self, path: &Path) -> String {
        self.used.push(path.to_owned());
        let near = path
            .strip_prefix(files::folder_of(&self.file.path))
            .ok()
            .filter(|_| path.is_absolute() == self.file.path.is_absolute());
        near.map_or_else(|| std::path::absolute(path).unwrap_or(path.into()), Into::into).to_string_lossy().into_owned()
    }

    pub(super) fn mention_unused(&mut self, others: &[PathBuf]) {
        for path in others.iter().map(|path| files::split_name(path).1).filter(|path| !self.used.contains(path)) {
            self.notes.push(Diagnostic::new(Severity::Warning, "nothing in the shader takes this file").in_file(&path));
        }
    }

    pub(super) fn has_used(&self, path: &Path) -> bool {
        self.used.iter().any(|used| used == path)
    }

    /// Where the file first has these words, else its start.
    pub(super) fn place(&self, words: &str) -> Span {
        Span::new(&self.file, self.file.text.find(words).map_or(0..0, |at| at..at + words.len()))
    }

    /// Says what stands in for something that is missing.
    pub(super) fn note(&mut self, words: &str, message: impl Display) {
        self.notes.push(self.place(words).note(message));
    }

    /// Names a part of the file that is not honoured.
    pub(super) fn warn(&mut self, words: &str, message: impl Display) {
        self.notes.push(self.place(words).warning(message));
    }
}
