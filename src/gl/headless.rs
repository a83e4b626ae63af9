//! A context for commands that show no window.

use glutin::config::Config;
use glutin::display::{Display, GetGlDisplay, GlDisplay};

use super::offscreen::{Current, Offscreen};
use super::{Context, Error, create};

/// Keeps a context current on this thread. Drop what was made with it first.
pub struct Headless {
    pub gl: Context,
    _current: Current,
}

impl Headless {
    /// On the first device that works. Drivers list GPUs before software.
    pub fn new() -> Result<Self, Error> {
        let mut failure = create::no_context("EGL lists no device");
        for made in Self::on_each_device()? {
            match made {
                Ok(headless) => return Ok(headless),
                Err(error) => failure = error,
            }
        }
        Err(failure)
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

    fn with_config(config: &Config) -> Result<Self, Error> {
        let current = Offscreen::new(config, None)?.make_current()?;
        // SAFETY: a context of this display was just made current.
        let gl = unsafe { Context::load(&config.display()) }?;
        gl.prepare();
        Ok(Self { gl, _current: current })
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

        // SAFETY: EGL itself listed the device, and no native display handle is passed.
        let display = Display::Egl(unsafe { glutin::api::egl::display::Display::with_device(device, None) }?);
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
        // SAFETY: the template names no native window.
        let config = unsafe { display.find_configs(template.build()) }?.next();
        let config = config.ok_or_else(|| create::no_context("the driver has no desktop OpenGL"))?;
        Self::with_config(&config)
    }
}

/// These systems have no EGL, and choose the device themselves.
#[cfg(any(windows, target_vendor = "apple"))]
impl Headless {
    fn on_each_device() -> Result<impl Iterator<Item = Result<Self, Error>>, Error> {
        Ok(std::iter::once_with(Self::on_default_device))
    }

    #[cfg(windows)]
    fn on_default_device() -> Result<Self, Error> {
        use glutin::display::DisplayApiPreference;
        use winit::raw_window_handle::WindowsDisplayHandle;

        // WGL tells what it can do only through a window.
        let window = super::windows::HiddenWindow::new().map_err(create::no_context)?;
        let api = DisplayApiPreference::Wgl(Some(window.handle()));
        // SAFETY: the window outlives these calls, and the context gets a window of its own.
        let display = unsafe { Display::new(WindowsDisplayHandle::new().into(), api) }?;
        let template = create::template().compatible_with_native_window(window.handle());
        // SAFETY: the window that the template names is still alive.
        let config = create::plainest(unsafe { display.find_configs(template.build()) }?);
        Self::with_config(&config.ok_or_else(|| create::no_context("the driver has no pixel format"))?)
    }

    /// This opens no window, so it needs no desktop and works on any thread.
    #[cfg(target_vendor = "apple")]
    fn on_default_device() -> Result<Self, Error> {
        use glutin::display::DisplayApiPreference;
        use winit::raw_window_handle::AppKitDisplayHandle;

        // SAFETY: AppKit's display handle holds no pointer.
        let display = unsafe { Display::new(AppKitDisplayHandle::new().into(), DisplayApiPreference::Cgl) }?;
        // SAFETY: the template names no native window.
        let config = create::plainest(unsafe { display.find_configs(create::template().build()) }?);
        Self::with_config(&config.ok_or_else(|| create::no_context("the driver has no pixel format"))?)
    }
}
