//! The project's files, and the menu that opens another project.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Label, Layout, Popup, RichText, Ui, vec2};

use super::theme::{self, ROW, dim, section};
use super::{Interface, labelled, plural};
use crate::app::action::{Action, Leaving};
use crate::app::recent;
use crate::app::session::project_name;
use crate::diagnostic::Diagnostic;
use crate::files;

/// Beyond this many, only files with errors are listed until the user asks for all.
const LISTED_AT_FIRST: usize = 8;
const MENU_WIDTH: f32 = 270.0;

#[derive(Default)]
pub struct State {
    lists_all: bool,
    /// As they were when the menu was last opened.
    recent: Vec<PathBuf>,
}

impl Interface<'_> {
    pub(super) fn files(&mut self, ui: &mut Ui) {
        let session = &*self.session;
        if session.files().is_empty() {
            return;
        }
        ui.separator();
        ui.label(section("Files"));
        let folder = files::tidy(files::folder_of(session.project_paths.opened()));
        let mut unlisted = 0;
        for (index, path) in session.files().iter().enumerate() {
            let messages = || session.diagnostics().iter().filter(|message| message.file.as_ref() == Some(path));
            let errors: Vec<_> = messages().filter(|message| message.is_error()).collect();
            if index >= LISTED_AT_FIRST && errors.is_empty() && !self.chrome.files.lists_all {
                unlisted += 1;
            } else if file_row(ui, path, &folder, &errors) {
                let at_start = || Diagnostic::error("").in_file(path);
                self.actions.push(Action::Edit(errors.first().map_or_else(at_start, |&error| error.clone())));
            }
        }
        if unlisted > 0 && ui.button(format!("Show {unlisted} more")).clicked() {
            self.chrome.files.lists_all = true;
        }
    }

    pub(super) fn open_menu(&mut self, ui: &mut Ui) {
        let button = ui.button("Open");
        if button.clicked() {
            self.chrome.files.recent = recent::list();
            let open = files::identity(self.session.project_paths.opened());
            self.chrome.files.recent.retain(|path| files::identity(path) != open);
        }
        Popup::menu(&button).show(|ui| {
            ui.set_width(MENU_WIDTH);
            for (title, action) in [("A file…", Action::AskForFile), ("A preset…", Action::ToggleGallery)] {
                let item = ui.add(Button::new(title).shortcut_text(dim(action.key(ui.ctx()))));
                if labelled(item, || title.into()).clicked() {
                    self.actions.push(action);
                }
            }
            if !self.chrome.files.recent.is_empty() {
                ui.separator();
                ui.label(section("Recent"));
                self.actions.extend(recent_buttons(ui, &self.chrome.files.recent));
            }
        });
    }
}

/// Says whether Edit was clicked.
fn file_row(ui: &mut Ui, path: &Path, folder: &Path, errors: &[&Diagnostic]) -> bool {
    let size = vec2(ui.available_width(), ROW);
    if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, size)) {
        ui.allocate_space(size);
        return false;
    }
    // The end of a long path says more than its start.
    let within = path.strip_prefix(folder).ok().filter(|within| within.is_relative() && !within.starts_with(".."));
    let name = within.map_or(path.file_name().unwrap_or_default(), Path::as_os_str).to_string_lossy();
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let edit = ui.add(Button::new(RichText::new("Edit").size(12.0))).on_hover_text("Open it in your editor");
        let edit = labelled(edit, || format!("Edit {name}"));
        if let Some(first) = errors.first() {
            let count = plural(errors.len(), "error");
            labelled(ui.colored_label(theme::ERROR, &count).on_hover_text(&first.message), || {
                format!("{count} in {name}")
            });
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let label = Label::new(RichText::new(&*name).monospace()).truncate().show_tooltip_when_elided(false);
            ui.add(label).on_hover_text(path.display().to_string());
        });
        edit.clicked()
    });
    row.inner
}

/// Returns the action of the one that was clicked. Projects of the same name are told apart by their folders.
pub(super) fn recent_buttons(ui: &mut Ui, recent: &[PathBuf]) -> Option<Action> {
    let mut chosen = None;
    for path in recent {
        let mut name = project_name(path);
        if recent.iter().filter(|other| project_name(other) == name).count() > 1 {
            let outer = path.ancestors().skip(1).filter_map(Path::file_name).find(|folder| **folder != *name);
            name = format!("{name}, in {}", outer.unwrap_or_default().display());
        }
        if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
            chosen = Some(Action::Leave(Leaving::Open(path.clone())));
        }
    }
    chosen
}
