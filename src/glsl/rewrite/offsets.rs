//! OpenGL counts primitives and instances from 0 in each call. A stage that reads those counts gets a uniform
//! added to them, so that they run on through a mesh that is drawn in several calls.

use crate::glsl::{Edits, Rewrite, Stage, StageKind};

impl Stage {
    /// An `int` uniform of ours: how many of the mesh's primitives come before the call.
    pub const FIRST_PRIMITIVE: &str = "shaderpad_firstPrimitive";
    /// Another: the instance at which the call begins.
    pub const FIRST_INSTANCE: &str = "shaderpad_firstInstance";

    /// `stages` are all of a program's. Instances are offset only if they may be `drawn_one_by_one`.
    pub fn offset_counters(stages: &mut [Self], drawn_one_by_one: bool) {
        let has_geometry = stages.iter().any(|stage| stage.kind == StageKind::Geometry);
        for stage in stages {
            let (counter, offset) = match stage.kind {
                StageKind::Vertex if drawn_one_by_one => ("gl_InstanceID", Self::FIRST_INSTANCE),
                StageKind::TessControl | StageKind::TessEval => ("gl_PrimitiveID", Self::FIRST_PRIMITIVE),
                StageKind::Geometry => ("gl_PrimitiveIDIn", Self::FIRST_PRIMITIVE),
                // After a geometry stage, it is whatever that stage wrote.
                StageKind::Fragment if !has_geometry => ("gl_PrimitiveID", Self::FIRST_PRIMITIVE),
                _ => continue,
            };
            if stage.mentions(counter) {
                *stage = stage.with_offset(counter, offset);
            }
        }
    }

    fn with_offset(&self, counter: &str, offset: &str) -> Self {
        let (sum, mut edits) = (format!("({counter} + {offset})"), Edits::default());
        edits.replace_uses(self.code(), counter, &sum);
        let header = format!("uniform highp int {offset};");
        let mut stage = self.rewritten(Rewrite { header, ..Rewrite::of(self, edits) });
        // For the expressions that users type in the debugger.
        stage.macros.define(&format!("{counter} {sum}"));
        stage
    }
}
