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
const UNIFORMS: [&str; 3] = ["iResolution", "iTime", "iGlobalTime"];
/// The extension has ten.
const CHANNELS: usize = 10;

/// It has one of Shadertoy's entry points and no `main`, or leaves Shadertoy's uniforms undeclared.
pub fn speaks(stage: &Stage) -> bool {
    let follows = |before: &[&str], names: &[&str]| {
        stage
            .words()
            .zip(stage.words().skip(1))
            .any(|(first, second)| names.contains(&second) && before.contains(&first))
    };
    let mentions = |names: &[&str]| names.iter().any(|name| stage.mentions(name));
    let declares = || {
        stage.declarations.iter().any(|known| UNIFORMS.contains(&&*known.name))
            || follows(&["float", "vec2", "vec3", "define"], &UNIFORMS)
    };
    stage.kind == StageKind::Fragment
        && (mentions(&ENTRIES) && !follows(&["void"], &["main"])
            || stage.directives().any(|(name, ..)| DIRECTIVES.contains(&name))
            || !stage.names_its_version() && mentions(&UNIFORMS) && !declares())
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
