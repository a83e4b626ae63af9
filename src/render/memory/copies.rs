//! Copies of stores, made so that what they hold now can be put back later.

use super::{Content, Held, Memory, alike};
use crate::gl::{self, Buffer, Texture};
use crate::render::pipeline::{Pass, Pipeline};

pub enum Saved {
    Image(Texture),
    /// With its length.
    Buffer(Buffer, usize),
}

impl Saved {
    /// Whether it can be put into `held`. A target may have another size.
    pub(super) fn fits(&self, held: &Held) -> bool {
        match (self, &held.content) {
            (Self::Image(copy), Content::Target(surface)) => alike(copy, surface.drawn()),
            (Self::Buffer(_, length), Content::Buffer(buffer)) => *length == buffer.length,
            _ => false,
        }
    }
}

impl Memory {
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

    fn copy_store(&self, store: usize, spare: Option<Saved>) -> Result<Saved, gl::Error> {
        match &self.held[store].content {
            Content::Target(surface) => self.copy_texture(surface.drawn(), spare),
            Content::Buffer(buffer) => self.copy_buffer(&buffer.buffer, buffer.length, spare),
        }
    }

    /// With no copy that fits, the store starts afresh.
    fn put_back(&self, store: usize, copy: Option<&Saved>) {
        let held = &self.held[store];
        match (&held.content, copy.filter(|copy| copy.fits(held))) {
            (Content::Target(surface), Some(Saved::Image(copy))) => surface.fill(&self.copier, Some(copy)),
            (Content::Buffer(buffer), Some(Saved::Buffer(copy, length))) => copy.copy_to(&buffer.buffer, *length),
            _ => self.reset(store),
        }
    }

    pub fn take_snapshot(&mut self, pipeline: &Pipeline) -> Result<(), gl::Error> {
        for store in pipeline.state() {
            let spare = self.held[store].snapshot.take();
            self.held[store].snapshot = Some(self.copy_store(store, spare)?);
            self.held[store].snapshot_once_version = self.held[store].once_version;
        }
        Ok(())
    }

    pub fn restore_snapshot(&mut self, pipeline: &Pipeline) {
        for store in pipeline.state() {
            self.held[store].once_version = self.held[store].snapshot_once_version;
            self.put_back(store, self.held[store].snapshot.as_ref());
        }
    }

    pub fn drop_snapshot(&mut self) {
        for held in &mut self.held {
            held.snapshot = None;
            held.snapshot_once_version = None;
        }
    }

    /// Copies the state that `pass` writes, for [`Self::roll_back`].
    pub fn back_up(&mut self, pipeline: &Pipeline, pass: &Pass) -> Result<(), gl::Error> {
        for used in pipeline.state_written_by(pass) {
            let spare = self.held[used.store].backup.take();
            self.held[used.store].backup = Some(self.copy_store(used.store, spare)?);
        }
        Ok(())
    }

    /// Undoes the part of `pass` that has been run.
    pub fn roll_back(&self, pipeline: &Pipeline, pass: &Pass) {
        if pass.stores_to_memory {
            self.gl.barrier();
        }
        for used in pipeline.state_written_by(pass) {
            self.put_back(used.store, self.held[used.store].backup.as_ref());
        }
    }

    /// Copies of all state, by name: as it is, or as the snapshot has it.
    pub fn copy_state(&self, pipeline: &Pipeline, of_snapshot: bool) -> Result<Vec<(String, Saved)>, gl::Error> {
        let mut copies = Vec::new();
        for store in pipeline.state() {
            let copy = match &self.held[store].snapshot {
                _ if !of_snapshot => self.copy_store(store, None)?,
                Some(Saved::Image(texture)) => self.copy_texture(texture, None)?,
                Some(Saved::Buffer(buffer, length)) => self.copy_buffer(buffer, *length, None)?,
                None => continue,
            };
            copies.push((self.names[store].clone(), copy));
        }
        Ok(copies)
    }

    /// Takes over what [`Self::copy_state`] gave, which may have been of another build.
    pub fn load_state(&self, pipeline: &Pipeline, copies: &[(String, Saved)]) {
        for store in pipeline.state() {
            self.put_back(store, copies.iter().find(|(name, _)| *name == self.names[store]).map(|(_, copy)| copy));
        }
    }

    /// Copies of the images and buffers that a pass's shaders write.
    pub fn save_written(&self, pass: &Pass) -> Result<Vec<(usize, Saved)>, gl::Error> {
        let written = pass.uses.iter().filter(|used| used.access.writes && !pass.outputs.contains(&used.store));
        let save = |store| match self.written(store, pass) {
            Some(texture) => self.copy_texture(texture, None),
            None => self.copy_store(store, None),
        };
        written.map(|used| Ok((used.store, save(used.store)?))).collect()
    }

    pub fn restore_written(&self, pass: &Pass, saved: &[(usize, Saved)]) {
        for (store, copy) in saved {
            self.gl.barrier();
            match (copy, self.written(*store, pass)) {
                (Saved::Image(copy), Some(texture)) => self.copier.copy(copy, texture),
                _ => self.put_back(*store, Some(copy)),
            }
        }
    }
}
