//! OpenGL counts primitives and instances from 0 in each call. A stage that reads those counts gets a uniform
//! added to them, so that they run on through a mesh that is drawn in several calls.

use crate::diagnostic::Diagnostic;
use crate::glsl::flat::{Edits, Flat, added_lines};
use crate::glsl::{Stage, StageKind};

impl Stage {
    /// An `int` uniform of ours: how many of the mesh's primitives come before the call.
    pub const FIRST_PRIMITIVE: &str = "shaderpad_firstPrimitive";
    /// Another: the instance at which the call begins.
    pub const FIRST_INSTANCE: &str = "shaderpad_firstInstance";

    /// `stages` are all of a program's. Instances are offset only if they may be `drawn_one_by_one`.
    pub fn offset_counters(stages: &mut [Self], drawn_one_by_one: bool) -> Result<(), Diagnostic> {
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
                *stage = stage.with_offset(counter, offset)?;
            }
        }
        Ok(())
    }

    fn with_offset(&self, counter: &str, offset: &str) -> Result<Self, Diagnostic> {
        let ((flat, _), mut edits) = (Flat::of(self, "")?, Edits::default());
        let sum = format!("({counter} + {offset})");
        // After a type, it is being declared again.
        for token in
            (1..flat.tokens.len()).filter(|&token| flat.text(token) == counter && flat.text(token - 1) != "int")
        {
            edits.replace(token, &sum);
        }
        let mut stage = super::edited(self, &flat, &edits, self.version, [&format!("uniform highp int {offset};"), ""]);
        // For the expressions that users type in the debugger.
        stage.definitions.extend(added_lines(&format!("#define {counter} {sum}"), self));
        Ok(stage)
    }
}
