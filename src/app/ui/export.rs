//! The export dialog, and the card that shows an export under way.

use std::time::Duration;

use egui::{
    Align, Align2, Button, Context, DragValue, Grid, Id, Key, Layout, ProgressBar, Rect, RichText, TextEdit, Ui, vec2,
};

use super::theme::{self, MARGIN, dim};
use super::{Interface, labelled};
use crate::app::action::Action;
use crate::app::exporting::ExportSettings;
use crate::app::session::Session;
use crate::export::{Depth, Format, MAX_POSTER_SIDE, Moments};
use crate::share::ShareFormat;

const PICTURES: [(Format, &str); 3] = [(Format::Png, "PNG"), (Format::Jpeg, "JPEG"), (Format::Exr, "EXR")];
const VIDEOS: [(Format, &str); 4] =
    [(Format::Mp4, "MP4"), (Format::WebM, "WebM"), (Format::ProRes, "ProRes"), (Format::Gif, "GIF")];
const SHARED: [(ShareFormat, &str); 4] = [
    (ShareFormat::Page, "Web page"),
    (ShareFormat::ShadertoyTab, "Shadertoy tab"),
    (ShareFormat::ShadertoyJson, "Shadertoy JSON"),
    (ShareFormat::Folder, "Folder"),
];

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

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Moment,
    Frames,
    Video,
    Sound,
    Share,
}

fn what_to_write(ui: &mut Ui, settings: &mut ExportSettings, has_sound: bool) {
    let before = match settings.format {
        _ if settings.shared_as.is_some() => Kind::Share,
        _ if settings.numbered => Kind::Frames,
        Format::Wav => Kind::Sound,
        format if format.is_video() => Kind::Video,
        _ => Kind::Moment,
    };
    let mut kind = before;
    row(ui, "Write", |ui| {
        choices(ui, &mut kind, &[(Kind::Moment, "This moment"), (Kind::Frames, "Frames"), (Kind::Video, "Video")]);
        if has_sound {
            choices(ui, &mut kind, &[(Kind::Sound, "Sound")]);
        }
        choices(ui, &mut kind, &[(Kind::Share, "Share")]);
    });
    let formats: &[_] = match kind {
        Kind::Video => &VIDEOS,
        Kind::Sound => &[(Format::Wav, "WAV")],
        Kind::Moment | Kind::Frames | Kind::Share => &PICTURES,
    };
    if kind != before {
        settings.numbered = kind == Kind::Frames;
        settings.shared_as = (kind == Kind::Share).then_some(ShareFormat::Page);
        settings.format = formats[0].0;
    }
    row(ui, "Format", |ui| match &mut settings.shared_as {
        Some(format) => choices(ui, format, &SHARED),
        None => choices(ui, &mut settings.format, formats),
    });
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
        if settings.replays != before {
            settings.fit_time(session);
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
        settings.has_own_time |= labelled(ui.add(seconds(from)), || "Start".into()).changed();
        ui.label(dim("to"));
        settings.has_own_time |= labelled(ui.add(seconds(to)), || "End".into()).changed();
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
}

fn picture_rows(ui: &mut Ui, settings: &mut ExportSettings, session: &Session) -> Option<Action> {
    if session.keeps_state() && !settings.has_frames() {
        let both = [(true, "As on screen"), (false, "Run again from frame 0")];
        row(ui, "Feedback", |ui| choices(ui, &mut settings.keeps_feedback, &both));
    }
    let action = recording_rows(ui, settings, session);
    format_options(ui, settings);
    action
}

/// What the settings would write, and whether that replaces a file. An error says why they cannot.
fn summary(settings: &ExportSettings, session: &Session) -> Result<(String, bool), String> {
    let values = if settings.shared_as.is_none() && settings.replays && settings.can_replay(session) {
        "with the pointer, keys and values as played"
    } else {
        "with the values as they are tuned"
    };
    if let Some(format) = settings.shared_as {
        if format == ShareFormat::Folder && session.tuned_constants().next().is_some() {
            return Err("a folder gets the shaders as they are saved; write the tuned constants into them first".into());
        }
        let what = match format {
            ShareFormat::Page => "One file that runs offline in a browser",
            ShareFormat::ShadertoyTab => "Code to paste into Shadertoy",
            ShareFormat::ShadertoyJson => "Shadertoy's passes in one file",
            ShareFormat::Folder => "A copy of the project and its files",
        };
        return Ok((format!("{what}, {values}."), settings.shared_output(format)?.is_file()));
    }
    let job = settings.job(session.parameters.clock().time())?;
    let text = match &job.moments {
        Moments::Time(time) => {
            let (size, scale) = settings.size_and_scale(session);
            match (size.as_vec2() * scale).ceil().as_uvec2() {
                fitted if fitted == settings.size => format!("The picture at {time:.2} s, {values}."),
                fitted => format!(
                    "The picture at {time:.2} s, as {} × {}: feedback keeps the window's shape.",
                    fitted.x, fitted.y
                ),
            }
        }
        Moments::Frames(frames) => format!("{}, {values}.", super::plural(frames.len(), "frame")),
    };
    Ok((text, job.would_replace()))
}

impl Interface<'_> {
    pub(super) fn export_dialog(&mut self, context: &Context) {
        if !self.chrome.export_open {
            return;
        }
        let Some(settings) = &mut self.chrome.export_settings else { return };
        let session = &*self.session;
        let has_sound = session.pipeline.as_ref().is_some_and(|pipeline| pipeline.has_sound());
        super::dialogs::modal(context, "export", |ui| {
            ui.set_width(420.0);
            ui.heading("Export");
            ui.add_space(8.0);
            let before = (settings.format, settings.numbered, settings.shared_as);
            Grid::new("export settings").num_columns(2).spacing(vec2(20.0, 8.0)).show(ui, |ui| {
                what_to_write(ui, settings, has_sound);
                if before != (settings.format, settings.numbered, settings.shared_as) {
                    settings.reformat(session);
                }
                if settings.shared_as.is_none() {
                    self.actions.extend(picture_rows(ui, settings, session));
                }
                row(ui, "File", |ui| {
                    let field = TextEdit::singleline(&mut settings.path).desired_width(f32::INFINITY);
                    settings.is_typed |= ui.add(field).changed();
                });
            });
            ui.add_space(10.0);
            let summary = summary(settings, session);
            let replaces = matches!(summary, Ok((_, true)));
            ui.label(match &summary {
                Err(cause) => RichText::new(cause).color(theme::ERROR),
                Ok((_, true)) => RichText::new("This replaces a file that exists.").color(theme::WARNING),
                Ok((text, false)) => dim(text),
            });
            ui.add_space(10.0);
            ui.spacing_mut().button_padding = vec2(14.0, 5.0);
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let go = ui.add_enabled(
                    summary.is_ok(),
                    Button::new(if replaces { "Replace" } else { "Export" }).fill(theme::SELECTED),
                );
                let enter = !replaces
                    && self.chrome.focus == super::Focus::None
                    && ui.input(|input| input.key_pressed(Key::Enter));
                self.actions.extend((summary.is_ok() && (go.clicked() || enter)).then_some(Action::Export));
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
