//! Owns a GL name from the moment it is made, so that no failure can leak it.

use super::{Context, Error};

pub struct Object<Name: Copy + Send + 'static> {
    pub gl: Context,
    pub name: Name,
    delete: unsafe fn(&glow::Context, Name),
}

impl<Name: Copy + Send + 'static> Object<Name> {
    pub fn new(
        gl: &Context,
        created: Result<Name, String>,
        delete: unsafe fn(&glow::Context, Name),
    ) -> Result<Self, Error> {
        Ok(Self { gl: gl.clone(), name: created.map_err(Error::Refused)?, delete })
    }

    pub fn raw(&self) -> &glow::Context {
        &self.gl.raw
    }
}

impl<Name: Copy + Send + 'static> Drop for Object<Name> {
    fn drop(&mut self) {
        let Self { name, delete, .. } = *self;
        self.gl.on_own_thread(move |raw| unsafe { delete(raw, name) });
    }
}
