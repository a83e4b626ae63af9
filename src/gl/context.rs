//! The driver's functions, its description, and the state that belongs to no object.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::ThreadId;

use glam::{IVec2, UVec2};
use glow::HasContext;
use glutin::display::{Display, GlDisplay};

use super::Error;
use crate::project::{Cull, Sampling};

#[derive(Clone)]
pub struct Context {
    pub(super) raw: Arc<glow::Context>,
    /// `glGetGraphicsResetStatus`, which glow lacks.
    reset_status: Option<unsafe extern "system" fn() -> u32>,
    own: Arc<PerThread>,
}

type Deletion = Box<dyn FnOnce(&glow::Context) + Send>;

/// What belongs to one context rather than to those that share objects.
struct PerThread {
    thread: ThreadId,
    /// Objects that were dropped on another thread.
    retired: Mutex<Vec<Deletion>>,
    /// There are few ways of sampling, so these are kept for good.
    samplers: Mutex<HashMap<Sampling, Option<glow::Sampler>>>,
}

impl PerThread {
    fn here() -> Arc<Self> {
        Arc::new(Self { thread: std::thread::current().id(), retired: Mutex::default(), samplers: Mutex::default() })
    }
}

/// Pixels from the bottom left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: IVec2,
    pub size: UVec2,
}

#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum Factor {
    Zero = glow::ZERO,
    One = glow::ONE,
    SourceAlpha = glow::SRC_ALPHA,
    OneMinusSourceAlpha = glow::ONE_MINUS_SRC_ALPHA,
    DestinationColor = glow::DST_COLOR,
}

/// The factors of the source and of the destination.
#[derive(Clone, Copy, Debug)]
pub struct Blending {
    pub color: [Factor; 2],
    pub alpha: [Factor; 2],
}

impl Context {
    /// # Safety
    /// A context of `display` must be current.
    pub(super) unsafe fn load(display: &Display) -> Result<Self, Error> {
        let raw = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
        let version = raw.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            return Err(Error::NoContext(format!("the driver offers only {}.{}", version.major, version.minor)));
        }
        let robust = raw.supported_extensions().contains("GL_ARB_robustness");
        let address = if robust { display.get_proc_address(c"glGetGraphicsResetStatusARB") } else { std::ptr::null() };
        // SAFETY: the address is null, or that of a function with this signature.
        let reset_status = unsafe {
            std::mem::transmute::<*const std::ffi::c_void, Option<unsafe extern "system" fn() -> u32>>(address)
        };
        Ok(Self { raw: Arc::new(raw), reset_status, own: PerThread::here() })
    }

    fn text(&self, parameter: u32) -> String {
        unsafe { self.raw.get_parameter_string(parameter) }
    }

    fn number(&self, parameter: u32) -> u32 {
        unsafe { self.raw.get_parameter_i32(parameter) as u32 }
    }

    /// The driver and its limits, as labelled facts.
    pub fn description(&self) -> Vec<(&'static str, String)> {
        vec![
            ("Renderer", self.text(glow::RENDERER)),
            ("Vendor", self.text(glow::VENDOR)),
            ("OpenGL", self.text(glow::VERSION)),
            ("GLSL", self.text(glow::SHADING_LANGUAGE_VERSION)),
            ("Largest picture", format!("{0}x{0}", self.max_side())),
            ("Uniform components", self.number(glow::MAX_FRAGMENT_UNIFORM_COMPONENTS).to_string()),
            ("Texture units", self.texture_units().to_string()),
        ]
    }

    pub fn max_side(&self) -> u32 {
        self.number(glow::MAX_TEXTURE_SIZE)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.raw.supported_extensions().contains(name)
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        let renderer = self.text(glow::RENDERER).to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"].iter().any(|name| renderer.contains(name))
    }

    pub(super) fn is_mesa(&self) -> bool {
        self.raw.version().vendor_info.contains("Mesa")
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

    pub(super) fn sampler(&self, sampling: Sampling) -> Option<glow::Sampler> {
        let mut samplers = self.own.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        *samplers.entry(sampling).or_insert_with(|| super::texture::make_sampler(&self.raw, sampling))
    }

    pub fn texture_units(&self) -> usize {
        self.number(glow::MAX_TEXTURE_IMAGE_UNITS) as usize
    }

    fn switch(&self, feature: u32, on: bool) {
        unsafe { if on { self.raw.enable(feature) } else { self.raw.disable(feature) } }
    }

    /// A `mirrored` mesh has its winding turned around.
    pub fn set_faces(&self, depth: bool, cull: Cull, mirrored: bool, wireframe: bool) {
        self.switch(glow::DEPTH_TEST, depth);
        self.switch(glow::CULL_FACE, cull != Cull::None);
        self.switch(glow::PROGRAM_POINT_SIZE, true);
        unsafe {
            // A later pass can then draw over the same surface.
            self.raw.depth_func(glow::LEQUAL);
            self.raw.cull_face(if cull == Cull::Front { glow::FRONT } else { glow::BACK });
            self.raw.front_face(if mirrored { glow::CW } else { glow::CCW });
            self.raw.polygon_mode(glow::FRONT_AND_BACK, if wireframe { glow::LINE } else { glow::FILL });
        }
    }

    pub fn set_scissor(&self, rect: Option<Rect>) {
        unsafe {
            let Some(Rect { min, size }) = rect else { return self.raw.disable(glow::SCISSOR_TEST) };
            self.raw.enable(glow::SCISSOR_TEST);
            self.raw.scissor(min.x, min.y, size.x as i32, size.y as i32);
        }
    }

    /// Sends later draws to this part of the window.
    pub fn draw_into_window(&self, place: Rect) {
        self.set_scissor(Some(place));
        unsafe {
            self.raw.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
            self.raw.viewport(place.min.x, place.min.y, place.size.x as i32, place.size.y as i32);
        }
    }

    pub fn set_blending(&self, blending: Option<Blending>) {
        unsafe {
            let Some(Blending { color, alpha }) = blending else { return self.raw.disable(glow::BLEND) };
            self.raw.enable(glow::BLEND);
            self.raw.blend_func_separate(color[0] as u32, color[1] as u32, alpha[0] as u32, alpha[1] as u32);
        }
    }

    /// Fills the scissor rectangle, or all of the bound framebuffer, and resets its depth.
    pub fn clear(&self, [r, g, b, a]: [f32; 4]) {
        unsafe {
            self.raw.clear_color(r, g, b, a);
            self.raw.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    /// Waits for all that this context was asked to do, after which other contexts may use the results.
    pub fn finish(&self) -> Result<(), Error> {
        unsafe { self.raw.finish() };
        self.check()
    }

    /// Whether any call since the last check failed.
    pub(super) fn check(&self) -> Result<(), Error> {
        if self.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR) {
            return Err(Error::Lost);
        }
        match unsafe { self.raw.get_error() } {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => Err(Error::OutOfMemory),
            glow::CONTEXT_LOST => Err(Error::Lost),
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
        unsafe { self.gl.raw.delete_sync(self.raw) };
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
        assert!(gl.reset_status.is_some() && gl.finish().is_ok());
        assert!(matches!(Context { reset_status: Some(guilty), ..gl.clone() }.finish(), Err(Error::Lost)));
    }
}
