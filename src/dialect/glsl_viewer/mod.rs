//! glslViewer, glslCanvas and The Book of Shaders.

mod scene;

use serde_json::{Value, json};

use super::media::{Role, with};
use super::translation::own_shader;
use super::uniforms::all_uniforms;
use super::{Input, Translation};
use crate::diagnostic::Diagnostic;
use crate::files::{self, Cache};
use crate::glsl::{Stage, port, words};

pub use scene::Model;

/// Its camera's angle is 45 radians, by a slip that its shaders have come to rely on.
const FOV: f64 = 58.31;
const PYRAMID_LEVELS: usize = 8;
const FLOOD_STEPS: usize = 12;
const VARYINGS: [&str; 4] = ["v_texcoord", "v_position", "v_normal", "v_color"];

/// Modern code counts only if it could not run as plain GLSL.
pub fn speaks(stage: &Stage) -> bool {
    let uniforms = all_uniforms(stage);
    port::is_old(stage) && uniforms.iter().any(|(_, name, _)| name.starts_with("u_"))
        || uniforms.iter().any(|(kind, name, _)| kind.starts_with("sampler") && name.starts_with("u_"))
        || VARYINGS.iter().any(|name| stage.mentions(name))
}

struct Builder<'a> {
    out: &'a mut Translation,
    /// Each one's type, name and comment.
    uniforms: Vec<(&'a str, &'a str, &'a str)>,
    /// The names that the shader's own conditionals test.
    switches: Vec<&'a str>,
    fragment: String,
    /// Of the fragment shader's own file.
    text: &'a str,
    /// For a pass with no model, if the shader reads what one gives.
    canvas: Option<String>,
}

pub fn translate(
    stage: &Stage,
    input: &mut Input,
    out: &mut Translation,
    models: &mut Cache<(), Model>,
) -> Result<(), Diagnostic> {
    let conditionals =
        input.file.text.lines().map(str::trim_start).filter(|line| line.starts_with('#') && line.contains("if"));
    let reads_varyings =
        stage.sources.iter().flat_map(|source| words(&source.text)).any(|word| VARYINGS.contains(&word));
    let canvas = reads_varyings.then(|| own_shader!(out, "canvas.vert"));
    let vertex = input.given(&[Role::Vertex]).first().cloned();
    let vertex_stage = match &vertex {
        Some(path) => {
            let source = input.reader.find(std::slice::from_ref(path)).map_err(|error| error.about(path))?;
            input.stage(&source, stage.version).ok()
        }
        None => None,
    };
    let stages = || [Some(stage), vertex_stage.as_ref()].into_iter().flatten();
    let (uniforms, switches) = (stages().flat_map(all_uniforms).collect(), conditionals.flat_map(words).collect());
    let mut builder = Builder { out, uniforms, switches, fragment: input.name(), text: &input.file.text, canvas };
    let vertex = vertex.map(|path| builder.out.use_file(&path));
    builder.buffers();
    let has_model = builder.scene(input, vertex, models)?;
    let uses = |name: &str| {
        stages()
            .flat_map(|stage| &stage.sources)
            .flat_map(|source| words(&source.text))
            .filter(|word| *word == name)
            .count()
    };
    builder.textures(input, uses);
    builder.values(has_model);
    Ok(())
}

impl Builder<'_> {
    fn declares(&self, name: &str) -> bool {
        self.uniforms.iter().any(|uniform| uniform.1 == name)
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
        self.out.set(
            "target",
            name,
            json!({ "format": "rgba32f", "wrap": "repeat", "size": size, "scale": comment.parse::<f64>().ok() }),
        );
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
                self.out.add_pass(self.pass(&name[2..], &format!("{switch}_{number}"), Some(&target)));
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

    /// Files fill `u_tex0`, `u_tex1` and so on. glslCanvas names one in the comment after a sampler.
    fn textures(&mut self, input: &mut Input, uses: impl Fn(&str) -> usize) {
        let given = input.given(&[Role::Picture, Role::Sound]);
        for (kind, name, comment) in self.uniforms.clone() {
            if !matches!(kind, "sampler2D" | "samplerCube") || self.out.has_picture(name) {
                continue;
            }
            let nth = name.strip_prefix("u_tex").and_then(|digits| digits.parse::<usize>().ok());
            let commented = self.out.beside(comment);
            let commented =
                (comment.contains('.') && input.reader.blobs.locate(&commented).is_ok()).then_some(commented);
            let shape = json!({ "kind": (kind == "samplerCube").then_some("cube"), "wrap": "repeat" });
            let is_picture = kind == "sampler2D"
                && !["u_buffer", "u_doubleBuffer", "u_scene", "u_pyramid", "u_flood", "u_light"]
                    .iter()
                    .any(|start| name.starts_with(start));
            let texture = match input.given_for(name).or(nth.and_then(|nth| given.get(nth).cloned())).or(commented) {
                Some(path) => json!({ "file": self.out.use_file(&path) }),
                None if !name.starts_with("u_") => continue,
                None if is_picture && uses(name) > 1 => {
                    let cure = format!(
                        "name a file after the shader{}",
                        if nth.is_some() { String::new() } else { format!(", as in {name}=photo.png") }
                    );
                    self.out.stand_in(name, &format!("`{name}`"), json!({ "source": "test_card" }), &cure)
                }
                None => json!({ "source": "black" }),
            };
            self.out.set("texture", name, with(texture, shape));
        }
    }

    /// Its uniforms that no source matches by name.
    fn values(&mut self, has_model: bool) {
        let mut needs_camera = has_model;
        for (kind, name, _) in self.uniforms.clone() {
            let of_camera = |source: &str| json!(format!("main.{source}"));
            let value = match (kind, name) {
                ("vec3", "u_camera") => of_camera("eye"),
                ("float", "u_cameraDistance") => of_camera("eye_distance"),
                ("mat4", "u_inverseViewMatrix") => of_camera("inverse_view"),
                ("mat4", "u_inverseProjectionMatrix") => of_camera("inverse_projection"),
                ("mat3", "u_normalMatrix") => of_camera("normal_matrix"),
                ("mat4", "u_viewMatrix") => of_camera("view"),
                ("mat4", "u_projectionMatrix") => of_camera("projection"),
                ("vec3", "u_light") if has_model => json!("light.eye"),
                ("vec3", "u_light") => json!([0, 1000, 1000]),
                ("vec3", "u_lightColor") => json!([1, 1, 1]),
                ("mat3", "u_view2d") => json!([[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
                ("float", "u_cameraNearClip") => json!(0.01),
                ("float", "u_cameraFarClip") => json!(1000),
                ("float", "u_cameraExposure") => json!(2.60417e-5),
                ("float", "u_iblLuminance") => json!(0.78125),
                ("float", "u_lightIntensity" | "u_pixelDensity") => json!(1),
                ("bool", "u_play") => json!(true),
                ("vec2", _)
                    if let Some(picture) =
                        name.strip_suffix("Resolution").filter(|picture| self.out.has_picture(picture)) =>
                {
                    json!(format!("{picture}.size"))
                }
                ("float", _) if name.strip_suffix("Time").is_some_and(|video| self.out.has("texture", video)) => {
                    json!("time")
                }
                _ => {
                    let of_video = ["Duration", "Fps", "TotalFrames", "CurrentFrame"]
                        .iter()
                        .any(|fact| name.strip_suffix(fact).is_some_and(|video| self.out.has("texture", video)));
                    if of_video || name.starts_with("u_ssao") {
                        self.out.warn(name, format!("nothing feeds `{name}`, so it is a control"));
                    }
                    continue;
                }
            };
            needs_camera |= value.as_str().is_some_and(|source| source.starts_with("main."));
            self.out.set("uniforms", name, value);
        }
        if needs_camera && !self.out.has("camera", "main") {
            self.out.set("camera", "main", camera([0.0; 3].into(), 2.0));
        }
    }

    /// The shader's own pass, where there is no model.
    fn flat(&mut self, input: &Input, vertex: Option<String>, target: Option<&str>) {
        let mut pass = json!({ "name": files::stem(&input.file.path), "vertex": self.canvas, "fragment": self.fragment, "target": target, "blend": target.is_none().then_some("alpha") });
        if self.switches.contains(&"MODEL_VERTEX_TEXCOORD") || vertex.is_some() {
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
