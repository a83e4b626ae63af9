//! Colours, type and spacing.

use egui::{Color32, CornerRadius, FontId, RichText, Shadow, Stroke, TextStyle, Theme, vec2};

pub const BACKDROP: Color32 = Color32::from_rgb(12, 13, 16);
pub const PANEL: Color32 = Color32::from_rgb(25, 27, 32);
pub const RULE: Color32 = Color32::from_rgb(46, 49, 57);
pub const WELL: Color32 = Color32::from_rgb(41, 44, 52);
pub const TEXT: Color32 = Color32::from_rgb(222, 225, 232);
pub const DIM: Color32 = Color32::from_rgb(146, 152, 166);
pub const ACCENT: Color32 = Color32::from_rgb(108, 172, 255);
pub const SELECTED: Color32 = Color32::from_rgb(48, 100, 176);
pub const GOOD: Color32 = Color32::from_rgb(96, 200, 130);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 80);
pub const ERROR: Color32 = Color32::from_rgb(255, 110, 110);

/// The height of one line of widgets, and the space between two.
pub const ROW: f32 = 20.0;
pub const GAP: f32 = 4.0;
pub const MARGIN: f32 = 12.0;

pub fn context() -> egui::Context {
    let context = egui::Context::default();
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.drag_value_text_style = TextStyle::Monospace;
        // Fades would cost frames, and delay what they bring in.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        // The panel must not take clicks from the edge of the picture.
        style.interaction.interact_radius = 0.0;
        style.spacing.item_spacing = vec2(GAP, GAP);
        style.spacing.interact_size = vec2(ROW, ROW);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.icon_width = 16.0;
        // A bar that shows only under the pointer would not tell that a list goes on.
        style.spacing.scroll.dormant_handle_opacity = 0.4;
        style.spacing.scroll.floating_width = 3.0;

        let visuals = &mut style.visuals;
        visuals.window_fill = PANEL;
        visuals.panel_fill = PANEL;
        visuals.extreme_bg_color = BACKDROP;
        visuals.window_shadow = Shadow::NONE;
        visuals.popup_shadow = Shadow::NONE;
        visuals.window_stroke = Stroke::new(1.0, Color32::from_rgb(66, 71, 83));
        visuals.selection.bg_fill = SELECTED;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
        let widgets = &mut visuals.widgets;
        for (state, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, WELL),
            (&mut widgets.hovered, Color32::from_rgb(57, 62, 74)),
            (&mut widgets.open, Color32::from_rgb(57, 62, 74)),
            (&mut widgets.active, Color32::from_rgb(70, 77, 92)),
        ] {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.bg_stroke = Stroke::NONE;
            state.fg_stroke.color = TEXT;
            state.corner_radius = CornerRadius::same(4);
            state.expansion = 0.0;
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RULE);
    });
    context
}

/// The side of egui's font texture, which any driver of OpenGL 3.3 in use allows.
pub const MAX_TEXTURE_SIDE: usize = 4096;

/// Has egui load its fonts, which takes 10 ms. Returns the textures that it then expects.
pub fn load_fonts(context: &egui::Context) -> egui::TexturesDelta {
    let input = egui::RawInput { max_texture_side: Some(MAX_TEXTURE_SIDE), ..Default::default() };
    context.run_ui(input, |ui| _ = (ui.label("a"), ui.monospace("a"))).textures_delta
}

pub fn dim(text: impl Into<String>) -> RichText {
    RichText::new(text).color(DIM)
}

pub fn section(title: &str) -> RichText {
    dim(title.to_uppercase()).small().extra_letter_spacing(1.0)
}

/// The frame of something that floats over the picture.
pub fn card(context: &egui::Context) -> egui::Frame {
    egui::Frame::popup(&context.global_style()).inner_margin(MARGIN)
}
