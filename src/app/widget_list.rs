//! Lets a test find widgets by label. If `SHADERPAD_WIDGET_LIST` names a file, the window keeps a list of them there.

use std::path::PathBuf;

use egui::accesskit::TreeUpdate;
use serde_json::{Value, json};

pub struct WidgetList {
    path: PathBuf,
    /// The presses and releases of mouse buttons so far, which tell a test that its click has been handled.
    button_events: usize,
    written: Value,
}

impl WidgetList {
    pub fn from_environment(egui: &egui::Context) -> Option<Self> {
        let path = std::env::var_os("SHADERPAD_WIDGET_LIST")?.into();
        egui.enable_accesskit();
        Some(Self { path, button_events: 0, written: Value::Null })
    }

    pub fn count_button_events(&mut self, input: &egui::RawInput) {
        let is_button = |event: &&egui::Event| matches!(event, egui::Event::PointerButton { .. });
        self.button_events += input.events.iter().filter(is_button).count();
    }

    /// Call once the widgets of `tree` are on the screen. Positions are in points, from the window's top left.
    pub fn write(&mut self, egui: &egui::Context, tree: &TreeUpdate) {
        let widgets = tree.nodes.iter().filter(|(_, node)| !node.is_disabled()).filter_map(|(_, node)| {
            let (label, bounds) = node.label().zip(node.bounds())?;
            Some(json!({ "label": label, "bounds": [bounds.x0, bounds.y0, bounds.x1, bounds.y1] }))
        });
        let list = json!({
            "widgets": widgets.collect::<Vec<_>>(),
            "pointer": egui.pointer_latest_pos().map(|pointer| [pointer.x, pointer.y]),
            "button_events": self.button_events,
            "is_typing": egui.text_edit_focused(),
        });
        if list != self.written && std::fs::write(&self.path, list.to_string()).is_ok() {
            self.written = list;
        }
    }
}
