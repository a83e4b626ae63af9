//! Checks that a project's passes are Shadertoy's: up to four that each fill a buffer, and then one for the screen.

use glam::Vec4;

use super::refusal;
use crate::diagnostic::Diagnostic;
use crate::glsl::{Stage, StageKind};
use crate::graph::{GraphResource, Pass};
use crate::mesh::MeshClass;
use crate::project::{Blend, Dimension, Extent, State, Storage, Target};
use crate::render::{Draw, is_default_stage};
use crate::share::BuiltProject;

const MOST_BUFFERS: usize = 4;

pub struct ToyPass<'a> {
    pub pass: &'a Pass,
    pub draw: &'a Draw,
    pub fragment: &'a Stage,
    /// The graph resource that it fills.
    pub output: usize,
    target: &'a Target,
    /// What a pixel holds before it is drawn. `None` if that is the last frame's colour.
    pub background: Option<Vec4>,
}

/// The last is the screen's.
pub fn of<'a>(built: &'a BuiltProject) -> Result<Vec<ToyPass<'a>>, Diagnostic> {
    let pipeline = built.pipeline;
    let mut passes = Vec::<ToyPass>::new();
    for pass in &pipeline.passes {
        let refuse = |what: &str| refusal(&pass.place, format!("the pass `{}`: {what}", pass.name));
        let draws = &pipeline.draws[pass.draws.clone()];
        let (draw, fragment) = full_screen_draw(draws).map_err(refuse)?;
        let &[output] = &pass.outputs[..] else { return Err(refuse("it draws into several targets, or tests depth")) };
        let resource = &pipeline.graph_resources[output];
        let target =
            plain_target(resource).map_err(|what| refusal(&resource.place, format!("{}: {what}", resource.id)))?;
        let background = pass.clear.or((!resource.is_state).then_some(Vec4::ZERO));
        let blend = draw.state.blend;
        if pass.once || pass.repeat > 1 {
            return Err(refuse("each of its passes runs once in every frame"));
        } else if passes.iter().any(|earlier| earlier.output == output) {
            return Err(refuse(&format!("another pass draws into {} too", resource.id)));
        } else if passes.last().is_some_and(|earlier| earlier.pass.is_on_screen()) {
            return Err(refuse("it comes after the screen's pass"));
        } else if passes.len() == MOST_BUFFERS && !pass.is_on_screen() {
            return Err(refuse("it has only four buffers"));
        } else if blend != Blend::NONE && (blend != Blend::ALPHA || background.is_none()) {
            return Err(refuse("it blends"));
        } else if (State { blend: Blend::NONE, ..draw.state }) != State::PLAIN {
            return Err(refuse("it changes the render state"));
        } else if target.transient && pass.uses.iter().any(|used| used.ping_pongs()) {
            return Err(refuse("it reads a target that each frame starts afresh"));
        }
        passes.push(ToyPass { pass, draw, fragment, output, target, background });
    }
    if !passes.last().is_some_and(|last| last.pass.is_on_screen()) {
        return Err(refusal(&built.project.origin.start(), "a project that draws nothing on the screen"));
    }
    Ok(passes)
}

fn full_screen_draw(draws: &[Draw]) -> Result<(&Draw, &Stage), &'static str> {
    let [draw] = draws else { return Err("it does not draw one full-screen shader") };
    match &draw.stages[..] {
        [compute] if compute.kind == StageKind::Compute => Err("it is a compute pass"),
        [vertex, fragment] if is_default_stage(vertex) || vertex.sources.iter().all(|source| source.is_added()) => {
            if draw.gpu.mesh.kind == MeshClass::FullScreen {
                Ok((draw, fragment))
            } else {
                Err("it draws a mesh")
            }
        }
        _ => Err("it has a stage of its own before the fragment shader"),
    }
}

fn plain_target(resource: &GraphResource) -> Result<&Target, String> {
    let target = resource.target().ok_or("it is a buffer")?;
    if resource.is_sound {
        Err("it holds sound, and only pictures are written".into())
    } else if target.dimension != Dimension::Flat {
        Err(format!("it is {}", target.dimension.noun()))
    } else if target.extent != Extent::Scaled(1.0) {
        Err("its size is not the picture's".into())
    } else if !matches!(target.format.storage, Storage::Unorm8 | Storage::Unorm16 | Storage::F16 | Storage::F32) {
        Err(format!("its format is `{}`", target.format))
    } else {
        Ok(target)
    }
}

impl ToyPass<'_> {
    /// Statements that do to `color` what blending and the target's format would. Shadertoy's buffers hold floats.
    pub fn storing(&self, color: &str) -> String {
        let (format, mut code) = (self.target.format, String::new());
        let is_blended = self.draw.state.blend == Blend::ALPHA;
        let steps = match format.storage {
            Storage::Unorm8 => Some(255.0),
            Storage::Unorm16 => Some(65535.0),
            _ => None,
        };
        if steps.is_some() && (is_blended || !self.pass.is_on_screen()) {
            code += &format!("{color} = clamp({color}, 0.0, 1.0);");
        }
        if is_blended {
            code += &format!("{color} = mix({}, vec4({color}.rgb, 1.0), {color}.a);", self.background_code());
        }
        if let Some(steps) = steps
            && !self.pass.is_on_screen()
        {
            code += &format!("{color} = round({color} * {steps:?}) / {steps:?};");
        }
        match format.channels {
            1 => code + &format!("{color}.gba = vec3(0.0, 0.0, 1.0);"),
            2 => code + &format!("{color}.ba = vec2(0.0, 1.0);"),
            _ => code,
        }
    }

    pub fn background_code(&self) -> String {
        let [red, green, blue, alpha] = self.background.unwrap_or_default().to_array();
        format!("vec4({red:?}, {green:?}, {blue:?}, {alpha:?})")
    }
}
