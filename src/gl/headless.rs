//! A context for commands that show no window.

use super::{Context, Error};

/// Keeps a context current on this thread. Drop what was made with it first.
pub struct Headless {
    pub gl: Context,
    _current: Box<dyn std::any::Any>,
}

impl Headless {
    /// On the first device that works. Drivers list GPUs before software.
    pub fn new() -> Result<Self, Error> {
        let mut failure = Error::NoContext("EGL lists no device".into());
        Self::on_each_device()?.find_map(|made| made.map_err(|error| failure = error).ok()).ok_or(failure)
    }

    /// `wanted` is a device's number, or a part of its name.
    pub fn on(wanted: Option<&str>) -> Result<Self, Error> {
        let Some(wanted) = wanted else { return Self::new() };
        let is_named = |made: &Result<Self, Error>| {
            made.as_ref().is_ok_and(|made| made.gl.renderer().to_lowercase().contains(&wanted.to_lowercase()))
        };
        let mut devices = Self::on_each_device()?;
        let found = match wanted.parse() {
            Ok(number) => devices.nth(number),
            Err(_) => devices.find(is_named),
        };
        found.unwrap_or_else(|| Err(Error::NoDevice(wanted.into(), Self::devices().join("; "))))
    }

    /// Each device's number and name. No other `Headless` may be in use on this thread.
    pub fn devices() -> Vec<String> {
        let name = |made: Result<Self, Error>| made.map_or("one with no OpenGL 3.3".into(), |made| made.gl.renderer());
        Self::on_each_device()
            .into_iter()
            .flatten()
            .map(name)
            .enumerate()
            .map(|(number, name)| format!("{number}: {name}"))
            .collect()
    }
}

#[cfg(all(unix, not(target_vendor = "apple")))]
impl Headless {
    fn on_each_device() -> Result<impl Iterator<Item = Result<Self, Error>>, Error> {
        let devices = glutin::api::egl::device::Device::query_devices()
            .map_err(|error| Error::NoContext(format!("EGL is missing or has no driver ({error})")))?;
        Ok(devices.map(|device| Self::on_device(&device)))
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
    fn on_each_device() -> Result<impl Iterator<Item = Result<Self, Error>>, Error> {
        Ok(std::iter::once_with(Self::in_hidden_window))
    }

    /// These systems have no EGL, and choose the device themselves.
    fn in_hidden_window() -> Result<Self, Error> {
        let event_loop = winit::event_loop::EventLoop::new().map_err(|error| Error::NoContext(error.to_string()))?;
        let hidden = winit::window::Window::default_attributes().with_visible(false);
        let window =
            super::WindowContext::open(|display, template, pick| display.build(&event_loop, template, pick), hidden)?;
        window.gl.prepare();
        Ok(Self { gl: window.gl.clone(), _current: Box::new((window, event_loop)) })
    }
}
