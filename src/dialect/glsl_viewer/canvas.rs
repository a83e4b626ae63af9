//! Where glslCanvas and glsl-canvas, which run in a browser, differ from glslViewer.

use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::dialect::uniforms::all_uniforms;
use crate::dialect::{Translation, WEBGL};
use crate::glsl::{INCLUDE_ONCE, Stage, port};

/// Whether it keeps its vertex stage under `#ifdef VERTEX`.
pub fn has_two_stages(stage: &Stage) -> bool {
    stage.tested_macros().any(|name| name == "VERTEX")
        && stage.skips("gl_Position")
        && (stage.version.is_es() || port::is_old(stage))
}

/// Whether it uses something that only they have. A comment is no clue if files were named as glslViewer takes them.
pub fn detect(stage: &Stage, has_files: bool) -> bool {
    let is_theirs = |(kind, name, comment): (&str, &str, &str)| {
        kind == "sampler2D" && (texture_number(name).is_some() || !has_files && commented_texture(comment).is_some())
    };
    has_two_stages(stage) || all_uniforms(stage).into_iter().any(is_theirs)
}

/// The macros of every pass.
pub fn macros(stage: &Stage) -> Value {
    let mut macros = json!({ WEBGL: 1 });
    // The clues are weak, and no host takes a function twice.
    if stage.mentions(INCLUDE_ONCE) || stage.repeats_a_function() {
        macros[INCLUDE_ONCE] = 1.into();
    }
    macros
}

/// Of `u_texture0`, or of `u_texture_0` as the VS Code extension spells it.
pub fn texture_number(sampler: &str) -> Option<usize> {
    sampler.strip_prefix("u_texture")?.trim_start_matches('_').parse().ok()
}

/// The file and the sampling in a comment such as `photo.png?repeat=true&filtering=nearest`.
pub fn commented_texture(comment: &str) -> Option<(&str, Value)> {
    let (file, query) = comment.split_once('?').unwrap_or((comment, ""));
    let is_file = |name: &&str| {
        let (_, ending) = name.rsplit_once('.').unwrap_or_default();
        "png jpg jpeg gif webp bmp tga hdr exr mp4 webm ogv mov mkv"
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(ending))
    };
    let file = file.split_whitespace().take(1).chain([file]).find(is_file)?;
    let mut sampling = json!({ "wrap": "clamp" });
    for option in query.split(['&', ' ']).filter_map(|option| option.split_once('=')) {
        match option {
            ("filtering", filter @ ("nearest" | "linear" | "mipmap")) => sampling["filter"] = filter.into(),
            ("repeat", "true" | "1") => sampling["wrap"] = "repeat".into(),
            _ => {}
        }
    }
    Some((file, sampling))
}

/// Returns the name of a vertex stage that is the file itself with `VERTEX` defined.
pub fn add_vertex_stage(file: &str, out: &mut Translation) -> Result<String, Diagnostic> {
    if file.contains(['"', '\n']) {
        return Err(out.place("").error("this file's name has a quotation mark or a line break; rename it"));
    }
    Ok(out.add_code("vertex.vert", &format!("#define VERTEX 1\n#include \"{file}\"\n")))
}
