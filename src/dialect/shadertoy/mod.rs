//! Shadertoy: its code as a stage or as a bare file, and its JSON.

pub mod bare;
mod ghostty;
pub mod json;
mod keyboard;
pub mod stage;

use super::Translation;
use super::tables::key;
use crate::glsl::port::Port;
use crate::glsl::{Edits, Rewrite, Stage, StageKind};
use crate::project::{Dimension, PassTable, TargetTable};

const ENTRIES: [&str; 3] = ["mainImage", "mainCubemap", "mainSound"];
/// Of the VS Code extension. Digits after a name are no part of it.
const DIRECTIVES: [&str; 6] =
    ["iChannel", "iUniform", "iKeyboard", "iVertex", "iFirstPersonControls", "StrictCompatibility"];
/// The macros that the site, the VS Code extension and Ghostty define.
pub const MACROS: [&str; 7] = [
    "HW_PERFORMANCE 1",
    "SHADER_TOY 1",
    "CURSORSTYLE_BLOCK 0",
    "CURSORSTYLE_BLOCK_HOLLOW 1",
    "CURSORSTYLE_BAR 2",
    "CURSORSTYLE_UNDERLINE 3",
    "CURSORSTYLE_LOCK 4",
];
/// The texture of a channel that has no input.
const NOTHING: &str = "nothing";
/// The site has four, and the VS Code extension has ten.
const CHANNELS: usize = 10;

/// It has one of Shadertoy's entry points and no `main`, or leaves Shadertoy's uniforms undeclared.
pub fn detect(stage: &Stage) -> bool {
    let is_hosts = |name: &str| {
        let is_channel = name.strip_prefix("iChannel").is_some_and(|digit| digit.len() == 1);
        (is_channel || name.starts_with('i') && stage::globals().any(|(known, _)| known == name))
            && !stage.globals().iter().any(|global| global.name == name)
    };
    stage.kind == StageKind::Fragment
        && (ENTRIES.iter().any(|entry| stage.mentions(entry)) && !stage.has_tokens(&["main", "("])
            || stage.directives().iter().any(|directive| DIRECTIVES.contains(&&*directive.name))
            || !stage.names_its_version() && stage.leaves_undeclared(is_hosts))
}

/// The site's `iCh0` is a struct with a sampler in it, so each of its members becomes a name of its own.
fn port(stage: &Stage) -> Port {
    let code = stage.code();
    let mut edits = Edits::default();
    for (token, name) in code.names().filter(|(token, _)| code.text(token + 1) == ".") {
        let Some(digit @ ("0" | "1" | "2" | "3")) = name.strip_prefix("iCh") else { continue };
        let replacement = match code.text(token + 2) {
            "sampler" => format!("iChannel{digit}"),
            "size" => format!("iChannelResolution[{digit}]"),
            "time" => format!("iChannelTime[{digit}]"),
            "loaded" => format!("shaderpad_loaded[{digit}]"),
            _ => continue,
        };
        edits.replace(token, &replacement);
        edits.remove(token + 1..token + 3);
    }
    Port::new(&stage.rewritten(Rewrite::of(stage, edits)))
}

/// Adds a pass that draws three minutes of sound, as on the site.
pub(super) fn add_sound(out: &mut Translation, pass: PassTable) {
    out.project.sound = key("samples");
    out.set_target("samples", TargetTable { size: key([2100, 3780]), ..TargetTable::of_format("rg16") });
    out.add_pass(PassTable { once: key(true), ..pass.with_target("samples") });
}

fn cube_target() -> TargetTable {
    TargetTable { kind: Some(Dimension::Cube), size: key([1024]), ..TargetTable::of_format("rgba16f") }
}
