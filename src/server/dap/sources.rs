//! Names sources and lines as the editor does. A source that is no file, such as a tab in Shadertoy's JSON, gets a
//! number by which the editor fetches its text.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::protocol::{self, InitializeArguments};
use crate::debug;
use crate::diagnostic::Source;
use crate::files::identity;

#[derive(Default)]
pub struct Sources {
    /// Each has its index plus 1 as its reference. An edit gives a new one, since editors keep the text they fetched.
    referenced: Vec<Arc<Source>>,
    /// Files as the editor has spelt them. To an editor, another path to the same file is another file.
    spellings: Vec<PathBuf>,
    lines_start_at_0: bool,
    columns_start_at_0: bool,
    uses_uris: bool,
}

impl Sources {
    pub fn new(client: &InitializeArguments) -> Self {
        Self {
            lines_start_at_0: client.lines_start_at1 == Some(false),
            columns_start_at_0: client.columns_start_at1 == Some(false),
            uses_uris: client.path_format.as_deref() == Some("uri"),
            ..Self::default()
        }
    }

    pub fn line_for_editor(&self, line: usize) -> usize {
        line.saturating_sub(self.lines_start_at_0.into())
    }

    pub fn line_from_editor(&self, line: u32) -> usize {
        line as usize + usize::from(self.lines_start_at_0)
    }

    /// Where the code on a line begins.
    pub fn column_for_editor(&self, source: &Source, line: usize) -> usize {
        let text = source.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        text.len() - text.trim_start_matches([' ', '\t']).len() + usize::from(!self.columns_start_at_0)
    }

    pub fn path_from_editor(&mut self, text: &str) -> PathBuf {
        let from_uri = url::Url::parse(text).ok().and_then(|uri| uri.to_file_path().ok());
        let path = from_uri.filter(|path| self.uses_uris && path.is_absolute()).unwrap_or_else(|| text.into());
        if path.is_absolute() && !self.spellings.contains(&path) {
            self.spellings.push(path.clone());
        }
        path
    }

    fn path_for_editor(&self, path: &Path) -> String {
        let file = identity(path);
        let path = match self.spellings.iter().rfind(|spelling| identity(spelling) == file) {
            Some(spelling) => spelling.clone(),
            None if path.components().any(|part| part == Component::ParentDir) => {
                dunce::canonicalize(path).unwrap_or(file)
            }
            None => std::path::absolute(path).unwrap_or(file),
        };
        match url::Url::from_file_path(&path) {
            Ok(uri) if self.uses_uris => uri.into(),
            _ => path.display().to_string(),
        }
    }

    pub fn describe(&mut self, source: &Arc<Source>) -> protocol::Source {
        let name = debug::title(source);
        if source.label().is_none() && source.path.is_file() {
            let path = Some(self.path_for_editor(&source.path));
            return protocol::Source { name: Some(name), path, source_reference: None };
        }
        let index = self.referenced.iter().position(|known| known == source).unwrap_or_else(|| {
            self.referenced.push(source.clone());
            self.referenced.len() - 1
        });
        // Editors take the title and the language of fetched text from its path.
        let path = Some(self.path_for_editor(&source.file().join(format!("{name}.glsl"))));
        protocol::Source { name: Some(name), path, source_reference: Some(index + 1) }
    }

    pub fn referenced(&self, reference: usize) -> Result<&Arc<Source>, String> {
        let source = reference.checked_sub(1).and_then(|index| self.referenced.get(index));
        source.ok_or_else(|| format!("there is no source with the reference {reference}"))
    }
}
