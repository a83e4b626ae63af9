//! GLSL Sandbox.

use super::tables::key;
use super::translation::own_shader;
use super::uniforms::all_uniforms;
use super::{Input, Translation};
use crate::glsl::{Stage, StageKind, port};
use crate::project::{Filter, TargetTable};

pub fn detect(stage: &Stage) -> bool {
    if stage.kind != StageKind::Fragment || !port::is_old(stage) {
        return false;
    }
    let uniforms = all_uniforms(stage);
    let names = || uniforms.iter().map(|uniform| uniform.name);
    let own = names().any(|name| matches!(name, "time" | "mouse" | "resolution" | "backbuffer" | "surfaceSize"));
    (own || reads_surface(stage)) && !names().any(|name| name.starts_with("u_"))
}

fn reads_surface(stage: &Stage) -> bool {
    stage.globals().iter().any(|global| global.name == "surfacePosition")
}

pub fn translate(stage: &Stage, input: &Input, out: &mut Translation) {
    let mut pass = input.own_pass();
    if reads_surface(stage) {
        pass.vertex = key(own_shader!(out, "sandbox.vert"));
    }
    let mut has_sampler = false;
    let mut looks_back = false;
    for uniform in all_uniforms(stage) {
        match (uniform.kind, uniform.name) {
            ("vec2", "surfaceSize") => out.set_uniform(uniform.spanned_name(), "aspect"),
            ("vec2", "mouse") => out.set_uniform(uniform.spanned_name(), "centered_mouse_uv"),
            // The site binds no sampler but `backbuffer`, so every one reads that.
            ("sampler2D", name) => {
                out.set_uniform(uniform.spanned_name(), "backbuffer");
                has_sampler = true;
                looks_back |= stage.uses_declared(name);
            }
            _ => {}
        }
    }
    if has_sampler {
        // An unused sampler still needs a target to name, so it gets a tiny one.
        let scale = if looks_back { None } else { key(0.001f32) };
        out.set_target("backbuffer", TargetTable { filter: key(Filter::Nearest), scale, ..TargetTable::default() });
    }
    if !looks_back {
        return out.add_pass(pass);
    }
    // The site clears what it draws into, so a discarded pixel does not keep its colour.
    if stage.mentions("discard") {
        pass.clear = key([0; 4]);
    }
    out.add_pass(pass.with_target("backbuffer"));
    out.show("backbuffer");
}
