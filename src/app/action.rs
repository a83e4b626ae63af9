//! What the user can ask for, and the keys that ask for it.

use std::path::PathBuf;

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use crate::debug::StepKind;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    PlayOrPause,
    Step(i64),
    Restart,
    ScaleSpeed(f64),
    Save,
    Undo,
    Redo,
    /// Makes the view a key of the main camera.
    KeyView,
    Screenshot,
    /// Opens the dialog.
    AskForExport,
    Export,
    SaveRecording,
    ResetCamera,
    /// What is drawn at this pixel.
    Pick(glam::Vec2),
    TogglePanel,
    ToggleLog,
    ToggleDebug,
    /// Through a recorded run, forwards or backwards.
    DebugStep(StepKind, bool),
    GoToFault(crate::debug::FaultId),
    Freeze,

    ToggleKeys,
    ToggleGallery,
    /// Opens the system's dialog.
    AskForFile,
    ToggleOutput,
    /// For the menu of places for the output window.
    ListMonitors,
    ToggleSound,
    /// Whether an editor's unsaved text is drawn.
    DrawUnsaved(bool),
    /// A preset's index, and the folder in which to make one for its copy.
    OpenPreset(usize, PathBuf),
    /// For this component of this control.
    LearnMidi(crate::project::Slot, usize),
    ToggleFullscreen,
    ToggleOnTop,
    Escape,
    Edit(Diagnostic),
    /// Asks first if there are unsaved values.
    Leave(Leaving),
    SaveAndLeave,
    DiscardAndLeave,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    Quit,
    Open(PathBuf),
}

pub struct Binding {
    pub keys: &'static [KeyboardShortcut],
    pub action: Action,
    pub meaning: &'static str,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

/// What the mouse does on the picture.
pub const GESTURES: [(&str, &str); 5] = [
    ("Click", "Pick a triangle or a sprite"),
    ("Drag", "Orbit in 3D, pan in 2D"),
    ("Shift+drag", "Pan (or the middle button)"),
    ("Right drag", "Look around; fly with W A S D Q E"),
    ("Scroll", "Zoom"),
];

/// Which keys the panel needs for itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Focus {
    #[default]
    None,
    /// A widget was reached with Tab.
    Widget,
    /// Text is being typed, or a popup is open.
    Typing,
}

pub static BINDINGS: [Binding; 29] = [
    Binding { keys: &[plain(Key::Space)], action: Action::PlayOrPause, meaning: "Play or pause" },
    Binding { keys: &[plain(Key::ArrowRight)], action: Action::Step(1), meaning: "Step forward" },
    Binding { keys: &[plain(Key::ArrowLeft)], action: Action::Step(-1), meaning: "Step back" },
    Binding { keys: &[plain(Key::R), plain(Key::Home)], action: Action::Restart, meaning: "Restart" },
    Binding { keys: &[plain(Key::ArrowUp)], action: Action::ScaleSpeed(2.0), meaning: "Double the speed" },
    Binding { keys: &[plain(Key::ArrowDown)], action: Action::ScaleSpeed(0.5), meaning: "Halve the speed" },
    Binding { keys: &[command(Key::O)], action: Action::AskForFile, meaning: "Open a file" },
    Binding { keys: &[command(Key::S)], action: Action::Save, meaning: "Save tuned values" },
    // Before undo, whose key also matches with Shift.
    Binding {
        keys: &[KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z), command(Key::Y)],
        action: Action::Redo,
        meaning: "Redo",
    },
    Binding { keys: &[command(Key::Z)], action: Action::Undo, meaning: "Undo" },
    Binding { keys: &[plain(Key::K)], action: Action::KeyView, meaning: "Key the view" },
    Binding { keys: &[plain(Key::P), plain(Key::F12)], action: Action::Screenshot, meaning: "Save a screenshot" },
    Binding { keys: &[command(Key::E)], action: Action::AskForExport, meaning: "Export a picture or a video" },
    Binding { keys: &[plain(Key::C)], action: Action::ResetCamera, meaning: "Reset the camera" },
    Binding { keys: &[plain(Key::H)], action: Action::TogglePanel, meaning: "Hide or show the panel" },
    Binding { keys: &[plain(Key::L)], action: Action::ToggleLog, meaning: "Hide or show the log" },
    Binding { keys: &[plain(Key::B)], action: Action::ToggleDebug, meaning: "Open or close the debugger" },
    Binding {
        keys: &[plain(Key::F5)],
        action: Action::DebugStep(StepKind::Run, true),
        meaning: "Run to a breakpoint; back with Shift",
    },
    Binding {
        keys: &[plain(Key::F6)],
        action: Action::DebugStep(StepKind::Over, true),
        meaning: "Step over; back with Shift",
    },
    Binding {
        keys: &[plain(Key::F7)],
        action: Action::DebugStep(StepKind::In, true),
        meaning: "Step in; back with Shift",
    },
    Binding {
        keys: &[plain(Key::F8)],
        action: Action::DebugStep(StepKind::Out, true),
        meaning: "Step out; back with Shift",
    },
    Binding { keys: &[plain(Key::F), plain(Key::F11)], action: Action::ToggleFullscreen, meaning: "Fullscreen" },
    Binding { keys: &[plain(Key::O)], action: Action::ToggleOutput, meaning: "Open or close the output window" },
    Binding { keys: &[plain(Key::T)], action: Action::ToggleOnTop, meaning: "Always on top" },
    Binding { keys: &[plain(Key::M)], action: Action::ToggleSound, meaning: "Mute or unmute" },
    Binding { keys: &[plain(Key::G)], action: Action::ToggleGallery, meaning: "Show the presets" },
    Binding { keys: &[plain(Key::F1), plain(Key::Questionmark)], action: Action::ToggleKeys, meaning: "List the keys" },
    Binding { keys: &[plain(Key::Escape)], action: Action::Escape, meaning: "Close a dialog, or leave fullscreen" },
    Binding { keys: &[command(Key::Q)], action: Action::Leave(Leaving::Quit), meaning: "Quit" },
];

/// The actions of the keys just pressed. Where a shader reads the keyboard, plain keys are `shared` with it, and
/// act only with Alt.
pub fn pressed(events: &[Event], focus: Focus, shared: bool) -> Vec<Action> {
    let action = |event: &Event| {
        let Event::Key { key, pressed: true, repeat, modifiers, .. } = *event else { return None };
        let matches = |shortcut: &KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_logically(shortcut.modifiers)
        };
        let action = &BINDINGS.iter().find(|binding| binding.keys.iter().any(matches))?.action;
        let action = if let Action::DebugStep(step_kind, _) = *action {
            &Action::DebugStep(step_kind, !modifiers.shift)
        } else {
            action
        };
        let works_widgets =
            matches!(key, Key::Space | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown | Key::Escape);
        // A text field has its own undo.
        let is_anywhere = modifiers.command && !matches!(action, Action::Undo | Action::Redo);
        let free = is_anywhere || focus == Focus::None || focus == Focus::Widget && !works_widgets;
        let ours = !shared
            || modifiers.alt
            || modifiers.command
            || matches!(key, Key::Escape | Key::F1 | Key::F11 | Key::F12)
            || matches!(action, Action::DebugStep(..));
        (free
            && ours
            && (!repeat || matches!(action, Action::Step(_) | Action::DebugStep(..) | Action::Undo | Action::Redo)))
        .then(|| action.clone())
    };
    events.iter().filter_map(action).collect()
}

impl Action {
    /// Its key, for a menu.
    pub fn key(&self, context: &egui::Context) -> String {
        let binding = BINDINGS.iter().find(|binding| binding.action == *self);
        binding.map(|binding| context.format_shortcut(&binding.keys[0])).unwrap_or_default()
    }

    /// What it does and its key, for a tooltip.
    pub fn hint(&self, context: &egui::Context) -> String {
        let action = if let Self::DebugStep(step_kind, _) = *self { &Self::DebugStep(step_kind, true) } else { self };
        let binding = BINDINGS.iter().find(|binding| binding.action == *action);
        binding
            .map(|binding| format!("{}  ({})", binding.meaning, context.format_shortcut(&binding.keys[0])))
            .unwrap_or_default()
    }
}
