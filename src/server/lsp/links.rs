//! Links to the files that a project file or a shader names.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use serde_json::{Value, json};
use toml::de::{DeTable, DeValue};

use super::{Router, Server, positions};
use crate::files::{self, Blobs, folder_of};
use crate::workspace::{is_project, is_toml, named_files};

pub fn register(router: &mut Router, capabilities: &mut Value) {
    capabilities["documentLinkProvider"] = json!({});
    router.on::<lsp::DocumentLinkRequest>(links);
}

fn links(server: &mut Server, params: lsp::DocumentLinkParams) -> Result<Option<Vec<lsp::DocumentLink>>, String> {
    let Some(source) = server.source(&params.text_document.uri) else { return Ok(None) };
    let mut folders = vec![folder_of(&source.path).to_owned()];
    let mut names = Vec::new();
    if !is_toml(&source.path) {
        names.extend(named_files(&source.text).map(|bytes| (bytes.clone(), source.text[bytes].to_owned())));
        folders.extend(
            server.workspace.last_shader_set(&source.path).iter().flat_map(|shader_set| shader_set.folders.clone()),
        );
    } else if is_project(&source) {
        let (table, _) = DeTable::parse_recoverable(&source.text);
        table.get_ref().values().for_each(|value| collect_strings(value, &mut names));
    }
    let mut blobs = Blobs::default();
    let link = |(bytes, name): (Range<usize>, String)| {
        let file = find(&files::typed_path(&name), &folders, &mut blobs)?;
        let target = Some(server.documents.uri(&files::tidy(&file))?);
        Some(lsp::DocumentLink { range: positions::range(&source, bytes), target, tooltip: None, data: None })
    };
    names.sort_by_key(|(bytes, _)| bytes.start);
    Ok(Some(names.into_iter().filter_map(link).collect()))
}

fn find(name: &Path, folders: &[PathBuf], blobs: &mut Blobs) -> Option<PathBuf> {
    // The name of a pass or a target may be that of a file by chance.
    name.extension()?;
    let mut candidates = folders.iter().map(|folder| folder.join(name));
    let as_typed = candidates.clone().find(|path| path.is_file());
    as_typed.or_else(|| candidates.find_map(|path| blobs.locate(&path).ok()))
}

/// Each with the bytes between its quotes.
fn collect_strings(value: &toml::Spanned<DeValue>, strings: &mut Vec<(Range<usize>, String)>) {
    match value.get_ref() {
        DeValue::String(text) if !text.is_empty() => {
            strings.push((value.span().start + 1..value.span().end - 1, text.to_string()));
        }
        DeValue::Array(list) => list.iter().for_each(|value| collect_strings(value, strings)),
        DeValue::Table(table) => table.values().for_each(|value| collect_strings(value, strings)),
        _ => {}
    }
}
