//! The driver's functions, its errors, and waiting for it.

use std::collections::HashMap;
use std::ffi::c_void;
use std::mem::transmute;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::ThreadId;
use std::time::Duration;

use glow::HasContext;
use glutin::display::{Display, GlDisplay};

use super::Error;
use super::block_values::BlockValues;
use super::limits::Driver;
use crate::project::Sampling;

#[derive(Clone)]
pub struct Context {
    pub(super) raw: Arc<glow::Context>,
    pub(super) extra: Extra,
    pub(super) driver: Arc<Driver>,
    own: Arc<PerThread>,
}

type Deletion = Box<dyn FnOnce(&glow::Context) + Send>;

/// What belongs to one context rather than to those that share objects.
struct PerThread {
    thread: ThreadId,
    /// Objects that were dropped on another thread.
    retired: Mutex<Vec<Deletion>>,
    /// There are few ways of sampling, so these are kept for good.
    samplers: Mutex<HashMap<(Sampling, bool), Option<glow::Sampler>>>,
    /// Those of the shader that is bound.
    bound_blocks: Mutex<Weak<BlockValues>>,
}

impl PerThread {
    fn here() -> Arc<Self> {
        Arc::new(Self {
            thread: std::thread::current().id(),
            retired: Mutex::default(),
            samplers: Mutex::default(),
            bound_blocks: Mutex::default(),
        })
    }
}

/// Functions that glow lacks. Each is `None` if the driver lacks it too.
#[derive(Clone, Copy)]
pub(super) struct Extra {
    reset_status: Option<unsafe extern "system" fn() -> u32>,
    pub set_debug_callback: Option<unsafe extern "system" fn(super::messages::Callback, *const c_void)>,
    /// glow's wrapper has room for one number only.
    pub get_program: Option<unsafe extern "system" fn(u32, u32, *mut i32)>,
    /// glow's panics before OpenGL 4.5, where it calls a function of OpenGL ES.
    pub get_query: Option<unsafe extern "system" fn(u32, u32, *mut u64)>,
    /// glow's wrapper gives no numbers on Mesa.
    pub describe_resource: Option<unsafe extern "system" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32)>,
    /// glow's wrapper allocates.
    pub uniform_location: Option<unsafe extern "system" fn(u32, *const std::ffi::c_char) -> i32>,
    pub count_resources: Option<unsafe extern "system" fn(u32, u32, u32, *mut i32)>,
    pub name_resource: Option<unsafe extern "system" fn(u32, u32, u32, i32, *mut i32, *mut u8)>,
}

impl Context {
    /// # Safety
    /// A context of `display` must be current.
    pub(super) unsafe fn load(display: &Display) -> Result<Self, Error> {
        // SAFETY: the display gives the addresses of the current context's functions.
        let raw = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
        let version = raw.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            return Err(Error::NoContext(format!("the driver offers only {}.{}", version.major, version.minor)));
        }
        let address = |extension, name| {
            if raw.supported_extensions().contains(extension) {
                display.get_proc_address(name)
            } else {
                std::ptr::null()
            }
        };
        // SAFETY: each address is null, or that of a function with the field's signature.
        #[expect(clippy::missing_transmute_annotations)]
        let extra = unsafe {
            Extra {
                reset_status: transmute(if raw.supported_extensions().contains("GL_KHR_robustness") {
                    display.get_proc_address(c"glGetGraphicsResetStatus")
                } else {
                    address("GL_ARB_robustness", c"glGetGraphicsResetStatusARB")
                }),
                set_debug_callback: transmute(address("GL_KHR_debug", c"glDebugMessageCallback")),
                get_program: transmute(display.get_proc_address(c"glGetProgramiv")),
                get_query: transmute(display.get_proc_address(c"glGetQueryObjectui64v")),
                describe_resource: transmute(address("GL_ARB_program_interface_query", c"glGetProgramResourceiv")),
                uniform_location: transmute(display.get_proc_address(c"glGetUniformLocation")),
                count_resources: transmute(address("GL_ARB_program_interface_query", c"glGetProgramInterfaceiv")),
                name_resource: transmute(address("GL_ARB_program_interface_query", c"glGetProgramResourceName")),
            }
        };
        Ok(Self { driver: Arc::new(Driver::of(&raw)), raw: Arc::new(raw), extra, own: PerThread::here() })
    }

    pub(super) fn bound_blocks(&self) -> MutexGuard<'_, Weak<BlockValues>> {
        self.own.bound_blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The same functions, for a context that is current on this thread.
    pub(super) fn for_this_thread(&self) -> Self {
        Self { own: PerThread::here(), ..self.clone() }
    }

    /// Deletes an object now, or else at the next [`Self::delete_retired`]. Vertex arrays exist only in their own
    /// context, and Mesa's software driver crashes if another deletes a program.
    pub(super) fn on_own_thread(&self, delete: impl FnOnce(&glow::Context) + Send + 'static) {
        if std::thread::current().id() == self.own.thread {
            delete(&self.raw);
        } else {
            self.own.retired.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(delete));
        }
    }

    pub fn delete_retired(&self) {
        let retired = std::mem::take(&mut *self.own.retired.lock().unwrap_or_else(PoisonError::into_inner));
        retired.into_iter().for_each(|delete| delete(&self.raw));
    }

    /// Deletes this context's objects as other threads drop them, and returns once none is left. The caller must hold
    /// no clone of the context.
    pub fn outlive_objects(&self) {
        while Arc::strong_count(&self.own) > 1 {
            self.delete_retired();
            std::thread::sleep(Duration::from_millis(100));
        }
        self.delete_retired();
    }

    /// Whether this very context made it, and not another that shares objects with it.
    pub fn owns(&self, texture: &super::Texture) -> bool {
        Arc::ptr_eq(&self.own, &texture.object.gl.own)
    }

    pub(super) fn sampler(&self, sampling: Sampling, compares: bool) -> Option<glow::Sampler> {
        let mut samplers = self.own.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        *samplers
            .entry((sampling, compares))
            .or_insert_with(|| super::texture::make_sampler(&self.raw, sampling, compares))
    }

    /// Waits for all that this context was asked to do, after which other contexts may use the results.
    pub fn finish(&self) -> Result<(), Error> {
        unsafe { self.raw.finish() };
        self.check()
    }

    /// Whether the driver is resetting the GPU, or has done so since it was last asked.
    pub(super) fn is_being_reset(&self) -> bool {
        self.extra.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR)
    }

    /// Whether a reset has taken this context and all its objects.
    pub fn is_lost(&self) -> bool {
        if self.is_being_reset() {
            self.lose();
        }
        self.is_known_lost()
    }

    pub fn check_reset(&self) -> Result<(), Error> {
        if self.is_lost() { Err(Error::Lost) } else { Ok(()) }
    }

    /// A lost object must not be deleted, since its name may now be that of another in a new context.
    pub(super) fn is_known_lost(&self) -> bool {
        self.driver.is_lost.load(Ordering::Relaxed)
    }

    pub(super) fn lose(&self) -> Error {
        self.driver.is_lost.store(true, Ordering::Relaxed);
        Error::Lost
    }

    /// Whether any call since the last check failed.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.check_reset()?;
        match unsafe { self.raw.get_error() } {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => Err(Error::OutOfMemory),
            glow::CONTEXT_LOST => Err(self.lose()),
            glow::INVALID_ENUM => Err(Error::Refused("GL_INVALID_ENUM".into())),
            glow::INVALID_VALUE => Err(Error::Refused("GL_INVALID_VALUE".into())),
            glow::INVALID_OPERATION => Err(Error::Refused("GL_INVALID_OPERATION".into())),
            glow::INVALID_FRAMEBUFFER_OPERATION => Err(Error::Refused("GL_INVALID_FRAMEBUFFER_OPERATION".into())),
            code => Err(Error::Refused(format!("GL error {code:#06x}"))),
        }
    }
}

/// A point in one context's work that another can wait for.
pub struct Fence {
    gl: Context,
    raw: glow::Fence,
}

// SAFETY: sync objects belong to the share group, not to a thread.
unsafe impl Send for Fence {}

impl Fence {
    pub fn new(gl: &Context) -> Result<Self, Error> {
        let raw = unsafe { gl.raw.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) }.map_err(Error::Refused)?;
        unsafe { gl.raw.flush() };
        Ok(Self { gl: gl.clone(), raw })
    }

    /// Blocks until the fence is passed.
    pub fn finish(self) {
        while unsafe { self.gl.raw.client_wait_sync(self.raw, 0, i32::MAX) } == glow::TIMEOUT_EXPIRED {}
    }

    /// Holds back this thread's later GL calls until the fence is passed.
    pub fn wait(self) {
        unsafe { self.gl.raw.wait_sync(self.raw, 0, glow::TIMEOUT_IGNORED) };
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        if !self.gl.is_known_lost() {
            // SAFETY: only this value owns the sync object, and its share group is not lost.
            unsafe { self.gl.raw.delete_sync(self.raw) };
        }
    }
}
#[cfg(test)]
mod tests {
    use super::*;
    use crate::gl::Headless;

    #[test]
    fn a_reset_of_the_gpu_is_reported_at_the_next_wait() {
        extern "system" fn guilty() -> u32 {
            glow::GUILTY_CONTEXT_RESET
        }
        let Headless { gl, .. } = &Headless::new().unwrap();
        assert!(gl.extra.reset_status.is_some() && gl.finish().is_ok());
        assert!(matches!(
            Context { extra: Extra { reset_status: Some(guilty), ..gl.extra }, ..gl.clone() }.finish(),
            Err(Error::Lost)
        ));
        // The driver no longer says so.
        assert!(matches!(gl.finish(), Err(Error::Lost)));
    }
}
