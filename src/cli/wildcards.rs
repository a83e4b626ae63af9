//! Expands `*` and `?` in the files of `check` and `test`, which the shells of Windows leave to the program.

use std::path::{Component, Path, PathBuf};

#[cfg(windows)]
pub fn expand_files(mut cli: super::Cli) -> super::Cli {
    use super::Command;
    let files = match &mut cli.command {
        Some(Command::Check(arguments)) => &mut arguments.files,
        Some(Command::Test(arguments)) => &mut arguments.files,
        // For the other commands, a pattern stands for one sequence of numbered images.
        _ => return cli,
    };
    *files = files.iter().flat_map(|path| expand(path)).collect();
    cli
}

/// In alphabetical order. A pattern that matches nothing is left, to be reported as a missing file.
fn expand(path: &Path) -> Vec<PathBuf> {
    // The prefix `\\?\` is no wildcard.
    let has_wildcard =
        |part: Component| matches!(part, Component::Normal(name) if name.to_string_lossy().contains(['*', '?']));
    if !path.components().any(has_wildcard) {
        return vec![path.into()];
    }
    // Brackets are ordinary letters in a name.
    let pattern = path.to_string_lossy().replace('[', "[[]");
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let found: Vec<_> = glob::glob_with(&pattern, options).into_iter().flatten().flatten().collect();
    if found.is_empty() { vec![path.into()] } else { found }
}

#[cfg(test)]
mod tests {
    #[test]
    fn stars_and_question_marks_match_in_any_case_and_brackets_are_letters() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["a1.toml", "a[1].toml", "b.TOML", "c.frag"] {
            std::fs::write(path(name), "").unwrap();
        }
        assert_eq!(super::expand(&path("*.toml")), ["a1.toml", "a[1].toml", "b.TOML"].map(path));
        assert_eq!(super::expand(&path("?[1].*")), [path("a[1].toml")]);
        assert_eq!(super::expand(&path("*.vert")), [path("*.vert")]);
    }
}
