//! All that passes can write: the screen, targets, depth buffers and buffers. How each pass uses them
//! decides which are state.

use std::collections::HashMap;
use std::sync::Arc;

use glam::UVec2;

use super::pipeline::Pass;
use super::resources::{GpuBuffer, Loaded};
use super::sizes::SizeUniforms;
use crate::diagnostic::Span;
use crate::gl::TextureSpec;
use crate::glsl::Access;
use crate::project::{Dimension, Extent, Format, Project, Sampling, Target, Value};

/// The index of the screen's colour.
pub const SCREEN: usize = 0;

pub struct Store {
    pub name: String,
    pub place: Span,
    pub holds: Holds,
    /// Whether a frame starts with what the last one left in it.
    pub is_state: bool,
    /// Whether a pass writes it in every frame.
    pub(super) changes: bool,
    /// Whether it holds samples, and is drawn only to be heard.
    pub(super) is_sound: bool,
    /// Whether it is drawn at the render scale.
    pub(super) on_screen: bool,
    pub(super) size_uniforms: SizeUniforms,
}

pub enum Holds {
    Target(Target),
    Buffer(Arc<GpuBuffer>),
}

/// All that one pass does with one store.
#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    pub store: usize,
    /// Blending reads too.
    pub access: Access,
    pub sampled: bool,
    /// Whether nothing that was there is left.
    pub covered: bool,
}

impl Use {
    pub fn new(store: usize, reads: bool, writes: bool) -> Self {
        Self { store, access: Access { reads, writes }, ..Self::default() }
    }

    /// The pass reads the old picture, so it must write a second one.
    pub fn flips(&self) -> bool {
        self.sampled && self.access.writes
    }

    pub fn add_to(self, uses: &mut Vec<Self>) {
        match uses.iter_mut().find(|known| known.store == self.store) {
            Some(known) => {
                known.access = known.access | self.access;
                known.sampled |= self.sampled;
                known.covered |= self.covered;
            }
            None => uses.push(self),
        }
    }
}

impl Store {
    pub fn target(&self) -> Option<&Target> {
        if let Holds::Target(target) = &self.holds { Some(target) } else { None }
    }

    pub fn buffer(&self) -> Option<&Arc<GpuBuffer>> {
        if let Holds::Buffer(buffer) = &self.holds { Some(buffer) } else { None }
    }

    /// The screen, or a depth buffer that passes share.
    pub fn is_unnamed(&self) -> bool {
        self.name.starts_with('\0')
    }

    /// `None` for a buffer. `values` are those of the pipeline's controls.
    pub fn spec(&self, picture: UVec2, values: &[Value]) -> Option<TextureSpec> {
        let &Target { format, dimension, ref extent, samples, .. } = self.target()?;
        let size = extent.size(picture, |name| self.size_uniforms.value(name, values));
        Some(TextureSpec { size, dimension, format, samples, last_level: size.max_element().ilog2() })
    }
}

/// The stores of a pipeline that is being built.
pub struct Stores {
    pub all: Vec<Store>,
    /// The project's own.
    pub named: HashMap<String, usize>,
    /// The depth buffer that passes into this store share.
    depths: HashMap<usize, usize>,
}

impl Stores {
    pub fn new(project: &Project, loaded: &Loaded) -> Self {
        let store = |name: &str, place: Span, holds| Store {
            name: name.into(),
            place,
            holds,
            is_state: project.targets.get(name).is_some_and(|target| target.keep)
                || project.buffers.get(name).is_some_and(|buffer| buffer.get_ref().keep),
            changes: false,
            is_sound: project.sound.as_deref() == Some(name),
            on_screen: false,
            size_uniforms: SizeUniforms::default(),
        };
        let screen = Target {
            place: project.origin.start(),
            format: Format::RGBA8,
            dimension: Dimension::Flat,
            extent: Extent::Scaled(1.0),
            samples: project.samples,
            sampling: Sampling::default(),
            keep: false,
            transient: false,
        };
        let screen = Store { on_screen: true, ..store("\0screen", project.origin.start(), Holds::Target(screen)) };
        let targets = project
            .targets
            .iter()
            .map(|(name, target)| store(name, target.place.clone(), Holds::Target(target.clone())));
        let buffers = project.buffers.iter().map(|(name, buffer)| {
            store(name, project.origin.span(buffer), Holds::Buffer(loaded.buffers[name].clone()))
        });
        let all: Vec<_> = std::iter::once(screen).chain(targets).chain(buffers).collect();
        let named = all.iter().enumerate().skip(1).map(|(index, store)| (store.name.clone(), index)).collect();
        Self { all, named, depths: HashMap::new() }
    }

    pub fn get(&self, name: &str) -> Option<(usize, &Store)> {
        self.named.get(name).map(|&index| (index, &self.all[index]))
    }

    pub fn is_depth(&self, store: usize) -> bool {
        self.all[store].target().is_some_and(|target| target.format.is_depth())
    }

    pub fn shared_depth(&self, color: usize) -> Option<usize> {
        self.depths.get(&color).copied()
    }

    pub fn add_shared_depth(&mut self, color: usize) {
        let owner = &self.all[color];
        let index = self.all.len();
        let Some(target) = owner.target().filter(|_| !self.depths.contains_key(&color)) else { return };
        let dimension = if target.dimension == Dimension::Volume { Dimension::Array } else { target.dimension };
        let holds = Holds::Target(Target { format: Format::DEPTH, dimension, ..target.clone() });
        self.all.push(Store {
            name: format!("\0depth of {}", owner.name),
            place: owner.place.clone(),
            holds,
            is_sound: false,
            is_state: false,
            size_uniforms: SizeUniforms::default(),
            ..*owner
        });
        self.depths.insert(color, index);
    }

    /// Marks the stores that are state. Says whether a frame depends on those before it.
    pub fn find_state(&mut self, passes: &[Pass]) -> bool {
        let uses = || passes.iter().flat_map(|pass| pass.uses.iter().map(move |used| (pass.once, used)));
        let mut written_once = vec![false; self.all.len()];
        for (once, used) in uses().filter(|(_, used)| used.access.writes) {
            *if once { &mut written_once[used.store] } else { &mut self.all[used.store].changes } = true;
        }
        // What no pass writes has nothing to keep.
        self.all.iter_mut().for_each(|store| store.is_state &= store.changes);
        let mut written = vec![false; self.all.len()];
        let mut remembers_frame_0 = false;
        let kept_by_user = 1..=self.named.len();
        for (once, used) in uses().filter(|(_, used)| kept_by_user.contains(&used.store)) {
            let store = &mut self.all[used.store];
            let by_once = written_once[used.store];
            let read_early = !once && used.access.reads && !written[used.store] && (store.changes || by_once);
            let transient = store.target().is_some_and(|target| target.transient);
            store.is_state |= read_early && !transient || by_once && store.changes;
            remembers_frame_0 |= once && used.access.reads && store.changes;
            written[used.store] |= used.access.writes;
        }
        // A pass that seeds state must not be run again for the sake of its other outputs.
        for pass in passes.iter().filter(|pass| pass.once) {
            let written = || pass.uses.iter().filter(|used| used.access.writes && kept_by_user.contains(&used.store));
            if written().any(|used| self.all[used.store].is_state) {
                written().for_each(|used| self.all[used.store].is_state = true);
            }
        }
        remembers_frame_0 || self.all.iter().any(|store| store.is_state)
    }
}
