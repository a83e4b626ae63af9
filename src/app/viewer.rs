//! Joins the window, the workers and the panel: events in, paints out.

mod actions;
mod calls;
mod debuggers;
mod devices;
mod export;
mod keys;
mod opening;
mod output;
mod peers;
mod picture;
mod pixel_values;
mod pointer;
mod reset;
mod sizing;
mod timeline;

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{UVec2, uvec2};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::monitor::MonitorHandle;
use winit::window::Window;

use super::action::{Action, Leaving};
use super::frames::Frames;
use super::session::Session;
use super::ui::{self, Chrome};
use super::view::{OutputPlace, PANEL_POINTS, View};
use super::visibility::Visibility;
use super::widget_list::WidgetList;
use super::{Message, Settings};
use super::{recent, rescue};
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Framebuffer, Overlay, WindowContext};
use crate::input::{Clock, Mouse, Remote};
use crate::playground::{Command, Event, Live, Parameters, UnsavedTexts};
use crate::project::{DEFAULT_SIZE, ProjectPaths};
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
    pub fn open(
        event_loop: &ActiveEventLoop,
        settings: &Settings,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self, gl::Error> {
        let (mut settings, unsaved) = (settings.clone(), UnsavedTexts::default());
        settings.options.iter_mut().for_each(|options| options.unsaved = unsaved.clone());
        let nothing_yet = ProjectPaths { project: "presets".into(), ..ProjectPaths::default() };
        let project_paths = settings.options.as_ref().map_or(nothing_yet, |options| options.project_paths.clone());
        let parameters = Parameters::new(Clock::new(settings.time, settings.fps), settings.consent);
        let mut session = Session::new(project_paths, parameters, unsaved);
        let devices = Devices::new(proxy.clone());
        let peers = Peers::listen(settings.options.as_ref().map(|options| &options.project_paths), proxy.clone());
        session.apply(Command::SetPlaying(!settings.paused));
        session.mouse = settings.mouse.map(Mouse::held_at).unwrap_or_default();
        session.read_project_size();
        let size = settings.size.or(session.project_size()).unwrap_or(DEFAULT_SIZE);

        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = monitor
            .as_ref()
            .map(|monitor| uvec2(monitor.size().width, monitor.size().height))
            .filter(|room| room.min_element() > 100);
        // A size that was asked for is kept even if the screen cannot hold it.
        let too_large = room.filter(|room| size.cmpgt(*room).any());
        let mut view = View {
            window: UVec2::ZERO,
            pixels_per_point: monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor() as f32),
            panel: settings.panel,
            panel_points: PANEL_POINTS,
            timeline_points: 0.0,
            fixed: (settings.fixed || too_large.is_some() && settings.size.or(session.project_size()).is_some())
                .then_some(size),
            scale: settings.scale,
            fullscreen: false,
            on_top: false,
            output: None,
            enlarged: None,
        };
        let area = too_large.map_or(size, |room| size.min(room * 3 / 4));
        let mut chrome = Chrome::new(settings.options.is_none());
        chrome.first_snapshot = settings.options.as_ref().and_then(|options| options.snapshot.clone());
        chrome.output.place = settings.monitor.map(OutputPlace::Monitor);
        let mut sizing = Sizing::new(room, area);
        sizing.update(&view, chrome.shows_dialog(&session));
        let mut attributes = Window::default_attributes()
            .with_title(title(&session))
            .with_inner_size(physical(sizing.fit(&mut view, area)));
        attributes.min_inner_size = sizing.minimum().map(|minimum| physical(minimum).into());
        let interface = ui::context();
        let fonts = std::thread::spawn({
            let interface = interface.clone();
            // egui panics if these are dropped unused, as they are when there is no driver.
            move || ManuallyDrop::new(ui::load_fonts(&interface))
        });
        let context = WindowContext::new(event_loop, attributes)?;
        let live = start_workers(&context, &settings, None, &proxy)?;

        let window = &context.window;
        let guessed = std::mem::replace(&mut view.pixels_per_point, window.scale_factor() as f32);
        if guessed != view.pixels_per_point {
            sizing.update(&view, chrome.shows_dialog(&session));
            window.set_min_inner_size(sizing.minimum().map(physical));
            let _ = window.request_inner_size(physical(sizing.fit(&mut view, area)));
        }
        let mut overlay = Overlay::new(&context.gl)?;
        overlay.paint(UVec2::ONE, 1.0, &[], &mut ManuallyDrop::into_inner(fonts.join().unwrap_or_default()));
        let egui = egui_winit::State::new(
            interface,
            egui::ViewportId::ROOT,
            window,
            Some(view.pixels_per_point),
            None,
            Some(ui::MAX_TEXTURE_SIDE),
        );
        let mut viewer = Self {
            settings: settings.clone(),
            session,
            view,
            chrome,
            frames: Frames::new(live, period(monitor)),
            pointer: Pointer::default(),
            visibility: Visibility::new(window),
            sizing,
            output: None,
            file_dialog_since: None,
            repaint_at: None,
            painted_at: Instant::now(),
            opened_at: Instant::now(),
            resizing_until: None,
            screenshot_wanted: false,
            closed: false,
            widget_list: WidgetList::from_environment(egui.egui_ctx()),
            egui,
            overlay,
            screen: FullScreenShader::new(&context.gl)?,
            inspecting: None,
            comparing: None,
            lens: None,
            sampled: None,
            devices,
            peers,
            calls: Calls::default(),
            watchers: Watchers::default(),
            exporter: None,
            debuggers: Default::default(),
            proxy,
            framebuffer: Framebuffer::new(&context.gl)?,
            context,
        };
        viewer.measure();
        Ok(viewer)
    }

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

    pub fn worker_event(&mut self, event: Event) -> Result<(), Diagnostic> {
        match event {
            Event::Built { project_paths, .. } if project_paths != self.session.project_paths => {}
            Event::Built { build, saved_at, .. } => {
                let earlier_size = self.session.project_size();
                if self.session.is_loading() {
                    recent::add(self.session.project_paths.opened());
                }
                self.repaint_after(if build.pipeline.is_some() && !self.session.is_loading() {
                    PICTURE_WAIT
                } else {
                    Duration::ZERO
                });
                if let Some((old, new)) = self.session.pipeline.as_ref().zip(build.pipeline.as_ref()) {
                    self.session.debugging.follow_edits(old, new);
                }
                self.session.built(build, saved_at);
                self.devices.adopt(&mut self.session);
                self.chrome.log_open = self.session.has_errors() || self.chrome.log_pinned;
                rescue::keep(&self.session.project_paths, self.session.parameters.tuning().unsaved_with_constants());
                if let Some(size) = self
                    .session
                    .project_size()
                    .filter(|size| self.settings.size.is_none() && Some(*size) != earlier_size)
                {
                    self.resize_picture(size);
                }
                // At once, or a paint that is already due would come before the request for the picture.
                self.schedule();
                self.tell_peers_of_files();
                self.find_watched_sources();
            }
            Event::ExactBuilt(preview, build) => {
                if self.session.pipeline.as_ref().is_some_and(|pipeline| Arc::as_ptr(pipeline) == preview.as_ptr()) {
                    self.session.exact_built(build);

                    self.chrome.log_open |= self.session.has_errors() && !self.session.unsaved.is_shown;
                    self.repaint_after(PICTURE_WAIT);
                }
            }
            Event::CatchingUp(reached) => {
                self.session.catching_up = Some(reached);
                self.session.parameters.hold_clock();
                self.repaint_after(Duration::ZERO);
            }
            Event::Drawn(number, frame) => match self.frames.arrived(number, frame) {
                Ok(false) => {}
                Ok(true) => {
                    self.session.catching_up = None;
                    self.frames.shown.iter().for_each(|frame| self.session.debugging.take_in(frame));
                    if let Some(picked) =
                        self.frames.shown.as_ref().and_then(|frame| self.session.readbacks.take_pick(frame))
                    {
                        self.chrome.show_pick(picked);
                    }
                    self.devices.hear(
                        self.frames.shown.as_ref().and_then(|shown| shown.readback.sound.clone()),
                        &mut self.session,
                    );
                    for note in self.frames.shown.iter().flat_map(|shown| &shown.notes) {
                        if !self.session.diagnostics().contains(note) {
                            self.chrome.log_open |= note.is_error() && !self.session.unsaved.is_shown;
                            self.session.report(note.clone());
                        }
                    }
                    let pipelines = self
                        .frames
                        .shown
                        .as_ref()
                        .map(|shown| &shown.request.pipeline)
                        .zip(self.session.pipeline.as_ref());
                    if pipelines.is_some_and(|(shown, current)| Arc::ptr_eq(shown, current)) {
                        self.session.reloaded();
                    }
                    self.take_screenshot();
                    self.send_to_output();
                }
                Err(error) if self.session.unsaved.is_shown => {
                    self.session.report(error);
                    self.repaint_after(Duration::ZERO);
                }
                Err(error) => self.fail(error),
            },
            Event::Dropped(number) => _ = self.frames.end_request(number),
            Event::Overtaken => self.frames.live.replace_worker(&self.context)?,
            Event::Reset => self.recover()?,
            Event::Failed(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub fn obey(&mut self, remote: Remote) {
        self.session.obey(&remote);
        rescue::keep(&self.session.project_paths, self.session.parameters.tuning().unsaved_with_constants());
        self.repaint_after(Duration::ZERO);
    }

    fn fail(&mut self, error: Diagnostic) {
        self.session.report(error);
        self.chrome.log_open = true;
        self.repaint_after(Duration::ZERO);
    }

    fn resize_picture(&mut self, size: UVec2) {
        if self.view.fixed.is_some() {
            self.view.fixed = Some(size);
        } else {
            self.fit_window(size);
        }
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

    fn paint(&mut self) -> Result<(), gl::Error> {
        self.repaint_at = None;
        self.frames.presenting(&mut self.session);
        if self.view.window.min_element() == 0 {
            return Ok(());
        }
        let (egui, sample) = (self.egui.egui_ctx().clone(), self.sample());
        let mut actions = Vec::new();
        let mut input = self.egui.take_egui_input(&self.context.window);
        super::presses::split_after_press(self.egui.egui_ctx(), &mut input);
        if let Some(list) = &mut self.widget_list {
            list.count_button_events(&input);
        }
        let mut output = egui.run_ui(input, |root| {
            let (frame, frame_time) = (self.frames.shown.as_deref(), self.frames.draw_time);
            ui::Interface {
                session: &mut self.session,
                view: &mut self.view,
                chrome: &mut self.chrome,
                frame,
                frame_time,
                frame_number: self.frames.shown_number,
                framebuffer: &self.framebuffer,
                sample,
                actions: &mut actions,
            }
            .show(root);
            if self.pointer.is_flying()
                && let Some(motion) = root.input(pointer::flight)
            {
                self.session.move_camera(motion, &self.view);
                root.ctx().request_repaint();
            }
        });
        let widgets = output.platform_output.accesskit_update.take();
        self.egui.handle_platform_output(&self.context.window, output.platform_output);
        self.repaint_after(
            output.viewport_output.values().map(|viewport| viewport.repaint_delay).min().unwrap_or(Duration::MAX),
        );

        // egui panics if its painter cannot make a texture, or if these changes are dropped unused.
        if let Err(error) = self.paint_picture().and_then(|()| self.context.gl.check_reset()) {
            output.textures_delta.clear();
            return Err(error);
        }
        let shapes = egui.tessellate(output.shapes, output.pixels_per_point);
        self.overlay.paint(self.view.window, output.pixels_per_point, &shapes, &mut output.textures_delta);
        self.context.present()?;
        self.painted_at = Instant::now();
        if let Some((list, widgets)) = self.widget_list.as_mut().zip(widgets) {
            list.write(&egui, &widgets);
        }
        // Wayland sends no event for a move to another monitor, but asking is cheap.
        if self.context.is_on_wayland {
            self.follow_monitor();
        }
        if self.frames.shown.is_some() {
            self.frames.live.start_precompiling(&self.context)?;
        }

        rescue::keep(&self.session.project_paths, self.session.parameters.tuning().unsaved_with_constants());
        actions.into_iter().for_each(|action| self.perform(action));
        Ok(())
    }
}
