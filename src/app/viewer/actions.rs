//! Carries out what the user asked for.

mod saving;

use std::time::Duration;

use winit::window::{Fullscreen, WindowLevel};

use super::{Viewer, title};
use crate::app::action::{Action, Leaving};
use crate::app::editor::Editor;
use crate::app::rescue;
use crate::app::session::Session;
use crate::app::ui::Gallery;
use crate::diagnostic::{Diagnostic, print_line};
use crate::export::{self, Band, Rows, Shot};
use crate::files;
use crate::gl::Rect;
use crate::input::{Clock, Consent};
use crate::playground::{Command, Options, Parameters};
use crate::project::preset::PRESETS;

impl Viewer {
    pub(super) fn perform(&mut self, action: Action) {
        self.repaint_after(Duration::ZERO);
        let (clock, window) = (self.session.parameters.clock(), &self.context.window);
        match action {
            Action::PlayOrPause => self.session.apply(Command::SetPlaying(!clock.playing)),
            Action::Step(frames) => self.session.apply(Command::Step(frames)),
            Action::Restart => self.session.apply(Command::Restart),
            Action::ScaleSpeed(factor) => self.session.apply(Command::SetSpeed(clock.speed * factor)),
            Action::Save => self.save(None),
            Action::Undo | Action::Redo => {
                let command = if action == Action::Undo { Command::Undo } else { Command::Redo };
                self.session.try_apply(command).unwrap_or_else(|cause| self.chrome.flash(cause));
            }
            Action::KeyView => {
                if self.session.try_apply(Command::KeyView).is_err() {
                    self.chrome.flash("The picture uses no camera".into());
                }
            }
            Action::Screenshot => {
                self.screenshot_wanted = self.frames.shown.is_some();
                self.take_screenshot();
            }
            Action::AskForExport => self.ask_for_export(),
            Action::Export => self.export().unwrap_or_else(|error| self.fail(error)),
            Action::SaveRecording => self.save_recording(),
            Action::TogglePanel => {
                self.view.panel = !self.view.panel;
                if !self.view.panel {
                    self.chrome.flash("H shows the panel again".into());
                }
            }
            Action::ToggleLog => {
                self.chrome.log_open = !self.chrome.shows_log(self.view.panel);
                self.chrome.log_replaces_mark = self.chrome.log_open && !self.view.panel;
                self.chrome.log_pinned = self.chrome.log_open && !self.session.has_errors();
            }
            Action::ResetCamera => self.session.apply(Command::ResetCamera),
            Action::ToggleDebug => {
                self.view.panel = true;
                self.chrome.toggle_debug();
                self.repaint_after(Duration::ZERO);
            }
            Action::DebugStep(step_kind, forwards) => {
                self.session.debugging.step(step_kind, forwards);
                self.repaint_after(Duration::ZERO);
            }
            Action::GoToFault(id) => {
                self.session.apply(Command::SetPlaying(false));
                if let Some(size) = self.view.picture_size() {
                    self.session.debugging.go_to_fault(&id, size);
                }
            }
            Action::Freeze => self.freeze().unwrap_or_else(|error| self.fail(error.into())),
            Action::Pick(pixel) if self.debuggers.is_any_attached() => self.stop_debuggers_at(pixel.as_uvec2()),
            Action::Pick(pixel) if self.session.debugging.is_open => {
                self.session.debugging.selected_pixel = Some(pixel.as_uvec2())
            }
            Action::Pick(pixel) => self.session.readbacks.pick(pixel, self.session.pipeline.as_deref()),
            Action::ToggleKeys => self.chrome.keys_open = !self.chrome.keys_open,
            Action::ToggleGallery => match &self.chrome.gallery {
                None => self.chrome.gallery = Some(Gallery::new(true)),
                Some(_) => drop(self.chrome.gallery.take_if(|gallery| gallery.can_close)),
            },
            Action::AskForFile => self.ask_for_file(),
            Action::ToggleOutput => {
                self.chrome.output.place =
                    if self.chrome.output.place.is_some() { None } else { Some(self.usual_output_place()) }
            }
            Action::ListMonitors => self.chrome.output.monitors = self.monitor_names(),
            Action::OpenPreset(index, folder) => {
                let name = PRESETS[index].name;
                let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
                let copy = names
                    .map(|name| folder.join(name))
                    .find(|path| path.symlink_metadata().is_err())
                    .unwrap_or_default();
                match files::create_all(&copy, PRESETS[index].files()) {
                    Ok(_) => {
                        self.announce(format!("Edit the files in {}", copy.display()));
                        self.perform(Action::Leave(Leaving::Open(copy)));
                    }
                    Err(error) => self.announce(error.to_string()),
                }
            }
            Action::ToggleSound => {
                let muted = !self.session.parameters.is_muted();
                self.session.apply(Command::SetMuted(muted));
                self.chrome.flash(if muted { "Muted" } else { "Not muted" }.into());
            }
            Action::DrawUnsaved(is_drawn) => {
                self.session.unsaved.texts.set_drawn(is_drawn);
                self.frames.live.build_again();
            }
            Action::LearnMidi(slot, component) => match self.devices.listen_for_midi(&mut self.session) {
                Ok(()) => self.session.apply(Command::LearnMidi(slot, component)),
                Err(cause) => self.announce(cause),
            },
            Action::ToggleFullscreen => {
                self.view.fullscreen = !self.view.fullscreen;
                window.set_fullscreen(self.view.fullscreen.then_some(Fullscreen::Borderless(None)));
            }
            Action::ToggleOnTop => {
                self.view.on_top = !self.view.on_top;
                window.set_window_level(if self.view.on_top { WindowLevel::AlwaysOnTop } else { WindowLevel::Normal });
            }
            Action::Escape => {
                let closed_a_dialog = self.chrome.leaving.take().is_some()
                    | std::mem::take(&mut self.chrome.keys_open)
                    | std::mem::take(&mut self.chrome.export_open);
                let closed_a_dialog = closed_a_dialog
                    || self.chrome.gallery.take_if(|gallery| gallery.can_close).is_some()
                    || self.stop_learning_midi()
                    || std::mem::take(&mut self.session.debugging.shows_source)
                    || self.session.readbacks.rows.take().is_some()
                    || self.session.readbacks.inspection.take().is_some()
                    || self.chrome.table.take().is_some()
                    || self.session.readbacks.picked.take().is_some();
                if !closed_a_dialog && self.view.fullscreen {
                    self.perform(Action::ToggleFullscreen);
                }
            }
            Action::Edit(Diagnostic { file: Some(file), place, .. }) => {
                let (line, column) = place.map_or((1, 1), |place| (place.line, place.column));
                if let Err(message) = Editor::find().and_then(|editor| editor.open(&file, line, column)) {
                    self.announce(message);
                }
            }
            Action::Edit(_) => {}
            Action::Leave(Leaving::Quit) if self.chrome.exporting.is_some() && !self.chrome.warned_of_export => {
                self.chrome.warned_of_export = true;
                self.announce("An export is under way. Quit again to abandon it".into())
            }
            Action::Leave(leaving) if !self.session.has_unsaved_work() => self.leave(leaving),
            Action::Leave(leaving) => {
                self.chrome.leaving = Some(leaving);
                window.set_minimized(false);
                window.focus_window();
            }
            Action::SaveAndLeave => {
                if let Some(leaving) = self.chrome.leaving.take() {
                    self.save_all_and_leave(leaving);
                }
            }
            Action::DiscardAndLeave => {
                if let Some(leaving) = self.chrome.leaving.take() {
                    self.leave(leaving);
                }
            }
        }
    }

    /// Says whether a uniform was waiting for a controller.
    fn stop_learning_midi(&mut self) -> bool {
        let was_learning = self.session.parameters.learning().is_some();
        self.session.apply(Command::StopLearningMidi);
        was_learning
    }

    pub(super) fn announce(&mut self, message: String) {
        print_line(message.replace(char::is_control, " "));
        self.chrome.flash(message);
        self.repaint_after(Duration::ZERO);
    }

    pub(super) fn leave(&mut self, leaving: Leaving) {
        let Leaving::Open(path) = leaving else { return self.closed = true };
        rescue::tell();
        self.calls.saved(&self.session.project_paths.project, Err("another file was opened first".into()));
        let include = self.settings.options.iter().flat_map(|options| options.include.clone()).collect();
        let unsaved = self.session.unsaved.texts.clone();
        let options = Options { include, placeholders: true, unsaved: unsaved.clone(), ..Options::of(&path) };
        self.chrome.gallery = None;
        self.chrome.export_settings = None;
        self.chrome.export_open = false;
        self.chrome.shows_constants = false;
        self.chrome.first_snapshot = None;
        let parameters = Parameters::new(Clock::new(0.0, self.settings.fps), Consent::default());
        self.session = Session::new(options.project_paths.clone(), parameters, unsaved);
        self.context.window.set_title(&title(&self.session));
        self.devices.adopt(&mut self.session);
        self.frames.forget();
        self.settings.options = Some(options.clone());
        self.frames.live.open(options);
        self.tell_peers_of_files();
    }

    /// Saves a screenshot that was asked for, once the frame shown is at full resolution and has no preview shader.
    pub(super) fn take_screenshot(&mut self) {
        let Some(frame) =
            self.frames.shown.as_ref().filter(|frame| {
                self.screenshot_wanted && frame.request.scale == 1.0 && frame.request.pipeline.is_exact()
            })
        else {
            return;
        };
        self.screenshot_wanted = false;
        let (size, mut png) = (frame.picture.size(), Vec::new());
        let pixels = self.framebuffer.read(&frame.picture, Rect { size, ..Rect::default() });
        let rows = Rows::new(Shot::default().layout(size), [Band::of_bytes(&pixels)]);
        let path = files::free_name(self.session.project_paths.opened(), ".png");
        self.announce(
            match export::png(rows, png::Compression::Fast, None, &mut png)
                .and_then(|()| files::create_new(&path, &png))
            {
                Ok(()) => format!("Saved {}", path.display()),
                Err(error) => format!("Cannot save a screenshot: {error}"),
            },
        );
    }
}
