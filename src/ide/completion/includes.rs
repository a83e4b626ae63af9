//! The files and folders that an `#include` can name.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Completion, FolderEntry};
use crate::files;
use crate::ide::cursor::Cursor;
use crate::ide::text::line_start;
use crate::ide::{IndexedShaderSet, SymbolKind};

const ENDINGS: &str = "glsl frag vert geom comp tesc tese fs vs fsh vsh glslf glslv h inc inl glh";

/// `None` unless the cursor is in the path of an `#include`.
pub fn paths(
    shader_set: &IndexedShaderSet,
    cursor: &Cursor,
    list: &dyn Fn(&Path) -> Vec<FolderEntry>,
) -> Option<Vec<Completion>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| crate::regex(r#"^\s*#\s*(?:pragma\s+)?include\s*["'<]([^"'>]*)$"#));
    if !cursor.is_in_include() {
        return None;
    }
    let (text, end) = (&cursor.source.text, cursor.word.end);
    let typed = LINE.captures(&text[line_start(text, end)..end])?.get(1)?.as_str();
    let (folder, name) = typed.split_at(typed.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    let own_folder = files::folder_of(&cursor.source.path);
    let mut all: Vec<Completion> = Vec::new();
    for root in std::iter::once(own_folder).chain(shader_set.folders.iter().map(|folder| folder.as_path())) {
        let listed = root.join(files::typed_path(folder));
        for entry in list(&listed) {
            let ending = entry.name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
            let is_code = ENDINGS.split(' ').any(|known| ending.as_deref() == Some(known));
            if entry.name.starts_with('.')
                || !entry.is_folder && !is_code
                || listed.join(&entry.name) == cursor.source.path
            {
                continue;
            }
            let completion = if entry.is_folder {
                Completion::new(entry.name + "/", SymbolKind::Folder, 1)
            } else {
                Completion::new(entry.name, SymbolKind::File, 0)
            };
            all.push(Completion { replaces: Some(end - name.len()..end), ..completion });
        }
    }
    all.sort_by(|a, b| a.label.cmp(&b.label));
    all.dedup_by(|a, b| a.label == b.label);
    Some(all)
}
