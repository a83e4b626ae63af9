//! JavaScript's key codes, which the keyboard texture goes by.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, PhysicalKey};

/// Keys whose codes follow one another, each run with its first code.
const RUNS: [(u8, &[KeyCode]); 15] = {
    use KeyCode::*;
    [
        (8, &[Backspace, Tab]),
        (13, &[Enter]),
        (13, &[NumpadEnter]),
        (16, &[ShiftLeft, ControlLeft, AltLeft, Pause, CapsLock]),
        (16, &[ShiftRight, ControlRight, AltRight]),
        (27, &[Escape]),
        (32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]),
        (45, &[Insert, Delete]),
        (48, &[Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]),
        (65, &[KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM]),
        (78, &[KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ]),
        (
            96,
            &[
                Numpad0,
                Numpad1,
                Numpad2,
                Numpad3,
                Numpad4,
                Numpad5,
                Numpad6,
                Numpad7,
                Numpad8,
                Numpad9,
                NumpadMultiply,
                NumpadAdd,
            ],
        ),
        (109, &[NumpadSubtract, NumpadDecimal, NumpadDivide, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]),
        (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
        (219, &[BracketLeft, Backslash, BracketRight, Quote]),
    ]
};

pub const ALT: u8 = 18;

/// As in a browser, a Latin letter goes by the keyboard's layout, and any other key by its place.
pub fn code(event: &KeyEvent) -> Option<u8> {
    if let Key::Character(text) = &event.logical_key
        && let [letter] = text.as_bytes()
        && letter.is_ascii_alphabetic()
    {
        return Some(letter.to_ascii_uppercase());
    }
    let PhysicalKey::Code(key) = event.physical_key else { return None };
    RUNS.iter().find_map(|(first, keys)| Some(first + keys.iter().position(|&known| known == key)? as u8))
}
