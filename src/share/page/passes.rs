//! A page's passes: what each draws into, and what is done before it.

use glam::Vec4;
use serde_json::{Value as Json, json};

use super::schedule::{self, Dependencies};
use super::writer::Writer;
use crate::diagnostic::Diagnostic;
use crate::graph::{Pass, SCREEN};
use crate::project::{Blend, Factor, Format};
use crate::render::Pipeline;

/// Whether passes can draw straight into the canvas, which has no alpha, depth or samples.
pub fn draws_into_canvas(pipeline: &Pipeline) -> bool {
    let reads_alpha = |Blend { color, .. }: Blend| {
        let factors = [Factor::DstAlpha, Factor::OneMinusDstAlpha, Factor::SrcAlphaSaturate];
        factors.contains(&color.src) || factors.contains(&color.dst)
    };
    let is_plain = |pass: &Pass| {
        pass.outputs.len() == 1 && !pipeline.draws[pass.draws.clone()].iter().any(|draw| reads_alpha(draw.state.blend))
    };
    pipeline.graph_resources[SCREEN].target().is_some_and(|screen| screen.samples == 1)
        && pipeline.passes.iter().filter(|pass| pass.is_on_screen()).all(is_plain)
}

/// The call that fills the output of this index.
pub fn clear_call(index: usize, format: Format, color: Vec4) -> Json {
    let color = color.to_array();
    match format {
        _ if format.is_depth() => json!(["clearBufferfi", "DEPTH_STENCIL", 0, 1, 0]),
        _ if format.is_signed() => json!(["clearBufferiv", "COLOR", index, color.map(|channel| channel as i32)]),
        _ if format.is_integer() => json!(["clearBufferuiv", "COLOR", index, color.map(|channel| channel as u32)]),
        _ => json!(["clearBufferfv", "COLOR", index, color]),
    }
}

impl Writer<'_> {
    pub fn passes(&mut self) -> Result<Vec<Json>, Diagnostic> {
        let pipeline = self.pipeline;
        let plans = schedule::dependencies(pipeline, self.built.tracks).into_iter().zip(schedule::resets(pipeline));
        let is_direct = draws_into_canvas(pipeline);
        let mut passes = Vec::new();
        for (pass, (dependencies, resets)) in pipeline.passes.iter().zip(plans) {
            let written = self.pass(pass, dependencies, resets, is_direct && pass.is_on_screen())?;
            // The screen is cleared in each frame, so what is drawn on it only once is never seen.
            if !(pass.once && pass.is_on_screen()) {
                passes.push(written);
            }
        }
        Ok(passes)
    }

    fn pass(
        &mut self,
        pass: &Pass,
        dependencies: Dependencies,
        mut resets: Vec<usize>,
        is_direct: bool,
    ) -> Result<Json, Diagnostic> {
        let pipeline = self.pipeline;
        let draws = pipeline.draws[pass.draws.clone()].iter().map(|draw| self.draw(draw));
        let draws = draws.collect::<Result<Vec<_>, _>>()?;
        let layers = pass.layers.ok_or_else(|| super::refusal(&pass.place, "`gl_Layer`"))?;
        let mut clears = Vec::new();
        if let Some(color) = pass.clear {
            let mut index = 0;
            for target in pass.outputs.iter().filter_map(|&resource| pipeline.graph_resources[resource].target()) {
                clears.push(clear_call(index, target.format, color));
                index += usize::from(!target.format.is_depth());
            }
        }
        let mut written = json!({ "repeat": pass.repeat, "layers": layers, "clears": clears, "draws": draws });
        if is_direct && resets.contains(&SCREEN) {
            resets.retain(|&resource| resource != SCREEN);
            written["prelude"] = json!([clear_call(0, Format::RGBA8, Vec4::W)]);
        }
        if !is_direct || pass.uses.len() > 1 {
            self.modules.insert("targets");
        }
        if !is_direct || !resets.is_empty() {
            let ping_pongs = pass.uses.iter().filter(|used| used.ping_pongs());
            let is_sampled = |resource: usize| {
                pipeline.passes.iter().flat_map(|pass| &pass.uses).any(|used| used.resource == resource && used.sampled)
            };
            let is_only_heard =
                |&resource: &usize| pipeline.graph_resources[resource].is_sound && !is_sampled(resource);
            written["offscreen"] = json!({
                "outputs": if is_direct { &[][..] } else { &pass.outputs[..] },
                "resets": resets,
                "pingPongs": ping_pongs.map(|used| json!({ "target": used.resource, "isCovered": used.covered })).collect::<Json>(),
                "once": pass.once,
                "controls": dependencies,
                "isOnScreen": pass.is_on_screen(),
                "isSound": pass.outputs.iter().all(is_only_heard),
                "writesState": pipeline.state_written_by(pass).next().is_some(),
            });
        }
        Ok(written)
    }
}
