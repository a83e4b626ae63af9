//! A draw's render state, as the WebGL calls that set it and those that put the defaults back.

use serde_json::{Value as Json, json};

use super::refusal;
use super::writer::{Writer, constant};
use crate::diagnostic::Diagnostic;
use crate::project::{Blend, Cull, Factor, Stencil, Storage};
use crate::render::Draw;

/// Each in the order of its enum.
const OPERATIONS: [&str; 5] = ["FUNC_ADD", "FUNC_SUBTRACT", "FUNC_REVERSE_SUBTRACT", "MIN", "MAX"];
const COMPARISONS: [&str; 8] = ["NEVER", "LESS", "EQUAL", "LEQUAL", "GREATER", "NOTEQUAL", "GEQUAL", "ALWAYS"];
const STENCIL_ACTIONS: [&str; 8] = ["KEEP", "ZERO", "REPLACE", "INCR", "DECR", "INCR_WRAP", "DECR_WRAP", "INVERT"];

#[derive(Default)]
pub struct StateCalls {
    pub before: Vec<Json>,
    pub after: Vec<Json>,
}

impl StateCalls {
    fn enable(&mut self, feature: &str) {
        self.before.push(json!(["enable", feature]));
        self.after.push(json!(["disable", feature]));
    }
}

impl Writer<'_> {
    pub fn state(&mut self, draw: &Draw) -> Result<StateCalls, Diagnostic> {
        let (state, pass, mut calls) = (&draw.state, &self.pipeline.passes[draw.pass], StateCalls::default());
        if state.blend != Blend::NONE {
            let Blend { color, alpha } = state.blend;
            if [color.dst, alpha.dst].contains(&Factor::SrcAlphaSaturate) {
                return Err(refusal(&pass.place, "`src_alpha_saturate` for the destination"));
            }
            let mut targets = pass.outputs.iter().filter_map(|&output| self.pipeline.graph_resources[output].target());
            if targets.any(|target| target.format.storage == Storage::F32) {
                self.extensions.insert("EXT_float_blend");
            }
            let [a, b, c, d] = [color.src, color.dst, alpha.src, alpha.dst].map(constant);
            calls.enable("BLEND");
            calls.before.push(json!(["blendFuncSeparate", a, b, c, d]));
            let [color, alpha] = [color.op, alpha.op].map(|operation| OPERATIONS[operation as usize]);
            calls.before.push(json!(["blendEquationSeparate", color, alpha]));
        }
        if state.depth {
            calls.enable("DEPTH_TEST");
            calls.before.push(json!(["depthFunc", COMPARISONS[state.depth_func as usize]]));
        }
        if !state.depth_write {
            calls.before.push(json!(["depthMask", false]));
            calls.after.push(json!(["depthMask", true]));
        }
        if state.depth_clamp {
            self.extensions.insert("EXT_depth_clamp");
            calls.enable("DEPTH_CLAMP_EXT");
        }
        if !state.color_write {
            calls.before.push(json!(["colorMask", false, false, false, false]));
            calls.after.push(json!(["colorMask", true, true, true, true]));
        }
        if state.cull != Cull::None {
            calls.enable("CULL_FACE");
            calls.before.push(json!(["cullFace", constant(state.cull)]));
        }
        if let Some([front, back]) = state.stencil {
            let shared = |stencil: Stencil| (stencil.reference, stencil.read_mask, stencil.write_mask);
            if shared(front) != shared(back) {
                return Err(refusal(&pass.place, "another stencil reference or mask for back faces"));
            }
            calls.enable("STENCIL_TEST");
            for (stencil, face) in [(front, "FRONT"), (back, "BACK")] {
                let [fail, depth_fail, pass] =
                    [stencil.fail, stencil.depth_fail, stencil.pass].map(|action| STENCIL_ACTIONS[action as usize]);
                let comparison = COMPARISONS[stencil.func as usize];
                calls.before.push(json!([
                    "stencilFuncSeparate",
                    face,
                    comparison,
                    stencil.reference,
                    stencil.read_mask
                ]));
                calls.before.push(json!(["stencilOpSeparate", face, fail, depth_fail, pass]));
            }
            calls.before.push(json!(["stencilMask", front.write_mask]));
            calls.after.push(json!(["stencilMask", u8::MAX]));
        }
        Ok(calls)
    }
}
