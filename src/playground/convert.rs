//! Writes another tool's file out as a project that stands alone.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::{Options, Playground};
use crate::diagnostic::{Diagnostic, Severity, Source};
use crate::dialect::{Dialects, Translation, user_media_folders, write_document};
use crate::files::{self, Reader, Roots};
use crate::gl;
use crate::project::{Home, Origin, Project};
use crate::render::{Builder, Pipeline};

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

/// Whether any string in `value` is `name`.
fn mentions(value: &Value, name: &str) -> bool {
    match value {
        Value::String(text) => text == name,
        Value::Array(list) => list.iter().any(|item| mentions(item, name)),
        Value::Object(table) => table.values().any(|item| mentions(item, name)),
        _ => false,
    }
}

/// Takes the files away from all that the picture does not need. Textures and buffers stay as blanks, since other
/// keys may name them. Returns what has lost a file.
fn prune(project: &mut Value, pipeline: &Pipeline) -> Vec<String> {
    let mut pruned = Vec::new();
    let drawn: Value = project["pass"].as_array().into_iter().flatten().map(|pass| pass["draw"].clone()).collect();
    if let Some(meshes) = project["mesh"].as_object_mut() {
        pruned.extend(meshes.keys().filter(|name| !mentions(&drawn, name)).map(|name| format!("the mesh `{name}`")));
        meshes.retain(|name, _| mentions(&drawn, name));
    }
    let meshes = project["mesh"].clone();
    for section in ["texture", "buffer"] {
        for (name, described) in project[section].as_object_mut().into_iter().flatten() {
            let has_file = described.get("file").or(described.get("files")).is_some();
            if has_file && !pipeline.needs(name) && !mentions(&meshes, name) {
                *described = if section == "texture" { json!({ "source": "black" }) } else { json!({ "bytes": 4 }) };
                pruned.push(format!("the {section} `{name}`"));
            }
        }
    }
    pruned
}

pub struct Converted {
    /// The project file first. Each path is what is left of a real one below a folder that holds them all, so none
    /// can lead out of another folder.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub notes: Vec<Diagnostic>,
}

impl Playground {
    /// The files on disk that `project` is drawn from, found by building it.
    fn files_needed(
        &self,
        gl: &gl::Context,
        project: &Value,
        translation: &Translation,
    ) -> Result<BTreeSet<PathBuf>, Diagnostic> {
        let mut reader = Reader::default();
        translation.provide(&mut reader);
        let source = Source::new(translation.file.path.with_added_extension("toml"), write_document(project));
        let project = Project::read(Origin::of(source), &mut reader)?;
        let (_, messages) =
            Builder::new(gl)?.build(&project, &project.include, &[], &mut Dialects::default(), &mut reader)?;
        if let Some(error) = messages.into_iter().find(Diagnostic::is_error) {
            return Err(error);
        }
        let texts = reader.texts().map(|source| source.path.as_path());
        Ok(texts.chain(reader.blobs.needed()).filter(|path| path.is_file()).map(Into::into).collect())
    }

    /// Fails if a file lies outside the project, unless the user has named it or a folder that holds it.
    fn check_shared(&self, needed: &BTreeSet<PathBuf>, trusted: &[PathBuf]) -> Result<(), Diagnostic> {
        let Options { home, include, .. } = &self.options;
        let given: Vec<_> = home.others.iter().map(|given| files::split_name(given).1).collect();
        let roots = Roots::around(home.opened())
            .trusting([home.opened()])
            .trusting(include.iter().chain(&given).chain(trusted))
            .trusting(user_media_folders());
        let is_given =
            |path: &Path| given.iter().any(|pattern| files::number_in(&whole(pattern), &whole(path)).is_some());
        let outside = needed.iter().filter(|path| !roots.may_share(path) && !is_given(path));
        let named: String =
            outside.map(|path| format!("\n  {}", files::resolve(path).unwrap_or(path.clone()).display())).collect();
        if named.is_empty() {
            return Ok(());
        }
        Err(Diagnostic::error(format!(
            "nothing was written, because these files are hidden or lie outside the shader's folder and repository:\
             {named}\nTo copy them too, name them or their folders with `--trust`."
        ))
        .in_file(home.opened()))
    }

    /// The project that the last build, which gave `pipeline`, made of a foreign file.
    pub fn converted(
        &self,
        gl: &gl::Context,
        pipeline: &Pipeline,
        trusted: &[PathBuf],
    ) -> Result<Converted, Diagnostic> {
        let opened = self.options.home.opened();
        let own = || Diagnostic::error("this is a shaderpad project already").in_file(opened);
        let (translation, origin) =
            self.translated.as_ref().filter(|_| self.options.home.shader.is_some()).ok_or_else(own)?;
        let (mut project, base): (Value, _) = (origin.parse()?, whole(files::folder_of(&translation.file.path)));
        let searched = self.options.include.iter().map(|folder| Value::from(whole(folder).to_string_lossy()));
        let include: Vec<_> = searched.chain(project["include"].as_array().into_iter().flatten().cloned()).collect();
        project["include"] = (!include.is_empty()).then_some(include).into();
        let note = |what| Diagnostic::new(Severity::Note, format!("nothing uses {what}, so no file of it is copied"));
        let notes = prune(&mut project, pipeline).into_iter().map(|what| note(what).in_file(opened)).collect();

        let needed = self.files_needed(gl, &project, translation)?;
        self.check_shared(&needed, trusted)?;
        let mut contents: BTreeMap<_, _> = made_texts(translation)
            .chain(translation.blobs.iter().map(|(path, bytes)| (whole(path), bytes.clone())))
            .collect();
        for path in &needed {
            if let Entry::Vacant(entry) = contents.entry(whole(path)) {
                entry.insert(files::read_bytes(path, u64::MAX).map_err(|error| error.about(path))?);
            }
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
        let files = std::iter::once((Home::IN_FOLDER.into(), text.into_bytes())).chain(others).collect();
        Ok(Converted { files: crate::project::schema::add_to(files), notes })
    }
}
