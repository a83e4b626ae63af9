//! Finds the pictures and sounds that a file asks for, or chooses placeholders.

use std::path::{Path, PathBuf};

use super::{Input, Translation, extension};
use crate::asset;
use crate::diagnostic::Diagnostic;
use crate::files::{self, Reader, split_name};
use crate::project::{Location, Origin, Spanned, TextureSource, TextureTable};

const FOLDER_VARIABLE: &str = "SHADERPAD_MEDIA";
const MODEL_EXTENSIONS: [&str; 6] = ["obj", "ply", "stl", "gltf", "glb", "fbx"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Vertex,
    Model,
    Sound,
    Image,
}

fn role(path: &Path) -> Role {
    match &*extension(path) {
        "vert" | "vs" | "vsh" => Role::Vertex,
        _ if is_model(path) => Role::Model,
        _ if asset::MediaKind::of_file(path) == asset::MediaKind::Sound => Role::Sound,
        _ => Role::Image,
    }
}

/// One of the files that a project's `import` lists after the first.
pub fn beside(origin: &Origin, given: &Spanned<String>) -> Result<PathBuf, Diagnostic> {
    let (name, path) = split_name(given.get_ref().as_ref());
    let path = origin.path(&given.location().with(path.to_string_lossy().into_owned()))?;
    Ok(name.map_or(path.clone(), |name| format!("{name}={}", path.display()).into()))
}

impl Input<'_> {
    /// The files given with it that have one of these roles, and name no sampler.
    pub fn given(&self, roles: &[Role]) -> Vec<PathBuf> {
        let unnamed = self.others.iter().map(|given| split_name(given)).filter(|(name, _)| name.is_none());
        unnamed.map(|(_, path)| path).filter(|path| roles.contains(&role(path))).collect()
    }

    /// Whether a texture can be made of this: it is a file, or the pattern of numbered ones.
    pub fn has_media(&mut self, path: &Path) -> bool {
        asset::exists(path, &mut self.reader.blobs)
    }

    pub fn given_for(&self, sampler: &str) -> Option<PathBuf> {
        self.others.iter().map(|given| split_name(given)).find(|(name, _)| *name == Some(sampler)).map(|(_, path)| path)
    }
}

/// Where the user keeps stock media for all shaders.
pub fn user_media_folders() -> impl Iterator<Item = PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let data = variable("XDG_DATA_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    variable(FOLDER_VARIABLE).into_iter().chain(data.map(|data| data.join("shaderpad/media")))
}

fn folders(file: &Path) -> Vec<PathBuf> {
    std::iter::once(files::folder_of(file).join("media")).chain(user_media_folders()).collect()
}

impl Translation {
    /// How the project names the user's copy of a stock file, which has one of these names.
    pub(super) fn stock(&mut self, names: &[String], reader: &mut Reader) -> Option<String> {
        let folders = folders(&self.file.path);
        let names = names.iter().filter_map(|name| Path::new(name).file_name());
        let found = names
            .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
            .find_map(|path| reader.blobs.locate(&path).ok())?;
        Some(self.use_file(&found))
    }

    /// A built-in texture in place of `what`, which the file asks for at `location`. A note says so, and gives the `cure`.
    pub(super) fn placeholder(
        &mut self,
        location: &Location,
        what: &str,
        source: TextureSource,
        cure: &str,
    ) -> TextureTable {
        let kind = match source {
            TextureSource::Beat => "a built-in beat",
            TextureSource::TestCard => "a test card",
            TextureSource::Black => "black",
            TextureSource::Font => "a built-in font",
            TextureSource::Bayer => "a Bayer matrix",
            TextureSource::Sky => "a generated sky",
            TextureSource::Stone | TextureSource::Checker => "a generated picture",
            _ => "noise",
        };
        self.note(location, format!("{kind} is used as a placeholder for {what}; {cure}"));
        TextureTable::of_source(location, source)
    }

    /// The given sound, else the built-in one.
    pub(super) fn sound(&mut self, input: &Input, location: &Location) -> TextureTable {
        match input.given(&[Role::Sound]).first() {
            Some(path) => self.file_texture(location, path),
            None => self.placeholder(location, "the sound", TextureSource::Beat, "name an audio file after the shader"),
        }
    }
}

pub fn is_model(path: &Path) -> bool {
    MODEL_EXTENSIONS.contains(&&*extension(path))
}

pub fn is_sound(path: &Path) -> bool {
    role(path) == Role::Sound
}

pub fn cure(name: &str) -> String {
    format!("put `{name}` in a `media` folder beside this file, or in the one that {FOLDER_VARIABLE} names")
}
