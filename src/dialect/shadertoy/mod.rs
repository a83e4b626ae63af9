//! Shadertoy: its code as a stage or as a bare file, and its JSON.

pub mod bare;
pub mod json;
pub mod stage;

use serde_json::{Value, json};

use super::Translation;
use crate::glsl::{Stage, StageKind};

const ENTRIES: [&str; 3] = ["mainImage", "mainCubemap", "mainSound"];
/// Of the VS Code extension. Digits after a name are no part of it.
const DIRECTIVES: [&str; 6] =
    ["iChannel", "iUniform", "iKeyboard", "iVertex", "iFirstPersonControls", "StrictCompatibility"];
/// The extension has ten.
const CHANNELS: usize = 10;

/// It has one of Shadertoy's entry points and no `main`, or leaves Shadertoy's uniforms undeclared.
pub fn speaks(stage: &Stage) -> bool {
    let (mut has_entry, mut has_main, mut used, mut declared, mut before) = (false, false, false, false, "");
    for word in stage.words() {
        let is_uniform = matches!(word, "iResolution" | "iTime" | "iGlobalTime");
        has_entry |= ENTRIES.contains(&word);
        has_main |= (before, word) == ("void", "main");
        used |= is_uniform;
        declared |= is_uniform
            && (matches!(before, "float" | "vec2" | "vec3" | "define")
                || stage.declarations.iter().any(|known| known.name == word));
        before = word;
    }
    let directed = stage.directives().any(|(name, ..)| DIRECTIVES.contains(&name));
    stage.kind == StageKind::Fragment
        && (has_entry && !has_main || directed || used && !declared && !stage.names_its_version())
}

/// Three minutes, as on the site.
pub(super) fn add_sound(out: &mut Translation, pass: Value) {
    out.project["sound"] = "samples".into();
    out.set("target", "samples", json!({ "format": "rg16", "size": [2100, 3780] }));
    out.add_pass(super::media::with(pass, json!({ "target": "samples", "once": true })));
}

fn cube_target() -> Value {
    json!({ "kind": "cube", "size": 1024, "format": "rgba16f" })
}
