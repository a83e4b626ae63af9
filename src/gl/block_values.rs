//! The contents of uniform blocks whose members are set one by one, and not from a project's buffer.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::uniform::{Uniform, UniformStorage};
use super::{Block, Buffer, Cell, Context, Error};

pub(super) struct BlockValues {
    /// For each uniform block: what its members were set to, and a buffer for that.
    blocks: Vec<(Mutex<Vec<u8>>, Buffer)>,
    /// Each member's name without its block's, the index of that block, and its place in it.
    members: Vec<(String, usize, Cell)>,
}

impl BlockValues {
    pub fn new(gl: &Context, blocks: &[Block], uniforms: &[Uniform]) -> Result<Self, Error> {
        let zeros = |block: &Block| Ok((Mutex::new(vec![0; block.least_bytes]), Buffer::new(gl, &[])?));
        let member = |uniform: &Uniform| match uniform.storage {
            UniformStorage::Block(block, cell) => Some((uniform.name.rsplit('.').next()?.to_owned(), block, cell)),
            UniformStorage::Location(_) => None,
        };
        Ok(Self {
            blocks: blocks.iter().filter(|block| !block.storage).map(zeros).collect::<Result<_, Error>>()?,
            members: uniforms.iter().filter_map(member).collect(),
        })
    }

    fn bytes(&self, block: usize) -> MutexGuard<'_, Vec<u8>> {
        self.blocks[block].0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It takes effect at the next [`Self::upload`].
    pub fn write(&self, block: usize, cell: Cell, value: &[f64]) {
        cell.write(value, &mut self.bytes(block));
    }

    /// `None` for a storage block.
    pub fn upload(&self, block: usize) -> Option<&Buffer> {
        let (_, buffer) = self.blocks.get(block)?;
        buffer.replace(&self.bytes(block));
        Some(buffer)
    }

    /// Sets the member of this name for the next draw, if there is one.
    pub fn set_member(&self, name: &[u8], value: &[f64]) {
        if let Some(&(_, block, cell)) = self.members.iter().find(|(own, ..)| own.as_bytes() == name) {
            self.write(block, cell, value);
            self.upload(block);
        }
    }
}
