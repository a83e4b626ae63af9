//! Writes another tool's file out as a project that stands alone.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::Playground;
use crate::diagnostic::Diagnostic;
use crate::dialect::{Translation, write_document};
use crate::files;
use crate::project::Home;

const PATH_KEYS: [&str; 11] = [
    "vertex",
    "tess_control",
    "tess_eval",
    "geometry",
    "fragment",
    "compute",
    "file",
    "files",
    "heightmap",
    "index_file",
    "include",
];

/// With no `.` or `..` steps, as the system would find it.
fn whole(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for step in
        std::path::absolute(files::tidy(Path::new(".").join(path).as_path()).join(".")).unwrap_or_default().components()
    {
        if step == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(step);
        }
    }
    whole
}

/// Calls `change` with each path that a project names, and says whether that is a texture's.
fn each_path(project: &mut Value, change: &mut impl FnMut(&mut String, bool)) {
    fn within(described: &mut Value, is_texture: bool, change: &mut impl FnMut(&mut String, bool)) {
        for value in described
            .as_object_mut()
            .into_iter()
            .flatten()
            .filter(|(key, _)| PATH_KEYS.contains(&key.as_str()))
            .map(|(_, value)| value)
        {
            let paths = if let Value::Array(list) = value { &mut list[..] } else { std::slice::from_mut(value) };
            paths.iter_mut().for_each(|path| {
                if let Value::String(path) = path {
                    change(path, is_texture)
                }
            });
        }
    }
    within(project, false, change);
    project["pass"].as_array_mut().into_iter().flatten().for_each(|pass| within(pass, false, change));
    for (section, named) in project
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(key, _)| ["texture", "buffer", "mesh"].contains(&key.as_str()))
    {
        named
            .as_object_mut()
            .into_iter()
            .flatten()
            .for_each(|(_, described)| within(described, section == "texture", change));
    }
}

/// The texts that a translation made, with each pass's own code put in the place of its `#include`.
fn made_texts(translation: &Translation) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let (codes, others): (Vec<_>, Vec<_>) =
        translation.texts.iter().partition(|source| source.path.extension().is_some_and(|ending| ending == "code"));
    others.into_iter().map(move |source| {
        let inlined = codes.iter().fold(source.text.clone(), |text, code| {
            text.replacen(
                &format!("#include \"{}\"\n", code.path.file_name().unwrap_or_default().display()),
                &format!("{}\n", code.text.trim_end()),
                1,
            )
        });
        (whole(&source.path), inlined.into_bytes())
    })
}

impl Playground {
    /// The files of the project that the last build made of a foreign file, the project file first. Each path is
    /// what is left of a real one below a folder that holds them all, so none can lead out of another folder.
    pub fn converted(&self) -> Result<Vec<(PathBuf, Vec<u8>)>, Diagnostic> {
        let opened = self.options.home.opened();
        let own = || Diagnostic::error("this is a shaderpad project already").in_file(opened);
        let (translation, origin) =
            self.translated.as_ref().filter(|_| self.options.home.shader.is_some()).ok_or_else(own)?;
        let (mut project, base): (Value, _) = (origin.parse()?, whole(files::folder_of(&translation.file.path)));
        let searched = self.options.include.iter().map(|folder| Value::from(whole(folder).to_string_lossy()));
        let include: Vec<_> = searched.chain(project["include"].as_array().into_iter().flatten().cloned()).collect();
        project["include"] = (!include.is_empty()).then_some(include).into();

        let mut contents: BTreeMap<_, _> = made_texts(translation)
            .chain(translation.blobs.iter().map(|(path, bytes)| (whole(path), bytes.clone())))
            .collect();
        for path in self.paths().filter(|path| path.is_file() && *path != self.options.home.project) {
            let bytes = || files::read_bytes(path, u64::MAX).map_err(|error| error.about(path));
            if let std::collections::btree_map::Entry::Vacant(entry) = contents.entry(whole(path)) {
                entry.insert(bytes()?);
            }
        }
        if translation.file.text.trim_start().starts_with(['{', '[', '<']) {
            contents.remove(&whole(&translation.file.path));
        }
        // A picture from elsewhere names no other file, so it can go anywhere.
        let mut moved = BTreeMap::new();
        each_path(&mut project, &mut |path, is_texture| {
            let mut real = whole(&base.join(files::typed_path(path)));
            if let Some(bytes) = (is_texture && !real.starts_with(&base)).then(|| contents.remove(&real)).flatten() {
                let name = real.file_name().unwrap_or_default().display();
                let free = (0..)
                    .map(|count| base.join(format!("assets/{}{name}", "_".repeat(count))))
                    .find(|path| !contents.contains_key(path));
                contents.insert(moved.entry(real.clone()).or_insert(free.unwrap_or_default()).clone(), bytes);
            }
            real = moved.get(&real).cloned().unwrap_or(real);
            *path = real.to_string_lossy().into_owned();
        });

        let root = base
            .ancestors()
            .find(|folder| contents.keys().all(|path| path.starts_with(folder)))
            .unwrap_or(Path::new(""));
        let below = |path: &Path| -> PathBuf {
            path.strip_prefix(root)
                .unwrap_or(path)
                .components()
                .filter(|step| matches!(step, Component::Normal(_)))
                .collect()
        };
        each_path(&mut project, &mut |path, _| {
            let relative = below(path.as_ref()).to_string_lossy().replace('\\', "/");
            *path = if relative.is_empty() { ".".into() } else { relative };
        });
        let credit = translation
            .credit
            .iter()
            .flat_map(|text| text.lines())
            .map(|line| format!("# {}\n", line.replace(char::is_control, " ").trim()));
        let source = format!(
            "# Converted from {}.\n\n",
            opened.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
        );
        let text: String = credit.chain([source, write_document(&project)]).collect();
        let others = contents.into_iter().map(|(path, bytes)| (below(&path), bytes));
        Ok(crate::project::schema::add_to(
            std::iter::once((Home::IN_FOLDER.into(), text.into_bytes())).chain(others).collect(),
        ))
    }
}
