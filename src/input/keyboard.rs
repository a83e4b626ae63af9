//! The keys, by JavaScript's key codes.

/// A bit for each code.
type Row = [u64; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Keyboard {
    held: Row,
    /// Since the last frame began.
    pressed: Row,
    toggled: Row,
}

fn bit(code: u8) -> (usize, u64) {
    (usize::from(code / 64), 1 << (code % 64))
}

impl Keyboard {
    /// A key that is held is not pressed again, so the system's repeats count for nothing.
    pub fn press(&mut self, code: u8) {
        let (word, bit) = bit(code);
        let new = bit & !self.held[word];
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

    pub fn release_all(&mut self) {
        self.held = Row::default();
    }

    pub fn frame_begun(&mut self) {
        self.pressed = Row::default();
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
