//! Whether anyone can see the window. On Wayland the compositor stops asking for frames instead.

use std::time::{Duration, Instant};

use winit::window::Window;

/// Asking costs a round trip to the display server.
const RECHECK: Duration = Duration::from_millis(200);

pub struct Visibility {
    pub occluded: bool,
    away: bool,
    /// `None` if something has happened since.
    checked: Option<Instant>,
    mapping: Option<x11::Mapping>,
}

impl Visibility {
    pub fn new(window: &Window) -> Self {
        // The first picture is drawn while the window manager is still placing the window.
        Self { occluded: false, away: false, checked: Some(Instant::now()), mapping: x11::Mapping::of(window) }
    }

    /// Call for any event that could mean that the window is back.
    pub fn stirred(&mut self) {
        if self.away {
            self.checked = None;
        }
    }

    pub fn is_hidden(&mut self, window: &Window) -> bool {
        if self.checked.is_none_or(|at| at.elapsed() > RECHECK) {
            self.checked = Some(Instant::now());
            self.away = self
                .mapping
                .as_ref()
                .map_or_else(|| window.is_minimized() == Some(true), |mapping| !mapping.is_viewable());
        }
        self.occluded || self.away
    }
}

/// X11 hides a window that is minimised or on another desktop by unmapping it, which winit does not report.
#[cfg(all(unix, not(target_vendor = "apple")))]
mod x11 {
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{ConnectionExt, MapState};

    pub struct Mapping(x11rb::rust_connection::RustConnection, u32);

    impl Mapping {
        pub fn of(window: &winit::window::Window) -> Option<Self> {
            let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else { return None };
            Some(Self(x11rb::connect(None).ok()?.0, handle.window as u32))
        }

        pub fn is_viewable(&self) -> bool {
            let attributes = self.0.get_window_attributes(self.1).ok().and_then(|asked| asked.reply().ok());
            attributes.is_none_or(|attributes| attributes.map_state == MapState::VIEWABLE)
        }
    }
}

#[cfg(any(windows, target_vendor = "apple"))]
mod x11 {
    pub enum Mapping {}

    impl Mapping {
        pub fn of(_: &winit::window::Window) -> Option<Self> {
            None
        }

        pub fn is_viewable(&self) -> bool {
            match *self {}
        }
    }
}
