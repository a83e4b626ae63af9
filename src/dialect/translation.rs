//! A project that is being made of another tool's file, with the files that it needs and that do not exist.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tables::{float_layout, key};
use crate::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::files::{self, Reader};
use crate::project::{
    Builtin, Key, Location, MeshKind, MeshTable, Numbers, PassTable, ProjectFile, Spanned, TargetTable, TextureSource,
    TextureTable, Topology, UniformValue, is_identifier,
};

/// A shader of ours, by its name in `dialect/shaders/`.
macro_rules! own_shader {
    ($translation:expr, $name:literal) => {
        $translation.add_code($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/dialect/shaders/", $name)))
    };
}
pub(super) use own_shader;

pub struct Translation {
    pub file: Arc<Source>,
    /// Its paths are relative to `file`.
    pub project: ProjectFile,
    /// Generated files, which are read as if they lay beside `file`.
    pub texts: Vec<Arc<Source>>,
    pub blobs: Vec<(PathBuf, Vec<u8>)>,
    pub notes: Vec<Diagnostic>,
    /// Lines that say who made it.
    pub credit: Vec<String>,
    /// The kind, the id and the path on Shadertoy of each of its stock images and videos, by the texture's name.
    pub site_images: HashMap<String, (&'static str, String, String)>,
    used: Vec<PathBuf>,
    pass_names: HashSet<String>,
}

impl Translation {
    pub(super) fn new(file: &Arc<Source>) -> Self {
        Self {
            file: file.clone(),
            project: ProjectFile::default(),
            texts: Vec::new(),
            blobs: Vec::new(),
            notes: Vec::new(),
            credit: Vec::new(),
            site_images: HashMap::new(),
            used: Vec::new(),
            pass_names: HashSet::new(),
        }
    }

    /// Whether it is no more than a pass of the file itself.
    pub fn is_plain(&self) -> bool {
        let [pass] = &self.project.pass[..] else { return false };
        let PassTable { name, fragment, .. } = pass.get_ref().clone();
        let plain = Location::Generated.with(PassTable { name, fragment, ..PassTable::default() });
        self.texts.is_empty() && self.project == ProjectFile { pass: vec![plain], ..ProjectFile::default() }
    }

    pub fn provide(&self, reader: &mut Reader) {
        self.texts.iter().for_each(|source| reader.provide(source.clone()));
        reader.blobs.provided.extend(self.blobs.iter().cloned());
    }

    pub(super) fn has_texture(&self, name: &str) -> bool {
        self.project.texture.contains_key(name)
    }

    pub(super) fn has_target(&self, name: &str) -> bool {
        self.project.target.contains_key(name)
    }

    /// Whether a texture or a target has this name.
    pub(super) fn has_picture(&self, name: &str) -> bool {
        self.has_texture(name) || self.has_target(name)
    }

    /// Whether this texture is the placeholder for an image or a video.
    pub(super) fn is_test_card(&self, name: &str) -> bool {
        self.project.texture.get(name).is_some_and(|texture| texture.source == key(TextureSource::TestCard))
    }

    pub(super) fn set_uniform(&mut self, name: impl Into<Spanned<String>>, value: impl Into<UniformValue>) {
        self.project.uniforms.insert(name.into(), value.into());
    }

    pub(super) fn set_texture(&mut self, name: impl Into<Spanned<String>>, texture: TextureTable) {
        self.project.texture.insert(name.into(), texture);
    }

    pub(super) fn set_target(&mut self, name: impl Into<Spanned<String>>, target: TargetTable) {
        self.project.target.insert(name.into(), target);
    }

    /// Makes a target keep its pixels from frame to frame, if there is one of this name.
    pub(super) fn keep_target(&mut self, name: &str) {
        if let Some(target) = self.project.target.get_mut(name) {
            target.keep = Some(true);
        }
    }

    /// Its name is numbered if it is taken.
    pub(super) fn add_pass(&mut self, mut pass: PassTable) {
        let name = pass.name.get_or_insert_with(|| "pass".into());
        let stem = name.to_string();
        let mut number = 1;
        while !self.pass_names.insert(name.to_string()) {
            number += 1;
            *name.get_mut() = format!("{stem}-{number}");
        }
        let location = name.location();
        self.project.pass.push(location.with(pass));
    }

    /// Adds a pass that puts a target on the screen.
    pub(super) fn show(&mut self, target: &str) {
        let fragment = own_shader!(self, "show.frag");
        self.add_pass(PassTable::new("show", fragment).with_uniform("uShown", target));
    }

    /// Adds a mesh of the screen's four corners, for a user's vertex stage, and returns the `draw` key for it.
    pub(super) fn canvas(&mut self) -> Key<Vec<Spanned<String>>> {
        let corner = |[u, v]: [i32; 2]| {
            Location::Generated.with(Numbers::from([2 * u - 1, 2 * v - 1, u, v, 0, 0, 1, 1, 1, 1, 1]))
        };
        let mesh = MeshTable {
            kind: key(MeshKind::Vertices),
            topology: key(Topology::TriangleStrip),
            layout: float_layout(&[("aPosition", 2), ("aUv", 2), ("aNormal", 3), ("aColor", 4)]),
            data: key([[0, 0], [1, 0], [0, 1], [1, 1]].map(corner)),
            ..MeshTable::default()
        };
        self.project.mesh.insert("canvas".into(), mesh);
        key([Spanned::from("canvas")])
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
        let named = match path.strip_prefix(files::folder_of(&self.file.path)) {
            Ok(relative) if path.is_absolute() == self.file.path.is_absolute() => relative.into(),
            _ => std::path::absolute(path).unwrap_or(path.into()),
        };
        named.to_string_lossy().into_owned()
    }

    /// A texture of such a file. `location` is what asks for it.
    pub(super) fn file_texture(&mut self, location: &Location, path: &Path) -> TextureTable {
        TextureTable::of_file(location.with(self.use_file(path)))
    }

    pub(super) fn mention_unused(&mut self, others: &[PathBuf]) {
        for path in others.iter().map(|path| files::split_name(path).1).filter(|path| !self.used.contains(path)) {
            self.notes.push(Diagnostic::new(Severity::Warning, "nothing in the shader takes this file").in_file(&path));
        }
    }

    pub(super) fn has_used(&self, path: &Path) -> bool {
        self.used.iter().any(|used| used == path)
    }

    /// The `#include` line for a file of the user's.
    pub(super) fn include_line(&self, name: &str) -> Result<String, Diagnostic> {
        if name.contains(['"', '\n']) {
            let cause = "this file's name has a quotation mark or a line break; rename it";
            return Err(self.error(&Location::Generated, cause));
        }
        Ok(format!("#include \"{name}\"\n"))
    }

    pub(super) fn span(&self, location: &Location) -> Span {
        match location {
            Location::Imported(span) => span.clone(),
            Location::Own(_) | Location::Generated => Span::new(&self.file, 0..0),
        }
    }

    pub(super) fn error(&self, location: &Location, message: impl Display) -> Diagnostic {
        self.span(location).error(message)
    }

    pub(super) fn note(&mut self, location: &Location, message: impl Display) {
        self.notes.push(self.span(location).note(message));
    }

    /// Names a part of the file that is not honoured.
    pub(super) fn warn(&mut self, location: &Location, message: impl Display) {
        self.notes.push(self.span(location).warning(message));
    }

    /// Refuses a name that could not be written into code.
    pub(super) fn check_identifier(&self, name: &Spanned<String>) -> Result<(), Diagnostic> {
        if !is_identifier(name.as_str()) {
            return Err(self.error(&name.location(), format!("`{name}` cannot be a name in GLSL")));
        }
        Ok(())
    }

    /// The name for a sampler's texture or target. It differs only if a built-in source has the sampler's.
    pub(super) fn resource_for(&mut self, sampler: &Spanned<String>) -> Spanned<String> {
        if !Builtin::reserves(sampler.as_str()) {
            return sampler.clone();
        }
        let resource = format!("{sampler}_");
        self.set_uniform(sampler.clone(), resource.as_str());
        sampler.location().with(resource)
    }
}
