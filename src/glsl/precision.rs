//! Gives GLSL ES 32-bit numbers throughout, as desktop browsers do. Mesa takes `mediump` to mean 16 bits.

use super::flat::added_lines;
use super::rewrite;
use super::stage::Stage;
use super::tokens::tokens;

/// The types whose precision is lower than `highp` if nothing says otherwise.
const DEFAULTS: &str = "precision highp int; precision highp sampler2D; precision highp samplerCube;";

impl Stage {
    /// Desktop GLSL is left as it is, since precision means nothing there.
    pub fn at_full_precision(mut self) -> Self {
        if !self.version.is_es() {
            return self;
        }
        for here in self.lines.iter_mut().filter(|here| here.active) {
            let text = &mut here.line.text;
            let lower = tokens(text).filter(|(_, token)| matches!(*token, "mediump" | "lowp"));
            let places: Vec<_> = lower.map(|(at, token)| at..at + token.len()).collect();
            for place in places.into_iter().rev() {
                text.replace_range(place, "highp");
                here.rewritten = true;
            }
        }
        // They must follow every `#extension`.
        if let Some(first) = self.lines.iter().position(|here| here.active && here.line.directive().is_none()) {
            let defaults = added_lines(DEFAULTS, &self);
            self.lines.splice(first..first, defaults);
        }
        self.text = rewrite::plain(self.version, &self.lines);
        self
    }
}
