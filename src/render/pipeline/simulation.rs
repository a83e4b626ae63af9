//! Tells whether two builds of a project would move its state on in the same way.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::Pipeline;

impl Pipeline {
    /// It may say no where the answer is yes, as after an edit to a comment in the project file.
    pub fn simulates_like(&self, other: &Self) -> bool {
        self.simulation_hash() == other.simulation_hash()
    }

    /// Whether it also has the very same programs, meshes and textures, so that it can use the other's checkpoints.
    pub(crate) fn shares_simulation_with(&self, other: &Self) -> bool {
        self.simulated_objects() == other.simulated_objects() && self.simulates_like(other)
    }

    fn simulated_objects(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.state().for_each(|resource| self.graph_resources[resource].id.hash(&mut hasher));
        self.buffers.iter().for_each(|buffer| Arc::as_ptr(buffer).hash(&mut hasher));
        for draw in self.draws.iter().filter(|draw| !self.passes[draw.pass].only_draws_picture()) {
            (Arc::as_ptr(&draw.program), Arc::as_ptr(&draw.gpu)).hash(&mut hasher);
            draw.textures().for_each(|texture| Arc::as_ptr(&texture.image).hash(&mut hasher));
        }
        hasher.finish()
    }

    fn simulation_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.keeps_state.hash(&mut hasher);
        for pass in self.passes.iter().filter(|pass| !pass.only_draws_picture()) {
            let described_in = &pass.place.source;
            if described_in.file().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
                described_in.text.hash(&mut hasher);
            }
            for stage in self.draws[pass.draws.clone()].iter().flat_map(|draw| draw.stages.iter()) {
                stage.code().texts().for_each(|token| token.hash(&mut hasher));
            }
            for control in self.controls.iter().filter(|control| control.passes.contains(&pass.name)) {
                control.base.iter().for_each(|number| number.to_bits().hash(&mut hasher));
                format!("{:?}", control.track).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
