//! A window with its context, and shared contexts for the threads that work for it.

use std::num::NonZeroU32;

use glam::UVec2;

use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder, GlConfig};
use glutin::context::{NotCurrentContext, NotCurrentGlContext, PossiblyCurrentContext};
use glutin::display::{GetGlDisplay, GlDisplay};
use glutin::surface::{GlSurface, Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use super::{Context, Error, create};

pub struct WindowContext {
    pub gl: Context,
    current: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    config: Config,
    pub window: Window,
}

type Picker = fn(Box<dyn Iterator<Item = Config> + '_>) -> Config;
type Built = Result<(Option<Window>, Config), Box<dyn std::error::Error>>;

fn no_context(error: impl ToString) -> Error {
    Error::NoContext(error.to_string())
}

/// Eight bits a channel, and nothing else that costs time or lets the desktop show through.
fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    let eight_bits = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    let extras = |config: &Config| {
        let unusual = (!config.hardware_accelerated(), config.color_buffer_type() != eight_bits);
        (unusual, config.num_samples(), config.alpha_size(), config.depth_size(), config.stencil_size())
    };
    configs.min_by_key(extras).expect("glutin fails rather than offer no configuration")
}

impl WindowContext {
    pub fn new(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self, Error> {
        Self::open(|display, template, pick| display.build(event_loop, template, pick), attributes)
    }

    /// `build` is a closure because glutin's trait for event loops cannot be named.
    pub(super) fn open(
        build: impl FnOnce(DisplayBuilder, ConfigTemplateBuilder, Picker) -> Built,
        attributes: WindowAttributes,
    ) -> Result<Self, Error> {
        let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
        let (window, config) =
            build(DisplayBuilder::new().with_window_attributes(Some(attributes)), template, plainest)
                .map_err(no_context)?;
        let window = window.ok_or_else(|| no_context("no window was made"))?;
        let handle = window.window_handle().map_err(no_context)?.as_raw();
        let attributes = window.build_surface_attributes(Default::default()).map_err(no_context)?;
        let surface = unsafe { config.display().create_window_surface(&config, &attributes) }?;
        let current = create::context(&config, Some(handle), None)?.make_current(&surface)?;
        // On Wayland a hidden window would block in a waiting swap; frame callbacks pace it instead.
        // A driver that refuses either is still paced by the caller's timer.
        let wayland = matches!(handle, RawWindowHandle::Wayland(_));
        let _ = surface.set_swap_interval(
            &current,
            if wayland { SwapInterval::DontWait } else { SwapInterval::Wait(NonZeroU32::MIN) },
        );
        Ok(Self { gl: unsafe { Context::load(&config.display()) }?, current, surface, config, window })
    }

    pub fn worker(&self) -> Result<Worker, Error> {
        // WGL ties a context to a window's pixel format, and the others ignore the window.
        let handle = self.window.window_handle().map_err(no_context)?.as_raw();
        Ok(Worker { gl: self.gl.clone(), context: create::context(&self.config, Some(handle), Some(&self.current))? })
    }

    pub fn resize(&self, size: UVec2) {
        if let Some((width, height)) = NonZeroU32::new(size.x).zip(NonZeroU32::new(size.y)) {
            self.surface.resize(&self.current, width, height);
        }
    }

    pub fn present(&self) -> Result<(), Error> {
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.current).map_err(|error| match error.error_kind() {
            glutin::error::ErrorKind::ContextLost => Error::Lost,
            _ => Error::Refused(error.to_string()),
        })?;
        self.gl.check()
    }
}

/// A context that shares a window's objects, on its way to another thread.
pub struct Worker {
    gl: Context,
    context: NotCurrentContext,
}

impl Worker {
    /// Runs `work` on a new thread, with the context current there.
    pub fn spawn(self, name: &str, work: impl FnOnce(Result<&Context, Error>) + Send + 'static) -> Result<(), Error> {
        let run = move || match create::current_without_surface(self.context) {
            Ok(_current) => {
                self.gl.prepare();
                work(Ok(&self.gl.for_this_thread()))
            }
            Err(error) => work(Err(error)),
        };
        let thread = std::thread::Builder::new().name(name.into()).stack_size(super::STACK_BYTES).spawn(run);
        thread.map(drop).map_err(|_| Error::OutOfMemory)
    }
}
