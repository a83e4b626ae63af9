//! Owns a GL name from the moment it is made, so that no failure can leak it.

use super::{Context, Error};

pub struct Object<Name: Copy> {
    pub gl: Context,
    pub name: Name,
    delete: fn(&Context, Name),
}

impl<Name: Copy> Object<Name> {
    pub fn new(gl: &Context, created: Result<Name, String>, delete: fn(&Context, Name)) -> Result<Self, Error> {
        Ok(Self { gl: gl.clone(), name: created.map_err(Error::Refused)?, delete })
    }

    pub fn raw(&self) -> &glow::Context {
        &self.gl.raw
    }
}

impl<Name: Copy> Drop for Object<Name> {
    fn drop(&mut self) {
        (self.delete)(&self.gl, self.name);
    }
}
