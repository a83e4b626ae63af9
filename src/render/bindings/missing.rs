//! Uniforms that nothing feeds: a matrix that is all zeros, and a sampler with no texture.

use super::engines;
use super::feeds::{Provider, TextureBinding};
use super::uniforms::{UniformResolver, own_name};
use crate::diagnostic::{Diagnostic, Severity};
use crate::gl::Uniform;
use crate::glsl::{Access, Scalar, Type, Usage};
use crate::project::{Builtin, Sampler, split_element};
use crate::render::scene::Control;

/// The source that the words in a matrix's name point to.
fn likely_source(name: &str) -> Option<Builtin> {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if has(&["mvp", "wvp"]) {
        return Some(Builtin::Mvp);
    }
    let (model, view, projection) = (has(&["model", "world", "object"]), has(&["view"]), has(&["proj"]));
    let [plain, inverse] = match (model, view, projection) {
        _ if has(&["normal"]) => [Builtin::NormalMatrix; 2],
        (true, _, true) => [Builtin::Mvp; 2],
        (true, true, false) => [Builtin::ModelView; 2],
        (false, true, true) => [Builtin::ViewProjection, Builtin::InverseViewProjection],
        (true, false, false) => [Builtin::Model, Builtin::InverseModel],
        (false, true, false) => [Builtin::View, Builtin::InverseView],
        (false, false, true) => [Builtin::Projection, Builtin::InverseProjection],
        (false, false, false) => return None,
    };
    Some(if has(&["inv"]) { inverse } else { plain })
}

impl UniformResolver<'_> {
    /// A warning if this control is a matrix that nobody has given a value. An array gets one, at its first element.
    pub(super) fn zero_matrix(&self, uniform: &Uniform, control: &Control) -> Option<Diagnostic> {
        let is_column = engines::unity_column(own_name(uniform), uniform.kind).is_some();
        let is_first = split_element(&uniform.name).is_none_or(|(_, index)| index == 0);
        let is_unset = control.precedence.winner.is_none() && control.base.iter().all(|&number| number == 0.0);
        if !(uniform.kind.is_matrix() || is_column) || !is_first || !is_unset || self.has_initialiser(uniform) {
            return None;
        }
        let name = split_element(&uniform.name).map_or(uniform.name.as_str(), |(array, _)| array);
        let kind = if is_column { Type::matrix(4, 4) } else { uniform.kind };
        let key = toml_edit::Key::new(name);
        let line = match likely_source(name) {
            Some(source) if kind.rows.min(kind.columns) >= 3 => format!("`{key} = \"{}\"`", source.name()),
            _ => format!("`{key} = \"{kind}(1)\"` for the identity"),
        };
        let message = format!("the matrix `{name}` is all zeros; under `[uniforms]`, add {line}, or another source");
        Some(self.place(&uniform.name).warning(message))
    }

    /// In the window, the placeholder for a sampler that has no texture, and `error` as a warning.
    pub(super) fn placeholder(&self, uniform: &Uniform, error: &Diagnostic) -> Option<(TextureBinding, Diagnostic)> {
        let kind = uniform.opaque?;
        let is_named = self.entry(&uniform.name).is_some() || self.scope.resource(&uniform.name).is_some();
        if is_named || kind.usage != Usage::Sampler || kind.scalar != Scalar::Float {
            return None;
        }
        let binding = TextureBinding {
            from: Provider::Texture(self.scope.placeholders?.get(kind.dimension)?),
            by_part: false,
            map: None,
            sampler: Sampler::default(),
            usage: kind.usage,
            access: Access { reads: true, writes: false },
            unit: 0,
        };
        let warning = Diagnostic { severity: Severity::Warning, ..error.clone() };
        Some((binding, warning.with_note("the window shows a checkerboard as a placeholder; other commands fail")))
    }

    /// Whether this is an engine's name for the texture of a material's colour, and the mesh has one.
    pub(super) fn reads_mesh_texture(&self, sampler: &str) -> bool {
        engines::MESH_TEXTURES.contains(&sampler)
            && self.scope.resource(sampler).is_none()
            && (self.mesh_texture(sampler).is_some() || self.linked.gpu.textures.iter().any(Option::is_some))
    }
}
