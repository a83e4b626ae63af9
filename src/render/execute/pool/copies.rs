//! Copies of graph resources, made so that what they hold now can be put back later.

use super::{Allocation, Content, ResourcePool, alike};
use crate::gl::{self, Buffer, Copier, Texture};
use crate::graph::{Pass, ResourceId};
use crate::render::pipeline::Pipeline;

pub enum Saved {
    Image(Texture),
    /// With its length.
    Buffer(Buffer, usize),
}

impl Saved {
    /// Whether it can be put into `held`. A target may have another size.
    pub(super) fn fits(&self, allocation: &Allocation) -> bool {
        match (self, &allocation.content) {
            (Self::Image(copy), Content::Target(surface)) => alike(copy, surface.drawn()),
            (Self::Buffer(_, length), Content::Buffer(buffer)) => *length == buffer.length,
            _ => false,
        }
    }
}

impl ResourcePool {
    /// `spare` is an earlier copy, whose memory is used again if it has the right size.
    fn copy_texture(&self, texture: &Texture, spare: Option<Saved>) -> Result<Saved, gl::Error> {
        let copy = match spare {
            Some(Saved::Image(copy)) if copy.spec == texture.spec => copy,
            _ => Texture::new(&self.gl, texture.spec)?,
        };
        self.copier.copy(texture, &copy);
        Ok(Saved::Image(copy))
    }

    fn copy_buffer(&self, buffer: &Buffer, length: usize, spare: Option<Saved>) -> Result<Saved, gl::Error> {
        let copy = match spare {
            Some(Saved::Buffer(copy, spare_length)) if spare_length == length => copy,
            _ => Buffer::storage(&self.gl, &[], length)?,
        };
        buffer.copy_to(&copy, length);
        Ok(Saved::Buffer(copy, length))
    }

    pub(super) fn copy_resource(&self, resource: usize, spare: Option<Saved>) -> Result<Saved, gl::Error> {
        match &self.allocations[resource].content {
            Content::Target(surface) => self.copy_texture(surface.drawn(), spare),
            Content::Buffer(buffer) => self.copy_buffer(&buffer.buffer, buffer.length, spare),
        }
    }

    /// With no copy that fits, the graph resource starts afresh.
    pub(super) fn put_back(&self, resource: usize, copy: Option<&Saved>) {
        let allocation = &self.allocations[resource];
        match (&allocation.content, copy.filter(|copy| copy.fits(allocation))) {
            (Content::Target(surface), Some(Saved::Image(copy))) => surface.fill(&self.copier, Some(copy)),
            (Content::Buffer(buffer), Some(Saved::Buffer(copy, length))) => copy.copy_to(&buffer.buffer, *length),
            _ => self.reset(resource),
        }
    }

    pub fn take_frame_start(&mut self, pipeline: &Pipeline) -> Result<(), gl::Error> {
        for resource in pipeline.state() {
            let spare = self.allocations[resource].frame_start.take();
            self.allocations[resource].frame_start = Some(self.copy_resource(resource, spare)?);
            self.allocations[resource].frame_start_once_version = self.allocations[resource].versions.once;
        }
        Ok(())
    }

    pub fn restore_frame_start(&mut self, pipeline: &Pipeline) {
        for resource in pipeline.state() {
            self.allocations[resource].versions.once = self.allocations[resource].frame_start_once_version;
            self.put_back(resource, self.allocations[resource].frame_start.as_ref());
        }
    }

    pub fn drop_frame_start(&mut self) {
        for allocation in &mut self.allocations {
            allocation.frame_start = None;
            allocation.frame_start_once_version = None;
        }
    }

    /// Copies the state that `pass` writes, for [`Self::roll_back`].
    pub fn back_up(&mut self, pipeline: &Pipeline, pass: &Pass) -> Result<(), gl::Error> {
        for used in pipeline.state_written_by(pass) {
            let spare = self.allocations[used.resource].backup.take();
            self.allocations[used.resource].backup = Some(self.copy_resource(used.resource, spare)?);
        }
        Ok(())
    }

    /// Undoes the part of `pass` that has been run.
    pub fn roll_back(&self, pipeline: &Pipeline, pass: &Pass) {
        if pass.writes_storage {
            self.gl.barrier();
        }
        for used in pipeline.state_written_by(pass) {
            self.put_back(used.resource, self.allocations[used.resource].backup.as_ref());
        }
    }

    /// Copies of all state: as it is, or as it was at the start of the frame.
    pub fn copy_state(&self, pipeline: &Pipeline, of_frame_start: bool) -> Result<Vec<(ResourceId, Saved)>, gl::Error> {
        let mut copies = Vec::new();
        for resource in pipeline.state() {
            let copy = match &self.allocations[resource].frame_start {
                _ if !of_frame_start => self.copy_resource(resource, None)?,
                Some(Saved::Image(texture)) => self.copy_texture(texture, None)?,
                Some(Saved::Buffer(buffer, length)) => self.copy_buffer(buffer, *length, None)?,
                None => continue,
            };
            copies.push((self.ids[resource].clone(), copy));
        }
        Ok(copies)
    }

    /// Has another context of the share group make the copies from now on. The pool can no longer be drawn into.
    pub fn copy_with(&mut self, gl: &gl::Context) -> Result<(), gl::Error> {
        self.copier = Copier::new(gl)?;
        self.gl = gl.clone();
        Ok(())
    }

    /// Takes over what [`Self::copy_state`] gave, which may have been of another build.
    pub fn load_state(&self, pipeline: &Pipeline, copies: &[(ResourceId, Saved)]) {
        for resource in pipeline.state() {
            self.put_back(resource, copies.iter().find(|(id, _)| *id == self.ids[resource]).map(|(_, copy)| copy));
        }
    }

    /// Copies of the images and buffers that a pass's shaders write.
    pub fn save_written(&self, pass: &Pass) -> Result<Vec<(usize, Saved)>, gl::Error> {
        let written = pass.uses.iter().filter(|used| used.access.writes && !pass.outputs.contains(&used.resource));
        let save = |resource| match self.written(resource, pass) {
            Some(texture) => self.copy_texture(texture, None),
            None => self.copy_resource(resource, None),
        };
        written.map(|used| Ok((used.resource, save(used.resource)?))).collect()
    }

    pub fn restore_written(&self, pass: &Pass, saved: &[(usize, Saved)]) {
        for (resource, copy) in saved {
            self.gl.barrier();
            match (copy, self.written(*resource, pass)) {
                (Saved::Image(copy), Some(texture)) => self.copier.copy(copy, texture),
                _ => self.put_back(*resource, Some(copy)),
            }
        }
    }
}
