//! Rewrites vertex and fragment stages as GLSL ES 3.00, which is what WebGL 2 takes.

mod expressions;
mod globals;
mod interface;
mod limits;

use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::as_written;
use crate::glsl::problem::Problem;
use crate::glsl::transform::{Compiler, lower};
use crate::glsl::{Edits, Rewrite, Stage, StageKind, TokenStream, Version};

pub use interface::webgl_name;

/// GLSL ES gives a float in a fragment stage and most samplers no precision, and the rest a low one.
const PRECISE_TYPES: &str = "float int sampler2D samplerCube sampler3D sampler2DArray sampler2DShadow samplerCubeShadow \
    sampler2DArrayShadow isampler2D isampler3D isamplerCube isampler2DArray usampler2D usampler3D usamplerCube \
    usampler2DArray";
/// GLSL ES 3.00 has most of its functions, so they are not replaced by our own.
const PACKING: &str = "GL_ARB_shading_language_packing";
/// It has all that any stage may use.
const NEWEST: u32 = 460;

/// The error for what WebGL 2 lacks at this token.
fn lack(code: &TokenStream, token: usize, what: &str) -> Diagnostic {
    Problem::error(token..token + 1, format!("WebGL 2 cannot run this: it lacks {what}")).diagnostic(code)
}

/// A pass's stages, in order, as a browser compiles them. `output_location` tells where a fragment output goes.
pub fn webgl_program(
    stages: &[Stage],
    output_location: &dyn Fn(&str) -> Option<usize>,
) -> Result<Vec<Stage>, Diagnostic> {
    let stages: Vec<_> = stages.iter().map(|stage| stage.without_unused(|_| false)).collect();
    let finish = |stage: Stage| {
        let is_used = |name: &&str| matches!(*name, "float" | "int") || stage.has_tokens(&[name]);
        let header = PRECISE_TYPES.split(' ').filter(is_used).map(|name| format!("precision highp {name};")).collect();
        let mut edits = Edits::default();
        // The desktop's default. In WebGL a point has no size until it is given one.
        if stage.kind == StageKind::Vertex
            && let Some(body) = globals::main_body(&stage)
        {
            edits.after(body.tokens.start, "gl_PointSize = 1.0;");
        }
        stage.rewritten(Rewrite { header, ..Rewrite::of(&stage, edits) })
    };
    Ok(to_es(&stages, output_location)?.into_iter().map(finish).collect())
}

/// The same with no precisions, for a host that gives its own. What WebGL 2 lacks is an error at its place.
pub fn to_es(stages: &[Stage], output_location: &dyn Fn(&str) -> Option<usize>) -> Result<Vec<Stage>, Diagnostic> {
    if let Some(stage) = stages.iter().find(|stage| !matches!(stage.kind, StageKind::Vertex | StageKind::Fragment)) {
        return Err(stage.start().error(format!("WebGL 2 has no {} shaders", stage.kind.name())));
    }
    let mut stages: Vec<_> = stages.iter().map(as_newest).collect();
    let compiler = Compiler { newest: 330, accepts: &|_| false, has_extension: &|name| name == PACKING };
    lower(&mut stages, compiler).map_err(|error| {
        let feature = error.message.split(" needs ").next().unwrap_or_default();
        Diagnostic { message: format!("WebGL 2 cannot run this: it lacks {feature}"), ..error }
    })?;
    let shared = interface::shared_locations(&stages);
    stages.iter().map(|stage| rewrite(stage, &shared, output_location)).collect()
}

/// With every feature allowed, so that all of it is lowered and every type is known.
fn as_newest(stage: &Stage) -> Stage {
    let mut edits = Edits::default();
    stage.printing_calls().into_iter().for_each(|call| edits.remove(call));
    let header = format!("#extension {PACKING} : enable");
    stage.rewritten(Rewrite {
        version: Version::core(NEWEST),
        directives: Vec::new(),
        header,
        footer: String::new(),
        edits,
    })
}

fn rewrite(
    stage: &Stage,
    shared: &[i64],
    output_location: &dyn Fn(&str) -> Option<usize>,
) -> Result<Stage, Diagnostic> {
    let stage = as_newest(stage);
    let stage = stage.rewritten(Rewrite::of(&stage, expressions::conversions(&stage)));
    let stage = stage.rewritten(Rewrite::of(&stage, interface::edit(&stage, shared, output_location)?));
    // The steps after this one look only into functions.
    let stage = stage.rewritten(globals::initialise_in_main(&stage));
    let stage = stage.rewritten(Rewrite::of(&stage, expressions::replacements(&stage)?));
    let stage = stage.rewritten(Rewrite {
        version: Version::WEBGL_2,
        directives: Vec::new(),
        ..Rewrite::of(&stage, expressions::without_1d_samplers(&stage))
    });
    if let Some(problem) = stage.checked().problems.iter().chain(&stage.unit().errors).find(|own| own.is_error()) {
        let error = problem.diagnostic(stage.code());
        // The advice to ask for a later version is of no use in a browser.
        let cause = match error.message.split_once(" needs `#version") {
            Some((feature, _)) => format!("it lacks {feature}"),
            None => error.message.clone(),
        };
        let message = format!("WebGL 2 cannot run this: {}", as_written(&cause));
        return Err(Diagnostic { message, notes: Vec::new(), ..error });
    }
    limits::check(&stage)?;
    Ok(stage)
}
