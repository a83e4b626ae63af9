//! Where glslCanvas and glsl-canvas, which run in a browser, differ from glslViewer.

use crate::diagnostic::Diagnostic;
use crate::dialect::tables::{Defines, defines};
use crate::dialect::uniforms::{Uniform, all_uniforms};
use crate::dialect::{Translation, WEBGL};
use crate::glsl::{INCLUDE_ONCE, Stage, port};
use crate::project::{Filter, Sampler, Wrap};

/// Whether it keeps its vertex stage under `#ifdef VERTEX`.
pub fn has_two_stages(stage: &Stage) -> bool {
    stage.tested_macros().any(|name| name == "VERTEX")
        && stage.skips("gl_Position")
        && (stage.version.is_es() || port::is_old(stage))
}

/// Whether it uses something that only they have. A comment is no clue if files were named as glslViewer takes them.
pub fn detect(stage: &Stage, has_files: bool) -> bool {
    let is_theirs = |Uniform { kind, name, comment, .. }: Uniform| {
        kind == "sampler2D" && (texture_number(name).is_some() || !has_files && commented_texture(comment).is_some())
    };
    has_two_stages(stage) || all_uniforms(stage).into_iter().any(is_theirs)
}

/// The macros of every pass.
pub fn macros(stage: &Stage) -> Defines {
    let mut macros = defines([(WEBGL, 1.into())]);
    // The file may be glslViewer's after all, and then counts on each file being included once.
    if stage.mentions(INCLUDE_ONCE) || stage.repeats_a_function() {
        macros.insert(INCLUDE_ONCE.into(), 1.into());
    }
    macros
}

/// Of `u_texture0`, or of `u_texture_0` as the VS Code extension spells it.
pub fn texture_number(sampler: &str) -> Option<usize> {
    sampler.strip_prefix("u_texture")?.trim_start_matches('_').parse().ok()
}

/// The file and the sampling in a comment such as `photo.png?repeat=true&filtering=nearest`.
pub fn commented_texture(comment: &str) -> Option<(&str, Sampler)> {
    let (file, query) = comment.split_once('?').unwrap_or((comment, ""));
    let is_file = |name: &&str| {
        let (_, ending) = name.rsplit_once('.').unwrap_or_default();
        "png jpg jpeg gif webp bmp tga hdr exr mp4 webm ogv mov mkv"
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(ending))
    };
    let file = file.split_whitespace().take(1).chain([file]).find(is_file)?;
    let mut sampling = Sampler { wrap: Some(Wrap::Clamp), ..Sampler::default() };
    for option in query.split(['&', ' ']).filter_map(|option| option.split_once('=')) {
        match option {
            ("filtering", "nearest") => sampling.filter = Some(Filter::Nearest),
            ("filtering", "linear") => sampling.filter = Some(Filter::Linear),
            ("filtering", "mipmap") => sampling.filter = Some(Filter::Mipmap),
            ("repeat", "true" | "1") => sampling.wrap = Some(Wrap::Repeat),
            _ => {}
        }
    }
    Some((file, sampling))
}

/// Returns the name of a vertex stage that is the file itself with `VERTEX` defined.
pub fn add_vertex_stage(file: &str, out: &mut Translation) -> Result<String, Diagnostic> {
    let include = out.include_line(file)?;
    Ok(out.add_code("vertex.vert", &format!("#define VERTEX 1\n{include}")))
}
