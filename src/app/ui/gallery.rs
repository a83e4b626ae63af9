//! The presets, to pick one and open a copy of it.

use std::path::PathBuf;

use egui::{
    Align, Color32, ColorImage, CursorIcon, Label, Layout, Rect, RichText, Sense, TextEdit, TextureHandle, Ui, pos2,
    vec2,
};

use super::theme::{self, MARGIN, dim};
use super::{Interface, within};
use crate::app::action::Action;
use crate::project::preset::{PRESETS, Preset};

const LEAST_CARD_WIDTH: f32 = 230.0;
const WORDS_HEIGHT: f32 = 62.0;
const SPACE: f32 = 16.0;

pub struct Gallery {
    /// Where a copy's own folder is made.
    folder: String,
    thumbnails: Vec<TextureHandle>,
    recent: Vec<PathBuf>,
    /// Whether there is a project to go back to.
    pub can_close: bool,
}

impl Gallery {
    pub fn new(can_close: bool) -> Self {
        let folder = std::env::current_dir().unwrap_or_default().display().to_string();
        Self { folder, thumbnails: Vec::new(), recent: crate::app::recent::list(), can_close }
    }
}

fn thumbnail(ui: &Ui, preset: &Preset) -> TextureHandle {
    let image = image::load_from_memory(preset.thumbnail).unwrap_or_default().into_rgb8();
    let image = ColorImage::from_rgb([image.width() as usize, image.height() as usize], &image);
    ui.ctx().load_texture(preset.name, image, egui::TextureOptions::LINEAR)
}

impl Interface<'_> {
    pub(super) fn gallery(&mut self, root: &mut Ui) {
        let Some(gallery) = &mut self.chrome.gallery else { return };
        if gallery.thumbnails.is_empty() {
            gallery.thumbnails = PRESETS.iter().map(|preset| thumbnail(root, preset)).collect();
        }
        let window = root.max_rect();
        let ui = &mut within(
            root,
            "gallery",
            window.shrink2(vec2(2.0 * MARGIN, 0.0)).with_min_y(18.0),
            Layout::top_down(Align::Min),
        );
        ui.horizontal(|ui| {
            ui.label(RichText::new("Start from a preset").size(22.0).color(Color32::WHITE));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if gallery.can_close && ui.button("Close").clicked() {
                    self.actions.push(Action::ToggleGallery);
                }
                if ui.button("Open a file…").on_hover_text(Action::AskForFile.hint(ui.ctx())).clicked() {
                    self.actions.push(Action::AskForFile);
                }
            });
        });
        ui.horizontal_wrapped(|ui| {
            ui.label(dim("A click opens a copy that you can edit, in a new folder within "));
            ui.add(
                TextEdit::singleline(&mut gallery.folder)
                    .font(egui::TextStyle::Monospace)
                    .background_color(theme::WELL)
                    .desired_width(320.0),
            );
        });
        if !gallery.recent.is_empty() {
            ui.add_space(theme::GAP);
            ui.horizontal_wrapped(|ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.label(dim("Or go back to "));
                self.actions.extend(super::files::recent_buttons(ui, &gallery.recent));
            });
        }
        ui.add_space(MARGIN);
        let width = ui.available_width();
        let list = &mut within(
            ui,
            "cards",
            ui.available_rect_before_wrap().with_max_x(window.right() - 1.0),
            Layout::top_down(Align::Min),
        );
        egui::ScrollArea::vertical().auto_shrink(false).show(list, |ui| {
            let columns = ((width + SPACE) / (LEAST_CARD_WIDTH + SPACE)).floor().max(1.0);
            let across = ((width + SPACE) / columns - SPACE).max(1.0);
            let (card, rows) =
                (vec2(across, across * 9.0 / 16.0 + WORDS_HEIGHT), (PRESETS.len() as f32 / columns).ceil());
            let (_, all) = ui.allocate_space(vec2(width.max(0.0), rows * (card.y + SPACE)));
            for (index, (preset, texture)) in PRESETS.iter().zip(&gallery.thumbnails).enumerate() {
                let place =
                    vec2(index as f32 % columns, (index as f32 / columns).floor()) * (card + vec2(SPACE, SPACE));
                if show_card(ui, Rect::from_min_size(all.min + place, card), preset, texture) {
                    self.actions.push(Action::OpenPreset(index, PathBuf::from(gallery.folder.trim())));
                }
            }
        });
    }
}

/// Says whether it was clicked.
fn show_card(ui: &mut Ui, rect: Rect, preset: &Preset, texture: &TextureHandle) -> bool {
    let response = ui
        .interact(rect, egui::Id::unique(("preset", preset.name)), Sense::click())
        .on_hover_cursor(CursorIcon::PointingHand);
    let response = super::labelled(response, || preset.name.into());
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let (picture, words) = rect.split_top_bottom_at_y(rect.bottom() - WORDS_HEIGHT);
    let lit = response.hovered() || response.has_focus();
    ui.painter().rect_filled(words, 0.0, if lit { theme::WELL } else { theme::PANEL });
    ui.painter().image(texture.id(), picture, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    ui.painter().rect_stroke(rect, 0.0, (1.0, if lit { theme::ACCENT } else { theme::RULE }), egui::StrokeKind::Inside);
    let words = &mut within(ui, preset.name, words.shrink2(vec2(10.0, 7.0)), Layout::top_down(Align::Min));
    words.spacing_mut().item_spacing.y = 2.0;
    words.label(RichText::new(preset.name).size(14.0).color(Color32::WHITE));
    words.add(Label::new(dim(preset.about()).size(12.0)).wrap());
    response.clicked()
}
