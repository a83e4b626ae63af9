//! A context for commands that show no window.

use super::{Context, Error};

/// Keeps a context current on this thread. Drop what was made with it first.
pub struct Headless {
    pub gl: Context,
    _current: Box<dyn std::any::Any>,
}

#[cfg(all(unix, not(target_vendor = "apple")))]
impl Headless {
    /// Uses the first EGL device that works. Drivers list GPUs before software.
    pub fn new() -> Result<Self, Error> {
        let devices = glutin::api::egl::device::Device::query_devices();
        let mut failure = Error::NoContext("EGL lists no device".into());
        for device in devices.map_err(|error| Error::NoContext(format!("EGL is missing or has no driver ({error})")))? {
            match Self::on_device(&device) {
                Ok(headless) => return Ok(headless),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn on_device(device: &glutin::api::egl::device::Device) -> Result<Self, Error> {
        use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
        use glutin::display::{Display, GlDisplay};

        let display = Display::Egl(unsafe { glutin::api::egl::display::Display::with_device(device, None) }?);
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
        let config = unsafe { display.find_configs(template.build()) }?.next();
        let config = config.ok_or_else(|| Error::NoContext("the driver has no desktop OpenGL".into()))?;
        let current = super::create::current_without_surface(super::create::context(&config, None, None)?)?;
        let gl = unsafe { Context::load(&display) }?;
        gl.prepare();
        Ok(Self { gl, _current: Box::new(current) })
    }
}

#[cfg(any(windows, target_vendor = "apple"))]
impl Headless {
    /// These systems have no EGL, and give a context through a window, which stays hidden.
    pub fn new() -> Result<Self, Error> {
        let event_loop = winit::event_loop::EventLoop::new().map_err(|error| Error::NoContext(error.to_string()))?;
        let hidden = winit::window::Window::default_attributes().with_visible(false);
        let window =
            super::WindowContext::open(|display, template, pick| display.build(&event_loop, template, pick), hidden)?;
        window.gl.prepare();
        Ok(Self { gl: window.gl.clone(), _current: Box::new((window, event_loop)) })
    }
}
