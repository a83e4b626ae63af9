//! The output window, which shows the picture and nothing else. A frame is drawn once, at this window's size, and the
//! first window shows a scaled copy.

use std::time::Duration;

use glam::{UVec2, uvec2};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowId};

use super::{Viewer, physical};
use crate::app::action::{self, Focus};
use crate::app::view::OutputPlace;
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Rect, SecondWindow};
use crate::project::DEFAULT_SIZE;

/// A software driver takes long to fill a window, so the first one then gets a frame only this often,
const PREVIEW_PERIOD: Duration = Duration::from_millis(200);
/// and for only one in this many frames of a slow shader.
const FRAMES_A_PREVIEW: u32 = 4;

pub struct Output {
    pub place: OutputPlace,
    pub target: SecondWindow,
}

fn describe(index: usize, monitor: &MonitorHandle) -> String {
    let name = monitor.name().unwrap_or_default();
    format!("{}: {}, {} × {}", index + 1, name, monitor.size().width, monitor.size().height)
}

impl Viewer {
    pub(super) fn monitor_names(&self) -> Vec<String> {
        self.context.window.available_monitors().enumerate().map(|(index, monitor)| describe(index, &monitor)).collect()
    }

    /// Another monitor than the first window's, so that the controls are not covered.
    pub(super) fn usual_output_place(&self) -> OutputPlace {
        let (window, own) = (&self.context.window, self.context.window.current_monitor());
        let other = window.available_monitors().position(|monitor| own.as_ref().is_some_and(|own| *own != monitor));
        other.map_or(OutputPlace::Window, OutputPlace::Monitor)
    }

    /// Opens, moves or closes the output window as the user has asked.
    pub fn follow_output(&mut self, event_loop: &ActiveEventLoop) {
        if self.chrome.output.place == self.output.as_ref().map(|output| output.place) {
            return;
        }
        self.output = None;
        match self.chrome.output.place.map(|place| self.open_output(event_loop, place)).transpose() {
            Ok(output) => self.output = output,
            Err(cause) => {
                self.chrome.output.place = None;
                self.announce(format!("Cannot open the output window: {cause}"));
            }
        }
        self.context.set_pacing(self.output.is_none());
        self.measure_output();
    }

    fn open_output(&self, event_loop: &ActiveEventLoop, place: OutputPlace) -> Result<Output, String> {
        let attributes = Window::default_attributes().with_title("shaderpad output").with_active(false);
        let attributes = match place {
            OutputPlace::Window => {
                attributes.with_inner_size(physical(self.view.picture_size().unwrap_or(DEFAULT_SIZE)))
            }
            OutputPlace::Monitor(index) => {
                let missing = || format!("there is no monitor {}, only {}", index + 1, self.monitor_names().join("; "));
                let monitor = event_loop.available_monitors().nth(index).ok_or_else(missing)?;
                // X11 with no window manager ignores a request for fullscreen.
                let covering = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
                covering.with_fullscreen(Some(Fullscreen::Borderless(Some(monitor))))
            }
        };
        let target = self.context.second_window(event_loop, attributes).map_err(|error| error.to_string())?;
        target.window.set_cursor_visible(false);
        Ok(Output { place, target })
    }

    fn measure_output(&mut self) {
        let size = self.output.as_ref().map(|output| output.target.window.inner_size());
        // Windows gives a minimised window no size.
        self.view.output = size.map(|size| uvec2(size.width, size.height)).filter(|size| size.min_element() > 0);
        if let Some(output) = &self.output {
            output.target.window.request_redraw();
        }
        self.follow_monitor();
        self.repaint_after(Duration::ZERO);
    }

    pub fn is_first_window(&self, id: WindowId) -> bool {
        self.context.window.id() == id
    }

    /// Keys work as in the first window, except that Escape closes this one.
    pub fn output_event(&mut self, id: WindowId, event: WindowEvent) -> Result<(), Diagnostic> {
        if self.output.as_ref().is_none_or(|output| output.target.window.id() != id) {
            return Ok(());
        }
        match event {
            // The worker's last event starts the recovery from a reset.
            WindowEvent::RedrawRequested => match self.paint_output() {
                Err(_) if self.context.gl.is_lost() => self.frames.live.stop(),
                outcome => outcome?,
            },
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.measure_output(),
            WindowEvent::Moved(_) => self.follow_monitor(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.chrome.output.place = None,
            WindowEvent::KeyboardInput { event: ref key, is_synthetic: false, .. }
                if key.state.is_pressed() && key.logical_key == Key::Named(NamedKey::Escape) =>
            {
                self.chrome.output.place = None
            }
            WindowEvent::KeyboardInput { .. } => self.output_key(event)?,
            WindowEvent::ModifiersChanged(_) => self.window_event(event)?,
            WindowEvent::Focused(false) => self.session.keyboard.release_all(),
            _ => {}
        }
        Ok(())
    }

    /// The panel does not get the key. It may have a text field open, or be minimised and never painted.
    fn output_key(&mut self, event: WindowEvent) -> Result<(), Diagnostic> {
        let earlier = self.egui.egui_input().events.len();
        self.window_event(event)?;
        let events = self.egui.egui_input_mut().events.split_off(earlier);
        let is_shared = self.chrome.shares_keys(&self.session, self.pointer.is_on_panel(&self.view));
        action::pressed(&events, Focus::None, is_shared).into_iter().for_each(|action| self.perform(action));
        Ok(())
    }

    /// Call when a frame has arrived.
    pub(super) fn send_to_output(&mut self) {
        let Some(output) = &self.output else { return };
        output.target.window.request_redraw();
        let saves_time = self.context.gl.is_software() && self.session.is_animating();
        let period = PREVIEW_PERIOD.max(self.frames.draw_time * FRAMES_A_PREVIEW).min(Duration::from_secs(1));
        self.repaint_after(if saves_time { period } else { Duration::ZERO });
    }

    fn paint_output(&mut self) -> Result<(), gl::Error> {
        self.frames.presenting(&mut self.session);
        let Some((output, size)) = self.output.as_ref().zip(self.view.output) else { return Ok(()) };
        self.context.present_in(&output.target, size, |gl| {
            // A frame at a lower scale has the shape of the full one.
            let shown = self.frames.shown.as_ref().map(|frame| (frame, fitted(frame.request.inputs.size, size)));
            if shown.is_none_or(|(_, place)| place.size != size) {
                gl.draw_into_window(Rect { size, ..Rect::default() });
                gl.clear([0.0, 0.0, 0.0, 1.0]);
            }
            if let Some((frame, place)) = shown {
                self.screen.show(&frame.picture, place);
            }
        })
    }
}

/// As large as fits, and centred.
fn fitted(picture: UVec2, window: UVec2) -> Rect {
    let scale = (window.as_dvec2() / picture.as_dvec2()).min_element();
    let size = (picture.as_dvec2() * scale).round().as_uvec2().clamp(UVec2::ONE, window);
    Rect { min: ((window - size) / 2).as_ivec2(), size }
}
