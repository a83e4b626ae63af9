//! The `#include` lines of a project's code in every branch, since a macro may switch any of them on.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::BuiltProject;
use crate::files;
use crate::glsl::search_order;

/// Its groups are what comes before the file's name, the name, and the closing quote.
const DIRECTIVE: &str = r#"(?m)^([ \t]*#[ \t]*(?:pragma[ \t]+)?include[ \t]*["<'])([^">\n]+)(["'>])"#;

pub struct Include {
    /// The file that has the line.
    pub from: PathBuf,
    pub name: String,
    /// The file that the name leads to.
    pub file: PathBuf,
}

/// Those whose files exist.
pub fn of(built: &BuiltProject) -> Vec<Include> {
    let directive = crate::regex(DIRECTIVE);
    let mut reader = built.reader.again();
    let mut pending: Vec<_> = reader.texts().cloned().collect();
    let mut seen: HashSet<_> = pending.iter().map(|source| source.path.clone()).collect();
    let searched = [&built.options.include[..], &built.project.include[..]].concat();
    let mut includes = Vec::new();
    while let Some(source) = pending.pop() {
        for line in directive.captures_iter(&source.text) {
            let folders = search_order(&source.path, &searched, line[1].ends_with('<'));
            let candidates: Vec<_> = folders.iter().map(|folder| folder.join(files::typed_path(&line[2]))).collect();
            let Ok(included) = reader.find(&candidates) else { continue };
            includes.push(Include { from: source.path.clone(), name: line[2].into(), file: included.path.clone() });
            if seen.insert(included.path.clone()) {
                pending.push(included);
            }
        }
    }
    includes
}

/// The shortest way from a folder to a file. Both paths are absolute, with no `..` steps.
pub fn relative_name(folder: &Path, file: &Path) -> String {
    let [folder, file] = [folder, file].map(|path| {
        let steps = path.components().filter(|step| matches!(step, Component::Normal(_)));
        steps.map(|step| step.as_os_str().to_string_lossy().into_owned()).collect::<Vec<_>>()
    });
    let shared = folder.iter().zip(&file).take_while(|(a, b)| a == b).count();
    "../".repeat(folder.len() - shared) + &file[shared..].join("/")
}

/// `text` with new names in its `#include` lines.
pub fn renamed(text: &str, names: &BTreeMap<String, String>) -> String {
    let replace = |line: &regex_lite::Captures| {
        format!("{}{}{}", &line[1], names.get(&line[2]).map_or(&line[2], String::as_str), &line[3])
    };
    crate::regex(DIRECTIVE).replace_all(text, replace).into_owned()
}
