//! All that egui draws: the side panel, and what floats over the picture.

mod buffer;
mod constants;
mod controls;
mod debug;
mod defines;
mod dialogs;
mod export;
mod faults;
mod files;
mod folding;
mod footer;
mod gallery;
mod icons;
mod inspector;
mod log;
mod panel;
mod plot;
mod resources;
mod rows;
mod scene;
mod snapshots;
mod source;
mod sources;
mod table;
mod theme;
mod timeline;
mod transport;
mod uniforms;
mod value;

use std::time::{Duration, Instant};

use glam::UVec2;

use super::action::{self, Action, Focus, Leaving};
use super::exporting::{ExportSettings, Progress};
use super::session::Session;
use super::view::View;
use crate::project::Table;
use crate::render::Frame;

pub use gallery::Gallery;
pub use theme::{BACKDROP, MAX_TEXTURE_SIDE, PANEL, context, load_fonts};
pub use timeline::height as timeline_height;

/// What is open over the picture.
#[derive(Default)]
pub struct Chrome {
    pub log_open: bool,
    /// The user opened the log with no error in it, so a good build leaves it open.
    pub log_pinned: bool,
    /// The user asked for the log while the panel was hidden, when errors otherwise get only a mark.
    pub log_replaces_mark: bool,
    pub keys_open: bool,
    /// Whether the panel's list of constants is unfolded.
    pub shows_constants: bool,
    /// The one that `--snapshot` names. Each build needs it, so it cannot be deleted.
    pub first_snapshot: Option<String>,
    pub output: footer::OutputMenu,
    files: files::State,
    pub export_open: bool,
    pub export_settings: Option<ExportSettings>,
    pub exporting: Option<std::sync::Arc<Progress>>,
    /// Whether the user has been told that quitting would abandon it.
    pub warned_of_export: bool,
    /// Waits for an answer about unsaved values.
    pub leaving: Option<Leaving>,
    flash: Option<(String, Instant)>,
    /// From the last repaint, because egui clears the focus on Escape before we see that key.
    focus: Focus,
    tab: Tab,
    timeline: timeline::State,
    /// It takes the whole window.
    pub gallery: Option<Gallery>,
    thumbnails: resources::Thumbnails,
    buffer_rows: rows::Rows,
    source: source::SourceView,
    /// The mesh or camera whose controls are shown.
    opened: Option<Table>,
    /// Whether to scroll to it.
    reveal: bool,
    pub table: Option<table::Page>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
enum Tab {
    #[default]
    Uniforms,
    Scene,
    Resources,
    Debug,
}

impl Chrome {
    pub fn new(gallery: bool) -> Self {
        Self { gallery: gallery.then(|| Gallery::new(false)), ..Self::default() }
    }

    /// They are made again when they are next shown.
    pub fn forget_textures(&mut self) {
        self.thumbnails = Default::default();
        self.gallery = self.gallery.take().map(|gallery| Gallery::new(gallery.can_close));
    }

    /// Whether plain keys go to the shader rather than act.
    pub fn shares_keys(&self, session: &Session, is_pointer_on_panel: bool) -> bool {
        session.reads_keyboard() && self.gallery.is_none() && !is_pointer_on_panel
    }

    pub fn is_typing(&self) -> bool {
        self.focus == Focus::Typing
    }

    pub fn toggle_debug(&mut self) {
        self.tab = if self.tab == Tab::Debug { Tab::Uniforms } else { Tab::Debug };
    }

    pub fn show_pick(&mut self, picked: &crate::render::Picked) {
        self.tab = Tab::Scene;
        self.reveal = true;
        self.opened = Some(Table::Mesh(picked.mesh.clone()));
        self.table = self.table.as_ref().map(|_| table::Page::showing(Some(picked)));
    }

    /// Shows a message for a moment.
    pub fn flash(&mut self, message: String) {
        let reading_time = Duration::from_millis(1500 + 25 * message.len() as u64);
        self.flash = Some((message, Instant::now() + reading_time));
    }
}

/// The picture under the pointer.
#[derive(Clone, Copy)]
pub struct Sample {
    pub pixel: UVec2,
    pub color: [u8; 3],
}

/// What one repaint of the interface reads and changes.
pub struct Interface<'a> {
    pub session: &'a mut Session,
    pub view: &'a mut View,
    pub chrome: &'a mut Chrome,
    /// The one that is shown.
    pub frame: Option<&'a Frame>,
    pub frame_time: Duration,
    pub frame_number: u64,
    pub framebuffer: &'a crate::gl::Framebuffer,
    pub sample: Option<Sample>,
    pub actions: &'a mut Vec<Action>,
}

impl Interface<'_> {
    pub fn show(mut self, root: &mut egui::Ui) {
        let context = root.ctx().clone();

        self.view.pixels_per_point = context.pixels_per_point();

        let (left, panel) =
            root.max_rect().split_left_right_at_x(self.view.area().x as f32 / self.view.pixels_per_point);
        let (picture, timeline) = left.split_top_bottom_at_y(self.view.area().y as f32 / self.view.pixels_per_point);
        let on_panel = context.pointer_hover_pos().is_some_and(|pointer| panel.contains(pointer));
        let in_gallery = self.chrome.gallery.is_some();
        let keys_shared = self.chrome.shares_keys(self.session, on_panel);
        self.actions.extend(context.input(|input| action::pressed(&input.events, self.chrome.focus, keys_shared)));
        self.session.readbacks.thumbnails.clear();
        if in_gallery {
            self.gallery(root);
        } else {
            self.inspector(root, picture);
            if self.view.panel {
                self.panel(root, panel);
                self.timeline(root, timeline);
            }
            self.session.debugging.is_open = self.chrome.tab == Tab::Debug;
            self.pin(root, picture);
            self.source(&context, picture);
            self.table(&context, picture);
            self.buffer(&context, picture);
            self.log(&context, picture);
        }
        self.dialogs(&context, if in_gallery { root.max_rect() } else { picture });
        self.chrome.focus = match () {
            () if context.text_edit_focused() || context.any_popup_open() => Focus::Typing,
            () if context.egui_wants_keyboard_input() => Focus::Widget,
            () => Focus::None,
        };
    }

    /// Asks for `action` if this was clicked, and names its key in a tooltip.
    fn bind(&mut self, response: egui::Response, action: Action) {
        if response.on_hover_ui(|ui| drop(ui.label(action.hint(ui.ctx())))).clicked() {
            self.actions.push(action);
        }
    }
}

/// Labels a widget in egui's accessibility tree, where its own text is missing or not enough to tell it from others.
fn labelled(response: egui::Response, label: impl FnOnce() -> String) -> egui::Response {
    let (min, max) = (response.rect.min, response.rect.max);
    response.ctx.accesskit_node_builder(response.id, |node| {
        node.set_label(label());
        node.set_bounds(egui::accesskit::Rect {
            x0: min.x.into(),
            y0: min.y.into(),
            x1: max.x.into(),
            y1: max.y.into(),
        });
    });
    response
}

/// Lays widgets out in a part of `ui` without moving its cursor.
fn within(ui: &mut egui::Ui, salt: impl egui::AsIdSalt, rect: egui::Rect, layout: egui::Layout) -> egui::Ui {
    ui.new_child(egui::UiBuilder::new().id_salt(salt).max_rect(rect).layout(layout))
}

/// With commas between the thousands.
fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
