//! glslViewer, glslCanvas, glsl-canvas and The Book of Shaders.

mod canvas;
mod inputs;
mod scene;
mod variants;

use super::media::Role;
use super::tables::key;
use super::translation::own_shader;
use super::uniforms::{Uniform, all_uniforms};
use super::{Input, Translation};
use crate::diagnostic::Diagnostic;
use crate::files::Cache;
use crate::glsl::{Global, INCLUDE_ONCE, Stage, Version, port};
use crate::project::{BlendValue, CameraTable, Filter, NamedBlend, PassTable, Spanned, TargetTable, Wrap};
use variants::Variants;

pub use scene::Model;

/// In degrees. glslViewer passes 45 where radians are expected, which comes to this, and its shaders rely on it.
const FOV: f32 = 58.31;
const PYRAMID_LEVELS: usize = 8;
const FLOOD_STEPS: usize = 12;
const VARYINGS: [&str; 4] = ["v_texcoord", "v_position", "v_normal", "v_color"];

/// Modern code counts only if it could not run as plain GLSL.
pub fn detect(stage: &Stage) -> bool {
    let uniforms = all_uniforms(stage);
    let own = || uniforms.iter().filter(|uniform| uniform.name.starts_with("u_"));
    own().any(|uniform| uniform.kind.starts_with("sampler"))
        || own().next().is_some() && (port::is_old(stage) || stage.repeats_a_function())
        || varyings(stage).next().is_some()
        || canvas::has_two_stages(stage)
}

/// Reads a file whose includes form a cycle. glslViewer allows that, as it includes each file only once.
pub fn read_cyclic(input: &mut Input) -> Option<Stage> {
    let stage = input.stage_with(input.file, Version::DEFAULT, &[INCLUDE_ONCE]).ok()?;
    detect(&stage).then_some(stage)
}

/// The inputs that it expects of the host's vertex stage.
fn varyings(stage: &Stage) -> impl Iterator<Item = &Global> {
    stage
        .globals()
        .iter()
        .filter(|global| VARYINGS.contains(&&*global.name) && (global.has("in") || global.has("varying")))
}

struct Translator<'a> {
    out: &'a mut Translation,
    /// The user's files, as each pass reads them.
    stages: Vec<&'a Stage>,
    uniforms: Vec<Uniform<'a>>,
    /// The macros that choose among the shaders in the file.
    switches: Vec<&'a str>,
    fragment: String,
    /// The vertex stage for passes with no model, if the shader reads inputs such as `v_texcoord`.
    canvas: Option<String>,
    /// Whether it is glslCanvas's or glsl-canvas's, and not glslViewer's.
    is_for_browser: bool,
}

pub fn translate(
    stage: &Stage,
    input: &mut Input,
    out: &mut Translation,
    models: &mut Cache<(), Model>,
) -> Result<(), Diagnostic> {
    let has_model = !input.given(&[Role::Model]).is_empty();
    let may_be_for_browser = !has_model && !variants::asks_for_viewer(stage);
    let mut is_for_browser = may_be_for_browser && canvas::detect(stage, !input.given(&[Role::Image]).is_empty());
    let mut macros = if is_for_browser {
        canvas::macros(stage)
    } else {
        variants::viewer_macros(input.given_for("u_cubeMap").is_some())
    };
    let mut fragment = Variants::read(input, input.file, stage, &macros, has_model);
    if may_be_for_browser && !is_for_browser && fragment.has_buffer_that_reads_itself {
        is_for_browser = true;
        macros = canvas::macros(stage);
        fragment = Variants::read(input, input.file, stage, &macros, has_model);
    }
    let mut stages: Vec<_> = fragment.all(stage).iter().collect();
    let reads_varyings = stages.iter().any(|stage| varyings(stage).next().is_some());
    let has_long_normal = stages
        .iter()
        .flat_map(|stage| varyings(stage))
        .any(|input| input.name == "v_normal" && input.type_name() == "vec4");
    let mut vertex = None;
    let mut own_vertex = None;
    if let Some(path) = input.given(&[Role::Vertex]).first() {
        let source = input.reader.find(std::slice::from_ref(path)).map_err(|error| error.about(path))?;
        if let Ok(first) = input.stage_with(&source, stage.version, &[INCLUDE_ONCE]) {
            own_vertex = Some((Variants::read(input, &source, &first, &macros, has_model), first));
        }
        vertex = Some(out.use_file(path));
    } else if canvas::has_two_stages(stage) {
        vertex = Some(canvas::add_vertex_stage(&input.name(), out)?);
    }
    stages.extend(own_vertex.iter().flat_map(|(variants, first)| variants.all(first)));
    let mut uniforms: Vec<_> = stages.iter().flat_map(|stage| all_uniforms(stage)).collect();
    let mut seen = std::collections::HashSet::new();
    uniforms.retain(|uniform| seen.insert(uniform.name));
    let mut translator = Translator {
        canvas: reads_varyings.then(|| own_shader!(out, "canvas.vert")),
        out,
        stages,
        uniforms,
        switches: fragment.switches.iter().map(String::as_str).collect(),
        fragment: input.name(),
        is_for_browser,
    };
    translator.buffers();
    translator.scene(input, vertex, models)?;
    translator.textures(input);
    translator.values(has_model);
    if has_long_normal {
        macros.insert("NORMAL_IS_VEC4".into(), 1.into());
    }
    let own_fragment = key(input.name());
    for pass in out.project.pass.iter_mut().map(Spanned::get_mut) {
        if pass.fragment == own_fragment || pass.draw.is_some() {
            // The pass's own macros come last, and so win.
            pass.defines = macros.clone().into_iter().chain(std::mem::take(&mut pass.defines)).collect();
        }
    }
    Ok(())
}

impl<'a> Translator<'a> {
    fn uniform(&self, name: &str) -> Option<&Uniform<'a>> {
        self.uniforms.iter().find(|uniform| uniform.name == name)
    }

    fn declares(&self, name: &str) -> bool {
        self.uniform(name).is_some()
    }

    /// `name`, located at the uniform of that name if there is one.
    fn located(&self, name: &str) -> Spanned<String> {
        self.uniform(name).map_or_else(|| name.into(), Uniform::spanned_name)
    }

    /// Whether live code uses a uniform besides declaring it.
    fn uses(&self, name: &str) -> bool {
        self.stages.iter().any(|stage| stage.uses_declared(name))
    }

    fn mentions(&self, name: &str) -> bool {
        self.stages.iter().any(|stage| stage.mentions(name))
    }

    fn numbered(&self, stem: &str) -> Vec<usize> {
        let mut numbers: Vec<_> =
            self.switches.iter().filter_map(|name| name.strip_prefix(stem)?.strip_prefix('_')?.parse().ok()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// A full-screen pass of the shader, with one macro defined.
    fn pass(&self, name: &str, switch: &str) -> PassTable {
        let pass = PassTable::new(name, self.fragment.as_str()).with_define(switch, true);
        PassTable { vertex: self.canvas.clone().map(Spanned::from), ..pass }
    }

    /// A comment after its sampler may give its size, as `// 512x512` or `// 0.5`.
    fn add_target(&mut self, name: &str) {
        let mut target = TargetTable::of_format("rgba32f");
        if let Some(Uniform { comment, location, .. }) = self.uniform(name) {
            let word = comment.split_whitespace().next().unwrap_or_default();
            let size = word.split_once('x').and_then(|(x, y)| Some([x.parse::<u32>().ok()?, y.parse().ok()?]));
            let scale = word.parse::<f32>().ok().filter(|scale| *scale > 0.0 && scale.is_finite());
            target.size = size.and_then(|size| location.key(size));
            target.scale = scale.map(|scale| location.with(scale));
        }
        if self.is_for_browser {
            target.filter = key(Filter::Nearest);
        } else {
            target.wrap = Some(Wrap::Repeat);
        }
        self.out.set_target(self.located(name), target);
    }

    fn buffers(&mut self) {
        for (switch, sampler) in [
            ("BUFFER", "u_buffer"),
            ("DOUBLE_BUFFER", "u_doubleBuffer"),
            ("PYRAMID", "u_pyramid"),
            ("FLOOD", "u_flood"),
        ] {
            for number in self.numbered(switch) {
                let name = format!("{sampler}{number}");
                let target = if switch == "PYRAMID" { format!("{name}-0") } else { name.clone() };
                self.add_target(&target);
                let mut pass = self.pass(&name[2..], &format!("{switch}_{number}")).with_target(target.as_str());
                // A browser leaves a discarded pixel as it was, and glslViewer clears first.
                if self.mentions("discard") && self.is_for_browser {
                    self.out.keep_target(&target);
                } else if self.mentions("discard") && switch == "DOUBLE_BUFFER" {
                    pass.clear = key([0; 4]);
                }
                self.out.add_pass(pass);
                match switch {
                    "PYRAMID" => self.pyramid(&name),
                    "FLOOD" => self.flood(&name),
                    _ => {}
                }
            }
        }
    }

    /// Spreads the seeds in the target `name` over all of it.
    fn flood(&mut self, name: &str) {
        for index in 0..FLOOD_STEPS {
            let pass = if self.switches.contains(&"FLOOD_ALGORITHM") {
                self.pass(&name[2..], "FLOOD_ALGORITHM")
            } else {
                PassTable::new(&name[2..], own_shader!(self.out, "flood.frag"))
            };
            self.out.add_pass(
                pass.with_target(name)
                    .with_uniform("u_floodSrc", name)
                    .with_uniform("u_floodIndex", index as f64)
                    .with_uniform("u_floodTotal", FLOOD_STEPS as f64),
            );
        }
    }

    /// Halves level 0 again and again, then climbs back into the target `name`.
    fn pyramid(&mut self, name: &str) {
        let down = |level| format!("{name}-{level}");
        let up = |level| if level == 0 { name.into() } else { format!("{name}-up-{level}") };
        for level in 1..=PYRAMID_LEVELS {
            self.pyramid_level(&down(level), level, &down(level - 1), None);
        }
        for level in (0..PYRAMID_LEVELS).rev() {
            let coarser = if level + 1 == PYRAMID_LEVELS { down(level + 1) } else { up(level + 1) };
            self.pyramid_level(&up(level), level, &down(level), Some(&coarser));
        }
    }

    /// Adds one target of a pyramid, and its pass. Only those on the way up read a `coarser` level.
    fn pyramid_level(&mut self, name: &str, level: usize, finer: &str, coarser: Option<&str>) {
        let [width, height] = ["width", "height"].map(|side| key(format!("ceil({side} / {})", 1 << level)));
        let target = TargetTable { filter: key(Filter::Nearest), width, height, ..TargetTable::of_format("rgba32f") };
        self.out.set_target(self.located(name), target);
        let pass = if self.switches.contains(&"PYRAMID_ALGORITHM") {
            self.pass(&name[2..], "PYRAMID_ALGORITHM")
        } else {
            PassTable::new(&name[2..], own_shader!(self.out, "pyramid.frag"))
        };
        let depth = if coarser.is_some() { level } else { level - 1 };
        let mut pass = pass
            .with_target(name)
            .with_uniform("u_pyramidTex0", finer)
            .with_uniform("u_pyramidTex1", coarser.unwrap_or(finer))
            .with_uniform("u_pyramidUpscaling", f64::from(coarser.is_some()))
            .with_uniform("u_pyramidDepth", depth as f64);
        if self.declares("u_pyramidTotalDepth") {
            pass = pass.with_uniform("u_pyramidTotalDepth", PYRAMID_LEVELS as f64);
        }
        self.out.add_pass(pass);
    }

    /// Adds the shader's own pass, where there is no model.
    fn flat(&mut self, input: &Input, vertex: Option<String>, target: Option<&str>) {
        let mut pass = input.own_pass();
        match target {
            Some(target) => pass.target = key(target),
            None => pass.blend = key(BlendValue::Named(NamedBlend::Alpha)),
        }
        if !self.is_for_browser || self.mentions("MODEL_VERTEX_TEXCOORD") {
            pass = pass.with_define("MODEL_VERTEX_TEXCOORD", "v_texcoord");
        }
        if vertex.is_some() {
            pass.draw = self.out.canvas();
        }
        pass.vertex = vertex.or(self.canvas.clone()).map(Spanned::from);
        self.out.add_pass(pass);
    }
}

fn camera(centre: glam::Vec3, distance: f32) -> CameraTable {
    CameraTable {
        eye: key(centre + glam::Vec3::Z * distance),
        look_at: key(centre),
        fov: key(FOV),
        near: key(0.01f32),
        far: key(1000f32),
        ..CameraTable::default()
    }
}
