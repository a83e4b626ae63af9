//! All that passes can write: the screen, targets, depth buffers and buffers.

use std::collections::HashMap;
use std::fmt;

use crate::diagnostic::Span;
use crate::project::{Dimension, Extent, Format, Project, Sampling, Target};

/// The index of the screen's colour.
pub const SCREEN: usize = 0;

/// Identifies a resource from one build to the next, so that it keeps its contents.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ResourceId {
    Screen,
    /// A target or a buffer of the project.
    Named(String),
    /// The depth buffer that all passes into this resource share, unless they name one of their own.
    SharedDepth(Box<ResourceId>),
}

impl ResourceId {
    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Screen => write!(out, "the screen"),
            Self::Named(name) => write!(out, "`{name}`"),
            Self::SharedDepth(color) => write!(out, "the depth buffer of {color}"),
        }
    }
}

pub enum ResourceKind {
    Target(Target),
    /// With its index among the project's buffers.
    Buffer(usize),
}

pub struct GraphResource {
    pub id: ResourceId,
    pub place: Span,
    pub kind: ResourceKind,
    /// Whether a frame starts with what the last one left in it.
    pub is_state: bool,
    /// Whether a pass writes it in every frame.
    pub changes: bool,
    /// Whether it holds audio samples, and is drawn only when those are wanted.
    pub is_sound: bool,
    /// Whether it is drawn at the render scale: it is the screen, or the screen's depth buffer.
    pub on_screen: bool,
}

impl GraphResource {
    pub(super) fn new(id: ResourceId, place: Span, kind: ResourceKind) -> Self {
        let on_screen = id == ResourceId::Screen;
        Self { id, place, kind, is_state: false, changes: false, is_sound: false, on_screen }
    }

    pub fn target(&self) -> Option<&Target> {
        if let ResourceKind::Target(target) = &self.kind { Some(target) } else { None }
    }

    /// Its index among the project's buffers. `None` for a target.
    pub fn buffer(&self) -> Option<usize> {
        if let ResourceKind::Buffer(index) = self.kind { Some(index) } else { None }
    }

    /// Whether it is the screen or a shared depth buffer.
    pub fn is_unnamed(&self) -> bool {
        self.id.name().is_none()
    }

    /// Whether its size may depend on the picture's.
    pub fn follows_picture(&self) -> bool {
        self.target().is_some_and(|target| !matches!(target.extent, Extent::Fixed(_)))
    }
}

/// The resources of a graph that is being built.
pub struct GraphResources {
    /// The screen, then the project's targets and buffers, then shared depth buffers.
    pub all: Vec<GraphResource>,
    /// The indices of the project's targets and buffers.
    pub named: HashMap<String, usize>,
    /// The index of each shared depth buffer, by that of its colour target.
    depths: HashMap<usize, usize>,
}

impl GraphResources {
    pub fn new(project: &Project) -> Self {
        let named = |name: &str, place: Span, kind: ResourceKind, keep: bool| GraphResource {
            is_state: keep,
            is_sound: project.sound.as_deref() == Some(name),
            ..GraphResource::new(ResourceId::Named(name.into()), place, kind)
        };
        let mut all = vec![screen(project.origin.start(), project.samples)];
        for (name, target) in &project.targets {
            all.push(named(name, target.place.clone(), ResourceKind::Target(target.clone()), target.keep));
        }
        for (index, (name, buffer)) in project.buffers.iter().enumerate() {
            all.push(named(name, project.origin.span(buffer), ResourceKind::Buffer(index), buffer.get_ref().keep));
        }
        Self::of(all)
    }

    pub(super) fn of(all: Vec<GraphResource>) -> Self {
        let named = all.iter().zip(0..).filter_map(|(resource, index)| Some((resource.id.name()?.to_owned(), index)));
        Self { named: named.collect(), all, depths: HashMap::new() }
    }

    pub fn is_depth(&self, index: usize) -> bool {
        self.all[index].target().is_some_and(|target| target.format.is_depth())
    }

    pub fn shared_depth(&self, color: usize) -> Option<usize> {
        self.depths.get(&color).copied()
    }

    /// Gives a colour target a depth buffer, unless it has one.
    pub fn add_shared_depth(&mut self, color: usize) {
        if self.depths.contains_key(&color) {
            return;
        }
        let owner = &self.all[color];
        let Some(target) = owner.target() else { return };
        let dimension = if target.dimension == Dimension::Volume { Dimension::Array } else { target.dimension };
        let kind = ResourceKind::Target(Target { format: Format::DEPTH, dimension, ..target.clone() });
        let id = ResourceId::SharedDepth(Box::new(owner.id.clone()));
        let depth = GraphResource { on_screen: owner.on_screen, ..GraphResource::new(id, owner.place.clone(), kind) };
        self.depths.insert(color, self.all.len());
        self.all.push(depth);
    }
}

pub(super) fn screen(place: Span, samples: u32) -> GraphResource {
    let target = Target {
        place: place.clone(),
        format: Format::RGBA8,
        dimension: Dimension::Flat,
        extent: Extent::Scaled(1.0),
        samples,
        sampling: Sampling::default(),
        keep: false,
        transient: false,
    };
    GraphResource::new(ResourceId::Screen, place, ResourceKind::Target(target))
}
