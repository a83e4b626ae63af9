//! A shader set: the analysed stages of one project, or of one shader by itself.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::guess;
use crate::diagnostic::{Diagnostic, Source};
use crate::dialect::Dialects;
use crate::files::{self, Overlay, Reader, TextSnapshot, identity};
use crate::glsl::analysis::NO_MAIN;
use crate::glsl::{Environment, Frontend, Stage, StageKind, StageRequest, Version, words};
use crate::ide;
use crate::project::{Location, Origin, PassTable, Project, ProjectFile, ProjectPaths};

/// How many wrong lines of a project file are left out, so that its shaders can still be analysed.
const MAX_LINES_LEFT_OUT: usize = 12;

pub struct ShaderSet {
    /// The file that the window would open: a project file, or a shader.
    pub root: PathBuf,
    pub project: Option<Arc<Project>>,
    /// The user's stages of every pass, but for those that cannot be read.
    pub stages: Vec<Stage>,
    /// They are searched for includes.
    pub folders: Vec<PathBuf>,
    /// What was found before the stages were checked.
    messages: Vec<Diagnostic>,
    /// False if its dialect has refused it. It is then read as plain GLSL, and lacks what its host declares.
    is_translated: bool,
    /// The identities of the files that it is made of.
    files: HashSet<PathBuf>,
    /// The identities of the paths that were looked at, found or not.
    tried: HashSet<PathBuf>,
    texts: TextSnapshot,
    indexed: OnceCell<ide::IndexedShaderSet>,
}

pub(super) struct Opened {
    pub project: Project,
    /// The dialect's.
    pub notes: Vec<Diagnostic>,
    /// Whether it is a single stage, and the rest of its pass is unknown.
    pub is_partial: bool,
}

/// As the window would open it, unless it is a shader that cannot be drawn by itself.
pub(super) fn open(root: &Path, dialects: &mut Dialects, reader: &mut Reader) -> Result<Opened, Diagnostic> {
    let paths = ProjectPaths::of(root);
    let is_alone = paths.shader.is_some() && reader.read(&paths.project).is_err();
    if is_alone && let Ok(source) = reader.read(root) {
        let kind = guess::stage_kind(&source);
        let is_other_tools = source.text.contains("/*{") || source.text.trim_start().starts_with(['{', '[', '<']);
        if kind != StageKind::Fragment && !is_other_tools {
            return open_stage(root, kind, reader);
        }
    }
    let opened = dialects.open(&paths, &[], reader)?;
    let is_plain = opened.translation.as_ref().is_some_and(|translation| translation.is_plain());
    let has_vertex_shader = || ["vert", "vs", "vsh"].iter().any(|ending| root.with_extension(ending).exists());
    Ok(Opened {
        project: opened.project,
        notes: opened.translation.map(|translation| translation.notes).unwrap_or_default(),
        is_partial: is_alone && is_plain && has_vertex_shader(),
    })
}

/// A project that holds nothing but this stage.
fn open_stage(shader: &Path, kind: StageKind, reader: &mut Reader) -> Result<Opened, Diagnostic> {
    let name = shader.file_name().map(|name| Location::Generated.with(name.to_string_lossy().into_owned()));
    let mut pass = PassTable { fragment: name, ..PassTable::default() };
    pass.name = Some(files::stem(shader).into());
    let file = ProjectFile { pass: vec![Location::Generated.with(pass)], ..ProjectFile::default() };
    let mut project = file.resolve(Origin::of(Source::new(shader, "")), reader)?;
    let stages = &mut project.passes[0].stages;
    *stages = std::mem::take(stages).into_values().map(|source| (kind, source)).collect();
    Ok(Opened { project, notes: Vec::new(), is_partial: true })
}

/// The user's stages of every pass. The errors of those that cannot be read go into `messages`.
pub(super) fn prepare_stages(
    project: &Project,
    has_extension: &dyn Fn(Version, &str) -> bool,
    dialects: &mut Dialects,
    reader: &mut Reader,
    messages: &mut Vec<Diagnostic>,
) -> Vec<Stage> {
    let mut stages = Vec::<Stage>::new();
    for pass in &project.passes {
        let environment = Environment { folders: &project.include, defines: &pass.defines, has_extension };
        let first = stages.len();
        for kind in pass.reading_order() {
            let version = Version::following(kind, stages.get(first).map(|stage| stage.version));
            match dialects.prepare(StageRequest { project, pass, kind, version, environment }, reader) {
                Ok(stage) => stages.push(stage),
                Err(error) => messages.push(error),
            }
        }
    }
    stages
}

/// Whether these are the stages of a file that is only meant to be included.
pub(super) fn is_library(root: &Path, stages: &[Stage]) -> bool {
    let [stage] = stages else { return false };
    let mut own = stage.sources.iter().filter(|source| !source.is_added());
    !guess::is_toml(root)
        && guess::named_stage(root).is_none()
        && !own.any(|source| guess::has_entry_point(&source.text))
}

pub(super) fn is_about_entry_point(message: &Diagnostic) -> bool {
    message.message.contains(NO_MAIN) || message.message.contains("mainImage")
}

/// The project file in which this error is, with that line blank.
fn without_wrong_line(error: &Diagnostic, reader: &mut Reader) -> Option<Arc<Source>> {
    let source = reader.read(error.file.as_deref().filter(|file| guess::is_toml(file))?).ok()?;
    let start = *source.line_starts().get(error.place.as_ref()?.line - 1)?;
    let length = source.text[start..].split('\n').next()?.len();
    let mut text = source.text.clone();
    text.replace_range(start..start + length, &" ".repeat(length));
    (text != source.text).then(|| Source::new(&source.path, text))
}

/// If the project file is wrong, as much of it as is right. `messages` gets the first error.
fn open_in_spite_of_errors(
    root: &Path,
    dialects: &mut Dialects,
    reader: &mut Reader,
    messages: &mut Vec<Diagnostic>,
) -> Option<Project> {
    for _ in 0..=MAX_LINES_LEFT_OUT {
        match open(root, dialects, reader) {
            Ok(Opened { project, notes, .. }) => {
                messages.extend(notes);
                return Some(project);
            }
            Err(error) => {
                let mended = without_wrong_line(&error, reader);
                if messages.is_empty() {
                    messages.push(error);
                }
                let Some(mended) = mended else { break };
                reader.provide(mended);
            }
        }
    }
    if !guess::is_shader(root) {
        return None;
    }
    let source = reader.read(root).ok()?;
    Some(open_stage(root, guess::stage_kind(&source), reader).ok()?.project)
}

impl ShaderSet {
    pub(super) fn read(root: &Path, overlay: &Overlay) -> Self {
        let (mut reader, mut dialects) = (Reader::over(overlay.clone()), Dialects::forgiving());
        let mut messages = Vec::new();
        let project = open_in_spite_of_errors(root, &mut dialects, &mut reader, &mut messages);
        let is_in_project_file = |message: &Diagnostic| message.file.as_deref().is_some_and(guess::is_toml);
        let is_translated = messages.iter().filter(|message| message.is_error()).all(is_in_project_file);
        // With no driver to ask, it is taken to be a desktop driver of today.
        let has_extension = |version: Version, name: &str| !version.is_es() && name.starts_with("GL_ARB_");
        let mut stage_errors = Vec::new();
        let stages = match &project {
            Some(project) => prepare_stages(project, &has_extension, &mut dialects, &mut reader, &mut stage_errors),
            None => Vec::new(),
        };
        let mut files: HashSet<_> =
            stages.iter().flat_map(|stage| &stage.sources).map(|source| source.file()).collect();
        if !stage_errors.is_empty() {
            files.extend(reader.texts().map(|source| source.file()));
        }
        let files = files.into_iter().map(identity).collect();
        if is_translated {
            messages.extend(stage_errors);
        }
        Self {
            root: root.into(),
            folders: project.as_ref().map(|project| project.include.clone()).unwrap_or_default(),
            project: project.map(Arc::new),
            stages,
            messages,
            is_translated,
            files,
            tried: reader.paths().map(identity).collect(),
            texts: reader.snapshot(),
            indexed: OnceCell::new(),
        }
    }

    /// What completion, hover and navigation work on.
    pub fn indexed(&self) -> &ide::IndexedShaderSet {
        self.indexed
            .get_or_init(|| ide::IndexedShaderSet::new(self.project.clone(), self.stages.clone(), self.folders.clone()))
    }

    /// What is wrong with it, as far as that can be told with no driver.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut messages = self.messages.clone();
        if !self.is_translated {
            return messages;
        }
        for stage in &self.stages {
            match stage.directive_report() {
                Ok(()) => messages.extend(stage.own_report()),
                Err(errors) => messages.extend(errors),
            }
        }
        if messages.iter().any(is_about_entry_point) && self.is_library() {
            messages.retain(|message| !is_about_entry_point(message));
        }
        messages
    }

    /// The project file, if a line that was left out for its error has this word.
    pub fn wrong_line_with(&self, word: &str) -> Option<&Path> {
        let used = self.project.as_ref().map(|project| project.origin.own()).filter(|own| guess::is_toml(&own.path))?;
        let written = self.texts.reader().read(&used.path).ok()?;
        let count = |text: &str| words(text).filter(|own| *own == word).count();
        (count(&written.text) > count(&used.text)).then_some(used.path.as_path())
    }

    /// The paths on which it depends, whether or not a file is there.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.tried.iter().map(PathBuf::as_path)
    }

    pub(super) fn is_library(&self) -> bool {
        is_library(&self.root, &self.stages)
    }

    pub(super) fn files(&self) -> &HashSet<PathBuf> {
        &self.files
    }

    pub(super) fn has_tried(&self, identity: &Path) -> bool {
        self.tried.contains(identity)
    }

    pub(super) fn is_current(&self, overlay: &Overlay) -> bool {
        self.texts.is_current(overlay)
    }
}
