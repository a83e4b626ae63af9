//! Writes another tool's file out as a project that stands alone.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::{Options, Playground};
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::{Dialects, Translation, user_media_folders};
use crate::files::{self, Blobs, Reader, Roots};
use crate::project::{
    Buffer, Location, MeshTable, Origin, ProjectFile, ProjectPaths, Spanned, TextureSource, TextureTable,
};
use crate::render::{Builder, Pipeline};
use crate::{asset, gl};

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
        (whole(&source.path), inlined.into_bytes())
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
        project: &ProjectFile,
        origin: &Origin,
        translation: &Translation,
    ) -> Result<BTreeSet<PathBuf>, Diagnostic> {
        let mut reader = Reader::default();
        translation.provide(&mut reader);
        let project = project.resolve(origin.clone(), &mut reader)?;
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
        let Options { project_paths, include, .. } = &self.options;
        let given: Vec<_> = project_paths.others.iter().map(|given| files::split_name(given).1).collect();
        let sequences = given.iter().filter_map(|pattern| asset::find_sequence(pattern, &mut Blobs::default())?.ok());
        let frames: BTreeSet<_> = sequences.flatten().filter_map(|frame| files::resolve(frame.path())).collect();
        let is_frame = |path: &Path| files::resolve(path).is_some_and(|real| frames.contains(&real));
        let roots = Roots::around(project_paths.opened())
            .trusting([project_paths.opened()])
            .trusting(include.iter().chain(&given).chain(trusted))
            .trusting(user_media_folders());
        let outside = needed.iter().filter(|path| !roots.may_share(path) && !is_frame(path));
        let named: String =
            outside.map(|path| format!("\n  {}", files::resolve(path).unwrap_or(path.clone()).display())).collect();
        if named.is_empty() {
            return Ok(());
        }
        Err(Diagnostic::error(format!(
            "nothing was written, because these files are hidden or lie outside the shader's folder and repository:\
             {named}\nTo copy them too, name them or their folders with `--trust`."
        ))
        .in_file(project_paths.opened()))
    }

    /// The project that the last build, which gave `pipeline`, made of a foreign file.
    pub fn converted(
        &self,
        gl: &gl::Context,
        pipeline: &Pipeline,
        trusted: &[PathBuf],
    ) -> Result<Converted, Diagnostic> {
        let opened = self.options.project_paths.opened();
        let (Some((translation, origin)), Some(_)) = (&self.translated, &self.options.project_paths.shader) else {
            return Err(Diagnostic::error("this is a shaderpad project already").in_file(opened));
        };
        let mut project = origin.tables()?;
        for pass in project.pass.iter_mut().map(Spanned::get_mut) {
            pass.defines
                .extend(self.options.defines.iter().map(|given| (given.name.as_str().into(), given.value.clone())));
        }
        let base = whole(files::folder_of(&translation.file.path));
        let searched = self.options.include.iter().map(|folder| Spanned::from(&*whole(folder).to_string_lossy()));
        project.include.splice(0..0, searched);
        let note = |what| Diagnostic::new(Severity::Note, format!("nothing uses {what}, so no file of it is copied"));
        let notes = prune(&mut project, pipeline).into_iter().map(|what| note(what).in_file(opened)).collect();

        let needed = self.files_needed(gl, &project, origin, translation)?;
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
        for path in texture_paths(&mut project.texture) {
            let real = whole(&origin.path(path)?);
            if !real.starts_with(&base)
                && let Some(bytes) = contents.remove(&real)
            {
                let name = real.file_name().unwrap_or_default().display();
                let mut candidates = (0..).map(|count| base.join(format!("assets/{}{name}", "_".repeat(count))));
                let free = candidates.find(|path| !contents.contains_key(path)).unwrap_or_default();
                contents.insert(free.clone(), bytes);
                moved.insert(real, free);
            }
        }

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
        for path in all_paths(&mut project) {
            let real = whole(&origin.path(path)?);
            let relative = below(moved.get(&real).unwrap_or(&real)).to_string_lossy().replace('\\', "/");
            *path.get_mut() = if relative.is_empty() { ".".into() } else { relative };
        }
        let tables = project.to_toml().map_err(|error| Diagnostic::error(error).in_file(opened))?;
        let credit = translation
            .credit
            .iter()
            .flat_map(|text| text.lines())
            .map(|line| format!("# {}\n", line.replace(char::is_control, " ").trim()));
        let source = format!(
            "# Converted from {}.\n\n",
            opened.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
        );
        let text: String = credit.chain([source, tables]).collect();
        let others = contents.into_iter().map(|(path, bytes)| (below(&path), bytes));
        let files = std::iter::once((ProjectPaths::IN_FOLDER.into(), text.into_bytes())).chain(others).collect();
        Ok(Converted { files: crate::project::schema::add_to(files), notes })
    }
}
