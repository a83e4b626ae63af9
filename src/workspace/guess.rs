//! What a file is, going by its name and its text alone.

use std::path::Path;

use crate::diagnostic::Source;
use crate::glsl::{StageKind, words};

/// Endings that do not tell the stage.
const OTHER_SHADER_ENDINGS: [&str; 6] = ["glsl", "glslinc", "inc", "shader", "toy", "essl"];

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_toml(path: &Path) -> bool {
    ending(path) == "toml"
}

/// Whether it is SHADERed's project file.
pub fn is_sprj(path: &Path) -> bool {
    ending(path) == "sprj"
}

pub fn is_shader(path: &Path) -> bool {
    named_stage(path).is_some() || OTHER_SHADER_ENDINGS.contains(&&*ending(path))
}

/// Whether a TOML file is one of ours. Editors send us other tools' too.
pub fn is_project(source: &Source) -> bool {
    let is_sign = |line: &str| {
        let line: String = line.chars().take(80).filter(|character| !character.is_whitespace()).collect();
        ["[[pass]", "[pass]", "pass=["].iter().any(|start| line.starts_with(start))
    };
    // Other tools have an `import` key too, but no shader to import.
    let imports = |line: &str| {
        let is_ours = |name: &Path| is_shader(name) || is_sprj(name) || ending(name) == "json";
        line.starts_with("import") && line.split(['"', '\'']).skip(1).any(|name| is_ours(name.as_ref()))
    };
    let is_sidecar = is_shader(&source.path.with_extension(""));
    is_sidecar || source.text.lines().any(|line| is_sign(line) || imports(line))
}

/// The stage that a name such as `a.vert` or `a.vert.glsl` says.
pub fn named_stage(path: &Path) -> Option<StageKind> {
    Some(match &*ending(path) {
        "frag" | "fs" | "fsh" | "glslf" | "fragment" => StageKind::Fragment,
        "vert" | "vs" | "vsh" | "glslv" | "vertex" => StageKind::Vertex,
        "geom" | "gs" | "gsh" => StageKind::Geometry,
        "tesc" => StageKind::TessControl,
        "tese" => StageKind::TessEval,
        "comp" => StageKind::Compute,
        "glsl" => return named_stage(&path.with_extension("")),
        _ => return None,
    })
}

/// For a shader that no pass names.
pub fn stage_kind(source: &Source) -> StageKind {
    const SIGNS: [(&str, StageKind); 9] = [
        ("mainImage", StageKind::Fragment),
        ("gl_FragColor", StageKind::Fragment),
        ("gl_FragCoord", StageKind::Fragment),
        ("local_size_x", StageKind::Compute),
        ("gl_GlobalInvocationID", StageKind::Compute),
        ("EmitVertex", StageKind::Geometry),
        ("gl_TessCoord", StageKind::TessEval),
        ("gl_out", StageKind::TessControl),
        ("gl_Position", StageKind::Vertex),
    ];
    let by_content = || {
        let sign = SIGNS.iter().find(|(sign, _)| has_word(&source.text, sign));
        sign.map_or(StageKind::Fragment, |(_, kind)| *kind)
    };
    named_stage(&source.path).unwrap_or_else(by_content)
}

pub fn has_entry_point(text: &str) -> bool {
    ["main", "mainImage", "mainSound", "mainCubemap"].iter().any(|name| has_word(text, name))
}

/// Line comments do not count.
fn has_word(text: &str, wanted: &str) -> bool {
    let has_it = |line: &str| words(line.split("//").next().unwrap_or_default()).any(|word| word == wanted);
    text.contains(wanted) && text.lines().any(|line| line.contains(wanted) && has_it(line))
}
