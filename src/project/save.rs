//! Writes tuned values into a project file, leaving the rest of it as it is.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use toml_edit::{DocumentMut, Item, TableLike};

use super::{Hints, Import, Imported, Origin, ProjectPaths, Setting, Slot, Spanned, Table, split_element};
use crate::diagnostic::{Diagnostic, Source};
use crate::files::{self, ReadError, Roots};

const BOM: &str = "\u{feff}";

#[derive(Clone, Debug)]
pub struct Edit {
    pub slot: Slot,
    pub value: toml_edit::Value,
    /// What the file said when the value was tuned. If it now says otherwise, the file wins.
    pub replaces: Option<Setting>,
}

impl Edit {
    /// `false` stands for no macro or no snapshot. It is not written, since it would still define the macro.
    pub fn is_removal(&self) -> bool {
        matches!(self.slot.table, Table::Defines(_) | Table::Snapshots) && self.value.as_bool() == Some(false)
    }
}

/// What the last good build knew of the project file.
#[derive(Clone, Default)]
pub struct Basis {
    /// Whether the file was there.
    pub has_file: bool,
    /// What the file's keys were laid over.
    pub imported: Option<Arc<Imported>>,
    /// Whether a new file must import the shader, which is more than plain GLSL.
    pub needs_import: bool,
}

pub enum Saved {
    /// Says of each edit whether it was written.
    Done(Vec<bool>),
    /// Another program is saving the file, so nothing was done.
    Busy,
}

/// The start of a project for a shader that has none.
fn new_project(project_paths: &ProjectPaths, shader: &Path, needs_import: bool) -> String {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    let own = name(shader.file_name().unwrap_or_default().as_ref());
    if !needs_import {
        return format!("[[pass]]\nfragment = {}\n", toml_edit::value(own));
    }
    let others = project_paths.others.iter().map(|given| {
        let (sampler, path) = files::split_name(given);
        let whole = std::path::absolute(&path).unwrap_or(path);
        let near =
            std::path::absolute(shader).ok().and_then(|shader| Some(name(whole.strip_prefix(shader.parent()?).ok()?)));
        sampler.map(|sampler| format!("{sampler}=")).unwrap_or_default() + &near.unwrap_or(name(&whole))
    });
    let import = if project_paths.others.is_empty() {
        own.into()
    } else {
        std::iter::once(own).chain(others).collect::<toml_edit::Value>()
    };
    let choice = project_paths.choice.as_ref().map(|choice| format!("shader = {}\n", toml_edit::value(choice)));
    format!("import = {import}\n{}", choice.unwrap_or_default())
}

/// Applies `edits` to the file as it is now, in one atomic step. A shader that has no project yet gets one.
pub fn save(project_paths: &ProjectPaths, basis: &Basis, edits: &[Edit]) -> Result<Saved, Diagnostic> {
    let path = &project_paths.project;
    let failure =
        |cause: &dyn std::fmt::Display| Diagnostic::error(format!("cannot save values: {cause}")).in_file(path);
    // The user named a project's own file, but not the one beside a shader.
    if let Some(shader) = &project_paths.shader {
        Roots::around(shader).writable(path).map_err(|error| failure(&error))?;
    }
    if files::is_being_written(path) {
        return Ok(Saved::Busy);
    }
    let read = || files::read_bytes(path, files::MAX_TEXT_BYTES);
    let found = read();
    let bytes = match (found.clone(), &project_paths.shader) {
        // Editors move a file aside on the way to saving it. If it is gone for good, the next build says so.
        (Err(ReadError::Missing), _) if basis.has_file => return Ok(Saved::Busy),
        (Err(ReadError::Missing), Some(shader)) => new_project(project_paths, shader, basis.needs_import).into_bytes(),
        (found, _) => found.map_err(|error| failure(&error))?,
    };
    let (saved_as, _, lossy) = encoding_rs::UTF_8.decode(&bytes);
    if lossy {
        return Err(failure(&"the file is not UTF-8, and rewriting it would damage its accents; save it as UTF-8"));
    }
    let source = Source::new(path, files::decode(&bytes).map_err(|error| failure(&error))?);
    let (mut text, written) = apply(&source, basis.imported.as_ref(), edits)?;
    if !written.contains(&true) {
        return Ok(Saved::Done(written));
    }
    if saved_as.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if bytes.starts_with(BOM.as_bytes()) {
        text.insert_str(0, BOM);
    }
    let is_unchanged = || read() == found && !files::is_being_written(path);
    if files::replace_if(path, text.as_bytes(), is_unchanged).map_err(|error| failure(&error))? {
        Ok(Saved::Done(written))
    } else {
        Ok(Saved::Busy)
    }
}

/// The text that [`save`] would leave. `source` is the project file, if there is one.
pub fn text_when_saved(
    project_paths: &ProjectPaths,
    basis: &Basis,
    source: Option<Arc<Source>>,
    edits: &[Edit],
) -> Option<String> {
    let new = || {
        let text = new_project(project_paths, project_paths.shader.as_ref()?, basis.needs_import);
        Some(Source::new(&project_paths.project, text))
    };
    with_edits(&source.or_else(new)?, basis.imported.as_ref(), edits).ok()
}

/// The text of a project file with these edits.
pub fn with_edits(
    source: &Arc<Source>,
    imported: Option<&Arc<Imported>>,
    edits: &[Edit],
) -> Result<String, Diagnostic> {
    Ok(if edits.is_empty() { source.text.clone() } else { apply(source, imported, edits)?.0 })
}

fn apply(
    source: &Arc<Source>,
    imported: Option<&Arc<Imported>>,
    edits: &[Edit],
) -> Result<(String, Vec<bool>), Diagnostic> {
    let imports = Import::of(source).import.is_some();
    // A control knows what the file and its import gave together, so that is what it is compared with.
    let origin = Origin { own: source.clone(), imported: if imports { imported.cloned() } else { None } };
    let file = origin.tables()?;
    let all_names = file.pass_names(&origin)?;
    let mut names = all_names.clone();
    let mut document: DocumentMut =
        source.text.parse().map_err(|error| Diagnostic::error(error).in_file(&source.path))?;
    let mut tables = HashMap::new();
    let mut write = |edit: &Edit| {
        let (table, mut value) = (&edit.slot.table, edit.value.clone());
        let uniforms =
            tables.entry(table.clone()).or_insert_with(|| file.written(table, &all_names, &origin)).as_ref()?;
        let components = match &edit.replaces {
            Some(Setting::Control(Hints { value: Some(earlier), .. })) => earlier.len().max(1),
            _ => leaves(&mut value).len(),
        };
        if uniforms.written(&edit.slot.name, components) != edit.replaces {
            return None;
        }
        if edit.is_removal() && origin.imported().is_some_and(|imported| defines(imported, &edit.slot)) {
            return None;
        }
        if imports && let Table::PassUniforms(name) | Table::Defines(name) = table {
            names = name_pass(&mut document, name)?;
        }
        let found = find_table(&mut document, table, &names)?;
        match table {
            _ if edit.is_removal() => _ = found.remove(&edit.slot.name),
            Table::Snapshots => put_snapshot(found, &edit.slot.name, value.as_inline_table()?),
            Table::Defines(_) => insert(found, &edit.slot.name, value),
            _ => {
                let had_keys = matches!(&edit.replaces, Some(Setting::Control(Hints { keyframes: Some(_), .. })));
                if had_keys && !value.is_str() && !value.is_inline_table() {
                    remove_keyframes(found, &edit.slot.name);
                }
                put(found, &edit.slot.name, value);
            }
        }
        Some(())
    };
    let written = edits.iter().map(|edit| write(edit).is_some()).collect();
    // Comments at the end belong to the last table there was, so new ones go after them.
    let (text, trailing) = (document.to_string(), document.trailing().as_str().unwrap_or_default().to_owned());
    document.set_trailing("");
    let body = document.to_string();
    let last_header = |text: &str| text.lines().rfind(|line| line.starts_with('[')).map(str::to_owned);
    let added = last_header(&body)
        .filter(|header| !source.text.contains(header))
        .and_then(|header| body.rfind(&format!("\n{header}")));
    Ok((added.map_or(text, |at| [&body[..at], &trailing, &body[at..]].concat()), written))
}

/// Whether the imported file gives a pass this macro. The project cannot take that away.
fn defines(imported: &Imported, slot: &Slot) -> bool {
    let is_owner = |name: &Spanned<String>| slot.table == Table::Defines(name.get_ref().clone());
    let mut passes = imported.project.pass.iter().map(Spanned::get_ref);
    passes.any(|pass| pass.name.as_ref().is_some_and(is_owner) && pass.defines.contains_key(slot.name.as_str()))
}

/// Gives an importing project a pass of this name, if it has none. Returns the names of its passes.
fn name_pass(document: &mut DocumentMut, name: &str) -> Option<Vec<String>> {
    let passes = document.entry("pass").or_insert(Item::ArrayOfTables(Default::default())).as_array_of_tables_mut()?;
    let name_of = |pass: &toml_edit::Table| pass.get("name").and_then(Item::as_str).unwrap_or_default().to_owned();
    if !passes.iter().any(|pass| name_of(pass) == name) {
        passes.push([("name", name)].into_iter().collect());
    }
    Some(passes.iter().map(name_of).collect())
}

/// Makes the table if it is not there yet.
fn find_table<'a>(
    document: &'a mut DocumentMut,
    table: &Table,
    pass_names: &[String],
) -> Option<&'a mut dyn TableLike> {
    let root = document.as_item_mut();
    let (mut item, keys) = match table {
        Table::Uniforms => (root, vec!["uniforms"]),
        Table::Constants(_) => return None,
        Table::Midi => (root, vec!["midi"]),
        Table::Snapshots => (root, vec!["snapshot"]),
        Table::PassUniforms(name) | Table::Defines(name) => {
            let key = if table.holds_uniforms() { "uniforms" } else { "defines" };
            (root.get_mut("pass")?.get_mut(pass_names.iter().position(|known| known == name)?)?, vec![key])
        }
        Table::MeshUniforms(name) => (root, vec!["mesh", name, "uniforms"]),
        Table::Mesh(name) => (root, vec!["mesh", name]),
        Table::Camera(name) => (root, vec!["camera", name]),
    };
    for key in keys {
        let mut headless = toml_edit::Table::new();
        headless.set_implicit(true);
        let empty = if item.is_inline_table() {
            toml_edit::value(toml_edit::InlineTable::new())
        } else {
            Item::Table(headless)
        };
        item = item.as_table_like_mut()?.entry(key).or_insert(empty);
    }
    item.as_table_like_mut()
}

/// One that is there is changed value by value, which keeps its comments and its place.
fn put_snapshot(snapshots: &mut dyn TableLike, name: &str, values: &toml_edit::InlineTable) {
    let Some(old) = snapshots.get_mut(name).and_then(Item::as_table_like_mut) else {
        snapshots.insert(name, Item::Table(values.clone().into_table()));
        return;
    };
    let dropped: Vec<_> = old.iter().map(|(key, _)| key.to_owned()).filter(|key| !values.contains_key(key)).collect();
    for key in dropped {
        old.remove(&key);
    }
    for (key, value) in values {
        if !value.is_inline_table() {
            remove_keyframes(old, key);
        }
        put(old, key, value.clone());
    }
}

const TRACK_KEYS: [&str; 3] = ["keyframes", "ease", "loop"];

/// Other hints stay. With none, the entry is left as a plain number, for a value to be written over.
fn remove_keyframes(table: &mut dyn TableLike, name: &str) {
    let Some(hints) = table.get_mut(name).and_then(Item::as_table_like_mut) else { return };
    for key in TRACK_KEYS {
        hints.remove(key);
    }
    if hints.is_empty() {
        if table.get(name).is_some_and(Item::is_table) {
            table.remove(name);
        }
        insert(table, name, 0.into());
    }
}

/// `track` is a table of some of the [`TRACK_KEYS`].
fn put_keyframes(hints: &mut dyn TableLike, track: &toml_edit::InlineTable) {
    for key in TRACK_KEYS {
        match track.get(key) {
            Some(value) => insert(hints, key, value.clone()),
            None => _ = hints.remove(key),
        }
    }
    hints.remove("value");
    hints.remove("source");
}

fn put(table: &mut dyn TableLike, name: &str, mut value: toml_edit::Value) {
    let hints = table.get_mut(name).and_then(Item::as_table_like_mut);
    if let Some(track) = value.as_inline_table() {
        return match hints {
            Some(hints) => put_keyframes(hints, track),
            None => insert(table, name, value),
        };
    }
    if value.is_str() {
        // A table keeps its value and its range, for when the uniform is a control again.
        return match hints {
            Some(hints) => insert(hints, "source", value),
            None => insert(table, name, value),
        };
    }
    if let Some(hints) = hints {
        hints.remove("source");
        if hints.contains_key("keyframes") {
            return;
        }
    }
    let mut new = leaves(&mut value);
    // Number by number where it can be, which keeps a list's layout and comments.
    for (key, index) in std::iter::once((name, 0)).chain(split_element(name)) {
        let Some(old) = table.get_mut(key).and_then(value_of) else { continue };
        let mut old = leaves(old);
        let fits = (key != name || old.len() == new.len()) && !old.iter().any(|leaf| leaf.is_str());
        if fits && let Some(old) = old.chunks_exact_mut(new.len()).nth(index) {
            return old.iter_mut().zip(&mut new).for_each(|(old, new)| overwrite(old, new));
        }
    }
    match table.get_mut(name).and_then(Item::as_table_like_mut) {
        Some(hints) => insert(hints, "value", value),
        None => insert(table, name, value),
    }
}

fn insert(table: &mut dyn TableLike, key: &str, value: toml_edit::Value) {
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        return overwrite(old, &value);
    }
    // In `{ a = 1 }` the blank before the brace belongs to the last value, and would end up before a comma.
    if let Some(last) = table.iter_mut().last().and_then(|(_, item)| item.as_value_mut())
        && last.decor().suffix().and_then(|suffix| suffix.as_str()) == Some(" ")
    {
        last.decor_mut().set_suffix("");
    }
    table.insert(key, Item::Value(value));
}

fn overwrite(old: &mut toml_edit::Value, new: &toml_edit::Value) {
    let number = |value: &toml_edit::Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    if number(old).is_none() || number(old) != number(new) {
        let decor = old.decor().clone();
        *old = new.clone();
        *old.decor_mut() = decor;
    }
}

/// A uniform's value, whether it stands alone or in a table of hints.
fn value_of(item: &mut Item) -> Option<&mut toml_edit::Value> {
    if item.is_table_like() { item.as_table_like_mut()?.get_mut("value")?.as_value_mut() } else { item.as_value_mut() }
}

fn leaves(value: &mut toml_edit::Value) -> Vec<&mut toml_edit::Value> {
    match value {
        toml_edit::Value::Array(list) => list.iter_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(pass: Option<&str>, name: &str, value: &str, replaces: &[f64]) -> Edit {
        let slot =
            Slot { table: pass.map_or(Table::Uniforms, |pass| Table::PassUniforms(pass.into())), name: name.into() };
        Edit { slot, value: value.parse().unwrap(), replaces: (!replaces.is_empty()).then(|| replaces.to_vec().into()) }
    }

    #[test]
    fn values_go_where_they_came_from_and_all_else_stays() {
        let before = "# title\n[uniforms]\nb   = 1   # why\na = { value = [1, 2], range = [0, 9] }\nr = { range = [0, 1] }\n\
                      w = [\n  [1, 2], # first\n  [3, 4],\n]\n\n[[pass]]\nfragment = 'x.frag'\nuniforms = { b = 2 }\n\n[[pass]]\nfragment = 'y.frag'\n";
        let after = "# title\n[uniforms]\nb   = 0.5   # why\na = { value = [1, 7.5], range = [0, 9] }\nr = { range = [0, 1], value = 0.25 }\n\
                     w = [\n  [1, 2], # first\n  [5, 6],\n]\n\"l[0].on\" = true\n\n[[pass]]\nfragment = 'x.frag'\nuniforms = { b = 3 }\n\n\
                     [[pass]]\nfragment = 'y.frag'\n\n[pass.uniforms]\nc = 4\n";
        let edits = [
            edit(None, "b", "0.5", &[1.0]),
            edit(None, "a", "[1.0, 7.5]", &[1.0, 2.0]),
            edit(None, "r", "0.25", &[]),
            edit(None, "w[1]", "[5, 6]", &[3.0, 4.0]),
            edit(None, "l[0].on", "true", &[]),
            edit(Some("x"), "b", "3", &[2.0]),
            edit(Some("y"), "c", "4", &[]),
        ];
        assert_eq!(apply(&Source::new("p", before), None, &edits).unwrap(), (after.to_owned(), vec![true; 7]));
    }

    #[test]
    fn a_new_table_goes_after_the_last_ones_comments() {
        let before = "[[pass]]\nfragment = 'x'\n# clear = [0, 0, 0]\n";
        let camera = Edit {
            slot: Slot { table: Table::Camera("main".into()), name: "zoom".into() },
            ..edit(None, "", "2", &[])
        };
        assert_eq!(
            apply(&Source::new("p", before), None, &[camera]).unwrap().0,
            format!("{before}\n[camera.main]\nzoom = 2\n")
        );
    }

    #[test]
    fn an_updated_snapshot_keeps_its_comments_and_its_place() {
        let text = |values: &str| format!("# evening\n[snapshot.dusk]\n{values}\n[[pass]]\nfragment = 'x'\n");
        let before = text("# dim\na = 1 # why\ngone = 2\nk = { keyframes = [[0, 1]] }\nplain = 3\n");
        let after = text("# dim\na = 0.5 # why\nk = 4\nplain = { keyframes = [[0, 2]] }\nnew = [1, 2]\n");
        let values = "{a = 0.5, k = 4, plain = { keyframes = [[0, 2]] }, new = [1, 2]}";
        let update =
            Edit { slot: Slot { table: Table::Snapshots, name: "dusk".into() }, ..edit(None, "", values, &[]) };
        assert_eq!(apply(&Source::new("p", before), None, &[update]).unwrap().0, after);
    }

    #[test]
    fn an_edit_made_meanwhile_wins() {
        let text = "[uniforms]\na = 2\nb = 'time'\nk.keyframes = [[0, 1]]\n";
        let edits = [
            edit(None, "k", "9", &[]),
            edit(None, "a", "9", &[1.0]),
            edit(None, "b", "9", &[]),
            edit(Some("gone"), "c", "9", &[]),
        ];
        assert_eq!(apply(&Source::new("p", text), None, &edits).unwrap(), (text.to_owned(), vec![false; 4]));
    }

    #[test]
    fn a_file_keeps_its_mark_and_line_ends_and_is_never_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let project_paths = ProjectPaths::of(&folder.path().join("a.toml"));
        let saved = |bytes: &[u8]| {
            std::fs::write(&project_paths.project, bytes).unwrap();
            let save = || save(&project_paths, &Basis::default(), &[edit(None, "a", "2", &[1.0])]);
            let outcome = std::iter::repeat_with(save).find(|outcome| !matches!(outcome, Ok(Saved::Busy)));
            (outcome.unwrap().is_ok(), std::fs::read(&project_paths.project).unwrap())
        };
        assert_eq!(
            saved("\u{feff}[uniforms]\r\na = 1 # é\r\n".as_bytes()),
            (true, "\u{feff}[uniforms]\r\na = 2 # é\r\n".into())
        );
        for untouchable in [&b"[uniforms]\na = 1 # \xe9\n"[..], b"[uniforms\na = 1"] {
            assert_eq!(saved(untouchable), (false, untouchable.to_vec()));
        }
    }
}
