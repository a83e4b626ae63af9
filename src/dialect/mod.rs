//! Other tools' files. A whole file ends as a project, and a stage, from any project, as plain GLSL.

mod bonzomatic;
mod detection;
mod glsl_viewer;
mod hlsl;
mod isf;
mod lone_file;
mod loose_json;
mod media;
mod sandbox;
mod shadertoy;
mod sprj;
mod tables;
mod three_js;
mod translation;
mod uniforms;
mod veda;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{Cache, ReadError, Reader};
use crate::glsl::port::{self, Port};
use crate::glsl::{Environment, Frontend, Stage, StageCache, StageKind, StageRequest, Tolerance, Version};
use crate::project::{Import, Imported, Origin, PassTable, Project, ProjectPaths};
use crate::regex;

pub use hlsl::programs as hlsl_programs;
pub use media::user_media_folders;
pub use translation::Translation;

/// A pass that defines this macro has its old code read as WebGL 1 reads it, with `GL_ES`.
const WEBGL: &str = "SHADERPAD_WEBGL";

/// What is kept from one reading to the next, because it is slow to work out.
#[derive(Default)]
pub struct Dialects {
    models: Cache<(), glsl_viewer::Model>,
    hlsl: hlsl::Compiler,
    /// Of the build that is under way.
    stages: StageCache,
}

pub struct Opened {
    pub project: Project,
    /// `None` for one of shaderpad's own.
    pub translation: Option<Translation>,
}

/// A file to translate, with what it may draw on.
struct Input<'a> {
    file: &'a Arc<Source>,
    /// The files that go with it, each after the name of its sampler if it has one.
    others: &'a [PathBuf],
    choice: Option<&'a str>,
    folders: &'a [PathBuf],
    reader: &'a mut Reader,
    stages: &'a mut StageCache,
}

impl Input<'_> {
    fn name(&self) -> String {
        self.file.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// A full-screen pass of the file itself.
    fn own_pass(&self) -> PassTable {
        PassTable::new(crate::files::stem(&self.file.path), self.name())
    }

    /// Reads `source` as a fragment stage, with none of the driver's extensions.
    fn stage(&mut self, source: &Arc<Source>, version: Version) -> Result<Stage, Diagnostic> {
        self.stage_with(source, version, &[])
    }

    /// Each macro is as it follows `#define`.
    fn stage_with(&mut self, source: &Arc<Source>, version: Version, macros: &[&str]) -> Result<Stage, Diagnostic> {
        let defines = host_defines(source, macros);
        let environment = Environment { folders: self.folders, defines: &defines, has_extension: &|_, _| false };
        self.stages.prepare(StageKind::Fragment, source, version, environment, self.reader)
    }
}

/// An image or a model has no text.
fn read_imported(path: &Path, reader: &mut Reader) -> Result<Arc<Source>, ReadError> {
    if lone_file::detect(path) {
        return Ok(Source::new(reader.blobs.locate(path)?, ""));
    }
    reader.find(&[path.to_owned()])
}

fn host_defines(source: &Arc<Source>, macros: &[&str]) -> Vec<(String, Span)> {
    macros.iter().map(|text| (text.to_string(), Span::new(source, 0..0))).collect()
}

impl Dialects {
    /// For an editor. Unfinished code still gives a stage, whose `check_directives` has the error.
    pub fn forgiving() -> Self {
        Self { stages: StageCache::with_tolerance(Tolerance::Forgiving), ..Self::default() }
    }

    /// How many times the last build has preprocessed a source of the user's.
    pub fn readings(&self) -> usize {
        self.stages.readings()
    }

    /// `folders` are searched for includes.
    pub fn open(
        &mut self,
        project_paths: &ProjectPaths,
        folders: &[PathBuf],
        reader: &mut Reader,
    ) -> Result<Opened, Diagnostic> {
        self.stages.clear();
        let own = match reader.read(&project_paths.project) {
            Err(ReadError::Missing) if project_paths.shader.is_some() => None,
            read => Some(read.map_err(|error| error.about(&project_paths.project))?),
        };
        let Import { import, shader: choice, include } = own.as_deref().map(Import::of).unwrap_or_default();
        let origin = Origin::of(own.clone().unwrap_or_else(|| Source::new(&project_paths.project, "")));
        let (file, others) = match (&import, &project_paths.shader) {
            (Some(names), _) => {
                let mut names = names.get_ref().0.iter().map(|name| names.location().with(name.clone()));
                let first = names.next().ok_or_else(|| origin.start().error("`import` needs a file"))?;
                let others = names.map(|name| media::beside(&origin, &name)).collect::<Result<_, _>>()?;
                let file =
                    read_imported(&origin.path(&first)?, reader).map_err(|error| origin.unreadable(&first, error))?;
                (file, if project_paths.others.is_empty() { others } else { project_paths.others.clone() })
            }
            (None, Some(shader)) if own.is_none() => {
                (read_imported(shader, reader).map_err(|error| error.about(shader))?, project_paths.others.clone())
            }
            (None, _) => return Ok(Opened { project: project_paths.read_own(origin, reader)?, translation: None }),
        };
        let folders = include
            .iter()
            .map(|name| origin.path(name))
            .chain(folders.iter().cloned().map(Ok))
            .collect::<Result<Vec<_>, _>>()?;
        let choice = project_paths.choice.as_deref().or(choice.as_deref());
        let mut input =
            Input { file: &file, others: &others, choice, folders: &folders, reader, stages: &mut self.stages };
        let translation = Self::translate(&mut input, &mut self.models)?;
        translation.provide(reader);
        let imported = Imported { project: translation.project.clone(), file };
        Ok(Opened { project: Project::read(origin.over(imported), reader)?, translation: Some(translation) })
    }

    /// Tells the dialect from the content.
    fn translate(input: &mut Input, models: &mut Cache<(), glsl_viewer::Model>) -> Result<Translation, Diagnostic> {
        let file = input.file;
        let text = file.text.trim_start();
        let mut translation = Translation::new(file);
        let out = &mut translation;
        if input.choice.is_some() && !text.starts_with(['{', '[']) {
            return Err(
                Diagnostic::error("only Shadertoy's JSON holds several shaders to choose from").in_file(&file.path)
            );
        }
        if lone_file::detect(&file.path) {
            lone_file::translate(input, out);
        } else if text.starts_with('<') {
            sprj::translate(input, out)?;
        } else if text.starts_with('{') || text.starts_with('[') && !hlsl::is_hlsl(&file.path) {
            shadertoy::json::translate(input, out)?;
        } else if let Some(error) = shadertoy::json::after_comment(file) {
            return Err(error);
        } else if let Some(header) = veda::detect(input) {
            veda::translate(header, input, out)?;
        } else if let Some(header) = isf::header(file)
            && !input.rules_out_isf(&file.text[header.clone()])
        {
            isf::translate(header, input, out)?;
        } else {
            // An error in the code is reported when the pass is built.
            let stage = if hlsl::is_hlsl(&file.path) {
                None
            } else {
                input.stage(file, Version::DEFAULT).ok().or_else(|| glsl_viewer::read_cyclic(input))
            };
            match stage {
                Some(stage) if shadertoy::detect(&stage) => shadertoy::bare::translate(input, out)?,
                Some(stage) if bonzomatic::detect(&stage) => bonzomatic::translate(&stage, input, out),
                Some(stage)
                    if input.others.is_empty()
                        && let Some(webgl) = input.webgl_stage(&stage)
                        && sandbox::detect(&webgl) =>
                {
                    sandbox::translate(&webgl, input, out)
                }
                Some(stage) if sandbox::detect(&stage) && input.others.is_empty() => {
                    sandbox::translate(&stage, input, out)
                }
                Some(stage) if glsl_viewer::detect(&stage) || !input.others.is_empty() => {
                    glsl_viewer::translate(&stage, input, out, models)?
                }
                _ => out.add_pass(input.own_pass()),
            }
        }
        translation.mention_unused(input.others);
        Ok(translation)
    }
}

impl Frontend for Dialects {
    fn prepare(&mut self, request: StageRequest, reader: &mut Reader) -> Result<Stage, Diagnostic> {
        let source = &request.pass.stages[&request.kind];
        if hlsl::is_hlsl(&source.path) || hlsl::is_vulkan(&source.path) {
            return self.hlsl.compile(request, &mut self.stages, reader);
        }
        Ok(three_js::declare(self.prepare_glsl(request, reader)?, request.pass))
    }
}

impl Dialects {
    fn prepare_glsl(&mut self, request: StageRequest, reader: &mut Reader) -> Result<Stage, Diagnostic> {
        let source = &request.pass.stages[&request.kind];
        let mut read_as = |version: Version, has_extension: &dyn Fn(Version, &str) -> bool| {
            self.stages.prepare(
                request.kind,
                source,
                version,
                Environment { has_extension, ..request.environment },
                reader,
            )
        };
        let stage = read_as(request.version, request.environment.has_extension)?;
        // Its conditionals are followed as its own tool would follow them.
        let webgl_1 =
            |_: Version, name: &str| matches!(name, "GL_OES_standard_derivatives" | "GL_EXT_shader_texture_lod");
        let stage = match stage {
            stage if shadertoy::detect(&stage) => {
                let defines = [&host_defines(source, &shadertoy::MACROS), request.environment.defines].concat();
                let environment =
                    Environment { defines: &defines, has_extension: &|_, _| false, ..request.environment };
                let stage = self.stages.prepare(request.kind, source, Version::WEBGL_2, environment, reader)?;
                return shadertoy::stage::adapt(&stage, request);
            }
            stage if bonzomatic::detect(&stage) => stage,
            stage if !port::is_old(&stage) => return Ok(stage.at_full_precision()),
            stage
                if stage.version == Version::WEBGL_1
                    || sandbox::detect(&stage)
                    || stage.mentions(WEBGL) && !stage.names_its_version() =>
            {
                read_as(Version::WEBGL_1, &webgl_1)?
            }
            stage
                if detection::hides_uniforms_from_desktop(&stage)
                    && let Ok(webgl) = read_as(Version::WEBGL_1, &webgl_1)
                    && sandbox::detect(&webgl) =>
            {
                webgl
            }
            stage if stage.names_its_version() || stage.version.number > 330 => stage,
            _ => read_as(Version::OLDEST, request.environment.has_extension)?,
        };
        Ok(Port::new(&stage).finish("", "", &[]))
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The byte at a line and a column, both counted from 0. Columns are characters.
fn offset_of(text: &str, line: usize, column: usize) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    line_start + text[line_start..].chars().take(column).map(char::len_utf8).sum::<usize>()
}
