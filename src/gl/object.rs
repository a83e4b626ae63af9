//! Owns a GL name from the moment it is made, so that no failure can leak it.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Context, Error};

static ALIVE: AtomicUsize = AtomicUsize::new(0);

/// How many have been made and not yet deleted, in all contexts.
pub fn object_count() -> usize {
    ALIVE.load(Ordering::Relaxed)
}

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
        let name = created.map_err(Error::Refused)?;
        ALIVE.fetch_add(1, Ordering::Relaxed);
        Ok(Self { gl: gl.clone(), name, delete })
    }

    pub fn raw(&self) -> &glow::Context {
        &self.gl.raw
    }
}

impl<Name: Copy + Send + 'static> Drop for Object<Name> {
    fn drop(&mut self) {
        let Self { name, delete, .. } = *self;
        if self.gl.is_known_lost() {
            ALIVE.fetch_sub(1, Ordering::Relaxed);
            return;
        }
        self.gl.on_own_thread(move |raw| {
            ALIVE.fetch_sub(1, Ordering::Relaxed);
            // SAFETY: this object alone owned the name, and the closure runs once, on the thread that made it.
            unsafe { delete(raw, name) }
        });
    }
}
