//! A project that is made of another tool's file, and the user's own keys laid over it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::{
    BlendTable, BlendValue, Buffer, CameraTable, Hints, MeshTable, Names, Origin, PassTable, ProjectFile, Sampler,
    Spanned, StencilTable, TargetTable, TextureTable, UniformValue, toml_error,
};
use crate::diagnostic::{Diagnostic, Source, Span};

/// What a dialect made of a file.
#[derive(Debug)]
pub struct Imported {
    pub file: Arc<Source>,
    /// Its paths are relative to `file`.
    pub project: ProjectFile,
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
    /// Errors are ignored here. They are reported when the whole file is read.
    pub fn of(source: &Source) -> Self {
        if !source.text.contains("import") {
            return Self::default();
        }
        toml_error::parse(&source.text).unwrap_or_default()
    }
}

impl Origin {
    /// The keys of the project file, laid over the imported ones if there are any.
    pub fn tables(&self) -> Result<ProjectFile, Diagnostic> {
        let own: ProjectFile = toml_error::parse(&self.own.text)
            .map_err(|error| Span::new(&self.own, error.range).error(error.message))?;
        Ok(match &self.imported {
            Some(imported) => own.laid_over(imported.project.clone()),
            None => own,
        })
    }
}

/// How what the user wrote combines with what was imported under the same key.
trait Overlay: Sized {
    /// Unless a type says otherwise, the user's value replaces the imported one.
    fn laid_over(self, _imported: Self) -> Self {
        self
    }
}

impl Overlay for String {}
impl Overlay for toml::Value {}
impl Overlay for Buffer {}

impl Overlay for ProjectFile {
    fn laid_over(self, imported: Self) -> Self {
        Self {
            size: self.size.or(imported.size),
            duration: self.duration.or(imported.duration),
            samples: self.samples.or(imported.samples),
            sound: self.sound.or(imported.sound),
            // The result stands alone.
            import: None,
            shader: None,
            include: [self.include, imported.include].concat(),
            uniforms: self.uniforms.laid_over(imported.uniforms),
            pass: self.pass.laid_over(imported.pass),
            texture: self.texture.laid_over(imported.texture),
            target: self.target.laid_over(imported.target),
            buffer: self.buffer.laid_over(imported.buffer),
            midi: self.midi.laid_over(imported.midi),
            mesh: self.mesh.laid_over(imported.mesh),
            camera: self.camera.laid_over(imported.camera),
            snapshot: self.snapshot,
            test: self.test,
        }
    }
}

/// A pass adds to the imported one of its name, or else comes after them.
impl Overlay for Vec<Spanned<PassTable>> {
    fn laid_over(self, mut passes: Self) -> Self {
        for pass in self {
            let name = &pass.get_ref().name;
            let namesake = passes.iter_mut().map(Spanned::get_mut).find(|other| name.is_some() && other.name == *name);
            match namesake {
                Some(namesake) => *namesake = pass.into_inner().laid_over(std::mem::take(namesake)),
                None => passes.push(pass),
            }
        }
        passes
    }
}

impl Overlay for TextureTable {
    /// The shaders still expect the same rows, whatever the sound, so `spectrum` stays.
    fn laid_over(self, imported: Self) -> Self {
        Self { spectrum: self.spectrum.or(imported.spectrum), ..self }
    }
}

impl Overlay for UniformValue {
    fn laid_over(self, imported: Self) -> Self {
        match (self, imported) {
            // Keyframes take the place of an imported value.
            (Self::Hints(own), Self::Hints(imported)) if own.keyframes.is_some() => {
                Self::Hints(own.laid_over(Hints { value: None, source: None, ..imported }))
            }
            (Self::Hints(own), Self::Hints(imported)) => Self::Hints(own.laid_over(imported)),
            // A value keeps the range that it was imported with.
            (Self::Numbers(own), Self::Hints(imported)) => Self::Hints(Hints { value: Some(own.0), ..imported }),
            (own, _) => own,
        }
    }
}

impl Overlay for BlendValue {
    fn laid_over(self, imported: Self) -> Self {
        match (self, imported) {
            (Self::Table(own), Self::Table(imported)) => Self::Table(own.laid_over(imported)),
            (own, _) => own,
        }
    }
}

impl<T: Overlay> Overlay for BTreeMap<Spanned<String>, T> {
    fn laid_over(self, mut all: Self) -> Self {
        for (name, own) in self {
            // Removing the entry also drops its key, so errors point at the user's.
            let value = match all.remove(&name) {
                Some(imported) => own.laid_over(imported),
                None => own,
            };
            all.insert(name, value);
        }
        all
    }
}

impl<T: Overlay> Overlay for Option<T> {
    fn laid_over(self, imported: Self) -> Self {
        match (self, imported) {
            (Some(own), Some(imported)) => Some(own.laid_over(imported)),
            (own, imported) => own.or(imported),
        }
    }
}

impl<T: Overlay> Overlay for Spanned<T> {
    fn laid_over(self, imported: Self) -> Self {
        self.map(|own| own.laid_over(imported.into_inner()))
    }
}

/// For a table that is combined key by key. The compiler refuses a list that leaves a key out.
macro_rules! overlay_keys {
    ($table:ident replaces [$($replaced:ident),*] merges [$($merged:ident),*]) => {
        impl Overlay for $table {
            fn laid_over(self, imported: Self) -> Self {
                Self {
                    $($replaced: self.$replaced.or(imported.$replaced),)*
                    $($merged: self.$merged.laid_over(imported.$merged),)*
                }
            }
        }
    };
}

overlay_keys!(PassTable
    replaces [
        name, fragment, vertex, geometry, tess_control, tess_eval, compute, draw, target, camera, repeat, once, groups,
        patch, clear, depth, depth_func, depth_write, depth_clamp, color_write, cull, wireframe, materials, nodes
    ]
    merges [defines, entry, uniforms, samplers, blend, stencil, stencil_back]
);
overlay_keys!(MeshTable
    replaces [
        kind, position, rotation, scale, instances, indirect, color, texture, columns, rows, width, sprite, heightmap,
        sea_level, sea_texture, merge, skip_unseen, layout, data, from, buffer, indices, index_file, index_type,
        topology, file, fit, flip_v, animation, node_transforms, locations, segments, count
    ]
    merges [uniforms]
);
overlay_keys!(TargetTable
    replaces [format, kind, size, width, height, scale, samples, filter, wrap, keep, transient]
    merges []
);
overlay_keys!(CameraTable replaces [kind, eye, look_at, zoom, fov, near, far] merges []);
overlay_keys!(Hints
    replaces [
        value, source, range, color, momentary, options, group, log, direction, intensity, keyframes, ease, looped
    ]
    merges []
);
overlay_keys!(Sampler replaces [filter, min_filter, mag_filter, wrap] merges []);
overlay_keys!(BlendTable replaces [src, dst, op, src_alpha, dst_alpha, op_alpha] merges []);
overlay_keys!(StencilTable replaces [func, reference, read_mask, write_mask, pass, fail, depth_fail] merges []);

#[cfg(test)]
mod tests {
    use super::*;

    fn tables(text: &str) -> ProjectFile {
        Origin::of(Source::new("a.toml", text)).tables().unwrap()
    }

    #[test]
    fn the_users_keys_are_laid_over_the_imported_ones() {
        let imported = "include = ['theirs']
            uniforms = { a = { value = 1, range = [0, 9] }, b = { value = 1 }, c = { value = 1 }, d = 1 }
            texture.t = { source = 'beat', spectrum = 'linear', flip = true }
            target.t = { format = 'r32f', wrap = 'repeat', keep = true }
            buffer.b = { bytes = 8, keep = true }
            mesh.m = { kind = 'cube', scale = 2 }
            [[pass]]
            name = 'p'
            fragment = 'p.frag'
            defines = { A = 1, B = 1 }
            samplers.s = { filter = 'nearest' }
            blend = { src = 'zero', dst = 'zero' }
            stencil = { func = 'equal' }";
        let own = "import = 'a.fs'
            include = ['mine']
            uniforms = { a = 2, b = { range = [0, 3] }, c = 'time', d = { color = true } }
            texture.t = { file = 'a.wav' }
            target.t = { keep = false }
            buffer.b = { bytes = 4 }
            mesh.m = { position = [1, 2] }
            [[pass]]
            fragment = 'after.frag'
            [[pass]]
            name = 'p'
            defines = { B = 2 }
            samplers.s = { wrap = 'mirror' }
            blend = { dst = 'one' }
            stencil = { reference = 3 }";
        let expected = "include = ['mine', 'theirs']
            uniforms.a = { value = 2, range = [0, 9] }
            uniforms.b = { value = 1, range = [0, 3] }
            uniforms.c = 'time'
            uniforms.d = { color = true }
            texture.t = { file = 'a.wav', spectrum = 'linear' }
            target.t = { format = 'r32f', wrap = 'repeat', keep = false }
            buffer.b = { bytes = 4 }
            mesh.m = { kind = 'cube', scale = 2, position = [1, 2] }
            [[pass]]
            name = 'p'
            fragment = 'p.frag'
            defines = { A = 1, B = 2 }
            samplers.s = { filter = 'nearest', wrap = 'mirror' }
            blend = { src = 'zero', dst = 'one' }
            stencil = { func = 'equal', reference = 3 }
            [[pass]]
            fragment = 'after.frag'";
        assert_eq!(tables(own).laid_over(tables(imported)), tables(expected));
    }
}
