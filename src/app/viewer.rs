//! Joins the window, the workers and the panel: events in, paints out.

mod actions;
mod calls;
mod debuggers;
mod devices;
mod export;
mod keys;
mod opening;
mod output;
mod painting;
mod peers;
mod picture;
mod pixel_values;
mod pointer;
mod reset;
mod sizing;
mod startup;
mod timeline;
mod worker_events;

use std::time::{Duration, Instant};

use glam::{UVec2, uvec2};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::EventLoopProxy;
use winit::monitor::MonitorHandle;

use super::action::{Action, Leaving};
use super::frames::Frames;
use super::session::Session;
use super::ui::{self, Chrome};
use super::view::View;
use super::visibility::Visibility;
use super::widget_list::WidgetList;
use super::{Message, Settings};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Framebuffer, Overlay, WindowContext};
use crate::input::Remote;
use crate::playground::{Command, Live};
use crate::render::FullScreenShader;
use calls::Calls;
use devices::Devices;
use peers::Peers;
use pixel_values::Watchers;
use pointer::{Gesture, Pointer};
use sizing::Sizing;

/// After a good save the panel waits this long for the picture, rather than take time from it.
const PICTURE_WAIT: Duration = Duration::from_millis(100);

pub struct Viewer {
    settings: Settings,
    session: Session,
    view: View,
    chrome: Chrome,
    frames: Frames,
    pointer: Pointer,
    visibility: Visibility,
    sizing: Sizing,
    output: Option<output::Output>,
    /// When the Open dialog was asked for, while it is open.
    file_dialog_since: Option<Instant>,

    /// When the panel next needs painting.
    repaint_at: Option<Instant>,
    painted_at: Instant,
    opened_at: Instant,
    /// Until when frames wait for the window to make room for the timeline.
    resizing_until: Option<Instant>,
    screenshot_wanted: bool,
    closed: bool,
    egui: egui_winit::State,
    widget_list: Option<WidgetList>,
    overlay: Overlay,
    screen: FullScreenShader,
    /// Made when a texture is first inspected.
    inspecting: Option<FullScreenShader>,
    /// The same, when a picture is first frozen.
    comparing: Option<FullScreenShader>,
    /// What the debugger shows in the picture's place.
    lens: Option<gl::Texture>,
    /// The pixel under the pointer, and when it was read.
    sampled: Option<(ui::Sample, Instant)>,
    devices: Devices,
    peers: Peers,
    calls: Calls,
    watchers: Watchers,
    /// Started with the first export.
    exporter: Option<super::exporting::Exporter>,
    debuggers: debuggers::Debuggers,
    proxy: EventLoopProxy<Message>,
    framebuffer: Framebuffer,
    context: WindowContext,
}

fn physical(size: UVec2) -> PhysicalSize<u32> {
    PhysicalSize::new(size.x, size.y)
}

fn period(monitor: Option<MonitorHandle>) -> Duration {
    let millihertz = monitor.and_then(|monitor| monitor.refresh_rate_millihertz()).filter(|&rate| rate >= 20_000);
    Duration::from_secs(1000) / millihertz.unwrap_or(60_000)
}

fn title(session: &Session) -> String {
    format!("{} - shaderpad", session.name())
}

fn start_workers(
    context: &WindowContext,
    settings: &Settings,
    lost: Option<&Live>,
    proxy: &EventLoopProxy<Message>,
) -> Result<Live, gl::Error> {
    let proxy = proxy.clone();
    let notify = move |event| drop(proxy.send_event(Message::Worker(event)));
    Live::start(context, settings.options.clone(), settings.poll, lost, notify)
}

impl Viewer {
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    fn repaint_after(&mut self, delay: Duration) {
        self.repaint_at = self.repaint_at.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    fn measure(&mut self) {
        self.resizing_until = None;
        let window = &self.context.window;
        self.view.window = uvec2(window.inner_size().width, window.inner_size().height);
        self.view.pixels_per_point = egui_winit::pixels_per_point(self.egui.egui_ctx(), window);
        self.view.fullscreen = window.fullscreen().is_some();
        self.context.resize(self.view.window);
    }

    fn follow_monitor(&mut self) {
        let window = self.output.as_ref().map_or(&self.context.window, |output| &output.target.window);
        self.frames.period = period(window.current_monitor());
    }

    /// Decided as the key arrives, since Alt, the pointer or the build may have changed since the last repaint.
    fn reaches_shader(&self, key_code: u8) -> bool {
        let is_shortcut = self.pointer.modifiers.alt_key() && key_code != keys::ALT;
        let is_shared = self.chrome.shares_keys(&self.session, self.pointer.is_on_panel(&self.view));
        is_shared && !is_shortcut && !self.chrome.is_typing()
    }

    /// A press begins a step of the history, unless it comes in the middle of a drag.
    fn mark_undo_step(&mut self, event: &WindowEvent) {
        let is_dragging = || self.egui.egui_ctx().input(|input| input.pointer.any_down());
        let command = match event {
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => Command::BeginStep,
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() && !event.repeat && !is_dragging() => {
                Command::BeginStep
            }
            WindowEvent::MouseWheel { .. } | WindowEvent::PinchGesture { .. } => Command::ContinueBurst,
            _ => return,
        };
        self.session.apply(command);
    }

    pub fn window_event(&mut self, event: WindowEvent) -> Result<(), Diagnostic> {
        self.visibility.stirred();
        self.mark_undo_step(&event);
        match event {
            // The first paint is slow, and would hold up the request for the first picture.
            WindowEvent::RedrawRequested if self.session.is_loading() && self.opened_at.elapsed() < PICTURE_WAIT => {
                self.repaint_at = Some(self.opened_at + PICTURE_WAIT);
                return Ok(());
            }
            WindowEvent::RedrawRequested => {
                return match self.paint() {
                    // The worker knows which pass was running. Its last event starts the recovery.
                    Err(_) if self.context.gl.is_lost() => {
                        self.frames.live.stop();
                        Ok(())
                    }
                    outcome => Ok(outcome?),
                };
            }
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.measure(),
            WindowEvent::Moved(_) => self.follow_monitor(),
            WindowEvent::Occluded(occluded) => self.visibility.occluded = occluded,
            WindowEvent::CloseRequested => self.perform(Action::Leave(Leaving::Quit)),
            WindowEvent::DroppedFile(ref path) => self.perform(Action::Leave(Leaving::Open(path.clone()))),
            WindowEvent::Destroyed => self.closed = true,
            WindowEvent::Focused(false) => self.session.keyboard.release_all(),
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. } => match keys::code(event) {
                Some(code) if !event.state.is_pressed() => self.session.keyboard.release(code),
                Some(code) if !is_synthetic && self.reaches_shader(code) => self.session.keyboard.press(code),
                _ => {}
            },
            WindowEvent::MouseInput { state: winit::event::ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
            | WindowEvent::PinchGesture { .. }
                if !self.shows_picture() => {}
            _ => match self.pointer.event(&event, &self.view, self.egui.egui_ctx(), &mut self.session.mouse) {
                Some(Gesture::Camera(motion)) => self.session.move_camera(motion, &self.view),
                Some(Gesture::Click(pixel)) => self.perform(Action::Pick(pixel)),
                None => {}
            },
        }
        if !self.closed && self.egui.on_window_event(&self.context.window, &event).repaint {
            self.repaint_after(Duration::ZERO);
        }
        Ok(())
    }

    pub fn obey(&mut self, remote: Remote) {
        self.session.obey(&remote);
        self.session.keep_for_rescue();
        self.repaint_after(Duration::ZERO);
    }

    fn fail(&mut self, error: Diagnostic) {
        self.session.report(error);
        self.chrome.log_open = true;
        self.repaint_after(Duration::ZERO);
    }

    /// Asks for a build if a source or a macro has been chosen. Exports take the same options.
    fn follow_choices(&mut self) {
        let choices = self.session.choices(self.chrome.shows_constants);
        if let Some(options) = &mut self.settings.options
            && options.choices != choices
        {
            options.choices = choices.clone();
            self.frames.live.choose(choices);
        }
    }

    /// Starts whatever is due, and returns when something next will be.
    pub fn schedule(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.answer_calls();
        self.follow_choices();
        self.follow_minimum_size();
        if let Some(until) = self.fit_timeline(now) {
            return Some(until);
        }
        let has_output = self.view.output.is_some();
        let hidden = !has_output && self.visibility.is_hidden(&self.context.window) && !self.frames.is_demanded();
        let size = if hidden || self.chrome.gallery.is_some() && !has_output { None } else { self.view.picture_size() };
        if size.is_none() || !self.session.is_animating() {
            self.session.parameters.hold_clock();
        }
        self.devices
            .follow(&self.session, size.is_some() && self.session.is_animating() && self.session.catching_up.is_none());
        if hidden {
            // No picture will come to end a reload, and the terminal should still hear of it.
            self.session.reloaded();
            return None;
        }
        let is_full_scale = self.screenshot_wanted || self.calls.wants_screenshot() || self.session.debugging.is_open;
        let scale = if is_full_scale { 1.0 } else { self.view.scale };
        self.session.shown_size = size.unwrap_or(self.session.shown_size);
        let frame_at = size.and_then(|size| self.frames.pump(&mut self.session, size, scale, now));

        let spacing = self.frames.period.mul_f32(if self.frames.is_flowing(&self.session) { 1.25 } else { 0.5 });
        let paint_at = if self.frames.unpresented.is_some() && !has_output {
            Some(now)
        } else {
            self.repaint_at.map(|at| at.max(self.painted_at + spacing))
        };
        if paint_at.is_some_and(|at| at <= now) {
            self.context.window.request_redraw();
        }
        let values_at = self.send_pixel_values(now);
        [frame_at, paint_at.filter(|&at| at > now), self.frames.demand_deadline(), values_at]
            .into_iter()
            .flatten()
            .min()
    }
}
