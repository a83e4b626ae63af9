//! Writes a project, or another tool's file, as a folder that stands alone.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::BuiltProject;
use super::includes::{self, Include};
use crate::diagnostic::{Diagnostic, Severity, Source};
use crate::dialect::{Dialects, Translation, user_media_folders};
use crate::files::{self, Reader};
use crate::project::{
    self, Buffer, Import, Location, MeshTable, Origin, ProjectFile, ProjectPaths, Spanned, TextureSource, TextureTable,
};
use crate::render::{Builder, Pipeline};

/// Each file's bytes, by its absolute path.
type Contents = BTreeMap<PathBuf, Vec<u8>>;

/// With no `.` or `..` steps, as the system would find it.
fn absolute(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for step in
        std::path::absolute(files::tidy(Path::new(".").join(path).as_path()).join(".")).unwrap_or_default().components()
    {
        if step == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(step);
        }
    }
    absolute
}

fn texture_paths(textures: &mut BTreeMap<Spanned<String>, TextureTable>) -> Vec<&mut Spanned<String>> {
    let mut paths = Vec::new();
    for texture in textures.values_mut() {
        paths.extend(&mut texture.file);
        paths.extend(texture.files.iter_mut().flat_map(Spanned::get_mut));
    }
    paths
}

/// Each path of a file or a folder that a project is built from.
fn all_paths(project: &mut ProjectFile) -> Vec<&mut Spanned<String>> {
    let mut paths = texture_paths(&mut project.texture);
    paths.extend(&mut project.include);
    paths.extend(project.buffer.values_mut().flat_map(|buffer| &mut buffer.file));
    for pass in project.pass.iter_mut().map(Spanned::get_mut) {
        paths.extend([&mut pass.vertex, &mut pass.tess_control, &mut pass.tess_eval].into_iter().flatten());
        paths.extend([&mut pass.geometry, &mut pass.fragment, &mut pass.compute].into_iter().flatten());
    }
    for mesh in project.mesh.values_mut() {
        paths.extend([&mut mesh.file, &mut mesh.heightmap, &mut mesh.index_file].into_iter().flatten());
        paths.extend(mesh.buffer.iter_mut().flat_map(Spanned::get_mut).flat_map(|buffer| &mut buffer.file));
    }
    paths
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
        (absolute(&source.path), inlined.into_bytes())
    })
}

/// Takes the files away from all that the picture does not need. Textures and buffers stay as blanks, since other
/// keys may name them. Returns what has lost a file.
fn prune(project: &mut ProjectFile, pipeline: &Pipeline) -> Vec<String> {
    let mut pruned = Vec::new();
    let drawn: BTreeSet<_> =
        project.pass.iter().flat_map(|pass| &pass.get_ref().draw).flat_map(Spanned::get_ref).collect();
    pruned.extend(project.mesh.keys().filter(|name| !drawn.contains(name)).map(|name| format!("the mesh `{name}`")));
    project.mesh.retain(|name, _| drawn.contains(name));
    let read_by_meshes: BTreeSet<_> = project.mesh.values().flat_map(MeshTable::resources).collect();
    let is_unused = |name: &str| !pipeline.needs(name) && !read_by_meshes.contains(name);
    for (name, texture) in &mut project.texture {
        if (texture.file.is_some() || texture.files.is_some()) && is_unused(name.as_str()) {
            let source = Some(Location::Generated.with(TextureSource::Black));
            *texture = TextureTable { source, ..TextureTable::default() };
            pruned.push(format!("the texture `{name}`"));
        }
    }
    for (name, buffer) in &mut project.buffer {
        if buffer.file.is_some() && is_unused(name.as_str()) {
            *buffer = Buffer { bytes: Some(Location::Generated.with(4)), ..Buffer::default() };
            pruned.push(format!("the buffer `{name}`"));
        }
    }
    pruned
}

/// The project file comes first. Each path is what is left of a real one below a folder that holds them all, so none
/// can lead out of another folder.
pub fn files(built: &BuiltProject, notes: &mut Vec<Diagnostic>) -> Result<Vec<(PathBuf, Vec<u8>)>, Diagnostic> {
    let (text, layout) = match (built.translation, &built.options.project_paths.shader) {
        (Some(translation), Some(_)) => converted(built, translation, notes)?,
        _ => copied(built)?,
    };
    let source = Source::new(&built.options.project_paths.project, text);
    let text = project::with_edits(&source, built.project.origin.imported(), built.edits)?;
    let others = layout.contents.iter().map(|(path, bytes)| (below(path, &layout.root), bytes.clone()));
    let files = std::iter::once((ProjectPaths::IN_FOLDER.into(), text.into_bytes())).chain(others).collect();
    Ok(project::schema::add_to(files))
}

/// Where the files go.
struct Layout {
    contents: Contents,
    /// The folder that holds them all.
    root: PathBuf,
    /// Those that go elsewhere than where they are.
    moved: BTreeMap<PathBuf, PathBuf>,
}

fn below(path: &Path, root: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).components().filter(|step| matches!(step, Component::Normal(_))).collect()
}

impl Layout {
    /// An image from outside `base` names no other file, so it goes into `assets/`.
    fn new(mut contents: Contents, base: &Path, images: Vec<PathBuf>) -> Self {
        let mut moved = BTreeMap::new();
        for image in images.into_iter().filter(|image| !image.starts_with(base)) {
            if let Some(bytes) = contents.remove(&image) {
                let name = image.file_name().unwrap_or_default().display();
                let mut candidates = (0..).map(|count| base.join(format!("assets/{}{name}", "_".repeat(count))));
                let free = candidates.find(|path| !contents.contains_key(path)).unwrap_or_default();
                contents.insert(free.clone(), bytes);
                moved.insert(image, free);
            }
        }
        let root = base
            .ancestors()
            .find(|folder| contents.keys().all(|path| path.starts_with(folder)))
            .unwrap_or(Path::new(""));
        Self { root: root.into(), contents, moved }
    }

    /// How the new project names a file or a folder.
    fn name(&self, path: &Path) -> String {
        let real = absolute(path);
        let relative = below(self.moved.get(&real).unwrap_or(&real), &self.root).to_string_lossy().replace('\\', "/");
        if relative.is_empty() { ".".into() } else { relative }
    }
}

fn images(project: &mut ProjectFile, origin: &Origin) -> Result<Vec<PathBuf>, Diagnostic> {
    texture_paths(&mut project.texture).into_iter().map(|path| Ok(absolute(&origin.path(path)?))).collect()
}

/// The files on disk that a build has read.
fn files_read(reader: &Reader) -> BTreeSet<PathBuf> {
    let texts = reader.texts().map(|source| source.path.as_path());
    texts.chain(reader.blobs.needed()).filter(|path| path.is_file()).map(Into::into).collect()
}

fn read_into(contents: &mut Contents, paths: &BTreeSet<PathBuf>) -> Result<(), Diagnostic> {
    let mut real_files = BTreeMap::new();
    for path in paths {
        // Behind a link, `..` leads elsewhere than it does in the copy, which has no links.
        let real = files::resolve(path);
        if *real_files.entry(absolute(path)).or_insert_with(|| real.clone()) != real {
            let message =
                "two files would get this place in the copy, because one is reached by `..` from a linked folder";
            return Err(Diagnostic::error(message).in_file(&absolute(path)));
        }
        if let Entry::Vacant(entry) = contents.entry(absolute(path)) {
            entry.insert(files::read_bytes(path, u64::MAX).map_err(|error| error.about(path))?);
        }
    }
    Ok(())
}

/// Another tool's file, as the tables that it was read as.
fn converted(
    built: &BuiltProject,
    translation: &Translation,
    notes: &mut Vec<Diagnostic>,
) -> Result<(String, Layout), Diagnostic> {
    let (opened, origin) = (built.options.project_paths.opened(), &built.project.origin);
    let mut project = origin.tables()?;
    let searched = built.options.include.iter().map(|folder| Spanned::from(&*absolute(folder).to_string_lossy()));
    project.include.splice(0..0, searched);
    let note = |what| Diagnostic::new(Severity::Note, format!("nothing uses {what}, so no file of it is copied"));
    notes.extend(prune(&mut project, built.pipeline).into_iter().map(|what| note(what).in_file(opened)));

    // What the pruned project needs is found by building it.
    let mut reader = Reader::default();
    translation.provide(&mut reader);
    let mut pruned = project.resolve(origin.clone(), &mut reader)?;
    built.options.choices.apply_macros(&built.options.defines, &mut pruned);
    let (_, messages) =
        Builder::new(built.gl)?.build(&pruned, &pruned.include, &[], &mut Dialects::default(), &mut reader)?;
    if let Some(error) = messages.into_iter().find(Diagnostic::is_error) {
        return Err(error);
    }
    let needed = files_read(&reader);
    built.check_shared(&needed)?;
    let made_blobs = translation.blobs.iter().map(|(path, bytes)| (absolute(path), bytes.clone()));
    let mut contents = made_texts(translation).chain(made_blobs).collect();
    read_into(&mut contents, &needed)?;
    shorten_includes(&mut contents, &includes::of(built))?;

    let layout =
        Layout::new(contents, &absolute(files::folder_of(&translation.file.path)), images(&mut project, origin)?);
    for path in all_paths(&mut project) {
        *path.get_mut() = layout.name(&origin.path(path)?);
    }
    let tables = project.to_toml().map_err(|error| Diagnostic::error(error).in_file(opened))?;
    let name = opened.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
    let credit = built.credit().map(|line| format!("# {line}\n"));
    Ok((credit.chain([format!("# Converted from {name}.\n\n"), tables]).collect(), layout))
}

/// A project's own text, in which only paths change.
fn copied(built: &BuiltProject) -> Result<(String, Layout), Diagnostic> {
    let path = &built.options.project_paths.project;
    let source = built.project.origin.own();
    let origin = Origin::of(source.clone());
    let mut project = origin.tables()?;
    let mut needed = files_read(built.reader);
    needed.retain(|file| absolute(file) != absolute(path));
    built.check_shared(&needed)?;
    let roots = built.roots();
    let references = built.project.cases.iter().filter_map(|case| case.reference.clone());
    let included = includes::of(built);
    let optional = references
        .chain(included.iter().map(|include| include.file.clone()))
        .filter(|file| file.is_file() && roots.may_share(file));
    needed.extend(optional);
    let mut contents = Contents::new();
    read_into(&mut contents, &needed)?;
    shorten_includes(&mut contents, &included)?;

    // An imported file finds its stock media in a folder beside it.
    if let Some(translation) = built.translation {
        let (media, folders) = (
            absolute(files::folder_of(&translation.file.path)).join("media"),
            user_media_folders().collect::<Vec<_>>(),
        );
        let stock: Vec<_> = contents
            .extract_if(.., |file, _| folders.iter().any(|folder| file.starts_with(absolute(folder))))
            .collect();
        contents
            .extend(stock.into_iter().map(|(file, bytes)| (media.join(file.file_name().unwrap_or_default()), bytes)));
    }
    let mut layout = Layout::new(contents, &absolute(files::folder_of(path)), images(&mut project, &origin)?);
    // These references are named after the project file.
    for case in built.project.cases.iter().filter(|case| case.reference.is_none()) {
        let usual = case.usual_reference(path);
        if let Some(bytes) = roots.may_share(&usual).then(|| files::read_bytes(&usual, u64::MAX).ok()).flatten() {
            layout.contents.insert(case.usual_reference(&layout.root.join(ProjectPaths::IN_FOLDER)), bytes);
        }
    }
    let mut changes = Vec::new();
    let references: Vec<_> = project.test.iter().filter_map(|case| case.get_ref().reference.clone()).collect();
    for typed in all_paths(&mut project).into_iter().map(|typed| &*typed).chain(&references) {
        let name = layout.name(&origin.path(typed)?);
        if name != typed.as_str() {
            changes.push((origin.span(typed).range, toml_edit::Value::from(name)));
        }
    }
    if let Some(names) = Import::of(source).import {
        let renamed = |given: &String| {
            let (sampler, file) = files::split_name(given.as_ref());
            let name = layout.name(&files::folder_of(path).join(files::typed_path(&file.to_string_lossy())));
            sampler.map_or(name.clone(), |sampler| format!("{sampler}={name}"))
        };
        let new: Vec<_> = names.get_ref().0.iter().map(renamed).collect();
        if new != names.get_ref().0 {
            changes.push((origin.span(&names).range, new.into_iter().collect()));
        }
    }
    changes.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut text = source.text.clone();
    changes.into_iter().for_each(|(range, value)| text.replace_range(range, &value.to_string()));
    let searched: Vec<_> = built.options.include.iter().map(|folder| layout.name(folder)).collect();
    Ok((with_includes(&text, searched).map_err(|error| Diagnostic::error(error).in_file(path))?, layout))
}

/// Puts the folders of `-I` before the project's own.
fn with_includes(text: &str, folders: Vec<String>) -> Result<String, toml_edit::TomlError> {
    if folders.is_empty() {
        return Ok(text.into());
    }
    let mut document: toml_edit::DocumentMut = text.parse()?;
    if let Some(own) = document.entry("include").or_insert(toml_edit::value(toml_edit::Array::new())).as_array_mut() {
        folders.into_iter().rev().for_each(|folder| own.insert(0, folder));
    }
    Ok(document.to_string())
}

/// An `#include` with an absolute name, or one that takes a detour through `..`, would not find its file in the copy.
fn shorten_includes(contents: &mut Contents, included: &[Include]) -> Result<(), Diagnostic> {
    let mut names = BTreeMap::<_, BTreeMap<_, _>>::new();
    for Include { from, name, file } in included {
        let (typed, from, file) = (files::typed_path(name), absolute(from), absolute(file));
        let is_indirect = typed.has_root() || typed.components().any(|step| step == Component::ParentDir);
        let short = includes::relative_name(files::folder_of(&from), &file);
        if is_indirect && contents.contains_key(&file) && typed != Path::new(&short) {
            names.entry(from).or_default().insert(name.clone(), short);
        }
    }
    for (path, names) in names {
        if let Some(bytes) = contents.get_mut(&path) {
            let text = files::decode(bytes).map_err(|error| error.about(&path))?;
            *bytes = includes::renamed(&text, &names).into_bytes();
        }
    }
    Ok(())
}
