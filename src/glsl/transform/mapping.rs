//! Rewrites a stage for drawing a part of the picture, or at another scale.

use crate::glsl::{Edits, Rewrite, Stage, StageKind};

/// A `vec4` uniform of ours: the scale and the offset that take a drawn pixel to the picture's own.
pub const TO_PICTURE: &str = "shaderpad_toPicture";
/// Another: the scale and the offset that take the whole picture's clip space to that of the part which is drawn.
pub const TO_PART: &str = "shaderpad_toPart";

const FRAG_COORD: &str = "gl_FragCoord";

impl Stage {
    /// The text for drawing a part of the picture, or at another scale. `last` says that it places the vertices.
    pub fn mapped_text(&self, last: bool) -> String {
        match self.kind {
            StageKind::Fragment if self.code().mentions(FRAG_COORD) => {
                self.rewritten_with_same_calls(self.mapping_pixels()).text
            }
            kind if last && kind != StageKind::Fragment => self.rewritten(self.moving_vertices()).text,
            _ => self.text.clone(),
        }
    }

    /// Counts `gl_FragCoord` in the picture's own pixels.
    fn mapping_pixels(&self) -> Rewrite {
        let mut edits = Edits::default();
        let mapped = format!("({FRAG_COORD} * vec4({TO_PICTURE}.xy, 1.0, 1.0) + vec4({TO_PICTURE}.zw, 0.0, 0.0))");
        edits.replace_uses(self.code(), FRAG_COORD, &mapped);
        Rewrite { header: self.vec4_uniform(TO_PICTURE), ..Rewrite::of(self, edits) }
    }

    /// Moves each vertex by [`TO_PART`].
    fn moving_vertices(&self) -> Rewrite {
        let mut rewrite = Rewrite { header: self.vec4_uniform(TO_PART), ..Rewrite::of(self, Edits::default()) };
        let shift = format!("gl_Position.xy = gl_Position.xy * {TO_PART}.xy + {TO_PART}.zw * gl_Position.w;");
        if self.kind == StageKind::Geometry {
            rewrite.edits.replace_uses(self.code(), "EmitVertex", "shaderpad_emit");
            rewrite.header += " void shaderpad_emit();";
            rewrite.footer =
                format!("void shaderpad_emit() {{ vec4 own = gl_Position; {shift} EmitVertex(); gl_Position = own; }}");
        } else {
            rewrite.edits.replace_uses(self.code(), "main", "shaderpad_own");
            rewrite.footer = format!("void main() {{ shaderpad_own(); {shift} }}");
        }
        rewrite
    }

    /// The declaration of one of ours. It may come before the stage has set a default precision.
    pub(in crate::glsl) fn vec4_uniform(&self, name: &str) -> String {
        format!("uniform {}vec4 {name};", if self.version.is_es() { "highp " } else { "" })
    }
}
