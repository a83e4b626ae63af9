//! A draw's program with one stage rewritten for the debugger, and fed as the draw is.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use glam::UVec3;

use super::pass::CapturedPass;
use crate::diagnostic::Diagnostic;
use crate::gl::{self, Buffer, Shader};
use crate::glsl::instrument::{BLOCK, Focus, Goal, Instrumented, Recorder, instrument};
use crate::glsl::{Stage, StageKind};
use crate::graph::Pass;
use crate::render::bindings::Attributes;
use crate::render::pipeline::Draw;
use crate::render::program::root;

/// About as many statements as llvmpipe compiles in half a minute.
const MOST_SOFTWARE_STATEMENTS: u64 = 3000;

const VERTEX_RECORDS: &str = include_str!("vertex_records.frag");

pub struct InstrumentedProgram {
    pub code: Arc<Instrumented>,
    shader: Arc<Shader>,
    /// With no storage buffers, a vertex gives its records through a point that is drawn for it.
    pub draws_points: bool,
    /// With its first draw, which is when a software driver does most of the work.
    pub compile_time: OnceLock<Duration>,
}

impl InstrumentedProgram {
    pub fn compile(
        gl: &gl::Context,
        pass: &Pass,
        draw: &Draw,
        kind: StageKind,
        goal: &Goal,
        recorder: Recorder,
    ) -> Result<Self, Diagnostic> {
        let stage = draw.stages.iter().find(|stage| stage.kind == kind).ok_or_else(|| {
            let advice = if kind == StageKind::Compute { "choose a pixel or a vertex" } else { "choose an invocation" };
            pass.place.error(format!("the pass `{}` has no {} stage; {advice}", pass.name, kind.name()))
        })?;
        let fault = |cause: &str| stage.start().error(cause);
        if stage.is_translated {
            return Err(fault("the debugger follows GLSL for OpenGL only"));
        }
        let code = instrument(stage, goal, recorder, gl.is_software().then_some(MOST_SOFTWARE_STATEMENTS))?;
        let text = |other: &Stage| match other.text.split_once('\n') {
            _ if other.kind == kind => code.text.clone(),
            // OpenGL ES links only stages of one version.
            Some((_, rest)) if code.version.is_es() => format!("{}\n{rest}", code.version),
            _ => other.text.clone(),
        };
        let draws_points = kind == StageKind::Vertex && recorder == Recorder::Outputs;
        let texts = if draws_points {
            vec![(kind, code.text.clone()), (StageKind::Fragment, format!("{}\n{VERTEX_RECORDS}", code.version))]
        } else {
            draw.stages.iter().map(|stage| (stage.kind, text(stage))).collect()
        };
        let compiled = draw.program.compile_instrumented(gl, &texts, kind)?;
        let said = first_error(&compiled);
        let shader = compiled.shader.ok_or_else(|| match goal {
            Goal::Probe(probe) => fault(&format!("the driver refuses the probe `{}`: {said}", probe.expression)),
            Goal::Focus(focus) if matches!(**focus, Focus::Expression { .. }) => {
                fault(&format!("the driver refuses the expression: {said}"))
            }
            _ => fault(&format!(
                "the debugger cannot follow this shader, as the driver refuses its rewritten form: {said}"
            )),
        })?;
        Ok(Self { code: Arc::new(code), shader, draws_points, compile_time: OnceLock::new() })
    }

    /// The attributes must outlive the calls. They are connected anew, as this program may read what the draw does not.
    pub fn bind(
        &self,
        gl: &gl::Context,
        draw: &Draw,
        captured: CapturedPass,
        records: Option<&Buffer>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Attributes, Diagnostic> {
        let (attributes, unfed) = bind_variant(gl, &self.shader, draw, captured, records)?;
        let unfed = unfed.into_iter().map(|name| {
            (name, format!("the project gives `{name}` no texture or buffer that fits, so it has no value"))
        });
        let over = &self.code.stepped_over;
        let names = self.code.stepped_over.join("`, `");
        let text = format!(
            "this driver cannot compile a trace of so many calls in time, so it steps over `{names}`; a probe still works there"
        );
        for (name, text) in unfed.chain(over.first().map(|first| (first.as_str(), text))) {
            let place =
                draw.stages.iter().find_map(|stage| stage.find(name)).unwrap_or_else(|| captured.pass.place.clone());
            let note = place.warning(text);
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        Ok(attributes)
    }

    /// See `glsl/transform/instrument/record.glsl`. It must be bound.
    pub fn choose(&self, id: UVec3, mode: u32, wanted: [u32; 3]) {
        for (index, uniform) in self.shader.uniforms.iter().enumerate() {
            match &*uniform.name {
                "shaderpad_chosen" => self.shader.set(index, &id.extend(mode).as_dvec4().to_array()),
                "shaderpad_wanted" => self.shader.set(index, &wanted.map(f64::from)),
                _ => {}
            }
        }
    }
}

/// Binds a rewritten form of a draw's shader, and feeds it as the draw is fed. Returns its attributes, which must
/// outlive the calls, and the names that the draw has no value for.
pub fn bind_variant<'a>(
    gl: &gl::Context,
    shader: &'a Shader,
    draw: &Draw,
    captured: CapturedPass,
    records: Option<&Buffer>,
) -> Result<(Attributes, Vec<&'a str>), Diagnostic> {
    let first = &draw.stages[0];
    let pipeline = &captured.context.request.pipeline;
    let inputs = if first.kind == StageKind::Vertex { &shader.inputs[..] } else { &[] };
    let mesh = (&*draw.gpu, draw.locations.as_deref());
    let attributes =
        Attributes::connect(gl, mesh, "the mesh", first, inputs, |cause| captured.pass.place.error(cause))?;
    attributes.bind();
    if let Some(vertices) = draw.patch {
        gl.set_patch(vertices);
    }
    shader.bind();
    let exact = draw.program.uniforms().iter().map(|uniform| &uniform.name).zip(&draw.feeds);
    let feeds: HashMap<_, _> = exact.chain(draw.inactive.iter().map(|(name, feed)| (name, feed))).collect();
    let value = captured.context.values(draw, captured.context.transforms(draw, None, captured.run), captured.run);
    let mut unfed = Vec::new();
    for (index, uniform) in shader.uniforms.iter().enumerate() {
        match feeds.get(&uniform.name) {
            Some(feed) => shader.set(index, &value(feed, uniform)),
            None if uniform.opaque.is_some() => unfed.push(root(&uniform.name)),
            // It keeps the value that its declaration gives.
            None => {}
        }
    }
    for (index, block) in shader.blocks.iter().enumerate() {
        let buffer = if block.name == BLOCK { records } else { pipeline.block_buffer(draw, &block.name) };
        if buffer.is_none() && block.storage {
            unfed.push(block.name.as_str());
            shader.feed_block(index, records);
        } else {
            shader.feed_block(index, buffer);
        }
    }
    Ok((attributes, unfed))
}

/// The first error in the driver's logs.
pub fn first_error(compiled: &gl::Compiled) -> String {
    let mut logs = compiled.stage_logs.iter().chain(&compiled.link_log).flat_map(|log| log.text.lines());
    logs.find_map(|line| Some(line[line.to_lowercase().find("error")?..].to_owned())).unwrap_or_default()
}
