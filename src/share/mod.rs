//! Writes a project as a web page, as Shadertoy's code, or as a self-contained folder.
//!
//! - Nothing is written unless all of it can be. No output replaces a file that the project is made of.
//! - No output holds anything of a file outside the project, unless the user has named it.

mod constants;
mod folder;
mod includes;
mod page;
mod shadertoy;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;

use crate::diagnostic::Diagnostic;
use crate::dialect::{Opened, Translation, user_media_folders};
use crate::files::{self, Blobs, Destination, Reader, Roots};
use crate::input::Inputs;
use crate::playground::{Options, Playground};
use crate::project::{Edit, Project, Value};
use crate::render::{Pipeline, Tracks, ValuesAt};
use crate::{asset, gl};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShareFormat {
    Folder,
    Page,
    ShadertoyTab,
    ShadertoyJson,
}

impl ShareFormat {
    /// It is empty for a folder.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Folder => "",
            Self::Page => "html",
            Self::ShadertoyTab => "glsl",
            Self::ShadertoyJson => "json",
        }
    }

    pub fn of(output: &Path) -> Self {
        match &*output.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            _ if output.is_dir() => Self::Folder,
            "html" | "htm" => Self::Page,
            "glsl" => Self::ShadertoyTab,
            "json" => Self::ShadertoyJson,
            _ => Self::Folder,
        }
    }
}

/// A playground's last build, and what has been tuned since.
pub struct BuiltProject<'a> {
    gl: &'a gl::Context,
    options: &'a Options,
    project: &'a Project,
    translation: Option<&'a Translation>,
    reader: &'a Reader,
    pipeline: &'a Arc<Pipeline>,
    /// These three are those of [`TunedValues`].
    values: &'a [Value],
    tracks: &'a Tracks,
    edits: &'a [Edit],
    /// Files and folders outside the project that the user allows to be shared.
    trusted: &'a [PathBuf],
}

/// What the user has made of a pipeline's controls.
pub struct TunedValues<'a> {
    /// One for each control.
    pub values: &'a [Value],
    /// The keyframes that some of them follow instead.
    pub tracks: &'a Tracks,
    /// What a save would write into the project file.
    pub edits: &'a [Edit],
}

pub struct Shared {
    pub written: Vec<PathBuf>,
    pub notes: Vec<Diagnostic>,
}

/// `pipeline` is what the playground built last.
pub fn share(
    gl: &gl::Context,
    playground: &Playground,
    pipeline: &Arc<Pipeline>,
    tuned: TunedValues,
    trusted: &[PathBuf],
    output: &Path,
) -> Result<Shared, Diagnostic> {
    let built = BuiltProject::new(gl, playground, pipeline, tuned, trusted)?;
    let mut notes = Vec::new();
    let written = match ShareFormat::of(output) {
        ShareFormat::Folder => {
            notes.extend(built.tuned_constant_warnings());
            files::create_all(output, folder::files(&built, &mut notes)?)
        }
        ShareFormat::Page => built.with_constants_compiled_in(|built| {
            built.write(output, &page::page(built, &mut notes)?, built.code_and_assets())
        }),
        ShareFormat::ShadertoyTab => built.with_constants_compiled_in(|built| {
            built.write(output, &shadertoy::tab(built, &mut notes)?, built.code_files())
        }),
        ShareFormat::ShadertoyJson => built.with_constants_compiled_in(|built| {
            built.write(output, &shadertoy::json(built, &mut notes)?, built.code_files())
        }),
    }?;
    Ok(Shared { written, notes })
}

impl<'a> BuiltProject<'a> {
    fn new(
        gl: &'a gl::Context,
        playground: &'a Playground,
        pipeline: &'a Arc<Pipeline>,
        TunedValues { values, tracks, edits }: TunedValues<'a>,
        trusted: &'a [PathBuf],
    ) -> Result<Self, Diagnostic> {
        let (Opened { project, translation }, reader) =
            playground.opened().ok_or_else(|| Diagnostic::error("the project cannot be built"))?;
        let (options, translation) = (&playground.options, translation.as_ref());
        Ok(Self { gl, options, project, translation, reader, pipeline, values, tracks, edits, trusted })
    }

    fn values_at(&self, time: f64) -> ValuesAt<'_> {
        ValuesAt { values: self.values, tracks: self.tracks, time }
    }

    /// The opened file's name, or its folder's if that says more.
    fn title(&self) -> String {
        let opened = self.options.project_paths.opened();
        if opened.ends_with(crate::project::ProjectPaths::IN_FOLDER)
            && let Some(folder) = files::resolve(files::folder_of(opened))
        {
            return files::stem(&folder).to_string();
        }
        files::stem(opened).to_string()
    }

    /// Lines that say who made it.
    fn credit(&self) -> impl Iterator<Item = String> {
        let lines = self.translation.iter().flat_map(|translation| &translation.credit).flat_map(|text| text.lines());
        lines.map(|line| line.replace(char::is_control, " ").trim().to_owned())
    }

    fn inputs(&self, size: UVec2) -> Inputs {
        Inputs::offline(size, 0.0, 60.0, None)
    }

    /// The text files that were read, but for the project file.
    fn code_files(&self) -> BTreeSet<PathBuf> {
        let project = files::tidy(&self.options.project_paths.project);
        self.reader.texts().map(|source| source.path.clone()).filter(|path| *path != project).collect()
    }

    fn code_and_assets(&self) -> BTreeSet<PathBuf> {
        let assets = self.reader.blobs.needed().filter(|path| path.is_file());
        self.code_files().into_iter().chain(assets.map(PathBuf::from)).collect()
    }

    /// Writes one file, which holds something of each of the files that are `used`.
    fn write(&self, output: &Path, text: &str, used: BTreeSet<PathBuf>) -> Result<Vec<PathBuf>, Diagnostic> {
        self.check_shared(&used)?;
        let real = files::resolve(output);
        let is_output = |input: &Path| files::resolve(input) == real;
        let is_included = || includes::of(self).iter().any(|include| is_output(&include.file));
        if output.exists() && (self.reader.paths().any(is_output) || is_included()) {
            return Err(Diagnostic::error(
                "the project is made of this file, so nothing was written; choose another name",
            )
            .in_file(output));
        }
        let written = Destination::new(output).and_then(|file| file.write(|file| file.write_all(text.as_bytes())));
        written.map_err(|error| files::cannot_write(output, error))?;
        Ok(vec![output.to_owned()])
    }

    fn given_files(&self) -> Vec<PathBuf> {
        self.options.project_paths.others.iter().map(|given| files::split_name(given).1).collect()
    }

    fn roots(&self) -> Roots {
        let opened = self.options.project_paths.opened();
        Roots::around(opened)
            .trusting([opened])
            .trusting(self.options.include.iter().chain(&self.given_files()).chain(self.trusted))
            .trusting(user_media_folders())
    }

    /// Fails if a file lies outside the project, unless the user has named it or a folder that holds it.
    fn check_shared(&self, needed: &BTreeSet<PathBuf>) -> Result<(), Diagnostic> {
        let (given, roots) = (self.given_files(), self.roots());
        let sequences = given.iter().filter_map(|pattern| asset::find_sequence(pattern, &mut Blobs::default())?.ok());
        let frames: BTreeSet<_> = sequences.flatten().filter_map(|frame| files::resolve(frame.path())).collect();
        let is_frame = |path: &Path| files::resolve(path).is_some_and(|real| frames.contains(&real));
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
        .in_file(self.options.project_paths.opened()))
    }
}
