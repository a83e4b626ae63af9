//! The thread that has the driver compile what the worker will soon need.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam_channel::Sender;

use super::reload::{Precompile, Shaders};
use super::worker::Job;
use crate::gl;
use crate::render::{Pipeline, ProgramVariant};

/// Long enough for a frame to reach the screen, which should not have to share the cores.
const DELAY: Duration = Duration::from_millis(40);
/// Mesa fills its cache on a thread of its own.
const CACHE_DELAY: Duration = Duration::from_millis(20);

/// It replaces any earlier one.
pub struct PrecompileJob {
    pub pipeline: Weak<Pipeline>,
    pub precompile: Precompile,
}

/// With no context it still asks for each exact build, which then compiles on the worker.
pub fn precompile(gl: Option<&gl::Context>, wanted: &Receiver<PrecompileJob>, jobs: &Sender<Job>) -> Option<()> {
    let mut next = None;
    loop {
        let now = next.take().or_else(|| wanted.recv().ok())?;
        next = wanted.recv_timeout(DELAY).ok();
        let Some(pipeline) = now.pipeline.upgrade() else { continue };
        let Precompile { shaders, size } = now.precompile;
        let mut compile = |variant| {
            for draw in pipeline.draws_to_precompile(variant) {
                next = wanted.try_iter().last().or(next.take());
                // A failure costs only time: the worker compiles for itself, and reports what it meets.
                if let Some(gl) = gl
                    && next.is_none()
                {
                    let _ = catch_unwind(AssertUnwindSafe(|| pipeline.precompile(gl, draw, variant, size)));
                    gl.take_messages();
                }
            }
        };
        match shaders {
            Shaders::Exact => {
                compile(ProgramVariant::Exact);
                std::thread::sleep(CACHE_DELAY);
                jobs.send(Job::Precompiled(Arc::downgrade(&pipeline))).ok()?;
            }
            Shaders::Preview { low_resolution } => {
                compile(ProgramVariant::Tunable);
                if low_resolution {
                    compile(ProgramVariant::Mapped);
                }
            }
        }
    }
}
