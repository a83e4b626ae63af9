//! Feeds uniforms and samplers from the material of each part of a model.

use std::collections::{BTreeMap, HashSet};

use super::feeds::{BindingScope, DrawBindings, Feed};
use super::uniforms::{UniformResolver, own_name};
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::gl::Uniform;
use crate::glsl::{Scalar, Type};
use crate::mesh::{Material, MaterialFactor, MaterialMap, MeshClass};
use crate::project::Value;

/// The factor that has this uniform's name and type, and its size. A colour may have three components or four.
fn factor_of(uniform: &Uniform) -> Option<(MaterialFactor, usize)> {
    let factor = MaterialFactor::of_uniform(own_name(uniform))?;
    let mut sizes = if factor.is_color() { 3..=4 } else { 1..=1 };
    Some((factor, sizes.find(|&size| uniform.kind == Type::vector(Scalar::Float, size))?))
}

impl UniformResolver<'_> {
    pub(super) fn material_factor(&self, uniform: &Uniform) -> Option<Feed> {
        let (factor, size) = factor_of(uniform)?;
        // A factor is set by its name alone, which must lead to this member of a block and to no other.
        let namesakes = || self.linked.shader.uniforms.iter().filter(|other| own_name(other) == own_name(uniform));
        let is_ambiguous = uniform.block().is_some() && namesakes().count() > 1;
        let is_fed = self.linked.gpu.mesh.is_model() && !is_ambiguous && !self.is_given(uniform);
        is_fed.then_some(Feed::Material(factor, size))
    }

    /// A shape has no material. If the shader reads a material's maps, the controls for its factors start at glTF's
    /// defaults, since zeros would hide the shape.
    pub(super) fn default_factor(&self, uniform: &Uniform) -> Option<Value> {
        let (factor, size) = factor_of(uniform)?;
        let reads_map = |Uniform { name, .. }: &Uniform| {
            self.material_map(name).is_some() && self.entry(name).is_none() && self.scope.resource(name).is_none()
        };
        let applies = !self.linked.gpu.mesh.is_model() && self.linked.shader.uniforms.iter().any(reads_map);
        applies.then(|| Material::default().factor(factor).as_dvec4().to_array()[..size].to_vec())
    }

    /// For a sampler that has a map's name. Shapes have no maps, and read as a material that lacks them.
    pub(super) fn material_map(&self, sampler: &str) -> Option<MaterialMap> {
        let is_solid = matches!(self.linked.gpu.mesh.kind, MeshClass::Solid { .. });
        if is_solid { MaterialMap::of_sampler(sampler) } else { None }
    }
}

/// Loads the maps that the draws read, or that the debugger may.
pub(super) fn load_maps(scope: &BindingScope, draws: &[DrawBindings]) -> Vec<Diagnostic> {
    let mut meshes = BTreeMap::new();
    for (linked, bound) in scope.draws.iter().zip(draws) {
        let Some((name, mesh)) = linked.mesh else { continue };
        let (.., maps) = meshes.entry(name).or_insert_with(|| (mesh, linked.gpu, HashSet::new()));
        maps.extend(bound.texture_bindings.iter().chain(&bound.inactive_resources.textures).filter_map(|own| own.map));
    }
    let textures = scope.textures.values().map(|texture| texture.bytes());
    let mut budget = Budget { spent: textures.chain(scope.buffers.values().map(|buffer| buffer.bytes())).sum() };
    let mut diagnostics = Vec::new();
    for (mesh, gpu, maps) in meshes.into_values() {
        let place = scope.project.origin.span(&mesh.shape);
        for map in MaterialMap::ALL.into_iter().filter(|map| maps.contains(map)) {
            diagnostics.extend(gpu.load_map(map, &place).unwrap_or_else(|error| vec![error]));
        }
        if let Err(cause) = budget.spend(gpu.bytes()) {
            diagnostics.push(place.error(cause));
            break;
        }
    }
    diagnostics
}
