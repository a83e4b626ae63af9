//! The ways in which editors write a file.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::sleep_ms;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Save {
    InPlace,
    /// Writes another file and renames it over this one.
    Rename,
    /// Moves the old file aside first.
    Backup,
    /// Writes half, and the rest 30 ms later.
    Slow,
    /// Empties and closes the file, and fills it 30 ms later.
    Emptied,
}

impl Save {
    pub const ALL: [Self; 5] = [Self::InPlace, Self::Rename, Self::Backup, Self::Slow, Self::Emptied];

    pub fn write(self, path: &Path, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        let other = path.with_added_extension("other");
        match self {
            Self::InPlace => fs::write(path, text).unwrap(),
            Self::Rename => {
                fs::write(&other, text).unwrap();
                fs::rename(&other, path).unwrap();
            }
            Self::Backup => {
                fs::rename(path, &other).unwrap();
                sleep_ms(5);
                fs::write(path, text).unwrap();
                fs::remove_file(&other).unwrap();
            }
            Self::Slow => {
                let (first, rest) = text.split_at(text.len() / 2);
                let mut file = fs::File::create(path).unwrap();
                file.write_all(first).unwrap();
                sleep_ms(30);
                file.write_all(rest).unwrap();
            }
            Self::Emptied => {
                fs::write(path, "").unwrap();
                sleep_ms(30);
                fs::write(path, text).unwrap();
            }
        }
    }
}
