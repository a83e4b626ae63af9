//! The live window.

mod action;
mod constants;
mod debugging;
mod editor;
mod exporting;
mod frames;
mod inspection;
mod overridden;
mod presses;
mod readbacks;
mod recent;
mod rescue;
mod session;
mod ui;
mod unsaved;
mod view;
mod viewer;
mod visibility;
mod widget_list;

use glam::{UVec2, Vec2};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::diagnostic::Diagnostic;
use crate::input::{Consent, Remote, listen_for_osc};
use crate::playground::{Event, Options};
use crate::server::socket::PeerEvent;

use viewer::Viewer;

pub use editor::Editor;

/// How the command line wants the window to start.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `None` for the gallery.
    pub options: Option<Options>,
    pub consent: Consent,
    pub osc: Option<std::net::SocketAddr>,
    pub size: Option<UVec2>,
    pub fixed: bool,
    pub scale: f32,
    pub time: f64,
    pub fps: f64,
    pub mouse: Option<Vec2>,
    pub paused: bool,
    pub panel: bool,
    /// The index of the monitor for the output window.
    pub monitor: Option<usize>,
    pub poll: bool,
}

/// What other threads have to tell the window's.
pub enum Message {
    Worker(Event),
    Remote(Remote),
    Peer(PeerEvent),
    Exported(Result<(), Diagnostic>),
    /// The Open dialog has closed.
    FileChosen(Option<std::path::PathBuf>),
}

/// Shows the window until it is closed, then ends the process. Returns only if it cannot start.
///
/// Call it on the main thread. Every call to the window and its context is made from here, as AppKit requires.
pub fn run(settings: Settings) -> Diagnostic {
    let event_loop = match connect() {
        Ok(event_loop) => event_loop,
        Err(cause) => {
            let file =
                settings.options.map_or("FILE".into(), |options| options.project_paths.opened().display().to_string());
            return Diagnostic::error(format!(
                "cannot open a window: {cause}\nThese need no display: `shaderpad render {file} -o out.png`, `shaderpad check {file}`, `shaderpad --help`"
            ));
        }
    };
    if let Some(address) = settings.osc {
        let proxy = event_loop.create_proxy();
        match listen_for_osc(address, move |remote| drop(proxy.send_event(Message::Remote(remote)))) {
            Ok(bound) => crate::diagnostic::print_line(format_args!("listening for OSC on {bound}")),
            Err(error) => return Diagnostic::error(format!("cannot listen for OSC on {address}: {error}")),
        }
    }
    rescue::stand_by();
    let mut app = App { settings, proxy: event_loop.create_proxy(), viewer: None };
    let failure = event_loop.run_app(&mut app).err().map(Diagnostic::error);
    app.end(failure)
}

/// Connects to the desktop, or says why that cannot be done.
pub fn connect() -> Result<EventLoop<Message>, String> {
    const LIBRARIES: &str =
        "On Debian or Ubuntu, a window needs: apt install libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0";
    let named = |variable| std::env::var_os(variable).is_some_and(|name| !name.is_empty());
    if cfg!(target_os = "linux") && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(named) {
        return Err("there is no display; neither DISPLAY nor WAYLAND_DISPLAY is set".into());
    }
    // winit panics when the keyboard library is missing.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let connected = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(hook);
    let cause = match connected {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        // winit's text begins with a place in its own source.
        Ok(Err(error)) => error
            .to_string()
            .split_once(".rs:")
            .and_then(|(_, rest)| rest.split_once(": "))
            .map_or(error.to_string(), |(_, cause)| cause.into()),
        Err(panic) => panic.downcast_ref::<String>().cloned().unwrap_or_else(|| "a library is missing".into()),
    };
    Err(if cfg!(target_os = "linux") {
        format!("{cause}\nCheck that DISPLAY names a running display. {LIBRARIES}")
    } else {
        cause
    })
}

/// A console that Explorer has opened for us would close before an error in it could be read.
#[cfg(windows)]
fn keep_console_open() {
    use std::io::{IsTerminal, stderr, stdin};
    if crate::gl::is_alone_in_console() && stdin().is_terminal() && stderr().is_terminal() {
        rescue::tell();
        crate::diagnostic::print_line(format_args!("Press Enter to close."));
        let _ = stdin().read_line(&mut String::new());
    }
}

struct App {
    settings: Settings,
    proxy: EventLoopProxy<Message>,

    viewer: Option<Viewer>,
}

impl App {
    fn end(&self, failure: Option<Diagnostic>) -> ! {
        failure.iter().for_each(Diagnostic::print);
        #[cfg(windows)]
        if failure.is_some() {
            keep_console_open();
        }
        rescue::exit(u8::from(failure.is_some()))
    }

    fn with_viewer(&mut self, work: impl FnOnce(&mut Viewer) -> Result<(), Diagnostic>) {
        let Some(viewer) = &mut self.viewer else { return };
        let failure = work(viewer).err();
        if failure.is_some() || viewer.is_closed() {
            self.end(failure);
        }
    }
}

impl ApplicationHandler<Message> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_none() {
            match Viewer::open(event_loop, &self.settings, self.proxy.clone()) {
                Ok(viewer) => self.viewer = Some(viewer),
                Err(error) => self.end(Some(error.into())),
            }
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.with_viewer(|viewer| {
            if viewer.is_first_window(id) { viewer.window_event(event) } else { viewer.output_event(id, event) }
        });
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        self.with_viewer(|viewer| match message {
            Message::Worker(event) => viewer.worker_event(event),
            Message::Exported(outcome) => {
                viewer.exported(outcome);
                Ok(())
            }
            Message::FileChosen(file) => {
                viewer.file_chosen(file);
                Ok(())
            }
            Message::Peer(event) => {
                viewer.peer_event(event);
                Ok(())
            }
            Message::Remote(remote) => {
                viewer.obey(remote);
                Ok(())
            }
        });
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_viewer(|viewer| {
            viewer.follow_output(event_loop);
            let wake_at = viewer.retry_save().into_iter().chain(viewer.schedule()).min();
            event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            Ok(())
        });
    }

    /// macOS's Quit menu item comes here with no close request before it.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.end(None);
    }
}
