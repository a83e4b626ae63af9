//! Which of a project's resources its picture and its sound depend on.

use std::sync::Arc;

use super::built::Pipeline;
use super::draw::Draw;
use crate::render::bindings::{Feed, Provider};

impl Pipeline {
    /// Whether a pass uses the texture or the buffer of this name, or its size or time, or whether it is heard.
    pub fn needs(&self, name: &str) -> bool {
        let Some(index) = self.resource_named(name) else { return false };
        match &self.resources[index].from {
            Provider::Graph(resource) => {
                self.passes.iter().flat_map(|pass| &pass.uses).any(|used| used.resource == *resource)
            }
            Provider::Texture(wanted) => {
                let reads = |draw: &Draw| {
                    let described = draw.inputs().filter_map(|feed| match feed {
                        Feed::Size(provider) => provider.texture(),
                        Feed::Playback(texture, _) => Some(texture),
                        Feed::Source(..) | Feed::Control(_) | Feed::Constant(_) | Feed::Track(_) => None,
                        Feed::Iteration | Feed::Layer | Feed::Material(..) | Feed::Expression(_) => None,
                    });
                    draw.textures().chain(described).any(|texture| Arc::ptr_eq(&texture.texture, &wanted.texture))
                };
                wanted.sound.is_some() || self.draws.iter().any(reads)
            }
        }
    }
}
