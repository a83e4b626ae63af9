//! The resource pool: the textures and buffers behind graph resources, kept across frames and builds.

mod copies;
mod state;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::UVec2;

use crate::diagnostic::Diagnostic;
use crate::gl::{self, Copier, Framebuffer, MAX_OUTPUTS, Texture, TextureSpec};
use crate::graph::{GraphResource, Pass, ResourceId, SCREEN, Versions};
use crate::project::{Dimension, Format};
use crate::render::frame::Request;
use crate::render::pipeline::Pipeline;
use crate::render::resources::GpuBuffer;

pub use copies::Saved;
pub use state::StateCopy;

struct Surface {
    /// As it was last drawn.
    front: Arc<Texture>,
    /// What a pass draws into while it reads `front`.
    back: Option<Arc<Texture>>,
    /// If there is one, passes draw into this, and `front` gets the mean of its samples.
    multi: Option<Texture>,
}

enum Content {
    Target(Surface),
    Buffer(Arc<GpuBuffer>),
}

pub struct Allocation {
    content: Content,
    pub versions: Versions,
    /// As it was at the start of a frame that may be drawn again.
    frame_start: Option<Saved>,
    frame_start_once_version: Option<u64>,
    /// As it was before a pass that may be abandoned halfway.
    backup: Option<Saved>,
}

impl Surface {
    fn new(gl: &gl::Context, spec: TextureSpec, front: Option<&Arc<Texture>>) -> Result<Self, gl::Error> {
        let multi = (spec.samples > 1).then(|| Texture::new(gl, spec)).transpose()?;
        let front =
            front.cloned().map_or_else(|| Texture::new(gl, TextureSpec { samples: 1, ..spec }).map(Arc::new), Ok)?;
        Ok(Self { front, back: None, multi })
    }

    fn drawn(&self) -> &Texture {
        self.multi.as_ref().unwrap_or(&self.front)
    }

    /// Whatever `from` does not cover becomes zeros.
    fn fill(&self, copier: &Copier, from: Option<&Texture>) {
        if from.is_none_or(|from| from.spec.size != self.front.spec.size) {
            copier.clear(self.drawn());
        }
        if let Some(from) = from {
            copier.copy(from, self.drawn());
        }
        self.resolve(copier);
    }

    fn resolve(&self, copier: &Copier) {
        if let Some(multi) = &self.multi {
            copier.copy(multi, &self.front);
        }
        self.front.touch();
    }
}

/// The textures that are attached, and the layer.
type Attached = ([u32; MAX_OUTPUTS + 1], Option<u32>);

pub struct ResourcePool {
    gl: gl::Context,
    copier: Copier,
    /// Each frame may bring another texture for the screen, so that is attached anew for each pass.
    screen: Framebuffer,
    framebuffers: foldhash::HashMap<Attached, Framebuffer>,
    /// By their size, depth buffers that no pass uses. Attaching one keeps llvmpipe from its faulty shortcut.
    /// `None` if the driver has none.
    unused_depths: Option<foldhash::HashMap<UVec2, Arc<Texture>>>,
    /// One for each graph resource of the pipeline that it was last fitted to.
    pub allocations: Vec<Allocation>,
    ids: Vec<ResourceId>,
    /// What the screen starts with.
    screen_alpha: f32,
}

impl ResourcePool {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        let copier = Copier::new(gl)?;
        let screen = Framebuffer::new(gl)?;
        Ok(Self {
            gl: gl.clone(),
            copier,
            screen,
            framebuffers: Default::default(),
            unused_depths: gl.has_llvmpipe_shortcut().then(Default::default),
            allocations: Vec::new(),
            ids: Vec::new(),
            screen_alpha: 1.0,
        })
    }

    /// Allocates what each graph resource needs for this request. A target that changes size keeps its bottom left.
    /// If an allocation fails, the pool is unchanged.
    pub fn fit(&mut self, request: &Request, picture: &Arc<Texture>) -> Result<(), Diagnostic> {
        let graph_resources = &request.pipeline.graph_resources;
        self.screen_alpha = if request.canvas.transparent { 0.0 } else { 1.0 };
        let spec = |resource: &GraphResource| {
            let size = if resource.on_screen { picture.size() } else { request.inputs.size };
            let spec = request.pipeline.target_spec(resource, size, &request.values)?;
            Some(if resource.on_screen && !spec.format.is_depth() {
                TextureSpec { format: picture.spec.format, ..spec }
            } else {
                spec
            })
        };
        let fits = |allocation: &Allocation, resource: &GraphResource| match &allocation.content {
            Content::Target(surface) => Some(surface.drawn().spec)
                .zip(spec(resource))
                .is_some_and(|(has, needs)| TextureSpec { last_level: needs.last_level, ..has } == needs),
            Content::Buffer(buffer) => {
                request.pipeline.gpu_buffer(resource).is_some_and(|needed| Arc::ptr_eq(buffer, needed))
            }
        };
        let unchanged = self.ids.iter().eq(graph_resources.iter().map(|resource| &resource.id))
            && self.allocations.iter().zip(graph_resources).all(|(allocation, resource)| fits(allocation, resource));
        if !unchanged {
            let mut budget = request.pipeline.loaded_budget();
            for (resource, spec) in graph_resources.iter().filter_map(|resource| Some((resource, spec(resource)?))) {
                // State is drawn into a second texture, and is copied so that a frame can be drawn again.
                let copies = if resource.is_state { 3 } else { 1 };
                budget.spend(copies * spec.bytes()).map_err(|cause| resource.place.error(cause))?;
            }
            let earlier: HashMap<_, _> = self.ids.iter().zip(0..).collect();
            let mut sources = Vec::new();
            for (index, resource) in graph_resources.iter().enumerate() {
                let old = earlier.get(&resource.id).copied();
                let make = || {
                    self.make(
                        resource,
                        request.pipeline.gpu_buffer(resource),
                        spec(resource),
                        (index == SCREEN).then_some(picture),
                        old.map(|old: usize| &self.allocations[old]),
                    )
                };
                let new = old.is_none_or(|old| !fits(&self.allocations[old], resource)).then(make).transpose();
                sources.push((old, new.map_err(|error| resource.place.error(error))?));
            }
            let mut earlier: Vec<_> = self.allocations.drain(..).map(Some).collect();
            self.allocations.extend(
                sources.into_iter().filter_map(|(old, new)| inherit(new, old.and_then(|old| earlier[old].take()))),
            );
            self.ids = graph_resources.iter().map(|resource| resource.id.clone()).collect();
            self.framebuffers.clear();
            if let Some(depths) = &mut self.unused_depths {
                depths.clear();
            }
        }
        if let Content::Target(screen) = &mut self.allocations[SCREEN].content {
            screen.front = picture.clone();
        }
        Ok(())
    }

    fn make(
        &self,
        resource: &GraphResource,
        buffer: Option<&Arc<GpuBuffer>>,
        spec: Option<TextureSpec>,
        picture: Option<&Arc<Texture>>,
        old: Option<&Allocation>,
    ) -> Result<Allocation, gl::Error> {
        let mut once_version = None;
        let mut frame_start_once_version = None;
        let content = match (buffer, spec) {
            (Some(buffer), _) => Content::Buffer(buffer.clone()),
            (_, spec) => {
                let surface = Surface::new(&self.gl, spec.expect("a graph resource is a buffer or a target"), picture)?;
                let kept = old
                    .and_then(|old| Some((old, old.surface()?.drawn())))
                    .filter(|(_, old)| alike(old, surface.drawn()));
                if !resource.on_screen {
                    surface.fill(&self.copier, kept.map(|(_, texture)| texture));
                    if let Some((old, _)) = kept {
                        once_version = old.versions.once;
                        frame_start_once_version = old.frame_start_once_version;
                    }
                }
                Content::Target(surface)
            }
        };
        let versions = Versions { current: None, once: once_version };
        Ok(Allocation { content, versions, frame_start: None, frame_start_once_version, backup: None })
    }

    /// Puts back what a graph resource holds at the start: zeros, or a buffer's file.
    pub fn reset(&self, resource: usize) {
        match &self.allocations[resource].content {
            Content::Buffer(buffer) => buffer.reset(),
            Content::Target(surface) if resource == SCREEN => {
                self.screen.draw_into(surface.drawn(), None);
                self.gl.set_scissor(None);
                self.gl.clear([0.0, 0.0, 0.0, self.screen_alpha]);
                surface.resolve(&self.copier);
            }
            Content::Target(surface) => surface.fill(&self.copier, None),
        }
    }

    /// Resets all state. With `afresh`, every pass that runs once is also run again.
    pub fn restart(&mut self, pipeline: &Pipeline, afresh: bool) {
        if afresh {
            for allocation in &mut self.allocations {
                allocation.versions.current = None;
            }
        }
        for resource in pipeline.state() {
            self.reset(resource);
            self.allocations[resource].versions.once = None;
        }
    }

    /// A target as it was last drawn.
    pub fn read(&self, resource: usize) -> Option<&Texture> {
        Some(&self.allocations[resource].surface()?.front)
    }

    /// What `pass` writes when it writes this target.
    pub fn written(&self, resource: usize, pass: &Pass) -> Option<&Texture> {
        let surface = self.allocations[resource].surface()?;
        let ping_pongs = pass.uses.iter().any(|used| used.resource == resource && used.ping_pongs());
        match surface.back.as_deref() {
            Some(back) if ping_pongs => Some(back),
            _ => Some(surface.drawn()),
        }
    }

    /// Call before each time that a pass is run.
    pub fn open(&mut self, pass: &Pass) -> Result<(), gl::Error> {
        for used in pass.uses.iter().filter(|used| used.ping_pongs()) {
            let Content::Target(Surface { front, back, multi: None, .. }) =
                &mut self.allocations[used.resource].content
            else {
                continue;
            };
            let made = back.take().map_or_else(|| Texture::new(&self.gl, front.spec).map(Arc::new), Ok)?;
            if !used.covered {
                self.copier.copy(front, &made);
            }
            *back = Some(made);
        }
        Ok(())
    }

    /// A depth buffer to attach besides the pass's own outputs, if the driver needs one.
    fn unused_depth(&mut self, pass: &Pass) -> Result<Option<Arc<Texture>>, gl::Error> {
        let [resource] = pass.outputs[..] else { return Ok(None) };
        let spec = self.written(resource, pass).map(|texture| texture.spec);
        let Some((depths, spec)) = self.unused_depths.as_mut().zip(spec) else { return Ok(None) };
        if (spec.format, spec.dimension, spec.samples) != (Format::RGBA8, Dimension::Flat, 1) {
            return Ok(None);
        }
        let size = spec.size.truncate();
        let depth = match depths.entry(size) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Arc::new(Texture::new(&self.gl, TextureSpec::flat(size, Format::DEPTH))?)),
        };
        Ok(Some(depth.clone()))
    }

    /// Sends later draws to a layer of the pass's outputs, or to all layers. Returns their size.
    pub fn bind_outputs(&mut self, pass: &Pass, layer: Option<u32>) -> Result<UVec2, gl::Error> {
        let depth = self.unused_depth(pass)?;
        let outputs =
            || pass.outputs.iter().filter_map(|&resource| self.written(resource, pass)).chain(depth.as_deref());
        let Some(first) = outputs().next() else { return Ok(UVec2::ONE) };
        let size = first.size();
        if pass.is_on_screen() {
            self.screen.draw_into(first, outputs().nth(1));
            return Ok(size);
        }
        let mut attached: Attached = (Default::default(), layer);
        attached.0.iter_mut().zip(outputs()).for_each(|(id, texture)| *id = texture.id());
        if !self.framebuffers.contains_key(&attached) {
            let framebuffer = Framebuffer::of(&self.gl, outputs(), layer)?;
            self.framebuffers.insert(attached, framebuffer);
        }
        self.framebuffers[&attached].bind(size);
        Ok(size)
    }

    /// Call after each time that a pass is run.
    pub fn close(&mut self, pass: &Pass) {
        if pass.writes_storage {
            self.gl.barrier();
        }
        for used in pass.uses.iter().filter(|used| used.access.writes) {
            let Content::Target(surface) = &mut self.allocations[used.resource].content else { continue };
            if used.ping_pongs()
                && let Some(back) = &mut surface.back
            {
                std::mem::swap(&mut surface.front, back);
            }
            // No shader can sample a shared depth buffer.
            if !matches!(self.ids[used.resource], ResourceId::SharedDepth(_)) {
                surface.resolve(&self.copier);
            }
        }
    }
}

impl Allocation {
    fn surface(&self) -> Option<&Surface> {
        if let Content::Target(surface) = &self.content { Some(surface) } else { None }
    }
}

/// Whether one can be copied to the other.
fn alike(a: &Texture, b: &Texture) -> bool {
    (a.spec.format, a.spec.dimension, a.spec.samples) == (b.spec.format, b.spec.dimension, b.spec.samples)
}

/// A target that was only resized keeps its copy of the frame's start.
fn inherit(new: Option<Allocation>, old: Option<Allocation>) -> Option<Allocation> {
    let Some(mut new) = new else { return old };
    new.frame_start =
        old.and_then(|old| old.frame_start).filter(|frame_start| new.surface().is_some() && frame_start.fits(&new));
    Some(new)
}
