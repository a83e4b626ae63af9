//! The keys, by JavaScript's key codes.

use serde::{Deserialize, Serialize};

const SHIFT: u8 = 16;
const CONTROL: u8 = 17;
const ALT: u8 = 18;

/// A bit for each code.
type Row = [u64; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Codes", into = "Codes")]
pub struct Keyboard {
    held: Row,
    /// Since the last frame began.
    pressed: Row,
    toggled: Row,
    has_new_press: bool,
}

/// The keyboard as a saved recording holds it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Codes {
    held: Vec<u8>,
    pressed: Vec<u8>,
    toggled: Vec<u8>,
}

impl From<Keyboard> for Codes {
    fn from(Keyboard { held, pressed, toggled, .. }: Keyboard) -> Self {
        let [held, pressed, toggled] = [held, pressed, toggled].map(|row| codes(row).collect());
        Self { held, pressed, toggled }
    }
}

impl From<Codes> for Keyboard {
    fn from(Codes { held, pressed, toggled }: Codes) -> Self {
        let [held, pressed, toggled] = [held, pressed, toggled].map(|codes| {
            let mut row = Row::default();
            codes.into_iter().map(bit).for_each(|(word, bit)| row[word] |= bit);
            row
        });
        Self { held, pressed, toggled, has_new_press: false }
    }
}

fn codes(row: Row) -> impl Iterator<Item = u8> {
    (0..=u8::MAX).filter(move |&code| row[bit(code).0] & bit(code).1 != 0)
}

fn bit(code: u8) -> (usize, u64) {
    (usize::from(code / 64), 1 << (code % 64))
}

impl Keyboard {
    /// A key that is held is not pressed again, so the system's repeats count for nothing.
    pub fn press(&mut self, code: u8) {
        let (word, bit) = bit(code);
        let new = bit & !self.held[word];
        // Decided now, since Ctrl may be up again before a slow frame begins.
        self.has_new_press |= new != 0 && !self.is_held(CONTROL) && ![SHIFT, CONTROL, ALT].contains(&code);
        self.held[word] |= new;
        self.pressed[word] |= new;
        self.toggled[word] ^= new;
    }

    pub fn release(&mut self, code: u8) {
        let (word, bit) = bit(code);
        self.held[word] &= !bit;
    }

    pub fn is_held(&self, code: u8) -> bool {
        let (word, bit) = bit(code);
        self.held[word] & bit != 0
    }

    /// Whether a key went down since the last frame began. Modifiers and shortcuts do not count.
    pub fn has_new_press(&self) -> bool {
        self.has_new_press
    }

    pub fn release_all(&mut self) {
        self.held = Row::default();
    }

    pub fn frame_begun(&mut self) {
        self.pressed = Row::default();
        self.has_new_press = false;
    }

    /// Three rows of 256 pixels. A tap between two frames shows as held for one.
    pub fn paint(&self, rgba: &mut [u8]) {
        let rows = [std::array::from_fn(|word| self.held[word] | self.pressed[word]), self.pressed, self.toggled];
        for (index, pixel) in rgba.as_chunks_mut().0.iter_mut().enumerate() {
            let (word, bit) = bit(index as u8);
            let value = if rows[index / 256][word] & bit == 0 { 0 } else { u8::MAX };
            *pixel = [value, value, value, u8::MAX];
        }
    }
}
