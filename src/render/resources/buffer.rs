//! A buffer of the project, with its initial contents.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::files::Blobs;
use crate::gl::{self, Buffer};
use crate::project::{self, MAX_BUFFER_BYTES, Origin, Spanned};

pub struct GpuBuffer {
    pub buffer: Arc<Buffer>,
    pub length: usize,
    /// What it holds at the start, before its zeros.
    initial: Vec<u8>,
}

impl GpuBuffer {
    pub(super) fn load(
        gl: &gl::Context,
        described: &Spanned<project::Buffer>,
        origin: &Origin,
        blobs: &mut Blobs,
    ) -> Result<Self, Diagnostic> {
        let project::Buffer { bytes, file, data, component, .. } = described.get_ref();
        let read = |name| blobs.read(&origin.path(name)?).map_err(|error| origin.unreadable(name, error));
        let mut initial = file.as_ref().map(read).transpose()?.unwrap_or_default();
        if let Some(data) = data {
            for &number in &data.get_ref().0 {
                component.write(number, &mut initial).ok_or_else(|| {
                    origin.error(data, format!("{number} does not fit the type {}", component.name()))
                })?;
            }
        }
        let length = bytes.as_ref().map_or(initial.len(), |bytes| *bytes.get_ref() as usize);
        if initial.len() > length || !(1..=MAX_BUFFER_BYTES as usize).contains(&length) {
            let most = length.clamp(1, MAX_BUFFER_BYTES as usize);
            return Err(origin
                .error(described, format!("its content has {} bytes, and must have from 1 to {most}", initial.len())));
        }
        let buffer = Buffer::storage(gl, &initial, length).map_err(|error| origin.error(described, error))?;
        Ok(Self { buffer: Arc::new(buffer), length, initial })
    }

    /// The memory that it takes, here and in the driver.
    pub fn bytes(&self) -> u64 {
        (self.length + self.initial.len()) as u64
    }

    pub fn reset(&self) {
        self.buffer.reset(&self.initial, self.length);
    }
}
