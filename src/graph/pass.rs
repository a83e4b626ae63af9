//! A pass, and what it does with each resource.

use std::ops::Range;

use glam::Vec4;

use super::resource::{GraphResource, SCREEN};
use crate::diagnostic::Span;
use crate::glsl::Access;

pub struct Pass {
    pub name: String,
    pub place: Span,
    pub clear: Option<Vec4>,
    pub once: bool,
    pub repeat: u32,
    /// How many faces or layers it is run for. `None` if its geometry stage chooses them.
    pub layers: Option<u32>,
    /// Its draws, among those of the whole pipeline.
    pub draws: Range<usize>,
    /// The resources that it draws into: colours in order, and one for depth anywhere among them.
    pub outputs: Vec<usize>,
    /// One for each resource that it reads or writes.
    pub uses: Vec<PassUsage>,
    /// The resource whose size is its resolution. `None` for the picture's size.
    pub sized_by: Option<usize>,
    pub into_cube: bool,
    /// Whether supersampling moves what it draws.
    pub is_shifted: bool,
    /// Whether its shaders may write buffers or images.
    pub writes_storage: bool,
}

impl Pass {
    pub fn is_on_screen(&self) -> bool {
        self.outputs.first() == Some(&SCREEN)
    }

    /// Whether nothing that it writes can reach a later frame.
    pub fn only_draws_picture(&self) -> bool {
        self.is_on_screen() && !self.writes_storage
    }

    /// How many times its draws are made in a frame.
    pub fn runs(&self) -> usize {
        self.repeat as usize * self.layers.unwrap_or(1) as usize
    }
}

/// All that one pass does with one resource.
#[derive(Clone, Copy, Debug, Default)]
pub struct PassUsage {
    pub resource: usize,
    /// Blending counts as reading.
    pub access: Access,
    pub sampled: bool,
    /// Whether the pass is sure to overwrite all of it.
    pub covered: bool,
}

impl PassUsage {
    pub fn new(resource: usize, reads: bool, writes: bool) -> Self {
        Self { resource, access: Access { reads, writes }, ..Self::default() }
    }

    /// Whether the pass samples the texture that it writes, and so must write a second one.
    pub fn ping_pongs(&self) -> bool {
        self.sampled && self.access.writes
    }

    /// Merges it with any usage of the same resource.
    pub fn add_to(self, uses: &mut Vec<Self>) {
        match uses.iter_mut().find(|known| known.resource == self.resource) {
            Some(known) => {
                known.access = known.access | self.access;
                known.sampled |= self.sampled;
                known.covered |= self.covered;
            }
            None => uses.push(self),
        }
    }
}

/// Marks the passes that supersampling shifts. A pass that reads a shifted target is not shifted a second time.
pub fn mark_shifted(passes: &mut [Pass], resources: &[GraphResource]) {
    let mut shifted = vec![false; resources.len()];
    let can_shift = |&index: &usize| resources[index].follows_picture() && !resources[index].is_state;
    for pass in passes.iter_mut().filter(|pass| !pass.once) {
        let inherits = pass
            .uses
            .iter()
            .any(|used| shifted[used.resource] && (used.sampled || !pass.outputs.contains(&used.resource)));
        pass.is_shifted = !inherits && !pass.outputs.is_empty() && pass.outputs.iter().all(can_shift);
        for used in pass.uses.iter().filter(|used| used.access.writes && can_shift(&used.resource)) {
            shifted[used.resource] |= pass.is_shifted || inherits;
        }
    }
}
