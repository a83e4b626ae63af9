//! Tells dialects apart where their own signs overlap.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::uniforms::all_uniforms;
use super::{Input, regex, shadertoy};
use crate::glsl::{Stage, Version, port};

impl Input<'_> {
    /// As WebGL reads it, if it is old code that declares more under `GL_ES`.
    pub(super) fn webgl_stage(&mut self, stage: &Stage) -> Option<Stage> {
        if !hides_uniforms_from_desktop(stage) {
            return None;
        }
        self.stage(self.file, Version::WEBGL_1).ok()
    }

    /// Whether the code is complete without ISF's host, so that what looks like ISF's header is only a comment.
    pub(super) fn rules_out_isf(&mut self, header: &str) -> bool {
        static NAMED: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?:NAME|TARGET)"?\s*:\s*"(\w+)""#));
        if !["#version", "mainImage", "uniform"].iter().any(|word| self.file.text.contains(word)) {
            return false;
        }
        let Ok(stage) = self.stage(self.file, Version::DEFAULT) else { return false };
        if shadertoy::detect(&stage) && !stage.has_tokens(&["main", "("]) {
            return true;
        }
        let has_own_interface =
            !all_uniforms(&stage).is_empty() || stage.names_its_version() && stage.outputs().next().is_some();
        let inputs: Vec<_> = NAMED.captures_iter(header).map(|found| found[1].to_owned()).collect();
        has_own_interface
            && !stage.leaves_undeclared(|name| is_isf_name(name) || inputs.iter().any(|input| input == name))
    }
}

pub fn hides_uniforms_from_desktop(stage: &Stage) -> bool {
    !stage.names_its_version()
        && stage.tested_macros().any(|name| name == "GL_ES")
        && stage.skips("uniform")
        && port::is_old(stage)
}

/// Whether ISF's hosts declare this for a shader.
pub fn is_isf_name(name: &str) -> bool {
    matches!(name, "RENDERSIZE" | "TIME" | "TIMEDELTA" | "DATE" | "PASSINDEX" | "FRAMEINDEX")
        || ["IMG_", "isf_", "vv_"].iter().any(|start| name.starts_with(start))
}
