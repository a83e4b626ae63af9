//! Short ways for dialects to fill in a project's tables.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::project::{
    AttributeSpec, Hints, Key, Location, Names, Numbers, PassTable, Spanned, StageKind, TargetTable, TextureSource,
    TextureTable, UniformValue, widen,
};

/// A pass's macros.
pub type Defines = BTreeMap<Spanned<String>, toml::Value>;

/// A value that we made up. [`Location::key`] is for one that comes from the file.
pub fn key<T>(value: impl Into<T>) -> Key<T> {
    Location::Generated.key(value)
}

impl Location {
    pub(super) fn key<T>(&self, value: impl Into<T>) -> Key<T> {
        Some(self.with(value.into()))
    }
}

pub fn defines<const N: usize>(macros: [(&str, toml::Value); N]) -> Defines {
    macros.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Attributes of floats, each given by its name and its number of components.
pub fn float_layout(attributes: &[(&str, usize)]) -> Key<Vec<Spanned<AttributeSpec>>> {
    let attribute = |&(name, count): &(&str, usize)| {
        Location::Generated.with(AttributeSpec { name: name.into(), count: Some(count), ..AttributeSpec::default() })
    };
    key(attributes.iter().map(attribute).collect::<Vec<_>>())
}

impl PassTable {
    /// A full-screen pass. Errors about the whole pass are shown at its name.
    pub(super) fn new(name: impl Into<Spanned<String>>, fragment: impl Into<Spanned<String>>) -> Self {
        Self { name: Some(name.into()), fragment: Some(fragment.into()), ..Self::default() }
    }

    /// A pass that draws nothing, and so only clears.
    pub(super) fn clearing(name: impl Into<Spanned<String>>, color: impl Into<Numbers>) -> Self {
        Self { name: Some(name.into()), draw: key(Vec::new()), clear: key(color), ..Self::default() }
    }

    pub(super) fn with_target(self, target: impl Into<Names>) -> Self {
        Self { target: key(target), ..self }
    }

    pub(super) fn with_uniform(mut self, name: &str, value: impl Into<UniformValue>) -> Self {
        self.uniforms.insert(name.into(), value.into());
        self
    }

    pub(super) fn with_define(mut self, name: &str, value: impl Into<toml::Value>) -> Self {
        self.defines.insert(name.into(), value.into());
        self
    }

    pub(super) fn stage_mut(&mut self, kind: StageKind) -> &mut Key<String> {
        match kind {
            StageKind::Vertex => &mut self.vertex,
            StageKind::TessControl => &mut self.tess_control,
            StageKind::TessEval => &mut self.tess_eval,
            StageKind::Geometry => &mut self.geometry,
            StageKind::Fragment => &mut self.fragment,
            StageKind::Compute => &mut self.compute,
        }
    }
}

impl TextureTable {
    pub(super) fn of_file(path: Spanned<String>) -> Self {
        Self { file: Some(path), ..Self::default() }
    }

    pub(super) fn of_files(location: &Location, paths: Vec<Spanned<String>>) -> Self {
        Self { files: location.key(paths), ..Self::default() }
    }

    pub(super) fn of_source(location: &Location, source: TextureSource) -> Self {
        Self { source: location.key(source), ..Self::default() }
    }
}

impl TargetTable {
    pub(super) fn of_format(format: &str) -> Self {
        Self { format: key(format), ..Self::default() }
    }
}

impl From<&str> for Names {
    fn from(name: &str) -> Self {
        Self(vec![name.into()])
    }
}

impl From<f32> for Numbers {
    fn from(number: f32) -> Self {
        Self(vec![widen(number)])
    }
}

impl From<Vec3> for Numbers {
    fn from(vector: Vec3) -> Self {
        vector.to_array().map(widen).into()
    }
}

impl<T: Into<f64>, const N: usize> From<[T; N]> for Numbers {
    fn from(numbers: [T; N]) -> Self {
        Self(numbers.into_iter().map(Into::into).collect())
    }
}

impl From<&str> for UniformValue {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for UniformValue {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl From<f64> for UniformValue {
    fn from(number: f64) -> Self {
        Self::Numbers(Numbers(vec![number]))
    }
}

impl<T: Into<f64>, const N: usize> From<[T; N]> for UniformValue {
    fn from(numbers: [T; N]) -> Self {
        Self::Numbers(numbers.into())
    }
}

impl From<Hints> for UniformValue {
    fn from(hints: Hints) -> Self {
        Self::Hints(hints)
    }
}
