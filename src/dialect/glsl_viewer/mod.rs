//! glslViewer, glslCanvas, glsl-canvas and The Book of Shaders.

mod canvas;
mod inputs;
mod scene;
mod variants;

use serde_json::{Value, json};

use super::media::{Role, with};
use super::translation::own_shader;
use super::uniforms::all_uniforms;
use super::{Input, Translation};
use crate::diagnostic::Diagnostic;
use crate::files::{self, Cache};
use crate::glsl::{Global, INCLUDE_ONCE, Stage, Version, port};
use variants::Variants;

pub use scene::Model;

/// Its camera's angle is 45 radians, by a slip that its shaders have come to rely on.
const FOV: f64 = 58.31;
const PYRAMID_LEVELS: usize = 8;
const FLOOD_STEPS: usize = 12;
const VARYINGS: [&str; 4] = ["v_texcoord", "v_position", "v_normal", "v_color"];

/// Modern code counts only if it could not run as plain GLSL.
pub fn speaks(stage: &Stage) -> bool {
    let uniforms = all_uniforms(stage);
    let own = || uniforms.iter().filter(|(_, name, _)| name.starts_with("u_"));
    own().any(|(kind, ..)| kind.starts_with("sampler"))
        || own().next().is_some() && (port::is_old(stage) || stage.repeats_a_function())
        || varyings(stage).next().is_some()
        || canvas::has_two_stages(stage)
}

/// The file, if it is glslViewer's and can be read only because that includes nothing twice.
pub fn read_cyclic(input: &mut Input) -> Option<Stage> {
    let stage = input.stage_with(input.file, Version::DEFAULT, &[INCLUDE_ONCE]).ok()?;
    speaks(&stage).then_some(stage)
}

/// The inputs that it expects of the host's vertex stage.
fn varyings(stage: &Stage) -> impl Iterator<Item = &Global> {
    stage
        .globals()
        .iter()
        .filter(|global| VARYINGS.contains(&&*global.name) && (global.has("in") || global.has("varying")))
}

struct Builder<'a> {
    out: &'a mut Translation,
    /// The user's files, as each pass reads them.
    stages: Vec<&'a Stage>,
    /// Each one's type, name and comment.
    uniforms: Vec<(&'a str, &'a str, &'a str)>,
    /// The macros that choose among the shaders in the file.
    switches: Vec<&'a str>,
    fragment: String,
    /// For a pass with no model, if the shader reads what one gives.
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
    let mut is_for_browser = may_be_for_browser && canvas::detect(stage, !input.given(&[Role::Picture]).is_empty());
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
    let (mut vertex, mut own_vertex) = (None, None);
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
    uniforms.retain(|(_, name, _)| seen.insert(*name));
    let mut builder = Builder {
        canvas: reads_varyings.then(|| own_shader!(out, "canvas.vert")),
        out,
        stages,
        uniforms,
        switches: fragment.switches.iter().map(String::as_str).collect(),
        fragment: input.name(),
        is_for_browser,
    };
    builder.buffers();
    builder.scene(input, vertex, models)?;
    builder.textures(input);
    builder.values(has_model);
    if has_long_normal {
        macros["NORMAL_IS_VEC4"] = 1.into();
    }
    for pass in out.project["pass"].as_array_mut().into_iter().flatten() {
        if pass["fragment"] == input.name() || !pass["draw"].is_null() {
            pass["defines"] = with(macros.clone(), pass["defines"].take());
        }
    }
    Ok(())
}

impl Builder<'_> {
    fn declares(&self, name: &str) -> bool {
        self.uniforms.iter().any(|uniform| uniform.1 == name)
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
    fn pass(&self, name: &str, switch: &str, target: Option<&str>) -> Value {
        json!({ "name": name, "vertex": self.canvas, "fragment": self.fragment, "target": target, "defines": { switch: true } })
    }

    /// A comment after its sampler may give its size, as `// 512x512` or `// 0.5`.
    fn add_target(&mut self, name: &str) {
        let comment = self
            .uniforms
            .iter()
            .find(|uniform| uniform.1 == name)
            .and_then(|uniform| uniform.2.split_whitespace().next())
            .unwrap_or_default();
        let size = comment
            .split_once('x')
            .and_then(|(width, height)| Some([width.parse::<u32>().ok()?, height.parse().ok()?]));
        let scale = comment.parse::<f64>().ok().filter(|scale| *scale > 0.0);
        let sampling = if self.is_for_browser { json!({ "filter": "nearest" }) } else { json!({ "wrap": "repeat" }) };
        self.out.set("target", name, with(json!({ "format": "rgba32f", "size": size, "scale": scale }), sampling));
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
                let mut pass = self.pass(&name[2..], &format!("{switch}_{number}"), Some(&target));
                // A browser leaves a discarded pixel as it was, and glslViewer clears first.
                if self.mentions("discard") && self.is_for_browser {
                    self.out.project["target"][&target]["keep"] = true.into();
                } else if self.mentions("discard") && switch == "DOUBLE_BUFFER" {
                    pass["clear"] = json!([0, 0, 0, 0]);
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
            let mut pass = self.pass(&name[2..], "FLOOD_ALGORITHM", Some(name));
            if !self.switches.contains(&"FLOOD_ALGORITHM") {
                pass = json!({ "name": name[2..], "fragment": own_shader!(self.out, "flood.frag"), "target": name });
            }
            pass["uniforms"] = json!({ "u_floodSrc": name, "u_floodIndex": index, "u_floodTotal": FLOOD_STEPS });
            self.out.add_pass(pass);
        }
    }

    /// Halves level 0 again and again, then climbs back into the target `name`.
    fn pyramid(&mut self, name: &str) {
        let (down, up) = (
            |level| format!("{name}-{level}"),
            |level| if level == 0 { name.into() } else { format!("{name}-up-{level}") },
        );
        let halving = (1..=PYRAMID_LEVELS).map(|level| (down(level), level, down(level - 1), None));
        let coarser = |level| if level + 1 == PYRAMID_LEVELS { down(level + 1) } else { up(level + 1) };
        for (target, level, finer, coarser) in
            halving.chain((0..PYRAMID_LEVELS).rev().map(|level| (up(level), level, down(level), Some(coarser(level)))))
        {
            let [width, height] = ["width", "height"].map(|side| format!("ceil({side} / {})", 1 << level));
            self.out.set(
                "target",
                &target,
                json!({ "format": "rgba32f", "filter": "nearest", "width": width, "height": height }),
            );
            let mut pass = self.pass(&target[2..], "PYRAMID_ALGORITHM", Some(&target));
            if !self.switches.contains(&"PYRAMID_ALGORITHM") {
                pass =
                    json!({ "name": target[2..], "fragment": own_shader!(self.out, "pyramid.frag"), "target": target });
            }
            let depth = if coarser.is_some() { level } else { level - 1 };
            pass["uniforms"] = json!({
                "u_pyramidTex0": finer, "u_pyramidTex1": coarser.as_ref().unwrap_or(&finer), "u_pyramidUpscaling": coarser.is_some(),
                "u_pyramidDepth": depth, "u_pyramidTotalDepth": self.declares("u_pyramidTotalDepth").then_some(PYRAMID_LEVELS),
            });
            self.out.add_pass(pass);
        }
    }

    /// The shader's own pass, where there is no model.
    fn flat(&mut self, input: &Input, vertex: Option<String>, target: Option<&str>) {
        let mut pass = json!({ "name": files::stem(&input.file.path), "vertex": self.canvas, "fragment": self.fragment, "target": target, "blend": target.is_none().then_some("alpha") });
        if !self.is_for_browser || self.mentions("MODEL_VERTEX_TEXCOORD") {
            pass["defines"] = json!({ "MODEL_VERTEX_TEXCOORD": "v_texcoord" });
        }
        if let Some(vertex) = vertex {
            pass = with(pass, json!({ "vertex": vertex, "draw": self.out.canvas() }));
        }
        self.out.add_pass(pass);
    }
}

fn camera(centre: glam::Vec3, distance: f32) -> Value {
    json!({ "eye": centre + glam::Vec3::Z * distance, "look_at": centre, "fov": FOV, "near": 0.01, "far": 1000 })
}
