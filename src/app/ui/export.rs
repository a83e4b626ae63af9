//! The export dialog, and the card that shows an export under way.

use std::time::Duration;

use egui::{
    Align, Align2, Button, Context, DragValue, Grid, Id, Key, Layout, ProgressBar, Rect, RichText, TextEdit, Ui, vec2,
};

use super::Interface;
use super::theme::{self, MARGIN, dim};
use crate::app::action::Action;
use crate::app::exporting::ExportSettings;
use crate::app::session::Session;
use crate::export::{Depth, Format, MAX_POSTER_SIDE, Moments};

const PICTURES: [(Format, &str); 3] = [(Format::Png, "PNG"), (Format::Jpeg, "JPEG"), (Format::Exr, "EXR")];
const VIDEOS: [(Format, &str); 4] =
    [(Format::Mp4, "MP4"), (Format::WebM, "WebM"), (Format::ProRes, "ProRes"), (Format::Gif, "GIF")];

fn row(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(dim(label));
    ui.horizontal(contents);
    ui.end_row();
}

fn choices<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, all: &[(T, &str)]) {
    for &(choice, name) in all {
        if ui.add(Button::new(name).selected(*value == choice).min_size(vec2(46.0, 0.0))).clicked() {
            *value = choice;
        }
    }
}

fn what_to_write(ui: &mut Ui, settings: &mut ExportSettings, has_sound: bool) {
    let mut kind = (settings.numbered, settings.format.is_video(), settings.format == Format::Wav);
    row(ui, "Write", |ui| {
        let (before, kinds) = (
            kind,
            [
                ((false, false, false), "This moment"),
                ((true, false, false), "Frames"),
                ((false, true, false), "Video"),
                ((false, false, true), "Sound"),
            ],
        );
        choices(ui, &mut kind, &kinds[..3 + usize::from(has_sound)]);
        if kind != before {
            settings.numbered = kind.0;
            settings.format = if kind.1 {
                Format::Mp4
            } else if kind.2 {
                Format::Wav
            } else {
                Format::Png
            };
        }
    });
    let formats: &[_] = if kind.1 {
        &VIDEOS
    } else if kind.2 {
        &[(Format::Wav, "WAV")]
    } else {
        &PICTURES
    };
    row(ui, "Format", |ui| choices(ui, &mut settings.format, formats));
}

/// They are left out until the clock has run.
fn recording_rows(ui: &mut Ui, settings: &mut ExportSettings, session: &Session) -> Option<Action> {
    let seconds = session.recorder.with_performance(|recording| recording.seconds());
    if seconds.is_empty() {
        settings.replays = false;
        return None;
    }
    if settings.can_replay(session) {
        let before = settings.replays;
        row(ui, "Input", |ui| choices(ui, &mut settings.replays, &[(false, "As it is now"), (true, "As played")]));
        if settings.replays && !before {
            let end = seconds.end + 1.0 / settings.format.frame_rate(settings.fps);
            settings.seconds = [seconds.start, end].map(|time| (time * 100.0).round() / 100.0);
        }
    }
    let mut action = None;
    row(ui, "Recording", |ui| {
        let hint = "Save the pointer, the keys and the tuned values of each frame, for `shaderpad render --replay`";
        action = ui.button("Save recording").on_hover_text(hint).clicked().then_some(Action::SaveRecording);
        ui.label(dim(format!("{:.1} s", seconds.end - seconds.start)));
    });
    action
}

fn format_options(ui: &mut Ui, settings: &mut ExportSettings) {
    let (format, has_frames) = (settings.format, settings.has_frames());
    let is_picture = format != Format::Wav;
    let optional = |ui: &mut Ui, label, enabled, contents: &mut dyn FnMut(&mut Ui)| {
        row(ui, label, |ui| drop(ui.add_enabled_ui(enabled, contents)))
    };
    optional(ui, "Size", is_picture, &mut |ui| {
        ui.add(DragValue::new(&mut settings.size.x).range(1..=MAX_POSTER_SIDE));
        ui.label(dim("×"));
        ui.add(DragValue::new(&mut settings.size.y).range(1..=MAX_POSTER_SIDE));
        for (name, size) in [("1080p", [1920, 1080]), ("4K", [3840, 2160])] {
            choices(ui, &mut settings.size, &[(size.into(), name)]);
        }
    });
    optional(ui, "Time", has_frames, &mut |ui| {
        let seconds = |time| DragValue::new(time).range(0.0..=1e6).speed(0.05).suffix(" s");
        let [from, to] = &mut settings.seconds;
        ui.add(seconds(from));
        ui.label(dim("to"));
        ui.add(seconds(to));
        ui.label(dim("at"));
        // Choosing GIF shows its lower frame rate, but must not change the rate of the other formats.
        let mut fps = format.frame_rate(settings.fps);
        if ui.add(DragValue::new(&mut fps).range(1.0..=format.frame_rate(1000.0)).suffix(" fps")).changed() {
            settings.fps = fps;
        }
    });
    let shot = &mut settings.shot;
    optional(ui, "Supersample", is_picture, &mut |ui| {
        choices(ui, &mut shot.supersample, &[(1, "Off"), (2, "2 × 2"), (3, "3 × 3"), (4, "4 × 4")])
    });
    optional(ui, "Motion blur", is_picture, &mut |ui| {
        choices(ui, &mut shot.blur, &[(1, "Off"), (4, "4"), (8, "8"), (32, "32")])
    });
    optional(ui, "Bits", format.has_16_bits(), &mut |ui| {
        choices(ui, &mut shot.depth, &[(Depth::Eight, "8"), (Depth::Sixteen, "16")])
    });
    optional(ui, "Background", format.has_alpha(), &mut |ui| {
        choices(ui, &mut shot.transparent, &[(false, "Opaque"), (true, "Transparent")])
    });
    row(ui, "File", |ui| {
        settings.is_typed |= ui.add(TextEdit::singleline(&mut settings.path).desired_width(f32::INFINITY)).changed()
    });
}

impl Interface<'_> {
    pub(super) fn export_dialog(&mut self, context: &Context) {
        if !self.chrome.export_open {
            return;
        }
        let Some(settings) = &mut self.chrome.export_settings else { return };
        let session = &*self.session;
        let has_sound = session.pipeline.as_ref().is_some_and(|pipeline| pipeline.has_sound());
        let keeps_state = session.pipeline.as_ref().is_some_and(|pipeline| pipeline.keeps_state);
        super::dialogs::modal(context, "export", |ui| {
            ui.set_width(420.0);
            ui.heading("Export");
            ui.add_space(8.0);
            let before = (settings.format, settings.numbered);
            Grid::new("export settings").num_columns(2).spacing(vec2(20.0, 8.0)).show(ui, |ui| {
                what_to_write(ui, settings, has_sound);
                if before != (settings.format, settings.numbered) {
                    settings.reformat(session);
                }
                if keeps_state && !settings.has_frames() {
                    let both = [(true, "As on screen"), (false, "Run again from frame 0")];
                    row(ui, "Feedback", |ui| choices(ui, &mut settings.keeps_feedback, &both));
                }
                self.actions.extend(recording_rows(ui, settings, session));
                format_options(ui, settings);
            });
            ui.add_space(10.0);
            let job = settings.job(session.parameters.clock().time());
            let values = if settings.replays && settings.can_replay(session) {
                "with the pointer, keys and values as played"
            } else {
                "with the values as they are tuned"
            };
            let replaces = job.as_ref().is_ok_and(|job| job.would_replace());
            ui.label(match job.as_ref().map(|job| &job.moments) {
                Err(cause) => RichText::new(cause).color(theme::ERROR),
                _ if replaces => RichText::new("This replaces a file that exists.").color(theme::WARNING),
                Ok(Moments::Time(time)) => {
                    let (size, scale) = settings.size_and_scale(session);
                    match (size.as_vec2() * scale).ceil().as_uvec2() {
                        fitted if fitted == settings.size => dim(format!("The picture at {time:.2} s, {values}.")),
                        fitted => dim(format!(
                            "The picture at {time:.2} s, as {} × {}: feedback keeps the window's shape.",
                            fitted.x, fitted.y
                        )),
                    }
                }
                Ok(Moments::Frames(frames)) => dim(format!("{}, {values}.", super::plural(frames.len(), "frame"))),
            });
            ui.add_space(10.0);
            ui.spacing_mut().button_padding = vec2(14.0, 5.0);
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let go = ui.add_enabled(
                    job.is_ok(),
                    Button::new(if replaces { "Replace" } else { "Export" }).fill(theme::SELECTED),
                );
                let enter = !replaces
                    && self.chrome.focus == super::Focus::None
                    && ui.input(|input| input.key_pressed(Key::Enter));
                self.actions.extend((job.is_ok() && (go.clicked() || enter)).then_some(Action::Export));
                self.actions.extend(ui.button("Cancel").clicked().then_some(Action::Escape));
            });
        });
    }

    pub(super) fn export_progress(&mut self, context: &Context, picture: Rect) {
        let Some(progress) = &self.chrome.exporting else { return };
        context.request_repaint_after(Duration::from_millis(200));
        let area = egui::Area::new(Id::unique("exporting"))
            .pivot(Align2::RIGHT_TOP)
            .fixed_pos(picture.right_top() + vec2(-MARGIN, MARGIN));
        area.show(context, |ui| {
            theme::card(context).inner_margin(MARGIN).show(ui, |ui| {
                ui.set_width(240.0);
                ui.add(
                    egui::Label::new(format!(
                        "Exporting {}",
                        progress.output.file_name().unwrap_or_default().display()
                    ))
                    .truncate(),
                );
                ui.add(ProgressBar::new(progress.share() as f32).desired_height(6.0).fill(theme::ACCENT));
                ui.horizontal(|ui| {
                    ui.label(dim(match progress.seconds_left() {
                        _ if progress.share() >= 1.0 => "Finishing".into(),
                        Some(left) => {
                            format!("{} left", indicatif::HumanDuration(Duration::from_secs_f64(left.min(1e9))))
                        }
                        None => "Starting".into(),
                    }));
                    if ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Cancel")).inner.clicked() {
                        progress.cancel();
                    }
                });
            });
        });
    }
}
