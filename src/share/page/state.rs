//! A draw's render state, as the WebGL calls that set it and those that put the defaults back.

use serde_json::{Value as Json, json};

use super::refusal;
use super::writer::{Writer, constant};
use crate::diagnostic::Diagnostic;
use crate::project::{Blend, Comparison, Cull, Factor, Operation, Stencil, StencilAction, Storage};
use crate::render::Draw;

fn operation_name(operation: Operation) -> &'static str {
    match operation {
        Operation::Add => "FUNC_ADD",
        Operation::Subtract => "FUNC_SUBTRACT",
        Operation::ReverseSubtract => "FUNC_REVERSE_SUBTRACT",
        Operation::Min => "MIN",
        Operation::Max => "MAX",
    }
}

fn comparison_name(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Never => "NEVER",
        Comparison::Less => "LESS",
        Comparison::Equal => "EQUAL",
        Comparison::LessEqual => "LEQUAL",
        Comparison::Greater => "GREATER",
        Comparison::NotEqual => "NOTEQUAL",
        Comparison::GreaterEqual => "GEQUAL",
        Comparison::Always => "ALWAYS",
    }
}

fn action_name(action: StencilAction) -> &'static str {
    match action {
        StencilAction::Keep => "KEEP",
        StencilAction::Zero => "ZERO",
        StencilAction::Replace => "REPLACE",
        StencilAction::Increment => "INCR",
        StencilAction::Decrement => "DECR",
        StencilAction::IncrementWrap => "INCR_WRAP",
        StencilAction::DecrementWrap => "DECR_WRAP",
        StencilAction::Invert => "INVERT",
    }
}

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
            let [color, alpha] = [color.op, alpha.op].map(operation_name);
            calls.before.push(json!(["blendEquationSeparate", color, alpha]));
        }
        if state.depth {
            calls.enable("DEPTH_TEST");
            calls.before.push(json!(["depthFunc", comparison_name(state.depth_func)]));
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
                let [fail, depth_fail, pass] = [stencil.fail, stencil.depth_fail, stencil.pass].map(action_name);
                let comparison = comparison_name(stencil.func);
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
