//! Feeds uniforms and samplers from the material of each part of a model.

use super::feeds::Feed;
use super::uniforms::{UniformResolver, own_name};
use crate::gl::Uniform;
use crate::glsl::{Scalar, Type};
use crate::mesh::{MaterialFactor, MaterialMap};

impl UniformResolver<'_> {
    /// For a uniform that has a factor's name and type. A colour may have three components or four.
    pub(super) fn material_factor(&self, uniform: &Uniform) -> Option<Feed> {
        let factor = MaterialFactor::of_uniform(own_name(uniform))?;
        let mut sizes = if factor.is_color() { 3..=4 } else { 1..=1 };
        let size = sizes.find(|&size| uniform.kind == Type::vector(Scalar::Float, size))?;
        // A factor is set by its name alone, which must lead to this member of a block and to no other.
        let namesakes = || self.linked.shader.uniforms.iter().filter(|other| own_name(other) == own_name(uniform));
        let is_ambiguous = uniform.block().is_some() && namesakes().count() > 1;
        let is_fed = self.linked.gpu.mesh.is_model() && !is_ambiguous && !self.is_given(uniform);
        is_fed.then_some(Feed::Material(factor, size))
    }

    /// For a sampler that has a map's name. Shapes have no maps, and read as a material that lacks them.
    pub(super) fn material_map(&self, sampler: &str) -> Option<MaterialMap> {
        if self.linked.gpu.maps.is_empty() { None } else { MaterialMap::of_sampler(sampler) }
    }
}
