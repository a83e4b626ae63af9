//! A window with its context, and shared contexts for the threads that work for it.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use glam::UVec2;

use glutin::config::Config;
use glutin::context::{NotCurrentGlContext, PossiblyCurrentContext, PossiblyCurrentGlContext};
use glutin::display::{GetGlDisplay, GlDisplay};
use glutin::surface::{GlSurface, Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use super::create::{self, no_context};
use super::offscreen::Offscreen;
use super::{Context, Error};

const RESET_WAIT: Duration = Duration::from_secs(2);

/// It stays on the event loop's thread, as AppKit requires of a window and of the context that draws in it.
pub struct WindowContext {
    pub gl: Context,
    current: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    config: Config,
    pub window: Window,
    pub is_on_wayland: bool,
}

/// Another window that a [`WindowContext`] draws in.
pub struct SecondWindow {
    surface: Surface<WindowSurface>,
    pub window: Window,
}

impl WindowContext {
    pub fn new(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self, Error> {
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        let built = builder.build(event_loop, create::template(), |configs| {
            create::plainest(configs).expect("glutin fails rather than offer no configuration")
        });
        let (window, config) = built.map_err(no_context)?;
        let window = window.ok_or_else(|| no_context("no window was made"))?;
        let handle = window.window_handle().map_err(no_context)?.as_raw();
        let attributes = window.build_surface_attributes(Default::default()).map_err(no_context)?;
        // SAFETY: `WindowContext` owns the window, and drops it after the surface.
        let surface = unsafe { config.display().create_window_surface(&config, &attributes) }?;
        let is_on_wayland = matches!(handle, RawWindowHandle::Wayland(_));
        let (gl, current) = make_context(&config, handle, &surface)?;
        Ok(Self { gl, current, surface, config, window, is_on_wayland })
    }

    /// Puts a new context in the place of one that a GPU reset has taken. No object carries over.
    pub fn renew(&mut self) -> Result<(), Error> {
        self.gl.lose();
        // A context that is made before the reset is over is lost too. Some drivers never say that it is over.
        let deadline = Instant::now() + RESET_WAIT;
        while self.gl.is_being_reset() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let handle = self.window.window_handle().map_err(no_context)?.as_raw();
        let (gl, current) = make_context(&self.config, handle, &self.surface)?;
        self.gl = gl;
        self.current = current;
        Ok(())
    }

    pub fn worker(&self) -> Result<Worker, Error> {
        Ok(Worker { gl: self.gl.clone(), context: Offscreen::new(&self.config, Some(&self.current))? })
    }

    pub fn resize(&self, size: UVec2) {
        if let Some((width, height)) = NonZeroU32::new(size.x).zip(NonZeroU32::new(size.y)) {
            self.surface.resize(&self.current, width, height);
        }
    }

    pub fn present(&self) -> Result<(), Error> {
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.current).map_err(|error| self.failure(&error))?;
        self.gl.check()
    }

    pub fn second_window(
        &self,
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
    ) -> Result<SecondWindow, Error> {
        let window = glutin_winit::finalize_window(event_loop, attributes, &self.config).map_err(no_context)?;
        let attributes = window.build_surface_attributes(Default::default()).map_err(no_context)?;
        // SAFETY: `SecondWindow` owns the window, and drops it after the surface.
        let surface = unsafe { self.config.display().create_window_surface(&self.config, &attributes) }?;
        Ok(SecondWindow { surface, window })
    }

    /// Whether [`Self::present`] waits for the display. If two windows both waited, each would get half the frames.
    pub fn set_pacing(&self, waits: bool) {
        set_pacing(&self.surface, &self.current, waits && !self.is_on_wayland);
    }

    /// Has `draw` fill the second window, which has this size, and shows the result. That window then sets the pace.
    pub fn present_in(&self, second: &SecondWindow, size: UVec2, draw: impl FnOnce(&Context)) -> Result<(), Error> {
        let Some((width, height)) = NonZeroU32::new(size.x).zip(NonZeroU32::new(size.y)) else { return Ok(()) };
        let presented = self.current.make_current(&second.surface).and_then(|()| {
            second.surface.resize(&self.current, width, height);
            // On macOS the interval belongs to the context, so it is set at each change of window.
            set_pacing(&second.surface, &self.current, !self.is_on_wayland);
            draw(&self.gl);
            second.window.pre_present_notify();
            second.surface.swap_buffers(&self.current)
        });
        let restored = self.current.make_current(&self.surface);
        self.set_pacing(false);
        presented.and(restored).map_err(|error| self.failure(&error))?;
        self.gl.check()
    }

    fn failure(&self, error: &glutin::error::Error) -> Error {
        match error.error_kind() {
            glutin::error::ErrorKind::ContextLost => self.gl.lose(),
            _ => Error::Refused(error.to_string()),
        }
    }
}

/// A driver that refuses is still paced by the caller's timer.
fn set_pacing(surface: &Surface<WindowSurface>, current: &PossiblyCurrentContext, waits: bool) {
    let interval = if waits { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
    let _ = surface.set_swap_interval(current, interval);
}

fn make_context(
    config: &Config,
    window: RawWindowHandle,
    surface: &Surface<WindowSurface>,
) -> Result<(Context, PossiblyCurrentContext), Error> {
    let current = create::context(config, Some(window), None)?.make_current(surface)?;
    // On Wayland a hidden window would block in a waiting swap; frame callbacks pace it instead.
    set_pacing(surface, &current, !matches!(window, RawWindowHandle::Wayland(_)));
    // SAFETY: a context of this display was just made current.
    Ok((unsafe { Context::load(&config.display()) }?, current))
}

/// A context that shares a window's objects, on its way to another thread.
pub struct Worker {
    gl: Context,
    context: Offscreen,
}

impl Worker {
    /// Runs `work` on a new thread, with the context current there.
    pub fn spawn(self, name: &str, work: impl FnOnce(Result<&Context, Error>) + Send + 'static) -> Result<(), Error> {
        let run = move || match self.context.make_current() {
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
