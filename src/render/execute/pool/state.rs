//! All of the state at once: as copies to go back to, or as bytes for a file.

use std::collections::VecDeque;

use super::{Content, ResourcePool, Saved};
use crate::diagnostic::Diagnostic;
use crate::gl;
use crate::render::pipeline::Pipeline;

/// A copy of one resource of the state.
pub struct StateCopy {
    saved: Saved,
    once_version: Option<u64>,
}

impl ResourcePool {
    fn bytes_of(&self, resource: usize) -> u64 {
        match &self.allocations[resource].content {
            Content::Target(surface) => surface.drawn().spec.bytes(),
            Content::Buffer(buffer) => buffer.length as u64,
        }
    }

    pub fn state_bytes(&self, pipeline: &Pipeline) -> u64 {
        pipeline.state().map(|resource| self.bytes_of(resource)).sum()
    }

    /// `copies` is empty, or holds an earlier copy of the same state, whose memory is used again.
    pub fn save_state(&self, pipeline: &Pipeline, copies: &mut VecDeque<StateCopy>) -> Result<(), gl::Error> {
        let has_spares = !copies.is_empty();
        for resource in pipeline.state() {
            let spare = if has_spares { copies.pop_front().map(|copy| copy.saved) } else { None };
            let saved = self.copy_resource(resource, spare)?;
            copies.push_back(StateCopy { saved, once_version: self.allocations[resource].versions.once });
        }
        Ok(())
    }

    pub fn restore_state(&mut self, pipeline: &Pipeline, copies: &VecDeque<StateCopy>) {
        for (resource, copy) in pipeline.state().zip(copies) {
            self.allocations[resource].versions.once = copy.once_version;
            self.put_back(resource, Some(&copy.saved));
        }
    }

    /// The name and the content of each resource of the state.
    pub fn read_state(&self, pipeline: &Pipeline) -> Result<Vec<(String, Vec<u8>)>, Diagnostic> {
        let mut parts = Vec::new();
        for resource in pipeline.state() {
            let bytes = match &self.allocations[resource].content {
                Content::Target(surface) if surface.multi.is_some() => {
                    let cause = "state that has several samples a pixel cannot be written to a checkpoint";
                    return Err(pipeline.graph_resources[resource].place.error(cause));
                }
                Content::Target(surface) => surface.front.read(),
                Content::Buffer(buffer) => buffer.buffer.read(0..buffer.length),
            };
            parts.push((self.ids[resource].name().unwrap_or_default().to_owned(), bytes));
        }
        Ok(parts)
    }

    /// Takes what [`Self::read_state`] gave.
    pub fn write_state(&self, pipeline: &Pipeline, parts: &[(String, Vec<u8>)]) -> Result<(), Diagnostic> {
        for resource in pipeline.state() {
            let id = &self.ids[resource];
            let fits = |(name, bytes): &&(String, Vec<u8>)| {
                id.name().unwrap_or_default() == name && bytes.len() as u64 == self.bytes_of(resource)
            };
            match (parts.iter().find(fits), &self.allocations[resource].content) {
                (Some((_, bytes)), Content::Target(surface)) if surface.multi.is_none() => surface.front.write(bytes),
                (Some((_, bytes)), Content::Buffer(buffer)) => buffer.buffer.reset(bytes, buffer.length),
                _ => {
                    return Err(Diagnostic::error(format!("this checkpoint does not hold {id} as the project has it")));
                }
            }
        }
        Ok(())
    }
}
