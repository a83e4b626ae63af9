//! Gives GLSL ES 32-bit numbers throughout, as desktop browsers do. Mesa takes `mediump` to mean 16 bits.

use crate::glsl::{Edits, Rewrite, Stage};

/// The types whose precision is lower than `highp` if nothing says otherwise.
const DEFAULTS: &str = "precision highp int; precision highp sampler2D; precision highp samplerCube;";

impl Stage {
    /// Desktop GLSL is left as it is, since precision means nothing there.
    pub fn at_full_precision(self) -> Self {
        if !self.version.is_es() {
            return self;
        }
        let mut edits = Edits::default();
        for lower in ["mediump", "lowp"] {
            edits.replace_uses(self.code(), lower, "highp");
        }
        self.rewritten(Rewrite { header: DEFAULTS.into(), ..Rewrite::of(&self, edits) })
    }
}
