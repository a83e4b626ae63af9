//! Rewrites a stage that the driver would refuse, for its version or an extension, in GLSL that the driver takes.
//! A stage that the driver takes as it is written is left alone.

mod expressions;
mod names;
mod qualifiers;
mod unavailable;

use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::Scope;
use crate::glsl::transform::lenient;
use crate::glsl::transform::port::with_todays_words;
use crate::glsl::{Directive, Edits, Rewrite, Stage, StageKind, Version};
use qualifiers::Varying;

const PACKING: &str = "GL_ARB_shading_language_packing";
/// Extensions whose features are rewritten, or else refused by name where the code uses them.
const REPLACED_EXTENSIONS: [&str; 12] = [
    PACKING,
    "GL_ARB_shading_language_420pack",
    "GL_ARB_explicit_uniform_location",
    "GL_ARB_conservative_depth",
    "GL_ARB_derivative_control",
    "GL_ARB_enhanced_layouts",
    "GL_EXT_shader_integer_mix",
    "GL_ARB_arrays_of_arrays",
    "GL_ARB_shader_image_load_store",
    "GL_ARB_shader_image_size",
    "GL_ARB_shader_atomic_counters",
    "GL_ARB_shader_storage_buffer_object",
];
/// Extensions that GLSL 3.30 has taken in, and that a core profile therefore need not list.
const CORE_EXTENSIONS: [&str; 6] = [
    "GL_ARB_draw_buffers",
    "GL_ARB_fragment_coord_conventions",
    "GL_ARB_shader_texture_lod",
    "GL_ARB_texture_multisample",
    "GL_ARB_texture_rectangle",
    "GL_ARB_uniform_buffer_object",
];

/// Whether a rewritten stage can do without it.
fn is_dispensable(extension: &str) -> bool {
    REPLACED_EXTENSIONS.contains(&extension) || CORE_EXTENSIONS.contains(&extension)
}

/// What a driver's compiler takes.
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    /// Its highest version of desktop GLSL.
    pub newest: u32,
    /// Asked of versions that a core profile need not take.
    pub accepts: &'a dyn Fn(Version) -> bool,
    pub has_extension: &'a dyn Fn(&str) -> bool,
}

/// The language that a stage is rewritten in.
struct TargetGlsl<'a> {
    stage: StageKind,
    version: u32,
    /// Those that the stage asks for and the driver has.
    extensions: Vec<&'a str>,
    /// The driver's highest version.
    newest: u32,
}

impl TargetGlsl<'_> {
    fn has(&self, version: u32, extension: &str) -> bool {
        self.version >= version || self.extensions.contains(&extension)
    }
}

/// `stages` are a pass's, in the order in which they run.
pub fn lower(stages: &mut [Stage], compiler: Compiler) -> Result<(), Diagnostic> {
    let mut next_inputs = Vec::new();
    for stage in stages.iter_mut().rev() {
        let read_later = std::mem::take(&mut next_inputs);
        if let Some(version) = target_version(stage, compiler) {
            let (lowered, inputs) = rewrite(stage, version, compiler, &read_later)?;
            *stage = lowered;
            stage.is_lowered = true;
            next_inputs = inputs;
        }
    }
    Ok(())
}

/// Rewrites the expressions that have been added to a stage since it was lowered, such as a probe's.
pub(super) fn lower_additions(stage: Stage) -> Stage {
    if !stage.is_lowered {
        return stage;
    }
    let version = stage.version.number;
    let extensions = stage.directives().iter().filter_map(Directive::extension).collect();
    let target = TargetGlsl { stage: stage.kind, version, extensions, newest: version };
    let mut edits = Edits::default();
    let header = expressions::edit(stage.code(), stage.unit(), &target, &[], &mut edits);
    stage.rewritten(Rewrite { header, ..Rewrite::of(&stage, edits) })
}

/// `None` if the stage is to be left alone.
fn target_version(stage: &Stage, compiler: Compiler) -> Option<u32> {
    let (version, newest) = (stage.version, compiler.newest);
    let least = match stage.kind {
        StageKind::Compute => 430,
        StageKind::TessControl | StageKind::TessEval => 400,
        _ => 330,
    };
    if newest < least || !version.exists() {
        return None;
    }
    if version.is_es() {
        return (!(compiler.accepts)(version)).then_some(if version.number > 300 { newest } else { least });
    }
    let is_core = version.number >= 140 && !version.is_compatibility();
    let is_refused = version.number > newest || !is_core && !(compiler.accepts)(version);
    let is_lacking = |name: &str| is_dispensable(name) && !(compiler.has_extension)(name);
    let asks_in_vain = stage.directives().iter().filter_map(Directive::extension).any(is_lacking);
    (is_refused || asks_in_vain).then_some(version.number.clamp(least, newest))
}

/// Also gives the stage's inputs.
fn rewrite(
    stage: &Stage,
    version: u32,
    compiler: Compiler,
    read_later: &[Varying],
) -> Result<(Stage, Vec<Varying>), Diagnostic> {
    let asked = stage.directives().iter().filter_map(Directive::extension);
    let extensions = asked.filter(|name| !stage.version.is_es() && (compiler.has_extension)(name)).collect();
    let target = TargetGlsl { stage: stage.kind, version, extensions, newest: compiler.newest };
    let renamed = with_todays_words(stage);
    let (code, unit) = (renamed.code(), renamed.unit());

    let mut edits = Edits::default();
    let removed = unavailable::find_unused(code, unit, &target)?;
    let inputs = qualifiers::edit(code, unit, &target, read_later, &mut edits)?;
    let helpers = expressions::edit(code, unit, &target, &removed, &mut edits);
    removed.into_iter().for_each(|tokens| edits.remove(tokens));

    let is_kept = |directive: &&Directive| match directive.extension() {
        Some(name) => target.extensions.contains(&name) || !stage.version.is_es() && !is_dispensable(name),
        None => true,
    };
    let lowered = renamed.rewritten(Rewrite {
        version: Version::core(version),
        directives: stage.directives().iter().filter(is_kept).cloned().collect(),
        header: enabled_extensions(stage, version, compiler) + &helpers,
        footer: String::new(),
        edits,
    });
    Ok((convert_implicitly(&lowered), inputs))
}

/// What GLSL 4.00 and 4.10 took in, for a stage that was written for those and must make do with 3.30.
fn enabled_extensions(stage: &Stage, version: u32, compiler: Compiler) -> String {
    let had_them = stage.version.number >= if stage.version.is_es() { 310 } else { 400 };
    let wanted = [(400, "GL_ARB_gpu_shader5"), (410, "GL_ARB_separate_shader_objects")];
    let enabled = wanted.iter().filter(|(since, name)| had_them && version < *since && (compiler.has_extension)(name));
    enabled.map(|(_, name)| format!("#extension {name} : enable\n")).collect()
}

/// Converts returned values, and makes variables of constants whose values are not constant.
fn convert_implicitly(stage: &Stage) -> Stage {
    let (code, unit, mut edits) = (stage.code(), stage.unit(), Edits::default());
    lenient::edit(code, unit, Scope::new(code, unit), &mut edits);
    stage.rewritten(Rewrite::of(stage, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const APPLE: Compiler = Compiler { newest: 410, accepts: &|_| false, has_extension: &|_| false };

    #[test]
    fn a_stage_that_the_driver_takes_is_left_alone() {
        let newer = Compiler { newest: 450, accepts: &|_| true, has_extension: &|_| true };
        for (version, compiler) in [("410", APPLE), ("150 core", APPLE), ("430", newer), ("300 es", newer)] {
            let mut stages = [Stage::of_texts(&[("m", &format!("#version {version}\n#define A 1\nint a = A;"))])];
            lower(&mut stages, compiler).unwrap();
            assert_eq!(stages[0].text, format!("#version {version}\nint a = 1;\n"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_tokens_are_lowered_or_refused_at_a_place(
            code in "((layout|binding|const|in|out|uniform|buffer|image2D|float|vec2|a|main|length|1|[\\[\\](){}.,;=]|float a = \\{|void main\\(\\) \\{) ){0,24}"
        ) {
            let mut stages = [Stage::of_texts(&[("m", &format!("#version 450\n{code}"))])];
            match lower(&mut stages, APPLE) {
                Ok(()) => prop_assert!(stages[0].text.starts_with("#version 410 core\n")),
                Err(error) => prop_assert!(error.place.is_some()),
            }
        }
    }
}
