//! Times the driver's work without waiting for it.

use std::time::Duration;

use glow::HasContext;

use super::object::Object;
use super::{Context, Error};

pub struct Timer(Object<glow::Query>);

impl Timer {
    pub fn new(gl: &Context) -> Result<Self, Error> {
        Object::new(gl, unsafe { gl.raw.create_query() }, glow::Context::delete_query).map(Self)
    }

    /// Only one can run at a time.
    pub fn time<T>(&self, calls: impl FnOnce() -> T) -> T {
        unsafe { self.0.raw().begin_query(glow::TIME_ELAPSED, self.0.name) };
        let outcome = calls();
        unsafe { self.0.raw().end_query(glow::TIME_ELAPSED) };
        outcome
    }

    /// It waits unless the calls are finished.
    pub fn elapsed(&self) -> Duration {
        let mut nanoseconds = 0;
        if let Some(get) = self.0.gl.extra.get_query {
            // SAFETY: this query writes one 64-bit number.
            unsafe { get(self.0.name.0.get(), glow::QUERY_RESULT, &mut nanoseconds) };
        }
        Duration::from_nanos(nanoseconds)
    }
}
