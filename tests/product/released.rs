//! What users stored with a release opens whole in every later one. `tests/released/VERSION/` holds projects, saved
//! values and references as that version wrote them. Never edit or update those files; add a folder for each release.

use std::path::{Path, PathBuf};

use crate::folder::Folder;

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn projects_saved_values_and_references_of_each_release_pass() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    let (folder, mut opened) = (Folder::with(&[]), Vec::new());
    for path in files_below(&stored) {
        let name = path.strip_prefix(&stored).unwrap().to_str().unwrap();
        folder.write(name, std::fs::read(&path).unwrap());
        // A project beside a shader is reached through that shader.
        if let Some(shader) = name.strip_suffix(".toml") {
            opened.push(if stored.join(shader).is_file() { shader } else { name }.to_owned());
        }
    }
    assert!(opened.len() >= 15, "{opened:?}");
    folder.succeed(&format!("test {}", opened.join(" ")));
}
