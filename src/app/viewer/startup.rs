//! Opens the window at the size that the project and the screen allow, and starts the workers.

use std::mem::ManuallyDrop;
use std::time::Instant;

use glam::{UVec2, uvec2};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use super::calls::Calls;
use super::devices::Devices;
use super::peers::Peers;
use super::pixel_values::Watchers;
use super::pointer::Pointer;
use super::sizing::Sizing;
use super::{Viewer, period, physical, start_workers, title};
use crate::app::frames::Frames;
use crate::app::session::Session;
use crate::app::ui::{self, Chrome};
use crate::app::view::{OutputPlace, PANEL_POINTS, View};
use crate::app::visibility::Visibility;
use crate::app::widget_list::WidgetList;
use crate::app::{Message, Settings};
use crate::gl::{self, Framebuffer, Overlay, WindowContext};
use crate::input::{Clock, Mouse};
use crate::playground::{Command, Parameters, UnsavedTexts};
use crate::project::{DEFAULT_SIZE, ProjectPaths};
use crate::render::FullScreenShader;

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        settings: &Settings,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self, gl::Error> {
        let (mut settings, unsaved) = (settings.clone(), UnsavedTexts::default());
        if let Some(options) = &mut settings.options {
            options.unsaved = unsaved.clone();
        }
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
}
