//! An open project: loads it, rebuilds it when its files change, and keeps what was tuned.

mod command;
mod fallback;
mod handover;
mod history;
mod keying;
mod live;
mod named;
mod precompile;
mod recorder;
mod reload;
mod remote;
mod saved_state;
mod saves;
mod tuning;
mod unsaved;
mod worker;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;

use crate::diagnostic::Diagnostic;
use crate::dialect::{Dialects, Opened};
use crate::files::{self, Overlay, Reader, TextSnapshot, split_name};
use crate::project::{Basis, Case, Choices, Define, Edit, Override, ProjectPaths, Setting, StageKind};
use crate::render::{Builder, Pipeline, PreviewPolicy};
use crate::{gl, glsl};

pub use command::{Command, Parameters, SPEEDS};
pub use keying::key_time;
pub use live::{Event, Live};
pub use named::{LiveValue, commands_to_set};
pub use recorder::Recorder;
pub use reload::FrameChange;
pub use tuning::Tuning;
pub use unsaved::UnsavedTexts;

/// What to open, and what the command line adds to it.
#[derive(Clone, Debug)]
pub struct Options {
    pub project_paths: ProjectPaths,
    pub include: Vec<PathBuf>,
    pub overrides: Vec<Override>,
    /// The snapshot whose values it starts from.
    pub snapshot: Option<String>,
    pub defines: Vec<Define>,
    /// They outrank the command line.
    pub choices: Choices,
    /// Whether a sampler with no texture gets a placeholder, as in the window. If not, it is an error.
    pub placeholders: bool,
    /// Only a window has any.
    pub unsaved: UnsavedTexts,
}

impl Options {
    pub fn of(file: &Path) -> Self {
        Self {
            project_paths: ProjectPaths::of(file),
            include: Vec::new(),
            overrides: Vec::new(),
            snapshot: None,
            defines: Vec::new(),
            choices: Choices::default(),
            placeholders: false,
            unsaved: UnsavedTexts::default(),
        }
    }
}

/// The outcome of reading and compiling.
#[derive(Clone)]
pub struct Build {
    /// `None` if there is an error among the diagnostics, unless [`Playground::build_in`] could build around it.
    pub pipeline: Option<Arc<Pipeline>>,
    pub diagnostics: Vec<Diagnostic>,
    /// The size that the project asks for.
    pub size: Option<UVec2>,
    pub basis: Basis,
    pub cases: Vec<Case>,
    /// The project file and the code, as they were read.
    pub texts: TextSnapshot,
}

impl Build {
    /// The pipeline, or else the first error.
    pub fn usable(&self) -> Result<Arc<Pipeline>, Diagnostic> {
        let first = || self.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).cloned();
        self.pipeline.clone().ok_or_else(|| first().unwrap_or(Diagnostic::error("the project cannot be built")))
    }
}

pub struct Playground {
    pub options: Options,
    builder: Builder,
    dialects: Dialects,
    read: Reader,
    /// The unsaved texts among that.
    read_unsaved: Overlay,
    /// What unsaved text that did not compile has looked at besides.
    also_tried: BTreeSet<PathBuf>,
    /// Those of the last build.
    built_choices: Choices,
    /// What the last good build read, if that has preview shaders.
    previewed: Option<Reader>,
    /// The project that was read last.
    opened: Option<Opened>,
    fallback: fallback::Fallback,
}

impl Playground {
    pub fn new(gl: &gl::Context, options: Options) -> Result<Self, gl::Error> {
        let mut builder = Builder::new(gl)?;
        if options.placeholders {
            builder.use_placeholders();
        }
        builder.guards_unsaved = true;
        Ok(Self {
            built_choices: options.choices.clone(),
            options,
            builder,
            dialects: Dialects::default(),
            read: Reader::default(),
            read_unsaved: Overlay::default(),
            also_tried: BTreeSet::new(),
            previewed: None,
            opened: None,
            fallback: Default::default(),
        })
    }

    /// Builds from the files as they are now, and says whether they differ from the last build's.
    /// Only what is new is compiled or loaded.
    pub fn build(&mut self) -> Result<(Build, bool), gl::Error> {
        // With nothing to fall back on, any error fails the build.
        self.fallback = Default::default();
        self.build_in(PreviewPolicy::None, &[])
    }

    /// Like [`Self::build`], but the pipeline may have preview shaders, which [`Self::build_exact`] replaces. Files
    /// that are `being_written` are not read again; their last content is used.
    ///
    /// While a saved shader is broken, saves of other files give a pipeline as well as its errors.
    ///
    /// Unsaved text is used if it compiles. Its errors are never returned: the editor shows them.
    pub fn build_in(
        &mut self,
        preview_policy: PreviewPolicy,
        being_written: &[PathBuf],
    ) -> Result<(Build, bool), gl::Error> {
        let mut candidates = self.options.unsaved.candidates().into_iter();
        self.also_tried.clear();
        let (mut build, reader) = loop {
            let mut reader = self.read.next(being_written);
            reader.overlay = candidates.next().unwrap_or_default();
            let build = self.build_checked(&mut reader, preview_policy)?;
            if build.pipeline.is_some() || build.texts.unsaved.is_empty() {
                break (build, reader);
            }
            self.also_tried.extend(reader.paths().map(Into::into));
        };
        let mut patched = None;
        if build.pipeline.is_some() {
            self.fallback.worked(&build.texts);
        } else if let Some((around, read)) = self.build_around((&build, &reader), preview_policy, being_written)? {
            build = around;
            patched = Some(read);
        }
        self.also_tried.extend(patched.iter().flat_map(Reader::paths).map(Into::into));
        // Saving a text changes it for the driver, since its loops lose their guards.
        let changed = reader != self.read
            || patched.is_some()
            || build.texts.unsaved != self.read_unsaved
            || self.built_choices != self.options.choices;
        self.built_choices.clone_from(&self.options.choices);
        self.read_unsaved = build.texts.unsaved.clone();
        if let Some(pipeline) = &build.pipeline
            && changed
        {
            self.previewed = (!pipeline.is_exact()).then(|| patched.as_ref().unwrap_or(&reader).again());
        }
        reader.paths().for_each(|path| _ = self.also_tried.remove(path));
        self.read = reader;
        let compiled = build.pipeline.is_some().then_some(&build.texts.unsaved);
        self.options.unsaved.note_build(self.paths().map(Into::into).collect(), compiled);
        Ok((build, changed))
    }

    /// A preview shader may use a uniform that the exact shader does not, so only errors of the exact one count.
    fn build_checked(&mut self, reader: &mut Reader, preview_policy: PreviewPolicy) -> Result<Build, gl::Error> {
        let build = self.build_from(reader, preview_policy)?;
        if build.pipeline.is_none() && self.builder.used_preview() {
            return self.build_from(reader, PreviewPolicy::None);
        }
        Ok(build)
    }

    /// Builds from the texts of an earlier build. Images, models and the like are read as they are now.
    pub fn build_snapshot(&mut self, texts: &TextSnapshot) -> Result<Build, gl::Error> {
        let mut reader = texts.reader();
        let build = self.build_from(&mut reader, PreviewPolicy::None)?;
        self.read = reader;
        Ok(build)
    }

    /// For one that takes the place of another, whose last good build was of these texts. Until a build succeeds,
    /// [`Self::build_exact`] makes that one again.
    fn go_on_from(&mut self, texts: &TextSnapshot) {
        self.previewed = Some(texts.reader());
        self.fallback.worked(texts);
        self.builder.checks_overrides = false;
    }

    /// The last good build with no preview shaders, if it had any.
    pub fn build_exact(&mut self) -> Result<Option<Build>, gl::Error> {
        let build =
            self.previewed.take().map(|mut reader| self.build_from(&mut reader, PreviewPolicy::None)).transpose()?;
        // An image may have been missing for a moment. Forgetting what was read makes the next build try again.
        if build.as_ref().is_some_and(|build| build.pipeline.is_none()) {
            self.read = Reader::default();
        }
        Ok(build)
    }

    fn build_from(&mut self, reader: &mut Reader, preview_policy: PreviewPolicy) -> Result<Build, gl::Error> {
        self.builder.preview_policy = preview_policy;
        Ok(match self.dialects.open(&self.options.project_paths, &self.options.include, reader) {
            Ok(Opened { mut project, translation }) => {
                self.options.choices.apply_macros(&self.options.defines, &mut project);
                let snapshot = self.options.snapshot.as_ref().and_then(|name| project.snapshots.get(name));
                project.lifts_constants |= snapshot.is_some_and(crate::project::has_constants);
                let overrides = self.options.choices.over(&self.options.overrides);
                let folders = [&self.options.include[..], &project.include].concat();
                let (mut pipeline, mut diagnostics) =
                    self.builder.build(&project, &folders, &overrides, &mut self.dialects, reader)?;
                if let Some((built, name)) = pipeline.as_mut().zip(self.options.snapshot.as_ref()) {
                    diagnostics.extend(built.start_from_snapshot(name, &project, &overrides));
                    if diagnostics.iter().any(Diagnostic::is_error) {
                        pipeline = None;
                    }
                }
                for note in translation.iter().flat_map(|translation| &translation.notes) {
                    if !diagnostics.contains(note) {
                        diagnostics.push(note.clone());
                    }
                }
                let basis = Basis {
                    has_file: reader.read(&self.options.project_paths.project).is_ok(),
                    imported: project.origin.imported().cloned(),
                    needs_import: translation.as_ref().is_some_and(|translation| !translation.is_plain()),
                };
                let (size, cases) = (project.size, project.cases.clone());
                self.opened = Some(Opened { project, translation });
                Build { pipeline: pipeline.map(Arc::new), diagnostics, size, basis, cases, texts: reader.snapshot() }
            }
            Err(error) => Build {
                pipeline: None,
                diagnostics: vec![error],
                size: None,
                basis: Basis::default(),
                cases: Vec::new(),
                texts: reader.snapshot(),
            },
        })
    }

    /// Builds with these in place of the overrides so far.
    pub fn build_with(&mut self, overrides: Vec<Override>) -> Result<Build, gl::Error> {
        self.options.overrides = overrides;
        self.builder.checks_overrides = true;
        Ok(self.build()?.0)
    }

    /// The project of the last build, and all that was read for it.
    pub fn opened(&self) -> Option<(&Opened, &Reader)> {
        Some((self.opened.as_ref()?, &self.read))
    }

    /// Edits that make a project file say what `--set`, `--snapshot` and `-D` say.
    pub fn given_edits(&self, pipeline: &Pipeline) -> Vec<Edit> {
        let mut tuning = Tuning::default();
        let is_given = |name: &str| {
            self.options.overrides.iter().any(|given| glsl::words(&given.slot.name).next() == glsl::words(name).next())
        };
        let snapshot = self.options.snapshot.as_ref().and_then(|name| pipeline.snapshots.get(name));
        for control in &pipeline.controls {
            if is_given(&control.slot.name) || snapshot.is_some_and(|snapshot| control.entry_in(snapshot).is_some()) {
                tuning.pin(control);
            }
        }
        for uniform in
            pipeline.sources.iter().filter(|uniform| uniform.control.is_none() && is_given(&uniform.slot.name))
        {
            uniform.text.iter().for_each(|text| tuning.set_source(uniform, Setting::Name(text.clone())));
        }
        for (pass, define) in
            pipeline.passes.iter().flat_map(|pass| self.options.defines.iter().map(move |define| (pass, define)))
        {
            tuning.set_macro((pass.name.clone(), define.name.clone()), Some(define.clone()), None);
        }
        tuning.unsaved()
    }

    /// Every path that the last build looked at, whether or not a file was there.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.read.paths().chain(self.also_tried.iter().map(PathBuf::as_path))
    }

    /// Those of [`Self::paths`] that are images, models and the like.
    pub fn asset_paths(&self) -> impl Iterator<Item = &Path> {
        self.read.blobs.paths()
    }

    /// A hash of all that the last build was made of: the content of its files, and the command line's part.
    pub fn fingerprint(&self) -> u64 {
        let Options { project_paths, overrides, snapshot, defines, choices, .. } = &self.options;
        let others: Vec<_> =
            project_paths.others.iter().map(|given| (split_name(given).0, given.file_name())).collect();
        let overrides: Vec<_> = overrides.iter().map(|set| (&set.slot, format!("{:?}", set.setting))).collect();
        let macros = format!("{defines:?} {choices:?}");
        files::hash((self.read.fingerprint(), others, &project_paths.choice, overrides, snapshot, macros))
    }

    /// See [`Reader::text_checksum`].
    pub fn text_checksum(&self) -> u32 {
        self.read.text_checksum()
    }

    /// Each stage that the last build gave the driver.
    pub fn compiled_texts(&self) -> impl Iterator<Item = (StageKind, &str)> {
        self.builder.compiled_texts()
    }

    /// How many times the last build has preprocessed a source of the user's.
    pub fn readings(&self) -> usize {
        self.dialects.readings()
    }

    /// How many programs have been compiled, and how many textures and meshes made.
    pub fn work_done(&self) -> (usize, usize) {
        self.builder.work_done()
    }
}
