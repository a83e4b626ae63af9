//! Contexts that draw only into textures. Each can be made current on any thread.

use glutin::config::Config;
use glutin::context::{NotCurrentContext, NotCurrentGlContext, PossiblyCurrentContext};

use super::{Error, create};

pub struct Offscreen {
    context: NotCurrentContext,
    surface: Surface,
}

/// Keeps a context current on this thread.
pub struct Current {
    _context: PossiblyCurrentContext,
    _surface: Surface,
}

#[cfg(not(windows))]
struct Surface;

/// WGL need not accept a context with no device context, so each gets a window that is never shown.
#[cfg(windows)]
struct Surface {
    raw: glutin::surface::Surface<glutin::surface::WindowSurface>,
    _window: super::windows::HiddenWindow,
}

impl Offscreen {
    #[cfg(not(windows))]
    pub fn new(config: &Config, shared: Option<&PossiblyCurrentContext>) -> Result<Self, Error> {
        Ok(Self { context: create::context(config, None, shared)?, surface: Surface })
    }

    /// `shared` must be current on this thread or on none, or NVIDIA's driver refuses to share it.
    #[cfg(windows)]
    pub fn new(config: &Config, shared: Option<&PossiblyCurrentContext>) -> Result<Self, Error> {
        use glutin::display::{GetGlDisplay, GlDisplay};
        use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
        use std::num::NonZeroU32;

        let window = super::windows::HiddenWindow::new().map_err(create::no_context)?;
        let attributes =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(window.handle(), NonZeroU32::MIN, NonZeroU32::MIN);
        // SAFETY: the window is dropped after the surface.
        let raw = unsafe { config.display().create_window_surface(config, &attributes) }?;
        let context = create::context(config, Some(window.handle()), shared)?;
        Ok(Self { context, surface: Surface { raw, _window: window } })
    }

    pub fn make_current(self) -> Result<Current, Error> {
        Ok(Current { _context: self.surface.bind(self.context)?, _surface: self.surface })
    }
}

impl Surface {
    #[cfg(all(unix, not(target_vendor = "apple")))]
    fn bind(&self, context: NotCurrentContext) -> Result<PossiblyCurrentContext, Error> {
        let current = context.treat_as_possibly_current();
        match &current {
            PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless()?,
            PossiblyCurrentContext::Glx(context) => context.make_current_surfaceless()?,
        }
        Ok(current)
    }

    #[cfg(windows)]
    fn bind(&self, context: NotCurrentContext) -> Result<PossiblyCurrentContext, Error> {
        Ok(context.make_current(&self.raw)?)
    }

    /// glutin would have the main thread detach a view, and wait for good if that thread runs no event loop.
    #[cfg(target_vendor = "apple")]
    fn bind(&self, context: NotCurrentContext) -> Result<PossiblyCurrentContext, Error> {
        use glutin::context::{AsRawContext, RawContext};
        use objc2::runtime::AnyObject;

        let RawContext::Cgl(raw) = context.raw_context();
        // SAFETY: `raw` is the NSOpenGLContext that `context` keeps alive. It never has a view, and AppKit keeps only
        // the methods that concern a view to the main thread.
        objc2::rc::autoreleasepool(|_| unsafe {
            let () = objc2::msg_send![&*raw.cast::<AnyObject>(), makeCurrentContext];
        });
        Ok(context.treat_as_possibly_current())
    }
}
