//! OpenGL counts primitives and instances from 0 in each call. A stage that reads those counts gets a uniform
//! added to them, so that they run on through a mesh that is drawn in several calls.

use crate::glsl::{Edits, Rewrite, Stage, StageKind};

/// A varying of ours: the number of the patch in the whole mesh.
const PATCH_ID: &str = "shaderpad_patchId";

impl Stage {
    /// An `int` uniform of ours: how many of the mesh's primitives come before the call.
    pub const FIRST_PRIMITIVE: &str = "shaderpad_firstPrimitive";
    /// Another: the instance at which the call begins.
    pub const FIRST_INSTANCE: &str = "shaderpad_firstInstance";

    /// `stages` are all of a program's. Instances are offset only if they may be `drawn_one_by_one`.
    pub fn offset_counters(stages: &mut [Self], drawn_one_by_one: bool) {
        let has_geometry = stages.iter().any(|stage| stage.kind == StageKind::Geometry);
        let is_tessellated = stages.iter().any(|stage| stage.kind == StageKind::TessEval);
        let fragment_counts = |stage: &Self| stage.kind == StageKind::Fragment && stage.mentions("gl_PrimitiveID");
        // Mesa 22 gives 0 to a fragment stage straight after tessellation, so the number goes there as a varying.
        let passes_patch_id = is_tessellated && !has_geometry && stages.iter().any(fragment_counts);
        for stage in stages {
            if passes_patch_id && stage.kind == StageKind::Fragment {
                *stage = stage.with_counter("gl_PrimitiveID", PATCH_ID, format!("flat in highp int {PATCH_ID};"));
                continue;
            }
            if passes_patch_id && stage.kind == StageKind::TessEval {
                *stage = stage.writing_patch_id();
            }
            let (counter, offset) = match stage.kind {
                StageKind::Vertex if drawn_one_by_one => ("gl_InstanceID", Self::FIRST_INSTANCE),
                StageKind::TessControl | StageKind::TessEval => ("gl_PrimitiveID", Self::FIRST_PRIMITIVE),
                StageKind::Geometry => ("gl_PrimitiveIDIn", Self::FIRST_PRIMITIVE),
                // After a geometry stage, it is whatever that stage wrote.
                StageKind::Fragment if !has_geometry => ("gl_PrimitiveID", Self::FIRST_PRIMITIVE),
                _ => continue,
            };
            if stage.mentions(counter) {
                let sum = format!("({counter} + {offset})");
                *stage = stage.with_counter(counter, &sum, format!("uniform highp int {offset};"));
            }
        }
    }

    /// An evaluation stage that also writes its `gl_PrimitiveID` to [`PATCH_ID`].
    fn writing_patch_id(&self) -> Self {
        let mut edits = Edits::default();
        edits.replace_uses(self.code(), "main", "shaderpad_evaluate");
        let footer = format!(
            "flat out highp int {PATCH_ID}; void main() {{ shaderpad_evaluate(); {PATCH_ID} = gl_PrimitiveID; }}"
        );
        self.rewritten(Rewrite { footer, ..Rewrite::of(self, edits) })
    }

    /// Reads `value` in place of `counter`. `header` declares what `value` needs.
    fn with_counter(&self, counter: &str, value: &str, header: String) -> Self {
        let mut edits = Edits::default();
        edits.replace_uses(self.code(), counter, value);
        let mut stage = self.rewritten(Rewrite { header, ..Rewrite::of(self, edits) });
        // For the expressions that users type in the debugger.
        stage.macros.define(&format!("{counter} {value}"));
        stage
    }
}
