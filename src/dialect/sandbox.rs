//! GLSL Sandbox.

use serde_json::json;

use super::translation::own_shader;
use super::uniforms::all_uniforms;
use super::{Input, Translation};
use crate::glsl::{Stage, StageKind, port};

pub fn speaks(stage: &Stage) -> bool {
    if stage.kind != StageKind::Fragment || !port::is_old(stage) {
        return false;
    }
    let uniforms = all_uniforms(stage);
    let names = || uniforms.iter().map(|(_, name, _)| *name);
    let own = names().any(|name| matches!(name, "time" | "mouse" | "resolution" | "backbuffer" | "surfaceSize"));
    (own || reads_surface(stage)) && !names().any(|name| name.starts_with("u_"))
}

fn reads_surface(stage: &Stage) -> bool {
    stage.globals().iter().any(|global| global.name == "surfacePosition")
}

pub fn translate(stage: &Stage, input: &Input, out: &mut Translation) {
    let mut pass = json!({ "name": crate::files::stem(&input.file.path), "fragment": input.name() });
    if reads_surface(stage) {
        pass["vertex"] = own_shader!(out, "sandbox.vert").into();
    }
    let mut looks_back = false;
    for (kind, name, _) in all_uniforms(stage) {
        match (kind, name) {
            ("vec2", "surfaceSize") => out.set("uniforms", name, "aspect".into()),
            ("vec2", "mouse") => out.set("uniforms", name, "centered_mouse_uv".into()),
            // The site binds no sampler but `backbuffer`, so every one reads that.
            ("sampler2D", _) => {
                out.set("uniforms", name, "backbuffer".into());
                looks_back |= stage.uses_declared(name);
            }
            _ => {}
        }
    }
    if out.project["uniforms"].as_object().is_some_and(|uniforms| uniforms.values().any(|value| value == "backbuffer"))
    {
        out.set("target", "backbuffer", json!({ "filter": "nearest", "scale": (!looks_back).then_some(0.001) }));
    }
    pass["target"] = looks_back.then_some("backbuffer").into();
    // The site clears what it draws into, so a discarded pixel does not keep its colour.
    pass["clear"] = (looks_back && stage.mentions("discard")).then_some(json!([0, 0, 0, 0])).into();
    out.add_pass(pass);
    if looks_back {
        out.show("backbuffer");
    }
}
